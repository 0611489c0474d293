"""Learning agents: a PettingZoo environment, and the way back to an ordinary policy.

Only `parallel_env` needs the `rl` extra. A trained policy runs without it.
"""

from mtd_abm.rl.actions import ACTIONS, HEADINGS, act
from mtd_abm.rl.making import parallel_env
from mtd_abm.rl.observations import OBSERVATION_SIZE, observe, unpack
from mtd_abm.rl.policy import TrainedPolicy, deployment
from mtd_abm.rl.rewards import reward

__all__ = [
    "ACTIONS",
    "HEADINGS",
    "OBSERVATION_SIZE",
    "TrainedPolicy",
    "act",
    "deployment",
    "observe",
    "parallel_env",
    "reward",
    "unpack",
]
