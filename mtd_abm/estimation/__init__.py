"""What an agent knows, and what it therefore believes."""

from mtd_abm.estimation.belief import Belief
from mtd_abm.estimation.biases import Bias
from mtd_abm.estimation.estimate import Assumptions, Estimate
from mtd_abm.estimation.evidence import Evidence, EvidenceLog
from mtd_abm.estimation.judgement import Judgement
from mtd_abm.estimation.updaters import Updater
from mtd_abm.sensing.reports import Report

__all__ = [
    "Assumptions",
    "Belief",
    "Bias",
    "Estimate",
    "Evidence",
    "EvidenceLog",
    "Judgement",
    "Report",
    "Updater",
]
