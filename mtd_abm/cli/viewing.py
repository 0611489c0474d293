"""`view` and `app`."""

import sys
import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_file, output_folder
from mtd_abm.cli.terminal import say, working
from mtd_abm.core.errors import InputError

Opens = Annotated[
    bool | None,
    Option("--open/--no-open", help="Whether to open a browser. By default, if run in a terminal."),
]


def view(
    source: Annotated[
        Path, Argument(metavar="RECORD", help="A record.npz or its folder; or a study's folder.")
    ],
    case: Annotated[
        str | None,
        Argument(
            help="Of a study: the row's `case`; or its `case_number`, if no name is a number."
        ),
    ] = None,
    run: Annotated[int, Argument(min=0, help="Of a study: the row's `run`.")] = 0,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="A page (.html), picture (.png .svg .pdf), film (.gif .mp4), "
            "tracks (.csv .gpx .geojson) or beliefs (.nc).",
        ),
    ] = None,
    step: Annotated[
        int | None, Option(metavar="N", help="Picture this step, or end a film there.")
    ] = None,
    belief: Annotated[str | None, Option(metavar="AGENT", help="Whose belief to picture.")] = None,
    truth: Annotated[bool, Option(help="Whether a picture or film shows the other side.")] = True,
    opens: Opens = None,
    plugins: options.Plugins = None,
    force: options.Force = False,
) -> None:
    """Watch a saved episode or a run of a study, or save it in another form."""
    with working("frames") as progress:
        options.load_plugins(plugins)
        record = _record(source, case, run)
        path = (
            output_file(out, force)
            if out
            else output_folder(None, "view", [], force) / "replay.html"
        )
        mtd.export(
            record, path, step=step, belief=belief, truth=truth, overwrite=True, progress=progress
        )
    say(f"{record.name}: {record.story()}.\nSaved {path}")
    _open(path.resolve().as_uri(), False if out and opens is None else opens)


def app(
    name: options.ScenarioName = "three-ports",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="N", help="By default, any free one.")
    ] = 0,
    opens: Opens = None,
    plugins: options.Plugins = None,
) -> None:
    """Edit a scenario in a browser, and see at once what each change does."""
    from mtd_abm.output.web.server import serve

    def ready(address: str) -> None:
        say(f"The console is at {address}\nPress Ctrl-C to stop it.")
        _open(address, opens)

    options.load_plugins(plugins)
    serve(name, port, ready, plugins or ())


def _record(source: Path, case: str | None, run: int) -> "mtd.Record":
    if (source / "manifest.json").is_file():
        if case is None:
            raise InputError(
                f"{source} is a study; name a case and a run, as in `mtd-abm view {source} CASE 0`"
            )
        return mtd.replay(source, case, run)
    if case is not None:
        raise InputError(f"{source} isn't a study's folder, so it has no case '{case}'")
    if source.suffix.lower() in (".yaml", ".yml"):
        raise InputError(f"{source} isn't a record; `mtd-abm run {source}` makes one")
    return mtd.Record.load(source / "record.npz" if source.is_dir() else source)


def _open(address: str, wanted: bool | None) -> None:
    if sys.stdout.isatty() if wanted is None else wanted:
        webbrowser.open(address)
