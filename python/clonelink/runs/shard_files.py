"""Shards on disk: rows that carry their first position, and the way back into one file."""

import hashlib
import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.layouts.formats import SHARD_CUT, SHARD_RECORD, SHARD_ROW, SHARD_SETTINGS, SHARD_TOTAL
from clonelink.airr.writer import NewColumns
from clonelink.arrays import Categories, Codes, Groups, count_distinct, ids_by_appearance
from clonelink.clones.pipeline import Grouping
from clonelink.errors import DataError
from clonelink.progress import step
from clonelink.runs.record import RunRecord, count_rows
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes
from clonelink.tables.documents import refusing_damage
from clonelink.tables.open_table import needing, open_table, read_columns
from clonelink.tables.outputs import OutputFile
from clonelink.tables.results import write_header
from clonelink.tables.table import Table

logger = logging.getLogger(__name__)

_ID_COLUMNS = ("clone_id", "heavy_clone_id")
_SHARD_COLUMNS = (SHARD_CUT, SHARD_ROW, SHARD_TOTAL, SHARD_SETTINGS, SHARD_RECORD)
_WINDOW_ROWS = 1 << 14


def shard_columns(rows: int, *, by_length: bool) -> NewColumns:
    """What `split` adds to each row, so that `merge` can restore the order and tell if a shard is missing."""
    return {
        **({} if by_length else {SHARD_CUT: Categories.of_one(rows, "families")}),
        SHARD_ROW: np.arange(1, rows + 1, dtype=np.int32),
        SHARD_TOTAL: Categories.of_one(rows, str(rows)),
    }


def stamp_for_shard(grouping: Grouping) -> dict[str, Categories]:
    """If the input is a shard: by what `merge` can tell that all were grouped alike, and the shard's own record."""
    repertoire = grouping.chains.repertoire
    if not all(source.is_shard for source in repertoire.sources):
        return {}
    if not (grouping.method.keeps_lengths_apart or all(source.has(SHARD_CUT) for source in repertoire.sources)):
        logger.warning("This shard was cut by junction length, so no clone in it can span lengths; split it again.")
    summary = RunRecord.of(grouping).as_summary()
    # What the options led to counts, and not how a file was called on this machine.
    options = summary["options"] | {"threshold": None, "model": None, "standard": grouping.clusters.standard()}
    options |= {
        "distance": Path(options["distance"]).name,
        "germlines": [Path(path).name for path in options["germlines"]],
    }
    fingerprint = hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()[:12]
    # The record stands in the first row alone, in letters that need no quotes.
    record = Categories((np.arange(repertoire.rows) == 0).astype(np.int32), ["", quote(json.dumps(summary))])
    return {SHARD_SETTINGS: Categories.of_one(repertoire.rows, fingerprint), SHARD_RECORD: record}


