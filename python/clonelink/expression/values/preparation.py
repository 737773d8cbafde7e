"""The log transforms, and the choice of variable features.

Unlogged values are ruled by a few abundant genes and by each sample's depth, so they are recognised and logged. Values
that are logged already are left exactly as they are.
"""

import logging
from dataclasses import replace

import numpy as np

from clonelink.errors import DataError
from clonelink.expression.values.arrays import (
    Integers,
    Values,
    column_moments,
    dense,
    is_sparse,
    row_blocks,
    row_sums,
    rows_of,
    stored,
    with_stored,
)
from clonelink.expression.values.distances import check_distances_exist
from clonelink.expression.values.matrix import Matrix

_log = logging.getLogger(__name__)

VARIABLE_FEATURES = 2000  # as in Seurat and the usual scanpy recipe
FEWEST_GENES = 50  # fewer features are a chosen panel, in which a sample's total and each zero are signal
_LARGEST_LOG_VALUE = 50
_LONG_TAIL = 10  # unlogged expression reaches this many times its mean
_LEAST_MEAN_INTENSITY = 10  # z-scores and residuals have long tails and negative values too, but a mean near 0
_SAID = {
    "log": "counts or TPM: scaling each sample to the median total, then taking log(1 + x)",
    "array": "unlogged array intensities: raising the lowest to the level of the noise, then taking log2",
}


def transformed(matrix: Matrix, transform: str) -> tuple[Matrix, str]:
    """The matrix after `transform`, and what "auto" came to."""
    if transform == "auto":
        transform = _recognised(matrix.values)
        if transform != "none":
            _log.info(f"The values look like {_SAID[transform]}. --transform none leaves them as they are.")
    if transform == "none":
        return matrix, transform
    if transform == "log" and stored(matrix.values).min(initial=0) < 0:
        raise DataError(
            f"{matrix.source}: the log transform is for counts, but some values are negative; "
            "for unlogged arrays use --transform array"
        )
    values = _log_normalised(matrix.values) if transform == "log" else _log_above_noise(matrix.values)
    return replace(matrix, values=values), transform


def narrowed(matrix: Matrix, count: int | None, distance: str) -> Matrix:
    """The matrix in its `count` most variable features, or whole."""
    if count is None or count >= len(matrix.features):
        return matrix
    columns = most_variable(matrix.values, count)
    features = [matrix.features[column] for column in columns]
    source = f"{matrix.source}, in its {count:,} most variable features"
    matrix = replace(matrix, values=matrix.values[:, columns], features=features, source=source)
    check_distances_exist(matrix, distance)
    return matrix


def most_variable(values: Values, count: int) -> Integers:
    """The `count` features with the largest variance, in the matrix's order."""
    if count >= values.shape[1]:
        return np.arange(values.shape[1])
    variances = column_moments(values)[1]
    return np.sort(np.argsort(-variances, kind="stable")[:count])


def _recognised(values: Values) -> str:
    """The transform that these values need."""
    numbers = stored(values)
    if values.shape[1] < FEWEST_GENES or numbers.size == 0:
        return "none"
    mean = numbers.sum(dtype=np.float64) / np.prod(values.shape)
    has_long_tail = numbers.max() > max(_LARGEST_LOG_VALUE, _LONG_TAIL * mean)
    if numbers.min() < 0:
        return "array" if has_long_tail and mean > _LEAST_MEAN_INTENSITY else "none"
    blocks = (stored(rows_of(values, rows)) for rows in row_blocks(values))
    return "log" if has_long_tail or all(np.array_equal(block, np.rint(block)) for block in blocks) else "none"


def _log_above_noise(values: Values) -> Values:
    """An intensity is below 0 only by noise, so the median negative one measures it, in whatever unit."""
    values = dense(values)
    negative = values[values < 0]
    return np.log2(np.maximum(values, max(-np.median(negative), 1) if negative.size else 1))


def _log_normalised(values: Values) -> Values:
    totals = row_sums(values)
    if not totals.any():
        return values
    factors = np.median(totals[totals > 0]) / np.where(totals > 0, totals, 1)
    if not is_sparse(values):
        scaled = values * factors[:, None]
        return np.log1p(scaled, out=scaled)
    data = np.empty_like(values.data)
    for rows in row_blocks(values):
        starts = values.indptr[rows.start : rows.stop + 1]
        piece = slice(starts[0], starts[-1])
        data[piece] = np.log1p(values.data[piece] * np.repeat(factors[rows], np.diff(starts)))
    return with_stored(values, data)
