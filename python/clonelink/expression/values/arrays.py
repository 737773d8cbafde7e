"""Work on samples-by-features values that may be dense or sparse, in pieces that suit threads and Ctrl-C."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from clonelink import _core
from clonelink.arrays import Floats

Integers: TypeAlias = NDArray[np.integer[Any]]
Values: TypeAlias = Any  # a NumPy array or a SciPy CSR array, and SciPy has no types

_Piece = TypeVar("_Piece")
_Result = TypeVar("_Result")
_VALUES_PER_BLOCK = 1 << 20


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS rounds differently on different thread counts, so it gets one, and `in_parallel` shares out fixed tiles."""
    with threadpool_limits(1, user_api="blas"):
        yield


def in_parallel(task: Callable[[_Piece], _Result], pieces: Iterable[_Piece], threads: int) -> list[_Result]:
    pieces = list(pieces)
    if threads == 1 or len(pieces) <= 1:
        return [task(piece) for piece in pieces]
    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(task, pieces))
    finally:
        pool.shutdown(cancel_futures=True)


def spans(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def row_blocks(values: Values) -> list[slice]:
    """Runs of rows that hold about a million stored values each."""
    return spans(values.shape[0], max(1, _VALUES_PER_BLOCK * values.shape[0] // max(values.size, 1)))


def is_sparse(values: Values) -> bool:
    return not isinstance(values, np.ndarray)


def stored(values: Values) -> NDArray[Any]:
    """The values without a sparse array's implied zeros."""
    return np.asarray(values.data) if is_sparse(values) else values


def dense(values: Values) -> Floats:
    return np.asarray(values.toarray() if is_sparse(values) else values, dtype=np.float64)


def with_stored(values: Values, data: NDArray[Any]) -> Values:
    """A sparse array with the same pattern and other values."""
    return type(values)((data, values.indices, values.indptr), shape=values.shape)


def rows_of(values: Values, rows: slice) -> Values:
    """A run of rows. SciPy's own slicing would test each stored value against a range of columns."""
    if not is_sparse(values):
        return values[rows]
    starts = values.indptr[rows.start : rows.stop + 1]
    piece = slice(starts[0], starts[-1])
    shape = (len(starts) - 1, values.shape[1])
    return type(values)((values.data[piece], values.indices[piece], starts - starts[0]), shape=shape)


def row_sums(values: Values, power: int = 1) -> Floats:
    def sums(block: Values) -> Floats:
        powers = stored(block).astype(np.float64, copy=False) ** power
        return np.asarray((with_stored(block, powers) if is_sparse(block) else powers).sum(axis=1))

    return np.concatenate([sums(rows_of(values, rows)) for rows in row_blocks(values)])


def column_moments(values: Values, rows: Integers | None = None) -> tuple[Floats, Floats]:
    """Each feature's mean and variance, over all samples or those in `rows`."""
    count = values.shape[0] if rows is None else len(rows)
    if is_sparse(values):
        chosen = slice(None) if rows is None else rows
        begins, ends = values.indptr[:-1][chosen], values.indptr[1:][chosen]
        origin = np.zeros(1)
        sums, squares = _core.expression.column_sums(
            values=values.data, columns=values.indices, begins=begins, ends=ends, width=values.shape[1]
        ).T
    else:
        # Measuring from one of the samples keeps a small variance exact beside a large mean.
        origin, (sums, squares) = dense(values[0 if rows is None else rows[0]]), np.zeros((2, values.shape[1]))
        for span in spans(count, row_blocks(values)[0].stop):
            block = values[span if rows is None else rows[span]] - origin
            sums += block.sum(axis=0)
            squares += np.einsum("ij,ij->j", block, block)
    means = sums / count
    return means + origin, np.maximum(squares / count - means**2, 0)


def moments_by_cluster(values: Values, clusters: Iterable[Integers]) -> tuple[Floats, Floats]:
    """The means and the variances, each as clusters by features."""
    means, variances = zip(*(column_moments(values, rows) for rows in clusters), strict=True)
    return np.array(means), np.array(variances)


def content_order(values: Values, seed: int) -> Integers:
    """An order of the samples that depends on their values and not on their places: along a random direction."""
    direction = np.random.default_rng(seed).standard_normal(values.shape[1])
    return np.argsort(np.concatenate([rows_of(values, rows) @ direction for rows in row_blocks(values)]), kind="stable")


def centred_copy(values: Values) -> NDArray[np.float32]:
    """The values less each feature's mean, dense and in single precision, which is how BLAS multiplies them fastest."""
    centred = np.empty(values.shape, dtype=np.float32)
    means = column_moments(values)[0] if is_sparse(values) else values.mean(axis=0, dtype=np.float64)
    for rows in spans(values.shape[0], max(1, _VALUES_PER_BLOCK // values.shape[1])):
        block = rows_of(values, rows)
        np.subtract(block.toarray() if is_sparse(block) else block, means, out=centred[rows])
    return centred


def distances_between(points: Floats) -> Floats:
    """Between a few points. SciPy has this too, but loading its module takes longer than clustering a small matrix."""
    return np.asarray(np.linalg.norm(points[:, None] - points, axis=2))


def longest_steps(distances: Floats) -> Floats:
    """For each pair of a few points, the longest step that it takes to get from one to the other by way of the rest."""
    for via in range(len(distances)):
        distances = np.minimum(distances, np.maximum.outer(distances[via], distances[via]))
    return distances


def cluster_means(points: Floats, labels: Integers) -> Floats:
    members = memberships(labels)
    return np.asarray(members @ points / members.sum(axis=1, keepdims=True))


def memberships(labels: Integers) -> Floats:
    """A row for each cluster, with 1 for its members."""
    return np.asarray(labels == np.arange(labels.max() + 1)[:, None], dtype=np.float64)
