"""Studies: their designs, the folder of runs, clusters, and what is found from the runs."""
