"""The results of `lineages` as frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from clonelink.ancestry.build import Batch
from clonelink.ancestry.plan import Reason
from clonelink.ancestry.reruns import columns_before
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.tables.results import ResultTable
from clonelink.workflows.library.frames import frame_of, with_columns
from clonelink.workflows.lineages import build_lineages

_TYPES = {pa.large_string(): pd.StringDtype("pyarrow"), pa.int64(): pd.Int64Dtype()}


@dataclass(frozen=True, repr=False)
class Lineages:
    """The command's files of the same names, as frames."""

    rows: pd.DataFrame
    no_clone: pd.DataFrame
    lineages: pd.DataFrame
    nodes: pd.DataFrame
    genotype: pd.DataFrame
    trees: dict[str, str]  # Newick, by clone_id

    def __repr__(self) -> str:
        return f"<Lineages of {self.lineages.clone_id.nunique():,} clones, {len(self.trees):,} of them with a tree>"


def lineage_frames(
    clones: FilesOrFrame, options: Mapping[str, Any], files: Mapping[str, Any], **reading: Any
) -> Lineages:
    inputs = Inputs.of(clones, **reading)
    batches: list[Batch] = []
    results = build_lineages(inputs, options, keep=batches.append, **files)
    made, parts, first = results.columns(), [], 0
    for source in results.sources:
        for part in source.table.parts(1):
            span = slice(first + part.first_row, first + part.first_row + part.rows)
            parts.append({name: make(partial(source.read, part), span) for name, make in made.items()})
        first += source.rows
    if inputs.frame is None:
        given = frame_of(results.sources, inputs.threads)
    else:
        kept = columns_before(list(inputs.frame.columns))
        given = inputs.frame.iloc[:, [position for position, _ in kept]].set_axis([name for _, name in kept], axis=1)
    rows = with_columns(given, {name: values.array for name, values in _frame(parts).items()})  # type: ignore[misc]
    has_clone = results.reasons != Reason.NO_CLONE
    return Lineages(
        rows=rows[has_clone],
        no_clone=rows[~has_clone],
        lineages=_frame([batch.lineages for batch in batches]),
        nodes=_frame([batch.nodes for batch in batches]),
        genotype=_frame([results.genotypes.columns()]),
        trees={
            results.ids[clone]: newick
            for batch in batches
            for clone, newick in zip(batch.trees.tolist(), batch.newick, strict=True)
        },
    )


def _frame(tables: Sequence[ResultTable]) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables(map(pa.table, tables)).to_pandas(types_mapper=_TYPES.get)
    return frame
