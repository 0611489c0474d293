"""What a searcher can see, and what one step of looking amounts to."""

from mtd_abm.sensing.base import Sensor
from mtd_abm.sensing.footprint import SensorFootprint
from mtd_abm.sensing.informants import Informant
from mtd_abm.sensing.observation import Contact, Observation
from mtd_abm.sensing.sources import ReportSettings, Source
from mtd_abm.sensing.standard import CellSensor, Disc, Gaussian
from mtd_abm.sensing.sweep import Sweep

__all__ = [
    "CellSensor",
    "Contact",
    "Disc",
    "Gaussian",
    "Informant",
    "Observation",
    "ReportSettings",
    "Sensor",
    "SensorFootprint",
    "Source",
    "Sweep",
]
