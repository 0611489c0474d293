"""What a searcher can see, and what one step of looking amounts to."""

from mtd_abm.sensors.base import Sensor
from mtd_abm.sensors.look import Contact, Look
from mtd_abm.sensors.optics import Optics
from mtd_abm.sensors.standard import CellSensor, Disc, Gaussian
from mtd_abm.sensors.sweep import Sweep

__all__ = ["CellSensor", "Contact", "Disc", "Gaussian", "Look", "Optics", "Sensor", "Sweep"]
