"""The line paper's Table 5. Its Table 4 gives the same means, cut to one decimal."""

import math
from typing import NamedTuple

EPISODES = 1000


class Published(NamedTuple):
    mean: float
    deviation: float
    seconds: float

    @property
    def standard_error(self) -> float:
        return self.deviation / math.sqrt(EPISODES)


TABLE_5 = {
    (10, "greedy"): Published(7.750, 7.198, 0.078),
    (10, "bps"): Published(9.324, 8.569, 1.146),
    (10, "epsilon_greedy"): Published(7.962, 6.834, 0.082),
    (10, "random"): Published(10.637, 9.923, 0.087),
    (20, "greedy"): Published(15.603, 14.207, 0.158),
    (20, "bps"): Published(18.678, 17.619, 0.293),
    (20, "epsilon_greedy"): Published(15.836, 15.857, 0.167),
    (20, "random"): Published(19.974, 19.531, 0.161),
    (30, "greedy"): Published(23.794, 22.876, 0.243),
    (30, "bps"): Published(28.639, 27.796, 0.463),
    (30, "epsilon_greedy"): Published(23.410, 22.420, 0.251),
    (30, "random"): Published(31.066, 31.157, 0.252),
    (40, "greedy"): Published(30.484, 28.563, 0.334),
    (40, "bps"): Published(37.793, 34.202, 0.600),
    (40, "epsilon_greedy"): Published(30.847, 28.217, 0.322),
    (40, "random"): Published(39.013, 38.739, 0.317),
}
