"""The targets' side, which watches for the searchers."""

import math

from mtd_abm.comms import Radio
from mtd_abm.environment.course import Course
from mtd_abm.environment.places import cell_at
from mtd_abm.motion.chains.chain import Clock
from mtd_abm.sensing import Look
from mtd_abm.simulation.runner import cells_along
from mtd_abm.simulation.side import Side
from mtd_abm.simulation.sighting import Vessel, with_contacts
from mtd_abm.simulation.target import Target


class Opposition(Side):
    loses_members = True

    def look(self) -> None:
        """Each looks from where it ended the step, and sees a searcher anywhere on its course."""
        model, vessels = self._model, []
        for name, searcher in model.searchers.items():
            course = searcher.look.course
            clock = Clock(max(math.ceil(course.length - 1e-9), 1) if course.speed else 1)
            vessels.append(Vessel(name, name, clock, cells_along(course, clock.ticks)))
        for name, agent in self.agents.items():
            if isinstance(agent, Target) and agent.status != "at_large":
                if isinstance(self.mail, Radio):
                    self.mail.silence(name)
            elif agent.positions:
                optics = agent.role.optics or next(iter(model.searchers_optics.values())).blind
                look = Look(model.now, name, Course((cell_at(agent.positions[-1]),)), optics)
                self.share(with_contacts(look, vessels, model.luck)[0])
