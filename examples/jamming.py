"""A jammer. An event switches it on at the first alert."""

import math

import mtd_abm as mtd


class Jammer(mtd.LinkEffect, name="jammer", reacts=True, random=True):
    """Lose most messages that are sent to or from anywhere near a place."""

    at: mtd.Place
    reach: mtd.Length = "60 nmi"
    success: mtd.Probability = 0.9

    def carry(self, message, link, rng):
        jammer = link.world.point_of(self.at)
        is_near = any(end and math.dist(end, jammer) < self.reach for end in link.ends)
        if is_near and rng.random() < self.success:
            return None
        return message
