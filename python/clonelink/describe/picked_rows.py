"""A second pass over the inputs for some of their rows, so that no wide column is ever held whole."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.source import Source
from clonelink.airr.writer import Origins, old_columns, union_layout
from clonelink.arrays import Places, Rows, rows_where
from clonelink.describe.texts import Columns, lengths_of, texts_at
from clonelink.tables.arrow import as_integers
from clonelink.tables.outputs import OutputFile
from clonelink.tables.results import write_header
from clonelink.tables.table import Part, map_parts


@dataclass(frozen=True)
class Picked:
    """Texts that stay in the order of the input until they are asked for, since a copy of all may be gigabytes."""

    texts: pa.ChunkedArray
    places: Places  # -1 for an empty text

    def __getitem__(self, span: slice) -> "Picked":
        return Picked(self.texts, self.places[span])

    def gathered(self) -> pa.Array:
        return texts_at(self.texts, self.places)

    def has_text(self) -> bool:
        lengths = np.concatenate([*map(lengths_of, self.texts.chunks), [0]])
        return bool(lengths[self.places].any())


def fetch_rows(
    sources: Sequence[Source],
    names: Sequence[str],
    rows: Rows,
    threads: int,
    reduce: Callable[[Columns], Columns] = dict,
) -> dict[str, Picked]:
    """These AIRR columns, as the output spells them; empty where an input lacks one, and at a row of -1.

    `reduce` makes fewer or smaller columns of each part's, before they are kept.
    """
    wanted = rows_where(np.bincount(rows[rows >= 0]) > 0)

    def fetch(source: Source, first: int, part: Part) -> Columns:
        picked = _within(wanted, first, part)[1]
        if len(picked) == 0:
            return {}
        columns = old_columns(source, [*names], part)
        return reduce({name: texts_at(column, picked) for name, column in zip(names, columns, strict=True)})

    nothing = reduce(dict.fromkeys(names, pa.nulls(0, pa.large_string())))
    pieces = {name: [column] for name, column in nothing.items()}
    for source, first in _with_first_rows(sources):
        for columns in map_parts(source.table, partial(fetch, source, first), threads):
            for name, column in columns.items():
                pieces[name].append(column)
    places = np.full(int(rows.max(initial=0)) + 2, -1, np.int32)
    places[wanted] = np.arange(len(wanted))
    return {name: Picked(pa.chunked_array(chunks), places[rows]) for name, chunks in pieces.items()}


def write_picked_rows(
    sources: Sequence[Source], rows: Rows, new: Mapping[str, pa.Array], output: OutputFile, threads: int
) -> None:
    """Write these rows, which are sorted and may repeat, each with its own values of the new columns."""
    layout = union_layout(sources, list(new))
    write_header(output, [*layout.header, *new])

    def format_part(source: Source, origins: Origins, first: int, part: Part) -> bytes | memoryview:
        span, picked = _within(rows, first, part)
        if len(picked) == 0:
            return b""
        width, lines = len(source.table.header), None
        if part.lines is not None and origins[:width] == list(range(width)):  # such lines need no parsing
            lines, origins = _core.rows.format_rows(lines=part.lines, rows=picked).data, origins[width:]
        columns = [column.take(as_integers(picked)) for column in old_columns(source, origins, part)]
        columns += [column[span] for column in new.values()]
        return output.encode(_core.rows.format_rows(lines=lines, columns=columns).data)

    for (source, first), origins in zip(_with_first_rows(sources), layout.origins, strict=True):
        for piece in map_parts(source.table, partial(format_part, source, origins, first), threads):
            output.write_encoded(piece)


def _with_first_rows(sources: Sequence[Source]) -> Iterator[tuple[Source, int]]:
    first = 0
    for source in sources:
        yield source, first
        first += source.rows


def _within(rows: Rows, first: int, part: Part) -> tuple[slice, Rows]:
    """Which of the sorted rows lie in the part, and where. `first` is the first row of its source."""
    start = first + part.first_row
    span = slice(*np.searchsorted(rows, np.array([start, start + part.rows], np.int32)))
    return span, rows[span] - start
