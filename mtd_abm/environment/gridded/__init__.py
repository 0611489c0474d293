"""Reading a current or a wind from CF NetCDF, onto the cells of a real map."""

from mtd_abm.environment.gridded.reader import DataUsed, read_velocities
from mtd_abm.environment.gridded.settings import FileSettings, Medium

__all__ = ["DataUsed", "FileSettings", "Medium", "read_velocities"]
