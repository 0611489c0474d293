"""The map: water and land, ports, hazards, and how to get from one cell to another."""
