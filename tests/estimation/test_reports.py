import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.sensing.reports import PositionReport, claimed_positions
from tests.helpers import evaluate, fork, picket, random_world, scenario, stepped, transit

PROBE = {"speed": "any", "sensor": "cell", "policy": "greedy"}


def tipped(pattern, steps=1, actual=None, **report):
    tip = {"step": 1, "to": "probe", "about": "boat", **report}
    boat = {"pattern": pattern, "actual": actual}
    return scenario(
        (10, 1), searcher=PROBE, steps=steps, targets={"boat": boat}, reports={"tip": tip}
    )


ANCHORED = {"type": "walk", "stay": 1}


@pytest.mark.parametrize(("accuracy", "expected"), [(0, 0.1), (0.6, 0.64), (1, 1)])
def test_one_look_at_a_reported_position_finds_it_if_right_or_lucky(accuracy, expected):
    result = evaluate(tipped(ANCHORED, says="position", accuracy=accuracy))
    assert (result.method, result.p_detect.value) == ("exact", pytest.approx(expected))


def test_a_position_with_a_radius_spreads_over_the_cells_that_could_give_it():
    case = tipped(ANCHORED, says="position", claim=[5, 0], radius=1, trust=1)
    belief = mtd.SearchModel(case.replace({"searchers.probe.sensor.pd": 0}))
    belief.step()
    np.testing.assert_allclose(belief["probe"].belief().grid.ravel()[3:8], [0, *[1 / 3] * 3, 0])


def test_an_old_position_is_carried_forward_to_the_present():
    tip = {"step": 6, "to": "probe", "about": "boat", "says": "position", "age": 3}
    blind = PROBE | {"sensor": {"type": "cell", "pd": 0}}
    model = stepped(fork({"probe": blind}, {"actual": {"to": "east"}}, reports={"tip": tip}), 6)
    (report,) = [it for it in model["probe"].log if isinstance(it, PositionReport)]
    assert (report.claim, model["probe"].belief().peak) == ((12, 0), (16, 0))


def test_the_chances_of_a_positions_answers_are_its_likelihoods():
    world, cells = random_world(np.random.default_rng(3))
    truth = np.zeros(world.size)
    truth[cells[0]] = 1
    chances = claimed_positions(world, truth, 0.7, 2.3)
    assert chances.sum() == pytest.approx(1)
    for cell in cells:
        likelihood, _ = PositionReport(0, "tip", "boat", 0, 0.7, cell, 2.3).likelihood(world)
        assert chances[cell] == pytest.approx(likelihood(np.array([cells[0]], float))[0])


@pytest.mark.parametrize(("accuracy", "expected"), [(0.25, 0.25), (0.7, 0.7), (1, 1)])
def test_a_report_of_the_departure_says_where_to_look_later(accuracy, expected):
    case = tipped(transit([0, 0], [9, 0], depart=[1, 4]), 6, says="departure", accuracy=accuracy)
    late = {"searchers.probe.sensor": {"type": "cell", "pd": 0}, "steps": 6}
    hits = []
    for seed in range(4 if accuracy == 1 else 0):
        model = stepped(case.replace(late), 6, seed)
        hits.append(model["probe"].belief().peak == model["boat"].cell)
    assert all(hits)
    model = stepped(case.replace(late | {"reports.tip.claim": 3}), 6)
    assert model["probe"].belief().grid[4, 0] == pytest.approx(expected)


def test_a_departure_is_reported_before_it_happens_and_changes_nothing():
    case = tipped(transit([0, 0], [9, 0], depart=[3, 12]), 25, says="departure")
    case = case.replace({"searchers.probe.sensor.pd": 0})
    for seed in range(5):
        model, untold = stepped(case, 25, seed), stepped(case.replace({"reports": {}}), 25, seed)
        assert model["boat"].track == untold["boat"].track
        assert next(iter(model["probe"].log)).claim == model["boat"].track.index((1, 0))


def test_a_planted_position_costs_the_looks_that_it_takes_to_disprove_it():
    lie = {"says": "position", "claim": [9, 0], "trust": 0.9, "actual": {"start": [0, 0]}}
    assert evaluate(tipped(ANCHORED, 10, **lie)).duration.value == 2


@pytest.mark.parametrize(
    ("report", "complaint"),
    [
        ({"says": "departure"}, "give its pattern 'depart"),
        ({"says": "departure", "claim": "west"}, "claim: should be the step"),
        ({"says": "position", "claim": [30, 0]}, "claim: .* off the map"),
        ({"claim": [3, 0]}, "should be a port"),
        ({"radius": 2}, "radius: only a report that"),
        ({"says": "position", "age": 1}, "age: should be under its step"),
        ({"to": "boat"}, "is on the targets' side"),
        ({"to": "boat", "about": "probe"}, "only of its 'position'"),
    ],
)
def test_reports_that_make_no_sense_are_refused(report, complaint):
    with pytest.raises(mtd.InputError, match=complaint):
        fork(
            {"probe": PROBE}, reports={"tip": {"step": 1, "to": "probe", "about": "boat"} | report}
        )


def test_a_target_is_in_port_for_the_step_in_which_it_arrives():
    targets = {"boat": {"pattern": transit([0, 0], [5, 0])}, "other": {"pattern": ANCHORED}}
    tip = {"step": 6, "to": "probe", "about": "boat", "says": "position"}
    case = scenario((10, 1), searcher=picket(9, pd=0), targets=targets, reports={"tip": tip})
    belief = stepped(case, 6)["probe"].belief("boat")
    assert (belief.basis, belief.gone) == ("assumption", 1)


@pytest.mark.parametrize(
    "change",
    [
        "commands.hq.biases=doubt",
        "commands.hq.sectors.cutter={rect: [0, 0, 3, 3]}",
        "targets.boat.later=[{encounter: 2, actual: {to: north}}]",
        "searchers.cutter.refuel=3",
        "searchers.cutter.intercepts=false",
        "reports.tip={step: 99, to: hq, about: boat}",
    ],
)
def test_a_key_that_does_not_do_what_it_seems_to_gets_a_note(cli, change):
    assert mtd.load("sound").cautions == []
    done = cli("evaluate", "sound", "--json", "--set", "steps=2", "--set", change)
    assert done.code == 0
    assert done.err.startswith(f"note: {change.partition('=')[0].removesuffix('.cutter')}")
