"""How far apart a clone's junctions lie, which tells a lineage from a chain of unrelated ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.arrays import Rows, rows_where
from clonelink.clones.space import JunctionSpace
from clonelink.describe.texts import sequences_at, texts_at
from clonelink.repertoire.chains import MAX_JUNCTION
from clonelink.tables.arrow import lengths_of

_MOST_JUNCTIONS = 300
_WIDEST_LINEAGE = {"bases": 0.18, "residues": 0.3}  # the junctions of a true clone seldom differ more on average


@dataclass(frozen=True)
class Spread:
    difference: float | None  # the mean share of positions at which two distinct junctions of one length differ
    chained: bool


def measure_spreads(space: JunctionSpace, clones: Sequence[Rows], threshold: float | None) -> list[Spread]:
    """Of clones given by their rows. One looks chained if it is wider than both a lineage and the threshold."""
    return [_spread(space, rows, threshold) for rows in clones]


def _spread(space: JunctionSpace, rows: Rows, threshold: float | None) -> Spread:
    is_usable = (space.chains.lengths[rows] > 0) & (space.chains.lengths[rows] <= MAX_JUNCTION)
    # Sorted, so that the subset of a large clone does not depend on the order of its rows.
    texts = sequences_at(space.chains.junctions, rows[is_usable]).unique().sort()
    lengths = lengths_of(texts)
    by_length = [texts_at(texts, rows_where(lengths == length)) for length in np.unique(lengths)]
    alphabet = "residues" if space.chains.options.compares_residues else "bases"
    difference = _mean_distance(by_length, _core.clones.Reading(alphabet), _core.clones.Metric())
    if threshold is None or difference is None or difference <= _WIDEST_LINEAGE[alphabet]:
        return Spread(difference, False)
    return Spread(difference, (_mean_distance(by_length, space.reading, space.metric) or 0) > threshold)


def _mean_distance(
    by_length: Sequence[pa.Array], reading: _core.clones.Reading, metric: _core.clones.Metric
) -> float | None:
    """Each length weighs by its number of pairs. None if there is no pair."""
    means, pairs = [], []
    for texts in by_length:
        rows = np.arange(len(texts), dtype=np.int32)
        junctions = _core.clones.Junctions(texts, rows, np.zeros_like(rows), None, reading, 1)
        if junctions.count > 1:
            subset = rows[: junctions.count : math.ceil(junctions.count / _MOST_JUNCTIONS)].copy()
            means.append(junctions.distances(subset, metric, 1).mean())
            pairs.append(math.comb(junctions.count, 2))
    return float(np.average(means, weights=pairs)) if means else None
