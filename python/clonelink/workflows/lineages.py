"""Builds the lineages of a table of clones, and writes whichever files were asked for."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.writer import write_rows
from clonelink.ancestry import airr
from clonelink.ancestry.build import OWN_COLUMNS, Batch, Builder
from clonelink.ancestry.descendants import find_descendants, needs_for_descendants
from clonelink.ancestry.options import MOST_DRAWN, MOST_FASTA_FILES, LineageOptions
from clonelink.ancestry.plan import Reason, make_plan
from clonelink.ancestry.reruns import as_before
from clonelink.ancestry.rows import RowResults
from clonelink.ancestry.trees import trees_of
from clonelink.arrays import Mask
from clonelink.options import FilePath
from clonelink.progress import step
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_table

_KIND = "lineages"


def build_lineages(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: FilePath | None = None,
    report: FilePath | None = None,
    plots: FilePath | None = None,
    plot_format: str = "svg",
    force: bool = False,
    keep: Callable[[Batch], object] | None = None,
) -> RowResults:
    """`keep` is shown each batch of clones, which is dropped afterwards."""
    chosen = LineageOptions.pick(options)
    with Outputs("lineages", [*inputs.paths(), *chosen.paths()], force=force) as outputs:
        folder = _Folder(outputs, Path(output)) if output else None
        figures = None
        if report or plots:
            from clonelink.pages.lineages.page import LineageFiles  # noqa: PLC0415 (a plain run needs no Matplotlib)

            figures = LineageFiles(outputs, report=report, plots=plots, plot_format=plot_format)

        scope = {name: getattr(chosen, name) for name in ("pool_subjects", "subject_per_file", "group_by")}
        chains = inputs.read(ChainOptions(**scope), needs_for_descendants(chosen), writes_rows=True, view=as_before)
        descendants = find_descendants(chains, chosen, inputs.threads)
        builder = Builder(descendants, make_plan(descendants, chosen), chosen, inputs.threads)
        in_fasta, drawn = (_largest(builder, chosen, most) for most in (MOST_FASTA_FILES, MOST_DRAWN))
        batches = builder.batches()
        with step("Build, write and draw the trees"):
            for batch in folder.written(builder, batches, in_fasta) if folder else batches:
                if figures:
                    for tree in trees_of(builder, batch, drawn):
                        figures.add(builder, tree, chosen.colour_by)
                if keep:
                    keep(batch)

        results = RowResults(builder)
        results.warn()
        if folder:
            folder.finish(results, inputs.threads)
        if figures:
            figures.write(results)
    results.tell()
    return results


def _largest(builder: Builder, options: LineageOptions, most: int) -> Mask:
    """The clones with a tree or, if the user chose none, so many of the largest."""
    has_tree: Mask = builder.plan.reasons == Reason.NONE
    ranks = builder.plan.ranks
    if options.chooses_clones or np.count_nonzero(has_tree) <= most:
        return has_tree
    has_tree &= ranks <= np.sort(ranks[has_tree])[most - 1]
    return has_tree


class _Folder:
    def __init__(self, outputs: Outputs, path: Path) -> None:
        self._outputs, self._path = outputs, outputs.folder(path, _KIND)
        outputs.folder(path / "fasta", _KIND)
        self._rows, self._lineages, self._nodes, self._trees, clones = (
            outputs.create(path / name, _KIND)
            for name in ("rows.tsv", "lineages.tsv", "nodes.tsv", "trees.nwk", "clones.json")
        )
        self._genotype, self._genes = (outputs.create(path / f"genotype.{kind}", _KIND) for kind in ("tsv", "fasta"))
        self._clones = airr.ClonesFile(clones)
        self._is_empty = True

    def written(self, builder: Builder, batches: Iterator[Batch], in_fasta: Mask) -> Iterator[Batch]:
        """The same batches, each once it is in the files. It is written while the kernel builds the next."""
        with ThreadPoolExecutor(1) as writer:
            batch = next(batches, None)
            while batch:
                writing = writer.submit(self._add, builder, batch)
                # Files are made on this thread: one that another made during Ctrl-C's clean-up would stay behind.
                for tree in trees_of(builder, batch, in_fasta):
                    self._outputs.write(self._path / "fasta" / f"{tree.label}.fasta", _KIND, tree.as_fasta())
                following = next(batches, None)
                writing.result()
                yield batch
                batch = following

    def _add(self, builder: Builder, batch: Batch) -> None:
        write_table(self._lineages, batch.lineages, header=self._is_empty, unguarded=OWN_COLUMNS)
        write_table(self._nodes, batch.nodes, header=self._is_empty, unguarded=OWN_COLUMNS)
        self._is_empty = False
        self._trees.write("".join(f"{text}\n" for text in batch.newick))
        self._clones.add(builder.descendants, batch)

    def finish(self, results: RowResults, threads: int) -> None:
        """Programs that build trees refuse a row without a clone, so those have a file of their own."""
        self._clones.finish()
        write_table(self._genotype, results.genotypes.columns())
        self._genes.write(results.genotypes.as_fasta())
        without_clone = results.reasons == Reason.NO_CLONE
        files = [
            self._rows,
            *([self._outputs.create(self._path / "no_clone.tsv", _KIND)] if without_clone.any() else []),
        ]
        write_rows(results.sources, results.columns(), files, threads, routes=without_clone.astype(np.int32))
        if (~without_clone & ~results.of_first_chain).any():  # for programs that know only one chain in a clone
            heavy = self._outputs.create(self._path / "rows_heavy.tsv", _KIND)
            write_rows(
                results.sources, results.columns(), [heavy], threads, routes=results.of_first_chain - np.int32(1)
            )
