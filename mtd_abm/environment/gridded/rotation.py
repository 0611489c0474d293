"""Which way a vector's x axis points on the map: east, or along the file's grid."""

import numpy as np

from mtd_abm.core.errors import InputError
from mtd_abm.environment.gridded.dataset import Variable, about
from mtd_abm.environment.gridded.grids import axis_of, dim_of, grid_of
from mtd_abm.environment.gridded.mesh import Complexes
from mtd_abm.environment.gridded.part import Part
from mtd_abm.environment.gridded.settings import Components
from mtd_abm.environment.gridded.vectors import stated_axes

_ALIGNED = np.radians(1)
"""A grid that is turned by less is as good as east and north."""


def x_axes(pair: tuple[Part, Part], given: Components | None) -> tuple[Components, list[Complexes]]:
    """How the parts are to be read, and a unit vector at each node of each part."""
    meshes = [part.located[1] for part in pair]
    east = [mesh.east for mesh in meshes]
    is_staggered = meshes[0].is_staggered_from(meshes[1])
    stated = {stated_axes(part.variable) for part in pair} - {None}
    # A model staggers its parts only along its own axes, whatever it calls them.
    if is_staggered or (not stated and _angle(pair[0].variable)):
        stated.add("along_grid")
    components = given or (stated.pop() if len(stated) == 1 else None)
    if components == "east_north":
        return components, east
    along = [_along_grid(part) for part in pair]
    turns = [np.abs(np.angle(x * e.conj())) for x, e in zip(along, east, strict=True)]
    turn = np.nan_to_num(np.concatenate(turns)).max()
    if turn < _ALIGNED:
        return "east_north", along if components else east
    if components is None:
        first, second = (part.variable for part in pair)
        raise InputError(
            f"{first.dataset.name}: its grid is turned by up to {np.degrees(turn):.0f}° here, "
            f"and it isn't clear whether '{first.name}' and '{second.name}' are east and north "
            "or along the grid; set 'components' to east_north or along_grid"
        )
    return components, along


def _along_grid(part: Part) -> Complexes:
    mesh = part.located[1]
    with about(part.variable.dataset):
        if angle := _angle(part.variable):
            return _by_angle(part, angle)
        if mesh.is_east_north:
            return mesh.east
        x = _by_nodes(part)
        return np.asarray(np.where(np.abs(x) > 0, np.exp(1j * np.angle(x)), np.nan))


def _angle(variable: Variable) -> Variable | None:
    """ROMS's angle from east to its x axis, anticlockwise."""
    angle = variable.dataset.variables.get("angle")
    return angle if angle and angle.is_numeric and len(angle.long_dims) == 2 else None


def _by_angle(part: Part, angle: Variable) -> Complexes:
    grid = grid_of(angle)
    window, mesh = part.meshes.of(angle, grid)
    values = grid.read(angle, window, {})
    radians = np.radians(values) if angle.text("units").lower().startswith("deg") else values
    x = mesh.filled(np.exp(1j * radians)) * mesh.east
    return np.asarray(x[mesh.nearest_to(part.located[1])])


def _by_nodes(part: Part) -> Complexes:
    """Along rising x, however the file is ordered; y is a quarter turn to its left."""
    variable, mesh = part.variable, part.located[1]
    steps = dict(zip(part.grid.dims, mesh.steps, strict=True))
    for role, turn in (("X", 1), ("Y", -1j)):
        if (axis := axis_of(variable, role)) and axis.long_dims[0] in steps:
            rise = np.nanmedian(np.diff(axis.read(axis.long_dims)))
            if rise:
                return np.asarray(steps[axis.long_dims[0]] * np.sign(rise) * turn)
    if (dim := dim_of(variable, "X")) in steps:
        return steps[dim]
    # Unnamed axes are taken to rise with their indices, which leaves one right-handed order.
    down, across = mesh.steps
    return across if np.nanmedian((down * across.conj()).imag) > 0 else down
