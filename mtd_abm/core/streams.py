"""Random streams, one for each source of chance.

A stream depends only on the seed, the run, and the names of its agent and purpose. So adding an
agent disturbs no other, and cases that are compared share their random numbers.
"""

import hashlib
import json

import numpy as np
from numpy.random import Generator

from mtd_abm.core.arrays import Floats, compiled
from mtd_abm.core.errors import InputError


class Streams:
    def __init__(self, seed: int, run: int = 0, *family: str) -> None:
        """Streams of another `family` are independent of these."""
        if not all(isinstance(number, int | np.integer) and number >= 0 for number in (seed, run)):
            raise InputError("a seed or a run's number should be a whole number, 0 or more")
        self.seed = int(seed)
        self.run = int(run)
        self._family = family
        self._open: dict[tuple[str, ...], Generator] = {}

    def __getitem__(self, key: tuple[str, ...]) -> Generator:
        if key not in self._open:
            self._open[key] = self.afresh(*key)
        return self._open[key]

    def peek(self, *key: str) -> float:
        """The uniform draw that a stream will give next."""
        bits = self[key].bit_generator
        state, draw = bits.state, self[key].random()
        bits.state = state
        return draw

    def afresh(self, *key: str) -> Generator:
        """A stream from its beginning, however much of it has been used."""
        text = json.dumps([self.seed, self.run, *self._family, *key])
        return np.random.default_rng(np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u4"))


@compiled
def pick(weights: Floats, uniform: float) -> int:
    """The index that a uniform draw from [0, 1) selects. Never one whose weight is zero."""
    left, chosen = uniform * weights.sum(), 0
    for index in range(len(weights)):
        if weights[index] > 0:
            left, chosen = left - weights[index], index
            if left < 0:
                break
    return chosen
