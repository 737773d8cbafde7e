"""Major clusters: the final clusters, with those joined that differ little beside the differences in the whole set.

The rules split whatever is distinct, which includes batches, donors, cell states and subclones. What a study calls its
types is nearly always coarser. No test can tell the two apart, so this goes by size of difference. It builds a tree of
the clusters, and joins the branches that are

- slight: their difference is tiny beside the typical one between two samples' clusters;
- or small; or moderate, but far from everything else, as replicates of one condition are. Either stays apart if a few
  marker genes make much of the difference, since close cell types differ in that way and batches do not.

The constants were chosen on simulations and the design sets of docs/expression-accuracy.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clonelink.arrays import Floats, Mask
from clonelink.expression.values.arrays import Integers, Values, longest_steps, moments_by_cluster

# As shares of the typical difference.
_SLIGHT = 0.1
_SMALL = 0.2
_MODERATE = 0.5
_FAR = 2.0  # times the longest step that it takes to get between a branch's clusters

_MARKERS = 20
_FEATURES_PER_MARKER = 100  # a matrix that was cut down to its best features has fewer markers
_MARKERS_SHARE = 1 / 3


@dataclass(frozen=True)
class _Differences:
    """Square tables over the clusters."""

    size: Floats
    markers_share: Floats
    pairs: Floats  # of samples; none on the diagonal

    def mean(self, table: Floats, first: Mask, second: Mask) -> float:
        between = np.ix_(first, second)
        return float(np.average(table[between], weights=self.pairs[between]))


def major_clusters(values: Values, clusters: Sequence[Integers], by_genes: bool) -> Integers:
    """Each cluster's major cluster, numbered from 0 by falling size. `clusters` holds each one's samples.

    Without `by_genes` the features are the axes of an embedding or a small panel, among which none is a marker.
    """
    sizes = np.array([len(rows) for rows in clusters])
    majors = np.arange(len(sizes))
    if len(sizes) > 2:
        differences = _differences(values, clusters, by_genes)
        everything = np.ones(len(sizes), dtype=bool)
        typical = differences.mean(differences.size, everything, everything)
        for first, second in _joins(differences.size, sizes)[:-1]:
            if _are_one_kind(differences, first, second, typical):
                majors[first | second] = np.flatnonzero(first | second)[0]
    totals = np.bincount(majors, sizes)
    return np.argsort(np.argsort(-totals, kind="stable"))[majors]


def _are_one_kind(differences: _Differences, first: Mask, second: Mask, typical: float) -> bool:
    size, branch = differences.mean(differences.size, first, second), first | second
    if size < _SLIGHT * typical:
        return True
    if size >= _MODERATE * typical or differences.mean(differences.markers_share, branch, branch) >= _MARKERS_SHARE:
        return False
    longest_step = longest_steps(differences.size[np.ix_(branch, branch)]).max()
    return size < _SMALL * typical or bool(differences.size[np.ix_(branch, ~branch)].min() > _FAR * longest_step)


def _differences(values: Values, clusters: Sequence[Integers], by_genes: bool) -> _Differences:
    """A difference is the root of the sum of the fourth powers of the genes' fold changes.

    Beside the usual sum of squares, that gives more weight to large changes in a few genes than to faint ones in all.
    """
    sizes = np.array([len(rows) for rows in clusters])
    means, variances = moments_by_cluster(values, clusters)
    errors = variances / np.maximum(sizes - 1, 1)[:, None]  # or small clusters would differ by their noise
    markers = int(np.clip(values.shape[1] // _FEATURES_PER_MARKER, 1, _MARKERS))
    size, markers_share = np.zeros((2, len(sizes), len(sizes)))
    for cluster in range(1, len(sizes)):
        squares = (means[:cluster] - means[cluster]) ** 2 - errors[:cluster] - errors[cluster]
        totals, squares = np.maximum(squares.sum(axis=1), 1e-300), np.maximum(squares, 0)
        size[cluster, :cluster] = np.linalg.norm(squares, axis=1) if by_genes else totals
        if by_genes:
            markers_share[cluster, :cluster] = np.partition(squares, -markers)[:, -markers:].sum(axis=1) / totals
    pairs = np.outer(sizes, sizes) * (1 - np.eye(len(sizes)))
    return _Differences(size + size.T, np.minimum(markers_share + markers_share.T, 1), pairs)


def _joins(differences: Floats, sizes: Integers) -> list[tuple[Mask, Mask]]:
    """The two branches of each join, in order, of average linkage in which a cluster counts as its samples."""
    apart = differences + np.diag(np.full(len(sizes), np.inf))
    branch_of, joins = np.arange(len(sizes)), []
    for _ in range(len(sizes) - 1):
        first, second = np.unravel_index(apart.argmin(), apart.shape)
        joins.append((branch_of == first, branch_of == second))
        weights = [sizes[branch].sum() for branch in joins[-1]]
        apart[first] = apart[:, first] = np.average(apart[[first, second]], axis=0, weights=weights)
        apart[second] = apart[:, second] = np.inf
        branch_of[branch_of == second] = first
    return joins
