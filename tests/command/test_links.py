import numpy as np
import pytest
from hypothesis import given, settings

import mtd_abm as mtd
from tests.helpers import evaluate, fork, picket, scenario, seeds, still

FAR_AWAY = still([11, 0])


def pair(a=None, steps=12, **keys):
    searchers = {"a": picket(0) | (a or {}), "b": picket(1), "c": picket(2)}
    return scenario((12, 1), FAR_AWAY, steps=steps, searchers=searchers, **keys)


def arrivals(case, hearer="b", source="a"):
    """For each step whose look got through, the step whose decision it first informed."""
    model, first = mtd.SearchModel(case), {}
    while model.running:
        model.step()
        for piece in model[hearer].log:
            if piece.source == source:
                first.setdefault(piece.step, model.now)
    return first


def radio(**link):
    return {"links": {"radio": {"between": ["a", "b"], **link}}}


def test_a_peer_link_delays_by_its_own_delay_and_a_node_by_two():
    assert arrivals(pair(**radio(delay=2)))[1] == 4
    assert arrivals(pair(commands={"hq": {"members": ["a", "b"], "delay": 2}}))[1] == 6


def test_a_hierarchy_adds_up_its_links():
    commands = {
        "west": {"members": ["a"], "delay": 1},
        "east": {"members": ["b"], "capacity": 9},
        "fleet": {"members": ["west", "east"], "delay": 2},
    }
    assert arrivals(pair(commands=commands))[1] == 1 + 1 + (1 + 2 + 2 + 0)


def test_messages_wait_out_an_outage():
    heard = arrivals(pair(**radio(outages=[[3, 6]])))
    assert [heard[step] for step in range(1, 9)] == [2, 7, 7, 7, 7, 7, 8, 9]


def test_messages_wait_until_the_ends_are_in_range():
    out_and_back = {"policy": [[6, 0], [0, 0]]}
    heard = arrivals(pair(out_and_back, **radio(range=3)))
    assert [heard[step] for step in range(3, 10)] == [4, 5, 9, 9, 9, 9, 10]


def test_a_backlog_is_sent_newest_first_within_the_capacity():
    heard = arrivals(pair(**radio(outages=[[2, 4]], capacity=2)))
    assert [heard[step] for step in range(1, 7)] == [7, 6, 5, 5, 6, 7]


def test_urgent_news_goes_ahead_of_newer_misses():
    links = {"radio": {"between": ["a", "b"], "capacity": 1, "outages": [[1, 5]]}}
    searchers = {"a": picket(12, intercepts=False), "b": picket(0)}
    case = fork(searchers, {"actual": {"to": "east"}}, stop_on="intercept", links=links)
    assert arrivals(case)[2] == 6


def test_evidence_older_than_the_memory_is_dropped_and_counted():
    case = pair(memory=2, **radio(outages=[[2, 6]]))
    assert sorted(arrivals(case))[:3] == [4, 5, 6]
    assert evaluate(case).figures["evidence_dropped"].value == 2 * 3


def test_losses_come_at_the_stated_rate_and_a_loop_makes_up_for_some():
    lossy = radio(loss=0.5)
    assert len(arrivals(pair(steps=800, **lossy))) == pytest.approx(400, abs=50)
    lossy["links"]["radio"]["between"] = ["a", "b", "c"]
    assert len(arrivals(pair(steps=800, **lossy))) == pytest.approx(800 * 0.625, abs=50)


def test_lost_messages_are_counted():
    result = evaluate(pair(**radio(loss=1)), runs=3)
    assert (result.method, result.figures["messages_lost"].value) == ("conditional", 2 * 11)


@settings(max_examples=20)
@given(seeds)
def test_following_each_message_gives_what_the_quickest_paths_give(seed):
    rng = np.random.default_rng(seed)
    links = {
        f"link {k}": {
            "between": rng.choice(list("abcde"), 2, replace=False).tolist(),
            "delay": int(rng.integers(4)),
        }
        for k in range(6)
    }
    probe = {"speed": "any", "sensor": {"type": "cell", "pd": 0.05}, "policy": "bps"}
    case = scenario((9, 1), steps=10, searchers=dict.fromkeys("abcde", probe), links=links)
    never = {f"links.{name}.outages": [[99, 99]] for name in links}  # so that messages queue
    plain, queued = mtd.SearchModel(case, seed), mtd.SearchModel(case.replace(never), seed)
    while plain.running:
        plain.step()
        queued.step()
        for name in "abcde":
            held = (
                [(look.step, look.source) for look in model[name].log] for model in (plain, queued)
            )
            assert next(held) == next(held)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"links": {"radio": {"between": ["a", "boat"]}}}, "each side needs a network of its own"),
        ({"commands": {"hq": {"members": ["a", "boat"]}}}, "members.1: links the target 'boat'"),
        ({"links": {"radio": {"between": ["a", "bb"]}}}, "between.1: unknown .* Did you mean 'b'"),
        ({"links": {"radio": {"between": ["a"]}}}, "at least 2"),
        ({"commands": {"hq": {"members": ["a"], "range": 3}}}, "hq.at: missing"),
        ({"commands": {"hq": {"members": ["a"], "sensor": "cell"}}}, "only a node of the targets'"),
        ({"commands": {"hq": {"members": ["boat"], "tasking": "joint"}}}, "only by 'destination'"),
        ({"commands": {"hq": {"members": ["a"], "tasking": "destination"}}}, "have destinations"),
        (radio(outages=[[5, 2]]), "in that order"),
        ({"a": {"standby": True}}, "standby: no node that has an 'alert_at'"),
    ],
)
def test_networks_that_make_no_sense_are_refused(keys, complaint):
    with pytest.raises(mtd.InputError, match=complaint):
        pair(**keys)
