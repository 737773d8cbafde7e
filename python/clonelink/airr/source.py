"""One input table, seen through AIRR column names."""

import copy
import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Self

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.conversions import locus_of
from clonelink.airr.formats import AIRR, SHARD_ROW, Converted
from clonelink.airr.recognition import Header, refuse_wrong_table
from clonelink.arrays import Categories
from clonelink.tables.delimited import DelimitedTable
from clonelink.tables.table import Part, Table, find_column


class Source:
    def __init__(self, table: Table, renames: Mapping[str, str]) -> None:
        refuse_wrong_table(table.name, table.header)
        self.table = table
        self.name = table.name
        self.renames = renames
        self.rows = 0  # known once it has been read
        self._header = Header(table.header, renames)
        self._recipe = cache(self._header.recipe)
        self.format = self._header.format
        if self.format.has_short_rows and isinstance(table, DelimitedTable):
            table.pads_short_rows = True
        # Values for a whole file. They replace a column of the same name.
        self.constants = {name: value for name, value in _oas_metadata(table.preamble) if not self._recipe(name)}
        # Values for each row, worked out after the first pass. They replace constants and columns in the output.
        self.filled: dict[str, Categories] = {}
        # What the first pass leaves for the output; see `completion.py`.
        self.invalid: set[str] = set()  # columns with values that AIRR does not allow
        self.prefixes: dict[str, Categories] = {}  # what makes each id unique
        self.junctions: pa.ChunkedArray | None = None  # spares parsing them again

    @property
    def is_shard(self) -> bool:
        return SHARD_ROW in self.table.header

    def with_filled(self, filled: Mapping[str, Categories]) -> Self:
        source = copy.copy(self)
        source.filled = self.filled | dict(filled)
        return source

    def has(self, name: str) -> bool:
        if name in self.filled or name in self.constants or self._recipe(name) is not None:
            return True
        return (name == "cell_id" and self.format.row_is_cell) or (name == "locus" and self.format is not AIRR)

    def origin(self, name: str) -> str | None:
        """The table's own name for the column or columns that give this one."""
        positions = [] if name in self.constants else self._positions(name)
        return " + ".join(self.table.header[position] for position in positions) or None

    def read(self, part: Part, names: Sequence[str], positions: Sequence[int] = ()) -> list[pa.Array]:
        """The columns with these AIRR names, followed by those at these positions, from one parse."""
        locus_from_genes = "locus" in names and not (self._recipe("locus") or "locus" in self.constants)
        needed = {*names, "v_call", "j_call"} - {"locus"} if locus_from_genes else set(names)
        places = {name: self._positions(name) for name in needed - {*self.constants, *self.filled}}
        wanted = sorted({*positions, *(position for found in places.values() for position in found)})
        parsed = dict(zip(wanted, part.columns(wanted), strict=True)) if wanted else {}
        made = {
            name: self._make(name, part, [parsed[position] for position in places.get(name, ())]) for name in needed
        }
        if locus_from_genes:
            made["locus"] = locus_of(made["v_call"], made["j_call"])
        return [*(made[name] for name in names), *(parsed[position] for position in positions)]

    def _make(self, name: str, part: Part, columns: list[pa.Array]) -> pa.Array:
        if filled := self.filled.get(name):
            return _core.rows.take(filled.values, filled.codes[part.first_row : part.first_row + part.rows])
        if name in self.constants:
            return _core.rows.take([self.constants[name]], np.zeros(part.rows, np.int32))
        if isinstance(recipe := self._recipe(name), Converted):
            return recipe.function(*columns)
        if columns:
            return columns[0]
        if name == "sequence_id" or (name == "cell_id" and self.format.row_is_cell):
            return _core.rows.format_ids(np.arange(1, part.rows + 1, dtype=np.int32) + part.first_row)
        return pa.nulls(part.rows, pa.string())

    def _positions(self, name: str) -> list[int]:
        recipe = self._recipe(name)
        if recipe is None and name == "sequence_id" and self.is_shard:  # a row's number is that of the whole table
            recipe = SHARD_ROW
        columns = () if recipe is None else self._header.columns_of(recipe)
        found = (find_column(self.table.header, column, self.name) for column in columns)
        return [position for position in found if position is not None]


def _oas_metadata(preamble: list[str]) -> Iterator[tuple[str, str]]:
    """An OAS file starts with a JSON object in one quoted value."""
    if preamble and preamble[0].startswith('"{'):
        with suppress(ValueError, csv.Error):
            metadata = json.loads(next(csv.reader(preamble[:1]))[0])
            for name, key in (("subject_id", "Subject"), ("sample_id", "Run"), ("c_call", "Isotype")):
                value = str(metadata.get(key))
                if value not in ("None", "no", "nan", "") and (name != "c_call" or value.startswith("IGH")):
                    yield name, value
