"""A trained policy as a plug-in, and its place in a scenario."""

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from numpy.random import Generator

from mtd_abm.behaviours import Decision, Policy, View
from mtd_abm.command import JointTasking
from mtd_abm.core.errors import InputError, unknown
from mtd_abm.rl import actions, observations
from mtd_abm.scenario.scenario import Scenario, loaded


class TrainedPolicy(Policy):
    """A policy that was trained in `parallel_env`. Define `choose`.

    If the environment had your own `observe` or `act`, override those with the same functions.
    """

    sides: ClassVar[tuple[str, ...]] = ("searchers", "targets")

    @abstractmethod
    def choose(self, observation: Any, rng: Generator) -> Any:
        """The action to take.

        Args:
            observation: What `observe` gave.
            rng: Take all chance from this, so that a seed fixes the result.
        """

    def observe(self, view: View) -> Any:
        """The observation, by default that of `mtd_abm.rl.observe`.

        Args:
            view: All that the agent knows.
        """
        return observations.observe(view)

    def act(self, view: View, action: Any) -> Decision | None:
        """The decision, by default that of `mtd_abm.rl.act`.

        Args:
            view: All that the agent knows.
            action: What `choose` gave.
        """
        return actions.act(view, action)

    def decide(self, view: View, rng: Generator) -> Decision | None:
        return self.act(view, self.choose(self.observe(view), rng))


def deployment(
    scenario: Scenario | str | Path, policy: Any, agents: str | Iterable[str] | None = None
) -> dict[str, Any]:
    """The changes that give agents a policy on the same terms as in `parallel_env`.

    They are for `Scenario.replace`, or a case of a study. A node that tasked any of these agents
    jointly would decide for them, so it only relays and alerts.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        policy: A policy, its name, or its keys.
        agents: The names of searchers or targets. By default, all the searchers.
    """
    settings = (scenario := loaded(scenario)).settings
    names = chosen(scenario, agents)
    changes = {
        f"{'searchers' if name in settings.searchers else 'targets'}.{name}.policy": policy
        for name in names
    }
    for name, node in settings.commands.items():
        if isinstance(node.tasking, JointTasking) and set(node.members) & set(names):
            changes[f"commands.{name}.tasking"] = "none"
    return changes


def chosen(scenario: Scenario, agents: str | Iterable[str] | None) -> list[str]:
    """The names, checked and without repeats."""
    settings = scenario.settings
    if agents is None:
        agents = settings.searchers
    names = [agents] if isinstance(agents, str) else list(dict.fromkeys(agents))
    known = [*settings.searchers, *settings.targets]
    for name in names:
        if name not in known:
            raise InputError(unknown("searcher or target", name, known), "agents")
    if not names:
        raise InputError(f"name at least one of: {', '.join(known)}", "agents")
    return names
