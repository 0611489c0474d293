"""A target that stops when it sees an aircraft."""

import mtd_abm as mtd


class Freeze(mtd.Policy, name="freeze", reacts=True, random=False):
    """Lie still while an aircraft is in sight, and for a while after."""

    sides = ("targets",)

    wait: mtd.Duration = "30 min"
    """How long it stays still once the aircraft has gone."""

    def decide(self, view, rng):
        if any(view.opponents[seen.subject].flies for seen in view.sightings):
            view.memory["until"] = view.step + self.wait
        if view.step < view.memory.get("until", 0):
            return mtd.Decision(reason="lying still")
        return None  # it carries on with its passage
