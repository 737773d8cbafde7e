"""Columns as arrays of small integers, the form in which rows travel between the readers, the kernels and the writers.

The integer arrays all have one type, and their names say what the numbers stand for.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink import _core

Codes: TypeAlias = NDArray[np.int32]  # each stands for a value, such as a gene call; 0 is the empty one
Groups: TypeAlias = NDArray[np.int32]  # each element's class, cluster or clone; only equality matters
Rows: TypeAlias = NDArray[np.int32]  # indices of a repertoire's rows
Places: TypeAlias = NDArray[np.int32]  # indices into a shorter list, such as the members or the items
Counts: TypeAlias = NDArray[np.int32]  # lengths and other amounts
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Key: TypeAlias = NDArray[np.integer[Any]] | Mask  # any column of numbers from 0

# The one list of missing values is in cpp/core/missing.hpp. Free text, such as a label, is missing only as a word.
MISSING_WORDS = _core.rows.MISSING_WORDS
MISSING = (*MISSING_WORDS, *_core.rows.PLACEHOLDERS)


@dataclass(frozen=True)
class Categories:
    """A column with few distinct values. Code 0 is the empty value."""

    codes: Codes
    values: list[str]

    @classmethod
    def of_one(cls, rows: int, value: str) -> "Categories":
        return cls(np.ones(rows, np.int32), ["", value])

    @classmethod
    def of(cls, column: pa.Array) -> "Categories":
        """With each value trimmed."""
        vocabulary = _core.rows.Vocabulary([])
        codes = vocabulary.encode(column)
        return cls(
            codes, [text.decode(errors="replace") for text in vocabulary.values().view(pa.large_binary()).to_pylist()]
        )

    def where(self, test: Callable[[str], bool]) -> Mask:
        return np.array([test(value) for value in self.values])[self.codes]

    def at(self, rows: Rows | slice) -> "Categories":
        return Categories(self.codes[rows], self.values)

    def used(self) -> list[str]:
        """The values that some row has, but for the empty one."""
        return [self.values[code] for code in np.flatnonzero(np.bincount(self.codes)).tolist() if code]

    def ranks(self, key: Callable[[str], Any] = str) -> Codes:
        """For each row, the place of its value among the sorted values."""
        order = sorted(range(len(self.values)), key=lambda code: key(self.values[code]))
        return np.argsort(order).astype(np.int32)[self.codes]

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]


def factorize(*columns: Key) -> tuple[Groups, Places]:
    """`group_numbers` and `first_of_each` in one pass."""
    keys, bound = columns[0].astype(np.int64), int(columns[0].max(initial=0)) + 1
    for column in columns[1:]:
        size = int(column.max(initial=0)) + 1
        if bound * size >= 2**63:
            codes, firsts = _core.rows.factorize(keys)
            keys, bound = codes.astype(np.int64), len(firsts)
        if size > 1:
            keys *= size
            keys += column
            bound *= size
    return _core.rows.factorize(keys)


def group_numbers(*columns: Key) -> Groups:
    """Equal numbers for the places that agree in every column, from 0 in order of first appearance."""
    return factorize(*columns)[0]


def first_of_each(*columns: Key) -> Places:
    """Where each distinct combination of values first appears. After a sort, that picks the best of each group."""
    return factorize(*columns)[1]


def places_by_group(groups: Groups) -> list[Places]:
    """The sorted places of each group that has any, by the groups' numbers."""
    sizes = np.bincount(groups)
    order = np.argsort(groups.astype(np.min_scalar_type(len(sizes))), kind="stable")  # a radix sort, up to 16 bits
    return np.split(order.astype(np.int32), np.cumsum(sizes[sizes > 0])[:-1])


def count_distinct(*columns: Key) -> int:
    return len(first_of_each(*columns))


def distinct_in_each(groups: Groups, values: Key) -> NDArray[np.intp]:
    """For each group, its number of different values."""
    return np.bincount(groups[first_of_each(groups, values)])


def group_sizes(groups: Groups) -> NDArray[np.intp]:
    """For each element, the size of its group."""
    return np.bincount(groups)[groups]


def ids_by_appearance(ids: Groups, *within: Codes) -> Groups:
    """Renumber ids from 1 in order of first appearance; 0 stays 0. Equal ids that differ in `within` come apart."""
    given = ids > 0
    renumbered = np.zeros(len(ids), np.int32)
    renumbered[given] = group_numbers(*(column[given] for column in (ids, *within))) + 1
    return renumbered


def commonest(column: Categories, groups: Groups, size: int) -> Codes:
    """For each of `size` groups, the value that most of its elements have; of several, the first by name. 0 loses."""
    found = np.zeros(size, np.int32)
    found[groups] = column.codes
    is_mixed = np.bincount(groups, found[groups] != column.codes, size) > 0
    voters = rows_where(is_mixed[groups] & (column.codes > 0))
    pairs, firsts = factorize(groups[voters], column.codes[voters])
    ranked = voters[firsts[np.lexsort((column.ranks()[voters[firsts]], -np.bincount(pairs)))]]
    winners = ranked[first_of_each(groups[ranked])]
    found[groups[winners]] = column.codes[winners]
    return found


def natural_key(name: str) -> tuple[str, str]:
    """Sorts day 7 before day 28."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name), name


def rows_where(mask: Mask) -> Places:
    return np.flatnonzero(mask).astype(np.int32)


def as_categories(numbers: Floats, decimals: int) -> Categories:
    """Rounded numbers as text; NaN becomes empty."""
    steps = np.where(np.isnan(numbers), 0, np.rint(numbers * 10**decimals) + 1).astype(np.int64)
    codes, firsts = factorize(np.concatenate([[0], steps]))
    texts = [f"{number:.{decimals}f}".rstrip("0").rstrip(".") for number in (steps[firsts[1:] - 1] - 1) / 10**decimals]
    return Categories(codes[1:], ["", *texts])
