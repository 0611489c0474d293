"""Where commands save. Nothing that a user already has is overwritten unasked."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from mtd_abm.cli.terminal import say
from mtd_abm.core.errors import InputError


def _refuse_to_overwrite(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder")
    if not force and (path.exists() or path.is_symlink()):
        raise InputError(f"{path} already exists. Choose another place, or add --force.")


if TYPE_CHECKING:
    from mtd_abm.scenario import Scenario


def output_folder(chosen: Path | None, name: str, files: list[str], force: bool) -> Path:
    """The chosen folder if these files can be written there, or else a new one in results/."""
    try:
        if chosen is None:
            return _fresh_folder(Path("results"), name)
        for file in files:
            _refuse_to_overwrite(chosen / file, force)
        chosen.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"can't save in {error.filename}: {error.strerror}") from error
    return chosen


def output_file(path: Path, force: bool) -> Path:
    return output_folder(path.parent, "", [path.name], force) / path.name


def _fresh_folder(parent: Path, name: str) -> Path:
    parent.mkdir(exist_ok=True)
    numbers = itertools.count(2)
    folder = parent / name
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = parent / f"{name}-{next(numbers)}"
        else:
            return folder


def say_what_was_searched(scenario: "Scenario", p_detect: float) -> None:
    if searched := scenario.already_searched:
        used = sum(searched.values()) / len(searched)
        say(
            f"The searches already flown had a chance of {used:.1%}. "
            "These figures are for what they "
            f"left; with them, the chance of detection comes to {used + (1 - used) * p_detect:.1%}."
        )
