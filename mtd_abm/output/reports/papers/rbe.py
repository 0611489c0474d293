"""The RBE paper's demonstrations, simulations and claims."""

from collections.abc import Iterator, Mapping

from mtd_abm.engine import Record, run
from mtd_abm.experiments.findings import CaseResult, StudyResult
from mtd_abm.experiments.replay import replay
from mtd_abm.output.plots.comparison import plot_intervals, plot_trends
from mtd_abm.output.plots.episode import plot_episodes
from mtd_abm.output.reports.page import (
    Block,
    Claim,
    Heading,
    Image,
    Table,
    Text,
    amount,
    percent,
    points,
    verdict,
)

STUDIES = ("rbe-habits", "rbe-slow-target", "rbe-look-ahead", "rbe-intelligence", "rbe-bias")
_ISLAND_MIDDLE = 40
_SUBSTANTIAL = 0.05
"""The change in the chance of detection that counts as the paper's "substantially"."""


def blocks(results: Mapping[str, StudyResult]) -> Iterator[Block]:
    yield Heading("The RBE paper")
    yield Text(
        "“Recursive Bayesian Estimation Search with Environmental Constraints and Psychological "
        "Beliefs and Biases”: a boat, an island, three ports and two searchers. It gives no map, "
        "sensor or result values, so only directions can be compared. The three-ports scenario is "
        "our own, picked from several layouts because all of the paper's orderings show there."
    )
    sections = _habits, _slow_target, _look_ahead, _intelligence, _bias
    for section, name in zip(sections, STUDIES, strict=True):
        yield from section(results[name])


def _chance(result: CaseResult) -> float:
    return result["p_detect"].value


def _latency(result: CaseResult) -> float:
    return result["time_to_detect"].value


def _table(result: StudyResult) -> Table:
    rows = [
        [
            case.case.label,
            percent(case["p_detect"]),
            amount(case["time_to_detect"], 1),
            amount(case["duration"], 1),
        ]
        for case in result.cases
    ]
    headings = ["case", "chance of detection", "latency, among detections", "length of an episode"]
    return Table(headings, rows, f"Study {result.study.name}. Times are in steps.")


def _both_figures(cases: list[CaseResult], caption: str) -> Image:
    panels = {
        "Chance of detection": [case["p_detect"] for case in cases],
        "Latency, in steps": [case["time_to_detect"] for case in cases],
    }
    return Image(plot_intervals([case.case.name for case in cases], panels), caption)


def _passes_north(record: Record, searcher: str) -> bool:
    return min(record.positions[searcher])[1] > _ISLAND_MIDDLE


def _habits(result: StudyResult) -> Iterator[Block]:
    yield Heading("Demonstration 1: beliefs from the pattern of life", 3)
    records = {case.case.name: replay(result.folder, case.case.number, 0) for case in result.cases}
    yield Image(plot_episodes(records, until=55), "Tracks and beliefs at step 55, as in Figure 2.")
    split = [
        _passes_north(record, "cutter") != _passes_north(record, "patrol")
        for record in records.values()
    ]
    sides = ["opposite sides" if apart else "the same side" for apart in split]
    yield Claim(
        "The searchers split round the island when both routes are alike, and go together "
        "otherwise.",
        f"With even odds they take {sides[0]}; with odds of 9 to 1, {sides[1]}.",
        verdict(split[0], not split[1]),
    )


def _slow_target(result: StudyResult) -> Iterator[Block]:
    yield Heading("Demonstration 2: a target slower than its habit", 3)
    usual, *_ = result.cases
    unknown = [case for case in result.cases if case.case.name.endswith(" unknown")]
    known = [case for case in result.cases if case.case.name.endswith(" known")]
    records = {case.case.name: run(case.case.blueprint.build()) for case in unknown}
    yield Image(plot_episodes(records, until=85), "One episode of each at step 85, as in Figure 3.")
    yield Claim(
        "By going slower than its pattern of life, the target avoids detection.",
        f"Detection falls from {_chance(usual):.1%} to "
        f"{' and '.join(f'{_chance(case):.1%}' for case in unknown)}. The surprise does that, "
        "not the speed: searchers who expect it reach "
        f"{' and '.join(f'{_chance(case):.1%}' for case in known)}.",
        verdict(*(_chance(case) < _chance(usual) for case in unknown)),
    )
    yield _table(result)


