"""A threshold from a mixture of two gamma or normal densities, with SHazaM's cut-off rules.

One component stands for the nearest distances of sequences that have a relative, the other for those that have none.
Sensitivity is the share of the first below a cut, and specificity the share of the second above it.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, special
from threadpoolctl import threadpool_limits

from clonelink.arrays import Floats
from clonelink.clones.options import EstimatorOptions
from clonelink.clones.threshold.density import Tally
from clonelink.errors import DataError

_FEWEST_VALUES = 6  # distinct distances: one more than the mixture has parameters
_STARTS = 12  # the likelihood has local maxima; with this many starts the fit is as good as SHazaM's or better
_LARGEST_LOG_ODDS = 7  # keeps each weight above about 0.001, which is SHazaM's bound
_CUTS = 20_001  # evenly spaced thresholds to choose from, finer than the four decimals that are reported
_NARROWEST = 0.005  # of the data's range; distances are discrete, so a narrower component could sit on one value


@dataclass(frozen=True)
class Component:
    family: str  # "gamma" or "norm"
    weight: float
    mean: float
    deviation: float

    def log_density(self, values: Floats) -> Floats:
        """The log of this component's share of the mixture's density, so with its weight."""
        if self.family == "norm":
            standardised = (values - self.mean) / self.deviation
            unweighted = -0.5 * standardised**2 - np.log(self.deviation * np.sqrt(2 * np.pi))
        else:
            shape, scale = self._shape_and_scale()
            unweighted = (shape - 1) * np.log(values) - values / scale - shape * np.log(scale) - special.gammaln(shape)
        return np.asarray(np.log(self.weight) + unweighted)

    def share_below(self, values: Floats) -> Floats:
        """The distribution function, rescaled to run from 0 to 1 over these sorted values."""
        if self.family == "norm":
            below = special.ndtr((values - self.mean) / self.deviation)
        else:
            shape, scale = self._shape_and_scale()
            below = special.gammainc(shape, values / scale)
        return np.asarray((below - below[0]) / (below[-1] - below[0]))

    def _shape_and_scale(self) -> tuple[float, float]:
        return (self.mean / self.deviation) ** 2, self.deviation**2 / self.mean


@dataclass(frozen=True)
class Mixture:
    related: Component
    unrelated: Component
    log_likelihood: float
    threshold: float
    sensitivity: float
    specificity: float


@threadpool_limits.wrap(limits=1)  # type: ignore[untyped-decorator]  # BLAS threads only slow a fit this small
def fit_mixture(tally: Tally, options: EstimatorOptions, source: str) -> Mixture:
    """Fit the two components, and cut between them. `source` names the data in messages."""
    values = tally.values
    if len(values) < _FEWEST_VALUES:
        raise DataError(
            f"{source}: {len(values)} distinct distances are too few for a mixture; try --estimator density"
        )
    related, unrelated, log_likelihood = _fit_components(tally, options)

    cuts = np.linspace(values[0], values[-1], _CUTS)
    sensitivity, specificity = related.share_below(cuts), 1 - unrelated.share_below(cuts)
    between_means = (cuts >= related.mean) & (cuts <= unrelated.mean)
    # Each rule gives every cut a penalty, which is infinite where the rule forbids the cut.
    if options.sensitivity is not None:
        penalties = np.abs(sensitivity - options.sensitivity)
    elif options.specificity is not None:
        penalties = np.abs(specificity - options.specificity)
    elif options.cutoff == "intersect":
        related_leads = related.log_density(cuts) > unrelated.log_density(cuts)
        loses_the_lead = ~related_leads & np.roll(related_leads, 1)
        penalties = np.where(between_means & loses_the_lead, cuts, np.inf)
    else:
        penalties = np.where(between_means, -(sensitivity + specificity), np.inf)
    best = penalties.argmin()
    if not np.isfinite(penalties[best]):
        raise DataError(f"{source}: the fitted densities have no cut-off between their means; try --estimator density")
    return Mixture(
        related, unrelated, log_likelihood, float(cuts[best]), float(sensitivity[best]), float(specificity[best])
    )


def _fit_components(tally: Tally, options: EstimatorOptions) -> tuple[Component, Component, float]:
    """The related and the unrelated component of highest likelihood from several seeded starts, and its log.

    The optimiser moves five logarithms: of the first component's odds, mean and deviation, of the gap to the second
    mean, and of the second deviation. So all stay positive, and the components cannot change places.
    """
    values, counts = tally.values, tally.counts
    first_family, second_family = options.mixture.split("-")

    def components(parameters: Floats) -> tuple[Component, Component]:
        weight = special.expit(parameters[0])
        mean, first_deviation, gap, second_deviation = np.exp(parameters[1:])
        first = Component(first_family, weight, mean, first_deviation)
        return first, Component(second_family, 1 - weight, mean + gap, second_deviation)

    def loss(parameters: Floats) -> float:
        first, second = components(parameters)
        log_densities = np.logaddexp(first.log_density(values), second.log_density(values))
        return float(-(counts * log_densities).sum() / counts.sum())

    narrowest = _NARROWEST * (values[-1] - values[0])
    lower = np.array([-_LARGEST_LOG_ODDS, *np.log([values[0] / 2, narrowest, narrowest, narrowest])])
    upper = np.array([_LARGEST_LOG_ODDS, *np.log([values[-1]] * 4)])
    bounds = optimize.Bounds(lower, upper)
    # Each start splits the values in two, at a random place within its own stretch of their range.
    shares = (np.arange(_STARTS) + np.random.default_rng(options.seed).random(_STARTS)) / _STARTS
    starts = (_start_at(values, counts, 1 + int(share * (len(values) - 2)), narrowest) for share in shares)
    fits = [optimize.minimize(loss, np.clip(start, lower, upper), method="L-BFGS-B", bounds=bounds) for start in starts]
    best = min(fits, key=lambda fit: fit.fun)
    return *components(best.x), float(-best.fun * counts.sum())


def _start_at(values: Floats, counts: Floats, split: int, narrowest: float) -> Floats:
    """Parameters from the moments of the values on each side of a split."""
    sides = (slice(split), slice(split, None))
    means = [np.average(values[side], weights=counts[side]) for side in sides]
    spreads = [
        max(np.sqrt(np.average((values[side] - mean) ** 2, weights=counts[side])), narrowest)
        for side, mean in zip(sides, means, strict=True)
    ]
    return np.log([counts[:split].sum() / counts[split:].sum(), means[0], spreads[0], means[1] - means[0], spreads[1]])
