"""Step 5 of the significance rule: find the pieces that a split left on the wrong side.

A split that parts two populations may run through a third. Each piece of that one then ends as a cluster of its own, in
a different branch of the tree. So once the tree is grown, each final cluster is compared with the nearest one across
each split above it. If the two are no further apart than two halves of one population, the smaller changes sides, and
the loop grows those branches again. Should the two differ after all, they part again there.
"""

import numpy as np

from clonelink.arrays import Floats, Mask
from clonelink.expression.rules.valleys import positions
from clonelink.expression.values.arrays import Integers, cluster_means, distances_between, memberships

# The distance between two sets' means, over the sum of their standard deviations. Halves of a normal population have
# 1.32, and those of an even gradient 1.73.
_ONE_POPULATION = 1.5


def rejoined(points: Floats, sides: Integers, clusters: Integers) -> Integers | None:
    """`sides` with the most evident stray piece moved, or None. `clusters` numbers the final clusters from 0."""
    members = memberships(clusters)
    sizes = members.sum(axis=1)
    side_of = sides[members.argmax(axis=1)]
    means = cluster_means(points, clusters)
    distances = np.where(side_of[:, None] == side_of, np.inf, distances_between(means))

    moves = []
    for cluster, nearest in enumerate(distances.argmin(axis=1)):
        piece, home = sorted((cluster, nearest), key=lambda each: (sizes[each], means[each, 0]))
        is_whole_side = (side_of == side_of[piece]).sum() == 1  # then the split itself was the test of that border
        if sizes[piece] > 1 and not is_whole_side:
            both = (clusters == piece) | (clusters == home)
            moves.append((_separation(points[both], clusters[both] == home), piece, home))
    if not moves or min(moves)[0] > _ONE_POPULATION:
        return None
    _, piece, home = min(moves)
    return np.where(clusters == piece, side_of[home], sides)


def _separation(points: Floats, is_second: Mask) -> float:
    places = positions(points, is_second)
    first, second = places[~is_second], places[is_second]
    return float((second.mean() - first.mean()) / (first.std() + second.std() + 1e-12))
