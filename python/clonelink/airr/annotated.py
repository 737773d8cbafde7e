"""A table of sequences, seen with their annotations. Every job reads it like any other AIRR table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from clonelink._core.annotator import COLUMNS, AlleleOdds, Annotations
from clonelink.airr.layouts.conversions import each_distinct
from clonelink.airr.layouts.formats import AIRR
from clonelink.airr.read_sample import sample_reads
from clonelink.airr.reads import ReadsTable
from clonelink.airr.source import Source
from clonelink.airr.writer import Origins, old_columns, union_layout
from clonelink.annotation.genotype import learn_allele_odds
from clonelink.annotation.options import AnnotationOptions
from clonelink.annotation.species import choose_genes
from clonelink.arrays import Categories
from clonelink.germline.isotypes import isotype_of
from clonelink.germline.reference import load_germlines
from clonelink.tables.table import Part, plain_name

READ_COLUMNS = ("sequence_id", "sequence")
_PART_ROWS = 2048  # a larger part of a table is cut up, since its annotated rows are ten times as large
_ANNOTATION_BYTES = 450
# Where pRESTO, which cuts the constant region off, says what it was.
_ISOTYPE_FIELDS = ("cregion", "prcons", "primer")


class AnnotatedTable:
    """The ids and the reads, then the annotations, then the source's other columns."""

    def __init__(self, source: Source, options: AnnotationOptions) -> None:
        self.source, self.name, self.preamble = source, source.name, source.table.preamble
        samples, self.first_ids = sample_reads(source)
        germlines = load_germlines(options.germlines)
        self._annotator = choose_genes(
            self.name, pa.chunked_array(samples.values(), pa.large_string()), germlines, options
        )
        self._alleles = {
            subject: learn_allele_odds(self._annotator, germlines, reads) if options.genotype else AlleleOdds()
            for subject, reads in samples.items()
        }
        layout = union_layout([source], COLUMNS)
        others = [pair for pair in zip(layout.header, layout.origins[0], strict=True) if _is_carried(source, *pair)]
        self.other_names: list[str] = [name for name, _ in others]
        self.other_origins: Origins = [origin for _, origin in others]
        self.header = [*READ_COLUMNS, *COLUMNS, *self.other_names]
        self._remembered: dict[int, Annotations] = {}  # by their first row
        self._room = self.remembered_bytes = 0

    def remember_parts(self, most_bytes: int) -> None:
        """Keep the annotations of as many rows as fit, so that a second pass need not align them again."""
        self._room = most_bytes

    def parts(self, kept: int) -> Iterator["AnnotatedPart"]:
        for part in self.source.table.parts(kept):
            given = _Given(self, part)
            for first in range(0, part.rows, _PART_ROWS):
                yield AnnotatedPart(self, given, first, min(_PART_ROWS, part.rows - first))

    def annotations_of(self, first_row: int, reads: pa.Array, subjects: pa.Array) -> Annotations:
        if (found := self._remembered.get(first_row)) is None:
            names = Categories.of(subjects)
            alleles = [self._alleles.get(name, AlleleOdds()) for name in names.values]
            found = Annotations(self._annotator, reads, alleles, names.codes)
        if (end := (first_row + len(reads)) * _ANNOTATION_BYTES) <= self._room:
            self._remembered[first_row], self.remembered_bytes = found, max(self.remembered_bytes, end)
        return found


def _is_carried(source: Source, name: str, origin: int | str | None) -> bool:
    """A column that an AIRR table has under another name needs no copy: the next job will find it as we would."""
    is_gained = isinstance(origin, str) and name not in (*source.constants, *source.renames)
    return name not in READ_COLUMNS and not (is_gained and source.format is AIRR)


class _Given:
    """The columns of one of the source's parts, which are parsed at once, since its memory will be used again."""

    def __init__(self, table: AnnotatedTable, part: Part) -> None:
        source = table.source
        self.first_row = part.first_row
        self.is_plain = part.lines is not None or isinstance(source.table, ReadsTable)  # no value has a line break
        self.ids, self.reads, self.subjects, given_c, *self.others = old_columns(
            source, [*READ_COLUMNS, "subject_id", "c_call", *table.other_origins], part
        )
        fields = [
            column
            for name, column in zip(table.other_names, self.others, strict=True)
            if plain_name(name) in _ISOTYPE_FIELDS
        ]
        if source.has("c_call"):
            self.given_c = each_distinct(given_c, lambda call: " ".join(call.replace('"', "").split()))
        else:
            self.given_c = each_distinct(fields[0], isotype_of) if fields else given_c


@dataclass
class AnnotatedPart:
    table: AnnotatedTable
    given: _Given
    start: int  # among the given rows
    rows: int
    _annotations: Annotations | None = None

    @property
    def first_row(self) -> int:
        return self.given.first_row + self.start

    @property
    def annotations(self) -> Annotations:
        # Not a cached_property, whose lock in Python 3.11 would let only one thread annotate at a time.
        self._annotations = self._annotations or self.table.annotations_of(
            self.first_row, self.own(self.given.reads), self.own(self.given.subjects)
        )
        return self._annotations

    @property
    def lines(self) -> memoryview | None:
        return self.as_lines(self.own(self.given.ids), self.others(), 1)[0] if self.given.is_plain else None

    def as_lines(self, ids: pa.Array, after: Sequence[pa.Array], outputs: int) -> list[memoryview]:
        """With two outputs, the second has the rows with an annotation_note."""
        texts = self.annotations.lines(ids, self.own(self.given.reads), self.own(self.given.given_c), after, outputs)
        return [text.data for text in texts]

    def own(self, column: pa.Array) -> pa.Array:
        return column[self.start : self.start + self.rows]

    def others(self) -> list[pa.Array]:
        return list(map(self.own, self.given.others))

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        ids, reads, given_c = map(self.own, (self.given.ids, self.given.reads, self.given.given_c))
        found = {0: ids, 1: reads} | dict(enumerate(self.others(), len(READ_COLUMNS) + len(COLUMNS)))
        if wanted := [position for position in positions if position not in found]:
            made = self.annotations.columns(reads, given_c, [position - len(READ_COLUMNS) for position in wanted])
            found |= dict(zip(wanted, made, strict=True))
        return [found[position].cast(pa.string()) for position in positions]
