import numpy as np
import pytest

import mtd_abm as mtd
from tests.helpers import (
    MIDDLE,
    assert_agree,
    away,
    cloud,
    evaluate,
    miles_between,
    sea,
    unobserved,
)


def adrift(**keys):
    return {"type": "drift", "last_known": MIDDLE, **keys}


@pytest.mark.parametrize("bearing", [0, 37, 90, 200, 315])
@pytest.mark.parametrize("cell", ["0.5 nmi", "2 nmi"])
def test_in_a_uniform_current_the_centre_and_the_spread_are_as_asked(bearing, cell):
    pattern = adrift(current={"speed": "2 kn", "towards": bearing}, error="2 nmi", spread="1 nmi")
    case = sea(pattern, world={"cell": cell})
    centre, covariance = cloud(case, 36)
    assert miles_between(centre, away(bearing, 12)) < 0.15
    assert np.sqrt(np.linalg.eigvalsh(covariance)) == pytest.approx([10**0.5] * 2, rel=0.03)
    assert case.cautions == []


def test_a_wind_comes_from_its_bearing_and_adds_to_the_current():
    pattern = adrift(
        current={"speed": "1 kn", "towards": 90}, wind={"speed": "20 kn", "from": 0}, leeway=0.05
    )
    assert miles_between(cloud(sea(pattern), 36)[0], away(135, 6 * 2**0.5)) < 0.15


def test_divergence_splits_it_and_an_uncertain_leeway_stretches_it():
    wind = {"wind": {"speed": "40 kn", "from": 180}, "leeway": 0.05}
    fine = {"cell": "0.25 nmi"}
    centre, covariance = cloud(sea(adrift(**wind, divergence=30), world=fine), 36)
    assert miles_between(centre, away(0, 12 * np.cos(np.pi / 6))) < 0.2
    assert covariance[0, 0] ** 0.5 == pytest.approx(6, rel=0.03)
    _, covariance = cloud(sea(adrift(**wind, leeway_error=0.25), world=fine), 36)
    assert covariance[1, 1] ** 0.5 == pytest.approx(3, rel=0.03)


@pytest.mark.parametrize("since", [{"ago": "5 h"}, {"time": "2026-03-14T08:00+01:00"}])
def test_it_has_drifted_since_it_was_last_seen(since):
    pattern = adrift(current={"speed": "2 kn", "towards": 0}, time_error="2 h", **since)
    centre, covariance = cloud(sea(pattern, begins="2026-03-14 12:00", steps=3), 0)
    assert miles_between(centre, away(0, 10)) < 0.15
    assert covariance[1, 1] ** 0.5 == pytest.approx(8 / 12**0.5, rel=0.1)


def test_the_bundled_raft_starts_where_hand_reckoning_puts_it():
    carried = away(60, 0.6 * 6, {"lat": 41.25, "lon": -69 - 40 / 60})
    expected = away(130, 0.04 * 25 * 6 * np.cos(np.pi / 6), carried)
    case = mtd.load("life-raft")
    case = case.replace({"targets.boat": case.draft.data["targets"]["raft"]})
    assert miles_between(cloud(case, 0)[0], expected) < 0.5


@pytest.mark.parametrize("strands", [True, False])
def test_it_strands_or_slides_along_a_coast(strands):
    pattern = adrift(current={"speed": "3 kn", "towards": 45}, strands=strands)
    case = sea(pattern, world={"obstacles": [{"rect": [32, 0, 33, 60]}]})
    (x, y), (_, start) = (np.argwhere(unobserved(case, it) > 0.5)[0] for it in (36, 0))
    assert x == 31
    assert y - start == pytest.approx(5.5 if strands else 12.7, abs=1)


def test_leaving_the_map_is_said_and_before_the_start_refused():
    current = {"speed": "5 kn", "towards": 90}
    assert "100% of the drift leaves the map" in sea(adrift(current=current)).cautions[0]
    with pytest.raises(mtd.InputError, match="off the map before the search starts"):
        sea(adrift(current=current, ago="7 h"))


@pytest.mark.slow
def test_the_ensemble_agrees_with_sampling():
    pattern = adrift(
        current={"speed": "1 kn", "towards": 70},
        wind={"speed": "25 kn", "from": 300},
        divergence=30,
        error="2 nmi",
        spread="1 nmi",
        ago="2 h",
    )
    sensor = {"type": "sweep", "width": "2 nmi"}
    searcher = {"start": away(0, 9), "speed": "20 kn", "sensor": sensor, "policy": "rbe"}
    case = sea(pattern, searcher, steps="2 h")
    result = evaluate(case)
    assert result.method == "ensemble"
    assert 0.2 < result.p_detect.value < 0.8
    assert_agree(evaluate(case, method="sample", runs=200), result)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"current": {"speed": "1 kn"}}, "one of 'towards' .* and 'from'"),
        ({"speed": "1 kn"}, "no 'speed' or 'depart'"),
        ({"time": "2026-03-14 06:00"}, "the scenario's 'begins'"),
        ({"time": "14/03/2026"}, "date and time such as"),
    ],
)
def test_a_bad_drift_names_the_cause(keys, cause):
    with pytest.raises(mtd.InputError, match=cause):
        sea(adrift(**keys))


def test_an_error_that_reaches_past_the_edge_is_not_squeezed_back():
    everywhere = {"start": MIDDLE, "sensor": {"type": "disc", "range": "8 nmi"}}
    pattern = adrift(error="12 nmi")
    small = sea(pattern, everywhere, steps=3)
    region = {"west": -41.5, "south": 28.5, "east": -38.5, "north": 31.5}
    large = sea(pattern, everywhere, {"region": region}, steps=3)
    assert evaluate(small).p_detect.value == pytest.approx(
        evaluate(large).p_detect.value, abs=0.003
    )
    assert "4% of the drift leaves the map" in small.cautions[0]
    assert_agree(evaluate(small, method="sample", runs=300), evaluate(small))
    with pytest.raises(mtd.InputError, match="off the map before the search starts"):
        sea(adrift(error="20 nmi"))


@pytest.mark.parametrize("step", ["5 min", "1 h"])
def test_its_times_are_not_rounded_to_steps(step):
    pattern = adrift(current={"speed": "4 kn", "towards": 0}, ago="85 min", time_error="25 min")
    centre, covariance = cloud(sea(pattern, world={"cell": "0.25 nmi"}, step=step, steps="1 h"), 0)
    assert miles_between(centre, away(0, 4 * 85 / 60)) < 0.2
    assert covariance[1, 1] ** 0.5 == pytest.approx(4 * 50 / 60 / 12**0.5, rel=0.05)
