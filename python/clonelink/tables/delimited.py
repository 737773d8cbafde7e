"""TSV and CSV: found by their header, cut into blocks of whole rows, and parsed by Arrow."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.csv

from clonelink import _core
from clonelink.errors import DataError
from clonelink.tables.input_file import DELIMITERS, MAX_LINE_BYTES, InputFile, Line, Spool
from clonelink.tables.table import HeaderError

BLOCK_BYTES = 8 << 20  # Arrow parses the first thousand or so rows of a block more slowly
_PIECE_BYTES = 1 << 19  # of a block, which Arrow parses and converts while it is in the cache
MAX_COLUMNS = 10_000
_USUAL_COMPRESSION = 5  # a repertoire shrinks at least this much
_JUDGED_ROWS = 50  # those that tell whether rows have a cell more than the header, or what a wrong file is
_START_LETTERS = 200

# The columns that a header would still need; none if these cells are the header.
Lacking = Callable[[list[str]], list[str]]


class DelimitedTable:
    def __init__(self, file: InputFile, lacking: Lacking) -> None:
        self.file = file
        self.name = file.name
        self._spool: Spool | None = None
        self._remembered: list[_Block] = []
        self._may_lack = 0
        self.header_line, self.delimiter = _find_header(file, lacking)
        lines = list(islice(file.head(), self.header_line.number + _JUDGED_ROWS))
        self.header = self.header_line.cells(self.delimiter)
        self.preamble = [line.text for line in lines[: self.header_line.number - 1]]
        if len(self.header) > MAX_COLUMNS:
            raise DataError(f"{self.name}: {len(self.header):,} columns; the limit is {MAX_COLUMNS:,}")
        self._add_unnamed_column(lines[self.header_line.number :])

    def with_short_rows(self, may_lack: int) -> Self:
        """The same table, for a format in which a row may lack up to so many of its last values."""
        table = copy(self)
        table._may_lack, table._remembered = may_lack, []
        return table

    def unpack_into(self, spool: Spool) -> None:
        """Keep a compressed file's rows there, if they fit, so that a second pass need not unpack them again."""
        if 0 < self.file.packed_bytes * _USUAL_COMPRESSION <= spool.room:
            self._spool = spool

    def parts(self, kept: int) -> Iterator["_Block"]:
        """After one pass the blocks' places are known, so each is read by the thread that works on it."""
        if self._remembered:
            self.file.check_unchanged()
            yield from map(replace, self._remembered)  # copies, so that what they read is dropped with them
            return
        spool, self._spool = self._spool, None
        blocks: list[_Block] | None = []
        for block, offset in self._read_blocks(kept):
            if blocks is not None:
                in_file = None if offset is None else partial(self.file.stored_at, offset, block.cut.size)
                if read := spool.keep(block.data) if spool else in_file:
                    blocks.append(replace(block, read=read))
                else:
                    blocks = None
            yield block
        if blocks and (spool or self.file.is_plain_text):
            self._remembered = blocks

    def _read_blocks(self, kept: int) -> Iterator[tuple["_Block", int | None]]:
        """Each with its place in the text, unless cutting may have changed it."""
        buffers = deque(np.empty(0, np.uint8) for _ in range(kept))
        rest, last, first_row, first_line = b"", False, 0, self.header_line.number + 1
        offset = self.header_line.end
        size = BLOCK_BYTES // 16  # blocks start small and grow, so that a small file keeps several threads busy too
        with self.file.open() as stream:
            newline = "\r" if stream.read(self.header_line.end).endswith(b"\r") else "\n"
            while not last:
                size = max(min(2 * size, BLOCK_BYTES), 2 * len(rest))
                if len(buffers[0]) < size:
                    buffers[0] = np.empty(size, np.uint8)
                view = buffers[0].data[:size]
                view[: len(rest)] = rest
                filled = len(rest) + stream.readinto(view[len(rest) :])  # type: ignore[attr-defined]
                last = filled < size
                cut = _core.rows.cut_block(
                    view[:filled], last=last, delimiter=self.delimiter, newline=newline, header=self.header
                )
                rest = bytes(view[cut.consumed : filled])
                if cut.quoted and cut.stray_line:
                    raise DataError(f"{self.name}, line {first_line + cut.stray_line - 1}: a quote is not closed")
                if cut.header_line:
                    raise DataError(
                        f"{self.name}, line {first_line + cut.header_line - 1}: a second header, with other columns or "
                        "another order; give the files one by one instead of joining them"
                    )
                if len(rest) >= MAX_LINE_BYTES:
                    raise DataError(
                        f"{self.name}, line {first_line + cut.lines}: longer than {MAX_LINE_BYTES >> 20} MB"
                    )
                if cut.rows:
                    plain = self.delimiter == "\t" and newline == "\n" and not cut.quoted
                    read, width, may_lack = view[: cut.size].toreadonly, len(self.header), self._may_lack * plain
                    block = _Block(self.name, width, self.delimiter, read, first_row, first_line, cut, plain, may_lack)
                    yield block, offset if cut.size == cut.consumed and not cut.quoted else None
                    buffers.rotate()
                first_row, first_line, offset = first_row + cut.rows, first_line + cut.lines, offset + cut.consumed

    def _add_unnamed_column(self, first_rows: list[Line]) -> None:
        """Rows may have a cell more than the header: R's write.table names them, or each ends in a delimiter."""
        rows = [cells for line in first_rows if any(cells := line.cells(self.delimiter))]
        rows = [cells for cells in rows if cells != self.header]
        wider = [cells for cells in rows if len(cells) == len(self.header) + 1]
        if not rows or len(wider) < len(rows[:2]) or 2 * len(wider) <= len(rows):
            return
        numbered = all(cells[0].isdigit() for cells in wider)
        if not numbered and not any(cells[-1] for cells in wider):
            self.header.append("")
        # In CSV, the likelier cause of a cell too many is a value with a comma and no quotes.
        elif numbered or self.delimiter != "," or first_rows[0].text.startswith('"'):
            self.header.insert(0, "")


