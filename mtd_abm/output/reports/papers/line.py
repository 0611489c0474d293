"""The line paper's tables, figures and claims."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from mtd_abm.engine import SearchModel
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.experiments.replay import replay
from mtd_abm.output.plots.comparison import plot_distributions, plot_trends
from mtd_abm.output.plots.episode import plot_episodes
from mtd_abm.output.reports.page import (
    Block,
    Claim,
    Heading,
    Image,
    Table,
    Text,
    amount,
    change,
    verdict,
)
from mtd_abm.output.reports.papers.published import EPISODES, TABLE_5

STUDIES = ("line-scaling", "line-episodes", "line-noise", "line-sweeps", "line-wrong-motion")
_POLICIES = ("greedy", "bps", "epsilon_greedy", "random")
_TIMED_EPISODES = 50

Grid = dict[tuple[int, str], CaseResult]
"""Cases by the number of slots and the policy."""


def blocks(results: Mapping[str, StudyResult]) -> Iterator[Block]:
    scaling, episodes, noise = (_grid(results[name]) for name in STUDIES[:3])
    yield Heading("The line paper")
    yield Text(
        "“Comparative Evaluation of Bandit-Style Heuristic Policies for Moving Target Detection in "
        "a Linear Grid Environment”: one probe a step against a random walk on N slots."
    )
    yield from _mean_times(scaling)
    yield from _scaling(scaling)
    yield from _costs(episodes)
    yield from _distributions(results["line-episodes"], scaling)
    yield from _noise(scaling, noise)
    yield from _sweeps(results["line-sweeps"], scaling)
    yield from _wrong_motion(results["line-wrong-motion"])


def _grid(result: StudyResult) -> Grid:
    return {
        (case.case.varied["world.size"][0], case.case.varied["searchers.probe.policy"]): case
        for case in result.cases
    }


def _slots(grid: Grid) -> list[int]:
    return sorted({slots for slots, _ in grid})


def _mean(result: CaseResult) -> float:
    return result["duration"].value


def _span(values: Iterable[float], form: str) -> str:
    ordered = sorted(values)
    return f"{ordered[0]:{form}} to {ordered[-1]:{form}}"


def _mean_times(scaling: Grid) -> Iterator[Block]:
    yield Heading("Tables 4 and 5: mean time to detection", 3)
    gaps = {
        cell: (published.mean - _mean(scaling[cell])) / published.standard_error
        for cell, published in TABLE_5.items()
    }
    close = sum(abs(gap) <= 3 for gap in gaps.values())
    yield Claim(
        "Sixteen mean times, each from 1,000 episodes.",
        f"{close} of the 16 lie within 3 of their own standard errors of ours. The widest gap is "
        f"{max(map(abs, gaps.values())):.1f} standard errors.",
        verdict(close == len(gaps)),
    )
    rows = [
        [
            policy,
            str(slots),
            f"{published.mean:.3f}",
            f"{published.standard_error:.3f}",
            amount(scaling[slots, policy]["duration"], 3),
            f"{gaps[slots, policy]:+.1f}",
        ]
        for (slots, policy), published in TABLE_5.items()
    ]
    headings = ["policy", "slots", "the paper", "its standard error", "ours", "gap, in its errors"]
    yield Table(headings, rows, "Study line-scaling.")


def _scaling(scaling: Grid) -> Iterator[Block]:
    yield Heading("Figure 2: scaling", 3)
    lengths = _slots(scaling)
    means = {policy: np.array([_mean(scaling[n, policy]) for n in lengths]) for policy in _POLICIES}
    series = {
        policy: [(n, scaling[n, policy]["duration"]) for n in lengths] for policy in _POLICIES
    }
    yield Image(plot_trends("slots", {"Mean time to detection": series}, True), "As in Figure 2.")
    fit = min(np.corrcoef(lengths, times)[0, 1] ** 2 for times in means.values())
    slopes = ", ".join(
        f"{name} {np.polyfit(lengths, times, 1)[0]:.2f}" for name, times in means.items()
    )
    yield Claim(
        "The time grows in proportion to the length of the line.",
        f"Straight lines fit with R² of at least {fit:.4f}. Steps for each slot: {slopes}.",
        verdict(fit > 0.99),
    )
    gains = {name: 1 - means["greedy"] / means[name] for name in _POLICIES[1:]}
    wins = np.all([gain > 0 for gain in gains.values()], axis=0)
    yield Claim(
        "Greedy is quickest, by about 17-20% over bps and random, and epsilon-greedy is close to "
        "it.",
        f"Greedy is quickest on {wins.sum()} of {len(wins)} lines. It is ahead of "
        + "; ".join(f"{name} by {_span(gain, '.0%')}" for name, gain in gains.items())
        + ".",
        verdict(*wins),
    )
    bps, blind = scaling[20, "bps"]["duration"], scaling[20, "random"]["duration"]
    yield Claim(
        "On 20 slots, bps and random are almost the same.",
        f"bps takes {amount(bps)} steps and random {amount(blind)}: bps is "
        f"{1 - bps.value / blind.value:.0%} quicker.",
        verdict(bps.high >= blind.low, bps.value > 0.9 * blind.value),
    )


def _costs(episodes: Grid) -> Iterator[Block]:
    yield Heading("Table 5: spread and cost", 3)
    rows = []
    for (slots, policy), published in TABLE_5.items():
        result = episodes[slots, policy]
        mean, spread = _mean(result), result["time_spread"].value
        rows.append(
            [
                policy,
                str(slots),
                f"{mean:.2f} ± {spread:.2f} ({published.mean:.2f} ± {published.deviation:.2f})",
                f"{spread / math.sqrt(result.runs):.2f} ({published.standard_error:.2f})",
                *(
                    f"{factor * mean:,.0f} ({factor * published.mean:,.0f})"
                    for factor in (EPISODES, 2 * slots**2 * EPISODES, slots, slots**2)
                ),
                f"{_seconds_for_all_episodes(result):.2f} ({published.seconds:.2f})",
            ]
        )
    yield Table(
        [
            "policy",
            "slots",
            "mean ± deviation",
            "standard error",
            "total steps",
            "operations",
            "mean × N",
            "mean × N²",
            "seconds",
        ],
        rows,
        f"Study line-episodes: ours from {episodes[20, 'greedy'].runs:,} whole episodes, and the "
        "paper's in brackets. Totals are for 1,000 episodes. Operations are the paper's 2N² a "
        "step, for a dense matrix; our sparse one takes about 6N. Our seconds are scaled from "
        f"{_TIMED_EPISODES} episodes on one core of this machine, through the whole agent-based "
        "model; the paper's are from a bare NumPy loop on its own.",
        words=2,
    )


def _seconds_for_all_episodes(result: CaseResult) -> float:
    scenario = result.case.blueprint.build()
    SearchModel(scenario).run_model()  # loads the compiled loops
    started = time.perf_counter()
    for run in range(_TIMED_EPISODES):
        SearchModel(scenario, 0, run).run_model()
    return (time.perf_counter() - started) * EPISODES / _TIMED_EPISODES


def _distributions(result: StudyResult, scaling: Grid) -> Iterator[Block]:
    runs, cases = result.runs, {policy: _grid(result)[20, policy] for policy in _POLICIES}
    samples = {
        policy: runs[(runs.case_number == case.case.number) & (runs.run < case.runs)]
        .set_index("run")
        .duration
        for policy, case in cases.items()
    }
    yield Heading("Figures 3-6: beliefs", 3)
    shown = {policy: int((times - 25).abs().idxmin()) for policy, times in samples.items()}
    records = {
        f"{policy}, run {run}": replay(result.folder, cases[policy].case.number, run)
        for policy, run in shown.items()
    }
    yield Image(
        plot_episodes(records), "For each rule, the episode whose length is nearest 25 steps."
    )
    greedy = next(iter(records.values()))
    sharpest = float(greedy.beliefs[0].grids.max())
    yield Claim(
        "Under greedy the belief concentrates until, just before detection, it is on about one "
        "slot.",
        f"In the {greedy.steps} steps shown, no slot ever holds more than {sharpest:.0%} of the "
        "belief, against 5% at the start. A miss only empties a slot, and the walk fills it "
        "again.",
        verdict(sharpest > 0.5),
    )

    yield Heading("Figure 7: the distribution of times", 3)
    times = {policy: sample.to_numpy() for policy, sample in samples.items()}
    yield Image(plot_distributions(times), "Whole episodes on 20 slots, as in Figure 7.")
    names = ("time_median", "time_p90", "time_spread")
    values = {policy: [scaling[20, policy][name].value for name in names] for policy in _POLICIES}
    yield Claim(
        "Greedy has the smallest median and spread; bps and random have heavier tails.",
        "Median, 90th percentile and standard deviation: "
        + "; ".join(
            f"{name} {numbers[0]:.0f}, {numbers[1]:.0f}, {numbers[2]:.1f}"
            for name, numbers in values.items()
        )
        + ".",
        verdict(*(values["greedy"] <= np.min(list(values.values()), axis=0))),
    )


def _noise(scaling: Grid, noise: Grid) -> Iterator[Block]:
    yield Heading("Figure 8: a noisy sensor", 3)
    lengths = _slots(noise)
    panels = {
        title: {policy: [(n, grid[n, policy]["duration"]) for n in lengths] for policy in _POLICIES}
        for title, grid in (
            ("Time to alarm, ideal sensor", scaling),
            ("With pd 0.8 and pfa 0.02", noise),
        )
    }
    yield Image(
        plot_trends("slots", panels, True, same_scale=True), "As in Figure 8. Study line-noise."
    )
    longer = [n for n in lengths if _mean(noise[n, "greedy"]) > _mean(scaling[n, "greedy"])]
    longest = lengths[-1]
    yield Claim(
        "Misses and false alarms lengthen the search, on every line.",
        f"For greedy that holds only on {', '.join(map(str, longer))} slots. On {longest} the "
        f"time falls from {_mean(scaling[longest, 'greedy']):.2f} to "
        f"{_mean(noise[longest, 'greedy']):.2f} steps, because under the paper's own rule false "
        f"alarms end episodes: {1 - noise[longest, 'greedy']['p_detect'].value:.0%} of them there.",
        verdict(longer == lengths),
    )
    orders = [
        sorted(("greedy", "bps", "random"), key=lambda policy: _mean(noise[n, policy]))
        for n in lengths
    ]
    kept = [order == ["greedy", "bps", "random"] for order in orders]
    yield Claim(
        "Noise leaves the ranking as it was: greedy, then bps, then random.",
        f"That is the order on {sum(kept)} of {len(kept)} lines.",
        verdict(*kept),
    )


def _sweeps(sweeps: StudyResult, scaling: Grid) -> Iterator[Block]:
    yield Heading("Sweeps", 3)
    pairs = {
        case.case.name: (_mean(case), _mean(scaling[int(case.case.name), "greedy"]))
        for case in sweeps.cases
    }
    yield Claim(
        "Fixed sweeps are ill-suited to a target that can slip back, and so aren't tried.",
        "Probing every other slot, over and over, takes "
        + "; ".join(
            f"{a:.3f} steps on {n} slots against greedy's {b:.3f}" for n, (a, b) in pairs.items()
        )
        + ".",
        verdict(*(sweep > greedy for sweep, greedy in pairs.values())),
    )


def _wrong_motion(result: StudyResult) -> Iterator[Block]:
    yield Heading("The experiment that it doesn't run: a wrong model", 3)
    pairs = [(result.cases[case.baseline], case) for case in result.cases if case.differences]
    wrong = [bps.differences["duration"] for _, bps in pairs[1:]]
    quicker, slower = sum(delay.high < 0 for delay in wrong), sum(delay.low > 0 for delay in wrong)
    shorter_tail = sum(bps["time_p90"].high < greedy["time_p90"].low for greedy, bps in pairs[1:])
    yield Claim(
        "When the assumed motion is wrong, bps is the more robust rule, with fewer very long "
        "searches.",
        f"Of {len(wrong)} wrong models, bps is clearly quicker under {quicker} and clearly slower "
        f"under {slower}. Its 90th percentile is clearly lower under {shorter_tail}. Greedy "
        "explores too: each miss empties the slot that it favoured.",
        verdict(*(delay.high < 0 for delay in wrong)),
    )
    rows = [
        [
            bps.case.name,
            amount(greedy["duration"]),
            amount(bps["duration"]),
            change(bps.differences["duration"]),
            amount(greedy["time_p90"], 0),
            amount(bps["time_p90"], 0),
        ]
        for greedy, bps in pairs
    ]
    yield Table(
        ["the probe's model", "greedy", "bps", "bps less greedy", "greedy, 90% by", "bps, 90% by"],
        rows,
        "Steps on 20 slots. Study line-wrong-motion. A faster walker is found sooner because it "
        "passes through more slots while the probe looks.",
    )
