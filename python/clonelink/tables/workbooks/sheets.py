"""The sheets of a workbook, as text."""

from datetime import date, time
from typing import BinaryIO

import python_calamine

from clonelink.errors import DataError
from clonelink.tables.containers import unpacked, zip_members
from clonelink.tables.workbooks.extent import extents_of


def read_sheets(stored: BinaryIO, name: str) -> dict[str, list[list[str]]]:
    """The cells of each sheet that has any."""
    members = zip_members(stored, name)
    _refuse_stray_cells(stored, members, name)
    knows_merges = not members or "xl/workbook.xml" in members  # the library does only in xls and xlsx
    stored.seek(0)
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(stored)
        sheets = {
            sheet: _rows(book.get_sheet_by_name(sheet, load_merged_cells=knows_merges), knows_merges)
            for sheet in book.sheet_names
        }
    except python_calamine.CalamineError as error:
        raise DataError(f"{name}: the workbook is damaged or needs a password ({error})") from error
    return {sheet: rows for sheet, rows in sheets.items() if rows}


def _refuse_stray_cells(stored: BinaryIO, members: list[str], name: str) -> None:
    for member in members:
        with unpacked(stored, member, name) as stream:
            extents = extents_of(member, stream)
        for extent in extents:
            if extent.is_too_empty:
                raise DataError(
                    f"{name}: a sheet reaches to row {extent.rows:,} and column {extent.columns:,}, and is nearly all "
                    "empty; delete the stray cells there, or copy the table into a new workbook"
                )


def _rows(sheet: python_calamine.CalamineSheet, knows_merges: bool) -> list[list[str]]:
    rows = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    merges = sheet.merged_cell_ranges if knows_merges else None
    for (top, left), (bottom, _) in merges or ():  # a donor's name that stands beside all its rows
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _as_text(cell: object) -> str:
    if isinstance(cell, bool):
        return "T" if cell else "F"
    if isinstance(cell, float):  # a workbook has no other kind of number
        return repr(cell).removesuffix(".0")
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
