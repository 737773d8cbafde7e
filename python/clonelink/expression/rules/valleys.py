"""The test of a border: do two proposed clusters have a valley between them, or could they be one population?

The samples of both are laid on the line that best tells them apart. If they are one population, their density on that
line has one peak, however skewed or heavy-tailed it is, so it falls away from any cut on at least one side. A valley is
a cut from which the density rises on both sides. The hardest single population to tell from that is an even gradient,
so p-values are those of an even gradient, and too cautious for any other.
"""

import numpy as np

from clonelink.arrays import Floats, Mask
from clonelink.expression.values.arrays import Integers

# A side's rise is measured over several shares of its samples, counted from the cut, so that far outliers and further
# peaks cannot hide it.
_REACHES = (0.5, 0.7, 0.85, 1.0)
_PLACES_IN_A_SPACE = np.array([0.02, 0.25, 0.5, 0.75, 0.98])[:, None]  # of a cut, between two neighbouring samples
_MOST_CUTS = 200

# For a density on 0..1 that grows like exp(slope * x): its mean, and its divergence from a flat density. The second, as
# a function of the first, is the log-likelihood ratio that each sample gives for a rise.
_SLOPES = np.geomspace(1e-2, 1e4, 400)
_MEANS = -1 / np.expm1(-_SLOPES) - 1 / _SLOPES
_DIVERGENCES = _SLOPES * (_MEANS - 1) + np.log(-_SLOPES / np.expm1(-_SLOPES))

# Fitted to simulated even gradients of 10 to 3,000 samples; tests/expression/test_rule_steps.py checks the fit.
_DECAY_OF_P = 1.8
_CHANCES_PER_ROOT_CUT = 1 / 3
SMALLEST_P = 1e-30


def find_valley(points: Floats, is_second: Mask, min_side: int) -> tuple[float, Mask]:
    """The clearest valley between two sets of points, as its p-value and the points on the second set's side of it.

    It may run a little off their border.
    """
    none = 1.0, is_second
    if len(points) < 2 * min_side or min(is_second.sum(), (~is_second).sum()) < max(min_side - 1, 2):
        return none
    places = positions(points, is_second)
    evidence, cut = best_cut(places, min_side)
    beyond = places > cut
    if evidence == 0 or beyond[is_second].mean() < 0.5 or beyond[~is_second].mean() > 0.5:
        return none  # a cut through either cluster says nothing of their border
    # Where a cut takes only the tail of one population, the other side rises by itself, and chance has half the work.
    # This allowance for lopsided cuts brings false splits of simulated normal populations under their p-values.
    evenness = 4 * beyond.mean() * (1 - beyond.mean())
    return min(p_value(evidence, len(points), min_side) / evenness, 1.0), beyond


def positions(points: Floats, is_second: Mask) -> Floats:
    """Each point's place on Fisher's discriminant, on which the two means are at -1/2 and 1/2.

    With many axes, a line fitted to some labels parts even arbitrary ones. So each point is placed on the line that the
    others give, which the Sherman-Morrison formula finds without fitting again. Each set needs two points.
    """
    count, axes = points.shape
    means = np.array([points[~is_second].mean(axis=0), points[is_second].mean(axis=0)])
    residuals = points - means[is_second.astype(int)]
    scatter = residuals.T @ residuals
    # As if each axis had one more sample, of the average spread: few samples give the line of the means.
    ridge = (np.trace(scatter) + 1e-9 * count * points.var(axis=0).sum()) / count + 1e-300
    inverse = np.linalg.inv(scatter / ridge + np.eye(axes)) / ridge

    others = np.where(is_second, is_second.sum(), (~is_second).sum())[:, None] - 1  # in a point's own set
    steps = means[1] - means[0] - np.where(is_second, 1, -1)[:, None] * residuals / others  # without the point
    offsets = points - means.mean(axis=0) + residuals / others / 2  # from the midpoint without it
    pulls, removed = residuals @ inverse, 1 + 1 / others
    directions = steps @ inverse
    directions += pulls * removed * _dots(pulls, steps) / np.maximum(1 - removed * _dots(pulls, residuals), 1e-9)
    return np.asarray(_dots(offsets, directions) / np.maximum(_dots(steps, directions), 1e-300)).ravel()


def best_cut(places: Floats, min_side: int) -> tuple[float, float]:
    """The cut whose weaker side rises most, as its evidence (a log-likelihood ratio) and its place."""
    line = np.sort(places)
    below = _counts_below_cuts(line, min_side)
    cuts = line[below - 1] + _PLACES_IN_A_SPACE * (line[below] - line[below - 1])
    evidence = np.minimum(_rise(line, below, cuts, min_side), _rise(-line[::-1], len(line) - below, -cuts, min_side))
    best = evidence.argmax()
    return float(evidence.flat[best]), float(cuts.flat[best])


def p_value(evidence: float, samples: int, min_side: int) -> float:
    """The chance that the best cut of an even gradient has this much evidence."""
    chances = _CHANCES_PER_ROOT_CUT * np.sqrt(samples - 2 * min_side + 1)
    return float(np.clip(chances * np.exp(-_DECAY_OF_P * evidence), SMALLEST_P, 1))


def _counts_below_cuts(line: Floats, min_side: int) -> Integers:
    """Every possible cut or, on a long line, those near its ends and others evenly spaced by rank and by place."""
    below = np.arange(min_side, len(line) - min_side + 1)
    if len(below) <= _MOST_CUTS:
        return below
    few = _MOST_CUTS // 4
    by_place = np.searchsorted(line, np.linspace(line[below[0]], line[below[-1]], few)).clip(below[0], below[-1])
    return np.unique(np.concatenate([below[:few], below[-few:], below[:: len(below) // (2 * few)], by_place]))


def _rise(line: Floats, below: Integers, cuts: Floats, min_side: int) -> Floats:
    """The evidence that the density rises above each cut.

    Take the samples up to some last one. If the density is flat, the others lie evenly between the cut and that one, at
    half the way on average. If it rises, they crowd towards the far end.
    """
    sums = np.concatenate([[0], np.cumsum(line)])
    inside = np.maximum(np.ceil(np.outer(_REACHES, len(line) - below)).astype(int), min_side)[:, None] - 1
    means = (sums[below + inside] - sums[below]) / inside
    spans = line[below + inside] - cuts
    share_of_the_way = np.divide(means - cuts, spans, out=np.zeros_like(spans), where=spans > 1e-9)
    return np.asarray((inside * np.interp(share_of_the_way, _MEANS, _DIVERGENCES, left=0)).max(axis=0))


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", first, second)[:, None])
