"""The Mesa model and its agents. Every policy and every method of evaluation runs through it."""

from mtd_abm.engine.command import CommandNode
from mtd_abm.engine.model import SearchModel
from mtd_abm.engine.record import Record
from mtd_abm.engine.recorder import run
from mtd_abm.engine.searcher import Searcher
from mtd_abm.engine.target import Target
from mtd_abm.engine.truth import Occurrence

__all__ = ["CommandNode", "Occurrence", "Record", "SearchModel", "Searcher", "Target", "run"]
