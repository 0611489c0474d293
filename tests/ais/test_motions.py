"""Learned patterns and recorded tracks, as motions."""

import numpy as np
import pytest

import mtd_abm as mtd
from mtd_abm.estimation.biases import Doubt
from tests.ais.harbour import BEND, PORTS, fixes_of
from tests.helpers import (
    MIDDLE,
    assert_agree,
    away,
    cloud,
    evaluate,
    miles_between,
    played,
    sea,
    stepped,
    unobserved,
)

REGION = {"west": -40.1, "south": 29.97, "east": -39.9, "north": 30.13}
WATCH = {"start": BEND, "sensor": {"type": "disc", "range": "0.5 nmi"}}


@pytest.fixture(scope="module")
def files(fixes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbour")
    fixes.to_csv(folder / "fixes.csv", index=False)
    mtd.learn(folder / "fixes.csv", ports=PORTS).save(folder / "pattern.json")
    return str(folder / "pattern.json"), str(folder / "fixes.csv")


def harbour(pattern, searcher=None, cell="200 m", world=None, **keys):
    world = {"region": REGION, "cell": cell, **(world or {})}
    return sea(pattern, searcher, world, **{"step": "1 min", "steps": "90 min"} | keys)


def learned(files, **keys):
    return {"type": "learned", "file": files[0], **keys}


@pytest.mark.parametrize("cell", ["100 m", "300 m"])
def test_a_learned_pattern_keeps_the_odds_the_routes_and_the_times(files, cell):
    assert evaluate(harbour(learned(files), WATCH, cell)).p_detect.value == pytest.approx(0.75)
    north = harbour(learned(files, to="north"), cell=cell)
    assert miles_between(cloud(north, 21)[0], BEND) < 0.5
    assert evaluate(north).duration.value == pytest.approx(42.4 + 0.5, abs=1.2)


def learned_from(ways, folder):
    fixes_of(ways).to_csv(folder / "f.csv", index=False)
    mtd.learn(folder / "f.csv", ports=PORTS).save(folder / "pattern.json")
    return {"type": "learned", "file": folder / "pattern.json"}


def test_the_way_in_to_a_pier_is_not_mixed_with_the_way_out(tmp_path):
    fork = away(0, 2)
    pier = away(270, 2, fork)
    case = harbour(learned_from([[fork, pier, fork, PORTS["north"]]] * 4, tmp_path))
    for minute, place in ((15, away(270, 1, fork)), (25, away(270, 1, fork)), (40, away(0, 4))):
        centre, spread = cloud(case, minute)
        assert miles_between(centre, place) < 0.25
        assert np.trace(spread) < 0.8**2
    assert evaluate(case).duration.value == pytest.approx(50.5, abs=1.5)


def test_an_express_and_a_stopping_service_stay_apart(tmp_path):
    express, stopping = [PORTS["north"]], [*[away(0, 1)] * 5, PORTS["north"]]
    case = harbour(learned_from([express, stopping, stopping], tmp_path))
    by_row = unobserved(case, 23).sum(axis=0)
    miles = np.array(
        [miles_between(MIDDLE, dict(case.world.geo.fix_of((48, y)))) for y in range(len(by_row))]
    )
    assert by_row[abs(miles - 4.6) < 1.2].sum() == pytest.approx(1 / 3, abs=0.05)


def test_a_long_stop_lasts_about_as_long_as_it_did(tmp_path):
    three_hours_at_anchor = [*[away(0, 3)] * 37, PORTS["north"]]
    case = harbour(learned_from([three_hours_at_anchor], tmp_path), steps="6 h")
    assert evaluate(case).duration.value == pytest.approx(210.5, abs=2)
    assert unobserved(case, 150).sum() > 0.98
    assert unobserved(case, 270).sum() < 0.02


def test_an_evader_keeps_the_speed_of_its_own_route(tmp_path):
    slow = [*[away(90, 2)] * 5, PORTS["east"]]
    boat = {"pattern": learned_from([[PORTS["north"]], slow], tmp_path), "evades": True}
    case, knots = harbour(None, WATCH, targets={"boat": boat}), {}
    for seed in range(6):
        boat = mtd.SearchModel(case, seed)["boat"]
        port = boat.runner.dynamics.destinations[boat.runner.mode]
        knots[port] = boat.kinematics(1).speed * case.world.geo.miles * 60
    assert knots == pytest.approx({"north": 12, "east": 6}, rel=0.06)


def test_its_keys_can_be_laid_over_like_any_others(files):
    actual = {"to": {"east": 1}, "speed": "6 kn", "depart": "10 min"}
    case = harbour(None, targets={"boat": {"pattern": learned(files), "actual": actual}})
    assert evaluate(case).duration.value == pytest.approx(50.5, abs=1.5)
    with pytest.raises(mtd.InputError, match="Did you mean 'north'"):
        harbour(learned(files, to="nrth"))


def test_it_departs_at_the_trips_times_of_day(files):
    case = harbour(learned(files, to="east"), begins="2027-01-01 08:20", steps="2 h")
    assert evaluate(case).duration.value == pytest.approx(40 + 20, abs=2)
    with pytest.raises(mtd.InputError, match="no trip left at these times of day"):
        harbour(learned(files), begins="2027-01-01 22:00")


def two_sailings(files, searcher=WATCH, **keys):
    """One north after 30 minutes, and one east after 90."""
    keys = {"begins": "2027-01-01 07:30", "steps": "2 h", "step": "2 min"} | keys
    return harbour(learned(files), searcher, "400 m", **keys)


def test_each_route_keeps_its_own_times_of_day(files):
    result = evaluate(two_sailings(files))
    assert result.curve.value[75 // 2] == pytest.approx(0.5, abs=0.02)
    assert result.time_to_detect.value == pytest.approx((30 + 21 - 2.5) / 2, abs=1.5)


@pytest.mark.parametrize(("claim", "port"), [("30 min", "north"), ("90 min", "east")])
def test_a_tip_on_the_departure_tells_the_port(files, claim, port):
    tip = {"about": "boat", "to": "probe", "says": "departure", "accuracy": 1, "claim": claim}
    model = stepped(two_sailings(files, reports={"tip": tip | {"step": 1}}), 1)
    assert model["probe"].belief().destinations[port] == pytest.approx(1)


def test_a_true_tip_on_a_recorded_trip_gives_its_time(files):
    tip = {"about": "boat", "to": "probe", "says": "departure", "accuracy": 1, "step": 1}
    tip["tolerance"] = "10 min"
    for trip, port in ((2, "north"), (9, "east")):
        actual = {"type": "recorded", "file": files[0], "trip": trip}
        boat = {"pattern": learned(files), "actual": actual}
        model = stepped(two_sailings(files, targets={"boat": boat}, reports={"tip": tip}), 1)
        assert model["probe"].belief().destinations[port] == pytest.approx(1)


def mean_departure(ensemble):
    """In steps since the start."""
    return ensemble.start().values @ ensemble.tracks.departs


@pytest.mark.parametrize("kind", ["learned", "recorded"])
@pytest.mark.parametrize("keys", [{}, {"begins": "2027-01-01 05:30", "steps": "70 min"}])
def test_it_may_leave_late_and_doubt_thinks_of_that(files, kind, keys):
    case, late = (harbour({"type": kind, "file": files[0], "late": it}, **keys) for it in (0, 10))
    spec = case.compiled.targets["boat"]
    doubted = Doubt(later=10, ports=False).alternative(spec.settings.pattern, case.world)
    for ensemble in (late.compiled.targets["boat"].actual, doubted.dynamics(case.world)):
        assert mean_departure(ensemble) == pytest.approx(mean_departure(spec.actual) + 5, abs=0.3)


@pytest.mark.parametrize("kind", ["learned", "recorded"])
def test_a_boat_that_was_due_before_the_start_may_still_leave(files, kind):
    pattern = {"type": kind, "file": files[0], "late": "90 min"}
    ensemble = harbour(pattern, begins="2027-01-01 17:45").compiled.targets["boat"].actual
    assert mean_departure(ensemble) == pytest.approx(22.5, abs=1.5)


def test_a_recorded_trip_at_another_time_of_day_is_named(files):
    with pytest.raises(mtd.InputError, match=r"trip 0 left at 0[56]:\d\d UTC, outside"):
        harbour({"type": "recorded", "file": files[0], "trip": 0}, begins="2027-01-01 08:30")


@pytest.mark.slow
def test_the_truth_follows_a_tip_on_the_departure_to_its_port(files):
    tip = {"about": "boat", "to": "probe", "says": "departure", "accuracy": 0.8, "step": 1}
    too_slow_for_both = WATCH | {"start": away(45, 4), "speed": "4 kn", "policy": "rbe"}
    case = two_sailings(files, too_slow_for_both, reports={"tip": tip}, step="5 min")
    result = evaluate(case, runs=60)
    assert result.method == "conditional"
    east = result.figures["share[boat to east]"]
    assert abs(east.value - 0.5) <= east.high - east.low < 0.3
    assert_agree(evaluate(case, method="sample", runs=150), result, ["p_detect", "duration"])


def test_a_recorded_track_cannot_evade(files):
    boat = {"pattern": learned(files), "actual": {"type": "recorded", "file": files[0]}}
    with pytest.raises(mtd.InputError, match=r"evades: a target that .* recorded track can't"):
        harbour(None, WATCH, targets={"boat": boat | {"evades": True}})


def test_a_patrol_s_learned_pattern_keeps_its_speed_through_a_campaign(files):
    boat = {"pattern": learned(files, to="north"), "sensor": {"type": "disc", "range": "1 nmi"}}
    patrol = WATCH | {"pattern": learned(files, to="east")}
    case = harbour(None, patrol, targets={"boat": boat}, campaign={"encounters": 2})
    assumed = mtd.SearchModel(case)["boat"].beliefs["probe"].assumptions.assumed
    assert assumed.destinations == ("east", None), "its route, and the haunt that it was seen in"
    *_, mass = assumed.unobserved(assumed.start(), 1, 10)
    assumed.weigh_modes(mass, np.array([1.0, 0.0]))
    peak = np.unravel_index(assumed.by_cell(mass).argmax(), case.world.size)
    assert miles_between(dict(case.world.geo.fix_of(peak)), away(90, 2)) < 0.25


@pytest.mark.slow
def test_a_tip_works_on_it_and_the_ensemble_agrees_with_sampling(files):
    sensor = {"type": "gaussian", "sigma": "400 m", "pd": 0.3, "per": "1 min"}
    searcher = {"start": away(45, 3), "speed": "15 kn", "sensor": sensor, "policy": "rbe"}
    tip = {"about": "boat", "to": "probe", "says": "destination", "accuracy": 0.9, "step": 1}
    case = harbour(learned(files), searcher, "400 m", reports={"tip": tip}, step="2 min")
    result = evaluate(case)
    assert result.method == "ensemble"
    assert_agree(evaluate(case, method="sample", runs=150), result, ["p_detect", "duration"])


def test_a_recorded_track_is_followed_to_the_cell(files, fixes):
    pattern = {"type": "recorded", "file": files[1], "vessel": "100"}
    case = harbour(pattern, begins="2026-09-05 06:10")
    track, truth = played(case).tracks["boat"], fixes[fixes.MMSI == 100][15:]
    places = [{"lat": it.LAT, "lon": it.LON} for it in truth.itertuples()]
    errors = [
        miles_between(dict(case.world.geo.fix_of(cell)), place) * 1852
        for cell, place in zip(track, places, strict=False)
    ]
    assert len(errors) > 30
    assert max(errors) < 300
    with pytest.raises(mtd.InputError, match="set 'vessel'"):
        harbour(pattern | {"vessel": None})
    with pytest.raises(mtd.InputError, match="doesn't cover the time"):
        harbour(pattern, begins="2026-09-06 06:10")


def test_recorded_trips_serve_as_the_truth_and_steer_nobody(files):
    def case(**keys):
        boat = {"pattern": learned(files), "actual": {"type": "recorded", "file": files[0], **keys}}
        return harbour(None, WATCH, targets={"boat": boat})

    assert evaluate(case()).p_detect.value == pytest.approx(0.75)
    assert [evaluate(case(trip=it)).p_detect.value for it in (0, 11)] == pytest.approx([1, 0])
    assert_agree(evaluate(case(), method="sample", runs=100), evaluate(case()), ["duration"])


def test_tracks_over_land_or_off_the_map_are_moved_a_little_or_refused(files):
    def with_land(miles):
        return {"obstacles": [{"circle": [BEND, f"{miles} nmi"]}]}

    (caution,) = harbour(learned(files), world=with_land(0.5)).cautions
    assert "were moved to the nearest water" in caution
    (caution,) = harbour(learned(files), world={"region": REGION | {"west": -40.05}}).cautions
    assert "beyond its edge" in caution
    with pytest.raises(mtd.InputError, match="lie on this map's land"):
        harbour(learned(files), world=with_land(2.5))
    with pytest.raises(mtd.InputError, match="outside the region"):
        harbour(learned(files), world={"region": REGION | {"north": MIDDLE["lat"] + 0.05}})


def test_the_time_of_day_picks_the_routes_and_the_recorded_trips(files):
    for kind in ("learned", "recorded"):
        case = harbour({"type": kind, "file": files[0]}, begins="2027-01-01 08:30", steps="55 min")
        figures = evaluate(case).figures
        assert figures["share[boat to east]"].value == pytest.approx(1)
        assert figures["duration"].value == pytest.approx(30 + 20, abs=2)


def test_a_vessel_at_anchor_stays_to_be_found_and_a_long_silence_is_said(tmp_path):
    rows = [f"2026-09-05 {hour}:00,{BEND['lat']},{BEND['lon']},A" for hour in (10, 13)]
    (tmp_path / "anchored.csv").write_text("\n".join(["time,lat,lon,hull", *rows]))
    pattern = {"type": "recorded", "file": tmp_path / "anchored.csv", "vessel": "A"}
    searcher = WATCH | {"start": MIDDLE, "speed": "12 kn", "policy": [BEND]}
    case = harbour(pattern | {"columns": {"vessel": "hull"}}, searcher)
    assert evaluate(case).p_detect.value == pytest.approx(1)
    assert "a gap of 3 h" in case.cautions[0]
