import itertools

import pytest

import mtd_abm as mtd
from tests.helpers import evaluate, fork, picket, played, scenario, stepped, still, transit

EAST = {"actual": {"to": "east"}}


def call_out(delay=0, spotter_pd=1.0, loss=0):
    """The boat passes a spotter at step 2, and makes port at step 10. The cutter needs 5 steps."""
    world = {"size": [21, 6], "obstacles": [{"rect": [0, 1, 19, 5]}]}
    world["ports"] = {"middle": [10, 0], "west": [0, 0], "east": [20, 0]}
    searchers = {
        "spotter": picket(12, pd=spotter_pd, intercepts=False),
        "cutter": picket(20, 5, pursues=True, intercept_range=0.1),
    }
    links = {"radio": {"between": list(searchers), "delay": delay, "loss": loss}}
    return fork(searchers, EAST, stop_on="intercept", world=world, links=links)


@pytest.mark.parametrize(
    ("delay", "outcome"), [(0, "intercepted"), (3, "intercepted"), (4, "arrived")]
)
def test_a_contact_has_to_be_radioed_in_time(delay, outcome):
    record = mtd.run(call_out(delay))
    assert record.outcome == outcome
    assert (record.events[0].step, record.events[0].kind) == (2, "detected")
    assert ("was seen, but reached east" in record.story()) == (outcome == "arrived")


def test_both_chances_are_reported():
    result = evaluate(call_out(spotter_pd=0.6, loss=0.5), runs=600)
    assert result.method == "sampled"
    for name, chance in {"p_detect": 0.6, "p_intercept": 0.3, "p_arrive": 0.7}.items():
        assert result.figures[name].value == pytest.approx(chance, abs=0.07)
    assert result.figures["p_intercept[boat to east]"] == result.figures["p_intercept"]
    assert result.figures["time_to_detect"].value == 2


def test_a_boat_stops_only_what_it_sees_within_its_range():
    def chance(pd, reach):
        cutter = picket(13, intercept_range=reach) | {
            "sensor": {"type": "disc", "range": 2, "pd": pd}
        }
        result = evaluate(fork({"cutter": cutter}, EAST, stop_on="intercept"), runs=400)
        return result.figures["p_intercept"].value, result.p_detect.value

    assert chance(0.2, 0.1) == pytest.approx((0.2, 1 - 0.8**5), abs=0.08)
    assert chance(0.2, 1) == pytest.approx((1 - 0.8**3, 1 - 0.8**5), abs=0.08)


def test_a_fast_boat_cannot_jump_past_a_cutter():
    case = fork(
        {"cutter": picket(15, intercept_range=0.1)},
        {"actual": {"to": "east", "speed": 4}},
        stop_on="intercept",
    )
    model = played(case)
    assert (model.outcome, model["boat"].cell) == ("intercepted", (15, 0))


def test_an_aircraft_tracks_its_contact_and_stops_nothing():
    aircraft = picket(12, flies=True, speed=3, pursues=True)
    model = played(fork({"aircraft": aircraft}, EAST, stop_on="intercept"))
    assert model.outcome == "arrived"
    assert model["aircraft"].track[2:] == model["boat"].track[2:]


def test_a_contact_is_lost_when_it_should_have_been_seen_again():
    aircraft = picket(12, pd=0.8, flies=True, pursues=True)
    turns_back = {"actual": {"to": "west", "feint": {"towards": "east", "until": 0.2}}}
    case = fork({"aircraft": aircraft}, turns_back, stop_on="intercept")
    model = next(it for seed in range(9) if (it := stepped(case, 2, seed))["aircraft"].log.tracks)
    held = []
    for _ in range(3):
        held.append(model["aircraft"].belief().in_contact)
        model.step()
    assert held == [True, True, False]  # two more misses have the chance 0.04


def test_an_unlikely_contact_is_weighed_and_not_chased():
    sensor = {"type": "cell", "pd": 0.6, "pfa": 0.3}
    probe = {
        "start": [0, 0],
        "sensor": sensor,
        "policy": "hold",
        "pursues": True,
        "intercepts": False,
    }
    case = scenario((10, 1), {"type": "walk", "stay": 1}, probe, stop_on="intercept")
    model = next(it for seed in range(20) if (it := stepped(case, 1, seed))["probe"].log.tracks)
    assert model["probe"].belief().grid[0, 0] == pytest.approx(0.6 / (0.6 + 9 * 0.3))
    assert not model["probe"].belief().in_contact


def with_decoy(expects=0, **keys):
    """A decoy passes the spotter going east, while the boat leaves later for the west."""
    boat = {
        "pattern": transit("middle", {"west": 1, "east": 1}, depart=[1, 6]),
        "actual": {"to": "west", "depart": 6},
        "decoys": {"skiff": {"to": "east", "depart": 1}},
    }
    searchers = {"spotter": picket(12, intercepts=False, expects_decoys=expects), **keys}
    links = {"radio": {"between": list(searchers)}} if keys else {}
    return fork(searchers, boat, stop_on="intercept", links=links)


