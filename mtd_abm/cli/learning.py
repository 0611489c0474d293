"""`learn`."""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_folder
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.errors import InputError
from mtd_abm.core.saving import saving
from mtd_abm.core.words import counted

_FILES = ["pattern.json", "pattern.png", "scenario.yaml"]


def learn(
    files: Annotated[
        list[Path], Argument(help="Fixes as CSV, GPX or Parquet; plain, .zip, .gz or .zst.")
    ],
    ports: Annotated[
        list[str] | None,
        Option(
            "--port", metavar="NAME=LAT,LON", help="Repeatable. With under two, it finds others."
        ),
    ] = None,
    origin: Annotated[
        str | None, Option("--from", metavar="NAME", help="Only trips from this port.")
    ] = None,
    radius: Annotated[str, Option(metavar="LENGTH", help="How near to a port is in it.")] = "350 m",
    since: Annotated[
        str | None, Option(metavar="TIME", help="Only fixes from then on, in UTC.")
    ] = None,
    until: Annotated[str | None, Option(metavar="TIME", help="Only fixes before then.")] = None,
    longest: Annotated[
        str | None, Option(metavar="TIME", help="Drop longer trips, as in '90 min'.")
    ] = None,
    gap: Annotated[
        str, Option(metavar="TIME", help="Drop trips with a longer silence.")
    ] = "30 min",
    fastest: Annotated[
        str, Option(metavar="SPEED", help="Drop fixes that would need more.")
    ] = "60 kn",
    dates: Annotated[
        Literal["day-first", "month-first"] | None,
        Option(help="How to read a date like 05/09/2026."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option("--column", metavar="KIND=HEADING", help="Of vessel, time, lat or lon. Repeatable."),
    ] = None,
    timezone: Annotated[
        str | None,
        Option(metavar="ZONE", help="Of times with no offset, as in Europe/Oslo. Otherwise UTC."),
    ] = None,
    out: options.Out = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Learn a pattern of life from vessel tracks, and write a scenario that uses it."""
    if out:
        output_folder(out, "", _FILES, force)
    with working("rows") as progress:
        logbook = mtd.learn(
            files,
            ports={
                name: _place(name, text)
                for name, text in _pairs("--port", "NAME=LAT,LON", ports).items()
            },
            origin=origin,
            radius=radius,
            since=since,
            until=until,
            longest=longest,
            gap=gap,
            fastest=fastest,
            dates=dates,
            columns=_pairs("--column", "KIND=HEADING", columns),
            timezone=timezone,
            progress=progress,
        )
    folder = output_folder(out, "pattern", _FILES, force)
    saved = [folder / file for file in _FILES]
    try:
        figure = mtd.plot(logbook)
    except InputError as error:
        logbook.save(saved[0], overwrite=True)
        raise InputError(f"saved only {saved[0]}, because a map of its trips {error}") from error
    with saving(*saved) as (pattern, picture, scenario):
        logbook.save(pattern)
        figure.savefig(picture)
        scenario.write_text(_starter(logbook), encoding="utf-8")
    if as_json:
        facts = {"rows": logbook.rows, "dropped": logbook.dropped, "routes": logbook.summary()}
        print(json.dumps(facts | {"saved": list(map(str, saved))}))
        return
    say(f"Read {logbook.rows:,} rows, and left out{':' if logbook.dropped else ' nothing.'}")
    for reason, count in logbook.dropped.items():
        say(f"  {counted(count, reason)}")
    rows = [
        [
            str(route["from"]),
            str(route["to"]),
            f"{route['trips']:,}",
            f"{route['minutes']:.1f}",
            f"{route['knots']:.1f}",
        ]
        for route in logbook.summary()
    ]
    table(["from", "to", "trips", "median minutes", "mean knots"], rows, words=2)
    say(f"\nSaved {', '.join(map(str, saved))}")


def _pairs(option: str, form: str, texts: list[str] | None) -> dict[str, str]:
    pairs = {}
    for text in texts or ():
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value or name in pairs:
            raise InputError(f"{option} {text}: should be {form}, and each name should come once")
        pairs[name] = value
    return pairs


def _place(name: str, text: str) -> dict[str, str]:
    if text.count(",") != 1:
        raise InputError(
            f"--port {name}: should be LAT,LON with decimal points, such as 40.703,-74.0055"
        )
    return dict(zip(("lat", "lon"), text.split(","), strict=True))


def _starter(logbook: "mtd.Logbook") -> str:
    """A scenario at a resolution that suits the trips."""
    import statistics

    from mtd_abm.motion.ais.cleaning import metres
    from mtd_abm.output.plots.logbook import region_round

    def rounded(number: float) -> str:
        return f"{max(float(f'{number:.1g}'), 1):.0f}"

    trips, sides = logbook.trips, dict(region_round(logbook))
    across = metres(sides["south"], sides["west"], sides["north"], sides["east"])
    usual = statistics.median(trip.metres for trip in trips)
    # Short trips on a wide map would ask for millions of cells.
    size = max(usual / 60, across / 500)
    cell = rounded(size)
    step = rounded(1.5 * size / usual * statistics.median(trip.seconds for trip in trips))
    ports = "".join(
        f"\n    {json.dumps(name, ensure_ascii=False)}: {{lat: {port.lat}, lon: {port.lon}}}"
        for name, port in logbook.ports.items()
    )
    region = ", ".join(f"{side}: {degrees}" for side, degrees in sides.items())
    return f"""version: 1
description: A vessel that keeps to a learned pattern of life.
step: {step} s
steps: {rounded(1.5 * max(trip.seconds for trip in trips) / 60)} min

world:
  region: {{{region}}}
  cell: {cell} m
  land: none    # or `mask`, which is too coarse for a harbour; or a file of polygons
  ports:{ports}

targets:
  vessel:
    pattern: {{type: learned, file: pattern.json}}

searchers: {{}}
"""
