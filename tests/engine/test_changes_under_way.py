"""A change in mid-episode alters what it names, and nothing else."""

import math

import pytest

import mtd_abm as mtd
from tests.engine.test_events import PORTS, fired, played, with_events
from tests.engine.waters import BLIND, disc, passage, vessel

SECRET = {"targets.boat.actual.to": "north"}


class Once(mtd.Tasker, reacts=False, random=False):
    def assign(self, view, rng):
        return {"cutter": mtd.Decision([(30, 25)])} if view.step == 1 else None


class Late(mtd.LinkEffect, random=False):
    def carry(self, message, link, rng):
        return mtd.Delayed(message, 1)


class Sprint(mtd.Policy, reacts=False, random=False):
    sides = ("targets",)

    def decide(self, view, rng):
        return mtd.Decision([view.goal], speed=2.5)


class Brief(mtd.SearchModel):
    def step(self):
        super().step()
        if self.now == 30:
            self.running = False


def ordered(events=None, **node):
    commands = {"hq": {"members": ["cutter"], "tasking": Once(), **node}}
    return with_events(
        {"cutter": vessel([30, 0], 6, BLIND)}, commands=commands, events=events or {}
    )


@pytest.mark.parametrize(
    "node", [{"delay": 1}, {"effects": [Late()]}, {"delay": 2, "loss": 0.3, "patience": 20}]
)
def test_an_order_is_followed_however_it_is_held_up(node):
    assert played(ordered(**node))["cutter"].cell == (30, 25)


@pytest.mark.parametrize(
    "change", [{"targets.boat.actual.speed": "11 kn"}, {"searchers.cutter.sensor": disc(1)}]
)
def test_orders_stand_through_a_change(change):
    assert played(ordered({"it": {"at": 4, "set": change}}))["cutter"].cell == (30, 25)


@pytest.mark.parametrize("before", [{}, {"targets.boat.pattern.speed": 0.9}])
@pytest.mark.parametrize("tasking", ["sector", "destination", "joint"])
def test_a_secret_change_moves_no_searcher(tasking, before):
    keys = {
        "commands.hq.tasking": tasking,
        "commands.hq.delay": 2,
        "targets.boat.actual.depart": 65,
        "steps": 70,
        "events.open": {"at": 3, "set": before},
    }
    tracks = []
    for events in ({}, {"events.secret": {"at": 26, "set": SECRET}}):
        model = mtd.SearchModel(mtd.load("sound", keys | events), 1)
        for _ in range(45):
            model.step()
        tracks.append({name: searcher.positions for name, searcher in model.searchers.items()})
    assert tracks[0] == tracks[1]


def test_a_subclass_that_ends_an_episode_gets_the_figures_of_a_shorter_one():
    stopped = mtd.evaluate("sound", model=Brief, runs=30)
    shorter = mtd.evaluate(mtd.load("sound", {"steps": 30}), method="sample", runs=30)
    routes = [name for name in shorter.figures if "[boat to " in name]
    assert routes
    assert [stopped.figures[name] for name in routes] == [shorter.figures[name] for name in routes]


def test_a_boat_in_port_keeps_its_time_to_leave():
    boat = passage([0, 20], "east", 12, depart=["1 h", "5 h"])
    hurry = {"hurry": {"at": 2, "set": {"targets.boat.actual.speed": "13 kn"}}}
    for seed in range(6):
        usual, hurried = (
            played(with_events(boat=boat, events=events), seed)["boat"].runner.departs
            for events in ({}, hurry)
        )
        assert hurried == pytest.approx(usual)


@pytest.mark.parametrize("after", [0, 2, 3, 10])
def test_repeats_are_as_far_apart_as_was_asked(after):
    model = played(with_events(events={"tick": {"at": 2, "after": after, "every": 3}}))
    assert [step for _, step in fired(model)][:3] == [2 + after, 5 + after, 8 + after]


