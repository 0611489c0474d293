"""What every other folder builds on: errors, limits, settings, parts and random streams."""
