"""A plug-in of each kind, which the tests of pages, pictures, exports and reports share."""

import numpy as np

import mtd_abm as mtd
from mtd_abm.command.joint import JointTasking
from mtd_abm.sensing.informants import PositionSource


class Dawdle(mtd.Policy, name="web_dawdle", reacts=False, random=False):
    sides = ("searchers", "targets")
    until: int = 3

    def decide(self, view, rng):
        return mtd.Decision(reason="lying <b>still</b>") if view.step <= self.until else None


class Muster(mtd.Tasker, name="web_muster", reacts=False, random=False):
    spot: mtd.Place

    def assign(self, view, rng):
        return {name: mtd.Decision([self.spot], "muster") for name in view.members}


class Together(JointTasking, name="web_together", reacts=True, random=False):
    pass


class Northing(mtd.Source, name="web_northing", reacts=True, random=False):
    error: float = 2

    def observe(self, vessel, rng):
        return {"y": float(vessel.y), "note": "<i>faint</i>"}

    def likelihood(self, claim, vessel):
        return np.exp(-0.5 * ((vessel.y - claim["y"]) / self.error) ** 2)


class Fix(PositionSource, name="web_fix", reacts=True, random=True):
    pass


class Fading(mtd.Updater, name="web_fading", reacts=False, random=False):
    share: mtd.Probability = 0.1

    def revise(self, belief):
        belief.relax(self.share)


class Deaf(mtd.LinkEffect, name="web_deaf", reacts=False, random=False):
    until: int = 4

    def carry(self, message, link, rng):
        return message if link.step > self.until else None


class Lenient(mtd.EngagementRule, name="web_lenient", reacts=True, random=False):
    after: int = 5

    def engage(self, engagement, rng):
        if engagement.step > self.after:
            return {name: first for name, (first, _) in engagement.sightings.items()}
        return None


class Late(mtd.Event, name="web_late", reacts=False, random=False):
    past: int = 6

    def holds(self, model):
        return model.now >= self.past


class Debt(mtd.Metric, name="web_debt", reacts=False, random=False):
    rate: float = 1

    def measure(self, model, memory):
        return -self.rate * model.now


class Never(mtd.Metric, name="web_never", reacts=False, random=False):
    def measure(self, model, memory):
        return None
