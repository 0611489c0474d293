import subprocess
import sys
import zlib

import numpy as np
import pytest
from gymnasium import spaces
from pettingzoo.test import parallel_api_test, parallel_seed_test

import mtd_abm as mtd
from mtd_abm import rl

EAST, WEST = rl.ACTIONS.index("east"), rl.ACTIONS.index("west")
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def channel(**changes):
    """A boat runs east along y = 2, past a cutter that sees only its own cell."""
    return mtd.Scenario(
        steps=20,
        world={"size": [9, 5], "ports": {"home": [0, 2], "away": [8, 2]}},
        targets={"boat": {"pattern": {"type": "transit", "from": "home", "to": "away"}}},
        searchers={"cutter": {"start": [4, 0], "sensor": "cell", "policy": "hold"}},
    ).replace(changes)


def played(env, choose, seed=0, run=0):
    """The first observations, and what each step then gave."""
    first = observations = env.reset(seed, {"run": run})[0]
    steps = []
    while env.agents:
        steps.append(env.step({name: choose(observations[name]) for name in env.agents}))
        observations = steps[-1][0]
    return first, steps


def scrambled(observation):
    """Any bit of the observation changes the action."""
    return zlib.crc32(observation.tobytes()) % len(rl.ACTIONS)


class Scrambled(rl.TrainedPolicy):
    def choose(self, observation, rng):
        return scrambled(observation)


CASES = [
    ("line", None),
    ("sound", None),
    ("sound", ["cutter"]),
    ("florida-straits", None),
    ("florida-straits", ["boat", "cutter"]),
    ("cat-and-mouse", ["boat"]),
    ("interdiction", None),
    pytest.param("three-ports", None, marks=pytest.mark.slow),
]


@pytest.mark.parametrize(("name", "agents"), CASES)
def test_it_passes_pettingzoos_tests(name, agents):
    scenario = mtd.load(name)
    parallel_api_test(rl.parallel_env(scenario, agents), num_cycles=200)
    parallel_seed_test(lambda: rl.parallel_env(scenario, agents))


@pytest.mark.parametrize(("name", "agents"), CASES)
def test_a_deployed_policy_acts_as_it_did_in_the_environment(name, agents):
    scenario = mtd.load(name)
    env = rl.parallel_env(scenario, agents)
    deployed = scenario.replace(rl.deployment(scenario, Scrambled(), agents))
    for run in range(2):
        _, steps = played(env, scrambled, 5, run)
        for observations, *_ in steps:
            assert all(seen in env.observation_space(agent) for agent, seen in observations.items())
        model = mtd.SearchModel(deployed, 5, run)
        while model.running and model.now < len(steps):
            model.step()
        for agent in [*model.searchers, *model.targets]:
            assert model[agent].positions == env.model[agent].positions


def test_joint_tasking_over_perfect_links_changes_nothing_for_a_trained_policy():
    scenario = mtd.load("sound")
    played(env := rl.parallel_env(scenario), scrambled)
    policies = {f"searchers.{name}.policy": Scrambled() for name in env.possible_agents}
    (model := mtd.SearchModel(scenario.replace(policies))).run_model()
    assert model.tracks == env.model.tracks


@pytest.mark.parametrize(
    ("name", "ports"),
    [("sound", ["north", "south"]), ("florida-straits", ["Key West", "Marathon"])],
)
def test_the_truth_shows_in_no_observation_before_there_is_evidence(name, ports):
    envs = [rl.parallel_env(mtd.load(name, {"targets.boat.actual.to": port})) for port in ports]
    apart = 0
    for run in range(3):
        one, other = (env.reset(0, {"run": run})[0] for env in envs)
        while all(env.agents and not env.model.has_happened("contact") for env in envs):
            np.testing.assert_equal(one, other)
            apart += envs[0].model["boat"].cell != envs[1].model["boat"].cell
            actions = {agent: scrambled(seen) for agent, seen in one.items()}
            one, other = (env.step(actions)[0] for env in envs)
    assert apart > 20


def test_a_target_learns_of_a_searcher_only_by_seeing_it():
    seeing = {
        "targets.boat.sensor": {"type": "disc", "range": 2, "pd": 1},
        "searchers.cutter.sensor": {"type": "cell", "pd": 0},
    }
    near, far = (
        played(rl.parallel_env(channel(**seeing, **start), "boat"), lambda _: EAST)[1]
        for start in ({"searchers.cutter.start": [6, 1]}, {"searchers.cutter.start": [0, 4]})
    )
    sightings = [rl.unpack(step[0]["boat"])["sighting"] for step in near]
    first = next(number for number, sighting in enumerate(sightings) if sighting[0])
    assert first > 2
    assert sightings[first][1] > 0 > sightings[first][2]
    np.testing.assert_equal(near[:first], far[:first])
    assert not np.array_equal(near[first][0]["boat"], far[first][0]["boat"])


def test_the_pictures_are_the_right_way_round():
    scenario = channel(**{"targets.boat.pattern": {"type": "walk", "start": [6, 2]}})
    seen = rl.unpack(rl.parallel_env(scenario).reset()[0]["cutter"])
    assert seen["near"][4:, 4:].sum() == pytest.approx(1) == seen["map"][4:].sum()
    assert seen["water"][:, 3:].all()
    assert not seen["water"][:, :3].any()
    np.testing.assert_allclose(seen["position"], [0.5, 0.1])


@pytest.mark.parametrize("speed", [None, 2])
@pytest.mark.parametrize("action", range(9))
def test_each_action_keeps_its_heading_and_the_edge_stops_it(action, speed):
    env = rl.parallel_env(channel(**{"searchers.cutter.speed": speed}))
    env.reset()
    env.step({"cutter": action})
    heading = np.array(rl.HEADINGS[action])
    move = env.model["cutter"].position - (4, 0)
    if heading[1] < 0:
        assert env.model["cutter"].cell[1] == 0
    else:
        assert move == pytest.approx(heading * (speed / (np.hypot(*heading) or 1) if speed else 1))


