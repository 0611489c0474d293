"""Studies from start to finish: the runs, the tables and a page to read."""
