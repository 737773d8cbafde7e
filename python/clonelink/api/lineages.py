"""`clonelink lineages` as a call."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from clonelink.ancestry.options import LineageOptions
from clonelink.api.keywords import takes
from clonelink.options import FilePath
from clonelink.workflows.library.lineages import Lineages, lineage_frames

__all__ = ["lineages"]


@takes(LineageOptions)
def lineages(
    clones: FilePath | Sequence[FilePath] | pd.DataFrame = (),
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
    `lineages`, `nodes` and `genotype`, which are the files of those names in docs/lineages.md. Its `trees` is a dict
    from each clone's id, as text, to its tree in Newick format.

    - `output`: a folder in which to write the command's files too.
    - `report`: a file for a page with the trees.
    - `plots`: a folder for a picture of each drawn tree. `plot_format` is "svg", "png" or "pdf".

    >>> found = clonelink.lineages(clones, top=3, report="trees.html")
    >>> ancestors = found.lineages[["clone_id", "naive_junction_aa"]]
    """
    files = {"output": output, "report": report, "plots": plots, "plot_format": plot_format, "force": force}
    return lineage_frames(clones, options, files, sample_sheet=sample_sheet, columns=columns, threads=threads)