def test_an_arrival_pays_the_target_and_ends_it_for_all():
    _, steps = played(rl.parallel_env(channel(), ["boat", "cutter"]), lambda _: EAST)
    assert not any(any(rewards.values()) for _, rewards, *_ in steps[:-1])
    assert steps[-1][1:4] == (
        {"boat": 1, "cutter": 0},
        {"boat": True, "cutter": True},
        {"boat": False, "cutter": False},
    )


def test_a_target_in_real_units_can_steer_into_port():
    def homeward(observation):
        headings = np.array(rl.HEADINGS[1:])
        way = rl.unpack(observation)["goal"][1:]
        return 1 + int((headings @ way / np.hypot(*headings.T)).argmax())

    scenario = mtd.load("florida-straits", {"searchers.cutter.intercepts": False})
    _, steps = played(rl.parallel_env(scenario, "boat"), homeward)
    assert steps[-1][1] == {"boat": 1}
    assert not steps[0][4]["boat"]["asked"]


@pytest.mark.parametrize("stop_on", ["detection", "intercept"])
def test_a_target_stopped_pays_the_searchers_once(stop_on):
    scenario = channel(
        stop_on=stop_on, **{"searchers.cutter.sensor": {"type": "disc", "range": 4, "pd": 1}}
    )
    _, steps = played(rl.parallel_env(scenario), lambda _: rl.ACTIONS.index("north-west"))
    assert [rewards["cutter"] for _, rewards, *_ in steps] == [0] * (len(steps) - 1) + [1]
    assert steps[-1][2:4] == ({"cutter": True}, {"cutter": False})


def test_running_out_of_time_truncates():
    _, steps = played(rl.parallel_env(channel(steps=3)), lambda _: 0)
    assert [step[2:4] for step in steps] == [
        ({"cutter": False}, {"cutter": is_last}) for is_last in (False, False, True)
    ]


def test_an_agent_that_an_event_removes_ends_alone():
    scenario = channel(events={"recall": {"at": 3, "remove": "cutter"}})
    _, steps = played(rl.parallel_env(scenario, ["boat", "cutter"]), lambda _: EAST)
    assert steps[1][2] == {"boat": False, "cutter": True}
    assert steps[2][2] == {"boat": False}


def test_standing_rules_come_first_and_the_info_says_so():
    env = rl.parallel_env("florida-straits")
    env.reset()
    infos = env.step({"aircraft": WEST, "cutter": WEST})[4]
    assert infos == {
        "aircraft": {"asked": True, "reason": "heading west"},
        "cutter": {"asked": False, "reason": "standing by for an alert"},
    }


def test_reset_goes_on_to_the_next_run_of_its_seed():
    env, episodes = rl.parallel_env(channel()), []
    for arguments in [(), (7,), (), (None, {"run": 5}), (), (7,)]:
        env.reset(*arguments)
        episodes.append((env.model.streams.seed, env.model.streams.run))
    assert episodes == [(0, 0), (7, 0), (7, 1), (7, 5), (7, 6), (7, 0)]


def test_users_give_their_own_observations_actions_and_rewards():
    def where(view):
        return np.array(view.position, np.float32)

    def go_to(view, action):
        return mtd.Decision([(int(action), 4)])

    class Own(rl.TrainedPolicy):
        observe, act = staticmethod(where), staticmethod(go_to)

        def choose(self, observation, rng):
            return int(observation[1])

    env = rl.parallel_env(
        scenario := channel(**{"searchers.cutter.sensor": {"type": "cell", "pd": 0}}),
        observe=where,
        act=go_to,
        reward=lambda model, agent, events: -model.now,
        observation_space=spaces.Box(0, 9, (2,)),
        action_space=spaces.Discrete(5),
    )
    first, steps = played(env, lambda observation: int(observation[1]))
    assert first["cutter"].tolist() == [4, 0]
    assert [step[1]["cutter"] for step in steps[:2]] == [-1, -2]
    (model := mtd.SearchModel(scenario.replace(rl.deployment(scenario, Own())))).run_model()
    assert model.tracks == env.model.tracks


@pytest.mark.parametrize(
    ("changes", "keywords", "problem"),
    [
        ({}, {"agents": ["cuter"]}, "Did you mean 'cutter'"),
        ({}, {"agents": []}, "at least one"),
        ({}, {"observe": len}, "observation_space: is needed"),
        ({"campaign": {"encounters": 2}}, {}, "one encounter"),
    ],
)
def test_what_cannot_be_played_is_refused(changes, keywords, problem):
    with pytest.raises(mtd.InputError, match=problem):
        rl.parallel_env(channel(**changes), **keywords)


def test_a_bad_action_is_refused_before_anything_moves():
    env = rl.parallel_env(channel())
    with pytest.raises(mtd.InputError, match="reset"):
        env.step({"cutter": 0})
    env.reset()
    for actions in ({}, {"cutter": 9}, {"cutter": -1}, {"cutter": 1.5}, {"cutter": 0, "boat": 0}):
        with pytest.raises(mtd.InputError):
            env.step(actions)
    env.step({"cutter": np.array(EAST)})
    assert env.model.tracks["cutter"] == [(4, 0), (5, 0)]


def test_without_the_extra_only_the_environment_is_refused():
    code = (
        "import sys; sys.modules.update(pettingzoo=None, gymnasium=None)\n"
        "from mtd_abm.rl import TrainedPolicy, parallel_env; parallel_env('line')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install "mtd_abm[rl]"' in done.stderr.splitlines()[-1]
