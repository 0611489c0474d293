"""A belief that forgets."""

import mtd_abm as mtd


class Forgetting(mtd.Updater, name="forgetting", reacts=False, random=False):
    """Evidence fades, and the belief sinks back to what was assumed."""

    half_life: mtd.Duration = "1 h"

    def revise(self, belief):
        belief.relax(1 - 0.5 ** (1 / self.half_life))
