"""How a searcher moves: where it can get to in a step, and its course through waypoints."""

import copy
import functools
import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from mtd_abm.core.arrays import Floats, Ints, Shared, read_only
from mtd_abm.core.errors import InputError
from mtd_abm.environment import travel
from mtd_abm.environment.course import Course
from mtd_abm.environment.grid import Moves, World
from mtd_abm.environment.patch import Box
from mtd_abm.environment.places import Cell, Point, cell_at

_SLACK = 1e-9


class Reach(NamedTuple):
    """Cells to choose from, by rising x and then y, and the box around them."""

    x: Ints
    y: Ints
    box: Box
    within_box: Ints
    """Each cell's flat index in a raster over the box."""

    @classmethod
    def of(cls, x: Ints, y: Ints) -> "Reach":
        box = Box(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)
        within_box = (x - box.west) * box.shape[1] + y - box.south
        return cls(read_only(np.array(x)), read_only(np.array(y)), box, read_only(within_box))

    def cell(self, index: int) -> Cell:
        return self.x.item(index), self.y.item(index)


class Kinematics(Shared):
    """Makes one move a step, as in the papers. Every kind keeps to the water."""

    cells_a_step = 1.0

    def __init__(self, world: World, moves: Moves = 8) -> None:
        self.world, self.moves = world, moves
        self.directions = world.directions(moves)
        self.steady = self
        """The kinematics that these came from by `at`, which know of all the weather to come."""
        self.openings: dict[Hashable, tuple[Cell, int]] = {}
        """Where and when it first makes for a target, by all that this depends on."""
        self._neighbourhood = functools.lru_cache(10_000)(self._find_neighbourhood)

    @staticmethod
    def make(world: World, speed: float | Literal["any"] | None, moves: Moves) -> "Kinematics":
        if speed is None:
            return Kinematics(world, moves)
        return Jumping(world) if speed == "any" else Cruising(world, speed, moves)

    def on(self, world: World) -> "Kinematics":
        """The same way of moving, on another map."""
        return Kinematics(world, self.moves)

    def at(self, step: int) -> "Kinematics":
        """These kinematics in one step, with hazards that move where they are then."""
        if not self.world.changing:
            return self
        kinematics = copy.copy(self)
        kinematics.world = self.world.at(step)
        return kinematics

    @functools.cached_property
    def calm(self) -> "Kinematics":
        """The same way of moving, heedless of hazards."""
        return self.on(self.world.calm)

    def reach(self, position: Point) -> Reach:
        """The cells that it can make for in one step, its own included."""
        return self._neighbourhood(cell_at(position))

    def steps_to(self, position: Point) -> Floats:
        """How many steps it needs to get to each cell; infinite where it can't."""
        return travel.count_moves(self.world.water, self.directions, *cell_at(position))

    def follow(self, position: Point, goals: Iterable[Cell]) -> Iterator[Course]:
        """The course of each step, making directly for that step's goal."""
        for goal in goals:
            yield (course := self.sail(position, [goal], direct=True))
            position = course.points[-1]

    def can_get(self, start: Cell, goal: Cell) -> bool:
        return self.world.connected(start, goal)

    def check_route(self, start: Cell, goal: Cell) -> None:
        if not self.can_get(start, goal):
            raise InputError(f"no route by water leads from {list(start)} to {list(goal)}")

    def sail(
        self,
        position: Point,
        waypoints: Sequence[Point],
        direct: bool = False,
        due: Sequence[float] = (),
    ) -> Course:
        """Go through the waypoints in order, as far as one step allows.

        A `direct` course takes any straight line that is clear of land, through hazards too. With a
        speed, it slows down so as not to reach a waypoint before it is `due`, in steps from now.
        """
        here, passed = cell_at(position), 0
        while passed < len(waypoints) and cell_at(waypoints[passed]) == here:
            passed += 1
        if passed == len(waypoints):
            return Course((position,), None, passed)
        goal = cell_at(waypoints[passed])
        if self._one_move(here, goal):
            return Course((here, goal), None, passed + 1)
        self.check_route(here, goal)
        field = self.world.travel_cost(goal)
        return Course(
            (here, travel.downhill(self.world.water, self.directions, field, *here)), None, passed
        )

    def _one_move(self, here: Cell, goal: Cell) -> bool:
        dx, dy = goal[0] - here[0], goal[1] - here[1]
        if abs(dx) > 1 or abs(dy) > 1 or (dx and dy and len(self.directions) < 8):
            return False
        return travel.can_move(self.world.water, *here, dx, dy)

    def _find_neighbourhood(self, here: Cell) -> Reach:
        around = [(here[0] + dx, here[1] + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        return Reach.of(*np.array([cell for cell in around if self._one_move(here, cell)]).T)


class Jumping(Kinematics):
    """Appears at any cell on the water, one waypoint a step."""

    def __init__(self, world: World) -> None:
        super().__init__(world)
        self._everywhere = Reach.of(*np.nonzero(world.water))

    def on(self, world: World) -> Kinematics:
        return Jumping(world)

    def reach(self, position: Point) -> Reach:
        return self._everywhere

    def steps_to(self, position: Point) -> Floats:
        return np.where(self.world.water, 1.0, np.inf)

    def can_get(self, start: Cell, goal: Cell) -> bool:
        return True

    def sail(
        self,
        position: Point,
        waypoints: Sequence[Point],
        direct: bool = False,
        due: Sequence[float] = (),
    ) -> Course:
        return Course((waypoints[0],), None, 1) if waypoints else Course((position,))


class Cruising(Kinematics):
    """Covers up to `speed` cells a step, on any heading, and needn't stop on a cell's centre."""

    def __init__(self, world: World, speed: float, moves: Moves) -> None:
        super().__init__(world, moves)
        self.speed = self.cells_a_step = speed
        self.any_angle = moves == 8

    def on(self, world: World) -> Kinematics:
        return Cruising(world, self.speed, self.moves)

    def reach(self, position: Point) -> Reach:
        """Its neighbours, and cells in clear view up to a step away, rounded up to a whole cell.

        Without the rounding it would stop short at a cell's centre, and never keep up its speed.
        """
        world, (x, y) = self.world, cell_at(position)
        box = Box(x, y, x + 1, y + 1).grown(math.ceil(self.speed) + 1, world.size)
        cells = np.mgrid[box.west : box.east, box.south : box.north].reshape(2, -1).T
        offsets = cells - position
        distance = np.hypot(*offsets.T) if self.any_angle else np.abs(offsets).sum(axis=1)
        near = cells[distance < self.speed + 1 - _SLACK]
        starts = np.full(near.shape, position, dtype=float)
        near = near[travel.clear_lines(world.water, world.cost, starts, near.astype(float))]
        neighbours = super().reach(position)
        indices = np.union1d(near @ (world.height, 1), neighbours.x * world.height + neighbours.y)
        return Reach.of(*np.divmod(indices, world.height))

    def steps_to(self, position: Point) -> Floats:
        if not self.any_angle:
            return super().steps_to(position) / self.speed
        water = self.world.water
        return travel.least_cost(water, np.ones(water.shape), cell_at(position)) / self.speed

    def sail(
        self,
        position: Point,
        waypoints: Sequence[Point],
        direct: bool = False,
        due: Sequence[float] = (),
    ) -> Course:
        points, times, passed = [position], [0.0], 0
        while passed < len(waypoints):
            here, goal, clock = points[-1], waypoints[passed], times[-1]
            spare = due[passed] - clock if passed < len(due) else 0.0
            if here == goal and spare <= _SLACK:
                passed += 1
                continue
            if clock >= 1 - _SLACK or (here == goal and clock + spare >= 1 - _SLACK):
                break
            turn = goal
            if here != goal and not (direct and self._may_sail(here, goal)):
                turn = self._next_turn(here, goal, (1 - clock) * self.speed)
            takes = max(math.dist(here, turn) / self.speed, spare * (turn == goal))
            if takes > 1 - clock + _SLACK:
                (x, y), share = here, (1 - clock) / takes
                turn = x + share * (turn[0] - x), y + share * (turn[1] - y)
            points.append(turn)
            times.append(min(clock + takes, 1.0))
        return Course(tuple(points), self.speed, passed, tuple(times) if len(due) else ())

    def _may_sail(self, here: Point, goal: Point) -> bool:
        allowed = self.any_angle or here[0] == goal[0] or here[1] == goal[1]
        return allowed and self.world.clear(here, goal)

    def _next_turn(self, here: Point, goal: Point, left: float) -> Point:
        world, length, end = self.world, math.dist(here, goal), cell_at(goal)
        if here == end or (self.any_angle and cell_at(here) == end):
            return goal
        if self.any_angle:
            # Nothing beats a line through the cheapest water. A short one needs no detour either,
            # unless something dearer than both of its ends lies between them.
            fair = world.least_cost
            if length < left + 1:
                fair = max(world.cost[cell_at(here)], world.cost[end])
            if world.line_cost(here, goal) <= length * fair + _SLACK:
                return goal
        self.check_route(cell_at(here), end)
        field, (x, y) = world.travel_cost(end), map(float, here)
        return travel.next_turn(
            world.water, world.cost, self.directions, field, x, y, self.any_angle
        )
