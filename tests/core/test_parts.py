import importlib.metadata

import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.behaviours import Greedy, Hold
from mtd_abm.core import plugins
from tests.helpers import evaluate, played, scenario, still

PLUGIN = """
import mtd_abm as mtd

class East(mtd.Policy, name="east", reacts=False, random=False):
    \"\"\"Sail east.\"\"\"
    stop: int = 5
    def decide(self, view, rng):
        print("thinking aloud")
        return mtd.Decision([(self.stop, 0)])
"""


def test_a_policy_a_sensor_and_a_motion_are_one_class_each():
    class East(mtd.Policy, name="east", reacts=False, random=False):
        def decide(self, view, rng):
            return mtd.Decision([(11, 0)])

    class Cone(mtd.Sensor, name="cone", reacts=False, random=False):
        def reach(self):
            return 2

        def falloff(self, distance):
            return 1 - distance / 2

    class West(mtd.Motion, name="west", reacts=False, random=False):
        def legs(self, world):
            return [mtd.Leg.from_headings(world, {(-1, 0): 1}, start=(5, 0))]

    probe = {"start": [0, 0], "policy": "east", "sensor": {"type": "cone", "pd": 0.8}}
    result = evaluate(scenario((12, 1), "west", probe))
    # They are one cell apart in steps 2 and 3.
    assert (result.method, result.p_detect.value) == ("exact", pytest.approx(1 - 0.6**2))


def test_a_part_that_doesnt_say_is_sampled_even_if_its_parent_does():
    class Moody(Hold):
        pass

    result = evaluate(scenario(searcher={"start": [0, 0], "policy": Moody()}), runs=5)
    assert result.method == "sampled"
    assert "Moody" in result.reason


def test_an_undeclared_sensor_or_motion_is_sampled():
    class Eye(mtd.Sensor):
        def reach(self):
            return 1

        def falloff(self, distance):
            return np.ones_like(distance)

    class Rest(mtd.Motion):
        def legs(self, world):
            return [mtd.Leg.from_headings(world, {}, (1, 1))]

    assert (
        evaluate(scenario(searcher={"start": [0, 0], "sensor": Eye()}), runs=2).method == "sampled"
    )
    assert evaluate(scenario(pattern=Rest()), runs=2).method == "sampled"


def test_a_policy_is_held_to_what_it_declares():
    class Gambler(mtd.Policy, reacts=False, random=False):
        def decide(self, view, rng):
            return mtd.Decision([(int(rng.integers(3)), 0)])

    class Peeker(Greedy, reacts=False, random=False):
        pass

    for policy, broken in ((Gambler(), "random=False"), (Peeker(), "reacts=False")):
        with pytest.raises(mtd.PartError, match=broken):
            evaluate(scenario(searcher={"start": [0, 0], "policy": policy}))


@pytest.mark.parametrize("answer", [mtd.Decision([(50, 50)]), mtd.Decision((1, 1)), (1, 1)])
def test_a_decision_that_cant_be_followed_names_the_policy(answer):
    class Lost(mtd.Policy):
        def decide(self, view, rng):
            return answer

    with pytest.raises(mtd.PartError, match="Lost"):
        played(scenario(pattern=still([5, 5]), searcher={"start": [0, 0], "policy": Lost()}))


def test_a_built_in_name_cant_be_taken():
    with pytest.raises(mtd.PartError, match="'greedy' is taken"):

        class Impostor(Hold, name="greedy"):
            pass


def test_a_plugin_file_is_loaded_only_by_the_option(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    words = ["run", "relay", "--json", "--set", "searchers.picket.policy={type: east, stop: 9}"]
    refused = cli(*words)
    assert refused.code == 2
    assert "--plugin" in refused.err
    assert cli(*words, "--plugin", "mine.py").json["tracks"]["picket"][:2] == [[4, 0], [5, 0]]


def test_a_broken_plugin_file_is_named_with_its_line(cli, tmp_path):
    (tmp_path / "mine.py").write_text("x = 1\nnonsense\n")
    done = cli("list", "--plugin", "mine.py")
    assert done.code == 2
    assert "mine.py, line 2: NameError" in done.err


def test_an_installed_package_adds_parts_through_its_entry_point(tmp_path, monkeypatch):
    (tmp_path / "east_policy.py").write_text(PLUGIN)
    info = tmp_path / "east_policy-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: east_policy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[mtd_abm.plugins]\neast = east_policy\n")
    monkeypatch.syspath_prepend(tmp_path)
    importlib.invalidate_caches()
    plugins.load_entry_points.cache_clear()
    case = scenario(searcher={"start": [0, 0], "policy": "east"})
    assert case.settings.searchers["probe"].policy.stop == 5


def test_a_policys_inbox_holds_the_evidence_that_has_reached_it():
    inboxes = {}

    class Reader(mtd.Policy):
        def decide(self, view, rng):
            inboxes[view.step] = [(piece.step, piece.source) for piece in view.inbox]
            return mtd.Decision()

    changes = {"searchers.probe.policy": Reader(), "commands.hq.delay": 1, "steps": 4}
    played(mtd.load("relay", changes | {"targets.walker.pattern": still([9, 0])}))
    assert inboxes[4] == [(1, "picket"), (1, "probe"), (2, "probe"), (3, "probe")]
