"""Calls on rows that are grouped already, by clonelink or by any other tool."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from clonelink.api.keywords import takes
from clonelink.clones.options import GROUPING_OPTIONS
from clonelink.describe.options import StudyOptions
from clonelink.options import FilePath
from clonelink.workflows.describe import report_clones, tabulate_cells, tabulate_clones, tabulate_groups
from clonelink.workflows.library.frames import grouped_inputs, run_options

__all__ = ["cell_table", "clone_table", "report", "study_tables"]


@dataclass(frozen=True)
class StudyTables:
    """The files of --tables; docs/studies.md describes their columns."""

    groups: pd.DataFrame
    abundance: pd.DataFrame
    overlap: pd.DataFrame
    diversity: pd.DataFrame


@takes(StudyOptions, *GROUPING_OPTIONS)
def clone_table(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Make a frame with one row for each clone, the most abundant first. docs/report.md describes its columns.

    `frame` is a result of `assign_clones`, any selection of its rows, or another tool's table with `clone_id`. The
    options of the run are taken from `frame.attrs`. A frame that was read from a file has lost those, so repeat any
    that say how to read the rows, such as `locus` or `pool_subjects`.

    >>> table = clonelink.clone_table(clones)
    """
    table: pd.DataFrame = tabulate_clones(
        grouped_inputs(frame, columns, threads), run_options(frame, options)
    ).to_pandas()
    return table


@takes(StudyOptions, *GROUPING_OPTIONS)
def cell_table(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Make a frame with one row for each cell: its two chains, its clone, and whether it is a doublet.

    `frame` is as for `clone_table`, and must hold single cells. docs/recipes.md joins the result to expression data.

    >>> cells = clonelink.cell_table(clonelink.assign_clones(clonelink.simulate(rows=1000, paired=True)))
    """
    cells = tabulate_cells(grouped_inputs(frame, columns, threads), run_options(frame, options))
    table: pd.DataFrame = cells.to_pandas(types_mapper=lambda kind: pd.Int64Dtype() if kind == "int64" else None)
    return table.assign(doublet=table["doublet"] == "T")


@takes(StudyOptions, *GROUPING_OPTIONS)
def study_tables(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, threads: int | None = None, **options: Any
) -> StudyTables:
    """Compare the clones of each sample, or of each group that the columns in `by` make.

    `frame` is as for `clone_table`. The result has four frames, which docs/studies.md describes: `groups`,
    `abundance`, `overlap` and `diversity`.

    >>> diversity = clonelink.study_tables(clones, by="sample_id").diversity
    """
    tables = tabulate_groups(grouped_inputs(frame, columns, threads), run_options(frame, options))
    return StudyTables(**{name: table.to_pandas() for name, table in tables.items()})


@takes(StudyOptions, *GROUPING_OPTIONS)
def report(
    frame: pd.DataFrame,
    output: FilePath,
    *,
    run: FilePath | Mapping[str, Any] | None = None,
    summary: FilePath | None = None,
    clone_table: FilePath | None = None,
    cell_table: FilePath | None = None,
    tables: FilePath | None = None,
    plots: FilePath | None = None,
    plot_format: str = "svg",
    force: bool = False,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> None:
    """Write the HTML page of docs/report.md to the file `output`, for a frame with `clone_id` from any tool.

    - `run`: the summary of the run that made the clones, as a file or a dict. By default it comes from `frame.attrs`.
      The page names that run's method only if it made exactly these clones.
    - `summary`: a JSON file to write, with the counts.
    - `clone_table`, `cell_table`, `tables`, `plots`, `plot_format`: as for `assign_clones`.

    >>> clonelink.report(clones[clones["subject_id"] == "S1"], "first_subject.html")
    """
    options |= {"clone_table": clone_table, "cell_table": cell_table, "tables": tables}
    options |= {"plots": plots, "plot_format": plot_format}
    inputs, likely_run = grouped_inputs(frame, columns, threads), frame.attrs.get("clonelink")
    report_clones(inputs, options, output=output, run=run, likely_run=likely_run, summary=summary, force=force)
