"""From a path to a table."""

import logging
import math
import re
from collections.abc import Sequence
from itertools import chain, islice

import pyarrow as pa

from clonelink.errors import DataError
from clonelink.options import FilePath
from clonelink.spellings import some_of
from clonelink.tables.delimited import DelimitedTable, Lacking
from clonelink.tables.input_file import InputFile
from clonelink.tables.table import HeaderError, Table, find_column, map_parts, plain_name
from clonelink.tables.typed import ArrowFileTable

logger = logging.getLogger(__name__)

# A file of an archive that cannot be read may be a picture. With such a name, it is data that would be lost.
_NAME_OF_DATA = re.compile(r"\.([tc]sv|tab|xls.?|ods|parquet|feather|zip|gz|bz2|xz|zst)$", re.IGNORECASE)
_SHOWN_ROWS = 50


def open_table(path: FilePath | InputFile, lacking: Lacking) -> Table:
    """The table in a file of any kind, whose header lacks nothing. Of several sheets or archived files, that one."""
    file = path if isinstance(path, InputFile) else InputFile(path)
    if len(file.members) < 2:
        return _as_table(file, lacking)
    tables, refusals = {}, {}
    for member in file.members:
        try:
            tables[member] = _as_table(file.member(member), lacking)
        except DataError as error:
            refusals[member] = error
    unread = [name for name, error in refusals.items() if not isinstance(error, HeaderError)]
    if len(held := [*tables, *filter(_NAME_OF_DATA.search, unread)]) > 1:
        raise DataError(f"{file.name}: holds several tables ({some_of(held)}); give each as a file of its own")
    if not tables:
        raise min(
            refusals.values(), key=lambda error: len(error.missing) if isinstance(error, HeaderError) else math.inf
        )
    logger.info(f"{file.name}: reading {held[0]}; the needed columns are not in {some_of(list(refusals))}")
    return tables[held[0]]


def _as_table(file: InputFile, lacking: Lacking) -> Table:
    if file.is_arrow:
        return checked(ArrowFileTable(file.name, file.open_binary), lacking)
    return DelimitedTable(file, lacking)


def checked(table: Table, lacking: Lacking) -> Table:
    if missing := lacking(table.header):
        columns = [part.columns(range(len(table.header))) for part in islice(table.parts(1), 1)]
        rows = zip(*(column[:_SHOWN_ROWS].fill_null("").to_pylist() for column in chain(*columns)), strict=True)
        raise HeaderError(f"{table.name}: there is no column {', '.join(missing)}", table.header, missing, list(rows))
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
