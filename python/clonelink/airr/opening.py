"""From the files that a job was given to its sources. Reads are annotated on the way."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from clonelink._core.annotator import COLUMNS
from clonelink.airr.annotated import READ_COLUMNS, AnnotatedTable
from clonelink.airr.contigs import Contigs, ContigTable, share_of_contigs
from clonelink.airr.layouts.advice import refuse_page, with_advice
from clonelink.airr.layouts.formats import CELL_RANGER
from clonelink.airr.layouts.recognition import has_only_sequences, recognising
from clonelink.airr.reads import ReadsTable, first_record
from clonelink.airr.sample_sheet import Input
from clonelink.airr.source import Source
from clonelink.annotation.options import AnnotationOptions
from clonelink.errors import DataError, OptionError
from clonelink.tables.delimited import Lacking
from clonelink.tables.input_file import InputFile
from clonelink.tables.open_table import open_table
from clonelink.tables.table import HeaderError, Table, plain_name


def open_sources(
    inputs: Sequence[Input], required: Sequence[str], renames: Mapping[str, str], genes: AnnotationOptions
) -> list[Source]:
    """Find each file's header and format."""
    return [
        annotated(source, required, genes) if is_reads(source) else source
        for source in open_as_given(inputs, required, renames)
    ]


def open_as_given(inputs: Sequence[Input], required: Sequence[str], renames: Mapping[str, str]) -> list[Source]:
    """The same without annotations, so a source that `is_reads` may lack the required columns."""
    seen: set[Path] = set()
    for listed in inputs:
        if listed.path.resolve() in seen:
            raise OptionError(f"{listed.path}: the file is given twice")
        seen.add(listed.path.resolve())
    files = [InputFile(listed.path) for listed in inputs]
    firsts = list(map(first_record, files))
    sources = []
    for listed, file, first in zip(inputs, files, firsts, strict=True):
        refuse_page(file)
        lacking = recognising([name for name in required if name not in listed.constants], renames)
        try:
            table = (
                ReadsTable(file, first)
                if first
                else _open(file, _or_contigs(lacking) if any(firsts) else lacking, renames)
            )
        except HeaderError as error:
            raise with_advice(error, str(listed.path)) from None
        sources.append(Source.of(table, renames, listed.constants))
    return _with_contigs_joined(sources, required) if any(firsts) else sources


def is_reads(source: Source) -> bool:
    return isinstance(source.table, ReadsTable | ContigTable) or has_only_sequences(source.table.header, source.renames)


def annotated(source: Source, required: Sequence[str], genes: AnnotationOptions) -> Source:
    if missing := [name for name in required if not source.has(name) and name not in (*READ_COLUMNS, *COLUMNS)]:
        advice = "; run `clonelink clones` on them first" if "clone_id" in missing else ""
        raise DataError(f"{source.name}: these are reads, which have no {', '.join(missing)}{advice}")
    of_reads = {name: column for name, column in source.renames.items() if name in READ_COLUMNS}
    of_rest = {name: column for name, column in source.renames.items() if name not in READ_COLUMNS}
    return Source.of(AnnotatedTable(Source.of(source.table, of_reads), genes), of_rest, source.constants)


def _open(file: InputFile, lacking: Lacking, renames: Mapping[str, str]) -> Table:
    try:
        return open_table(file, lacking)
    except HeaderError:
        with suppress(HeaderError):
            return open_table(file, lambda cells: [] if has_only_sequences(cells, renames) else ["sequence"])
        raise


def _or_contigs(lacking: Lacking) -> Lacking:
    return lambda cells: [] if "contigid" in map(plain_name, cells) else lacking(cells)


def _with_contigs_joined(sources: Sequence[Source], required: Sequence[str]) -> list[Source]:
    """Each of Cell Ranger's tables takes the FASTA file that has its contigs, whatever their names and order."""
    tables = [source for source in sources if source.format is CELL_RANGER]
    free = {
        source: Contigs(source.table)
        for source in sources
        if tables and isinstance(source.table, ReadsTable) and source.has("cell_id")
    }
    joined: dict[Source, Source | None] = {}
    for table in tables:
        shares = {reads: share_of_contigs(table, contigs.places) for reads, contigs in free.items()}
        reads = max(shares, key=shares.__getitem__, default=None)
        if reads is None or shares[reads] < 1 / 2:
            if table.header.lacking(required):
                raise DataError(f"{table.name}: none of the FASTA files has its contigs")
            continue
        if any(table.constants.get(name, value) != value for name, value in reads.constants.items()):
            raise DataError(f"{table.name}: the sample sheet describes it otherwise than {reads.name}, its contigs")
        joined[reads] = None
        joined[table] = Source.of(
            ContigTable(table, free.pop(reads)), table.renames, {**reads.constants, **table.constants}
        )
    return list(filter(None, (joined.get(source, source) for source in sources)))