@dataclass
class _Block:
    name: str
    width: int
    delimiter: str
    read: Callable[[], memoryview]
    first_row: int
    first_line: int
    cut: "_core.rows.Block"
    plain: bool
    may_lack: int
    _data: memoryview | None = field(default=None, init=False)

    @property
    def data(self) -> memoryview:
        # Not a cached_property: before Python 3.12, one lock would serve all blocks.
        if self._data is None:
            data = self.read()
            self._data = _core.rows.pad_rows(data, self.width, self.may_lack).data if self.may_lack else data
        return self._data

    @property
    def rows(self) -> int:
        return self.cut.rows

    @property
    def lines(self) -> memoryview | None:
        return self.data if self.plain else None

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        wanted = dict.fromkeys(map(str, positions), pa.string())
        # Where values are quoted, Arrow would need a pass of its own to find where a piece may end.
        piece_bytes = len(self.data) + 1 if self.cut.quoted else max(_PIECE_BYTES, 2 * self.cut.longest_row)
        try:
            parsed = pyarrow.csv.read_csv(
                pa.BufferReader(self.data),
                pyarrow.csv.ReadOptions(
                    column_names=list(map(str, range(self.width))),
                    use_threads=False,
                    block_size=piece_bytes,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    quote_char=self.cut.quoted and '"',
                    newlines_in_values=self.cut.quoted,
                ),
                pyarrow.csv.ConvertOptions(include_columns=list(wanted), column_types=wanted, check_utf8=False),
            )
        except pa.ArrowInvalid as error:
            raise self._ragged(str(error)) from error
        if parsed.num_rows != self.rows:
            raise self._ragged("")
        columns = (parsed[str(position)] for position in positions)
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in columns]

    def _ragged(self, complaint: str) -> DataError:
        found = re.search(r"Row #(\d+): Expected (\d+) columns, got (\d+)", complaint)
        if not found:
            return DataError(f"{self.name}, line {self.first_line} or later: a line ends inside a row")
        row, expected, count = map(int, found.groups())
        line = self.first_line + self.cut.row_lines[min(row, self.rows) - 1]
        return DataError(f"{self.name}, line {line}: {count} values, but the header has {expected}")


def _find_header(file: InputFile, lacking: Lacking) -> tuple[Line, str]:
    """The first line that lacks nothing. Spaces, which R's write.table uses, are tried last: titles have them too."""
    misses = []
    for delimiters in (DELIMITERS, (" ",)):
        for line in file.head():
            for delimiter in delimiters if line.text.strip() else ():
                cells = line.cells(delimiter)
                if delimiter == " " and any(other in cell for cell in cells for other in DELIMITERS):
                    continue
                missing = lacking(cells)
                if not missing:
                    return line, delimiter
                unmentioned = sum(column not in line.text for column in missing)
                rank = len(missing), unmentioned, delimiter == " ", len(cells) < 2
                misses.append((rank, line.number, delimiter, missing, cells))
    if not misses:
        raise DataError(f"{file.name}: the file is empty")
    _, number, delimiter, missing, cells = min(misses)  # the line that looks most like a header
    hint = " (columns must be separated by tabs, commas or semicolons)" if len(cells) < 2 else ""
    message = f"{file.name}, line {number}: the header has no column {', '.join(missing)}{hint}"
    lines = list(islice(file.head(), number + _JUDGED_ROWS))
    start = "\n".join(line.text[:_START_LETTERS] for line in lines)
    raise HeaderError(message, cells, missing, [line.cells(delimiter) for line in lines[number:]], start)
