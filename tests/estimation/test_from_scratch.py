"""Every unbiased belief is Bayes' rule over the evidence that its owner holds."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings

import mtd_abm as mtd
from mtd_abm.sensing import Observation
from mtd_abm.sensing.reports import DepartureReport, DestinationReport, PositionReport
from tests.helpers import scenario, seeds, stepped, transit

CELLS, PD, PFA = 9, 0.3, 0.2
ENDS, DEPARTURES = {"west": 0, "east": CELLS - 1}, (1, 2, 3, 4)
GONE = -1


def likelihood(piece, x, port=None, departure=None):
    """Written out from the manual, for a boat in cell x of a line."""
    if isinstance(piece, Observation):
        here, alarm = x == piece.cell[0], piece.false_alarm or bool(piece.contacts)
        if not here:
            return PFA if alarm else 1 - PFA
        return 1 - PD if not alarm else 0 if piece.false_alarm else PD
    if isinstance(piece, PositionReport):
        near = [it for it in range(CELLS) if abs(it - x) <= piece.radius]
        right = (piece.claim[0] in near) / len(near) if x != GONE else 1 / CELLS
        return piece.trust * right + (1 - piece.trust) / CELLS
    if isinstance(piece, DestinationReport):
        return piece.trust if piece.claim == port else 1 - piece.trust
    assert isinstance(piece, DepartureReport)
    return piece.trust if piece.claim == departure else (1 - piece.trust) / 3


def walker_from_scratch(evidence, now):
    step = (np.eye(CELLS, k=-1) + np.eye(CELLS) + np.eye(CELLS, k=1)) / 3
    step[0, 0] = step[-1, -1] = 2 / 3
    belief = np.full(CELLS, 1 / CELLS)
    for t in range(now + 1):
        belief = belief @ step
        for piece in (it for it in evidence if it.step == t):
            belief *= [likelihood(piece, x) for x in range(CELLS)]
    return belief / belief.sum()


def passage_from_scratch(evidence, now):
    """On a line there is one route for each port and departure, so they can be listed."""
    belief = np.zeros(CELLS + 1)
    for (port, end), departure in itertools.product(ENDS.items(), DEPARTURES):
        moves = [max(t - departure + 1, 0) for t in range(now + 1)]
        track = [4 + np.sign(end - 4) * it if it <= 4 else GONE for it in moves]
        chances = [likelihood(it, track[it.step], port, departure) for it in evidence]
        belief[track[now]] += np.prod(chances)
    return belief[:CELLS] / belief.sum()


def random_link(rng):
    link = {"delay": int(rng.integers(4)), "loss": float(rng.choice([0, 0.2, 0.5]))}
    first = int(rng.integers(1, 8))
    extras = {"capacity": int(rng.integers(1, 4)), "outages": [[first, first + 3]], "range": 4}
    return link | {key: value for key, value in extras.items() if rng.random() < 0.3}


def random_search(rng, walks):
    sensor = {"type": "cell", "pd": PD, "pfa": PFA}
    probe = {"speed": "any", "sensor": sensor, "policy": "bps", "intercepts": False}
    agents = ["a", "b", "c", "hq", "spare"]
    commands = {
        name: {"members": rng.choice(agents[:3], 2, replace=False).tolist(), "at": [4, 0]}
        | random_link(rng)
        for name in agents[3:]
    }
    links = {
        f"link {k}": {"between": rng.choice(agents, 2, replace=False).tolist()} | random_link(rng)
        for k in range(3)
    }
    reports = {
        says: {"step": int(rng.integers(2, 7)), "to": str(rng.choice(agents)), "about": "boat"}
        | {"says": says, "accuracy": 0.7, "trust": float(rng.uniform(0.4, 0.9))}
        | ({"radius": 1, "age": 1} if says == "position" else {})
        for says in (["position"] if walks else ["position", "destination", "departure"])
    }
    return scenario(
        (CELLS, 1),
        "walk" if walks else transit([4, 0], {"west": 1, "east": 1}, depart=[1, 4]),
        world={"ports": {name: [x, 0] for name, x in ENDS.items()}},
        steps=14,
        stop_on=str(rng.choice(["detection", "intercept"])),
        memory=[None, 0, 3][rng.integers(3)],
        searchers=dict.fromkeys("abc", probe),
        commands=commands,
        links=links,
        reports=reports,
    )


@pytest.mark.parametrize("walks", [True, False])
@settings(max_examples=40)
@given(seeds)
def test_on_random_networks_with_loops_delay_and_loss(walks, seed):
    model = mtd.SearchModel(random_search(np.random.default_rng(seed), walks), seed)
    from_scratch = walker_from_scratch if walks else passage_from_scratch
    while model.step() or model.running:
        for agent in model.holders:
            expected = from_scratch(list(agent.log), model.now)
            np.testing.assert_allclose(agent.belief().grid.ravel(), expected, atol=1e-12)


@pytest.mark.parametrize(
    ("speed", "pfa", "decoys"),
    [(None, 0.3, 0), pytest.param(1.7, 0.3, 0, marks=pytest.mark.slow), (None, 0, 2), (1.7, 0, 1)],
)
def test_beliefs_from_contacts_are_calibrated(speed, pfa, decoys):
    """A true posterior gives the truth, on average, the chance that it gives itself."""
    sensor = {"type": "gaussian", "sigma": 1.2, "pd": 0.5, "pfa": pfa, "blocked_by_land": True}
    crew = {"sensor": sensor, "speed": 1.3, "expects_decoys": decoys}
    boat = {
        "pattern": transit([0, 2], {"north": 1, "south": 1}, speed=speed, depart=[1, 2]),
        "decoys": {f"decoy {k}": {} for k in range(decoys)},
    }
    case = scenario(
        (16, 6),
        world={
            "ports": {"north": [15, 5], "south": [15, 0]},
            "obstacles": [{"rect": [4, 3, 4, 3]}],
        },
        stop_on="intercept",
        targets={"boat": boat},
        searchers={
            "a": crew | {"start": [6, 1], "policy": [[0, 1]], "intercept_range": 0.1},
            "b": crew | {"start": [2, 4], "policy": [[8, 4]], "intercepts": False},
        },
        links={"radio": {"between": ["b", "a"]}},
        reports={"tip": {"step": 2, "to": "a", "about": "boat", "accuracy": 0.8}},
    )
    gaps = []
    for seed in range(300):
        model = stepped(case, 5, seed)
        if model["boat"].status == "at_large":
            grid = model["a"].belief().grid
            gaps.append(grid[model["boat"].cell] - (grid**2).sum())
    assert len(gaps) > 150
    assert abs(np.mean(gaps)) < 3.5 * np.std(gaps) / np.sqrt(len(gaps))
