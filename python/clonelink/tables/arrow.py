"""Between NumPy and Arrow without `pa.array`, which imports pandas."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink import _core
from clonelink.arrays import Categories, Codes, Counts, Rows


def as_numbers(numbers: NDArray[Any], given: NDArray[np.bool_] | None = None) -> pa.Array:
    """Integers or floats, as they come. They are null where they are not `given`, which by default means NaN."""
    is_whole = numbers.dtype.kind in "iub"
    stored = np.ascontiguousarray(numbers, np.int64 if is_whole else np.float64)
    given = ~np.isnan(stored) if given is None and not is_whole else given
    valid = None if given is None else pa.py_buffer(np.packbits(given, bitorder="little"))
    return pa.Array.from_buffers(pa.int64() if is_whole else pa.float64(), len(stored), [valid, pa.py_buffer(stored)])


def as_integers(numbers: NDArray[Any]) -> pa.Array:
    return as_numbers(numbers.astype(np.int64, copy=False))


def as_strings(ends: NDArray[Any], letters: bytes) -> pa.Array:
    offsets = np.concatenate([[0], ends]).astype(np.int64)
    return pa.Array.from_buffers(pa.large_string(), len(ends), [None, pa.py_buffer(offsets), pa.py_buffer(letters)])


def as_text(value: str) -> pa.Scalar:
    return as_texts([value]).cast(pa.string())[0]


def as_codes(numbers: pa.Array | pa.ChunkedArray) -> Codes:
    """Whole numbers without nulls, which fit 32 bits."""
    numbers = numbers.cast(pa.int32())
    whole = numbers.combine_chunks() if isinstance(numbers, pa.ChunkedArray) else numbers
    return np.frombuffer(whole.buffers()[1] or b"", np.int32, len(whole), 4 * whole.offset)


def string_buffers(texts: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.uint8]]:
    """The offsets and bytes of an array that is no slice."""
    _, offsets, letters = texts.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1)
    return starts, np.frombuffer(letters, np.uint8, starts[-1])


def as_texts(values: Sequence[str]) -> pa.Array:
    return _core.rows.take(list(values), np.arange(len(values), dtype=np.int32))


def spelled_out(column: Categories) -> pa.Array:
    return _core.rows.take(column.values, column.codes)


def lengths_of(texts: pa.Array) -> Counts:
    """0 for a null."""
    large = texts.cast(pa.large_string())
    offsets = np.frombuffer(large.buffers()[1], np.int64, len(large) + 1, 8 * large.offset)
    return np.diff(offsets).astype(np.int32)


def texts_at_sorted(column: pa.ChunkedArray, rows: Rows) -> pa.ChunkedArray:
    """Chunk by chunk, since Arrow's own `take` would first copy all chunks into one."""
    starts = np.cumsum([0, *map(len, column.chunks)])
    of_chunks = zip(column.chunks, starts, np.split(rows, np.searchsorted(rows, starts[1:-1])), strict=False)
    taken = [chunk.take(as_integers(own - start)) for chunk, start, own in of_chunks if len(own)]
    return pa.chunked_array(taken, column.type)
