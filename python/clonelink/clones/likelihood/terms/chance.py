"""The null model: how often two unrelated junctions of one class differ at n letters.

Whether two classmates are unrelated is the very question, so they cannot teach this. Junctions of two V genes can: they
are of two clones whatever else is true, and with the same J gene and length they are nearly as alike as classmates.
Their histogram is counted for each pool. What matters is its far left, where the counts run out, so the slope there is
continued to 0. Small pools borrow a bell whose mean is fitted over all pools.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Floats, Places, group_numbers, group_sizes
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items, Pool, Shape
from clonelink.subsets import Hashes, drawn, mixed

_DISTANCES = np.arange(_core.likelihood.MISMATCHES)
_PAIR_RARITIES = np.arange(2 * _core.likelihood.RARITIES - 1)


@dataclass(frozen=True)
class Chance:
    by_pool: Mapping[Pool, Floats]  # the chance of each number of mismatches
    scale: float  # the mean distance over the usual one, which serves for any other pool
    gains: Floats  # by depth in the tail and the pair's summed rarities; see _rarity_gains
    pairs: int  # that it rests on

    @classmethod
    def fit(cls, items: Items, counted: Places, hashes: Hashes, rarities: Counts) -> Self:
        """`counted` has one item of each clone, and `hashes` those clones' hashes. `rarities` has every item's."""
        pairs = _unrelated_pairs(items, counted, hashes, rarities)
        histograms, usual = pairs.sum(axis=2), usual_distance(items.shape, items.pool_lengths)
        totals = histograms.sum(axis=1)
        observed_means = histograms @ _DISTANCES / np.maximum(totals, 1)
        trust = totals / (totals + constants.PRIOR_PAIRS)
        scale = float(
            ((trust * observed_means / usual).sum() + constants.PRIOR_POOLS) / (trust.sum() + constants.PRIOR_POOLS)
        )
        chances = _chances(items.shape, histograms, trust * observed_means + (1 - trust) * scale * usual)
        gains = _rarity_gains(pairs, depths_of(chances), rarities[counted])
        by_pool = {pool: row for pool, row, total in zip(items.pool_keys, chances, totals, strict=True) if total}
        return cls(by_pool, scale, gains, round(totals.sum()))

    def table(self, items: Items) -> Floats:
        """By the items' pool and mismatches."""
        table = np.zeros((len(items.pool_keys), len(_DISTANCES)))
        unseen = np.array([pool not in self.by_pool for pool in items.pool_keys])
        means = self.scale * usual_distance(items.shape, items.pool_lengths[unseen])
        table[unseen] = _chances(items.shape, table[unseen], means)
        for row in np.flatnonzero(~unseen):
            table[row] = self.by_pool[items.pool_keys[row]]
        return table


def usual_distance(shape: Shape, lengths: Counts) -> Floats:
    """About the mean distance of unrelated human junctions of one V gene, J gene and length."""
    letters = shape.alphabet
    whole_lengths = lengths + 2 * letters.per_codon * shape.trimmed
    unlike = letters.unlike * (1 if shape.has_d else constants.UNLIKE_WITHOUT_D)
    return np.clip((whole_lengths - letters.conserved) * unlike, 1, constants.FARTHEST_MEAN * len(_DISTANCES))


def depths_of(chances: Floats) -> Places:
    """How far into the tail each distance lies, as a bin of DEPTH_EDGES."""
    depths: Floats = -np.log10(chances.cumsum(axis=1))
    return np.searchsorted(constants.DEPTH_EDGES, depths).astype(np.int32)


def _unrelated_pairs(items: Items, counted: Places, hashes: Hashes, rarities: Counts) -> Floats:
    """Those of a subset of each pool: by pool, distance and summed rarities."""
    sizes = np.bincount(items.pools[counted])
    large_pools = max(int(np.count_nonzero(sizes > constants.POOL_DRAWS[0])), 1)
    from_each = np.clip(np.sqrt(2 * constants.NULL_PAIRS / large_pools), *constants.POOL_DRAWS)
    subset = counted[drawn(mixed(hashes), from_each / sizes[items.pools[counted]])]
    pools, genes = items.pools[subset], items.v_genes[0][subset]

    # Where one V gene fills a pool, as in a display library, its own clones have to serve as strangers.
    of_same_gene = group_sizes(group_numbers(pools, genes))
    fills_pool = (of_same_gene > constants.FILLS_POOL * group_sizes(pools)) & (of_same_gene >= constants.DEEP_CLASS)
    own_strangers = fills_pool | (not items.shape.has_d)
    tags = np.where(own_strangers, -1 - np.arange(len(subset), dtype=np.int32), genes)
    found = items.count_pairs(subset, pools, pools, tags=tags, values=rarities[subset])
    pairs = np.zeros((len(items.pool_keys), len(_DISTANCES), found.shape[2]))
    pairs[: len(found)] = found

    # A junction starts in its V gene, so classmates are a little closer. Tilting a bell moves its mean.
    of_two_genes = np.bincount(pools[own_strangers], minlength=len(pairs)) == 0
    letters = items.shape.alphabet
    shift = constants.SHARED_V_LETTERS * letters.exposure / 3 if letters.per_codon == 1 else constants.SHARED_V_LETTERS
    excess = _DISTANCES / usual_distance(items.shape, items.pool_lengths[of_two_genes])[:, None] - 1
    pairs[of_two_genes] *= np.exp(-shift / letters.variance * np.minimum(excess, constants.MOST_TILTED))[..., None]
    return pairs


