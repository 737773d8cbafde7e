"""Step 4 of the significance rule: where the graph shows no valley, search for one straight cut through a gap.

Neighbours are set by the strongest components, so a wide gradient or a few strong factors can hide a narrow gap from
the graph, and a few dozen samples make a poor graph. Here the strong components count alike, and many directions are
tried (cpp/expression/gap.cpp).

A search finds some gap in any data. But if the samples come from one normal population, whatever its covariance, their
principal components are a uniformly random set of orthonormal vectors. So the same search on random vectors gives the
null distribution of the evidence, and no covariance has to be estimated.
"""

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.expression.group import Settings
from clonelink.expression.rules.borders import Finding
from clonelink.expression.rules.neighbours import extended
from clonelink.expression.rules.valleys import SMALLEST_P
from clonelink.expression.rules.view import View
from clonelink.expression.values.arrays import Integers, spans

_MOST_AXES = 15  # each further axis gives noise more ways to leave a gap
_PLAIN_EVIDENCE = 12  # one population seldom passes 5
_PLAIN_CLEARANCE = 0.5
_DROPOUT_FEATURES = 3  # the search can line up the zeros of this many
_ROUNDS = (16, 64, 256, 1024)  # null sets drawn so far; more are drawn only while the answer is in doubt
_LARGEST_NULL_SET = 150  # chance gaps only grow fainter with more samples, so this errs on the safe side
_ENOUGH_NULL_SAMPLES = 26_000  # in all sets so far; it spares groups of over a hundred samples the last round


def cut_at_gap(view: View, min_side: int, p_limit: float, settings: Settings) -> Finding | None:
    axes = view.axes(_MOST_AXES)
    weights = view.signal(axes) ** 0.25  # near 1 for strong components, and fading for those near the noise
    points = view.scores[:, :axes] * weights / np.sqrt(view.components.variances[:axes])
    gaps = _core.expression.find_gaps(points=points[view.drawn].T, min_side=min_side, threads=settings.threads)

    cuts: list[tuple[float, float, Integers]] = []  # the strongest, and any that are beyond doubt
    for evidence, clearance, sides in gaps:
        if not cuts or (evidence > _PLAIN_EVIDENCE and clearance > _PLAIN_CLEARANCE):
            difference = view.difference(sides == 0, sides == 1)
            if not view.is_dropout(difference, _DROPOUT_FEATURES):
                cuts.append((evidence, difference.sum() * sides.var(), sides))
    if not cuts:
        return None
    p_value = _p_value(cuts[0][0], min(len(view.drawn), _LARGEST_NULL_SET), weights, min_side, p_limit, settings)
    # The cut that explains the most variance goes first, so that the tree runs from coarse to fine.
    _, _, first = max(cuts, key=lambda cut: cut[1])
    return Finding(extended(first, view.drawn, points, settings.threads), p_value, p_limit)


def _p_value(evidence: float, size: int, weights: Floats, min_side: int, limit: float, settings: Settings) -> float:
    random = np.random.default_rng([settings.seed, size])
    null: list[float] = []
    for total in _ROUNDS:
        for batch in spans(total - len(null), max(settings.threads, 20_000 // size)):
            normal = random.standard_normal((batch.stop - batch.start, size, len(weights)))
            sets = _orthonormal_rows(normal) * weights[:, None]
            null += _core.expression.best_evidence(sets=sets, min_side=min_side, threads=settings.threads)
        p_value = _tail_probability(np.array(null), evidence)
        doubt = 1 + 5 / np.sqrt(total)  # about three standard errors of log p, as a factor
        if not limit**doubt < p_value < limit ** (1 / doubt) or total * size > _ENOUGH_NULL_SAMPLES:
            break
    return p_value


def _orthonormal_rows(columns: Floats) -> Floats:
    centred = (columns - columns.mean(axis=1, keepdims=True)).mT
    return np.asarray(np.linalg.inv(np.linalg.cholesky(centred @ centred.mT)) @ centred)


def _tail_probability(null: Floats, evidence: float) -> float:
    """The share of `null` that reaches `evidence`. Where too few do, the evidence being a maximum, a Gumbel tail."""
    reached = int((null >= evidence).sum())
    if reached >= 5 or null.std() == 0:
        return (reached + 1) / (len(null) + 1)
    roots = np.sqrt(null)
    scale = roots.std(ddof=1) * np.sqrt(6) / np.pi
    fitted = -np.expm1(-np.exp(-(np.sqrt(evidence) - roots.mean()) / scale - np.euler_gamma))
    return max(float(fitted), reached / len(null), SMALLEST_P)
