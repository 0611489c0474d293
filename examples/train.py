"""Train a small linear policy by the cross-entropy method, and compare it with rbe and random.

    python examples/train.py [--quick] [--scenario sound] [--out results/train]

The file is also a plug-in: `--plugin examples/train.py` makes the policy `linear` known.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

import mtd_abm as mtd
from mtd_abm import rl

HEADINGS = np.array(rl.HEADINGS)
DIRECTIONS = HEADINGS / np.maximum(np.hypot(*HEADINGS.T), 1)[:, None]
AHEAD = tuple((HEADINGS + 3).T)  # the block of a near picture that each action leads to
NEAR_BLOCKS = np.mgrid[-3:4, -3:4].reshape(2, -1).T
MAP_BLOCKS = (np.mgrid[:8, :8].reshape(2, -1).T + 0.5) / 8
CLOSENESS = np.exp(-((HEADINGS[:, None] - NEAR_BLOCKS) ** 2).sum(axis=2) / 2)
FEATURES = 8


def features(observation):
    """A row for each action. All share the weights, so there are few to learn."""
    seen = rl.unpack(observation)
    near, soon = (CLOSENESS @ seen[name].ravel() for name in ("near", "near_soon"))
    offsets = MAP_BLOCKS - seen["position"]
    distances = np.hypot(*offsets.T) + 0.05
    belief = seen["map_soon"].ravel() / (seen["map_soon"].sum() + 1e-6)
    pull, close_pull = (belief / distances**power @ offsets for power in (1, 3))
    return np.column_stack(
        [
            near / (near.max() + 1e-3),
            soon / (soon.max() + 1e-3),
            DIRECTIONS @ pull,
            DIRECTIONS @ close_pull / (np.hypot(*close_pull) + 1e-6),
            DIRECTIONS @ (0.5 - seen["position"]),
            seen["water"][AHEAD],
            ~HEADINGS.any(axis=1),
            HEADINGS.all(axis=1),
        ]
    )


def best_action(weights, observation):
    return int((features(observation) @ weights).argmax())


class Linear(rl.TrainedPolicy, name="linear", reacts=True, random=False):
    """Take the action whose features score highest."""

    weights: tuple[float, ...] = (1.0,) * FEATURES
    """One for each feature."""

    def choose(self, observation, rng):
        return best_action(self.weights, observation)


def play(env, weights, seed, run):
    """The mean return of the agents in one episode."""
    observations, _ = env.reset(seed, {"run": run})
    total = 0.0
    while env.agents:
        actions = {name: best_action(weights, observations[name]) for name in env.agents}
        observations, rewards, *_ = env.step(actions)
        total += sum(rewards.values())
    return total / len(env.possible_agents)


def train(env, generations, candidates, episodes, seed):
    """Draw weights, keep the best quarter, and draw again from round those."""
    rng, mean, spread = np.random.default_rng(seed), np.zeros(FEATURES), np.ones(FEATURES)
    for generation in range(generations):
        drawn = rng.normal(mean, spread, (candidates, FEATURES))
        # All meet the same boats, so that luck counts for less in the ranking.
        runs = range(generation * episodes, (generation + 1) * episodes)
        returns = np.array(
            [np.mean([play(env, weights, seed, run) for run in runs]) for weights in drawn]
        )
        elite = drawn[np.argsort(-returns, kind="stable")[: candidates // 4]]
        mean, spread = elite.mean(axis=0), (spread + elite.std(axis=0)) / 2
        print(f"generation {generation + 1}: mean return {returns.mean():.2f}", flush=True)
    return mean


def compare(scenario, policy, runs, seed):
    """A study in which every case meets the same boats."""
    cases = {
        "rbe": rl.deployment(scenario, "rbe"),
        "trained": rl.deployment(scenario, policy),
        "random": rl.deployment(scenario, "random"),
        "as given": {},
    }
    keys = {"scenario": scenario, "cases": cases, "compare_to": "rbe", "method": "sample"}
    stopped = "p_intercept" if scenario.settings.stop_on.gives_contacts else "p_detect"
    with tempfile.TemporaryDirectory() as folder:
        result = mtd.study(keys | {"runs": runs, "seed": seed}, folder, workers=1)
    for name in cases:
        line = "{:9} {} {:.3f} ({:.3f} to {:.3f})".format(name, stopped, *result[name][stopped])
        if name != "rbe":
            difference = result[name].differences[stopped]
            line += "; less rbe {:+.3f} ({:+.3f} to {:+.3f})".format(*difference)
        print(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenario", default="sound", help="a file, or a bundled scenario")
    parser.add_argument("--out", type=Path, default=Path("results/train"), help="a folder")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--quick", action="store_true", help="only show that it works")
    options = parser.parse_args()
    generations, candidates, episodes, runs = (2, 8, 2, 20) if options.quick else (8, 20, 16, 1000)

    scenario = mtd.load(options.scenario)
    weights = train(rl.parallel_env(scenario), generations, candidates, episodes, options.seed)
    policy = {"type": "linear", "weights": weights.tolist()}
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "policy.json").write_text(json.dumps(policy) + "\n", encoding="utf-8")
    print(f"saved {options.out / 'policy.json'}")
    compare(scenario, policy, runs, options.seed + 1)  # a seed that training never used


if __name__ == "__main__":
    main()
