"""`study`, `replay` and `reproduce`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.output import output_folder
from mtd_abm.cli.simulate import EPISODE_FILES, save_episode
from mtd_abm.cli.terminal import say, table, working
from mtd_abm.core.errors import OUT_OF_MEMORY
from mtd_abm.core.words import counted

_MOST_ROWS = 40
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
StudyFolder = Annotated[
    Path | None,
    Option(metavar="DIR", help="Where to save, or resume. By default, results/ and the name."),
]


def study(
    name: Annotated[
        str, Argument(metavar="STUDY", help="A YAML file, or the name of a bundled study.")
    ],
    out: StudyFolder = None,
    method: Annotated[
        Literal["auto", "sample"] | None, Option(help="In place of the file's method.")
    ] = None,
    runs: options.Runs = None,
    within: options.Within = None,
    seed: Annotated[int | None, Option(metavar="N", help="In place of the file's seed.")] = None,
    workers: options.Workers = None,
    scheduler: Scheduler = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare cases, and write tables and a report. The same command again resumes."""
    from mtd_abm.output.reports.headlines import comparison_table, notices

    with working("checking cases") as progress:
        options.load_plugins(plugins)
        checked = mtd.Study.load(name, progress, method=method, runs=runs, within=within, seed=seed)
    with _resumable(), working("runs") as progress:
        result = mtd.study(checked, out, workers=workers, scheduler=scheduler, progress=progress)
    if as_json:
        tables = {"summary": result.summary_rows(), "comparisons": list(result.comparison_rows())}
        print(json.dumps({"folder": str(result.folder), "failed": result.failed, **tables}))
    else:
        say(
            f"{checked.name}: {checked.settings.description or counted(len(result.cases), 'cases')}"
        )
        overview = comparison_table(result, _MOST_ROWS, brief=True)
        table(overview.headings, overview.rows)
        saved = "See" if result.earlier_model else "Saved"
        say(f"\n{overview.note}\n{saved} {result.folder / 'report.html'}, summary.csv and more.")
    for notice in notices(result):
        print(notice, file=sys.stderr)
    raise Exit(1 if result.failed else 0)


def replay(
    folder: Annotated[Path, Argument(metavar="DIR", help="A study's folder.")],
    case: Annotated[
        str, Argument(help="The row's `case`; or its `case_number`, if no name is a number.")
    ],
    run: Annotated[int, Argument(min=0, help="The row's `run`.")],
    out: options.Out = None,
    plugins: options.Plugins = None,
    as_json: options.AsJson = False,
    force: options.Force = False,
) -> None:
    """Play one run of a study again, and save it as `run` would."""
    with working("replaying"):
        options.load_plugins(plugins)
        record = mtd.replay(folder, case, run)
    saved = save_episode(record, output_folder(out, f"replay-run-{run}", EPISODE_FILES, force))
    if as_json:
        print(json.dumps(record.to_dict() | {"saved": saved}))
    else:
        say(f"{record.name}, run {run}: {record.story()}.\nSaved {', '.join(saved)}")


def reproduce(
    out: StudyFolder = None,
    runs: Annotated[
        int | None, Option(min=20, metavar="N", help="In place of each study's, for a quick look.")
    ] = None,
    workers: options.Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run both papers' experiments, and write a report of each claim beside our result."""
    with _resumable(), working("studies") as progress:
        page = mtd.reproduce(
            out, runs=runs, workers=workers, scheduler=scheduler, progress=progress
        )
    say(f"Open {page}")


@contextmanager
def _resumable() -> Iterator[None]:
    advice = "The runs so far are kept, and the same command resumes."
    try:
        yield
    except KeyboardInterrupt:
        print(f"Stopped. {advice}", file=sys.stderr)
        raise
    except (OSError, MemoryError) as error:
        cause = OUT_OF_MEMORY if isinstance(error, MemoryError) else error
        raise OSError(f"{cause}. {advice}") from error
