"""The target's best reply to a mix of plans.

Its chance of escape is a weighted sum of products, one for each plan, so no shortest path finds it.
Each node keeps labels: for one way of getting there, the chance of being unseen under each plan.
A label that another matches under every plan is dropped, which loses nothing. If too many remain,
either the worst are dropped too, and every label is still a real route; or each is merged into its
nearest by taking the larger chances, and no real route can beat the labels. With few enough labels
both give the exact reply.
"""

import numpy as np
from numpy.typing import NDArray

from mtd_abm.core.arrays import Bools, Floats, Ints, compiled
from mtd_abm.planning.sweeps import Places

_COST_A_CELL = 1e-13
"""Of equally safe routes, the shortest and earliest comes first."""


@compiled
def _keep(
    candidates: Floats,
    scores: Floats,
    order: Ints,
    weights: Floats,
    merge: bool,
    kept: Floats,
    chosen: Ints,
) -> int:
    """Fill `kept` and `chosen` with labels and their numbers. Returns how many."""
    count, last_score = 0, -1.0
    for number in order:
        if scores[number] == last_score:  # the same label, by way of another neighbour
            continue
        label, last_score = candidates[number], scores[number]
        nearest, least = 0, np.inf
        for other in range(count):
            excess = 0.0
            for plan in range(len(weights)):
                excess += weights[plan] * max(label[plan] - kept[other, plan], 0.0)
                if excess >= least:
                    break
            if excess < least:
                nearest, least = other, excess
                if least == 0:
                    break
        if least == 0:
            continue
        if count < len(kept):
            kept[count], chosen[count] = label, number
            count += 1
            continue
        if not merge:
            break
        for plan in range(len(weights)):
            kept[nearest, plan] = max(kept[nearest, plan], label[plan])
    return count


@compiled
def sweep_labels(
    places: Places,
    predecessors: tuple[NDArray[np.int32], NDArray[np.int32]],
    final: Bools,
    misses: Floats,
    weights: Floats,
    most: int,
    merge: bool,
) -> tuple[Floats, Ints, NDArray[np.int32]]:
    """The labels at the final nodes, their numbers, and each label's parent.

    A label's number is its node times `most`, plus its rank. `misses` is indexed [node, plan], and
    every weight is above zero.
    """
    (segments, _, xs, ys), (offsets, sources), plans = places, predecessors, len(weights)
    block, widest = np.diff(segments).max(), max(np.diff(offsets).max(), 1) * most
    labels, scores, lengths = (
        np.empty((2, block, most, plans)),
        np.empty((2, block, most)),
        np.empty((2, block, most)),
    )
    counts, parents = np.zeros((2, block), np.int64), np.full(len(final) * most, -1, np.int32)
    ends, end_numbers = (
        np.empty((final.sum() * most, plans)),
        np.empty(final.sum() * most, np.int64),
    )
    inputs, keys = np.empty(widest, np.int64), np.empty(widest)
    input_lengths, chosen = np.empty(widest), np.empty(most, np.int64)
    ended = 0

    for layer in range(len(segments) - 1):
        now, before, first, earlier = (
            layer % 2,
            1 - layer % 2,
            segments[layer],
            segments[max(layer - 1, 0)],
        )
        pool, pool_scores = labels[before].reshape(-1, plans), scores[before].reshape(-1)
        for node in range(first, segments[layer + 1]):
            here, found = node - first, 0
            for source in sources[offsets[node] : offsets[node + 1]]:
                step = np.hypot(xs[node] - xs[source], ys[node] - ys[source]) + 0.01
                for rank in range(counts[before, source - earlier]):
                    inputs[found] = (source - earlier) * most + rank
                    input_lengths[found] = lengths[before, source - earlier, rank] + step
                    keys[found] = _COST_A_CELL * input_lengths[found] - pool_scores[inputs[found]]
                    found += 1
            if layer == 0:
                count, labels[now, here, 0], lengths[now, here, 0] = 1, 1.0, 0.0
            else:
                order = inputs[:found][np.argsort(keys[:found])]
                count = _keep(pool, pool_scores, order, weights, merge, labels[now, here], chosen)
                for rank in range(count):
                    parents[node * most + rank] = earlier * most + chosen[rank]
                    lengths[now, here, rank] = input_lengths[
                        np.argmax(inputs[:found] == chosen[rank])
                    ]
            counts[now, here] = count
            for rank in range(count):
                label, score = labels[now, here, rank], 0.0
                for plan in range(plans):
                    label[plan] *= misses[node, plan]
                    score += weights[plan] * label[plan]
                scores[now, here, rank] = score
                if final[node]:
                    ends[ended], end_numbers[ended] = label, node * most + rank
                    ended += 1
    return ends[:ended], end_numbers[:ended], parents
