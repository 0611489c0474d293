"""From runs to figures: evaluating one scenario, and comparing many."""

# First, because it inspects the whole stack against every module that is loaded by then.
import mesa  # noqa: F401

from mtd_abm.evaluation.evaluating import evaluate
from mtd_abm.evaluation.intervals import Figure
from mtd_abm.evaluation.result import Evaluation

__all__ = ["Evaluation", "Figure", "evaluate"]
