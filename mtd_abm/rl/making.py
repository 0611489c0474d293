"""The way in to the environment, which can be imported without the extra."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtd_abm.behaviours import Decision, View
from mtd_abm.core.errors import InputError
from mtd_abm.engine import SearchModel
from mtd_abm.engine.truth import Occurrence
from mtd_abm.rl import actions, observations, rewards
from mtd_abm.scenario.scenario import Scenario, loaded

if TYPE_CHECKING:
    from gymnasium import Space

    from mtd_abm.rl.environment import SearchEnv


def parallel_env(
    scenario: Scenario | str | Path,
    agents: str | Iterable[str] | None = None,
    *,
    observe: Callable[[View], Any] = observations.observe,
    act: Callable[[View, Any], Decision | None] = actions.act,
    reward: Callable[[SearchModel, str, Sequence[Occurrence]], float] = rewards.reward,
    observation_space: "Space[Any] | None" = None,
    action_space: "Space[Any] | None" = None,
) -> "SearchEnv":
    """A PettingZoo `ParallelEnv`, in which actions take the place of some agents' policies.

    Their standing rules still come first, and every other agent keeps its own policy.

    Args:
        scenario: A `Scenario`, a file, or the name of a bundled one.
        agents: The names of the searchers or targets that learn. By default, all the searchers.
        observe: Gives the observation from an agent's view, which it must leave unchanged.
        act: Gives the decision from an agent's view and its action.
        reward: Gives the reward from the model, an agent's name and the step's events.
        observation_space: Needed with your own `observe`.
        action_space: For your own `act`. By default, one of the nine `ACTIONS`.
    """
    try:
        from mtd_abm.rl.environment import SearchEnv
    except ModuleNotFoundError as error:
        raise InputError(
            f'a learning environment needs the package {error.name}. Run: pip install "mtd_abm[rl]"'
            ' (or in the source folder, pip install ".[rl]")'
        ) from error
    if observe is not observations.observe and observation_space is None:
        raise InputError("is needed with your own 'observe'", "observation_space")
    return SearchEnv(
        loaded(scenario), agents, observe, act, reward, observation_space, action_space
    )
