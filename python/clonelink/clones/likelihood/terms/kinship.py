"""The model of relatives: how alike the members of a clone are in this data set.

A junction mutates about as fast as the V gene beside it. So the differences of a pair outside the junction foretell
those inside, as a negative binomial count. Without alignments there is only the overall spread of divergences.
"""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Floats, Groups, Places, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.constants import DIVERGENCES, FRACTIONS, PRIOR_PAIRS, Alphabet
from clonelink.clones.likelihood.items import LOADS, Items
from clonelink.subsets import Hashes, drawn, representatives

_MISMATCHES = _core.likelihood.MISMATCHES


@dataclass(frozen=True)
class Kinship:
    """The defaults are broad, and are what a small file keeps."""

    rate: float = constants.USUAL_RATE  # of mutation in the junction, over that outside it
    dispersion: float = constants.USUAL_DISPERSION  # the squared coefficient of variation of that rate between pairs
    identical: float = constants.USUAL_IDENTICAL  # the share of pairs with one junction
    divergences: Floats = field(default_factory=lambda: constants.USUAL_DIVERGENCES)  # of the others, the share at each
    weights: Floats = field(default_factory=lambda: np.full(len(FRACTIONS), 1 / len(FRACTIONS)))  # the share at each
    loads: Floats = field(default_factory=lambda: np.ones((LOADS, LOADS)))  # see _fit_loads
    pairs: int = 0  # that it rests on

    @classmethod
    def fit(
        cls, items: Items, mutations: _core.likelihood.SharingModel, mates: tuple[Places, Places], counted: Places
    ) -> Self:
        """From pairs of relatives with junctions of one length, and one item of each clone."""
        usual, letters, (firsts, seconds) = cls(), items.shape.alphabet, mates
        mismatches = np.minimum(items.sequences.mismatches(firsts, seconds), _MISMATCHES - 1)
        lengths = items.lengths[firsts]
        # A pair this far apart is more likely two ends of a chance chain, and would widen the model with each fit.
        close = mismatches <= letters.most_mismatches * lengths
        unequal = close & (mismatches > 0)
        distinct_lengths, length_rows = np.unique(lengths[unequal], return_inverse=True)
        by_divergence = _unequal_chances(distinct_lengths.astype(float) * letters.exposure)[
            length_rows, :, mismatches[unequal]
        ]
        divergences = _with_unseen(by_divergence, usual.divergences)
        identical = (np.count_nonzero(mismatches == 0) + usual.identical) / (len(firsts) + 1)

        differences, sites, ratios = mutations.overlaps(items.sequences, firsts, seconds)
        known = close & (sites > 0)
        if not known.any():
            return cls(identical=identical, divergences=divergences, pairs=len(firsts))
        exposure = lengths[known] * letters.exposure / sites[known]
        rate, dispersion = _fit_rate(mismatches[known], differences[known], exposure)
        weights = _with_unseen(ratios.reshape(len(firsts), -1)[known], usual.weights)
        strangers = items.loads[counted[items.aligned[counted]]]
        loads = _fit_loads(items.loads[firsts[known]], items.loads[seconds[known]], strangers)
        return cls(rate, dispersion, identical, divergences, weights, loads, len(firsts))

    def table(self, lengths: Counts, letters: Alphabet, *, with_alignments: bool) -> np.ndarray:
        """The chance of n mismatches, by length, by differences outside the junction (last: unknown) and by n."""
        bases = lengths.astype(float) * letters.exposure
        unknown = (1 - self.identical) * np.einsum("d,ldn->ln", self.divergences, _unequal_chances(bases))
        unknown[:, 0] = self.identical
        table = np.zeros((len(lengths), _core.likelihood.DIFFERENCES, _MISMATCHES), np.float32)
        table[:, -1] = unknown
        if with_alignments:
            differences = np.arange(_core.likelihood.DIFFERENCES - 1)
            means = self.rate * (differences + 1) * bases[:, None] / _core.likelihood.STANDARD_SITES
            # The differences are a count too, so they tell the pair's divergence only roughly.
            shapes = 1 / (1 / (differences + 2) + self.dispersion)
            table[:, :-1] = _negative_binomial(means, shapes)
            table[:, :-1] *= 1 - constants.MISFITS
            table[:, :-1] += (constants.MISFITS * unknown[:, None]).astype(np.float32)
        return table


