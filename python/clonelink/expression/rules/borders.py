"""Step 3 of the significance rule: join neighbouring communities until a valley runs along every border that is left.

The most tightly linked pair is judged first. So the pieces of one population find each other before any of them meets
another population, and the test then has all of their samples to go on.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clonelink.arrays import Floats
from clonelink.expression.medoids import by_first_appearance
from clonelink.expression.rules.neighbours import communities, extended, neighbour_graph
from clonelink.expression.rules.valleys import find_valley
from clonelink.expression.rules.view import View
from clonelink.expression.values.arrays import (
    Integers,
    Values,
    cluster_means,
    distances_between,
    longest_steps,
    memberships,
)

_TOUCHING = 0.01  # two clusters are neighbours if this share of the smaller one's links leads to the other
_FAMILY_GAP = 2.0

PLimit = Callable[[float], float]  # the p-value that a test must reach, from the share of the group that it is about


@dataclass(frozen=True)
class Finding:
    """A proposed division of a group, with the test that it came closest to failing."""

    labels: Integers
    p_value: float
    p_limit: float

    @property
    def passed(self) -> bool:
        return self.p_value <= self.p_limit


def divide_at_valleys(view: View, min_side: int, p_limit: PLimit, threads: int) -> Finding | None:
    """The populations that are left or, if that is only one, the last border that fell."""
    points = view.points[view.drawn]
    graph = neighbour_graph(points, threads)
    labels = communities(graph).astype(np.intp)
    standing: dict[tuple[int, int], tuple[float, float]] = {}  # the borders that passed: p-value and its limit
    fallen = None
    while pair := next((pair for pair in _neighbouring(points, graph, labels) if pair not in standing), None):
        first, second = pair
        both = np.flatnonzero((labels == first) | (labels == second))
        p_value, beyond = find_valley(points[both], labels[both] == second, min_side)
        limit = p_limit(len(both) / len(points))
        if p_value <= limit and view.is_dropout(view.difference(both[beyond], both[~beyond]), 1):
            p_value = 1.0
        if p_value <= limit:
            standing[pair] = p_value, limit
            labels[both] = np.where(beyond, second, first)
        else:
            fallen = labels.copy(), p_value, limit
            labels[both] = first
            standing = {other: test for other, test in standing.items() if first not in other and second not in other}
    if standing:
        fallen = labels, *max(standing.values(), key=lambda test: test[0] / test[1])
    if fallen is None:
        return None
    return Finding(extended(by_first_appearance(fallen[0]), view.drawn, view.points, threads), *fallen[1:])


def families(points: Floats, labels: Integers) -> Integers:
    """Each population's family, so that the tree runs from large differences to small ones.

    Families are much further from each other than any step inside one. If there are none, each population is its own.
    """
    steps = longest_steps(distances_between(cluster_means(points, labels)))
    lengths = np.unique(steps)[1:]
    before_jumps = lengths[:-1][lengths[1:] > _FAMILY_GAP * lengths[:-1]]
    return by_first_appearance((steps <= before_jumps.max(initial=0)).argmax(axis=1))


def _neighbouring(points: Floats, graph: Values, labels: Integers) -> list[tuple[int, int]]:
    """The pairs that touch in the graph, most tightly linked first, and then each cluster with the one nearest it."""
    names, numbers = np.unique(labels, return_inverse=True)
    members = memberships(numbers)
    links = members @ (graph @ members.T)
    volumes = np.maximum(links.sum(axis=1), 1e-9)
    tightness = links / np.minimum.outer(volumes, volumes)
    distances = distances_between(cluster_means(points, numbers)) + np.diag(np.full(len(names), np.inf))
    is_nearest = distances == distances.min(axis=1)
    firsts, seconds = np.nonzero(np.triu((tightness > _TOUCHING) | is_nearest | is_nearest.T, 1))
    order = np.lexsort((distances[firsts, seconds], -tightness[firsts, seconds]))
    return list(zip(names[firsts[order]].tolist(), names[seconds[order]].tolist(), strict=True))
