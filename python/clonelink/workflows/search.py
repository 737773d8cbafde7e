"""Searches repertoires for the relatives of known antibodies."""

import logging
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clonelink import _core
from clonelink.airr.source import Source
from clonelink.arrays import Rows
from clonelink.describe.picked_rows import write_picked_rows
from clonelink.describe.texts import Columns, as_floats
from clonelink.errors import DataError
from clonelink.matching.options import IdentityOption
from clonelink.matching.queries import lacks_for_queries, read_queries
from clonelink.matching.search import SEARCH_NEEDS, find_hits
from clonelink.repertoire.inputs import Inputs, load_repertoire
from clonelink.repertoire.options import ClassOptions
from clonelink.tables.arrow import as_integers
from clonelink.tables.earlier import table_with
from clonelink.tables.input_file import FilePath
from clonelink.tables.open_table import checked, open_table
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import as_cell_text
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
) -> tuple[Rows, Columns]:
    """The row of each hit, and the columns that it gains."""
    identity, given = IdentityOption.pick(options).identity, Inputs.of(queries, columns=query_columns)
    with Outputs([*given.paths(), *inputs.paths()], force=force) as outputs:
        file = outputs.create(output, table_with("query_id", "identity", "mismatches")) if output else None
        lacking = partial(lacks_for_queries, renames=given.renames)
        if given.frame is None:
            sought = read_queries(open_table(given.files[0].path, lacking), given.renames)
        else:
            sought = read_queries(checked(FrameTable(given.frame), lacking), given.renames)
        # Rows are not compared with each other, so it does not matter whether files are of one subject.
        repertoire = load_repertoire(_open(inputs), SEARCH_NEEDS, ClassOptions(pool_subjects=True), inputs.threads)
        hits = find_hits(sought, repertoire, identity, inputs.threads)
        names = [str(as_cell_text(name)) for name in sought.names] if file else sought.names
        columns = {
            "query_id": _core.rows.take(names, hits.queries),
            "identity": as_floats(hits.identities),
            "mismatches": as_integers(hits.mismatches),
        }
        if file:
            texts = {name: column.cast("large_string") for name, column in columns.items()}
            write_picked_rows(repertoire.sources, hits.rows, texts, file, inputs.threads)
    found = np.count_nonzero(np.bincount(hits.queries))
    logger.info(f"{len(hits.rows):,} hits for {found:,} of {len(names):,} queries, in {repertoire.rows:,} rows")
    return hits.rows, columns


def _open(inputs: Inputs) -> list[Source]:
    """Any one of the columns that give a CDR3 will do."""
    refusals = []
    for column in ("junction", "junction_aa", "cdr3_aa"):
        try:
            return inputs.open([column])
        except DataError as error:
            refusals.append(error)
    raise refusals[0]
