"""A new kind of report: a bearing from a radio intercept."""

import numpy as np

import mtd_abm as mtd


class Bearing(mtd.Source, name="bearing", reacts=True, random=True):
    """The direction of a target from a listening station, with a normal error."""

    station: mtd.Place
    error: float = 3
    """Its standard deviation, in degrees."""

    def observe(self, vessel, rng):
        return round(float(self.degrees_to(vessel) + rng.normal(0, self.error)) % 360, 1)

    def likelihood(self, claim, vessel):
        off = (self.degrees_to(vessel) - claim + 180) % 360 - 180
        return np.exp(-0.5 * (off / self.error) ** 2)

    def degrees_to(self, vessel):
        x, y = vessel.world.point_of(self.station)
        return np.degrees(np.arctan2(vessel.x - x, vessel.y - y))
