"""How a searcher decides where to go."""

from mtd_abm.policies.base import Decision, Policy
from mtd_abm.policies.follow import Follow
from mtd_abm.policies.patterns import Pattern
from mtd_abm.policies.planner import Planner
from mtd_abm.policies.probing import BeliefProportional, EpsilonGreedy, Greedy, Random
from mtd_abm.policies.rbe import Rbe
from mtd_abm.policies.routes import Hold, Waypoints
from mtd_abm.policies.view import View

__all__ = [
    "BeliefProportional",
    "Decision",
    "EpsilonGreedy",
    "Follow",
    "Greedy",
    "Hold",
    "Pattern",
    "Planner",
    "Policy",
    "Random",
    "Rbe",
    "View",
    "Waypoints",
]
