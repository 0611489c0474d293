"""The few discrete draws that steer searchers, such as a start port. They can be listed."""

from collections.abc import Sequence

import numpy as np

from mtd_abm.core.arrays import Floats
from mtd_abm.core.streams import Streams, pick


class RandomStreams(Streams):
    def __init__(self, seed: int, run: int = 0, *family: str) -> None:
        super().__init__(seed, run, *family)
        self._shared: dict[str, int] = {}
        self._tracks: dict[str, int] = {}

    def track(self, vessel: str) -> int:
        """The number that sensors give to a vessel's contacts."""
        if vessel not in self._tracks:
            self._tracks[vessel] = int(self[vessel, "track"].integers(2**48))
        return self._tracks[vessel]

    def shared(self, chances: Floats, key: str) -> int:
        """One draw for an episode, however many ask for it."""
        if key not in self._shared:
            self._shared[key] = self.choose(chances, "shared", key, "")
        return self._shared[key]

    def choose(self, chances: Floats, *key: str) -> int:
        return 0 if len(chances) == 1 else pick(chances, self[key].random())


class Branch(RandomStreams):
    """One way that the discrete draws can fall. It follows a script, then takes first options."""

    def __init__(self, script: Sequence[int], number: int) -> None:
        super().__init__(seed=0, run=number)
        self._script = script
        self._taken: list[int] = []
        self.chance = 1.0
        self.alternatives: list[tuple[int, ...]] = []
        """The scripts of the branches that part from this one after its own script ends."""

    def choose(self, chances: Floats, *key: str) -> int:
        if len(self._taken) < len(self._script):
            choice = self._script[len(self._taken)]
        else:
            choice, *others = np.flatnonzero(chances).tolist()
            self.alternatives += [(*self._taken, other) for other in others]
        self._taken.append(choice)
        self.chance *= float(chances[choice] / chances.sum())
        return choice
