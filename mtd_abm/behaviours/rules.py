"""The standing rules that come before a searcher's own policy. Each is an ordinary policy."""

from numpy.random import Generator

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.view import View


class Refuel(Policy, name="refuel", reacts=False, random=False):
    """A rule: once it has had to turn back, go to base and stay until the tank is full."""

    def decide(self, view: View, rng: Generator) -> Decision | None:
        if view.fuel and view.fuel.homing:
            return Decision([view.fuel.base], "returning to base for fuel", direct=True)
        return None


class Standby(Policy, name="standby", reacts=True, random=False):
    """A rule: stay put until an alert comes."""

    def decide(self, view: View, rng: Generator) -> Decision | None:
        return None if view.alerted else Decision(reason="standing by for an alert")


class Obey(Policy, name="obey", reacts=True, random=False):
    """A rule: go where its command node has told it to."""

    def decide(self, view: View, rng: Generator) -> Decision | None:
        return view.order
