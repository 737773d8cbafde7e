"""Joins Cell Ranger's table of contigs, which lacks their sequences, with its FASTA file, which lacks the rest."""

import logging
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from clonelink.airr.reads import ReadsTable
from clonelink.airr.source import Source
from clonelink.tables.arrow import as_texts
from clonelink.tables.open_table import read_columns
from clonelink.tables.table import Part, find_column, plain_name
from clonelink.tables.typed import Batch

logger = logging.getLogger(__name__)

_PART_ROWS = 1024
_JUDGED_ROWS = 200


def share_of_contigs(table: Source, reads: dict[str, int]) -> float:
    """How many of the table's first contigs are among these. Two samples share a few barcodes by chance."""
    ids = (name for part in table.table.parts(1) for name in table.read(part, ["sequence_id"])[0].to_pylist())
    first = list(islice(ids, _JUDGED_ROWS))
    return sum(name in reads for name in first) / max(len(first), 1)


class Contigs:
    """The records of a FASTA file, in memory: a sample has few cells."""

    def __init__(self, table: ReadsTable) -> None:
        self.name = table.name
        found = read_columns(table, ["sequence_id", "sequence", "cell_id"])
        self.columns: dict[str, list[str]] = {name: column.to_pylist() for name, column in found.items()}
        self.places = {name: place for place, name in enumerate(self.columns["sequence_id"])}


class ContigTable:
    """The table's rows with their sequences, and then a row for each contig that the table lacks."""

    def __init__(self, source: Source, contigs: Contigs) -> None:
        table = source.table
        self.name, self.preamble = table.name, table.preamble
        own = [position for position, name in enumerate(table.header) if plain_name(name) != "sequence"]
        self.header = [*(table.header[position] for position in own), "sequence"]
        self._columns: list[list[str]] = [[] for _ in self.header]
        used, without = set(), 0
        for part in table.parts(1):
            ids, regions, *columns = (
                column.to_pylist() for column in source.read(part, ["sequence_id", "sequence"], own)
            )
            places = list(map(contigs.places.get, ids))
            sequences = [
                text if place is None else contigs.columns["sequence"][place]
                for place, text in zip(places, regions, strict=True)
            ]
            for whole, values in zip(self._columns, [*columns, sequences], strict=True):
                whole += (value or "" for value in values)
            used.update(places)
            without += places.count(None)
        left = [place for place in range(len(contigs.columns["sequence"])) if place not in used]
        origins = {
            find_column(self.header, source.origin(name) or name, self.name): name
            for name in ("sequence_id", "cell_id")
        }
        for position, whole in enumerate(self._columns):
            given = contigs.columns.get("sequence" if position == len(own) else origins.get(position, ""))
            whole += (given[place] if given else "" for place in left)
        logger.info(f"{self.name}: the sequences come from {contigs.name}")
        if left or without:
            logger.warning(
                f"{self.name} and {contigs.name}: {without:,} contigs are only in the first, "
                f"and {len(left):,} only in the second"
            )

    def parts(self, kept: int) -> Iterator[Part]:
        rows = len(self._columns[-1])
        for first in range(0, rows, _PART_ROWS):
            yield self._part(first, min(_PART_ROWS, rows - first))

    def _part(self, first: int, rows: int) -> Part:
        def column(position: int) -> pa.Array:
            return as_texts(self._columns[position][first : first + rows])

        return Batch(first, rows, column)
