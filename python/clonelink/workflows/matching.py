"""Looks across clones and subjects: for the relatives of known antibodies, and for public clonotypes."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import ReadMore
from clonelink.airr.layouts.advice import refuse_page, refuse_wrong_file
from clonelink.airr.reads import ReadsTable, first_record
from clonelink.airr.source import Source
from clonelink.airr.writer import NewColumns, write_rows
from clonelink.arrays import Categories, Codes, Rows, as_categories
from clonelink.describe.abundance import CENSUS_NEEDS, Census
from clonelink.errors import DataError
from clonelink.matching.headings import lacks_for_queries
from clonelink.matching.hit_columns import HitColumns
from clonelink.matching.options import PublicOptions, SearchOptions
from clonelink.matching.public import Clonotypes, find_clonotypes
from clonelink.matching.queries import make_queries
from clonelink.matching.query_table import QueryTable
from clonelink.matching.search import choose_form, find_hits
from clonelink.matching.targets import TARGET_NEEDS, Targets
from clonelink.options import FilePath
from clonelink.repertoire.given_clones import ID_NEEDS, real_clones, subject_ranks
from clonelink.repertoire.inputs import Inputs, load_repertoire
from clonelink.repertoire.options import ANY_NUMBER, ChainOptions, ClassOptions
from clonelink.tables.input_file import InputFile
from clonelink.tables.open_table import checked, open_table
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import ResultTable, as_cell_text, write_table
from clonelink.tables.table import HeaderError, Table
from clonelink.tables.typed import FrameTable

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def search_repertoires(
    queries: "FilePath | pd.DataFrame",
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    query_columns: Mapping[str, str] | None = None,
    output: Path | None = None,
    force: bool = False,
) -> tuple[Rows, HitColumns]:
    """The row of each hit, and the columns that it gains."""
    chosen, given = SearchOptions.pick(options), Inputs.of(queries, columns=query_columns)
    with Outputs("search", [*given.paths(), *inputs.paths()], force=force) as outputs:
        file = outputs.optional(output, "hits")
        table = QueryTable(_open_queries(given), given.renames)
        # Rows are not compared with each other, so it does not matter whether files are of one subject.
        repertoire = load_repertoire(_open(inputs), TARGET_NEEDS, ClassOptions(pool_subjects=True), inputs.threads)
        targets = Targets(repertoire, inputs.threads)
        forms = {heading: choose_form(table.name, heading, loops, targets) for heading, loops in table.loops.items()}
        sought = make_queries(table, forms)
        sought = [replace(query, light=None) for query in sought] if chosen.heavy_only else sought
        hits = find_hits(sought, targets, chosen.identity)
        names = [str(as_cell_text(query.name)) if file else query.name for query in sought]
        rows, columns = targets.rows_of(hits.chains), HitColumns(hits, sought, names, targets)
        if file:
            write_rows(repertoire.sources, _made_together(columns.at), [file], inputs.threads, picked=rows)
    found = np.count_nonzero(np.bincount(hits.queries))
    logger.info(f"{len(rows):,} hits for {found:,} of {len(names):,} queries, in {repertoire.rows:,} rows")
    if len(rows) and "clone_id" not in repertoire.texts:
        logger.info("To see each hit's clone, search the output of `clonelink clones`")
    return rows, columns


def _open_queries(given: Inputs) -> Table:
    lacking = partial(lacks_for_queries, renames=given.renames)
    if given.frame is not None:
        return checked(FrameTable(given.frame), lacking)
    file = InputFile(given.files[0].path)
    refuse_page(file)
    try:
        return checked(ReadsTable(file, first), lacking) if (first := first_record(file)) else open_table(file, lacking)
    except HeaderError as error:
        refuse_wrong_file(error, file.name)
        raise


def _open(inputs: Inputs) -> list[Source]:
    """Any one of the columns that give a CDR3 will do. Of the refusals, that whose advice `search` can take."""
    refusals = []
    for column in ("junction", "junction_aa", "cdr3_aa"):
        try:
            return inputs.open([column])
        except DataError as error:
            refusals.append(error)
    refusal = min(refusals, key=lambda error: "--sequence-column" in str(error))
    raise DataError(f"{refusal} (the antibodies come first, and then the repertoire)")


def _made_together(make: Callable[[slice], ResultTable]) -> NewColumns:
    """The writer asks for one column after another, for the same span and on the same thread."""
    latest = threading.local()

    def column(name: str, _: ReadMore, span: slice) -> pa.Array:
        if getattr(latest, "span", None) != span:
            latest.span, latest.columns = span, make(span)
        return latest.columns[name]

    return {name: partial(column, name) for name in make(slice(0))}


def find_public(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: Path | None = None,
    table: FilePath | None = None,
    force: bool = False,
) -> tuple[Clonotypes, dict[str, Codes | Categories]]:
    """With the columns that the rows gain."""
    identity = PublicOptions.pick(options).identity
    with Outputs("public", inputs.paths(), force=force) as outputs:
        rows_file = outputs.optional(output, "rows with their public clonotypes")
        table_file = outputs.optional(table, "public clonotypes")
        every_row = ChainOptions.pick({**options, "max_ambiguous": ANY_NUMBER})
        chains = inputs.read(every_row, CENSUS_NEEDS | ID_NEEDS, writes_rows=bool(output))
        repertoire = chains.repertoire
        # Each file may come from a run of its own, which counted its clones from 1.
        given = real_clones(chains).within(subject_ranks(chains), repertoire.files.codes)
        ids = given.ids * (chains.subjects > 0) if chains.subjects.any() else given.ids
        found = find_clonotypes(Census(chains, ids, given.names), identity, inputs.threads)
        columns = _row_columns(found)
        if rows_file:
            write_rows(repertoire.sources, columns, [rows_file], inputs.threads)
        if table_file:
            write_table(table_file, found.table())
    clones = np.count_nonzero(found.public_ids)
    logger.info(f"{len(found.centres):,} public clonotypes hold {clones:,} of {len(found.public_ids):,} clones")
    if found.identical is not None and found.identical.any():
        logger.info(
            f"Clones with a junction that another subject has base for base, which suggests contamination: "
            f"{found.identical.sum():,}"
        )
    return found, columns


def _row_columns(found: Clonotypes) -> dict[str, Codes | Categories]:
    """Every row takes its clone's values, a cell's light chain too."""
    census = found.census
    clone_of_id = np.full(census.row_ids.max() + 1, -1, np.int32)
    clone_of_id[census.ids] = np.arange(len(census.ids))
    clones = clone_of_id[census.row_ids]
    public_ids = np.append(found.public_ids, 0).astype(np.int32)[clones]
    flags = np.zeros(len(census.ids)) if found.identical is None else found.identical + 1
    return {
        "public_id": public_ids,
        "public_subjects": np.append(0, found.subject_counts).astype(np.int32)[public_ids],
        "public_centre": Categories(public_ids, ["", *_core.rows.texts_at(found.cdr3s, found.centres).to_pylist()]),
        "public_identity": as_categories(np.append(found.identities, np.nan)[clones], 4),
        "identical_nucleotides": Categories(np.append(flags, 0).astype(np.int32)[clones], ["", "F", "T"]),
    }
