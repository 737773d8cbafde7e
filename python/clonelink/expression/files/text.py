"""Reads a TSV or CSV matrix: PyArrow parses blocks of whole lines side by side."""

import logging
from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from scipy.sparse import csr_array, vstack

from clonelink.errors import DataError
from clonelink.expression.files.layout import (
    MISSING,
    MatrixLayout,
    find_layout,
    is_blank,
    is_comment,
    is_summary,
    is_value,
)
from clonelink.expression.values.arrays import Values, in_parallel, is_sparse, stored
from clonelink.expression.values.limits import MAX_FEATURES, MAX_SAMPLES, check_memory, listed
from clonelink.expression.values.matrix import Matrix, checked_matrix
from clonelink.progress import progress
from clonelink.tables.input_file import MAX_LINE_BYTES, InputFile, Line

_log = logging.getLogger(__name__)
_SPARSE_FROM_COLUMNS = 5000  # single-cell tables are this wide either way round, and mostly zeros


@dataclass(frozen=True)
class _Block:
    text: bytes
    start: int  # offset in the uncompressed file


def read_text_matrix(source: InputFile, samples_in: str | None, threads: int) -> Matrix:
    layout = find_layout(source)
    most_rows, most_columns = (MAX_SAMPLES, MAX_FEATURES) if samples_in == "rows" else (MAX_FEATURES, MAX_SAMPLES)
    if len(layout.columns) > most_columns:
        raise DataError(f"{source.name}: {len(layout.columns):,} columns, but the limit is {most_columns:,}")
    names: list[str] = []
    parts: list[Values] = []
    blocks, size = _blocks(source, layout), 0
    with progress("Reading") as advance:
        while batch := list(islice(blocks, threads)):
            try:
                parsed = in_parallel(partial(_parse, source.name, layout), batch, threads)
            except pa.ArrowInvalid as error:
                blocks.close()
                raise _explained(source, layout, batch, error) from error
            for row_names, values in parsed:
                names += row_names
                parts.append(values)
                size += stored(values).nbytes * 3 // 2 if is_sparse(values) else values.nbytes
                advance(len(row_names))
            if len(names) > most_rows:
                raise DataError(f"{source.name}: more rows than the limit of {most_rows:,}")
            check_memory(3 * size, f"{source.name}: clustering the first {len(names):,} rows", "use fewer features")
    columns = [name for name in layout.columns.values() if name]
    return checked_matrix(
        _stacked(parts), None if layout.row_names is None else names, columns, samples_in, source.name
    )


def _blocks(source: InputFile, layout: MatrixLayout) -> Generator[_Block, None, None]:
    size = min(max(2 << 20, 1000 * layout.width), 16 << 20)  # PyArrow's cost for each column wants many rows a block
    with source.open() as stream:
        start = len(stream.read(layout.header.end))
        while text := stream.read(size):
            rest = stream.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise DataError(f"{source.name}: a line near byte {start:,} is longer than {MAX_LINE_BYTES >> 20} MB")
            yield _Block(text + rest, start)
            start += len(text) + len(rest)


def _parse(source: str, layout: MatrixLayout, block: _Block) -> tuple[list[str], Values]:
    places = [str(place) for place in layout.columns]
    kinds = {} if layout.row_names is None else {str(layout.row_names): pa.string()}
    kinds |= dict.fromkeys(places, pa.float64())
    text, skipped = block.text, []

    def on_other_width(row: arrow_csv.InvalidRow) -> str:
        skipped.append(row.number)
        return "skip" if is_blank(row.text) or is_comment(row.text) else "error"

    table = arrow_csv.read_csv(
        pa.BufferReader(text),
        arrow_csv.ReadOptions(
            use_threads=False, block_size=len(text) + 1, column_names=list(map(str, range(layout.width)))
        ),
        arrow_csv.ParseOptions(
            delimiter=layout.delimiter,
            invalid_row_handler=on_other_width,
        ),
        arrow_csv.ConvertOptions(
            column_types=kinds, include_columns=list(kinds), null_values=MISSING, decimal_point=layout.decimal_mark
        ),
    )
    if b'"' in text and table.num_rows + len(skipped) < sum(map(bool, text.splitlines())):
        raise pa.ArrowInvalid("a quoted value runs over several lines")  # and has swallowed the rows between
    if table.num_rows == 0:
        return [], np.empty((0, sum(map(bool, layout.columns.values()))))
    values = table.select(places).combine_chunks().to_batches()[0].to_tensor(null_to_nan=True).to_numpy()
    names = [""] * len(values) if layout.row_names is None else [name.strip() for name in table[0].to_pylist()]

    missing = np.isnan(values)
    named = np.array([bool(name) for name in layout.columns.values()])
    if (unnamed := ~named & ~missing.all(axis=0)).any():
        column = int(places[unnamed.argmax()]) + 1
        raise DataError(f"{source}, line {layout.header.number}: column {column} has values but no name")
    empty = missing.all(axis=1)
    kept = [row for row, name in enumerate(names) if not (empty[row] and (not name or is_comment(name)))]
    if summaries := [name for name in names if is_summary(name)]:
        _log.warning("%s: skipping rows that are not measurements: %s", source, listed(summaries))
        kept = [row for row in kept if names[row] not in summaries]
    if len(kept) < len(names) or not named.all():
        names, values = [names[row] for row in kept], values[kept][:, named]
    if values.shape[1] >= _SPARSE_FROM_COLUMNS and np.count_nonzero(values) < values.size / 4:
        return names, csr_array(values)
    return names, values


def _stacked(parts: list[Values]) -> Values:
    if not any(map(is_sparse, parts)):
        return np.concatenate(parts)
    return vstack([csr_array(part) for part in parts], format="csr")


def _explained(source: InputFile, layout: MatrixLayout, batch: list[_Block], error: Exception) -> DataError:
    """PyArrow names neither the line nor the column, so look for the fault again."""
    with source.open() as stream:
        starts = range(0, batch[0].start, 1 << 20)
        skipped = sum(stream.read(min(1 << 20, batch[0].start - start)).count(b"\n") for start in starts)
    texts = b"".join(block.text for block in batch).splitlines()
    for number, text in enumerate(texts, max(skipped, layout.header.number) + 1):
        if fault := _fault(Line(number, text.decode(errors="replace"), 0), layout):
            return DataError(f"{source.name}, line {number}: {fault}")
    return DataError(f"{source.name}: {str(error).splitlines()[0][:200]}")


def _fault(line: Line, layout: MatrixLayout) -> str | None:
    cells = line.cells(layout.delimiter)
    if line.text.count('"') % 2 and (line.text.startswith('"') or f'{layout.delimiter}"' in line.text):
        return "a quote is not closed"
    if len(cells) != layout.width:
        skipped = is_blank(line.text) or is_comment(line.text)
        return None if skipped else f"{len(cells):,} cells, but the other rows have {layout.width:,}"
    other_mark = "," if layout.decimal_mark == "." else "."
    for place, name in layout.columns.items():
        if not is_value(cells[place]):
            return f"{cells[place][:50]!r} in column {name!r} is not a number"
        if other_mark in cells[place]:
            return f"{cells[place]!r} in column {name!r} does not have the file's decimal mark, {layout.decimal_mark!r}"
    return None
