"""The keys that name a flow's files, and settle what those leave open."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from mtd_abm.core.files import File
from mtd_abm.core.settings import NUMERIC, Name, Settings

Medium = Literal["current", "wind"]
Components = Literal["east_north", "along_grid", "speed_from", "speed_towards"]


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


class FileSettings(Settings):
    file: (
        Annotated[
            tuple[File, ...],
            Field(min_length=1),
            BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
        ]
        | None
    ) = None
    """A CF NetCDF file, or a list of files that hold different times or different parts."""
    variables: tuple[Name, Name] | None = None
    """The names of the east and north parts, the x and y parts, or the speed and the direction."""
    components: Components | None = None
    """What the two variables are, in place of what the file says."""
    select: dict[Name, Annotated[float, NUMERIC] | Name] | None = None
    """The value to take of a level or another dimension, such as `{depth: 15}` or `{member: 3}`."""
    valid_time: Name | None = None
    """The name of the variable that says when the data hold."""
    steady: bool | None = None
    """Whether to use the file's one time for the whole drift."""
    units: Name | None = None
    """The unit of speed, such as `cm/s`, in place of what the file says."""
    missing_value: Annotated[float, NUMERIC] | None = None
    """A stored number that means no data, if the file doesn't declare it."""
    grid_file: File | None = None
    """A NetCDF file with the latitudes, longitudes and `angle` that the others lack."""