def _chances(shape: Shape, histograms: Floats, means: Floats) -> Floats:
    """Each pool's histogram as chances, filled in from a curve with this mean."""
    means = np.maximum(means, constants.LEAST_MEAN)[:, None]
    if shape.has_d:
        curves = np.exp(-((_DISTANCES - means) ** 2) / (2 * shape.alphabet.variance * means))
        weight = float(constants.PRIOR_NULL_PAIRS)
    else:  # many junctions are the germline's own, so the chances fall from 0
        curves = (means / (1 + means)) ** _DISTANCES
        weight = constants.PRIOR_PAIRS_WITHOUT_D
    curves /= curves.sum(axis=1, keepdims=True)
    if shape.has_d:  # in a small sample, one clone with two V calls would pass for a whole tail of strangers
        too_close = curves.cumsum(axis=1) < constants.TAIL_SHARES[1]
        excused = np.minimum((histograms * too_close).cumsum(axis=1), constants.EXCUSED_PAIRS)
        histograms = histograms - np.diff(excused, axis=1, prepend=0)
    totals = histograms.sum(axis=1, keepdims=True)
    chances = np.maximum((histograms + weight * curves) / (totals + weight), constants.NEVER)
    return _with_fitted_tail(chances, totals) if shape.has_d else chances


def _with_fitted_tail(chances: Floats, totals: Floats) -> Floats:
    """Continue each histogram's slope to distance 0. Counts there are too few, and miscalled relatives swell them."""
    pools, within = np.arange(len(chances)), chances.cumsum(axis=1)
    trusted_share = np.clip(constants.PAIRS_IN_TAIL / (totals + 1), *constants.TAIL_SHARES)
    start = np.argmax(within >= trusted_share, axis=1)
    end = np.clip(np.argmax(within >= constants.SLOPE_SPAN * trusted_share, axis=1), start + 1, _DISTANCES[-1])
    growth = (within[pools, end] / within[pools, start]) ** (1 / np.maximum(end - start, 1))
    least_growth = np.maximum(constants.LEAST_GROWTH, constants.LAST_STEPS / (_DISTANCES + 1))

    in_tail = start[:, None] > _DISTANCES
    log_steps = np.where(in_tail, np.log(np.maximum(growth[:, None], least_growth)), 0)
    log_fall_from_start = log_steps[:, ::-1].cumsum(axis=1)[:, ::-1]
    tail = within[pools, start, None] * np.exp(-log_fall_from_start)
    fitted = np.diff(np.where(in_tail, tail, within), axis=1, prepend=0)
    # Past the peak, a larger distance must not look like a rarer coincidence.
    return np.maximum.accumulate(np.maximum(fitted, constants.NEVER), axis=1)


def _rarity_gains(pairs: Floats, depths: Places, rarities: Counts) -> Floats:
    """By depth in the tail and summed rarities, how much commoner such a pair is among relatives than by chance.

    The junctions that come close by chance are common ones, whereas a clone can have any. Rarity only strengthens
    what closeness says: the gain stays below the odds against coming this close.
    """
    gains = np.ones((len(constants.DEPTH_EDGES) + 1, len(_PAIR_RARITIES)))
    if not rarities.any():
        return gains
    blur = np.exp(-((_PAIR_RARITIES[:, None] - _PAIR_RARITIES) ** 2) / constants.RARITY_BLUR)
    blur /= blur.sum(axis=1, keepdims=True)
    related = (np.bincount(rarities, minlength=_core.likelihood.RARITIES) + 1.0) @ blur[::2]  # both have one rarity
    related = related / related.sum()
    unrelated, prior = related, constants.PRIOR_PAIRS_PER_DEPTH
    for depth, edge in enumerate(constants.DEPTH_EDGES, 1):
        counts = pairs[depths == depth].sum(axis=0) @ blur[: pairs.shape[2]]
        unrelated = (counts + prior * unrelated) / (counts.sum() + prior)  # each depth leans on the one before
        gains[depth] = related / (unrelated + related / 10**edge)
    return gains
