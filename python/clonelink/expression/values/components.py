"""The leading principal components of a group, dense or sparse."""

from dataclasses import dataclass

import numpy as np

from clonelink.arrays import Floats
from clonelink.expression.values.arrays import Values, column_moments, in_parallel, row_blocks, rows_of

_SPARE_COMPONENTS = 20
_POWER_STEPS = 4
_WIDEST_FEATURES = 0.01  # this share is scaled down: one gene that is on or off should not make a component


@dataclass(frozen=True)
class Components:
    scores: Floats  # samples by components
    variances: Floats
    loadings: Floats  # features by components, of unit length, for the features as scaled
    weights: Floats  # the same, for the features as given

    def project(self, values: Values, threads: int) -> Floats:
        """The scores of any samples, but for a shift."""
        weights = self.weights.astype(values.dtype)
        return np.concatenate(in_parallel(lambda rows: rows_of(values, rows) @ weights, row_blocks(values), threads))


def principal_components(values: Values, count: int, centre_samples: bool, seed: int, threads: int) -> Components:
    """Up to `count` components, by subspace iteration in the values' own precision.

    Everything done here to the values is linear and depends only on the features' covariance, which the test in
    rules/gaps.py relies on.
    """
    spreads = np.sqrt(column_moments(values)[1])
    if not spreads.any():
        nothing = np.empty((values.shape[1], 0))
        return Components(np.empty((values.shape[0], 0)), np.empty(0), nothing, nothing)
    ceiling = np.quantile(spreads[spreads > 0], 1 - _WIDEST_FEATURES)
    scales = (ceiling / np.maximum(spreads, ceiling))[:, None]
    blocks = [(rows, rows_of(values, rows)) for rows in row_blocks(values)]

    def as_weights(loadings: Floats) -> Floats:
        return np.asarray(scales * (_centred(loadings) if centre_samples else loadings))

    def to_samples(loadings: Floats) -> Floats:
        weights = as_weights(loadings).astype(values.dtype)
        return _centred(np.concatenate(in_parallel(lambda block: block[1] @ weights, blocks, threads), dtype=float))

    def to_features(scores: Floats) -> Floats:
        narrow = (scores / np.abs(scores).max(initial=1e-300)).astype(values.dtype)
        sums = scales * np.sum(in_parallel(lambda block: block[1].T @ narrow[block[0]], blocks, threads), axis=0)
        return _centred(sums) if centre_samples else np.asarray(sums)

    width = min(count + _SPARE_COMPONENTS, *values.shape)
    loadings = np.random.default_rng(seed).standard_normal((values.shape[1], width))
    for _ in range(_POWER_STEPS):
        loadings = np.linalg.qr(to_features(to_samples(loadings)))[0]
    scores = to_samples(loadings)
    squares, rotation = (part[..., ::-1][..., :count] for part in np.linalg.eigh(scores.T @ scores))
    rotation = rotation[:, squares > 1e-10 * max(squares[0], ceiling**2)]  # the others are rounding error
    scores, loadings = scores @ rotation, loadings @ rotation
    return Components(scores, scores.var(axis=0, ddof=1), loadings, as_weights(loadings))


def _centred(columns: Floats) -> Floats:
    return np.asarray(columns - columns.mean(axis=0))
