"""Agent-based search for moving targets.

>>> import mtd_abm as mtd
>>> scenario = mtd.load("three-ports")
>>> mtd.evaluate(scenario).method
'exact'
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mtd_abm.behaviours import Decision as Decision
    from mtd_abm.behaviours import Policy as Policy
    from mtd_abm.behaviours import View as View
    from mtd_abm.core.errors import InputError as InputError
    from mtd_abm.core.errors import PartError as PartError
    from mtd_abm.core.plugins import load_plugin as load_plugin
    from mtd_abm.core.settings import Length as Length
    from mtd_abm.core.settings import Probability as Probability
    from mtd_abm.core.settings import Speed as Speed
    from mtd_abm.core.settings import Steps as Steps
    from mtd_abm.environment.grid import World as World
    from mtd_abm.environment.places import Place as Place
    from mtd_abm.environment.places import Places as Places
    from mtd_abm.estimation import Belief as Belief
    from mtd_abm.estimation import Bias as Bias
    from mtd_abm.exports import export as export
    from mtd_abm.motion import Leg as Leg
    from mtd_abm.motion import Motion as Motion
    from mtd_abm.motion import Tracks as Tracks
    from mtd_abm.motion import Voyage as Voyage
    from mtd_abm.motion.ais.learning import learn as learn
    from mtd_abm.motion.ais.logbook import Logbook as Logbook
    from mtd_abm.plots import plot as plot
    from mtd_abm.reports.papers import reproduce as reproduce
    from mtd_abm.reports.running import study as study
    from mtd_abm.scenario import Scenario as Scenario
    from mtd_abm.scenario import load as load
    from mtd_abm.sensing import Sensor as Sensor
    from mtd_abm.simulation import CommandNode as CommandNode
    from mtd_abm.simulation import Record as Record
    from mtd_abm.simulation import Searcher as Searcher
    from mtd_abm.simulation import SearchModel as SearchModel
    from mtd_abm.simulation import Target as Target
    from mtd_abm.simulation import run as run
    from mtd_abm.studies import Evaluation as Evaluation
    from mtd_abm.studies import Figure as Figure
    from mtd_abm.studies import evaluate as evaluate
    from mtd_abm.studies.contract import verify as verify
    from mtd_abm.studies.findings import StudyResult as StudyResult
    from mtd_abm.studies.plans import Recommendation as Recommendation
    from mtd_abm.studies.plans import plan as plan
    from mtd_abm.studies.refinement import refine as refine
    from mtd_abm.studies.replay import replay as replay
    from mtd_abm.studies.study import Study as Study

# Each name is imported on first use, so that `mtd-abm --help` needn't wait for Mesa.
_EXPORTS = {
    "estimation": ["Belief", "Bias"],
    "core.errors": ["InputError", "PartError"],
    "core.plugins": ["load_plugin"],
    "core.settings": ["Length", "Probability", "Speed", "Steps"],
    "exports": ["export"],
    "motion": ["Leg", "Motion", "Tracks", "Voyage"],
    "plots": ["plot"],
    "behaviours": ["Decision", "Policy", "View"],
    "reports.papers": ["reproduce"],
    "reports.running": ["study"],
    "scenario": ["Scenario", "load"],
    "sensing": ["Sensor"],
    "simulation": ["CommandNode", "Record", "SearchModel", "Searcher", "Target", "run"],
    "studies": ["Evaluation", "Figure", "evaluate"],
    "studies.contract": ["verify"],
    "studies.findings": ["StudyResult"],
    "studies.plans": ["Recommendation", "plan"],
    "studies.refinement": ["refine"],
    "studies.replay": ["replay"],
    "studies.study": ["Study"],
    "motion.ais.learning": ["learn"],
    "motion.ais.logbook": ["Logbook"],
    "environment.grid": ["World"],
    "environment.places": ["Place", "Places"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mtd_abm' has no attribute '{name}'")
    return getattr(importlib.import_module(f"mtd_abm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
