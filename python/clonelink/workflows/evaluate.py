"""Scores any tool's clones."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from clonelink import __version__
from clonelink.airr.columns import Columns, Needs
from clonelink.airr.reader import read_sources
from clonelink.airr.source import Source
from clonelink.arrays import Mask
from clonelink.evaluation.judgement import Evaluation, clones_by_sequence_id, evaluate_rows, needs_for_truth, score_text
from clonelink.evaluation.options import TRUTH_COLUMN, EvaluateOptions
from clonelink.options import FilePath
from clonelink.repertoire.inputs import Inputs
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json, write_table

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)
_TOTALS = ("total", "totals", "grand total", "sum")


def evaluate_table(
    grouped: "FilePath | pd.DataFrame",
    options: Mapping[str, Any],
    *,
    truth: "FilePath | pd.DataFrame | None" = None,
    threads: int | None = None,
    summary: Path | None = None,
    by_length: Path | None = None,
    force: bool = False,
) -> Evaluation:
    """With `truth`, the rows are that table's, and `grouped` only gives their clones."""
    checked = EvaluateOptions.pick(options)
    renames = {"subject_id": checked.subject_column} if checked.subject_column else {}
    scored = Inputs.of(grouped if truth is None else truth, columns=renames, threads=threads)
    ids = None if truth is None else Inputs.of(grouped)
    with Outputs("evaluate", [*scored.paths(), *(ids.paths() if ids else ())], force=force) as outputs:
        summary_file = outputs.optional(summary, "scores")
        lengths_file = outputs.optional(by_length, "scores by length")
        evaluation = _evaluate(scored, ids, checked)
        records = evaluation.length_records()
        if summary_file:
            content = {"schema_version": 1, "version": __version__, **evaluation.as_dict(), "by_length": records}
            write_json(summary_file, content)
        if lengths_file:
            write_table(lengths_file, {name: [score_text(record[name]) for record in records] for name in records[0]})
    return evaluation


def _evaluate(scored: Inputs, ids: Inputs | None, options: EvaluateOptions) -> Evaluation:
    clone_column, truth_column = options.clone_column, options.truth_column
    needs = needs_for_truth(truth_column) | Needs(required=(clone_column,), keys=(clone_column,))
    if ids is None:
        columns, is_data = _read(scored.open(needs.required), needs, scored.threads)
        return evaluate_rows(columns, columns.keys[clone_column], is_data, options)
    truth_column = truth_column or TRUTH_COLUMN
    sources = [*scored.open(("sequence_id", truth_column)), *ids.open(("sequence_id", clone_column))]
    columns, is_data = _read(sources, needs | Needs(keys=("sequence_id",)), scored.threads)
    from_truth, from_tool = (is_data & (columns.files.codes == file) for file in (1, 2))
    clones = clones_by_sequence_id(columns, clone_column, from_truth, from_tool)
    return evaluate_rows(columns, clones, from_truth, replace(options, truth_column=truth_column))


def _read(sources: Sequence[Source], needs: Needs, threads: int) -> tuple[Columns, Mask]:
    """With the rows that are data. A spreadsheet may end in a row of totals, which says so in its first cell."""
    firsts = tuple(source.table.header[0] for source in sources)
    columns = read_sources(sources, needs | Needs(texts=firsts), threads)
    is_data = np.ones(columns.rows, bool)
    for first, (source, span) in zip(firsts, columns.spans(), strict=True):
        cell = columns.texts[first][span.stop - 1].as_py() if source.rows and source.has(first) else None
        if cell and cell.strip(" :").lower() in _TOTALS:
            logger.warning(f"{source.name}: the last row, {cell!r}, is taken for a spreadsheet's sums and not scored")
            is_data[span.stop - 1] = False
    return columns, is_data
