"""The Mesa model and its agents. Every policy and every method of evaluation runs through it."""

from mtd_abm.simulation.command import CommandNode
from mtd_abm.simulation.model import SearchModel
from mtd_abm.simulation.record import Record
from mtd_abm.simulation.recorder import run
from mtd_abm.simulation.searcher import Searcher
from mtd_abm.simulation.target import Target
from mtd_abm.simulation.truth import Event

__all__ = ["CommandNode", "Event", "Record", "SearchModel", "Searcher", "Target", "run"]
