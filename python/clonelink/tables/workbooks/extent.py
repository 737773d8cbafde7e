"""How far the filled cells of a sheet reach.

The library loads a sheet as a rectangle, at some 50 bytes for each cell, so one stray cell in a far corner would fill
the memory.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_MOST_EMPTY_CELLS = 10_000_000
_EXCEL_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,8})"[^<>]*(?<!/)>')
_OPEN_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)\s([^<>]*)>|<table:table(-row|-cell)/?>")
_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


class Extent(NamedTuple):
    filled: int
    rows: int
    columns: int

    @property
    def is_too_empty(self) -> bool:
        return self.rows * self.columns > _MOST_EMPTY_CELLS + 10 * self.filled


def extents_of(member: str, stream: BinaryIO) -> list[Extent]:
    """For one file of a workbook's archive, those of the sheets that it holds."""
    if member == "content.xml":
        return list(_open_document_sheets(stream))
    return [_excel_sheet(stream)] if member.startswith("xl/worksheets/") and member.endswith(".xml") else []


def _excel_sheet(stream: BinaryIO) -> Extent:
    filled, last_row, last_column = 0, 0, b""
    for text in _whole_tags(stream):
        if cells := _EXCEL_CELL.findall(text):
            last_column = max(last_column, *(column.rjust(3, b"@") for column in {column for column, _ in cells}))
            filled, last_row = filled + len(cells), max(last_row, int(cells[-1][1]))
    columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last_column)))
    return Extent(filled, last_row, columns)


def _open_document_sheets(stream: BinaryIO) -> Iterator[Extent]:
    """Here a cell has no address, but an empty row or cell says how often it repeats."""
    extent, row, column = Extent(0, 0, 0), 0, 0
    for kind, attributes, bare_kind in (tag for text in _whole_tags(stream) for tag in _OPEN_TAG.findall(text)):
        count = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
        if (kind or bare_kind) == b"-row":
            row, column = row + count, 0
        elif kind or bare_kind:
            column += count
            if b"value-type" in attributes:
                extent = Extent(extent.filled + 1, row, max(extent.columns, column))
        else:
            yield extent
            extent, row = Extent(0, 0, 0), 0
    yield extent


def _whole_tags(stream: BinaryIO) -> Iterator[bytes]:
    rest = b""
    while piece := stream.read(1 << 22):
        text, end, following = piece.rpartition(b">")
        yield rest + text + end
        rest = following