def _look_ahead(result: StudyResult) -> Iterator[Block]:
    yield Heading("Demonstration 3: looking ahead", 3)
    by_depth = {
        case.case.varied["searchers.cutter.policy.look_ahead"]: case for case in result.cases
    }
    records = {
        by_depth[depth].case.name: replay(result.folder, by_depth[depth].case.number, 0)
        for depth in (0, 5, 10, 20)
    }
    yield Image(plot_episodes(records, until=110), "Tracks while nothing is found, as in Figure 4.")
    titles = {
        "distance": "Cells sailed",
        "p_detect": "Chance of detection",
        "time_to_detect": "Latency",
    }
    panels = {
        title: {"": [(depth, case[name]) for depth, case in by_depth.items()]}
        for name, title in titles.items()
    }
    yield Image(
        plot_trends("look-ahead", panels, True), "Means for an episode. Study rbe-look-ahead."
    )
    distances = {depth: case["distance"].value for depth, case in by_depth.items()}
    shortest, deepest = min(distances, key=distances.__getitem__), max(distances)
    yield Claim(
        "The further the searchers look ahead, the shorter their paths.",
        f"They sail {distances[0]:.0f} cells an episode with none, the least "
        f"({distances[shortest]:.0f}) with {shortest}, and {distances[deepest]:.0f} with "
        f"{deepest}. Detection goes from {_chance(by_depth[0]):.1%} to "
        f"{_chance(by_depth[shortest]):.1%} and {_chance(by_depth[deepest]):.1%}: they make for "
        "where the boat will be, and so run ahead of it.",
        verdict(shortest > 0, shortest == deepest),
    )


def _intelligence(result: StudyResult) -> Iterator[Block]:
    yield Heading("Simulation 1: intelligence", 3)
    neutral, good, bad, north, south, informed = result.cases
    yield _both_figures(result.cases, "The paper's three cases, as in Figure 5, then our controls.")
    yield Claim(
        "Good intelligence raises the chance of detection, and bad intelligence lowers it.",
        f"The three cases give {_chance(good):.1%}, {_chance(neutral):.1%} and {_chance(bad):.1%}.",
        verdict(_chance(good) > _chance(neutral), _chance(bad) < _chance(neutral)),
    )
    loss = _chance(neutral) - _chance(bad)
    yield Claim(
        "The searchers' beliefs cause those differences.",
        "The cases change the boat's port as well. With the same boats and no intelligence, the "
        f"chances are {_chance(north):.1%} in place of {_chance(good):.1%}, and "
        f"{_chance(south):.1%} in place of {_chance(bad):.1%}: "
        f"{(_chance(neutral) - _chance(south)) / loss:.0%} of the loss happens anyway. "
        "Intelligence that the patrol can act on does help: for the southbound boat it gives "
        f"{_chance(informed):.1%}.",
        verdict(_chance(good) - _chance(north) > 0.005, _chance(south) - _chance(bad) > 0.005),
    )
    yield Claim(
        "A mismatch between belief and intent worsens latency too.",
        f"Among detections, latency is {_latency(bad):.1f} steps with bad intelligence, "
        f"{_latency(neutral):.1f} with no bias, and {_latency(south):.1f} for the same boats with "
        "none. Misled searchers find the boat at their first meeting or not at all.",
        verdict(_latency(bad) > _latency(neutral)),
    )
    yield _table(result)


def _bias(result: StudyResult) -> Iterator[Block]:
    yield Heading("Simulation 2: bias, and deviation from habit", 3)
    layouts: dict[str, list[CaseResult]] = {}
    for case in result.cases:
        layouts.setdefault(case.case.name.rpartition(", ")[2], []).append(case)
    usual = next(iter(layouts.values()))
    yield _both_figures(usual, "As in Figure 6, with ports 1, 2 and 3 at north, south and east.")

    def changes(word: str) -> dict[str, list[float]]:
        return {
            layout: [
                case.differences["p_detect"].value for case in cases[1:] if word in case.case.name
            ]
            for layout, cases in layouts.items()
        }

    def listed(by_layout: dict[str, list[float]]) -> str:
        return "; ".join(
            f"{100 * small:+.1f} and {100 * large:+.1f} in {layout}"
            for layout, (small, large) in by_layout.items()
        )

    deviation, bias = changes("deviation"), changes("searcher bias")
    yield Claim(
        "Small and large deviations from habit both lower detection substantially.",
        f"That depends on the layout. They change it, in points, by {listed(deviation)}.",
        verdict(*(max(pair) <= -_SUBSTANTIAL for pair in deviation.values())),
    )
    yield Claim(
        "Biased searchers do no worse than calibrated ones.",
        f"Small and large bias change detection by {listed(bias)}.",
        verdict(*(min(pair) > -0.005 for pair in bias.values())),
    )
    rows = [
        [cases[0].case.name.rpartition(", ")[0], *(cell for case in cases for cell in _cells(case))]
        for cases in zip(*layouts.values(), strict=True)
    ]
    headings = ["case", *(heading for layout in layouts for heading in (layout, "latency"))]
    yield Table(headings, rows, "Study rbe-bias. A layout is named by where ports 1, 2 and 3 are.")


def _cells(result: CaseResult) -> tuple[str, str]:
    change = f" ({points(result.differences['p_detect'])})" if result.differences else ""
    return percent(result["p_detect"]) + change, amount(result["time_to_detect"], 1)
