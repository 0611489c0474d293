"""From runs to figures: evaluating one scenario, and comparing many."""

from mtd_abm.studies.evaluation import evaluate
from mtd_abm.studies.intervals import Figure
from mtd_abm.studies.result import Evaluation

__all__ = ["Evaluation", "Figure", "evaluate"]
