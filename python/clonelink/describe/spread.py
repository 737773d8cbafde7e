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
    lengths = space.chains.lengths
    clones = [rows[(lengths[rows] > 0) & (lengths[rows] <= MAX_JUNCTION)] for rows in clones]
    texts = sequences_at(space.chains.junctions, np.concatenate([np.zeros(0, np.int32), *clones]))
    ends = np.cumsum([len(rows) for rows in clones])
    return [_spread(space, texts[end - len(rows) : end], threshold) for rows, end in zip(clones, ends, strict=True)]


def _spread(space: JunctionSpace, texts: pa.Array, threshold: float | None) -> Spread:
    texts = texts.unique().sort()  # so that the sample from a large clone does not depend on the order of its rows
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
            sample = rows[: junctions.count : math.ceil(junctions.count / _MOST_JUNCTIONS)].copy()
            means.append(junctions.distances(sample, metric, 1).mean())
            pairs.append(math.comb(junctions.count, 2))
    return float(np.average(means, weights=pairs)) if means else None
