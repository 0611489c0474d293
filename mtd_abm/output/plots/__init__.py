"""Figures of scenarios, episodes and evaluations."""

from mtd_abm.engine import Record, SearchModel
from mtd_abm.engine.recorder import record
from mtd_abm.evaluation import Evaluation
from mtd_abm.evaluation.recommendation import Recommendation
from mtd_abm.motion.ais.logbook import Logbook
from mtd_abm.output.plots.canvas import Picture
from mtd_abm.output.plots.episode import plot_episode
from mtd_abm.output.plots.evaluation import plot_evaluation
from mtd_abm.output.plots.logbook import plot_logbook
from mtd_abm.output.plots.overview import plot_scenario
from mtd_abm.output.plots.recommendation import plot_recommendation
from mtd_abm.scenario import Scenario

__all__ = ["Picture", "plot"]


def plot(
    subject: Scenario | SearchModel | Record | Evaluation | Recommendation | Logbook,
) -> Picture:
    """A matplotlib figure. It shows itself in a notebook; elsewhere, call its `savefig`.

    Args:
        subject: A scenario, for its map; a model or a record, for the episode so far; an
            evaluation, for where targets get through; a plan; or a logbook of AIS tracks.
    """
    match subject:
        case Scenario():
            return plot_scenario(subject)
        case Evaluation():
            return plot_evaluation(subject)
        case Recommendation():
            return plot_recommendation(subject)
        case Logbook():
            return plot_logbook(subject)
        case Record():
            return plot_episode(subject)
        case SearchModel():
            return plot_episode(record(subject))
    raise TypeError(
        f"can plot a scenario, model, record, evaluation, plan or logbook, not {type(subject)}"
    )
