import random
import threading

import pytest

import mtd_abm as mtd
from mtd_abm.scenario.schema import KINDS
from mtd_abm.testing.trials import example_of

BUILT_IN = [part for kind in KINDS for part in kind.registered().values()]
NEED_FILES = {"matrix", "learned", "recorded", "follow"}
"""These are verified in whole scenarios, in test_crossing."""


@pytest.mark.parametrize(
    "part",
    [
        pytest.param(it, id=it.name, marks=[pytest.mark.slow] * (it.name == "planner"))
        for it in BUILT_IN
        if it.name not in NEED_FILES
    ],
)
def test_built_in_parts_keep_the_contract(part):
    assert mtd.verify(part(at=4, cut="hq") if part.name == "scripted" else part, runs=12) is None


class Dice(mtd.Policy, reacts=False, random=False):
    def decide(self, view, rng):
        return mtd.Decision([view.reach.cell(random.randrange(len(view.reach.x)))])


class Diary(mtd.Policy, reacts=False, random=False):
    _calls: int = 0

    def decide(self, view, rng):
        self._calls += 1
        return mtd.Decision(["west" if self._calls < 20 else "north"])


class Ashore(mtd.Policy):
    def decide(self, view, rng):
        return mtd.Decision([(5, 4)])


class Peeks(mtd.Policy, reacts=False, random=False):
    def decide(self, view, rng):
        return mtd.Decision([view.belief.peak])


class Mistaken(mtd.Policy):
    def decide(self, view, rng):
        return mtd.Decision([view.beliefs["raft"].peak])


class Unordered(mtd.Policy, reacts=False, random=False):
    def decide(self, view, rng):
        return mtd.Decision(list({*view.world.ports}))


class Locked(mtd.Policy):
    def model_post_init(self, context):
        object.__setattr__(self, "lock", threading.Lock())

    def decide(self, view, rng):
        return mtd.Decision()


class Idle(mtd.Policy):
    pass


class Overshoots(mtd.Sensor):
    def reach(self):
        return 3.01

    def falloff(self, distance):
        return 1 - distance / 3


class Contrary(mtd.Bias):
    def weight(self, evidence, confirms):
        return -1 if evidence == "contacts" else 1


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (Dice, "the same seed gave another episode"),
        (Diary, "keep all notes in `view.memory`"),
        (Ashore, "is on land"),
        (Peeks, "says reacts=False"),
        (Locked, "can't be sent to a worker"),
        pytest.param(Unordered, "in another process", marks=pytest.mark.slow),
        (Idle, "doesn't define: decide"),
        (Overshoots, "right up to its reach"),
        (Contrary, "the bias 'Contrary': `weight` should"),
        (Mistaken, r"called 'boat': KeyError at test_contract.py, line \d+: 'raft'"),
    ],
)
def test_a_broken_promise_is_named(part, cause):
    with pytest.raises(mtd.PartError, match=cause):
        mtd.verify(part, runs=12)


def test_the_only_belief_is_refused_where_there_are_several():
    class Single(mtd.Policy):
        def decide(self, view, rng):
            return mtd.Decision([view.belief.peak])

    skiff = {"targets.skiff.pattern": "walk", "searchers.cutter.policy": Single()}
    with pytest.raises(mtd.PartError, match=r"choose from view\.beliefs: boat, skiff"):
        mtd.run(mtd.load("sound", skiff))


def test_a_wrong_exact_answer_is_caught(monkeypatch):
    from mtd_abm.engine import sampled

    monkeypatch.setattr(sampled, "first_seen", lambda *_: None)
    with pytest.raises(
        mtd.PartError, match=r"exact evaluation gives p_detect 0\.605, but sampling"
    ):
        mtd.verify("pickets", runs=40)


PLUGIN = """import mtd_abm as mtd
class Homing(mtd.Policy, name="homing"):
    home: mtd.Place
    notes: {}
    def decide(self, view, rng):
        return mtd.Decision([self.home])
"""


@pytest.mark.slow
def test_the_command_tries_each_part_of_a_file_or_a_scenario(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN.format("mtd.Length"))
    assert "'homing' keeps its contract. It is always sampled" in cli("verify", "mine.py").out
    (tmp_path / "mine.py").write_text(PLUGIN.format("tuple[str, str, str]"))
    assert "verify a scenario that uses it" in cli("verify", "mine.py").err
    policy = "searchers.cutter.policy={type: homing, home: north, notes: [a, b, c]}"
    done = cli("verify", "sound", "--plugin", "mine.py", "--set", policy)
    assert done.out == "Every part of sound keeps its contract.\n"
    assert "'homing' wasn't tried" in cli("verify", "relay", "--plugin", "mine.py").out


def test_a_default_may_have_a_unit():
    class Standoff(mtd.Policy, name="test_standoff", reacts=False, random=False):
        range: mtd.Length = "3 nmi"
        pauses: tuple[mtd.Steps, mtd.Steps] = ("2 min", "1 h")

        def decide(self, view, rng):
            return mtd.Decision()

    assert example_of(Standoff).range == 6
    policy = {"searchers.helicopter.policy": "test_standoff"}
    built = mtd.load("life-raft", policy).settings.searchers["helicopter"].policy
    assert (built.range, built.pauses) == (4, (1, 30))
    with pytest.raises(mtd.InputError, match="range: '3 nmi' needs real units"):
        mtd.load("sound", {"searchers.cutter.policy": "test_standoff"})
