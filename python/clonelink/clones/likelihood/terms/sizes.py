"""The prior: what the sizes of two groups say about their being one clone, before their sequences are compared.

In a naive sample nearly every clone is one sequence, so two lone sequences are unlikely to be a clone of two. In a
germinal centre they may well be. The grouping itself shows which it is.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clonelink.arrays import Floats, Groups
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.constants import EXPONENTS, SIZE_EDGES

_MIDDLES = np.sqrt(SIZE_EDGES[:-1] * (SIZE_EDGES[1:] - 1))


@dataclass(frozen=True)
class SizePrior:
    log_shares: Floats  # of clones with one size, at the middle of each bin

    @classmethod
    def fit(cls, clones: Groups) -> Self:
        """A power law, corrected in each bin that has enough clones."""
        sizes = np.bincount(clones)
        counts = np.bincount(np.searchsorted(SIZE_EDGES, sizes[sizes > 0], "right") - 1, minlength=len(_MIDDLES))
        laws = np.diff(SIZE_EDGES) * _MIDDLES ** -EXPONENTS[:, None]
        laws /= laws.sum(axis=1, keepdims=True)
        log_priors = -(((EXPONENTS - constants.USUAL_EXPONENT) / constants.EXPONENT_SPREAD) ** 2) / 2
        law = laws[((counts * np.log(laws)).sum(axis=1) + log_priors).argmax()]
        shares = law * (counts + constants.PRIOR_CLONES) / (law * counts.sum() + constants.PRIOR_CLONES)
        return cls(np.log(shares / shares.sum() / np.diff(SIZE_EDGES)))

    @property
    def pair_odds(self) -> float:
        """That two lone sequences are one clone, times the clones of their class."""
        return float(np.clip(self._odds(np.ones(1), np.ones(1))[0], *constants.PAIR_ODDS))

    def discount(self, a: Floats, b: Floats) -> Floats:
        """What the summed odds of the links between two groups of these sizes are worth.

        Each member of the smaller group is one more try at a chance link. Size can count against a merge, where
        clones that large are rare, but never for one: a large clone's own members are near some other member.
        """
        return np.minimum(self._odds(a, b) / self.pair_odds, 1) / np.minimum(a, b) ** constants.TRIES_EXPONENT

    def _odds(self, a: Floats, b: Floats) -> Floats:
        log_a, log_b, log_both = (np.interp(np.log(size), np.log(_MIDDLES), self.log_shares) for size in (a, b, a + b))
        return 2 * np.exp(log_both - (log_a + log_b))
