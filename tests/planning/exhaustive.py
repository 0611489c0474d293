"""Small cases solved by trying everything, with dense matrices and none of the planner's code."""

import itertools

import numpy as np

from tests.helpers import drawing, is_legal_move, random_water, scenario, transit


def small_case(seed, steps=None, longest=5):
    rng = np.random.default_rng(seed)
    water, cells = random_water(rng, longest)

    def one_of(*choices):
        return choices[rng.integers(len(choices))]

    walk = {
        "type": "walk",
        "start": one_of("anywhere", cells[0]),
        "stay": one_of(0.2, 0.6),
        "moves": 4,
    }
    team = 1 + (seed % 4 == 0)
    sensor = one_of(
        {"type": "cell"}, {"type": "gaussian", "sigma": 0.7}, {"type": "disc", "range": 1}
    )
    searcher = {"moves": 4, "sensor": sensor | {"pd": one_of(0.3, 0.7, 1)}, "policy": "planner"}
    names = ["one", "two"][:team]
    return scenario(
        pattern=one_of(walk, walk, transit(cells[0], cells[1], depart=[1, 2])),
        world={"drawing": drawing(water)},
        steps=steps or (6 if team == 1 else 3),
        searchers={
            name: searcher | {"start": cell} for name, cell in zip(names, cells[::-1], strict=False)
        },
        commands={"hq": {"members": names, "tasking": "joint"}},
    )


def paths(world, start, steps, moves=4):
    found = [(tuple(start),)]
    for _ in range(steps):
        found = [
            (*path, cell)
            for path in found
            for cell in np.ndindex(world.size)
            if is_legal_move(world.water, path[-1], cell)
            and (moves == 8 or np.abs(np.subtract(cell, path[-1])).sum() <= 1)
        ]
    return found


def miss_table(case, name):
    """Indexed [searcher's cell index, target's cell index]."""
    sensor, cells = case.settings.searchers[name].sensor, np.argwhere(np.ones(case.world.size))
    distance = np.linalg.norm(cells[:, None] - cells[None], axis=2)
    return 1 - sensor.pd * sensor.falloff(distance) * (distance <= sensor.reach())


def all_plans(case):
    """The chance that each joint plan misses, indexed [plan, step, target's cell index]."""
    world, steps = case.world, case.settings.steps
    each = [
        miss_table(case, name)[
            [[world.index(cell) for cell in path[1:]] for path in paths(world, it.start, steps)]
        ]
        for name, it in case.settings.searchers.items()
    ]
    return np.array([np.prod(plan, axis=0) for plan in itertools.product(*each)])


def detections(case):
    """Indexed [plan, step]."""
    chain, misses = case.compiled.targets["boat"].pattern, all_plans(case)
    start, mass = chain.start(), np.zeros((len(misses), len(chain)))
    mass[:, start.states] = start.values
    found = []
    for step in range(case.settings.steps):
        mass = mass @ np.column_stack([chain.backward(it, step + 1) for it in np.eye(len(chain))])
        missed = np.where(chain.hidden, 1, misses[:, step, chain.cells])
        found.append((mass * (1 - missed)).sum(axis=1))
        mass *= missed
    return np.transpose(found)
