"""Distances between samples. Every measure is a function of inner products, which BLAS computes."""

from collections.abc import Iterator
from functools import cached_property, partial
from itertools import combinations_with_replacement

import numpy as np

from clonelink.arrays import Floats, Mask
from clonelink.errors import DataError
from clonelink.expression.values.arrays import (
    Integers,
    Values,
    dense,
    in_parallel,
    is_sparse,
    row_blocks,
    row_sums,
    rows_of,
    spans,
    with_stored,
)
from clonelink.expression.values.limits import MAX_FULL_MATRIX_SAMPLES, check_memory, listed
from clonelink.expression.values.matrix import Matrix

_TILE = 512
_FEATURES_PER_PASS = 2048


def without_distance(values: Values, distance: str) -> Mask:
    """The samples for which `distance` is undefined."""
    if distance == "euclidean":
        return np.zeros(values.shape[0], dtype=bool)
    least, greatest = dense(values.min(axis=1)).ravel(), dense(values.max(axis=1)).ravel()
    return np.asarray((least == greatest) & ((greatest == 0) | (distance != "cosine")))


def check_distances_exist(matrix: Matrix, distance: str) -> None:
    if names := [matrix.samples[row] for row in np.flatnonzero(without_distance(matrix.values, distance)).tolist()]:
        raise DataError(
            f"{matrix.source}: these samples are constant, so they have no {distance} distance: {listed(names)}; "
            "remove them or use the euclidean distance"
        )


class Space:
    """Samples as points: row i is (values[i] - shift[i]) * scale[i]. Sparse values are never shifted in memory."""

    def __init__(self, values: Values, distance: str, threads: int) -> None:
        self.size, self._width = values.shape
        self.threads = threads
        self.is_euclidean = distance == "euclidean"
        centred = distance in ("pearson", "spearman")
        values = _ranks(values, threads) if distance == "spearman" else values
        if is_sparse(values):
            self._values = values
            self._shift = row_sums(values) / self._width if centred else np.zeros(self.size)
            self._squares = row_sums(values, 2) - self._width * self._shift**2
        else:
            origin = 0 if distance == "cosine" else values.mean(axis=int(centred), keepdims=True, dtype=np.float64)
            self._values = np.subtract(values, origin, dtype=np.float64, order="C")
            self._shift = np.zeros(self.size)
            self._squares = np.einsum("ij,ij->i", self._values, self._values)
        lengths = np.sqrt(np.maximum(self._squares, np.finfo(np.float64).tiny))
        self._scale = np.ones(self.size) if self.is_euclidean else 1 / lengths

    @cached_property
    def matrix(self) -> Floats:
        """All distances, exactly symmetric and with a zero diagonal."""
        if self.size > MAX_FULL_MATRIX_SAMPLES:
            raise DataError(
                f"a full distance matrix takes up to {MAX_FULL_MATRIX_SAMPLES:,} samples, not {self.size:,}"
            )
        return self.among(np.arange(self.size))

    @property
    def has_matrix(self) -> bool:
        return "matrix" in vars(self)

    def among(self, samples: Integers) -> Floats:
        """The square matrix of distances between these samples, which ascend."""
        count = len(samples)
        check_memory(10 * count**2, f"the distance matrix of {count:,} samples", "lower --sample-above")
        result = np.zeros((count, count))
        tiles = list(combinations_with_replacement(spans(count, _TILE), 2))

        def multiply(block: Floats, tile: tuple[slice, slice]) -> None:
            result[tile] += block[tile[0]] @ block[tile[1]].T

        def finish(tile: tuple[slice, slice]) -> None:
            distances = self._from_products(result[tile], samples[tile[0]], samples[tile[1]])
            result[tile], result[tile[::-1]] = distances, distances.T

        for block in self._feature_blocks(samples):
            in_parallel(partial(multiply, block), tiles, self.threads)
        in_parallel(finish, tiles, self.threads)
        np.fill_diagonal(result, 0)
        return result

    def to(self, targets: Integers, weights: Floats | None = None) -> Floats:
        """Each sample's distances to a few `targets`, or their sums under each row of `weights`."""
        points = np.ascontiguousarray(dense(self._values[targets]).T)

        def measure(rows: slice) -> Floats:
            samples = np.arange(rows.start, rows.stop)
            distances = self._from_products(rows_of(self._values, rows) @ points, samples, targets)
            distances[samples[:, None] == targets] = 0
            return distances if weights is None else distances @ weights.T

        return np.concatenate(in_parallel(measure, self._blocks(), self.threads))

    def summed_to(self, members: Floats) -> Floats:
        """Each sample's summed distance to each row's members, in linear time. Not for the Euclidean distance."""
        weights = members * self._scale
        centres = sum(weights[:, rows] @ rows_of(self._values, rows) for rows in self._blocks())
        centres = np.ascontiguousarray((centres - (weights @ self._shift)[:, None]).T)  # so the samples' shifts cancel
        products = np.concatenate(
            in_parallel(lambda rows: rows_of(self._values, rows) @ centres, self._blocks(), self.threads)
        )
        return np.asarray(np.maximum(members.sum(axis=1) - products * self._scale[:, None], 0))

    def _blocks(self) -> list[slice]:
        return spans(self.size, min(row_blocks(self._values)[0].stop, 4 * _TILE))

    def _feature_blocks(self, samples: Integers) -> Iterator[Floats]:
        values = self._values if len(samples) == self.size else self._values[samples]
        if is_sparse(values):
            values = values[:, np.flatnonzero(np.bincount(values.indices))]
        for features in spans(values.shape[1], _FEATURES_PER_PASS):
            yield dense(values[:, features])

    def _from_products(self, products: Floats, rows: Integers, columns: Integers) -> Floats:
        """Each pair's terms are combined first, which keeps the result symmetric to the last bit."""
        if self.is_euclidean:
            squares = np.add.outer(self._squares[rows], self._squares[columns])
            gaps = squares - 2 * products
            gaps[gaps < 1e-14 * squares] = 0  # rounding error, which the root would magnify
            return np.asarray(np.sqrt(gaps, out=gaps))
        if is_sparse(self._values):
            products = products - self._width * np.outer(self._shift[rows], self._shift[columns])
        distances = np.outer(self._scale[rows], self._scale[columns])
        distances *= products
        np.subtract(1, distances, out=distances)
        return np.clip(distances, 0, 2, out=distances)


def _ranks(values: Values, threads: int) -> Values:
    """Each sample's ranks, ties averaged, up to a shift and a factor. Sparse zeros stay zero."""
    ranks = np.empty(values.nnz if is_sparse(values) else values.shape, dtype=np.float32)  # exact below 2^24

    def rank(rows: slice) -> None:
        for row in range(rows.start, rows.stop):
            place = slice(*values.indptr[row : row + 2]) if is_sparse(values) else row
            numbers = np.append(values.data[place] if is_sparse(values) else values[row], 0)
            _, which, counts = np.unique(numbers, return_inverse=True, return_counts=True)
            counts[which[-1]] += values.shape[1] - len(numbers)  # the appended zero stands for the implied ones
            doubled = 2 * np.cumsum(counts) - counts
            ranks[place] = (doubled - doubled[which[-1]])[which[:-1]]

    in_parallel(rank, row_blocks(values), threads)
    return with_stored(values, ranks) if is_sparse(values) else ranks
