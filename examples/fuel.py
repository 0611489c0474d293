"""A metric of fuel burnt."""

import itertools
import math

import mtd_abm as mtd


class FuelBurnt(mtd.Metric, name="fuel_burnt", reacts=False, random=False):
    """Tonnes, for all the searchers together."""

    bounds = (0, math.inf)

    per_mile: float = 0.02
    aloft_per_mile: float = 0.005

    def measure(self, model, memory):
        miles_a_cell = model.world.geo.miles if model.world.geo else 1
        total = 0
        for searcher in model.searchers.values():
            legs = itertools.pairwise(searcher.path)
            miles = miles_a_cell * sum(math.dist(start[1:], end[1:]) for start, end in legs)
            total += miles * (self.aloft_per_mile if searcher.flies else self.per_mile)
        return total
