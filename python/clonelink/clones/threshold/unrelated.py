"""How close unrelated junctions come in this data, and so how well each possible threshold would do.

Two junctions with different V genes, or from different subjects, are not relatives. If they have the same J gene and
length, they are still about as alike as two unrelated members of one class. So the classes of one J gene and length
are put in a pool, and each junction gets two distances: to its nearest classmate, and to the nearest junction of
another class in the pool. A good cut has many of the first within it and few of the second.
"""

import math
from dataclasses import dataclass

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats, Groups, Places, first_of_each, group_numbers, group_sizes, rows_where
from clonelink.clones.space import DECIMALS, JunctionSpace, reported
from clonelink.clones.threshold.density import Tally, estimate_density, first_valley
from clonelink.repertoire.classes import scope_of

# These are our own choices, tried on simulations with known clones.
_FEWEST_DISTANCES = 100  # to unrelated junctions; with fewer, a single one moves a score by more than 0.01
_MOST_JUNCTIONS = 1_000_000  # that are measured; more cost time and no longer move the cut
_TOLERANCE = 0.005  # scores this close to the best count as equal
_LAST_CUT = 0.75  # the quantile of the unrelated distances where the search ends, far beyond any good cut
# Junctions of other V genes are a little less alike, and a false link costs more than a missed one. So each junction
# is held against at least this many unrelated ones for each of its classmates.
_OTHERS_PER_CLASSMATE = 5
_LARGEST_SHORTFALL = 10  # a pool that is more times too small than this says too little about a class
_MISCALLED_PEAK = 1 / 3  # of the usual threshold: unrelated junctions have no mode this close to 0


@dataclass(frozen=True)
class Separation:
    """For each cut: the share of junctions with a classmate within it, less the share with an unrelated junction."""

    cuts: Floats
    scores: Floats

    def at(self, threshold: float) -> float:
        return float(self.scores[min(int(np.searchsorted(self.cuts, threshold)), len(self.cuts) - 1)])

    def best_cut(self) -> float:
        """The largest cut that scores about as well as any: without relatives, where unrelated ones begin."""
        return float(self._good_cuts()[-1])

    def first_good_cut(self) -> float:
        """The smallest such cut: where relatives end."""
        return float(self._good_cuts()[0])

    def is_reached_by_unrelated(self, threshold: float) -> bool:
        """Whether it lies so far beyond the good cuts that it clearly takes in more strangers than relatives."""
        return threshold > self.best_cut() and self.at(threshold) < self.scores.max() - 2 * _TOLERANCE

    def _good_cuts(self) -> Floats:
        return np.extract(self.scores >= self.scores.max() - _TOLERANCE, self.cuts)


@dataclass(frozen=True)
class _Subset:
    """The junctions that were measured against their pools."""

    members: Places
    distances: Floats  # to the nearest junction of another class in the whole pool
    weights: Floats  # how many junctions each stands for
    shortfalls: Floats  # how many times larger its pool should have been; a close stranger counts so many times


def measure_separation(space: JunctionSpace, nearest: Floats, bandwidth: float, close: float) -> Separation | None:
    """None if the data hold too few unrelated pairs. `close` is a distance at which relatives usually end."""
    if space.classes.max() == 0:
        return None
    chains, members = space.chains, _distinct_members(space)
    j_genes = chains.j.codes[chains.members[members]]
    for pooled_columns in ((), ("subject_id",)):  # other V genes of one subject; failing that, other subjects too
        pools = group_numbers(j_genes, *(column[members] for column in scope_of(chains, pooled_columns)))
        subset = _measure_subset(space, members, pools)
        to_unrelated = _without_relatives(subset.distances, bandwidth, close)
        if np.count_nonzero(to_unrelated > 0) >= _FEWEST_DISTANCES:
            return _score_cuts(subset, nearest[subset.members], to_unrelated)
    return None


def _score_cuts(subset: _Subset, to_classmate: Floats, to_unrelated: Floats) -> Separation:
    """Cuts lie halfway between the distances that occur, so that rounding one changes nothing."""
    occurring = np.unique(np.concatenate([[0], to_classmate, to_unrelated]))
    last = np.nanquantile(to_unrelated[to_unrelated > 0], _LAST_CUT)
    occurring = occurring[: np.searchsorted(occurring, last) + 1]
    cuts = (occurring[:-1] + occurring[1:]) / 2

    def weight_within_each_cut(distances: Floats, weights: Floats) -> Floats:
        first_cut_above = np.searchsorted(cuts, distances)  # past the last one for NaN
        return np.cumsum(np.bincount(first_cut_above, weights, len(cuts) + 1)[:-1], dtype=float)

    gains = weight_within_each_cut(to_classmate, subset.weights)
    losses = weight_within_each_cut(to_unrelated, subset.weights * subset.shortfalls)
    return Separation(cuts, (gains - losses) / subset.weights.sum())


def _distinct_members(space: JunctionSpace) -> Places:
    """One member for each junction of each class; of a very deep sample, only evenly spaced lengths.

    Whole lengths are left out, since thinning a pool would move its junctions' nearest neighbours away.
    """
    codons = space.chains.lengths[space.chains.members] // 3
    commonest = np.bincount(codons).argmax()
    spacing = math.ceil(space.junctions.count / _MOST_JUNCTIONS)
    kept = rows_where((codons - commonest) % spacing == 0)
    return kept[first_of_each(space.junctions.items[kept])]


def _measure_subset(space: JunctionSpace, members: Places, pools: Groups) -> _Subset:
    """Draw some of each pool's members, whose junctions are distinct, and measure them against all of the pool."""
    classes = space.classes[members]
    pool_sizes, class_sizes = group_sizes(pools), group_sizes(classes)
    strangers = pool_sizes - class_sizes
    strangers_wanted = _OTHERS_PER_CLASSMATE * (class_sizes - 1)
    shortfalls = np.maximum(strangers_wanted / (strangers + 0.1), 1)  # 0.1 spares a division by 0

    # The kernel answers for a pool's first items. Drawing half as many leaves room for chance and for repeats.
    one_in = np.ceil(pool_sizes / (_core.clones.LEADING_ITEMS / 2))
    hashes = space.junctions.hashes(space.threads)[space.junctions.items[members]]  # so that row order does not matter
    is_drawn = (hashes % one_in.astype(np.uint64) == 0) & (shortfalls <= _LARGEST_SHORTFALL)
    drawn = rows_where(is_drawn)
    drawn_first = np.concatenate([drawn, rows_where(~is_drawn & (strangers > 0))])

    rows = space.chains.members[members[drawn_first]]
    junctions = space.pack(rows, group_numbers(pools[drawn_first]), tags=classes[drawn_first])
    distances = reported(junctions.nearest_of_leading(space.metric, space.threads), junctions)
    return _Subset(members[drawn], distances[: len(drawn)], one_in[drawn], shortfalls[drawn])


def _without_relatives(distances: Floats, bandwidth: float, close: float) -> Floats:
    """Miscalled V genes and chimeras put true relatives among the unrelated, as a mode of their own near 0."""
    tally = Tally.of(distances, DECIMALS)
    valley = first_valley(estimate_density(tally, bandwidth)) if len(tally.values) else None
    if valley and valley.follows_mode_near_zero and valley.peak < _MISCALLED_PEAK * close:
        return np.where(distances > min(valley.position, close), distances, np.nan)
    return distances
