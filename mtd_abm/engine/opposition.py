"""The targets' side, which watches for the searchers."""

from mtd_abm.engine.runner import Wake
from mtd_abm.engine.side import Side
from mtd_abm.engine.sighting import Vessel, with_contacts
from mtd_abm.engine.target import Target
from mtd_abm.environment.course import Course
from mtd_abm.sensing import Observation


class Opposition(Side):
    def look(self) -> None:
        """A target on a track looks all along it. Any other looks from where it ended the step."""
        model = self._model
        vessels = [
            Vessel(
                name,
                name,
                Wake.of(searcher.look.course, model.now) if searcher.is_present else None,
            )
            for name, searcher in model.searchers.items()
        ]
        for name, agent in self.agents.items():
            if isinstance(agent, Target) and agent.status != "at_large":
                self.transport.silence(name)
            elif agent.positions and agent.is_present:
                course = Course((agent.positions[-1],))
                if isinstance(agent, Target) and agent.runner.wake.track:
                    course = agent.runner.course()
                look = Observation(
                    model.now, name, course, agent.spec.footprint or model.current.compiled.blind
                )
                self.share(with_contacts(look, vessels, model.streams)[0])
