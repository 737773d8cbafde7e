"""Annotates reads, in one pass and in bounded memory."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from clonelink._core.annotator import COLUMNS, NOTES
from clonelink.airr.annotated import READ_COLUMNS, AnnotatedPart, AnnotatedTable
from clonelink.airr.opening import open_as_given
from clonelink.airr.source import Source
from clonelink.errors import DataError
from clonelink.germline.options import LOCI
from clonelink.options import FilePath
from clonelink.progress import progress, step
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.notes import as_listed
from clonelink.repertoire.subjects import short_names
from clonelink.tables import compute as pc
from clonelink.tables.outputs import OutputFile, Outputs, Piece
from clonelink.tables.results import write_header
from clonelink.tables.table import Part, map_parts

logger = logging.getLogger(__name__)

_MOST_THREADS = 16  # annotating a read takes about ten times as long as reading it
_IDENTITY_STEPS = 1000

Keep = Callable[[pa.Table], None]


def annotate_reads(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: FilePath | None = None,
    failed: FilePath | None = None,
    force: bool = False,
    keep: Keep | None = None,
) -> None:
    """`keep` is given every part of the result in order, failed rows included."""
    genes = inputs.with_genes(options).genes
    with Outputs("annotate", [*inputs.paths(), *genes.paths()], force=force) as outputs:
        files = [outputs.optional(output, "annotated reads"), outputs.optional(failed, "reads without a junction")]
        sources = (
            inputs.open(["sequence"])
            if inputs.frame is not None
            else open_as_given(inputs.files, ["sequence"], inputs.renames)
        )
        tables = [AnnotatedTable(source, genes) for source in _named_after_files(sources)]
        tally = _write(tables, list(filter(None, files)), inputs.threads, keep)
        if not (tally.annotated or failed or keep):  # those two ask for the reasons as well
            raise DataError(f"no read could be annotated: {as_listed(tally.reasons)}")
    tally.tell()


def _named_after_files(sources: Sequence[Source]) -> Sequence[Source]:
    """The rows of several files must not pass for one sample's, nor for one subject's unless the user says so."""
    if len(sources) < 2:
        return sources
    named = []
    for source, name in zip(sources, short_names([source.name for source in sources]), strict=True):
        wanted = ("sample_id", *(() if source.has("subject_id") else ("repertoire_id",)))
        named.append(
            replace(
                source, constants={**source.constants, **{column: name for column in wanted if not source.has(column)}}
            )
        )
    return named


class _Tally:
    def __init__(self) -> None:
        self._notes, self._loci = np.zeros(len(NOTES), np.int64), np.zeros(len(LOCI) + 1, np.int64)
        self._identities, self._productive = np.zeros(_IDENTITY_STEPS + 1, np.int64), 0

    def add(self, outcomes: Mapping[str, Any]) -> None:
        whole = outcomes["notes"] == 0
        self._notes += np.bincount(outcomes["notes"], minlength=len(self._notes))
        self._loci += np.bincount(outcomes["loci"][whole], minlength=len(self._loci))
        steps = np.rint(outcomes["identities"][whole] * _IDENTITY_STEPS).astype(int)
        self._identities += np.bincount(steps, minlength=len(self._identities))
        self._productive += outcomes["productive"].sum()

    @property
    def annotated(self) -> int:
        return int(self._notes[0])

    @property
    def reasons(self) -> dict[str, int]:
        return {note: int(count) for note, count in zip(NOTES, self._notes, strict=True) if note and count}

    def tell(self) -> None:
        whole = self.annotated
        line = f"Annotated {whole:,} of {self._notes.sum():,} reads"
        if whole:
            loci = ", ".join(
                f"{count:,} {locus}" for locus, count in zip(("other", *LOCI), self._loci, strict=True) if count
            )
            middle = np.searchsorted(self._identities.cumsum(), whole / 2) / _IDENTITY_STEPS
            line += f": {loci}; {self._productive / whole:.1%} productive; median V identity {middle:.1%}"
        logger.info(line)
        if self.reasons:
            logger.info(f"The others: {as_listed(self.reasons)}")


@step("Annotate and write the reads")
def _write(tables: Sequence[AnnotatedTable], files: Sequence[OutputFile], threads: int, keep: Keep | None) -> _Tally:
    others = list(dict.fromkeys(key for table in tables for key in _numbered(table.other_names)))
    header = [*READ_COLUMNS, *COLUMNS, *(name for name, _ in others)]
    for file in files:
        write_header(file, header)
    # Every sample may have a read 1, or the same barcode. The next tool goes by the id alone.
    distinct = [np.unique(table.first_ids) for table in tables]
    do_ids_clash = len(np.unique(np.concatenate(distinct))) < sum(map(len, distinct))

    def work(table: AnnotatedTable, prefix: str, part: Part) -> tuple[dict[str, Any], list[Piece], pa.Table | None]:
        assert isinstance(part, AnnotatedPart)
        own = dict(zip(_numbered(table.other_names), part.others(), strict=True))
        ids = _prefixed(prefix, part.columns([0])[0])
        after = [own.get(key, pa.nulls(part.rows, pa.string())) for key in others]
        after = [
            _prefixed(prefix, column) if name == "cell_id" else column
            for (name, _), column in zip(others, after, strict=True)
        ]
        texts = part.as_lines(ids, after, len(files)) if files else []
        kept = keep and pa.table(
            [
                ids,
                *part.columns(range(1, len(READ_COLUMNS) + len(COLUMNS))),
                *(column.cast(pa.string()) for column in after),
            ],
            header,
        )
        return part.annotations.outcomes(), [file.encode(text) for file, text in zip(files, texts, strict=True)], kept

    tally = _Tally()
    with progress("Annotating", unit="reads") as advance:
        for table, name in zip(tables, short_names([table.name for table in tables]), strict=True):
            prefix = f"{name}_" if do_ids_clash else ""
            for outcomes, pieces, kept in map_parts(table, partial(work, table, prefix), min(threads, _MOST_THREADS)):
                for file, piece in zip(files, pieces, strict=True):
                    file.write_encoded(piece)
                if keep:
                    keep(kept)
                tally.add(outcomes)
                advance(len(outcomes["notes"]))
    return tally


def _numbered(names: Sequence[str]) -> list[tuple[str, int]]:
    """A table may have two columns of one name."""
    return [(name, names[:at].count(name)) for at, name in enumerate(names)]


def _prefixed(prefix: str, ids: pa.Array) -> pa.Array:
    """An empty id stays empty."""
    return (
        pc.replace_substring_regex(ids, "^(.)", prefix.replace("\\", "\\\\") + "\\1", max_replacements=1)
        if prefix
        else ids
    )
