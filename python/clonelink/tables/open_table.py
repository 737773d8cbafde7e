"""From a path to a table."""

import math
from collections.abc import Sequence

import pyarrow as pa

from clonelink.errors import DataError
from clonelink.options import FilePath
from clonelink.tables.delimited import DelimitedTable, Lacking
from clonelink.tables.input_file import InputFile
from clonelink.tables.table import HeaderError, Table, find_column, map_parts, plain_name
from clonelink.tables.typed import ArrowFileTable


def open_table(path: FilePath | InputFile, lacking: Lacking) -> Table:
    """The table in a file of any kind, whose header lacks nothing. Of several sheets or archived files, that one."""
    file = path if isinstance(path, InputFile) else InputFile(path)
    if len(file.members) < 2:
        return _as_table(file, lacking)
    tables, refusals = {}, []
    for member in file.members:
        try:
            tables[member] = _as_table(file.member(member), lacking)
        except DataError as error:
            refusals.append(error)
    if len(tables) > 1:
        raise DataError(f"{file.name}: holds several tables ({', '.join(tables)}); give each as a file of its own")
    if not tables:
        raise min(refusals, key=lambda error: len(error.missing) if isinstance(error, HeaderError) else math.inf)
    return next(iter(tables.values()))


def _as_table(file: InputFile, lacking: Lacking) -> Table:
    if file.is_arrow:
        return checked(ArrowFileTable(file.name, file.open_binary), lacking)
    return DelimitedTable(file, lacking)


def checked(table: Table, lacking: Lacking) -> Table:
    if missing := lacking(table.header):
        raise HeaderError(f"{table.name}: there is no column {', '.join(missing)}", table.header, missing)
    return table


def needing(columns: Sequence[str]) -> Lacking:
    """Recognise a header by these columns, in any case or spacing."""

    def lacking(cells: list[str]) -> list[str]:
        present = set(map(plain_name, cells))
        return [column for column in columns if plain_name(column) not in present]

    return lacking


def read_columns(table: Table, columns: Sequence[str], threads: int = 1) -> dict[str, pa.ChunkedArray]:
    """Those of the columns that the table has, as strings."""
    found = {column: find_column(table.header, column, table.name) for column in columns}
    positions = {column: position for column, position in found.items() if position is not None}
    parts = list(map_parts(table, lambda part: part.columns(list(positions.values())), threads))
    return {name: pa.chunked_array([part[at] for part in parts], pa.string()) for at, name in enumerate(positions)}
