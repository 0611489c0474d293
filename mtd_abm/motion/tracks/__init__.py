"""Motion at sea: continuous tracks, and weighted sets of them."""
