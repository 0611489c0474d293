"""What an agent knows, and what it therefore believes."""

from mtd_abm.belief.evidence import Evidence, EvidenceLog, Report
from mtd_abm.belief.filter import Belief

__all__ = ["Belief", "Evidence", "EvidenceLog", "Report"]
