"""What an agent knows, and what it therefore believes."""

from mtd_abm.estimation.belief import Belief
from mtd_abm.estimation.biases import Bias
from mtd_abm.estimation.estimate import Estimate, Premise
from mtd_abm.estimation.evidence import Evidence, EvidenceLog
from mtd_abm.estimation.judgement import Judgement
from mtd_abm.estimation.reports import Report

__all__ = [
    "Belief",
    "Bias",
    "Estimate",
    "Evidence",
    "EvidenceLog",
    "Judgement",
    "Premise",
    "Report",
]
