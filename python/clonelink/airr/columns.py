"""The few columns that a job works on, under their AIRR names, and the repertoire that they make."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Self, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink.airr.source import Source
from clonelink.airr.standard import as_boolean
from clonelink.arrays import MISSING, Categories, Codes, Floats, Mask
from clonelink.errors import DataError
from clonelink.tables.numbers import parse_number

Fingerprints: TypeAlias = NDArray[np.int64]  # equal for equal texts, and 0 for a missing one

# Reads more columns of the same rows, at the cost of parsing them again.
ReadMore = Callable[[Sequence[str]], list[pa.Array]]


@dataclass(frozen=True)
class Digest:
    """A text column that is made from others, part by part, so that those are never held whole."""

    name: str
    origins: tuple[str, ...]  # without one of these there is no digest; the first that exists is always read
    columns: tuple[str, ...]  # always read; an absent one is null
    make: Callable[..., pa.Array]  # from a ReadMore and those columns


@dataclass(frozen=True)
class Needs:
    """What to read. Only the required columns have to exist."""

    required: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # few distinct values
    keys: tuple[str, ...] = ()  # many distinct values, of which only equality matters
    texts: tuple[str, ...] = ()  # sequences
    digests: tuple[Digest, ...] = ()
    cell_labels: tuple[str, ...] = ()  # labels that are read only if there are cells
    writes_rows: bool = False  # the rows will be written out, which takes more checks and a second pass

    def __or__(self, other: "Needs") -> "Needs":
        return Needs(
            self.required + other.required,
            self.labels + other.labels,
            self.keys + other.keys,
            self.texts + other.texts,
            self.digests + other.digests,
            self.cell_labels + other.cell_labels,
            self.writes_rows or other.writes_rows,
        )


@dataclass(frozen=True)
class Columns:
    """What was read from the sources, one after another, before anything is made of it."""

    name: str  # for messages
    sources: Sequence[Source]
    files: Categories  # each row's source
    labels: dict[str, Categories]
    keys: dict[str, Codes]
    texts: dict[str, pa.ChunkedArray]
    fingerprints: dict[str, Fingerprints] = field(default_factory=dict, kw_only=True)  # of ids that may clash

    @property
    def rows(self) -> int:
        return len(self.files.codes)

    def spans(self) -> Iterator[tuple[Source, slice]]:
        """Each source with its rows."""
        start = 0
        for source in self.sources:
            yield source, slice(start, start + source.rows)
            start += source.rows

    def with_filled(self, name: str, column: Categories, changed: Mask) -> Self:
        """With this label column, which the output gets too for each source that has a `changed` row."""
        sources = [
            replace(source, filled={**source.filled, name: column.at(span)}) if changed[span].any() else source
            for source, span in self.spans()
        ]
        return replace(self, sources=sources, labels=self.labels | {name: column})

    def label(self, name: str) -> Categories:
        """A column that is absent reads as empty."""
        return self.labels.get(name) or Categories(np.zeros(self.rows, np.int32), [""])

    def says(self, name: str, truth: str) -> Mask:
        """Where a column says "T", or "F", in any spelling."""
        if name not in self.labels:
            return np.zeros(self.rows, bool)
        return self.labels[name].where(lambda value: as_boolean(value) == truth)

    def numbers(self, name: str) -> Floats:
        """A label column of numbers from 0; NaN where it is missing."""
        column = self.label(name)
        numbers = np.full(len(column.values), np.nan)
        for code, value in enumerate(column.values):
            if value and value not in MISSING:
                with suppress(ValueError):
                    numbers[code] = parse_number(value)
                if not 0 <= numbers[code] < 1e14:
                    row = np.argmax(column.codes == code) + 1
                    raise DataError(f"{self.name}, row {row}: {name} is {value!r}, not a number from 0")
        return numbers[column.codes]
