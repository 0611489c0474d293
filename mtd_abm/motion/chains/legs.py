"""A leg: one mode of a motion, given as moves between cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from mtd_abm.core.arrays import Floats, Ints
from mtd_abm.core.errors import InputError
from mtd_abm.environment.grid import World
from mtd_abm.environment.places import Places
from mtd_abm.environment.travel import clear_lines

ANYWHERE = "anywhere"
_AT_A_TIME = 2**20


class Start(NamedTuple):
    cells: Ints
    chances: Floats

    @classmethod
    def at(cls, world: World, places: Places) -> "Start":
        """A place, weights over ports, or `anywhere`: every cell of water alike."""
        if places == ANYWHERE and ANYWHERE not in world.ports:
            cells = np.flatnonzero(world.water)
            return cls(cells, np.full(len(cells), 1 / len(cells)))
        options = world.options(places)
        cells = np.array([world.index(option.cell) for option in options])
        return cls(cells, np.array([option.chance for option in options]))


@dataclass(frozen=True)
class Leg:
    """Move k goes from cell `sources[k]` to `targets[k]` with chance `chances[k]`.

    Cells are indices, x * height + y. The chances out of each cell sum to 1, and a cell with no
    moves listed holds the target for good.

    Args:
        sources: The cell that each move leaves.
        targets: The cell that each move reaches.
        chances: The chance of each move.
        start: Where the target may start, and with what chances.
        weight: How likely this leg is, relative to the motion's others.
        ends: Cells where the target arrives, and is then gone.
        destination: The name of the place that it leads to, if any.
        traffic: The share of targets that make each move, if it is known.
        then: Where the target goes on from `ends`, in place of arriving. It has to start in them
            all.
        pace: Its speed, as a multiple of the motion's, if that has one.
        departures: The relative chance of leaving in each step from 0, if not the motion's
            `depart`.
        cells: For a way that depends on more than the cell: the cell of each of the leg's own
            states. Sources, targets, the start and the ends are then numbers of those states.
    """

    sources: Ints
    targets: Ints
    chances: Floats
    start: Start
    weight: float = 1.0
    ends: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    destination: str | None = None
    traffic: Floats | None = None
    then: "Leg | None" = None
    pace: float = 1.0
    departures: Floats | None = None
    cells: Ints | None = None

    @classmethod
    def from_headings(
        cls, world: World, headings: Mapping[tuple[int, int], float | Floats], start: Places | Start
    ) -> Self:
        """Give each move (dx, dy) a chance, or a raster of chances. Otherwise the target stays.

        It also stays when land or the edge is in the way.
        """
        cells = np.flatnonzero(world.water).astype(np.int32)
        for dx, dy in headings:
            if dx not in (-1, 0, 1) or dy not in (-1, 0, 1):
                raise InputError(f"({dx}, {dy}) is no move to a neighbour; use 'speed' to go fast")
        chances = np.zeros((len(cells), len(headings) + 1))
        for column, (move, chance) in enumerate(headings.items()):
            chances[:, column] = (world.open_towards(*move) * chance).ravel()[cells]
        rest = 1 - sum(chances.T)
        chances[:, -1] = np.where(np.abs(rest) < 1e-12, 0, rest)
        used = chances != 0
        chances = chances[used]
        shifts = np.array([*(dx * world.height + dy for dx, dy in headings), 0], np.int32)
        sources: Any = np.repeat(cells, used.sum(axis=1))
        start = start if isinstance(start, Start) else Start.at(world, start)
        return cls(sources, sources + np.broadcast_to(shifts, used.shape)[used], chances, start)

    def parts(self) -> Iterator[slice]:
        """Its moves, a share at a time, to keep down the memory that working on them takes."""
        return (slice(k, k + _AT_A_TIME) for k in range(0, len(self.sources), _AT_A_TIME))

    def cells_of(self, states: Ints) -> Ints:
        return states if self.cells is None else self.cells[states]

    def check(self, world: World) -> None:
        """Refuse chances that aren't chances, and moves onto or over land."""
        for cells in map(self.cells_of, (self.sources, self.targets, self.start.cells, self.ends)):
            if cells.size and not 0 <= cells.min() <= cells.max() < world.water.size:
                raise InputError("a move or a start is off the map")
            if not (wet := world.water.ravel()[cells]).all():
                raise InputError(f"{list(world.cell(cells[wet.argmin()]))} is on land")
        for chances in (self.chances, self.start.chances):
            if not np.all(np.isfinite(chances) & (chances >= 0)):
                raise InputError("chances should be 0 or more, and sum to 1 for each cell")
        totals = np.zeros(self.sources.max(initial=0) + 1)
        np.add.at(totals, self.sources, self.chances)
        for part in self.parts():
            self._check_moves(world, self.sources[part], self.targets[part], totals)

    def _check_moves(self, world: World, sources: Ints, targets: Ints, totals: Floats) -> None:
        if (wrong := np.abs(totals[sources] - 1) > 1e-9).any():
            cell = list(world.cell(self.cells_of(sources)[wrong.argmax()]))
            total = totals[sources[wrong.argmax()]]
            raise InputError(f"the chances of the moves from {cell} sum to {total:.6g}, not 1")
        starts, ends = (
            np.column_stack(np.divmod(cells, world.height)).astype(float)
            for cells in map(self.cells_of, (sources, targets))
        )
        if not (clear := clear_lines(world.water, world.cost, starts, ends)).all():
            start, end = (points[clear.argmin()].astype(int).tolist() for points in (starts, ends))
            raise InputError(f"the move from {start} to {end} crosses land or cuts a corner")
