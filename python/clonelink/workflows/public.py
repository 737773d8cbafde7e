"""Finds the clonotypes that several subjects share, among rows that are grouped already."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.writer import write_rows
from clonelink.arrays import Categories, Codes, as_categories
from clonelink.describe.abundance import CENSUS_NEEDS, Census
from clonelink.describe.texts import texts_at
from clonelink.matching.options import PublicOptions
from clonelink.matching.public import Clonotypes, find_clonotypes
from clonelink.repertoire.given_clones import ID_NEEDS, read_ids, subject_ranks
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ANY_NUMBER, ChainOptions
from clonelink.tables.earlier import table_ending, table_with
from clonelink.tables.input_file import FilePath
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_table

logger = logging.getLogger(__name__)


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
    with Outputs(inputs.paths(), force=force) as outputs:
        rows_file = outputs.create(output, table_ending("identical_nucleotides")) if output else None
        table_file = outputs.create(Path(table), table_with("public_id", "centre_cdr3_aa")) if table else None
        every_row = ChainOptions.pick({**options, "max_ambiguous": ANY_NUMBER})
        chains = inputs.read(every_row, CENSUS_NEEDS | ID_NEEDS, writes_rows=bool(output))
        repertoire = chains.repertoire
        # Each file may come from a run of its own, which counted its clones from 1.
        given = read_ids(repertoire.texts["clone_id"]).within(subject_ranks(chains), repertoire.files.codes)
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
        "public_centre": Categories(public_ids, ["", *texts_at(found.cdr3s, found.centres).to_pylist()]),
        "public_identity": as_categories(np.append(found.identities, np.nan)[clones], 4),
        "identical_nucleotides": Categories(np.append(flags, 0).astype(np.int32)[clones], ["", "F", "T"]),
    }
