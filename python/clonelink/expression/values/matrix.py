"""An expression matrix with its names, checked."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from clonelink.errors import DataError
from clonelink.expression.values.arrays import Values, is_sparse, row_blocks, stored
from clonelink.expression.values.limits import check_shape, listed
from clonelink.expression.values.names import has_samples_in_rows

_log = logging.getLogger(__name__)
_LARGEST_VALUE = 1e30  # sums must not overflow single precision


@dataclass(frozen=True)
class Matrix:
    values: Values  # samples by features
    samples: Sequence[str]
    features: Sequence[str]
    source: str  # where it came from, for messages
    index: Any = None  # the caller's own sample index, if there was one


def checked_matrix(
    values: Any, rows: Sequence[Any] | None, columns: Sequence[Any] | None, samples_in: str | None, source: str
) -> Matrix:
    """Turn samples into rows, and refuse what cannot be clustered. Unnamed samples and features are numbered from 0."""
    values = _numbers(values, source)
    if samples_in is None and rows is not None and columns is not None and has_samples_in_rows(rows, columns):
        _log.warning(
            f"{source}: by their names the rows are samples or cells and the columns are genes, so they are read that "
            "way; --samples-in columns says otherwise."
        )
    elif samples_in != "rows":
        values, rows, columns = values.T, columns, rows
    check_shape(source, *values.shape)
    if values.shape[0] < 3 or values.shape[1] < 1:
        raise DataError(
            f"{source}: {values.shape[0]:,} samples and {values.shape[1]:,} features; "
            "clustering needs at least 3 samples and 1 feature"
        )
    index = range(values.shape[0]) if rows is None else rows
    features = range(values.shape[1]) if columns is None else columns
    values = _by_rows(values) if is_sparse(values) else np.ascontiguousarray(values)
    matrix = Matrix(values, [str(name) for name in index], [str(name) for name in features], source, index)
    _check_names(matrix)
    _check_values(matrix)
    return matrix


def _numbers(values: Any, source: str) -> Values:
    if not hasattr(values, "tocsr"):
        try:
            values = np.ma.filled(values * 1.0, np.nan) if np.ma.isMaskedArray(values) else np.asarray(values)
        except ValueError as error:
            raise DataError(f"{source}: expected a table of numbers ({error})") from error
    if values.ndim != 2 or values.dtype.kind not in "biuf":
        raise DataError(f"{source}: expected a table of numbers, not {values.ndim} dimensions of {values.dtype}")
    return values if values.dtype in (np.float32, np.float64) else values.astype(np.float64)


def _by_rows(values: Any) -> Values:
    rows = csr_array(values)
    if not rows.has_canonical_format:
        rows = rows.copy()  # SciPy would otherwise tidy the caller's arrays in place
        rows.sum_duplicates()
    return rows


def _check_names(matrix: Matrix) -> None:
    if repeated := _repeated(matrix.samples):
        raise DataError(f"{matrix.source}: sample names are repeated: {listed(repeated)}; make them unique")
    if repeated := _repeated(matrix.features):
        _log.warning("%s: feature names are repeated, and each copy is used: %s", matrix.source, listed(repeated))


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _check_values(matrix: Matrix) -> None:
    numbers = stored(matrix.values)
    if numbers.size == 0 or (float(numbers.min()) > -_LARGEST_VALUE and float(numbers.max()) < _LARGEST_VALUE):
        return
    count, places = 0, list[str]()
    for rows in row_blocks(matrix.values):
        block = matrix.values[rows]
        bad = ~(np.abs(stored(block), dtype=np.float64) < _LARGEST_VALUE)
        samples, features = (axis[bad] for axis in block.tocoo().coords) if is_sparse(block) else np.nonzero(bad)
        count += len(samples)
        for sample, feature in zip(samples[:3], features[:3], strict=True):
            places.append(f"feature {matrix.features[feature]!r} of sample {matrix.samples[rows.start + sample]!r}")
    raise DataError(
        f"{matrix.source}: {count:,} missing or infinite value{'s, first' if count > 1 else ','} in "
        f"{'; '.join(places[:3])}; remove or impute them"
    )