@pytest.mark.parametrize(("expects", "chance"), [(0, 1), (1, 1 / 2), (3, 1 / 4)])
def test_a_contact_is_one_of_as_many_vessels_as_are_expected(expects, chance):
    model = stepped(with_decoy(expects), 2)
    assert model["spotter"].belief().grid[12, 0] == pytest.approx(chance)
    assert not model.events, "seeing a decoy is no detection"


def test_an_inspected_decoy_is_forgotten_and_the_search_goes_on():
    model = played(with_decoy(cutter=picket(20, policy="rbe", speed=2)))
    assert [(it.kind, it.target) for it in model.events] == [
        ("inspected", "skiff"),
        ("detected", "boat"),
        ("intercepted", "boat"),
    ]
    assert model["cutter"].belief().basis == "assumption"
    assert evaluate(model.case, runs=2).figures["decoys_inspected"].value == 1


def test_a_decoy_draws_a_cutter_from_its_post():
    case = with_decoy(cutter=picket(5, speed=2, pursues=True))
    assert played(case).outcome == "arrived"
    assert played(case.replace({"targets.boat.decoys": {}})).outcome == "intercepted"


def test_jointly_tasked_boats_take_a_contact_each():
    boat = {"actual": {"to": "west"}, "decoys": {"skiff": {"to": "east"}}}
    radar = picket(10, intercepts=False) | {"sensor": {"type": "disc", "range": 9}}
    cutter = picket(10, policy="rbe", speed=1.5, standby=True, intercept_range=0.1)
    hq = {"members": ["radar", "a", "b"], "alert_at": 1, "tasking": "joint"}
    model = stepped(
        fork(
            {"radar": radar, "a": cutter, "b": cutter},
            boat,
            stop_on="intercept",
            commands={"hq": hq},
        ),
        2,
    )
    assert sorted(model[name].positions[-1][0] for name in "ab") == [8.5, 11.5]


def test_decoys_need_something_to_inspect():
    with pytest.raises(mtd.InputError, match="decoys need 'stop_on: intercept'"):
        fork(boat={"decoys": {"skiff": {}}})
    with pytest.raises(mtd.InputError, match=r"decoys.boat: this name is already used"):
        fork(boat={"decoys": {"boat": {}}}, stop_on="intercept")


def sortie(**keys):
    probe = picket(0, policy=[[11, 0]], endurance=6, refuel=2) | keys
    return scenario((12, 1), still([0, 0]), probe, steps=16)


def test_a_searcher_turns_back_in_time_refuels_blind_and_goes_out_again():
    result = evaluate(sortie(sensor={"type": "cell", "pd": 0.5}))
    assert [x for x, _ in result.tracks["probe"]] == [0, *[1, 2, 3, 2, 1, 0, 0, 0] * 2]
    assert result.p_detect.value == 0.75, "it looks as it comes in, and not while it refuels"


@pytest.mark.parametrize("speed", [None, 0.7, 2.3])
def test_no_sortie_outlasts_the_endurance(speed):
    probe = {"start": [1, 1], "speed": speed, "policy": "random", "endurance": 7, "refuel": 1}
    case = scenario(
        (9, 7),
        still([8, 6]),
        probe | {"sensor": {"type": "cell", "pd": 0}},
        {"obstacles": [{"rect": [2, 0, 2, 3]}]},
        steps=300,
    )
    positions, away = played(case)["probe"].positions, 0
    for before, after in itertools.pairwise(positions):
        away = 0 if before == after == (1, 1) else away + 1
        assert away <= 7
    assert len(set(positions)) > 5


def test_a_base_out_of_reach_is_refused():
    with pytest.raises(mtd.InputError, match=r"base: is further from .* than its endurance"):
        sortie(base=[9, 0])


def test_an_aircraft_crosses_land_that_a_boat_goes_round():
    wall = {"obstacles": [{"rect": [3, 0, 3, 5]}]}
    for flies, steps in ((True, 6), (False, 14)):
        probe = picket(0, policy=[[6, 0]], flies=flies)
        assert evaluate(scenario((7, 7), still([6, 0]), probe, wall)).duration.value == steps


@pytest.mark.parametrize(
    "node", [{}, {"hq": {"members": ["probe"], "tasking": "joint", "delay": 1}}]
)
def test_an_aircraft_loiters_over_its_base_on_its_fuel_if_that_is_the_place_to_look(node):
    case = sortie(sensor={"type": "cell", "pd": 0.1}, flies=True, policy="greedy").replace(
        {"commands": node}
    )
    assert evaluate(case).p_detect.value == pytest.approx(1 - 0.9**12)
    assert evaluate(case.replace({"searchers.probe.policy": "hold"})).p_detect.value == 0
