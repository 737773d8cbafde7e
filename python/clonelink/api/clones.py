"""The clone commands as calls on DataFrames. Their options are the commands', with _ for -."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from clonelink.api.keywords import takes
from clonelink.arrays import Floats
from clonelink.clones.options import GROUPING_OPTIONS, DistanceOptions, EstimatorOptions, FitOptions, LinkageOption
from clonelink.clones.threshold.rules import Threshold
from clonelink.describe.options import StudyOptions
from clonelink.options import FilePath
from clonelink.repertoire.options import ChainOptions, RowOptions, SubjectOptions
from clonelink.workflows import distances
from clonelink.workflows.clones import fit_model, group_clones
from clonelink.workflows.library.frames import inputs_of, read_frame, with_clones, with_columns
from clonelink.workflows.library.one_class import class_dendrogram, class_distances

__all__ = [
    "assign_clones",
    "dendrogram",
    "distance_matrix",
    "find_threshold",
    "fit",
    "nearest_distances",
    "read_repertoire",
]


@takes(*GROUPING_OPTIONS, StudyOptions)
def assign_clones(
    frame: pd.DataFrame,
    *,
    keep_ids: pd.DataFrame | FilePath | None = None,
    id_changes: FilePath | None = None,
    report: FilePath | None = None,
    clone_table: FilePath | None = None,
    cell_table: FilePath | None = None,
    tables: FilePath | None = None,
    plots: FilePath | None = None,
    plot_format: str = "svg",
    force: bool = False,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Group the rows of `frame` into clones, as `clonelink clones` does.

    `frame` needs V calls, J calls and junctions, in any layout of docs/formats.md. The result is a copy with the new
    columns, such as `clone_id` and `clone_note`. A row without a clone has `<NA>` for its id. The run's summary is in
    the result's `.attrs["clonelink"]`.

    - `keep_ids`: an earlier result, as a frame or a file, whose clones keep their ids.
    - `id_changes`: a file in which to list the clones that merged or split since then.
    - `report`, `clone_table`, `cell_table`: files to write, as in docs/report.md.
    - `tables`, `plots`: folders for the study's tables and the report's plots. `plot_format` is "svg" or "png".

    >>> clones = clonelink.assign_clones(frame, report="clones.html")
    >>> as_in_the_paper = clonelink.assign_clones(frame, method="hierarchical")
    """
    options |= {"report": report, "clone_table": clone_table, "cell_table": cell_table, "tables": tables}
    options |= {"plots": plots, "plot_format": plot_format}
    grouping = group_clones(
        inputs_of(frame, columns, threads), options, keep_ids=keep_ids, id_changes=id_changes, force=force
    )
    return with_clones(frame, grouping, columns)


@takes(FitOptions, ChainOptions)
def fit(
    frame: pd.DataFrame,
    output: FilePath,
    *,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    force: bool = False,
    **options: Any,
) -> Path:
    """Learn the likelihood method's model from `frame`, write it to the file `output`, and return that path.

    Give the file to `assign_clones` to treat later samples exactly like these.

    >>> model = clonelink.fit(frame, "model.json")
    >>> again = clonelink.assign_clones(frame, model=model)
    """
    fit_model(inputs_of(frame, columns, threads), options, output=Path(output), force=force)
    return Path(output)


@takes(DistanceOptions, ChainOptions)
def nearest_distances(
    frame: pd.DataFrame,
    *,
    cross: str | Sequence[str] | None = None,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Measure the distance from each junction to the closest different junction of its class.

    The result is a copy of `frame` with the column `dist_nearest`. If `cross` names one or more columns, it also has
    `cross_dist_nearest`: the distance to the closest junction among the rows that differ in those columns.

    >>> distances = clonelink.nearest_distances(frame, cross="subject_id")
    """
    across = [cross] if isinstance(cross, str) else cross or ()
    return with_columns(frame, distances.measure_nearest(inputs_of(frame, columns, threads), options, cross=across))


@takes(EstimatorOptions, DistanceOptions, ChainOptions)
def find_threshold(
    frame: pd.DataFrame,
    *,
    distance_column: str | None = None,
    plot: FilePath | None = None,
    force: bool = False,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> Threshold:
    """Find the threshold that the hierarchical method would choose for `frame`.

    The result is a float whose attribute `source` names the rule that gave it, as listed in docs/methods.md.

    - `distance_column`: a column of nearest distances that were measured already.
    - `plot`: a file for the histogram, which ends in .svg, .png or .pdf.

    >>> threshold = clonelink.find_threshold(frame, plot="distances.svg")
    >>> threshold.source
    'density'
    """
    inputs = inputs_of(frame, columns, threads)
    return distances.find_threshold(inputs, options, distance_column=distance_column, plot=plot, force=force)


@takes(DistanceOptions, RowOptions)
def distance_matrix(junctions: pd.DataFrame | Sequence[str], *, threads: int | None = None, **options: Any) -> Floats:
    """Measure the distance between every two junctions of one length.

    `junctions` is a list of them, or a frame with the rows of one class. The result is a flat array in the order of
    SciPy's `pdist`, which `scipy.spatial.distance.squareform` turns into a square.

    >>> clonelink.distance_matrix(["TGTGCGAGAGATTGG", "TGTGCGAAAGACTGG"], normalize="none")
    array([2.])
    """
    return class_distances(junctions, options, threads)


@takes(LinkageOption, DistanceOptions, RowOptions)
def dendrogram(junctions: pd.DataFrame | Sequence[str], *, threads: int | None = None, **options: Any) -> Floats:
    """Cluster junctions of one length into a tree, as the hierarchical method does before it applies its threshold.

    `junctions` is as for `distance_matrix`, and copies of a junction add no weight. The result is SciPy's linkage
    matrix, which `scipy.cluster.hierarchy.dendrogram` draws. For a tree of descent, use `lineages` instead.

    >>> tree = clonelink.dendrogram(["TGTGCGAGAGATTGG", "TGTGCGAAAGACTGG", "TGTGCGAAAGATTGG"], linkage="average")
    """
    return class_dendrogram(junctions, options, threads)


@takes(SubjectOptions)
def read_repertoire(
    paths: FilePath | Sequence[FilePath] = (),
    *,
    sample_sheet: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Read one file or a list of files, in any format of docs/formats.md, into one frame.

    Every column holds text, and an empty value is "". The AIRR columns are added to those that the files have.
    Several files that do not name their subjects need `pool_subjects`, `subject_per_file` or a `sample_sheet`.

    >>> frame = clonelink.read_repertoire("repertoire.tsv")
    """
    return read_frame(paths, options, sample_sheet=sample_sheet, columns=columns, threads=threads)
