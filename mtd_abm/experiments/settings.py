"""The keys of a study file."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mtd_abm.core.files import File
from mtd_abm.core.settings import Named, Text, known_version
from mtd_abm.evaluation.effort import Effort

FORMAT_VERSION = 1


def _a_list(values: Any) -> Any:
    """Ranges and arrays will do from Python."""
    return values.tolist() if hasattr(values, "tolist") else values


Values = Annotated[list[Any], Field(min_length=1), BeforeValidator(_a_list)]


class StudySettings(Effort):
    """Cases to compare. Named cases, design rows and swept values combine in every way."""

    version: Annotated[Literal[1], known_version(FORMAT_VERSION)] = 1
    """The version of the file format."""
    description: Text = ""
    """The question that it answers."""
    scenario: Any
    """A scenario file, a bundled scenario's name, or a scenario's own keys."""
    shared: Annotated[Named[Any], Field(alias="set")] = Field(default_factory=dict)
    """Dotted paths and values that every case starts from."""
    cases: Named[Named[Any]] = Field(default_factory=dict)
    """For each name, dotted paths and their values."""
    design: File | None = None
    """A CSV table with dotted paths as headings, and a row for each case."""
    sweep: Named[Values] = Field(default_factory=dict)
    """Dotted paths, and a list of values for each."""
    compare_to: Any = None
    """A case's name, or swept paths and their values. By default, the first case."""
