"""What a learning agent is shown: numbers worked out from its view, and from nothing else."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from mtd_abm.behaviours import View
from mtd_abm.core.arrays import Floats
from mtd_abm.environment.patch import Patch
from mtd_abm.environment.places import Point

Vector = NDArray[np.float32]

_NEAR, _MAP = 7, 8
_SOON = 6
"""The steps that a forecast covers, this one included."""
_SHAPES = {
    "position": (2,),
    "time": (1,),
    "fuel": (1,),
    "alerted": (1,),
    "goal": (3,),
    "sighting": (3,),
    "water": (_NEAR, _NEAR),
    "near": (_NEAR, _NEAR),
    "near_soon": (_NEAR, _NEAR),
    "map": (_MAP, _MAP),
    "map_soon": (_MAP, _MAP),
}
_STARTS = [0, *itertools.accumulate(map(math.prod, _SHAPES.values()))]
OBSERVATION_SIZE = _STARTS[-1]


def observe(view: View) -> Vector:
    """An agent's own state and beliefs, as `OBSERVATION_SIZE` numbers from -1 to 1.

    The size is the same on every map and for both sides. `unpack` names the pieces.

    Args:
        view: All that the agent knows.
    """
    (x, y), (width, height) = view.position, view.world.size
    # A block is a step's travel, so that each heading leads to the middle one's neighbour.
    block = max(view.kinematics.cells_a_step, 1.0)
    edges = block * (np.arange(_NEAR + 1) - _NEAR / 2)
    columns, rows = _shares(x + edges, width), _shares(y + edges, height)
    strips = np.arange(_MAP + 1) / _MAP
    map_columns, map_rows = (_shares(strips * cells - 0.5, cells) for cells in (width, height))
    now, soon = _forecasts(view)
    seen = (contact.cell for contact in view.sightings)
    pieces = {
        "position": [(x + 0.5) / width, (y + 0.5) / height],
        "time": [(view.step - 1) / view.last_step],
        "fuel": [view.fuel.left / view.fuel.endurance if view.fuel else 1.0],
        "alerted": [view.alerted],
        "goal": _way_to(view, view.goal),
        "sighting": _way_to(
            view, min(seen, key=lambda cell: math.dist(cell, view.position), default=None)
        ),
        "water": columns @ view.world.water @ rows.T / block**2,
        "near": columns @ now @ rows.T,
        "near_soon": columns @ soon @ rows.T,
        "map": map_columns @ now @ map_rows.T,
        "map_soon": map_columns @ soon @ map_rows.T,
    }
    numbers = np.concatenate([np.ravel(pieces[name]) for name in _SHAPES])
    return np.asarray(numbers.clip(-1, 1), np.float32)


def unpack(observation: Vector) -> dict[str, Vector]:
    """The pieces of an observation by name. Pictures are indexed [x, y], from the south-west.

    Args:
        observation: One that `observe` gave.
    """
    return {
        name: observation[start:end].reshape(shape)
        for (name, shape), (start, end) in zip(
            _SHAPES.items(), itertools.pairwise(_STARTS), strict=True
        )
    }


def _forecasts(view: View) -> tuple[Floats, Floats]:
    """The chance of each cell in this step, and on average over the next few."""
    # Not `view.expected`: that would change with whether a node is tasking jointly.
    prospects, sector, subjects = view.prospects(), view.sector, max(len(view.beliefs), 1)
    pictures = []
    for steps in (1, _SOON):
        total = Patch(0, 0, np.zeros(view.world.size))
        for estimate in prospects:
            estimate.dynamics.add_forecast(estimate.mass, total, view.step, float(steps))
        if sector:
            total.multiply(sector)
        pictures.append(total.values / (steps * subjects))
    return pictures[0], pictures[1]


def _shares(edges: Floats, cells: int) -> Floats:
    """How much of each cell along an axis lies between each pair of edges."""
    below = np.minimum(np.maximum(edges[:, None] + 0.5 - np.arange(cells), 0), 1)
    return np.asarray(below[1:] - below[:-1])


def _way_to(view: View, point: Point | None) -> list[float]:
    if point is None:
        return [0.0, 0.0, 0.0]
    (x, y), longest = view.position, max(view.world.size)
    return [1.0, (point[0] - x) / longest, (point[1] - y) / longest]
