"""How targets move. Every motion builds a chain on the papers' grid, or an ensemble of tracks."""

from mtd_abm.motion.base import Motion
from mtd_abm.motion.chains.chain import Chain
from mtd_abm.motion.chains.legs import Leg
from mtd_abm.motion.drift import Drift
from mtd_abm.motion.dynamics import Dynamics
from mtd_abm.motion.learned import Learned
from mtd_abm.motion.mass import Mass
from mtd_abm.motion.matrix import Matrix
from mtd_abm.motion.recorded import Recorded
from mtd_abm.motion.station import Station
from mtd_abm.motion.tracks.ensemble import Ensemble, Voyage
from mtd_abm.motion.tracks.tracks import Tracks
from mtd_abm.motion.transit import Transit
from mtd_abm.motion.walk import Walk

__all__ = [
    "Chain",
    "Drift",
    "Dynamics",
    "Ensemble",
    "Learned",
    "Leg",
    "Mass",
    "Matrix",
    "Motion",
    "Recorded",
    "Station",
    "Tracks",
    "Transit",
    "Voyage",
    "Walk",
]
