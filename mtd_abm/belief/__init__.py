"""What an agent knows, and what it therefore believes."""

from mtd_abm.belief.belief import Belief
from mtd_abm.belief.biases import Bias
from mtd_abm.belief.estimate import Estimate, Premise
from mtd_abm.belief.evidence import Evidence, EvidenceLog
from mtd_abm.belief.judgement import Judgement
from mtd_abm.belief.reports import Report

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
