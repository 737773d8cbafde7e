"""Gets at the bytes inside a compressed file or a zip archive, and at the sheets of a workbook."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time
from pathlib import PurePosixPath
from typing import BinaryIO, cast

import python_calamine
from xopen import xopen, zstd  # type: ignore[attr-defined]

from clonelink.errors import DataError
from clonelink.tables.damage import naming_damage

_ERRORS = (lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile, NotImplementedError)
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}  # xlsx, xlsb and ods are zip archives
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZIP = b"PK\x03\x04"
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\b[^<>]*?\br="([A-Z]{1,3})(\d{1,8})"[^<>]*(?<!/)>')
# A sheet is loaded as a rectangle, at some 50 bytes for each cell, filled or not.
_MOST_EMPTY_CELLS = 10_000_000


def is_workbook(stored: BinaryIO, name: str) -> bool:
    return _magic(stored) == _OLD_EXCEL or bool(_WORKBOOK_MEMBERS.intersection(zip_members(stored, name)))


def zip_members(stored: BinaryIO, name: str) -> list[str]:
    """The files in a zip archive, without the hidden ones that macOS adds. Any other file has none."""
    if _magic(stored) != _ZIP:
        return []
    import zipfile  # noqa: PLC0415

    with naming_damage(name, *_ERRORS), zipfile.ZipFile(stored) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in files):
        raise DataError(f"{name}: the archive needs a password; unpack it first")
    return [member.filename for member in files if not PurePosixPath(member.filename).name.startswith(".")]


@contextmanager
def unpacked(stored: BinaryIO, member: str | None, name: str) -> Iterator[BinaryIO]:
    """A member of a zip archive, or else the file's bytes, decompressed if they are bz2, xz or zst."""
    with naming_damage(name, *_ERRORS):
        if member:
            with zipfile.ZipFile(stored) as archive, archive.open(member) as stream:
                yield cast(BinaryIO, stream)
        else:  # xopen trusts a name's ending, but a file that was opened by its number has none
            yield xopen(stored, "rb", threads=0)


def read_sheets(stored: BinaryIO, name: str) -> dict[str, list[list[str]]]:
    """The cells of each sheet that has any, as text."""
    for member in zip_members(stored, name):
        if member.startswith("xl/worksheets/") and member.endswith(".xml"):
            _refuse_stray_cell(stored, member, name)
    stored.seek(0)
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(stored)
        sheets = {sheet: _rows(book.get_sheet_by_name(sheet, load_merged_cells=True)) for sheet in book.sheet_names}
    except python_calamine.CalamineError as error:
        raise DataError(f"{name}: the workbook is damaged or needs a password ({error})") from error
    return {sheet: rows for sheet, rows in sheets.items() if rows}


def _refuse_stray_cell(stored: BinaryIO, sheet: str, name: str) -> None:
    filled, last_column, last_row = 0, b"", 0
    with unpacked(stored, sheet, name) as stream:
        while cells := stream.read(1 << 22):  # a cell that is cut here is missed, as a lone stray one seldom is
            if found := _FILLED_CELL.findall(cells):
                last_column = max(last_column, *(column.rjust(3, b"@") for column in {column for column, _ in found}))
                filled, last_row = filled + len(found), max(last_row, int(found[-1][1]))
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last_column)))
    if width * last_row > _MOST_EMPTY_CELLS + 10 * filled:
        raise DataError(
            f"{name}: a sheet reaches to column {last_column.decode().lstrip('@')} and row {last_row:,}, and is nearly "
            "all empty; delete the stray cells there, or copy the table into a new workbook"
        )


def _rows(sheet: python_calamine.CalamineSheet) -> list[list[str]]:
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():  # a donor's name that stands beside all its rows
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return "T" if cell else "F"
    if isinstance(cell, float):  # a workbook has no other kind of number
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)


def _magic(stored: BinaryIO) -> bytes:
    stored.seek(0)
    magic = stored.read(4)
    stored.seek(0)
    return magic
