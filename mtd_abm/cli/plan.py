"""`plan`."""

import json
import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_folder, say_what_was_searched
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.saving import saving

if TYPE_CHECKING:
    from mtd_abm.planning.adversary import Route

_TRACK_ROWS = 12


def plan(
    name: options.ScenarioName,
    belief: Annotated[
        str | None,
        Option(metavar="AGENT", help="Plan on this agent's assumptions, not the pattern of life."),
    ] = None,
    objective: Annotated[
        Literal["detection", "time"],
        Option(help="The highest chance of detection, or the least expected time."),
    ] = "detection",
    effort: Annotated[
        int, Option(min=0, max=1000, metavar="N", help="Fresh starts of the search.")
    ] = 2,
    patrol: Annotated[
        bool, Option("--patrol", help="Also find a random mix of plans that can't be learned.")
    ] = False,
    rounds: Annotated[
        int | None,
        Option(min=1, max=10_000, metavar="N", help="The most rounds to spend on the patrol."),
    ] = None,
    out: options.Out = None,
    changes: options.Changes = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Recommend tracks, bound the best possible, and find the route that would beat them."""
    files = ["plan.png", "tracks.csv", "tracks.gpx", "tracks.geojson", "plan.json", "patrol.json"]
    with working("planning") as progress:
        scenario = options.load_scenario(name, changes, plugins)
        if out:
            output_folder(out, "", files, force)
        result = mtd.plan(
            scenario,
            belief=belief,
            objective=objective,
            effort=effort,
            patrol=patrol,
            rounds=rounds,
            progress=progress,
        )
    folder = output_folder(out, f"{scenario.name}-plan", files, force)
    saved = _save(result, [folder / file for file in files])
    if as_json:
        print(json.dumps(result.to_dict() | {"saved": saved}))
        return
    _describe(result)
    say(f"\nSaved {', '.join(saved)}")


def _save(result: "mtd.Recommendation", paths: list[Path]) -> list[str]:
    picture, table_of_tracks, gpx, geojson, plan, patrol = paths
    geo = result.scenario.world.geo
    exported = [picture, table_of_tracks, *[gpx, geojson] * bool(geo and geo.centre)]
    orders = [plan, patrol][: bool(result.members) + bool(result.patrol)]
    with saving(*exported, *orders) as drafts:
        for draft in drafts[: len(exported)]:
            mtd.export(result, draft)
        for draft in drafts[len(exported) :]:
            result.save(draft, patrol=draft.name == patrol.name)
    for path in paths:
        if path not in (*exported, *orders) and path.exists():
            print(f"note: {path} was there before, and is no part of this plan", file=sys.stderr)
    return [str(path) for path in (*exported, *orders)]


def _describe(result: "mtd.Recommendation") -> None:
    from mtd_abm.planning.member import Itinerary

    basis = f"what {result.belief} assumes" if result.belief else "the pattern of life"
    world, geo = result.scenario.world, result.scenario.world.geo
    starts = ", ".join(
        f"{member.name} from {world.named(member.start)}" for member in result.members
    )
    what = f"planned{' jointly' * (len(result.members) > 1)} for {starts}"
    if not starts:
        what = "the searchers keep to their fixed policies"
    say(f"{result.scenario.name}: {what}. Chances rest on {basis}.")
    rows = [["these tracks", f"{result.p_detect:.1%}"]]
    if result.rbe and result.bound is not None:
        interval = f" ({result.rbe.low:.1%} to {result.rbe.high:.1%})" * (
            result.rbe.low < result.rbe.high
        )
        rows += [
            ["rbe", f"{result.rbe.value:.1%}{interval}"],
            ["any fixed plan, at most", f"{result.bound:.1%}"],
        ]
    if abs(result.p_detect_in_truth - result.p_detect) > 1e-9:
        rows.append(["these tracks, against the actual motion", f"{result.p_detect_in_truth:.1%}"])
    rows += [
        [f"these tracks, if {name} knows them", f"{worst.p_detect:.1%}"]
        for name, worst in result.worst_cases.items()
    ]
    if patrol := result.patrol:
        rows.append(
            [
                "the patrol, at least"
                if patrol.proved
                else "the patrol, against the safest route found",
                f"{patrol.guarantee:.1%}",
            ]
        )
        rows.append(["any patrol, at most", f"{patrol.ceiling:.1%}"])
    table(["", "chance of detection"], rows)
    time = geo.clock(result.expected_time) if geo else f"{result.expected_time:,.2f} steps"
    say(f"\nThe expected time is {time}, with an escape charged the whole horizon.")
    say_what_was_searched(result.scenario, result.p_detect)
    if result.bound_is_loose:
        say("The bound is loose: it can't show how near these tracks are to the best.")
    if result.rbe and result.rbe.low > result.p_detect + 1e-9:
        say("Here rbe does better than these tracks. More --effort may close the gap.")
    for name, (_, route, may_outlast) in result.worst_cases.items():
        say(f"Knowing the tracks, {name} {_in_words(result.scenario, route)}.")
        if may_outlast:
            say(
                "The search ends before some ordinary voyages do, "
                "so this route needn't arrive either. Try more steps."
            )
    if patrol:
        advice = " More --rounds may narrow it." * patrol.cut_short
        say(
            f"Plans in the patrol: {len(patrol.plans)}. Its gap is {100 * patrol.gap:.1f} "
            f"points.{advice}"
        )
    if result.members:
        ends = (
            math.ceil(track.points[-1][0]) if isinstance(track, Itinerary) else len(track)
            for track in result.plan
        )
        last = min(max(*ends, 1), len(result.detections))
        steps = dict.fromkeys([*range(0, last, -(-last // _TRACK_ROWS)), last])
        cells = [
            [
                geo.clock(step) if geo else str(step),
                *(world.named(positions[step]) for positions in result.positions.values()),
            ]
            for step in steps
        ]
        table(["after" if geo else "step", *result.positions], cells)


def _in_words(scenario: "mtd.Scenario", route: "Route") -> str:
    world, last = scenario.world, len(route.track) - 1
    start, end = (world.named(cell) for cell in (route.path[0][1:], route.path[-1][1:]))
    if route.leaves is None:
        return f"stays at {start}"
    if geo := world.geo:
        leaves, arrives = geo.clock(route.leaves), geo.clock(route.path[-1][0])
        return f"leaves {start} after {leaves}, and is at {end} after {arrives}"
    return f"leaves {start} in step {route.departure}, and is at {end} in step {last}"
