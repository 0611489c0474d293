# The RBE paper's Demonstration 3.
description: What looking further ahead does to the searchers' tracks and to detection.
scenario: three-ports
design: rbe-look-ahead.csv   # a table, since both searchers' values change together
