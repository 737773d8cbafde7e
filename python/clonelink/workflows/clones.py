"""Groups a repertoire into clones, and writes whichever files were asked for."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.airr.writer import write_rows
from clonelink.clones.pipeline import Grouping, group
from clonelink.clones.settings import Settings
from clonelink.describe.options import StudyOptions
from clonelink.errors import OptionError
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.runs.record import RunRecord
from clonelink.runs.shards import stamp_for_shard
from clonelink.tables.input_file import FilePath
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json
from clonelink.workflows import earlier
from clonelink.workflows.kept_ids import IdKeeper

logger = logging.getLogger(__name__)


def group_clones(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    output: Path | None = None,
    failed: Path | None = None,
    summary: FilePath | None = None,
    report: FilePath | None = None,
    clone_table: FilePath | None = None,
    cell_table: FilePath | None = None,
    tables: FilePath | None = None,
    keep_ids: "FilesOrFrame | None" = None,
    id_changes: FilePath | None = None,
    plots: FilePath | None = None,
    plot_format: str = "svg",
    force: bool = False,
) -> Grouping:
    settings = Settings.from_keywords(options)
    method = settings.method
    described = {"report": report, "clone_table": clone_table, "cell_table": cell_table, "tables": tables}
    kept = IdKeeper(keep_ids, id_changes, inputs)
    with Outputs([*inputs.paths(), *method.paths(), *kept.paths()], force=force) as outputs:
        extras = None
        if plots or any(described.values()):
            from clonelink.workflows.clone_files import CloneFiles  # noqa: PLC0415 (a plain run starts faster without)

            extras = CloneFiles(outputs, options, **described, plots=plots, plot_format=plot_format, method=method.name)
        elif StudyOptions.pick(options) != StudyOptions():
            raise OptionError("--by and --depth need --report or --tables; to keep clones apart, use --group-by")
        rows_file = outputs.create(output, earlier.ROWS) if output else None
        failed_file = outputs.create(failed, earlier.ROWS) if failed else None
        summary_file = outputs.create(Path(summary)) if summary else None

        needs = method.needs(settings.chains) | kept.prepare(outputs, settings.chains)
        needs |= extras.needs(settings.chains) if extras else Needs()
        chains = inputs.read(settings.chains, needs, writes_rows=bool(output))
        chains.require_members()
        grouping = kept.renumber(group(chains, method, inputs.threads))
        if grouping.basis.evidence:
            logger.info(grouping.basis.evidence.describe())

        if rows_file:
            files = [rows_file, failed_file] if failed_file else [rows_file]
            routes = (grouping.clone_ids == 0).astype(np.int32) if failed_file else None
            write_rows(
                chains.repertoire.sources,
                stamp_for_shard(grouping) | grouping.columns(),
                files,
                inputs.threads,
                routes=routes,
            )
        if summary_file:
            write_json(summary_file, RunRecord.of(grouping).as_summary())
        if extras:
            extras.write_grouping(grouping)
    return grouping
