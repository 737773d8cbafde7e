"""A FASTA or FASTQ file as a table: the ids, the reads, and a column for each field of the headers."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import BinaryIO, cast

import pyarrow as pa

from clonelink import _core
from clonelink.airr.layouts.conversions import each_distinct
from clonelink.airr.layouts.formats import CELL_NAMES
from clonelink.airr.layouts.roles import SAMPLE, SUBJECT
from clonelink.airr.standard import COUNTS
from clonelink.errors import DataError
from clonelink.tables.arrow import as_texts, lengths_of
from clonelink.tables.input_file import DELIMITERS, InputFile, Line
from clonelink.tables.table import plain_name

_LOOK_AHEAD = 100_000  # reads, which settle a file's columns before any row is written
_PART_READS = 1024  # whose annotated rows still fit the processor's cache
_PART_BYTES = 4 << 20  # of long reads
_MOST_FIELDS = 100
_FASTQ_LINES = 4  # of a record
_TITLE_LINES = 10  # that may stand above the first record
_OWN_COLUMNS = ("sequence_id", "sequence", "quality", "sequence_description")
# The columns of pRESTO's and USEARCH's fields. Any other is named by its key. pRESTO's barcode is a UMI, and no cell's.
_FIELD_COLUMNS = {
    "dupcount": "duplicate_count",
    "size": "duplicate_count",
    "conscount": "consensus_count",
    "umicount": "umi_count",
    "barcode": "umi",
    **{name: f"header_{name}" for name in _OWN_COLUMNS},
}
_MEANINGFUL = set(map(plain_name, (*COUNTS, *CELL_NAMES)))

_Record = tuple[str, str, str | None]  # header, read, qualities


def first_record(file: InputFile) -> Line | None:
    """The line at which the records start, if this is a FASTA or FASTQ file."""
    if len(file.members) > 1 or file.is_arrow:
        return None
    lines = list(islice((line for line in file.head() if line.text.strip()), _TITLE_LINES))
    for at, (line, following) in enumerate(pairwise([*lines, None])):
        assert line is not None
        is_table_row = following is not None and any(sign in following.text for sign in DELIMITERS)
        if line.text.lstrip().startswith(">") and (not is_table_row or lines[at + 1].text.startswith(">")):
            return line
        if line.text.startswith("@") and not is_table_row and (at == 0 or "+" in "".join(x.text[0] for x in lines)):
            return line
    return None


class ReadsTable:
    def __init__(self, file: InputFile, first: Line) -> None:
        self.name = file.name
        self.preamble: list[str] = []
        self._file, self._first, self._is_fastq = file, first, first.text.startswith("@")
        keys: dict[str, None] = {}
        self._has_cells = False
        for records in self._batches(_LOOK_AHEAD):
            (_, barcodes, _), found = _core.annotator.parse_headers(as_texts([record[0] for record in records]), [])
            keys |= dict.fromkeys(found)
            self._has_cells |= bool(lengths_of(barcodes).any())
        self._keys = sorted(keys, key=lambda key: not _is_meaningful(key))[:_MOST_FIELDS]
        fields: list[str] = []
        for key in self._keys:
            is_free = _FIELD_COLUMNS.get(key) not in (*fields, *keys)
            fields.append(_FIELD_COLUMNS.get(key, key) if is_free else key)
        cells = ["cell_id"] if self._has_cells and "cell_id" not in fields else []
        self._fields = fields
        self.header = ["sequence_id", "sequence", *cells, *fields, "sequence_description"]
        self.header += ["quality"] if self._is_fastq else []

    def parts(self, kept: int) -> Iterator["_Reads"]:
        first_row = 0
        for records in self._batches(None):
            yield _Reads(self, first_row, records)
            first_row += len(records)

    def columns_of(self, records: list[_Record], first_row: int) -> list[pa.Array]:
        headers, reads, qualities = zip(*records, strict=True)
        (ids, barcodes, descriptions, *fields), late = _core.annotator.parse_headers(as_texts(headers), self._keys)
        late = [*filter(_is_meaningful, late), *(["barcode"] if lengths_of(barcodes).any() > self._has_cells else [])]
        if late:
            raise DataError(
                f"{self.name}, read {first_row + 1:,} or soon after: the header has a {late[0]}, which none of the "
                f"first {_LOOK_AHEAD:,} has; give the files one by one instead of joining them"
            )
        if not lengths_of(ids).all():  # as in a table without ids
            ids = as_texts([name or str(row) for row, name in enumerate(ids.to_pylist(), first_row + 1)])
        found = {
            "sequence_id": ids,
            "sequence": as_texts(reads),
            "cell_id": barcodes,
            "sequence_description": descriptions,
        }
        found |= {name: self._checked(name, column) for name, column in zip(self._fields, fields, strict=True)}
        if self._is_fastq:
            found["quality"] = as_texts([text or "" for text in qualities])
        return [found[name] for name in self.header]

    def _checked(self, name: str, column: pa.Array) -> pa.Array:
        def least(value: str) -> str:
            """pRESTO lists a count for each end of an assembled pair, and its workflows keep the smaller."""
            if not all(count.isascii() and count.isdigit() for count in value.split(",")) and value:
                raise DataError(f"{self.name}: a header's {name} is {value[:50]!r}, not a whole number")
            return value and str(min(map(int, value.split(","))))

        return each_distinct(column, least) if name in COUNTS and not _core.rows.all_fit(column, "integer") else column

    def _batches(self, most: int | None) -> Iterator[list[_Record]]:
        records = islice(self._records(), most)
        count = 1  # a part holds fewer reads if they are long
        while batch := list(islice(records, count)):
            yield batch
            count = min(max(_PART_BYTES // (len(batch[-1][1]) + 1), 1), 16 * count, _PART_READS)

    def _records(self) -> Iterator[_Record]:
        import dnaio  # noqa: PLC0415 (tables start faster without)

        try:
            with self._open_at_records() as stream:
                if self._is_fastq:
                    for record in dnaio.FastqReader(stream):
                        yield record.name, record.sequence, record.qualities
                else:
                    yield from cast(Iterator[_Record], dnaio.FastaReader(stream, sequence_class=_as_record))
        except dnaio.FileFormatError as error:
            if self._is_fastq and self._is_blank_from(_FASTQ_LINES * ((error.line or 0) // _FASTQ_LINES)):
                return
            where = "" if error.line is None else f", line {error.line + self._first.number}"
            cause = error.message.splitlines()[0][:200]
            raise DataError(f"{self.name}{where}: the file is cut off or damaged ({cause})") from error

    def _is_blank_from(self, line: int) -> bool:
        """dnaio takes empty lines at the end of a FASTQ file for a broken record."""
        with self._open_at_records() as stream:
            return not any(map(bytes.strip, islice(stream, line, None)))

    @contextmanager
    def _open_at_records(self) -> Iterator[BinaryIO]:
        with self._file.open() as stream:
            stream.read(self._first.end - len(self._first.raw.removeprefix(BOM_UTF8)))
            yield stream


@dataclass(frozen=True)
class _Reads:
    table: ReadsTable
    first_row: int
    records: list[_Record]
    lines = None

    @property
    def rows(self) -> int:
        return len(self.records)

    @cached_property
    def _columns(self) -> list[pa.Array]:
        return self.table.columns_of(self.records, self.first_row)

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        if list(positions) == [self.table.header.index("sequence")]:  # sampling the reads needs no headers
            return [as_texts([read for _, read, _ in self.records]).cast(pa.string())]
        return [self._columns[position].cast(pa.string()) for position in positions]


def _as_record(header: str, read: str, qualities: str | None) -> _Record:
    """dnaio's own records allow only ASCII."""
    return header, read, qualities


def _is_meaningful(key: str) -> bool:
    """Whether clones or counts depend on this field."""
    return plain_name(_FIELD_COLUMNS.get(key, key)) in _MEANINGFUL or any(
        role.among([key]) for role in (SUBJECT, SAMPLE)
    )
