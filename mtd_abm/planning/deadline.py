"""For a searcher that can't intercept: a contact is of use only while a boat can follow it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import diags_array

from mtd_abm.core.arrays import Floats
from mtd_abm.environment.kinematics import Kinematics
from mtd_abm.environment.places import Cell
from mtd_abm.planning.graph import Future


class Responder(NamedTuple):
    """A boat that waits to be called."""

    kinematics: Kinematics
    post: Cell
    lag: int
    """The steps that word of a contact takes to reach it."""


def steps_needed(responders: Sequence[Responder]) -> Floats:
    """[x, y]: how long after a contact the first boat can be there."""
    return np.asarray(
        np.min(
            [
                responder.kinematics.steps_to(responder.post) + responder.lag
                for responder in responders
            ],
            axis=0,
        )
    )


def in_time_for(future: Future, responders: tuple[Responder, ...]) -> Future:
    """The same future, in which a target has escaped once no boat could be expected to meet it."""
    layers = list(future)
    needed, latest_call = steps_needed(responders).ravel().clip(max=len(layers)), np.zeros(0)
    for number in reversed(range(len(layers))):
        layer, now = layers[number], number + 1.0
        meeting_here = now - needed[layer.cells]
        if number + 1 == len(layers):
            latest_call = meeting_here
            continue
        onward = future[number + 1].inflow
        goes_on = onward.sum(axis=1)
        later = onward @ latest_call / np.maximum(goes_on, 1e-300)
        latest_call = np.where(goes_on > 0, np.maximum(meeting_here, later), meeting_here)
        last_chance = now + 1 > latest_call
        inflow = diags_array(1.0 * ~last_chance) @ onward
        layers[number + 1] = layers[number + 1]._replace(inflow=inflow.tocsr())
        layers[number] = layer._replace(arrived=layer.arrived | last_chance)
    if layers:  # what is too late already can't be helped
        hopeful = diags_array(1.0 * (latest_call >= 1))
        layers[0] = layers[0]._replace(inflow=(layers[0].inflow @ hopeful).tocsr())
    return layers