def test_a_target_that_is_added_by_hand_is_believed_to_leave_then():
    model = mtd.SearchModel(with_events({"cutter": vessel([30, 0], 6, BLIND, "rbe")}))
    for step in range(16):
        if step == 10:
            model.change({"targets.second": {"pattern": passage([0, 30], "east", 12)}})
        model.step()
    assert math.dist(model["cutter"].belief("second").peak, model["second"].position) < 3


def test_a_link_is_restored_to_the_outages_that_it_had_by_then():
    events = {
        "storm": {"at": 2, "set": {"commands.hq.outages": [[20, 22]]}},
        "down": {"at": 3, "cut": "hq"},
        "up": {"at": 5, "restore": "hq"},
    }
    outages = played(ordered(events)).current.settings.commands["hq"].outages
    assert list(map(list, outages)) == [[20, 22]]


def test_a_change_of_course_holds_in_a_later_encounter():
    boat = {
        "pattern": passage([0, 20], "east", 12),
        "later": [{"encounter": 2, "actual": {"speed": "13 kn"}}],
    }
    case = with_events(
        boat=boat, campaign={"encounters": 2}, events={"turn": {"at": 3, "set": SECRET}}
    )
    assert played(case)["boat"].cell == tuple(PORTS["ports"]["north"])


@pytest.mark.parametrize(
    "event",
    [
        {"add": {"targets": {"second": {"pattern": passage([0, 30], "east", 12)}}}},
        {"set": {"targets.boat.pattern.to": {"east": 1, "north": 1}}},
    ],
)
def test_a_campaign_goes_on_through_its_events(event):
    searchers = {"cutter": vessel([30, 0], 6, BLIND, "rbe")}
    case = with_events(searchers, campaign={"encounters": 3}, events={"it": {"at": 4, **event}})
    assert played(case).experience.stopped == [0, 0]


def reinforced(added, changed):
    return with_events(
        events={
            "change": {**changed, "set": {"searchers.launch.policy": [[10, 5]]}},
            "arrive": {**added, "add": {"searchers": {"launch": vessel([10, 0], 6, BLIND)}}},
        }
    )


def test_events_are_checked_in_the_order_that_they_happen():
    assert played(reinforced({"at": 5}, {"at": 10}))["launch"].cell == (10, 5)
    with pytest.raises(mtd.InputError, match=r"events.change.*'launch' before it is added"):
        reinforced({"at": 10}, {"at": 5})


def test_a_change_to_an_agent_that_never_came_is_skipped():
    assert "launch" not in played(reinforced({"when": "contact"}, {"at": 5}))


def test_an_agent_is_added_once_and_leaves_for_good():
    with pytest.raises(mtd.InputError, match="its own name"):
        reinforced({"every": 5}, {"at": 10})
    model = mtd.SearchModel(with_events())
    model["cutter"].remove()
    with pytest.raises(mtd.InputError, match="has left"):
        model.change({"searchers.cutter": vessel([10, 0], 6, BLIND)})


@pytest.mark.parametrize("place", [None, (math.nan, 1), (math.inf, 1), (1, 2, 3)])
def test_a_position_that_is_no_place_is_refused(place):
    with pytest.raises(mtd.InputError, match="two finite numbers"):
        mtd.SearchModel(with_events())["cutter"].position = place


def test_a_report_is_named_after_its_event():
    report = {"to": "hq", "about": "boat", "says": "destination"}
    model = played(ordered({"tip": {"at": 3, "report": report}}))
    assert [told.source for _, _, told in model.side.told] == ["tip"]


@pytest.mark.slow
def test_a_policy_that_sets_a_speed_is_verified_where_there_is_one():
    mtd.verify(Sprint)


def test_a_path_leads_into_a_part_that_was_only_named():
    case = mtd.load(
        "sound", {"searchers.cutter.rules": "evade", "searchers.cutter.rules.0.look_ahead": 3}
    )
    assert case.settings.searchers["cutter"].rules[0].look_ahead == 3
