"""Columns for the tables, most of them text. Arrow holds them, since a deep sample has a million clones."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.arrays import Categories, Codes, Floats, Mask, Places, Rows, factorize, first_of_each, natural_key
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes, as_integers, as_numbers, as_strings, lengths_of, string_buffers
from clonelink.tables.results import SHARE_DECIMALS


def texts_at(column: pa.Array | pa.ChunkedArray, places: Places) -> pa.Array:
    """The texts at these places; empty for a null, and at a place of -1."""
    return _core.rows.texts_at(column, places)


def sequences_at(column: pa.Array | pa.ChunkedArray, rows: Rows) -> pa.Array:
    """The same, spelled in one way."""
    return pc.ascii_upper(pc.ascii_trim_whitespace(texts_at(column, rows)))


def text_codes(texts: pa.Array | pa.ChunkedArray) -> Codes:
    """Equal numbers for equal texts, and 0 for an empty one."""
    return _core.rows.Vocabulary([]).encode(texts)


def alphabetical_ranks(texts: pa.Array) -> Codes:
    return as_codes(pc.rank(texts, tiebreaker="dense"))


def as_flags(truths: Mask) -> pa.Array:
    """T or F, as AIRR tables write them."""
    return _core.rows.take(["F", "T"], truths.astype(np.int32))


def rounded(numbers: Floats) -> pa.Array:
    return as_numbers(numbers.round(SHARE_DECIMALS) + 0)  # the sum turns -0 into 0


def only_where(column: pa.Array, kept: Mask) -> pa.Array:
    """Null in the other places."""
    return pc.if_else(as_integers(kept).cast(pa.bool_()), column, pa.nulls(len(column), column.type))


def first_filled(choices: Sequence[pa.Array]) -> pa.Array:
    """For each place, the first text that is not empty."""
    return pc.coalesce(*(only_where(texts, lengths_of(texts) > 0) for texts in choices[:-1]), choices[-1])


def listed_names(column: Categories, places: Places, size: int) -> pa.Array:
    """For each of `size` places, the distinct values of its entries in their natural order, such as day7,day28."""
    ranks = column.ranks(natural_key)
    once = first_of_each(places, ranks)
    once = once[np.lexsort((ranks[once], places[once]))]
    return _joined(column.values, column.codes[once], places[once], size, ",")


def listed_counts(names: Sequence[str], codes: Codes, counts: Floats, places: Places, size: int) -> pa.Array:
    """For each of `size` places, its entries with their counts, such as day0=3;day7=12. They are sorted by place."""
    kinds, firsts = factorize(codes, counts.astype(np.int64))
    return _joined([f"{names[codes[at]]}={counts[at]:.0f}" for at in firsts], kinds, places, size, ";")


def _joined(names: Sequence[str], codes: Codes, places: Places, size: int, separator: str) -> pa.Array:
    """For each of `size` places, the names of its entries in one text. The entries are sorted by place."""
    follows = np.diff(places, prepend=-1) == 0
    pieces = _core.rows.take([*names, *(separator + name for name in names)], codes + len(names) * follows)
    offsets, letters = string_buffers(pieces)
    return as_strings(offsets[np.cumsum(np.bincount(places, minlength=size))], letters.tobytes())
