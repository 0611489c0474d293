import pytest

import mtd_abm as mtd
from mtd_abm.core.units import in_one_unit, measured
from tests.helpers import MIDDLE, away, evaluate, scenario, sea, transit


@pytest.mark.parametrize(
    ("text", "kind", "size"),
    [
        ("3 nmi", "length", 5556),
        ("3NM", "length", 5556),
        ("1.5 km", "length", 1500),
        ("1e3 m", "length", 1000),
        ("6 h", "time", 21600),
        ("10min", "time", 600),
        ("12 kn", "speed", 12 * 1852 / 3600),
        ("36 km/h", "speed", 10),
        ("2 m s-1", "speed", 2),
        ("2 ms-1", "speed", 2),
        ("50 cm s**-1", "speed", 0.5),
        ("2 metres per second", "speed", 2),
    ],
)
def test_quantities(text, kind, size):
    assert measured(text, kind) == pytest.approx(size)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 miles", "'nmi' for nautical"),
        ("2 M", "'nmi' for nautical miles, or 'm' for metres"),
        ("3 kn", "unit of speed; this should be a length"),
        ("1,5 km", "decimal point"),
        ("3 furlongs", "unknown unit"),
        ("3", "with its unit"),
    ],
)
def test_a_bad_length_names_the_cause(text, cause):
    with pytest.raises(mtd.InputError, match=cause):
        measured(text, "length")


def test_units_become_cells_and_steps_and_bare_numbers_stay_so():
    pattern = transit(MIDDLE, away(90, 20), speed="12 kn", depart=["0 h", "1 h"])
    sensor = {"type": "gaussian", "sigma": "3704 m", "per": "5 min"}
    settings = sea(pattern, {"start": MIDDLE, "speed": 1.5, "sensor": sensor}).settings
    boat, probe = settings.targets["boat"].pattern, settings.searchers["probe"]
    assert (settings.steps, boat.depart, probe.speed) == (36, (1, 7), 1.5)
    assert (boat.speed, probe.sensor.sigma, probe.sensor.per) == pytest.approx((2, 2, 0.5))


def test_a_delay_is_never_rounded_away():
    assert (
        sea(searcher={"start": MIDDLE, "refuel": "6 min"}).settings.searchers["probe"].refuel == 1
    )
    with pytest.raises(mtd.InputError, match="refuel: 4 min is under half a step"):
        sea(searcher={"start": MIDDLE, "refuel": "4 min"})


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("commands.sector.delay", "1e308 d", "at most"),
        ("targets.boat.pattern.depart", "1e9 d", "at most"),
        ("targets.boat.pattern.depart", "1e308 d", "finite"),
        ("commands.sector.delay", "-4 min", "negative"),
        ("targets.boat.pattern.depart", "-3 min", "negative"),
        ("commands.sector.outages", [["60 min", "64 min"]], "hold a whole step"),
    ],
)
def test_a_bad_time_names_the_cause(key, value, cause):
    with pytest.raises(mtd.InputError, match=cause):
        mtd.load("florida-straits", {key: value})


def test_swept_quantities_can_be_plotted_in_one_unit():
    assert in_one_unit([0, "30 min", "2 h"]) == ([0, 0.5, 2], "h")
    assert in_one_unit(["rbe", "2 h"]) == (["rbe", "2 h"], "")


def test_a_plain_grid_refuses_units():
    with pytest.raises(mtd.InputError, match=r"needs real units: give 'world\.cell' and 'step'"):
        scenario(searcher={"start": [0, 0], "speed": "12 kn"})


@pytest.mark.parametrize(
    ("keys", "missing"),
    [
        ({"pattern": transit(MIDDLE, away(0, 9))}, "pattern.speed: missing"),
        ({"searcher": {"start": MIDDLE, "policy": "rbe"}}, "probe.speed: missing"),
        (
            {"searcher": {"start": MIDDLE, "sensor": {"type": "disc", "range": 2, "pd": 0.5}}},
            "sensor.per: missing",
        ),
        ({"step": None}, "step: missing"),
    ],
)
def test_with_real_units_nothing_may_rest_on_the_grid(keys, missing):
    with pytest.raises(mtd.InputError, match=missing):
        sea(**keys)


@pytest.mark.parametrize("step", ["2 min", "30 min"])
def test_a_sensor_is_a_rate_and_results_come_in_hours(step):
    sensor = {"type": "disc", "range": "3 nmi", "pd": 0.2, "per": "1 h"}
    result = evaluate(sea(searcher={"start": MIDDLE, "sensor": sensor}, step=step))
    assert result.p_detect.value == pytest.approx(1 - 0.8**6)
    assert result.figures["duration_hours"].value == pytest.approx(3.4, abs=0.11)


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("2 h 30 min", 150),
        ("2h05m", 125),
        ("1 day, 2 hours and 30 s", 1560.5),
        ("-0 h 30 min", -30),
        ("1e1 min", 10),
    ],
)
def test_a_time_in_several_units(text, minutes):
    assert measured(text, "time") == 60 * minutes


def test_a_printed_time_can_be_read_and_plotted():
    assert sea(step="10 min", steps="2 h 30 min").world.horizon == 15
    assert in_one_unit(["30 min", "2 h 30 min"]) == ([0.5, 2.5], "h")
    for text in ("30 min 2 h", "2 h 30", "2 h 30 km"):
        with pytest.raises(mtd.InputError):
            measured(text, "time")
