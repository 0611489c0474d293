"""What a Mesa user expects of a model."""

import gc
import pickle
import subprocess
import sys
import weakref

import mesa
import numpy as np
import pytest

import mtd_abm as mtd
from tests.engine.waters import disc, passage, vessel, waters


class Counter(mesa.Agent):
    count = 0

    def step(self):
        self.count += 1


class Tired(mtd.SearchModel):
    """Every searcher goes home after five steps."""

    def step(self):
        super().step()
        if self.now == 5:
            for searcher in self.searchers.values():
                searcher.remove()


def lane(**keys):
    return waters(
        (41, 21), passage([0, 10], [40, 10], 12), {"picket": vessel([30, 10], 6, disc(2))}, **keys
    )


def advanced(model, steps):
    for _ in range(steps):
        model.step()
    return model


def test_added_agents_are_stepped_until_they_are_removed_and_have_their_own_ids():
    model = mtd.SearchModel("sound")
    first = Counter(model)
    second = Counter(advanced(model, 2))
    advanced(model, 1)
    first.remove()
    third = Counter(advanced(model, 2))
    assert (first.count, second.count) == (3, 3)
    ids = [agent.unique_id for agent in (first, *model.agents)]
    assert len(set(ids)) == len(ids) == third.unique_id


def test_the_model_calls_each_agents_own_step():
    calls = []

    def counting(kind):
        def step(self):
            calls.append(self.name)
            kind.step(self)

        return type("Counting", (kind,), {"step": step})

    class Model(mtd.SearchModel):
        searcher_class, target_class, node_class = map(
            counting, (mtd.Searcher, mtd.Target, mtd.CommandNode)
        )

    Model("sound").step()
    assert calls == ["hq", "boat", "cutter", "patrol"]


def test_mesas_clock_is_the_clock():
    model = mtd.SearchModel(lane())
    model.run_model()
    advanced(model, 3)
    assert model.steps == model.now == getattr(model, "time", model.now) == 14


def test_rng_is_a_seed_or_a_generator():
    def story(**keys):
        return advanced(mtd.SearchModel("line", **keys), 3).tracks

    assert story(rng=3) == story(seed=3) != story(rng=4)
    assert story(rng=np.random.default_rng(1)) == story(rng=np.random.default_rng(1))
    with pytest.raises(mtd.InputError, match="not both"):
        story(seed=1, rng=1)


@pytest.mark.parametrize("name", ["sound", "florida-straits", "cat-and-mouse", "life-raft"])
def test_a_pickled_model_goes_on_the_same(name):
    model = advanced(mtd.SearchModel(name, 2), 4)
    Counter(model)
    twin = pickle.loads(pickle.dumps(model))
    for each in (model, twin):
        each.run_model()
    assert (twin.tracks, twin.events) == (model.tracks, model.events)
    assert twin.agents_by_type[Counter][0].count == model.now - 4


@pytest.mark.slow
def test_and_in_another_process():
    model = advanced(mtd.SearchModel("florida-straits", 2), 14)
    code = "import pickle, sys; m = pickle.load(sys.stdin.buffer); m.run_model(); print(m.events)"
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(model), capture_output=True, check=True
    )
    model.run_model()
    assert done.stdout.decode().strip() == str(model.events)


def test_a_position_can_be_set_or_says_why_not():
    model = advanced(
        mtd.SearchModel(
            lane(
                world={"obstacles": [{"rect": [5, 0, 6, 1]}]},
                commands={"hq": {"members": ["picket"], "tasking": "joint"}},
            )
        ),
        1,
    )
    model["boat"].position = (20, 10)
    model["picket"].position = np.array([30.0, 15.0])
    model.step()
    assert model["boat"].position == pytest.approx((22, 10))
    assert model["picket"].position == pytest.approx((30, 14))
    assert model.space.agent_positions == pytest.approx(np.array([(22, 10), (30, 14)]))
    with pytest.raises(mtd.InputError, match="land"):
        model["picket"].position = (5, 0)
    with pytest.raises(mtd.InputError, match=r"commands\.hq\.at"):
        model["hq"].position = (1, 1)
    with pytest.raises(ValueError, match="read-only"):
        model["boat"].position[0] = 3


def test_a_removed_target_leaves_cleanly():
    model = advanced(mtd.SearchModel(lane()), 3)
    model["boat"].remove()
    model.run_model()
    assert (model.outcome, model.now, "boat" in model) == ("removed", 4, False)
    assert "taken out after 30 min" in mtd.record(model).story()


def test_a_subclass_is_run_evaluated_studied_and_replayed(tmp_path):
    case = lane()
    assert mtd.evaluate(case).p_detect.value == pytest.approx(1)
    assert mtd.run(case, model=Tired).outcome == "arrived"
    assert mtd.evaluate(case, model=Tired, runs=3).p_detect.value == 0
    study = {"scenario": case, "cases": {"a": {}}, "runs": 4, "method": "sample"}
    assert mtd.study(study, tmp_path, model=Tired, workers=1).summary.p_detect[0] == 0
    assert mtd.replay(tmp_path, "a", 1, model=Tired).outcome == "arrived"
    with pytest.raises(mtd.InputError, match="model differs"):
        mtd.study(study, tmp_path, workers=1)


def test_a_subclass_that_drops_its_seed_is_refused():
    class Careless(mtd.SearchModel):
        def __init__(self, scenario, **_):
            super().__init__(scenario)

    with pytest.raises(mtd.InputError, match="pass them on"):
        mtd.evaluate(lane(), model=Careless, runs=3)


@pytest.mark.parametrize("name", ["interdiction", "cat-and-mouse", "florida-straits"])
def test_a_hand_stepped_model_gives_the_replay_that_run_does(tmp_path, name):
    model = mtd.SearchModel(name, 1)
    model.run_model()
    for file, subject in (("run.html", mtd.run(name, 1)), ("hand.html", model)):
        mtd.export(subject, tmp_path / file)
    assert (tmp_path / "run.html").read_bytes() == (tmp_path / "hand.html").read_bytes()


def test_a_chain_does_not_outlive_its_scenario():
    scenario = mtd.load("tip-off", {"steps": 19})
    mtd.evaluate(scenario)
    mtd.plan(scenario, effort=0)
    held = [
        weakref.ref(each)
        for each in (scenario.world, *(motion for _, motion in scenario.compiled.motions))
    ]
    del scenario
    gc.collect()
    assert [each() for each in held] == [None] * len(held)
