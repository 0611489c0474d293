"""A scenario as a PettingZoo environment."""

import copy
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from gymnasium import Space, spaces
from numpy.random import Generator
from pettingzoo import ParallelEnv

from mtd_abm.behaviours import Decision, Policy, View
from mtd_abm.core.errors import InputError, PartError, unknown
from mtd_abm.engine import Searcher, SearchModel, Target
from mtd_abm.engine.truth import Occurrence
from mtd_abm.rl.actions import ACTIONS
from mtd_abm.rl.observations import OBSERVATION_SIZE
from mtd_abm.rl.policy import chosen, deployment
from mtd_abm.scenario import Scenario

_ACTION = "action from the environment"
Infos = dict[str, dict[str, Any]]


class Learner(Policy, reacts=True, random=False):
    """Stands in for a policy, and does what the environment left in its memory."""

    def decide(self, view: View, rng: Generator) -> Decision | None:
        if _ACTION not in view.memory:
            raise PartError(
                f"{view.name} was asked to decide before it had an action; a node that runs its "
                "members' policies can't task an agent that learns"
            )
        decision: Decision | None = view.memory.pop(_ACTION)(view)
        return decision


class SearchEnv(ParallelEnv):  # type: ignore[misc,unused-ignore]
    """What `parallel_env` makes. One of its steps is one of the model's.

    Attributes:
        scenario: As it is played, with a stand-in for each learner's policy.
        model: The episode under way, with all of the truth. It is None before the first `reset`.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "mtd_abm_v0", "render_modes": []}
    render_mode = None

    def __init__(
        self,
        scenario: Scenario,
        agents: str | Iterable[str] | None,
        observe: Callable[[View], Any],
        act: Callable[[View, Any], Decision | None],
        reward: Callable[[SearchModel, str, Sequence[Occurrence]], float],
        observation_space: Space[Any] | None,
        action_space: Space[Any] | None,
    ) -> None:
        if (campaign := scenario.settings.campaign) and campaign.encounters > 1:
            raise InputError(
                "an environment plays one encounter; take this key out to train", "campaign"
            )
        self.possible_agents = chosen(scenario, agents)
        self.agents: list[str] = []
        self.scenario = scenario.replace(deployment(scenario, Learner(), self.possible_agents))
        self.model: SearchModel | None = None
        self._observe, self._act, self._reward = observe, act, reward
        if observation_space is None:
            observation_space = spaces.Box(-1, 1, (OBSERVATION_SIZE,), np.float32)
        if action_space is None:
            action_space = spaces.Discrete(len(ACTIONS))
        # A space has its own stream to sample from, so agents can't share one.
        self.observation_spaces, self.action_spaces = (
            {name: copy.deepcopy(space) for name in self.possible_agents}
            for space in (observation_space, action_space)
        )
        self._seed, self._next_run, self._events_paid = 0, 0, 0

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Any], Infos]:
        """Begin an episode, with the luck of `SearchModel(scenario, seed, run)`.

        Args:
            seed: Starts again from run 0 of this seed. With none, it is the next run of the last
                seed, which at first is 0.
            options: `{"run": N}` chooses the run.
        """
        if seed is not None:
            self._seed, self._next_run = int(seed), 0
        run = int((options or {}).get("run", self._next_run))
        model = self.model = SearchModel.playing(self.scenario, self._seed, run, watched=False)
        self._next_run, self._events_paid = run + 1, 0
        model.begin_step()
        self.agents = [name for name in self.possible_agents if name in model]
        observations = {name: self._observe(_view_of(model[name])) for name in self.agents}
        return observations, {name: {} for name in self.agents}

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Play one step. Gives observations, rewards, terminations, truncations and infos.

        An agent's info says whether its policy was `asked`, and the `reason` for what it did.

        Args:
            actions: One for each of `agents`, by name.
        """
        if (model := self.model) is None or not self.agents:
            raise InputError("no episode is under way; call reset()")
        self._check(actions)
        playing = {name: model[name] for name in self.agents}
        for name, agent in playing.items():
            agent.memory[_ACTION] = functools.partial(self._decision_for, actions[name])
        model.step()

        events, self._events_paid = model.events[self._events_paid :], len(model.events)
        infos = {
            name: {
                "asked": agent.memory.pop(_ACTION, None) is None,
                "reason": agent.decision.reason,
            }
            for name, agent in playing.items()
        }
        rewards = {name: float(self._reward(model, name, events)) for name in playing}
        model.begin_step()  # first, as its events may remove an agent
        is_settled = not model.truth.unfinished
        terminations = {name: is_settled or _has_gone(agent) for name, agent in playing.items()}
        truncations = {name: not (model.running or terminations[name]) for name in playing}
        self.agents = [name for name in playing if not (terminations[name] or truncations[name])]
        observations = {name: self._observe(_view_of(agent)) for name, agent in playing.items()}
        return observations, rewards, terminations, truncations, infos

    def _decision_for(self, action: Any, view: View) -> Decision | None:
        return self._act(view, action)

    def _check(self, actions: Mapping[str, Any]) -> None:
        """Before anything moves, so that the step can be tried again."""
        for name in actions:
            if name not in self.possible_agents:
                raise InputError(unknown("learning agent", name, self.possible_agents))
        for name in self.agents:
            if name not in actions:
                raise InputError(f"{name} needs an action")
            space = self.action_spaces[name]
            if isinstance(space, spaces.Discrete) and not space.contains(actions[name]):
                raise InputError(f"{name}'s action should be in {space}, not {actions[name]!r:.60}")


def _has_gone(agent: Searcher | Target) -> bool:
    return not agent.is_present or (isinstance(agent, Target) and agent.status != "at_large")


def _view_of(agent: Searcher | Target) -> View:
    model = agent.model
    is_in_port = isinstance(agent, Target) and model.now - 1 < agent.runner.departs
    if model.running and not (is_in_port or _has_gone(agent)):
        return agent.own_view()
    # `own_view` takes up orders, which the model does only for an agent that is about to decide.
    return agent.view(agent.look, (agent.beliefs, agent.log), agent.memory, agent.alerted)
