"""The grouping that the first fit starts from.

A fit confirms a bad start. A large clone left in pieces passes for chance likeness, and a deep class joined whole
passes for one clone. The two differ in their spread: a clone's junctions are all close, not only to their neighbours.
"""

import numpy as np

from clonelink import _core
from clonelink.arrays import Groups, Mask, factorize, group_sizes, rows_where
from clonelink.clones.likelihood.constants import CHECKED_DRAWS, SMALLEST_CHECKED, WIDEST_CLONE
from clonelink.clones.likelihood.items import Items
from clonelink.clones.likelihood.terms.chance import usual_distance
from clonelink.clones.pair_progress import pair_progress
from clonelink.subsets import drawn


def first_clones(items: Items) -> Groups:
    """Single linkage, at a lower threshold or none where it gives a cluster too wide for a clone."""
    clones = np.arange(items.count, dtype=np.int32)
    unsettled = np.ones(items.count, bool)
    for threshold in items.shape.alphabet.first_thresholds:
        with pair_progress(items.junctions):
            clusters = items.junctions.link(_core.clones.Metric(), threshold, items.threads)
        wide = _too_wide(items, clusters, unsettled)
        clones = np.where(unsettled & ~wide, clusters, clones)
        unsettled = wide
        if not unsettled.any():
            break
    return clones


def _too_wide(items: Items, clusters: Groups, among: Mask) -> Mask:
    sizes = group_sizes(clusters)
    checked = rows_where(among & (sizes >= SMALLEST_CHECKED))
    subset = checked[drawn(items.hashes[checked], CHECKED_DRAWS / sizes[checked])]
    groups, firsts = factorize(clusters[subset])
    pairs = items.count_pairs(subset, groups, groups)[..., 0]
    summed_distances = (pairs * np.arange(pairs.shape[1])).sum(axis=1)
    widest = WIDEST_CLONE * usual_distance(items.shape, items.lengths[subset[firsts]])
    wide = np.zeros(items.count, bool)
    wide[clusters[subset[firsts]]] = summed_distances > widest * pairs.sum(axis=1)
    return wide[clusters]
