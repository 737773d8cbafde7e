"""How unusual a junction is.

A junction that is mostly germline arises again and again, and one with many added bases hardly twice. So a close pair
of rare junctions says more than a close pair of common ones. No germline is needed to tell them apart: a Markov chain,
learnt from the data, predicts each base from the six before it, and a junction's cost is its summed surprise.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Floats, Places
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items, Pool
from clonelink.subsets import drawn


@dataclass(frozen=True)
class Rarity:
    word_costs: Counts  # of each base after six others
    usual_costs: Mapping[Pool, float]  # of a junction
    cost_per_base: float  # which serves for any other pool
    spread: float  # of a junction's cost about the usual one, for the root of its length

    @classmethod
    def fit(cls, items: Items, counted: Places) -> tuple[Self | None, Counts]:
        """The model, or None if these junctions cannot teach one; and the items' rarities."""
        fewest, most = constants.WORD_JUNCTIONS
        if len(counted) < fewest or not items.shape.has_d or items.shape.letters != "bases":
            return None, np.zeros(items.count, np.int32)
        training = np.zeros(items.count, bool)
        training[counted] = drawn(items.hashes[counted], most / len(counted))
        word_costs = _word_costs(_core.likelihood.count_words(items.junctions, training, items.threads).astype(float))
        all_costs = _core.likelihood.sum_word_costs(items.junctions, word_costs, items.threads)

        costs, pools, lengths = all_costs[counted], items.pools[counted], items.lengths[counted]
        per_base = float(costs.sum() / lengths.sum())
        sums, sizes = (np.bincount(pools, weights, len(items.pool_keys)) for weights in (costs, None))
        usual = (sums + per_base * items.pool_lengths) / (sizes + 1)
        residuals = np.rint((costs - usual[pools]) / np.sqrt(lengths))
        spread = max(float(np.sqrt(np.mean(residuals**2))), constants.LEAST_SPREAD)
        rarity = cls(word_costs, dict(zip(items.pool_keys, usual.tolist(), strict=True)), per_base, spread)
        return rarity, rarity._binned(items, all_costs)

    def of(self, items: Items) -> Counts:
        """Each junction's rank in its pool, from 0 for the commonest."""
        return self._binned(items, _core.likelihood.sum_word_costs(items.junctions, self.word_costs, items.threads))

    def _binned(self, items: Items, costs: np.ndarray) -> Counts:
        usual = np.array([self.usual_costs.get(pool, self.cost_per_base * pool[1]) for pool in items.pool_keys])
        deviations = (costs - usual[items.pools]) / (self.spread * np.sqrt(items.pool_lengths))[items.pools]
        bins: Floats = np.rint((deviations - constants.COMMONEST_RARITY) / constants.RARITY_STEP)
        return bins.clip(0, _core.likelihood.RARITIES - 1).astype(np.int32)


def _word_costs(counts: Floats) -> Counts:
    """Minus the log chance of each word's last base, given the others.

    Longer contexts lean on shorter ones. One occurrence is left out of each count, or every junction would look
    familiar from having been seen itself.
    """
    counts = np.where(counts >= constants.FEWEST_OF_A_WORD, counts, 0)
    chances: Floats = np.full(4, 0.25)
    while len(chances) < len(counts):
        seen = counts.reshape(-1, 4 * len(chances)).sum(axis=0)
        contexts = np.repeat(seen.reshape(-1, 4).sum(axis=1), 4)
        own = seen > 0
        chances = (seen - own + constants.PRIOR_WORDS * np.tile(chances, 4)) / (contexts - own + constants.PRIOR_WORDS)
    costs: Floats = -np.log(chances) * constants.COST_UNIT
    return costs.round().astype(np.int32)