@dataclass(frozen=True)
class GroupedShards:
    """The results of `clones` on every shard. Arrays are in the first order of the rows."""

    tables: list[Table]
    shard_of_row: Codes
    ids: dict[str, Codes]
    record: RunRecord

    @classmethod
    @step("Read the shards")
    def read(cls, paths: Sequence[Path], threads: int) -> "GroupedShards":
        tables = [open_table(path, needing([SHARD_ROW, SHARD_TOTAL, "clone_id", "clone_note"])) for path in paths]
        read = [
            read_columns(table, [*_SHARD_COLUMNS[1:], *_ID_COLUMNS, "clone_note", "subject_id"], threads)
            for table in tables
        ]
        _require_same_settings(tables, read)

        def numbers(name: str) -> list[Codes]:
            # A shard without single cells has no heavy_clone_id: its clones were not split.
            return [
                _numbers(t, name, found.get(name, found["clone_id"])) for t, found in zip(tables, read, strict=True)
            ]

        rows, totals = numbers(SHARD_ROW), np.concatenate(numbers(SHARD_TOTAL))
        for table, own in zip(tables, rows, strict=True):
            if (np.diff(own) <= 0).any():
                raise DataError(f"{table.name}: the rows are no longer in the order of {SHARD_ROW}")
        order = np.argsort(np.concatenate(rows), kind="stable")
        if (
            len(order) == 0
            or (totals != len(order)).any()
            or (np.concatenate(rows)[order] != np.arange(1, len(order) + 1)).any()
        ):
            raise DataError(
                f"the shards hold {len(order):,} rows, but not each of the {totals.max(initial=0):,} rows of one split "
                "once: a shard is missing, repeated or from another run"
            )
        shards = np.repeat(np.arange(len(rows), dtype=np.int32), list(map(len, rows)))[order]
        names = [name for name in _ID_COLUMNS if any(name in found for found in read)]
        ids = {name: ids_by_appearance(np.concatenate(numbers(name))[order], shards) for name in names}
        return cls(tables, shards, ids, _record_of(tables, read, ids["clone_id"][np.argsort(order)]))

    @step("Write the rows")
    def write(self, output: OutputFile) -> None:
        """Merge the shards a window of rows at a time."""
        headers = [[name for name in table.header if name not in _SHARD_COLUMNS] for table in self.tables]
        header = max(headers, key=len)
        copied = [name for name in header if name not in self.ids]
        for table, own in zip(self.tables, headers, strict=True):
            if [name for name in own if name not in self.ids] != copied:
                raise DataError(f"{table.name}: its columns differ from the other shards'")
        write_header(output, header)
        readers = [_RowReader(table, {*_SHARD_COLUMNS, *self.ids}) for table in self.tables]
        for start in range(0, len(self.shard_of_row), _WINDOW_ROWS):
            window = slice(start, start + _WINDOW_ROWS)
            shards = self.shard_of_row[window]
            counts = np.bincount(shards, minlength=len(readers))
            pieces = [piece for reader, count in zip(readers, counts, strict=True) for piece in reader.take(count)]
            by_shard = np.argsort(shards, kind="stable")
            old = (pa.chunked_array(chunks) for chunks in zip(*pieces, strict=True))
            columns = [
                _core.rows.format_ids(self.ids[name][window][by_shard]) if name in self.ids else next(old)
                for name in header
            ]
            output.write(_core.rows.format_rows(None, columns, np.argsort(by_shard).astype(np.int32)).data)


class _RowReader:
    def __init__(self, table: Table, left_out: set[str]) -> None:
        positions = [position for position, name in enumerate(table.header) if name not in left_out]
        self._name = table.name
        self._parts = (part.columns(positions) for part in table.parts(1))
        self._rest: list[pa.Array] = []

    def take(self, count: int) -> Iterator[list[pa.Array]]:
        while count:
            if not (self._rest and len(self._rest[0])):
                self._rest = next(self._parts, [])
            if not self._rest:
                raise DataError(f"{self._name}: the file changed while it was being read")
            taken = min(count, len(self._rest[0]))
            yield [column[:taken] for column in self._rest]
            self._rest = [column[taken:] for column in self._rest]
            count -= taken


def _require_same_settings(tables: Sequence[Table], read: Sequence[Mapping[str, pa.ChunkedArray]]) -> None:
    """The first release stored no settings, so its shards count as alike."""
    stamps = [set(found[SHARD_SETTINGS].unique().to_pylist()) if SHARD_SETTINGS in found else set() for found in read]
    for table, own in zip(tables, stamps, strict=True):
        if own != stamps[0]:
            raise DataError(
                f"{table.name}: it was grouped with other settings than {tables[0].name}; give every shard the same "
                "options, and one --model from `fit` or one --threshold from `threshold`"
            )


def _numbers(table: Table, name: str, column: pa.ChunkedArray) -> Codes:
    try:
        return as_codes(pc.utf8_lpad(column, 1, "0").cast(pa.uint32()))
    except pa.ArrowInvalid as error:
        raise DataError(f"{table.name}: {name} must hold whole numbers") from error


def _record_of(tables: Sequence[Table], read: Sequence[Mapping[str, pa.ChunkedArray]], ids: Groups) -> RunRecord:
    """`ids` follow the shards' rows. Shards of an earlier release have no record, and give only the counts."""

    def joined(name: str) -> Categories:
        vocabulary = _core.rows.Vocabulary([])
        codes = [vocabulary.encode(found.get(name, pa.nulls(len(found[SHARD_ROW]), pa.string()))) for found in read]
        return Categories(np.concatenate(codes), vocabulary.values().to_pylist())

    with refusing_damage(tables[0].name, "one of the shards of a run"):
        records = [
            RunRecord.from_summary(json.loads(unquote(text)), SHARD_RECORD) for text in joined(SHARD_RECORD).values[1:]
        ]
        counts = count_rows(ids, joined("clone_note"))
        if records:
            whole = RunRecord.of_shards(records, count_distinct(joined("subject_id").codes[ids > 0]))
            if all(whole.counts[key] == count for key, count in counts.items()):
                return whole
    return RunRecord(counts, None)
