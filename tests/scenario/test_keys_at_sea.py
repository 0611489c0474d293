"""Defaults with real units, and mistakes in the keys of tracks, contacts and links."""

import pytest

import mtd_abm as mtd
from tests.helpers import MIDDLE, away, scenario, sea, transit

BOAT = transit(away(270, 20), away(90, 20), speed="10 kn", depart=["0 h", "2 h"])
PROBE = {"start": MIDDLE, "speed": "20 kn", "sensor": {"type": "disc", "range": "2 nmi"}}
TIP = {"step": 1, "to": "probe", "about": "boat", "says": "departure"}


def defaults(case):
    settings = case.settings
    probe, boat = settings.searchers["probe"], settings.targets["boat"]
    times = {
        "spell": settings.targets["walker"].pattern.spell,
        "fade": settings.commands["hq"].fade,
        "orders": settings.commands["hq"].patience,
        "rbe": probe.policy.look_ahead,
        "doubt": probe.biases["doubt"].later,
        "foresight": boat.evades.look_ahead,
        "waiting": boat.evades.patience,
    }
    return times, [settings.targets["keeper"].pattern.spread, settings.campaign.spread]


def everything(place, boat, speed):
    probe = {"start": place, "speed": speed, "sensor": "cell", "policy": "rbe", "biases": "doubt"}
    return {
        "targets": {
            "boat": {"pattern": boat, "evades": True},
            "walker": {"pattern": {"type": "walk", "speed": speed}},
            "keeper": {"pattern": {"type": "station", "around": place, "speed": speed}},
        },
        "searchers": {"probe": probe},
        "commands": {"hq": {"members": ["probe"]}},
        "campaign": {"encounters": 2},
    }


@pytest.mark.parametrize(("minutes", "miles"), [(2, 0.5), (15, 4), (60, 2)])
def test_with_real_units_a_default_is_a_time_or_a_length(minutes, miles):
    keys = everything(MIDDLE, BOAT, "10 kn")
    times, lengths = defaults(sea(world={"cell": f"{miles} nmi"}, step=f"{minutes} min", **keys))
    assert {key: steps * minutes for key, steps in times.items()} == pytest.approx(
        {"spell": 60, "fade": 30, "orders": 60, "rbe": 30}
        | {"doubt": 180, "foresight": 180, "waiting": 180}
    )
    assert lengths == pytest.approx([5 / miles] * 2)


def test_on_a_plain_grid_it_is_steps_or_cells():
    times, lengths = defaults(scenario(**everything([3, 3], transit([0, 0], [9, 5]), None)))
    assert (list(times.values()), lengths) == ([1, 1, 5, 5, 20, 20, 20], [3, 2])


def test_a_default_in_an_overlay_or_after_a_change_of_step_is_the_same_time():
    boat = {"pattern": BOAT, "actual": {"type": "walk", "speed": "5 kn"}}
    for minutes in (10, 4):
        case = sea(targets={"boat": boat}).replace({"step": f"{minutes} min"})
        assert case.compiled.motion_of(case.compiled.targets["boat"].actual).spell == 60 / minutes


WALK = {"type": "walk", "speed": "5 kn"}


@pytest.mark.parametrize(
    ("key", "value", "complaint"),
    [
        ("targets.boat.pattern.speed", ["12 kn", "8 kn"], r"speed: should be \[slowest, fastest\]"),
        ("targets.boat.pattern.speed", ["0 kn", "8 kn"], "speed.0: should be"),
        ("targets.boat.pattern.speed", ["8 kn", "9 kn", "10 kn"], "speed: should"),
        ("targets.boat.pattern.speed", ["8 kn"], "speed"),
        ("targets.boat.pattern.speed", ["8 kn", "9 nmi"], "speed.1: .*speed"),
        ("targets.boat.pattern.depart", ["2 h", "1 h"], "depart: .*in that order$"),
        ("targets.boat.pattern.depart", ["70 min", "1 h"], "depart: .*in that order$"),
        ("targets.boat.pattern.exposed_in_port", "maybe", "exposed_in_port: should be true or"),
        ("targets.boat.pattern", WALK | {"exposed_in_port": True}, "unknown key 'exposed_in_port'"),
        ("targets.boat.pattern", WALK | {"spell": 0}, "spell: should be"),
        ("targets.boat.pattern", WALK | {"spell": "3 kn"}, "spell: .*time"),
        ("targets.boat.pattern", {"type": "walk", "stay": 0.5}, "speed: missing"),
        ("searchers.probe.sensor.position_error", "-1 nmi", "position_error: .*(negative|least)"),
        ("searchers.probe.sensor.position_error", "2%", "position_error: "),
        ("reports.tip", TIP | {"tolerance": "0 min"}, "tolerance: should be"),
        ("reports.tip", TIP | {"tolerance": "2 nmi"}, "tolerance: .*time"),
        ("reports.tip", TIP | {"says": "position", "tolerance": "1 h"}, "tolerance: only a report"),
        ("commands.hq.fade", 0, "fade: should be"),
        ("commands.hq.capacity", "0/h", "capacity: should be a whole number, or a rate"),
        ("commands.hq.capacity", "six/h", "capacity: should be a whole number, or a rate"),
        ("commands.hq.capacity", "6/nmi", "capacity: .*time"),
        ("commands.hq.capacity", "6/fortnight", "capacity: .*fortnight"),
    ],
)
def test_a_mistake_names_its_key_and_its_cause(key, value, complaint):
    case = sea(BOAT, PROBE, {"cell": "5 nmi"}, commands={"hq": {"members": ["probe"]}})
    with pytest.raises(mtd.InputError, match=complaint):
        case.replace({key: value})


@pytest.mark.parametrize(
    "keys",
    [
        {"commands": {"hq": {"members": ["probe"], "capacity": "6/h"}}},
        {"reports": {"tip": TIP | {"tolerance": 2}}},
    ],
)
def test_a_rate_or_a_tolerance_needs_real_units(keys):
    with pytest.raises(mtd.InputError, match=r"(capacity|tolerance): .*real units"):
        scenario(pattern=transit([0, 0], [5, 5], depart=[1, 4]), searcher={"start": [1, 1]}, **keys)
