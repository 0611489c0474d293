"""Studies from start to finish: the runs, the tables and a page to read."""

from mtd_abm.reports.papers import reproduce
from mtd_abm.reports.running import study

__all__ = ["reproduce", "study"]
