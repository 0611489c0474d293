"""Motion on the papers' grid: Markov chains over (mode, cell)."""
