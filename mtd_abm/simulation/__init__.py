"""The Mesa model and its agents. Every policy and every method of evaluation runs through it."""

from mtd_abm.simulation.agents import CommandNode, Searcher, Target
from mtd_abm.simulation.model import SearchModel
from mtd_abm.simulation.record import Record
from mtd_abm.simulation.recorder import run

__all__ = ["CommandNode", "Record", "SearchModel", "Searcher", "Target", "run"]