def mixture_weights(likelihoods: Floats, usual: Floats, prior_pairs: float, start: Floats | None = None) -> Floats:
    """By expectation-maximisation, from each pair's likelihood under each component."""
    start = usual if start is None else start
    return _core.likelihood.mixture_weights(likelihoods, start, prior_pairs * usual, constants.MIXTURE_ROUNDS)


def draw_mates(clones: Groups, hashes: Hashes, among: Places) -> tuple[Places, Places]:
    """Pairs within the clones of these items: a few from each, in an order that does not depend on the rows'."""
    sizes = np.bincount(clones[among])
    among = among[sizes[clones[among]] > 1]
    leaders = np.zeros(len(sizes), np.int32)
    chosen = among[representatives(clones[among], hashes[among])]
    leaders[clones[chosen]] = chosen
    others = among[rows_where(leaders[clones[among]] != among)]
    available = np.minimum(sizes[sizes > 1] - 1, constants.MATES_PER_CLONE).sum()
    of_clone = np.minimum(1, constants.MATES_PER_CLONE / (sizes[clones[others]] - 1))
    others = others[drawn(hashes[others], min(1, constants.MOST_MATES / max(available, 1)) * of_clone)]
    others = others[np.lexsort((hashes[leaders[clones[others]]], hashes[others]))]
    return leaders[clones[others]], others


def _negative_binomial(mean: Floats, shape: Floats | float) -> Floats:
    """The chances of 0, 1, 2... in a new last axis."""
    return _core.likelihood.negative_binomials(mean, np.broadcast_to(shape, mean.shape)).reshape(
        *mean.shape, _MISMATCHES
    )


def _unequal_chances(bases: Floats) -> Floats:
    """By length, divergence and n, the chance of n mismatches given at least one."""
    chances = _negative_binomial(bases[:, None] * DIVERGENCES, constants.NEARLY_POISSON)
    return np.maximum(chances / (1 - chances[..., :1]), constants.NEVER)


def _fit_rate(mismatches: Counts, differences: Counts, exposure: Floats) -> tuple[float, float]:
    """The rate and its dispersion, by moments. `exposure` is the junction's length over the sites compared."""
    usual = Kinship()
    at_equal_rate = (differences + 1) * exposure

    def rate_among(pairs: slice | np.ndarray) -> float:
        return float((mismatches[pairs].sum() + usual.rate * PRIOR_PAIRS) / (at_equal_rate[pairs].sum() + PRIOR_PAIRS))

    expected = rate_among(slice(None)) * at_equal_rate
    fitting = mismatches <= constants.MISFIT_TIMES * expected + constants.MISFIT_MARGIN
    rate = rate_among(fitting)
    means = rate * at_equal_rate[fitting]
    excess_variance = (mismatches[fitting] - means) ** 2 - means - means**2 / (differences[fitting] + 2)
    prior = 4 * PRIOR_PAIRS  # pairs with a mean of 2
    dispersion = (excess_variance.sum() + usual.dispersion * prior) / ((means**2).sum() + prior)
    return rate, float(np.clip(dispersion, *constants.DISPERSIONS))


def _with_unseen(likelihoods: Floats, usual: Floats) -> Floats:
    fitted = mixture_weights(likelihoods, usual, PRIOR_PAIRS)
    return (1 - constants.UNSEEN_RELATIVES) * fitted + constants.UNSEEN_RELATIVES * usual


def _fit_loads(firsts: Counts, seconds: Counts, strangers: Counts) -> Floats:
    """How much commoner each pair of mutation loads is among relatives than by chance."""
    shares = (np.bincount(strangers, minlength=LOADS) + 1) / (len(strangers) + LOADS)
    by_chance = len(firsts) * np.outer(shares, shares)
    pairs = np.bincount(firsts * LOADS + seconds, minlength=LOADS**2).reshape(LOADS, LOADS)
    ratios: Floats = ((pairs + pairs.T) / 2 + 1) / (by_chance + 1)
    return (1 - constants.UNSEEN_RELATIVES / 2) * ratios + constants.UNSEEN_RELATIVES / 2
