"""The probing rules of the line paper (Eq. 6, 8 and 14), over the cells in reach."""

from numpy.random import Generator

from mtd_abm.behaviours.approach import approach
from mtd_abm.behaviours.base import Decision, Policy, best
from mtd_abm.behaviours.steering import along_legs, random_legs, steers_by_legs
from mtd_abm.behaviours.view import View
from mtd_abm.core.arrays import Floats
from mtd_abm.core.settings import Probability
from mtd_abm.core.streams import pick
from mtd_abm.environment.kinematics import Cruising

_NOTHING_HERE = 1e-12


class Greedy(Policy, name="greedy", reacts=True, random=False):
    """Go to the likeliest cell in reach or, with a speed, take the leg that finds most."""

    def decide(self, view: View, rng: Generator) -> Decision:
        return _likeliest(view)


class BeliefProportional(Policy, name="bps", reacts=True, random=True):
    """Draw a cell in reach or, with a speed, a leg, in proportion to the belief."""

    def decide(self, view: View, rng: Generator) -> Decision:
        if steers_by_legs(view):
            return along_legs(view, "drawn by belief", lambda gains: pick(gains, rng.random()))
        reach, uniform = view.reach, rng.random()
        chances = view.chances(reach)
        if chances[best(chances)] < _NOTHING_HERE:
            return approach(view)
        return Decision([reach.cell(pick(chances, uniform))], "drawn by belief", (reach, chances))


class EpsilonGreedy(Policy, name="epsilon_greedy", reacts=True, random=True):
    """As `greedy`, but now and then at random."""

    epsilon: Probability = 0.1
    """The chance, for each step or leg, of choosing at random."""

    def decide(self, view: View, rng: Generator) -> Decision:
        def choose(gains: Floats) -> int:
            explores, uniform = rng.random() < self.epsilon, rng.random()
            return int(uniform * len(gains)) if explores else best(gains)

        if steers_by_legs(view):
            return along_legs(view, "the likeliest leg, or now and then any", choose)
        explores, uniform = rng.random() < self.epsilon, rng.random()
        return _any_cell(view, uniform) if explores else _likeliest(view)


class Random(Policy, name="random", reacts=False, random=True):
    """Go to any cell in reach or, with a speed, on any heading, each as likely as the others."""

    def decide(self, view: View, rng: Generator) -> Decision:
        if view.world.geo and isinstance(view.kinematics, Cruising):
            return random_legs(view, rng.random)
        return _any_cell(view, rng.random())


def _likeliest(view: View) -> Decision:
    if steers_by_legs(view):
        return along_legs(view, "the likeliest leg")
    reach = view.reach
    chances = view.chances(reach)
    choice = best(chances)
    if chances[choice] < _NOTHING_HERE:
        return approach(view)
    return Decision([reach.cell(choice)], "the likeliest cell", (reach, chances))


def _any_cell(view: View, uniform: float) -> Decision:
    reach = view.reach
    return Decision([reach.cell(int(uniform * len(reach.x)))], "drawn at random")
