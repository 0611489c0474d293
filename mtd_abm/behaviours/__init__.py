"""How an agent decides where to go."""

from mtd_abm.behaviours.base import Decision, Policy
from mtd_abm.behaviours.evasion import Evade
from mtd_abm.behaviours.follow import Follow
from mtd_abm.behaviours.patterns import Pattern
from mtd_abm.behaviours.planner import Planner
from mtd_abm.behaviours.probing import BeliefProportional, EpsilonGreedy, Greedy, Random
from mtd_abm.behaviours.pursuit import Pursue
from mtd_abm.behaviours.rbe import Rbe
from mtd_abm.behaviours.routes import Hold, Waypoints
from mtd_abm.behaviours.rules import Obey, Refuel, Standby
from mtd_abm.behaviours.view import View

__all__ = [
    "BeliefProportional",
    "Decision",
    "EpsilonGreedy",
    "Evade",
    "Follow",
    "Greedy",
    "Hold",
    "Obey",
    "Pattern",
    "Planner",
    "Policy",
    "Pursue",
    "Random",
    "Rbe",
    "Refuel",
    "Standby",
    "View",
    "Waypoints",
]
