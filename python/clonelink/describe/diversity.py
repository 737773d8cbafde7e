"""The diversity that each group would have if all groups had been sampled to one depth.

A Hill number of order q is the number of equally large clones that would give the group's diversity: order 0 is the
richness, 1 is exp(Shannon) and 2 is 1 / Simpson (Hill 1973). All grow with depth, so groups are compared after
rarefying: each index is averaged over all ways to draw `depth` members without replacement.

The interval says where that number would lie in 95% of new samples of this depth. Such samples come from an estimate
of the population, in which rare clones give up the share that unseen ones are thought to hold (Chao et al. 2014, Ecol
Monogr 84:45). The mean of those samples is what Alakazam reports, and is given as `resampled`. It runs low where the
depth comes near the group's own count, so only their spread is used for the interval.

Nothing is drawn here. Each index is a sum over the clones of a term in the clone's count, clones of one size share
their distribution, and so means and variances are short sums. They need no seed and no time.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clonelink.arrays import Floats
from clonelink.describe.abundance import Breakdown

ORDERS = (0, 1, 2)
# A group sets the common depth only if it has this count, below which Alakazam gives no diversity either, and this
# share of the median group's. Otherwise one failed library would throw away nearly all of the others' data.
_LEAST_DEPTH, _LEAST_SHARE_OF_MEDIAN = 30, 0.1
_Z_95 = 1.959964
_TAIL = 8  # standard deviations, beyond which a count's probabilities are nil


@dataclass(frozen=True)
class Rarefied:
    """A row for each group and a column for each order; NaN for a group whose count is below its depth."""

    depths: Floats  # one for each group, the same for all of one unit
    hill: Floats
    lower: Floats
    upper: Floats
    resampled: Floats


def rarefy(breakdown: Breakdown, depth: int | None) -> Rarefied:
    totals, units = breakdown.totals, np.array([group.unit for group in breakdown.groups])
    depths = np.zeros(len(totals))
    for unit in set(units):
        depths[units == unit] = depth or _common_depth(totals[units == unit])
    found = np.full((4, len(totals), len(ORDERS)), np.nan)
    by_group = breakdown.counts[np.argsort(breakdown.places, kind="stable")]
    for place, counts in enumerate(np.split(by_group, np.cumsum(np.bincount(breakdown.places))[:-1])):
        if totals[place] >= depths[place]:
            found[:, place] = hill_numbers(counts, depths[place])
    return Rarefied(depths, *found)


def hill_numbers(counts: Floats, depth: float) -> tuple[Floats, Floats, Floats, Floats]:
    """For clones with these counts and each order: the rarefied number, the ends of its interval, and `resampled`."""
    sizes, repeats = np.unique(counts, return_counts=True)
    hill = _mean_numbers(_hypergeometric(sizes, counts.sum(), depth), repeats.astype(float), depth)
    shares, clones = _population(sizes, repeats.astype(float))
    drawn = _poisson(shares * depth)
    errors = np.array([_deviation(drawn, terms, clones) for terms in _terms(drawn.counts, depth)])
    # Symmetric in the logarithm, since one large clone makes the distribution of orders 1 and 2 lopsided. The errors
    # are those of the richness, the entropy and Simpson's index.
    reach = np.exp(_Z_95 * errors * [1 / hill[0], 1, hill[2]])
    resampled = np.maximum(_mean_numbers(drawn, clones, depth), 1)
    return hill, np.maximum(hill / reach, 1), np.minimum(hill * reach, depth), resampled


def _mean_numbers(drawn: "_Distributions", clones: Floats, depth: float) -> Floats:
    richness, entropy, simpson = (clones @ drawn.mean(terms) for terms in _terms(drawn.counts, depth))
    return np.array([richness, np.exp(entropy), 1 / simpson])


def _common_depth(totals: Floats) -> float:
    least = min(max(_LEAST_DEPTH, _LEAST_SHARE_OF_MEDIAN * float(np.median(totals))), totals.max())
    return float(totals[totals >= least].min())


def _terms(counts: Floats, depth: float) -> Iterator[Floats]:
    """What a clone with each count adds to the richness, to Shannon's entropy and to Simpson's index."""
    shares = counts / depth
    yield (counts > 0).astype(float)
    yield -shares * np.log(np.where(counts > 0, shares, 1))
    yield shares**2


def _population(sizes: Floats, clones: Floats) -> tuple[Floats, Floats]:
    """The estimated true shares, with the number of clones that have each. The unseen clones come last."""
    total = sizes @ clones
    once, twice, seen = clones[sizes == 1].sum(), clones[sizes == 2].sum(), sizes / total
    unseen = np.ceil((total - 1) / total * (once**2 / (2 * twice) if twice else once * (once - 1) / 2))  # Chao1
    if unseen < 1:
        return seen, clones
    unseen_share = once * unseen / (total * unseen + once)
    overstated = seen * (1 - seen) ** total  # a clone is the more overstated, the likelier it was to be missed
    shares = seen - unseen_share * overstated / (clones @ overstated)
    return np.append(np.maximum(shares, 1e-12 / total), unseen_share / unseen), np.append(clones, unseen)


@dataclass(frozen=True)
class _Distributions:
    """Several distributions of counts, one after another."""

    owners: NDArray[np.intp]
    counts: Floats
    probabilities: Floats

    def mean(self, values: Floats) -> Floats:
        return np.bincount(self.owners, self.probabilities * values).astype(float)

    def centred(self, values: Floats) -> Floats:
        return values - self.mean(values)[self.owners]


def _deviation(drawn: _Distributions, terms: Floats, clones: Floats) -> float:
    """Of the terms' sum. Independent Poisson counts let the depth vary, so what the depth explains is taken out."""
    terms, counts = drawn.centred(terms), drawn.centred(drawn.counts)
    slope = (clones @ drawn.mean(terms * counts)) / (clones @ drawn.mean(counts**2))
    return float(np.sqrt(clones @ drawn.mean((terms - slope * counts) ** 2)))


def _hypergeometric(sizes: Floats, total: float, depth: float) -> _Distributions:
    """How many members of a clone of each size are among those drawn."""
    return _around(
        sizes * depth / total,
        np.maximum(depth - (total - sizes), 0),
        np.minimum(sizes, depth),
        lambda at, k: (sizes[at] - k + 1) * (depth - k + 1) / (k * (total - sizes[at] - depth + k)),
    )


def _poisson(means: Floats) -> _Distributions:
    return _around(means, np.zeros(len(means)), np.full(len(means), np.inf), lambda at, k: means[at] / k)


def _around(means: Floats, least: Floats, most: Floats, ratio: Callable[..., Floats]) -> _Distributions:
    """From `ratio(distribution, k)`, the probability of k over that of k - 1."""
    reach = _TAIL * (np.sqrt(means) + 1)
    first, last = np.maximum(np.floor(means - reach), least), np.minimum(np.ceil(means + reach), most)
    widths = (last - first + 1).astype(np.intp)
    starts, owners = np.cumsum(widths) - widths, np.repeat(np.arange(len(means)), widths)
    steps = np.arange(len(owners)) - starts[owners]
    counts, logs = first[owners] + steps, np.zeros(len(owners))
    logs[steps > 0] = np.log(ratio(owners[steps > 0], counts[steps > 0]))
    logs = np.cumsum(logs)
    weights = np.exp(logs - np.maximum.reduceat(logs, starts)[owners])
    return _Distributions(owners, counts, weights / np.bincount(owners, weights)[owners])
