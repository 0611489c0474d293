import pytest

import mtd_abm as mtd
from tests.engine.waters import disc, passage, vessel, waters
from tests.helpers import evaluate, fork, picket, stepped

HASTY = {"type": "planner", "effort": 0}
JUMPER = {"speed": "any", "sensor": "cell", "policy": "greedy"}


def team(member=JUMPER, steps=30, boat=None, **node):
    hq = {"members": ["a", "b"], **node}
    return fork({"a": member, "b": member}, boat, commands={"hq": hq}, steps=steps)


def reasons(case, member, steps):
    model, said = mtd.SearchModel(case), []
    for _ in range(steps):
        model.step()
        said.append(model[member].decision.reason)
    return said


@pytest.mark.parametrize(
    ("tasking", "chance"), [("none", 0.5), ("joint", 1), ("destination", 1), ("sector", 1)]
)
def test_two_probes_look_both_ways_at_once_only_if_they_are_tasked(tasking, chance):
    assert evaluate(team(steps=1, tasking=tasking)).p_detect.value == pytest.approx(chance)


@pytest.mark.parametrize("tasking", ["joint", "destination", "sector"])
def test_orders_take_time(tasking):
    weak = JUMPER | {"sensor": {"type": "cell", "pd": 0.01}}
    tracks = evaluate(team(weak, 4, tasking=tasking, delay=2)).tracks
    assert [a == b for a, b in zip(tracks["a"][1:], tracks["b"][1:], strict=True)] == [
        True,
        True,
        False,
        False,
    ]


def test_a_member_that_is_cut_off_keeps_its_duty_for_a_while_and_then_judges_for_itself():
    blind = JUMPER | {"sensor": {"type": "cell", "pd": 0}}
    case = team(blind, 9, tasking="destination", outages=[[3, 7]], patience=2)
    east = max(evaluate(case).tracks.values(), key=lambda track: track[1])
    assert [x > 10 for x, _ in east[1:]] == [True] * 4 + [False] * 3 + [True] * 2


def test_a_plan_outlives_a_short_silence():
    sailor = picket(14, pd=0.1, policy=HASTY)
    late = {"actual": {"depart": 20}}
    said = reasons(team(sailor, boat=late, tasking="joint", outages=[[2, 5]], patience=2), "a", 6)
    assert [it.split()[0] for it in said] == [
        "ordered",
        "keeping",
        "keeping",
        "following",
        "following",
        "ordered",
    ]


@pytest.mark.parametrize("policy", ["rbe", HASTY])
def test_with_nothing_unforeseen_a_node_steers_as_well_by_dead_reckoning(policy):
    """Only the first steps, before any order has arrived, can differ."""
    case = mtd.load("sound", {f"searchers.{it}.policy": policy for it in ("cutter", "patrol")})
    prompt = evaluate(case)
    radioed = evaluate(case.replace({"commands.hq.capacity": 99}))
    assert radioed.tracks == prompt.tracks
    delayed = evaluate(case.replace({"commands.hq.delay": 2}))
    assert delayed.p_detect.value == pytest.approx(prompt.p_detect.value, abs=0.02)


def test_a_node_tasks_by_its_own_picture_and_biases():
    case = team(steps=1, tasking="joint").replace(
        {"commands.hq.members": ["a"], "searchers": {"a": JUMPER}}
    )
    partial = {"commands.hq.biases": {"values": {"ports": {"east": 2}}}}
    assert evaluate(case.replace(partial)).tracks["a"][1] == (9, 0)
    assert evaluate(case.replace(partial | {"commands.hq.picture": "own"})).tracks["a"][1] == (
        11,
        0,
    )


def test_members_go_to_ports_in_proportion_to_the_odds_and_none_is_left_out():
    case = mtd.load("sound", {"commands.hq.tasking": "destination"})
    assert [it.duty.ports for it in stepped(case, 1).searchers.values()] == [
        ("north",),
        ("east", "south"),
    ]
    sure = case.replace({"commands.hq.believes.boat.to": {"south": 9, "north": 1}})
    assert [it.duty.ports[0] for it in stepped(sure, 1).searchers.values()] == ["south"] * 2


@pytest.mark.parametrize("policy", ["rbe", HASTY])
def test_a_given_sector_is_searched_though_another_is_richer(policy):
    sectors = {"a": {"rect": [13, 0, 20, 0]}}
    case = team(picket(11, policy=policy), tasking="sector", sectors=sectors)
    case = case.replace({"targets.boat.pattern.to.west": 9, "targets.boat.pattern.depart": 8})
    result = evaluate(case.replace({"searchers.b.sensor.pd": 0}))
    assert result.by_destination()["east"].value == 1
    assert result.by_destination()["west"].value == 0


@pytest.mark.parametrize(
    ("accuracy", "delay", "first_move"), [(0.9, 0, 3), (0.9, 2, 5), (0.7, 0, None)]
)
def test_an_alert_calls_out_a_searcher_that_stands_by(accuracy, delay, first_move):
    case = fork(
        {"boarder": picket(20, policy=[[15, 0]], standby=True)},
        {"actual": {"to": "east"}},
        commands={"hq": {"members": ["boarder"], "alert_at": 0.8, "delay": delay}},
        reports={
            "tip": {"step": 3, "to": "hq", "about": "boat", "claim": "east", "trust": accuracy}
        },
    )
    result = evaluate(case)
    moves = [step for step, cell in enumerate(result.tracks["boarder"]) if cell != (20, 0)]
    assert next(iter(moves), None) == first_move
    assert result.figures["p_alert"].value == bool(first_move)
    alerts = [(it.step, it.note) for it in mtd.run(case).events if it.kind == "alert"]
    assert alerts == [(3, "bound for east")] * bool(first_move)


def test_a_searcher_on_standby_gets_no_share_until_the_alert():
    tip = {"step": 3, "to": "hq", "about": "boat", "claim": "south"}
    case = mtd.load("interdiction", {"commands.hq.tasking": "destination", "reports.tip": tip})
    early, late = stepped(case, 2), stepped(case, 4)
    assert (early["aircraft"].duty.ports, early["cutter"].duty) == (("north", "south"), None)
    assert late["cutter"].duty.ports == ("south",)


def test_a_slow_node_presumes_that_a_contact_in_hand_is_kept():
    """Presuming misses, it would soon send the aircraft off the boat that it is watching."""
    searchers = {"aircraft": vessel([6, 20], 30, disc(4), "rbe", pursues=False, flies=True)}
    hq = {"members": ["aircraft"], "tasking": "joint", "delay": 1}
    boat = passage([0, 20], [79, 20], 12, 1)
    record = mtd.run(waters((80, 41), boat, searchers, stop_on="intercept", commands={"hq": hq}))
    held = {contact.step for contact in record.contacts}
    assert held >= set(range(2, 37))
