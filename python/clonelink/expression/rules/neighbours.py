"""Step 2 of the significance rule: the communities of the samples' neighbour graph, which are only proposals.

Communities follow the shape of the data, so their borders run between populations where a straight cut might run
through one. But they also carve up a single population, which is why `valleys` then judges every border.
"""

import numpy as np
from scipy.sparse import csr_array

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.expression.values.arrays import Integers, Values, in_parallel, spans

_MOST_NEIGHBOURS = 15  # as in scanpy
_FEWEST_NEIGHBOURS = 4
_SAMPLES_PER_NEIGHBOUR = 8  # in a small group, 15 neighbours would reach across several populations
_VOTERS = 5
_DISTANCES_PER_BLOCK = 1 << 20


def neighbour_graph(points: Floats, threads: int) -> Values:
    """Links each sample to its nearest ones, weighted by the share of their neighbours that the two have in common."""
    count = len(points)
    others = int(np.clip(count // _SAMPLES_PER_NEIGHBOUR, _FEWEST_NEIGHBOURS, _MOST_NEIGHBOURS))
    near = nearest(points, points, min(others + 1, count - 1), threads)  # a sample is its own first neighbour
    size = near.shape[1]
    chosen = csr_array((np.ones(near.size), near.ravel(), np.arange(0, near.size + 1, size)), shape=(count, count))
    links = (chosen + chosen.T).tocoo()
    first, second = (ends[links.row != links.col] for ends in links.coords)
    shared = (chosen[first] * chosen[second]).sum(axis=1)
    graph = csr_array((shared / (2 * size - shared), (first, second)), shape=(count, count))
    graph.eliminate_zeros()
    return graph


def communities(graph: Values) -> Integers:
    return _core.expression.communities(starts=graph.indptr, ends=graph.indices, weights=graph.data)


def extended(labels: Integers, drawn: Integers, points: Floats, threads: int) -> Integers:
    """Labels for all the points from those of the drawn ones: each other point takes its neighbours' commonest."""
    everyone = np.full(len(points), -1)
    everyone[drawn] = labels
    if len(rest := np.flatnonzero(everyone < 0)):
        votes = labels[nearest(points[drawn], points[rest], _VOTERS, threads)]
        support = (votes[:, :, None] == votes[:, None, :]).sum(axis=2)
        everyone[rest] = votes[np.arange(len(rest)), support.argmax(axis=1)]  # a tie goes to the nearest voter
    return everyone


def nearest(points: Floats, queries: Floats, count: int, threads: int) -> Integers:
    """For each query, its `count` nearest points, nearest first."""
    # Less a constant for each query, the squared distance is |p|² - 2 p·q, which is one matrix product.
    scale = np.abs(points).max() or 1  # keeps the squares within single precision
    points, queries = points / scale, queries / scale
    right = np.column_stack([-2 * points, (points**2).sum(axis=1)]).T.astype(np.float32)
    left = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)

    def search(rows: slice) -> Integers:
        return _core.expression.smallest_in_rows(values=left[rows] @ right, count=count)

    return np.concatenate(in_parallel(search, spans(len(left), max(_DISTANCES_PER_BLOCK // len(points), 1)), threads))
