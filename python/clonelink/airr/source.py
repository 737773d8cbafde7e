"""One input table, seen through AIRR column names."""

import csv
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.layouts.advice import refuse_wrong_table
from clonelink.airr.layouts.conversions import locus_of
from clonelink.airr.layouts.formats import AIRR, SHARD_ROW, Converted, Format
from clonelink.airr.layouts.recognition import Header
from clonelink.arrays import Categories
from clonelink.tables.delimited import DelimitedTable
from clonelink.tables.table import Part, Table, find_column

REPLACED = "replaced: "  # before a column's name, it reads the table's own values where a constant replaces them


@dataclass(frozen=True, eq=False)
class Source:
    table: Table
    renames: Mapping[str, str]
    header: Header
    constants: Mapping[str, str]  # values for a whole file, which replace a column of the same name
    # What the first pass finds; see `completion.py` for what the output makes of it.
    rows: int = 0
    invalid: frozenset[str] = frozenset()  # columns with values that AIRR does not allow
    junctions: pa.ChunkedArray | None = None  # spares parsing them again
    # Values for each row, worked out after that pass.
    filled: Mapping[str, Categories] = field(default_factory=dict)  # these replace constants and columns
    prefixes: Mapping[str, Categories] = field(default_factory=dict)  # these make each id unique

    @classmethod
    def of(cls, table: Table, renames: Mapping[str, str], constants: Mapping[str, str] | None = None) -> Self:
        refuse_wrong_table(table.name, table.header)
        header = Header(table.header, renames)
        if (may_lack := header.format.may_lack(table.header)) and isinstance(table, DelimitedTable):
            table = table.with_short_rows(may_lack)
        own = {name: value for name, value in _oas_metadata(table.preamble) if not header.recipe(name)}
        return cls(table, renames, header, {**own, **(constants or {})})

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def format(self) -> Format:
        return self.header.format

    @property
    def is_shard(self) -> bool:
        return SHARD_ROW in self.table.header

    def has(self, name: str) -> bool:
        if name.startswith(REPLACED):
            return bool(self._positions(name))
        if name in self.filled or name in self.constants or self.header.recipe(name) is not None:
            return True
        return (name == "cell_id" and self.format.row_is_cell) or (name == "locus" and self.format is not AIRR)

    def origin(self, name: str) -> str | None:
        """The table's own name for the column or columns that give this one."""
        positions = [] if name in self.constants else self._positions(name)
        return " + ".join(self.table.header[position] or "row names" for position in positions) or None

    def read(self, part: Part, names: Sequence[str], positions: Sequence[int] = ()) -> list[pa.Array]:
        """The columns with these AIRR names, followed by those at these positions, from one parse."""
        locus_from_genes = "locus" in names and not (self.header.recipe("locus") or "locus" in self.constants)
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
        if isinstance(recipe := self.header.recipe(name), Converted):
            return recipe.function(*columns)
        if columns:
            return columns[0]
        if name == "sequence_id" or (name == "cell_id" and self.format.row_is_cell):
            return _core.rows.format_ids(np.arange(1, part.rows + 1, dtype=np.int32) + part.first_row)
        return pa.nulls(part.rows, pa.string())

    def _positions(self, name: str) -> list[int]:
        own_name = name.removeprefix(REPLACED)
        recipe = self.header.recipe(own_name) if own_name == name or own_name in self.constants else None
        if recipe is None and name == "sequence_id" and self.is_shard:  # a row's number is that of the whole table
            recipe = SHARD_ROW
        columns = () if recipe is None else self.header.columns_of(recipe)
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
