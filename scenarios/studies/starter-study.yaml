# A study to edit. `mtd-abm study FILE` runs it; the same command again resumes it.
version: 1
description: What are a faster cutter and a better radar worth?
scenario: starter            # a file beside this one, or a bundled scenario

cases:                       # each is a set of changes, written as for --set
  today: {}
  better radar: {searchers.cutter.sensor.sigma: 3}
sweep:                       # every case is run at every one of these values
  searchers.cutter.speed: [1.2, 1.6, 2.0]
compare_to: today            # at the same speed

# runs: 1000                 # or within: 0.01; neither matters where the answer is exact
