"""Speed and memory, beside the plain NumPy version in plain.py. It takes about five minutes.

python benchmarks/speed.py
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from plain import Ports, line_time

import mtd_abm as mtd

POLICIES = ["greedy", "bps", "epsilon_greedy", "random"]
SLOTS = range(5, 45, 5)


def seconds(work: Callable[[], object], tries: int = 3) -> float:
    """The best of a few tries, since a shared machine only ever adds time."""
    times = []
    for _ in range(tries):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def study_command(study: dict[str, Any]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.yaml").write_text(json.dumps(study), encoding="utf-8")
        command = [sys.executable, "-m", "mtd_abm", "study", "study.yaml"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)


def plain_line_to_one_percent(rng: np.random.Generator) -> float:
    """Projected from 500 episodes of each case, by the episodes that a 1% half-width needs."""
    total = 0.0
    for slots, policy in ((slots, policy) for slots in SLOTS for policy in POLICIES):
        started = time.perf_counter()
        times = np.array([line_time(slots, policy, rng) for _ in range(500)])
        total += (time.perf_counter() - started) / 500 * (196 * times.std() / times.mean()) ** 2
    return total


def against_plain() -> Iterator[str]:
    rng, scenario = np.random.default_rng(0), mtd.load("three-ports")
    ports = Ports(scenario)
    episode = seconds(lambda: [ports.episode(np.random.default_rng(k)) for k in range(40)]) / 40
    odds = [{"north": north, "south": 100 - 2 * north, "east": north} for north in range(10, 45, 5)]
    beliefs = {"scenario": "three-ports", "sweep": {"targets.boat.actual.to": odds}}
    sweep = {"world.size": [[slots, 1] for slots in SLOTS], "searchers.probe.policy": POLICIES}
    lines = {"scenario": "line", "within": 0.01, "sweep": sweep}
    options: dict[str, Any] = {"method": "sample", "runs": 100, "workers": 1, "map_escapes": False}
    jobs = {
        "7 cases of three-ports; plain: 500 episodes each": (
            3500 * episode,
            seconds(lambda: study_command(beliefs)),
        ),
        "32 cases of the line, to 1%": (
            plain_line_to_one_percent(rng),
            seconds(lambda: study_command(lines)),
        ),
        "a sampled episode of three-ports, one core": (
            episode,
            seconds(lambda: mtd.evaluate(scenario, **options)) / 100,
        ),
        "`plan` for three-ports, with its bound; plain: 200 episodes": (
            200 * episode,
            seconds(lambda: mtd.plan(scenario), 2),
        ),
    }
    yield from ("| job | plain, s | mtd_abm, s | ratio |", "|---|---|---|---|")
    for name, (plain, ours) in jobs.items():
        yield f"| {name} | {plain:.3g} | {ours:.3g} | {plain / ours:.1f} |"


def fleet(side: int, searchers: int) -> mtd.Scenario:
    """Three-ports, stretched and jointly tasked, with sensors too weak to end it early."""

    def at(*shares: float) -> list[int]:
        return [int(share * side) for share in shares]

    ports = {"origin": at(0.02, 0.5), "a": at(0.97, 0.9), "b": at(0.97, 0.5), "c": at(0.97, 0.1)}
    searcher = {"sensor": {"type": "gaussian", "sigma": 1.5, "pd": 1e-4}, "policy": "rbe"}
    team = {f"s{k}": searcher | {"start": at(0.9, (k + 0.5) / searchers)} for k in range(searchers)}
    return mtd.Scenario(
        {
            "steps": 2 * side,
            "world": {
                "size": [side, side],
                "obstacles": [{"rect": at(0.4, 0.35, 0.6, 0.65)}],
                "ports": ports,
            },
            "targets": {
                "boat": {
                    "pattern": {"type": "transit", "from": "origin", "to": dict.fromkeys("abc", 1)}
                }
            },
            "searchers": team,
            "commands": {"hq": {"members": list(team), "tasking": "joint"}},
        }
    )


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def large_episode(side: int, searchers: int) -> str:
    mtd.SearchModel(fleet(40, 2)).run_model()  # loads the compiled loops
    model = mtd.SearchModel(fleet(side, searchers))
    step = seconds(model.run_model, 1) / model.now
    return f"| {side} x {side} | {searchers} | {1000 * step:.2f} | {peak_megabytes():.0f} |"


def long_study(runs: int) -> str:
    study = {"scenario": "line", "set": {"world.size": [5, 1]}, "method": "sample", "runs": runs}
    with tempfile.TemporaryDirectory() as folder:
        took = seconds(lambda: mtd.study(study, folder, workers=1), 1)
    return f"| {runs:,} | {took:.0f} | {peak_megabytes():.0f} |"


def alone(job: Callable[..., str], *arguments: int) -> str:
    """In a new process, so that the peak of memory is this job's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


if __name__ == "__main__":
    print("| map | `rbe` searchers | ms a step | peak MB |\n|---|---|---|---|")
    for size in ((100, 8), (316, 8), (1000, 8), (316, 80)):
        print(alone(large_episode, *size), flush=True)
    print("\n| episodes in a study | seconds | peak MB |\n|---|---|---|")
    for count in (10_000, 100_000):
        print(alone(long_study, count), flush=True)
    print("", *against_plain(), sep="\n")
