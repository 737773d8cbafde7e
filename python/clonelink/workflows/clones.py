"""Groups a repertoire into clones, or fits the model for that, and writes whichever files were asked for."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.airr.writer import write_rows
from clonelink.clones.likelihood.method import Likelihood, remarks_on
from clonelink.clones.pipeline import Grouping, group
from clonelink.clones.settings import Settings
from clonelink.clones.space import JunctionSpace
from clonelink.describe.options import StudyOptions
from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.repertoire.notes import as_column, as_listed
from clonelink.runs.ids import MATCHING_NEEDS, EarlierRun
from clonelink.runs.record import RunRecord, count_rows
from clonelink.runs.shard_files import stamp_for_shard
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json, write_table

logger = logging.getLogger(__name__)

# The kinds of result that other commands write too.
GROUPED_ROWS, FAILED_ROWS, RUN_SUMMARY = "rows with their clones", "rows without a clone", "the summary of a run"
DESCRIBING_FILES = ("report", "clone_table", "cell_table", "tables", "plots")


def group_clones(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: Path | None = None,
    failed: Path | None = None,
    summary: FilePath | None = None,
    keep_ids: "FilesOrFrame | None" = None,
    id_changes: FilePath | None = None,
    force: bool = False,
) -> Grouping:
    """The paths of the DESCRIBING_FILES come with the `options`."""
    settings = Settings.from_keywords(options)
    method = settings.method
    if id_changes and keep_ids is None:
        raise OptionError("--id-changes compares with an earlier output; name it with --keep-ids")
    earlier = None if keep_ids is None else Inputs.of(keep_ids, columns=inputs.renames, threads=inputs.threads)
    read = [*inputs.paths(), *method.paths(), *(earlier.paths() if earlier else ())]
    with Outputs("clones", read, force=force) as outputs:
        extras = None
        if any(map(options.get, DESCRIBING_FILES)):
            from clonelink.workflows.clone_files import CloneFiles  # noqa: PLC0415 (a plain run starts faster without)

            extras = CloneFiles(outputs, options, method.name)
        elif StudyOptions.pick(options) != StudyOptions():
            raise OptionError("--by and --depth need --report or --tables; to keep clones apart, use --group-by")
        rows_file, failed_file = outputs.optional(output, GROUPED_ROWS), outputs.optional(failed, FAILED_ROWS)
        summary_file = outputs.optional(summary, RUN_SUMMARY)
        changes_file = outputs.optional(id_changes, "changes of ids")
        kept = earlier and EarlierRun(earlier, settings.chains)
        needs = method.needs(settings.chains) | (MATCHING_NEEDS if kept else Needs())
        needs |= extras.needs(settings.chains) if extras else Needs()
        chains = inputs.with_genes(options).read(settings.chains, needs, writes_rows=bool(output))
        chains.require_members()
        grouping = group(chains, method, inputs.threads)
        if kept:
            grouping, changes = kept.renumber(grouping)
            if changes_file:
                write_table(changes_file, changes)
        if grouping.clusters.message:
            logger.info(grouping.clusters.message)

        if rows_file:
            files = [rows_file, failed_file] if failed_file else [rows_file]
            routes = (grouping.clone_ids == 0).astype(np.int32) if failed_file else None
            columns = stamp_for_shard(grouping) | grouping.columns()
            write_rows(chains.repertoire.sources, columns, files, inputs.threads, routes=routes)
        if summary_file:
            write_json(summary_file, RunRecord.of(grouping).as_summary())
        if extras:
            extras.write_grouping(grouping)
    _tell_counts(grouping)
    return grouping


def fit_model(inputs: Inputs, options: Mapping[str, Any], *, output: Path, force: bool = False) -> None:
    settings = Settings.from_keywords({**options, "method": Likelihood.name})
    method = settings.method
    assert isinstance(method, Likelihood)
    with Outputs("fit", [*inputs.paths(), *method.paths()], force=force) as outputs:
        model_file = outputs.create(output, "a model")
        chains = inputs.with_genes(options).read(settings.chains, method.needs(settings.chains))
        chains.require_members()
        model = method.fit(JunctionSpace(chains, method.distances, inputs.threads))
        model_file.write(model.as_text())
    logger.info("\n".join([f"Fitted to {len(chains.members):,} rows", *remarks_on(model, chains.options)]))


def _tell_counts(grouping: Grouping) -> None:
    counts, cells = count_rows(grouping.clone_ids, as_column(grouping.notes)), grouping.chains.cells
    logger.info(f"{counts['assigned']:,} of {counts['rows']:,} rows in {counts['clones']:,} clones")
    if cells:
        without = f"; cells without one: {as_listed(cells.unassigned)}" if cells.unassigned else ""
        logger.info(f"{cells.count - sum(cells.unassigned.values()):,} of {cells.count:,} cells have a clone{without}")
    if counts["unassigned"]:
        logger.info(f"{'Rows without' if cells else 'Without'} a clone: {as_listed(counts['unassigned'])}")
