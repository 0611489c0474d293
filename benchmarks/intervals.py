"""How often 95% intervals cover a known exact value, over many seeds.

python benchmarks/intervals.py [SEEDS] [line | sea]
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import joblib
from scipy.integrate import quad

import mtd_abm as mtd
from mtd_abm.evaluation.measures import measures_of
from mtd_abm.evaluation.method import Method
from mtd_abm.evaluation.pool import Pool
from mtd_abm.evaluation.runs import Run, numbered
from mtd_abm.experiments.differences import paired_differences

Covered = dict[str, bool]
SLOTS, STEPS = 5, 8
FIGURES = ("p_detect", "time_to_detect", "duration")
FIGURES_AT_SEA = ("p_detect", "time_to_detect_hours")


def probing(policy: str, pd: float, slots: int = SLOTS, horizon: int = STEPS) -> mtd.Scenario:
    sensor = {"type": "cell", "pd": pd}
    probe = {"speed": "any", "sensor": sensor, "policy": policy}
    return mtd.load("line", {"world.size": [slots, 1], "steps": horizon, "searchers.probe": probe})


def by_hand(pd: float, slots: int = SLOTS, horizon: int = STEPS) -> dict[str, float]:
    """A random probe detects with the same chance in every step, wherever the target is."""
    chance = pd / slots
    at = {step: chance * (1 - chance) ** (step - 1) for step in range(1, horizon + 1)}
    detected, steps = sum(at.values()), sum(step * probability for step, probability in at.items())
    return dict(
        zip(FIGURES, (detected, steps / detected, steps + horizon * (1 - detected)), strict=True)
    )


def exactly(scenario: mtd.Scenario) -> dict[str, float]:
    figures = mtd.evaluate(scenario, map_escapes=False).figures
    return {name: figure.value for name in FIGURES if (figure := figures[name])}


def covers(figures: dict[str, Any], truth: dict[str, float]) -> Covered:
    return {
        name: bool((figure := figures.get(name)) and figure.low <= value <= figure.high)
        for name, value in truth.items()
    }


def evaluating(
    scenario: mtd.Scenario, truth: dict[str, float], **effort: Any
) -> Callable[[int], Covered]:
    def trial(seed: int) -> Covered:
        result = mtd.evaluate(scenario, seed=seed, workers=1, map_escapes=False, **effort)
        return covers(result.figures, truth)

    return trial


def comparing(
    cases: list[mtd.Scenario], truths: list[dict[str, float]], method: Method, count: int
) -> Callable[[int], Covered]:
    def trial(seed: int) -> Covered:
        sides: list[Any] = []
        for scenario in cases:
            pool, runs = Pool(measures_of(scenario), method), []
            for number in range(count):
                model = numbered(scenario, method, seed, number)
                model.run_model()
                runs.append(Run.of(model, number))
                pool.add(runs[-1])
            sides += [pool, runs]
        difference = {name: truths[0][name] - truths[1][name] for name in FIGURES}
        return covers(paired_differences(*sides), difference)

    return trial


def on_a_line() -> dict[str, Callable[[int], Covered]]:
    greedy, weak, blind, dim = (
        probing(*case)
        for case in (("greedy", 0.8), ("greedy", 0.5), ("random", 0.8), ("random", 0.5))
    )
    return {
        "sampled, 50 runs": evaluating(greedy, exactly(greedy), method="sample", runs=50),
        "conditional, 20 runs": evaluating(blind, by_hand(0.8), runs=20),
        "conditional with a drawn tail, 50 runs": evaluating(
            probing("random", 0.9, 2, 14), by_hand(0.9, 2, 14), runs=50
        ),
        "paired, sampled, 50 runs": comparing(
            [greedy, weak], [exactly(greedy), exactly(weak)], "sampled", 50
        ),
        "paired, conditional, 20 runs": comparing(
            [blind, dim], [by_hand(0.8), by_hand(0.5)], "conditional", 20
        ),
        "sampled, within 0.1": evaluating(blind, by_hand(0.8), method="sample", within=0.1),
    }


def waters(
    boat: dict[str, Any], start: list[int], hours: int, step: str = "30 min", **cutter: Any
) -> mtd.Scenario:
    """Open water in cells of 10 nautical miles, and a cutter that sees all within 2 miles."""
    sensor = {"type": "disc", "range": "2 nmi"}
    cutter = {"start": start, "speed": "10 kn", "sensor": sensor, "policy": "hold"} | cutter
    world = {"size": [121, 121], "cell": "10 nmi"}
    agents = {"targets": {"boat": {"pattern": boat}}, "searchers": {"cutter": cutter}}
    return mtd.Scenario({"step": step, "steps": f"{hours} h", "world": world, **agents})


def passage(miles: int, **keys: Any) -> dict[str, Any]:
    ends = {"from": [0, 60], "to": [miles // 10, 60]}
    return {"type": "transit", **ends, "speed": "12 kn", "spread": "0 nmi"} | keys


def at_sea() -> dict[str, Callable[[int], Covered]]:
    """The lane is so long that its routes are parallel. Other boats are seen after 28 miles."""
    lane = passage(1200, spread="3 nmi")
    cloud = {"type": "drift", "last_known": [3, 60], "error": "2 nmi", "spread": "0 nmi"}
    window, speeds = {"depart": ["0 h", "4 h"]}, {"speed": ["8 kn", "16 kn"]}
    # Both are half-way after 50 hours. An offset d is missed by d × 12 / hypot(12, 10).
    crossing = waters(lane, [60, 10], 60, "10 h", policy=[[60, 120]])
    in_time, hours = (
        quad(lambda knots, k=k: (4**k - (28 / knots) ** k) / k / (4 * 8), 8, 16)[0] for k in (1, 2)
    )
    cases = {
        "a picket on a lane of normal spread": (
            waters(lane, [60, 60], 60, "10 h"),
            [math.erf(2 / 3 / 2**0.5)],
        ),
        "a cutter that crosses that lane on time": (
            crossing,
            [math.erf(2 * math.hypot(12, 10) / 12 / 3 / 2**0.5)],
        ),
        "a still normal cloud under a disc": (waters(cloud, [3, 60], 1), [1 - math.exp(-1 / 2)]),
        "a window of departure": (
            waters(passage(60, **window), [3, 60], 4),
            [(4 - 28 / 12) / 4, (4 + 28 / 12) / 2],
        ),
        "a range of speeds": (
            waters(passage(60, **speeds), [3, 60], 3),
            [(16 - 28 / 3) / 8, 28 * math.log(16 * 3 / 28) / (16 - 28 / 3)],
        ),
        "both of those": (
            waters(passage(60, **window, **speeds), [3, 60], 4),
            [in_time, hours / in_time],
        ),
    }
    return {
        name: evaluating(scenario, dict(zip(FIGURES_AT_SEA, values, strict=False)))
        for name, (scenario, values) in cases.items()
    }


def coverage(trial: Callable[[int], Covered], seeds: range) -> dict[str, float]:
    covered = [trial(seed) for seed in seeds]
    return {name: sum(hits[name] for hits in covered) / len(seeds) for name in covered[0]}


TABLES = {"line": (on_a_line, FIGURES), "sea": (at_sea, FIGURES_AT_SEA)}

if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
    for table in sys.argv[2:] or TABLES:
        build, columns = TABLES[table]
        trials = build()
        shares = joblib.Parallel(-1, return_as="generator")(
            joblib.delayed(coverage)(trial, seeds) for trial in trials.values()
        )
        print(
            f"| over {len(seeds):,} seeds | "
            + " | ".join(f"`{column}`" for column in columns)
            + " |"
        )
        print("|---" * (1 + len(columns)) + "|")
        for name, share in zip(trials, shares, strict=True):
            row = (f"{share[column]:.1%}" if column in share else "" for column in columns)
            print(f"| {name} | {' | '.join(row)} |", flush=True)
