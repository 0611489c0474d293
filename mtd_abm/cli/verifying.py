"""`verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import mtd_abm as mtd
from mtd_abm.cli import options
from mtd_abm.cli.terminal import say, working
from mtd_abm.core.errors import InputError


def verify(
    name: Annotated[
        str, Argument(metavar="FILE", help="A Python file of parts, or a scenario that uses some.")
    ],
    changes: options.Changes = None,
    plugins: options.Plugins = None,
) -> None:
    """Test that your own policies, sensors, motions and biases keep their contract."""
    if Path(name).suffix.lower() != ".py":
        with working("verifying"):
            mtd.verify(scenario := options.load_scenario(name, changes, plugins))
        say(f"Every part of {scenario.name} keeps its contract.")
        return
    from mtd_abm.scenario.schema import KINDS

    if changes:
        raise InputError("--set is for a scenario: `mtd-abm verify SCENARIO --plugin FILE`")
    with working("loading"):
        options.load_plugins(plugins)
        before = {part for kind in KINDS for part in kind.registered().values()}
        mtd.load_plugin(name)
    parts = [part for kind in KINDS for part in kind.registered().values() if part not in before]
    if not parts:
        raise InputError(f'{name} registers no part; give each class a name="..."')
    for part in parts:
        with working("verifying"):
            mtd.verify(part)
        hint = " It is always sampled, until it says whether it `reacts` and is `random`."
        say(f"The {part.kind} '{part.name}' keeps its contract.{hint * (not part.declared())}")
