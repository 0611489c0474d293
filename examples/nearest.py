"""A node with its own tasking rule."""

import math

import mtd_abm as mtd


class Nearest(mtd.Tasker, name="nearest", reacts=True, random=False):
    """Send the nearest boat to each target's likeliest place, and leave the others alone."""

    def assign(self, view, rng):
        orders = dict.fromkeys(view.members)
        boats = [member for member in view.members.values() if not member.flies]
        for target, belief in view.beliefs.items():
            if boats and belief.gone < 0.9:
                peak = belief.peak
                boat = min(boats, key=lambda boat: math.dist(boat.position, peak))
                boats.remove(boat)
                orders[boat.name] = mtd.Decision([peak], f"after {target}")
        return orders
