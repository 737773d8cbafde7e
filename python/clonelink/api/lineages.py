"""`clonelink lineages` as a call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from clonelink.ancestry.build import Batch, Table
from clonelink.ancestry.options import LineageOptions
from clonelink.ancestry.plan import Reason
from clonelink.api.frames import with_columns
from clonelink.api.keywords import takes
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.tables.input_file import FilePath
from clonelink.workflows.frames import frame_of
from clonelink.workflows.lineages import build_lineages

__all__ = ["lineages"]

_TYPES = {pa.large_string(): pd.StringDtype("pyarrow"), pa.int64(): pd.Int64Dtype()}


@dataclass(frozen=True, repr=False)
class Lineages:
    """The command's files of the same names, as frames."""

    rows: pd.DataFrame
    no_clone: pd.DataFrame
    lineages: pd.DataFrame
    nodes: pd.DataFrame
    trees: dict[str, str]  # Newick, by clone_id

    def __repr__(self) -> str:
        return f"<Lineages of {self.lineages.clone_id.nunique():,} clones, {len(self.trees):,} of them with a tree>"


@takes(LineageOptions)
def lineages(
    clones: FilesOrFrame = (),
    *,
    output: FilePath | None = None,
    report: FilePath | None = None,
    plots: FilePath | None = None,
    plot_format: str = "svg",
    force: bool = False,
    sample_sheet: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> Lineages:
    """Work out each clone's germline, naive ancestor, mutations and tree.

    `clones` is a frame with `clone_id`, or one or more such files. The result has the frames `rows`, `no_clone`,
    `lineages` and `nodes`, which are the files of those names in docs/lineages.md. Its `trees` is a dict from each
    clone's id, as text, to its tree in Newick format.

    - `output`: a folder in which to write the command's files too.
    - `report`: a file for a page with the trees.
    - `plots`: a folder for a picture of each drawn tree. `plot_format` is "svg", "png" or "pdf".

    >>> found = clonelink.lineages(clones, top=3, report="trees.html")
    >>> ancestors = found.lineages[["clone_id", "naive_junction_aa"]]
    """
    inputs = Inputs.of(clones, sample_sheet=sample_sheet, columns=columns, threads=threads)
    batches: list[Batch] = []
    results = build_lineages(
        inputs,
        options,
        output=output,
        report=report,
        plots=plots,
        plot_format=plot_format,
        force=force,
        keep=batches.append,
    )
    made, parts, first = results.columns(), [], 0
    for source in results.sources:
        for part in source.table.parts(1):
            span = slice(first + part.first_row, first + part.first_row + part.rows)
            parts.append({name: make(partial(source.read, part), span) for name, make in made.items()})
        first += source.rows
    given = frame_of(results.sources, inputs.threads) if inputs.frame is None else inputs.frame
    rows = with_columns(given, {name: values.array for name, values in _frame(parts).items()})  # type: ignore[misc]
    has_clone = results.reasons != Reason.NO_CLONE
    return Lineages(
        rows=rows[has_clone],
        no_clone=rows[~has_clone],
        lineages=_frame([batch.lineages for batch in batches]),
        nodes=_frame([batch.nodes for batch in batches]),
        trees={
            results.ids[clone]: newick
            for batch in batches
            for clone, newick in zip(batch.trees.tolist(), batch.newick, strict=True)
        },
    )


def _frame(tables: Sequence[Table]) -> pd.DataFrame:
    frame: pd.DataFrame = pa.concat_tables(map(pa.table, tables)).to_pandas(types_mapper=_TYPES.get)
    return frame
