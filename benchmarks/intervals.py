"""How often 95% intervals cover a known exact value, over many seeds.

python benchmarks/intervals.py [SEEDS]
"""

import sys
from collections.abc import Callable
from typing import Any

import joblib

import mtd_abm as mtd
from mtd_abm.studies.differences import paired_differences
from mtd_abm.studies.measures import measures_of
from mtd_abm.studies.method import Method
from mtd_abm.studies.pool import Pool
from mtd_abm.studies.runs import Run, numbered

Covered = dict[str, bool]
SLOTS, STEPS = 5, 8
FIGURES = ("p_detect", "time_to_detect", "duration")


def probing(policy: str, pd: float, slots: int = SLOTS, horizon: int = STEPS) -> mtd.Scenario:
    sensor = {"type": "cell", "pd": pd}
    probe = {"speed": "any", "sensor": sensor, "policy": policy}
    return mtd.load("line", {"world.size": [slots, 1], "steps": horizon, "searchers.probe": probe})


def by_hand(pd: float, slots: int = SLOTS, horizon: int = STEPS) -> dict[str, float]:
    """A random probe detects with the same chance in every step, wherever the target is."""
    chance = pd / slots
    at = {step: chance * (1 - chance) ** (step - 1) for step in range(1, horizon + 1)}
    detected, steps = sum(at.values()), sum(step * it for step, it in at.items())
    return dict(
        zip(FIGURES, (detected, steps / detected, steps + horizon * (1 - detected)), strict=True)
    )


def exactly(scenario: mtd.Scenario) -> dict[str, float]:
    figures = mtd.evaluate(scenario, map_escapes=False).figures
    return {name: figure.value for name in FIGURES if (figure := figures[name])}


def covers(figures: dict[str, Any], truth: dict[str, float]) -> Covered:
    return {name: it.low <= truth[name] <= it.high for name in FIGURES if (it := figures.get(name))}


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


def trials() -> dict[str, Callable[[int], Covered]]:
    greedy, weak, blind, dim = (
        probing(*it) for it in (("greedy", 0.8), ("greedy", 0.5), ("random", 0.8), ("random", 0.5))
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


def coverage(trial: Callable[[int], Covered], seeds: range) -> dict[str, float]:
    covered = [trial(seed) for seed in seeds]
    return {name: sum(it.get(name, False) for it in covered) / len(seeds) for name in FIGURES}


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 2000)
    shares = joblib.Parallel(-1)(joblib.delayed(coverage)(it, seeds) for it in trials().values())
    print(
        f"| intervals, over {len(seeds):,} seeds | "
        + " | ".join(f"`{it}`" for it in FIGURES)
        + " |"
    )
    print("|---|---|---|---|")
    for name, share in zip(trials(), shares, strict=True):
        print(f"| {name} | " + " | ".join(f"{it:.1%}" for it in share.values()) + " |")
