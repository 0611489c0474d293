"""`verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.terminal import say, working
from mtd_abm.core.errors import InputError

if TYPE_CHECKING:
    from mtd_abm.core.parts import Part


def verify(
    name: Annotated[
        str, Argument(metavar="FILE", help="A Python file of parts, or a scenario that uses some.")
    ],
    changes: options.Changes = None,
    plugins: options.Plugins = None,
) -> None:
    """Test that your own components keep their contract."""
    if Path(name).suffix.lower() == ".py":
        if changes:
            raise InputError("--set is for a scenario: `mtd-abm verify SCENARIO --plugin FILE`")
        _verify_file(Path(name), plugins)
        return
    with working("verifying"):
        parts = _parts_in(plugins or [])
        mtd.verify(scenario := options.load_scenario(name, changes, None))
    say(f"Every part of {scenario.name} keeps its contract.")
    for part in parts:
        if not any(type(used) is part for used in scenario.parts):
            say(f"The {part.kind} '{part.name}' wasn't tried: the scenario doesn't use it.")


def _verify_file(file: Path, plugins: list[Path] | None) -> None:
    with working("loading"):
        options.load_plugins(plugins)
        parts = _parts_in([file])
    if not parts:
        raise InputError(f'{file} registers no part; give each class a name="..."')
    for part in parts:
        with working("verifying"):
            mtd.verify(part)
        hint = " It is always sampled, until it says whether it `reacts` and is `random`."
        say(f"The {part.kind} '{part.name}' keeps its contract.{hint * (not part.declared())}")


def _parts_in(files: list[Path]) -> list[type["Part"]]:
    from mtd_abm.scenario.schema import KINDS

    before = {part for kind in KINDS for part in kind.registered().values()}
    options.load_plugins(files)
    return [part for kind in KINDS for part in kind.registered().values() if part not in before]
