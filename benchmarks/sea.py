"""What a finer map and a slow link cost at sea, in processor seconds on one core.

python benchmarks/sea.py
"""

import time
from typing import Any

import mtd_abm as mtd

RBE = {"searchers.helicopter.policy": "rbe"}
PATROL = {"searchers.aircraft.policy": "rbe", "step": "5 min"}
FINER = 10**-0.5


def seconds(name: str, changes: dict[str, Any]) -> float:
    """To load and evaluate it, with 100 runs if it is sampled. The better of two tries."""
    times = []
    for seed in range(2):
        started = time.process_time()
        mtd.evaluate(mtd.load(name, changes), runs=100, seed=seed, workers=1)
        times.append(time.process_time() - started)
    return min(times)


def delayed(steps: int, tasking: str = "none") -> dict[str, Any]:
    return {"commands.sector.delay": steps, "commands.sector.tasking": tasking}


JOBS: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "ten times the cells": ("life-raft", {}, {"world.cell": f"{0.75 * FINER} nmi"}),
    "ten times the cells, under `rbe`": ("life-raft", RBE, {"world.cell": f"{0.75 * FINER} nmi"}),
    "the same": ("florida-straits", {}, {"world.cell": f"{2 * FINER} nmi"}),
    "a delay of 20 steps": ("florida-straits", delayed(0), delayed(20)),
    "the same, under `rbe`": ("florida-straits", PATROL | delayed(0), delayed(20)),
    "the same, jointly tasked": (
        "florida-straits",
        PATROL | delayed(0, "joint"),
        delayed(20, "joint"),
    ),
}

if __name__ == "__main__":
    print("| scenario | change | before, s | after, s | ratio |\n|---|---|---|---|---|")
    for label, (name, usual, change) in JOBS.items():
        before, after = seconds(name, usual), seconds(name, usual | change)
        print(f"| `{name}` | {label} | {before:.2f} | {after:.2f} | {after / before:.1f} |")
