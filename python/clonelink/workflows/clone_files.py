"""The files that describe clones: the tables, the plots and the report."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Floats
from clonelink.clones.pipeline import Grouping
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.rules import Threshold
from clonelink.describe.abundance import Census
from clonelink.describe.cell_table import CELL_TABLE_NEEDS, CellCensus
from clonelink.describe.clone_table import CLONE_TABLE_NEEDS, CloneTable
from clonelink.describe.options import StudyOptions
from clonelink.describe.study import TABLES, Study, study_needs
from clonelink.errors import OptionError
from clonelink.germline.options import GermlineOptions
from clonelink.options import FilePath
from clonelink.progress import step
from clonelink.repertoire.notes import as_column
from clonelink.repertoire.options import ChainOptions
from clonelink.runs.known import Run
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_table

PLOTS = ("distances", "clone_sizes", "rank_abundance", "diversity", "shared_clones")
_PLOT, _TABLE = "a plot of clones", "a table of a study"


class CloneFiles:
    """Made before the grouping, so that a wrong path fails at once."""

    def __init__(self, outputs: Outputs, options: Mapping[str, Any], method: str | None) -> None:
        """The `options` have the paths."""
        plots, tables, plot_format = options.get("plots"), options.get("tables"), options.get("plot_format", "svg")
        if plot_format not in ("svg", "png"):
            raise OptionError(f"plot_format must be svg or png, not {plot_format!r}")
        self._plot_format = plot_format
        self._options, self._genes = StudyOptions.pick(options), GermlineOptions.pick(options)
        self._plots, self._tables = {}, {}
        if plots:
            folder, names = outputs.folder(plots, _PLOT), (*PLOTS, "evidence") if method == "likelihood" else PLOTS
            self._plots = {name: outputs.create(folder / f"{name}.{plot_format}", _PLOT) for name in names}
        if tables:
            folder = outputs.folder(tables, _TABLE)
            self._tables = {name: outputs.create(folder / f"{name}.tsv", _TABLE) for name in TABLES}
        self._report = outputs.optional(options.get("report"), "a report on clones")
        self._clone_table = outputs.optional(options.get("clone_table"), "a table of clones")
        self._cell_table = outputs.optional(options.get("cell_table"), "a table of cells")

    def needs(self, chains: ChainOptions) -> Needs:
        needs = study_needs(chains, self._options, self._genes.germlines)
        needs |= CLONE_TABLE_NEEDS if self._clone_table else Needs()
        return needs | (CELL_TABLE_NEEDS if self._cell_table else Needs())

    def write_grouping(self, grouping: Grouping) -> None:
        census = Census(grouping.chains, grouping.clone_ids)
        self.write(census, as_column(grouping.notes), Run.of(grouping), grouping.space.threads)

    def write(self, census: Census, notes: Categories, run: Run | None, threads: int) -> None:
        """`notes` has each row's clone_note. Without a `run`, the method that made the clones is unknown."""
        study = Study(census, self._options, self._genes, threads)
        with step("Write the tables"):
            if self._clone_table:
                for number, part in enumerate(CloneTable(study, census.ranking).parts()):
                    write_table(self._clone_table, part, header=number == 0)
            if self._cell_table:
                write_table(self._cell_table, CellCensus(census, notes).table(study))
            for name, file in self._tables.items():
                write_table(file, study.table(name))
        if self._report or self._plots:
            from clonelink.pages.clones.page import Findings  # noqa: PLC0415 (Matplotlib is slow to import)

            with step("Draw the report and its plots"):
                findings = Findings(study, notes, run)
                for name, file in self._plots.items():
                    file.write(findings.plot(name, self._plot_format))
                if self._report:
                    self._report.write(findings.page())


def threshold_plotter(outputs: Outputs, path: FilePath | None) -> Callable[[Floats, Threshold, JunctionSpace], None]:
    """Claims the file now. The result draws the nearest distances into it."""
    if path is None:
        return lambda *_: None
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in ("svg", "png", "pdf"):
        raise OptionError(f"{path}: the name of a plot must end in .svg, .png or .pdf")
    file = outputs.create(path, "a plot of the threshold")
    from clonelink.pages.clones.plots import plot_distances  # noqa: PLC0415 (Matplotlib is slow to import)
    from clonelink.pages.figures import figure_bytes  # noqa: PLC0415

    return lambda *found: file.write(figure_bytes(plot_distances(*found), file_format))
