"""Scrambled Sobol points. They fill a cube more evenly than random ones, and are as unbiased.

SciPy has them too, but importing `scipy.stats` takes longer than most evaluations do.
"""

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats, Ints, compiled

_POLYNOMIALS = (
    (0, (1,)),
    (1, (1, 3)),
    (1, (1, 3, 1)),
    (2, (1, 1, 1)),
    (1, (1, 1, 3, 3)),
    (4, (1, 3, 5, 13)),
    (2, (1, 1, 5, 5, 17)),
)
"""From the second dimension on: the coefficients and first numbers of Joe and Kuo (2008)."""
DIMENSIONS = len(_POLYNOMIALS) + 1
_BITS = 30


def sobol_points(count: int, rng: Generator) -> Floats:
    """[point, dimension], strictly between 0 and 1. Each `rng` gives an independent scramble."""
    return _scrambled(_DIRECTIONS, count, rng.integers(2**_BITS, size=DIMENSIONS))


def _directions() -> Ints:
    """[dimension, bit], with the most significant digit in the lowest bit."""
    rows = [[1] * _BITS]
    for coefficients, first in _POLYNOMIALS:
        degree, numbers = len(first), list(first)
        while len(numbers) < _BITS:
            number = numbers[-degree] ^ (numbers[-degree] << degree)
            for back in range(1, degree):
                number ^= (coefficients >> (degree - 1 - back) & 1) * (numbers[-back] << back)
            numbers.append(number)
        rows.append(numbers)
    return np.array(
        [[int(f"{number:0{bit + 1}b}"[::-1], 2) for bit, number in enumerate(row)] for row in rows]
    )


_DIRECTIONS = _directions()


@compiled
def _scrambled(directions: Ints, count: int, seeds: Ints) -> Floats:
    """Owen's scramble, by a hash in which each digit depends only on those before it."""
    points, mask = np.empty((count, len(seeds))), 2**_BITS - 1
    for dimension in range(len(seeds)):
        digits, seed = 0, seeds[dimension]
        for number in range(count):
            mixed = (digits + seed) & mask
            mixed = (mixed * (seed >> 12 | 1)) & mask
            for even in (0x2C50B47C, 0x382F1E52, 0x07AFE638, 0x0D22F6E6):
                mixed = ((mixed ^ (mixed * even)) + (seed >> 7)) & mask
            value = 0
            for bit in range(_BITS):
                value = value << 1 | (mixed >> bit & 1)
            points[number, dimension] = (value + 0.5) / 2**_BITS
            changed = 0
            while number >> changed & 1:
                changed += 1
            digits ^= directions[dimension, changed]
    return points
