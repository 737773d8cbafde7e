"""From any tool's table to scores: which rows count, what is true, and what a clone id means."""

import logging
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from clonelink import _core
from clonelink.airr.columns import Columns, Needs
from clonelink.arrays import Codes, Mask, distinct_in_each, group_numbers, rows_where
from clonelink.errors import DataError, OptionError
from clonelink.evaluation.options import TRUTH_COLUMN, EvaluateOptions
from clonelink.evaluation.scores import Scorer, Scores
from clonelink.germline.calls import locus_number
from clonelink.progress import step
from clonelink.repertoire.chains import BASES

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation(Scores):
    """The scores of all rows, as attributes, and `by_length`."""

    unassigned: int  # rows with no clone id, each scored as a clone of its own
    left_out: int  # light chains, and rows with no known truth
    lengths: dict[int, Scores] = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "lengths"}

    def as_text(self) -> str:
        """One name and value a line."""
        return "".join(f"{name}\t{score_text(value)}\n" for name, value in self.as_dict().items() if value is not None)

    def length_records(self) -> list[dict[str, Any]]:
        return [{"junction_length": length, **scores.as_dict()} for length, scores in self.lengths.items()]

    @property
    def by_length(self) -> "pd.DataFrame":
        import pandas as pd  # noqa: PLC0415 (the command needs no frame)

        return pd.DataFrame(self.length_records())


def score_text(value: float | None) -> str:
    return "" if value is None else f"{value:.8f}" if isinstance(value, float) else str(value)


def needs_for_truth(truth_column: str | None) -> Needs:
    """A truth column that the user names must exist."""
    labels = ("subject_id", "locus", "junction_length")
    required = (truth_column,) if truth_column else ()
    return Needs(required=required, labels=labels, keys=(truth_column or TRUTH_COLUMN,), texts=("junction",))


def known_rows(repertoire: Columns, truth_column: str | None, among: Mask) -> tuple[Codes, Scorer]:
    """The rows that can be scored, and their scorer."""
    locus = repertoire.label("locus")
    light = locus.where(lambda name: locus_number(name) > 1)
    scored = among & ~light if (among & ~light).any() else among
    subjects = repertoire.label("subject_id").codes
    truth = repertoire.keys.get(truth_column or TRUTH_COLUMN)
    if truth is not None and truth[scored].any():
        rows = rows_where(scored & (truth > 0))
        truth = group_numbers(subjects[rows], truth[rows])
    else:
        rows, truth = rows_where(scored & (subjects > 0)), None
        if truth_column or len(rows) == 0 or subjects[rows].min() == subjects[rows].max():
            cause = f"{truth_column} is empty" if truth_column else f"neither {TRUTH_COLUMN} nor two subjects"
            raise DataError(f"{repertoire.name}: nothing to score against: {cause}")
    return rows, Scorer(_junction_lengths(repertoire)[rows], subjects[rows], truth)


@step("Score the clones")
def evaluate_rows(repertoire: Columns, clones: Codes, among: Mask, options: EvaluateOptions) -> Evaluation:
    """Score the rows in `among`. `clones` is 0 for a row with no id."""
    rows, scorer = known_rows(repertoire, options.truth_column, among)
    unassigned = int(np.count_nonzero(clones[rows] == 0))
    if unassigned == len(rows):
        raise DataError(f"{repertoire.name}: no row that can be scored has a clone id")
    clones = alone_if_unassigned(clones[rows])
    if options.id_scope == "subject":
        clones = group_numbers(scorer.subjects, clones)
    elif options.id_scope == "auto" and _ids_restart(clones, scorer):
        raise OptionError(
            f"{repertoire.name}: most clone ids that two subjects share stand for junctions of different lengths, "
            "as if each subject was numbered on its own; say which with --id-scope subject or --id-scope all"
        )
    within_lengths, by_length = scorer.score(clones)
    overall = within_lengths if options.same_length else scorer.score_all_pairs(clones)
    if scorer.truth is None and not overall.cross_subject_row_share:
        logger.warning("No clone spans subjects. That measures nothing unless the subjects were pooled for grouping.")
    left_out = int(among.sum()) - len(rows)
    return Evaluation(**overall.as_dict(), unassigned=unassigned, left_out=left_out, lengths=by_length)


def clones_by_sequence_id(repertoire: Columns, clone_column: str, from_truth: Mask, from_tool: Mask) -> Codes:
    """For each row of the truth's table, the clone that the other table gives its sequence_id."""
    ids = repertoire.keys["sequence_id"]
    for rows in (rows_where(from_truth), rows_where(from_tool)):
        faulty = (ids[rows] == 0) | (np.bincount(ids[rows])[ids[rows]] > 1)
        if faulty.any():
            place = f"{repertoire.files[rows[0]]}, row {faulty.argmax() + 1}"
            raise DataError(f"{place}: sequence_id is empty or repeated, so the rows cannot be matched with the truth")
    clone_of_id = np.zeros(ids.max() + 1, np.int32)
    clone_of_id[ids[from_tool]] = repertoire.keys[clone_column][from_tool]
    unknown = from_tool & (np.bincount(ids[from_truth], minlength=len(clone_of_id))[ids] == 0)
    if unknown.any():
        first = int(unknown.argmax())
        place = f"{repertoire.files[first]}, row {np.count_nonzero(from_tool[: first + 1])}"
        raise DataError(f"{place}: the truth has no row with this sequence_id ({unknown.sum():,} such rows)")
    return clone_of_id[ids]


def alone_if_unassigned(clones: Codes) -> Codes:
    return np.where(clones > 0, clones, clones.max() + np.cumsum(clones == 0, dtype=np.int32))


def _junction_lengths(repertoire: Columns) -> Codes:
    """0 where the table does not say."""
    if "junction" in repertoire.texts:
        return _core.clones.inspect(repertoire.texts["junction"], BASES, threads=1)[0]
    stated = repertoire.label("junction_length")
    digits = [value.removesuffix(".0") for value in stated.values]
    return np.array([int(text) if text.isdecimal() and len(text) < 9 else 0 for text in digits], np.int32)[stated.codes]


def _ids_restart(clones: Codes, scorer: Scorer) -> bool:
    def spanning(column: Codes) -> Mask:
        return distinct_in_each(clones, column) > 1

    shared = spanning(scorer.subjects)
    return bool(shared.any() and spanning(scorer.lengths)[shared].mean() > 0.5)
