"""Figures of the user's own."""

import math
from abc import abstractmethod
from typing import Any, ClassVar

from mtd_abm.core.parts import Part


class Metric(Part):
    """Turns an episode into a number. Its figure is the mean over the runs, with an interval."""

    kind: ClassVar[str] = "metric"
    bounds: ClassVar[tuple[float, float]] = (-math.inf, math.inf)
    """The least and the most that it can be. With (0, 1), it is shown as a chance."""

    def watch(self, model: Any, memory: dict[str, Any]) -> None:
        """Note something at the end of each step, in `memory`. Change nothing in the model."""

    @abstractmethod
    def measure(self, model: Any, memory: dict[str, Any]) -> float | None:
        """The number for an episode that has ended. None leaves that episode out of the mean.

        Args:
            model: The `SearchModel`, with all of the truth.
            memory: What `watch` has noted in this episode.
        """

    def why_sampled(self) -> str | None:
        return f"{self.title()} looks at whole episodes"
