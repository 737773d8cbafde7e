"""The second pass over the inputs: every row as it was, with the AIRR columns and ours at its end."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import ReadMore
from clonelink.airr.completion import gained_columns, read_gained
from clonelink.airr.source import Source
from clonelink.arrays import Categories, Codes, Rows
from clonelink.errors import DataError
from clonelink.progress import progress, step
from clonelink.tables.arrow import as_integers, spelled_out
from clonelink.tables.outputs import OutputFile, Piece
from clonelink.tables.results import write_header
from clonelink.tables.table import Part, map_parts

# A column that is too large to hold: made for a span of rows, from their other columns if need be.
MadeColumn = Callable[[ReadMore, slice], pa.Array]
# Whole numbers, where 0 is written as empty, or text.
NewColumns = Mapping[str, Codes | Categories | pa.Array | MadeColumn]
# How a source gives each column of the output: by its position, by its AIRR name, or not at all.
Origins = list[int | str | None]
_MOST_PICKED = 1 << 15  # rows that are spelled out at once; a part's rows may each be picked thousands of times


@dataclass(frozen=True)
class OutputColumns:
    header: list[str]
    origins: list[Origins]
    completed: bool = True  # whether columns by name are made valid AIRR, or left as the input gives them


def moved_aside(header: Sequence[str], new_names: Sequence[str]) -> list[str]:
    """The header with previous_ before each name that a new column takes."""
    names = list(header)
    for name in new_names:
        chain = [name]
        while chain[-1] in names:
            chain.append(f"previous_{chain[-1]}")
        names = [f"previous_{old}" if old in chain else old for old in names]
    return names


def union_layout(sources: Sequence[Source], new_names: Sequence[str]) -> OutputColumns:
    """Every column of every source, in order of first appearance."""
    offers: list[dict[tuple[str, int], int | str]] = []
    for source in sources:
        gained = gained_columns(source)
        seen: Counter[str] = Counter()
        offer: dict[tuple[str, int], int | str] = {}
        for position, name in enumerate(moved_aside(source.table.header, [*gained, *new_names])):
            offer[name, seen[name]] = position
            seen[name] += 1
        offers.append(offer | {(name, 0): name for name in gained if name not in new_names})
    columns = list(dict.fromkeys(column for offer in offers for column in offer))
    return OutputColumns([name for name, _ in columns], [[offer.get(column) for column in columns] for offer in offers])


@step("Write the rows")
def write_rows(
    sources: Sequence[Source],
    new: NewColumns,
    outputs: Sequence[OutputFile],
    threads: int,
    *,
    routes: Codes | None = None,
    picked: Rows | None = None,
    layout: OutputColumns | None = None,
) -> None:
    """Write the sources' rows, which have been read once. `routes` gives each row's output; -1 leaves it out.

    With `picked`, which are sorted and may repeat, only those rows are written, and `new` has a value for each.
    """
    layout = layout or union_layout(sources, list(new))
    for output in outputs:
        write_header(output, [*layout.header, *new])

    def format_part(source: Source, origins: Origins, first: int, part: Part) -> tuple[int, Iterable[list[Piece]]]:
        if part.first_row + part.rows > source.rows:
            raise _changed(source)
        span, own = slice(first + part.first_row, first + part.first_row + part.rows), None
        if picked is not None:
            span, own = rows_within(picked, first, part)
            if len(own) == 0:
                return part.rows, []
        # Lines that can be copied as they stand are never parsed.
        width = len(source.table.header)
        all_lines = part.lines if origins[:width] == list(range(width)) else None
        old = old_columns(source, origins if all_lines is None else origins[width:], part, layout.completed)

        def pieces_of(span: slice, own: Rows | None) -> list[Piece]:
            lines, columns = all_lines, old
            if own is not None:
                lines = lines and _core.rows.format_rows(lines=lines, rows=own).data
                columns = [column.take(as_integers(own)) for column in columns]
            columns = [*columns, *(_as_text(column, partial(source.read, part), span) for column in new.values())]
            of_part = np.zeros(span.stop - span.start, np.int32) if routes is None else routes[span]
            texts = _core.rows.format_routed(lines, columns, of_part, len(outputs))
            return [output.encode(text.data) for output, text in zip(outputs, texts, strict=True)]

        if own is None or len(own) <= _MOST_PICKED:
            return part.rows, [pieces_of(span, own)]
        batches = (
            (start + span.start, own[start : start + _MOST_PICKED]) for start in range(0, len(own), _MOST_PICKED)
        )
        return part.rows, (pieces_of(slice(start, start + len(rows)), rows) for start, rows in batches)

    with progress("Writing", sum(source.rows for source in sources)) as advance:
        first = 0
        for source, origins in zip(sources, layout.origins, strict=True):
            written = 0
            for rows, batches in map_parts(source.table, partial(format_part, source, origins, first), threads):
                for pieces in batches:
                    for output, piece in zip(outputs, pieces, strict=True):
                        output.write_encoded(piece)
                written += rows
                advance(rows)
            if written != source.rows:
                raise _changed(source)
            first += written


def rows_within(rows: Rows, first: int, part: Part) -> tuple[slice, Rows]:
    """Which of the sorted rows lie in the part, and where. `first` is the first row of its source."""
    start = first + part.first_row
    span = slice(*np.searchsorted(rows, np.array([start, start + part.rows], np.int32)))
    return span, rows[span] - start


def old_columns(source: Source, origins: Origins, part: Part, completed: bool = True) -> list[pa.Array]:
    names = [origin for origin in origins if isinstance(origin, str)]
    positions = [origin for origin in origins if isinstance(origin, int)]
    columns = read_gained(source, part, names, positions) if completed else source.read(part, names, positions)
    found = dict(zip([None, *names, *positions], [pa.nulls(part.rows, pa.string()), *columns], strict=True))
    return [found[origin] for origin in origins]


def _as_text(column: Codes | Categories | pa.Array | MadeColumn, read_more: ReadMore, span: slice) -> pa.Array:
    if callable(column) or isinstance(column, pa.Array):
        made = column(read_more, span) if callable(column) else column[span]
        return made if made.type == pa.large_string() else made.cast(pa.large_string())
    if isinstance(column, Categories):
        return spelled_out(column.at(span))
    return _core.rows.format_ids(column[span])


def _changed(source: Source) -> DataError:
    return DataError(f"{source.name}: the file changed while it was being read")
