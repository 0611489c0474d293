"""The command line: thin commands over the Python API.

Commands import what they need when they run, so that `--help` answers at once.
"""

import sys

import typer

import mtd_abm as mtd
from mtd_abm.cli import authoring, learning, plan, simulate, studies, verifying, viewing
from mtd_abm.core.errors import OUT_OF_MEMORY, InputError, PartError
from mtd_abm.core.process import collect_less_often

app = typer.Typer(
    help="Simulate the search for a moving target. With no command, run a demonstration.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(simulate.run)
app.command("evaluate")(simulate.evaluate)
app.command("view")(viewing.view)
app.command("app")(viewing.app)
app.command("plan")(plan.plan)
app.command("study")(studies.study)
app.command("replay")(studies.replay)
app.command("reproduce")(studies.reproduce)
app.command("learn")(learning.learn)
app.command("list")(authoring.list_all)
app.command("new")(authoring.new)
app.command("check")(authoring.check)
app.command("verify")(verifying.verify)
app.command("schema")(authoring.schema)


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: bool = typer.Option(False, "--version", help="Print the version."),
) -> None:
    if version:
        print(mtd.__version__)
        raise typer.Exit
    if context.invoked_subcommand is None:
        simulate.demonstrate()


def main(arguments: list[str] | None = None) -> None:
    """Exit with 2 for bad input, and with 1 for a failure along the way."""
    collect_less_often()
    try:
        app(arguments, prog_name="mtd-abm")
    except (InputError, PartError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except MemoryError:
        print(f"error: {OUT_OF_MEMORY}", file=sys.stderr)
        sys.exit(1)
