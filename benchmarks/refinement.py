"""How far the bundled answers at sea move with the cell and the step, all decided afresh.

    python benchmarks/refinement.py [RUNS]

RUNS is for the scenarios that have to be sampled. Every grid has the same seed.
"""

import sys
from collections.abc import Iterator

import mtd_abm as mtd

GRIDS = {
    "as it is": (1, 1),
    "half the cell": (0.5, 1),
    "double the cell": (2, 1),
    "half the step": (1, 0.5),
}
SCALES = {"life-raft": (0.75, 2), "florida-straits": (2, 10)}
"""Each scenario's own cell in nautical miles, and step in minutes."""
HEADLINES = "p_intercept", "p_detect"


def cases() -> Iterator[tuple[str, str, mtd.Scenario]]:
    raft, straits = (mtd.load(name) for name in SCALES)
    yield "life-raft", "expanding square", raft
    for policy in ({"type": "rbe"}, {"type": "planner", "effort": 0}):
        changed = raft.replace({"searchers.helicopter.policy": policy})
        yield "life-raft", f"`{policy['type']}`", changed
    yield "florida-straits", "barrier", straits
    yield "florida-straits", "`rbe`", straits.replace({"searchers.aircraft.policy": "rbe"})


def on_each_grid(name: str, scenario: mtd.Scenario, runs: int) -> Iterator[mtd.Evaluation]:
    miles, minutes = SCALES[name]
    for cell, step in GRIDS.values():
        grid = {"world.cell": f"{cell * miles} nmi", "step": f"{step * minutes} min"}
        yield mtd.evaluate(scenario.replace(grid), runs=runs, workers=1, map_escapes=False)


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    print(f"| scenario | search | figure | {' | '.join(GRIDS)} |\n{'|---' * (3 + len(GRIDS))}|")
    for name, search, case in cases():
        results = [evaluation.figures for evaluation in on_each_grid(name, case, count)]
        for headline in HEADLINES:
            row = [
                f"{100 * figure.value:.1f} ({100 * figure.low:.1f} to {100 * figure.high:.1f})"
                for figures in results
                if (figure := figures.get(headline))
            ]
            if row:
                print(f"| `{name}` | {search} | `{headline}` | {' | '.join(row)} |", flush=True)
