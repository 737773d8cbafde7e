"""Picks the column that names the subjects, in a table that has several which could."""

from collections.abc import Collection

import numpy as np

from clonelink.airr.columns import Columns
from clonelink.airr.layouts.advice import column_option
from clonelink.airr.layouts.roles import SUBJECT
from clonelink.airr.source import REPLACED, Source
from clonelink.arrays import Categories, Codes, count_distinct
from clonelink.errors import DataError, OptionError


def choose_subject_column(columns: Columns, *, pooled: bool) -> tuple[Columns, Collection[str]]:
    """Also returns the names of the columns that were taken. Stops if two columns group the rows differently."""
    taken: dict[str, None] = {}
    for source, span in list(columns.spans()):
        if not pooled:
            _refuse_pooling_sheet(columns, source, span)
        candidates = _candidates(columns, source, span)
        if not candidates:
            continue
        (first_name, first), *others = candidates.items()
        taken[first_name] = None
        subjects = first
        for name, other in others:
            if not pooled and _disagree(first.codes, other.codes, first_is_standard=first_name == "subject_id"):
                raise OptionError(
                    f"{source.name}: columns {first_name} and {name} disagree about which rows are of one subject; "
                    f"choose one with {column_option('subject_id', first_name)} or {column_option('subject_id', name)}"
                )
            if (merged := _merged(subjects, other)) is not subjects:
                subjects, taken[name] = merged, None
        if subjects is not first or first_name != (source.origin("subject_id") or first_name):
            columns = _with_subjects(columns, span, subjects)
    return columns, taken


def _refuse_pooling_sheet(columns: Columns, source: Source, span: slice) -> None:
    name = REPLACED + "subject_id"
    if source.has(name) and (count := np.count_nonzero(np.bincount(columns.label(name).codes[span])[1:])) > 1:
        raise DataError(
            f"{source.name}: its column {source.origin(name)} has {count:,} subjects, and the sample sheet would make "
            f"them one, {source.constants['subject_id']}; leave this file's subject empty in the sheet"
        )


def _candidates(columns: Columns, source: Source, span: slice) -> dict[str, Categories]:
    """The source's filled subject columns, by their own names."""
    is_ours = source.is_shard or "clone_note" in source.table.header
    is_settled = "subject_id" in source.constants or "subject_id" in source.renames
    is_settled |= is_ours and bool(columns.label("subject_id").codes[span].any())
    found: dict[str, Categories] = {}
    for name in ["subject_id", *([] if is_settled else SUBJECT.among(source.table.header))]:
        if name in columns.labels and (codes := columns.labels[name].codes[span]).any():
            found.setdefault(source.origin(name) or name, Categories(codes, columns.labels[name].values))
    return found


def _disagree(first: Codes, other: Codes, *, first_is_standard: bool) -> bool:
    """The names may differ, as P1 and "Patient 1" do. And subject_id may tell more rows apart, which pools no one."""
    both = (first > 0) & (other > 0)
    pairs = count_distinct(first[both], other[both])
    return pairs > count_distinct(first[both]) or (not first_is_standard and pairs > count_distinct(other[both]))


def _merged(first: Categories, other: Categories) -> Categories:
    """Two joined tables can each have had their own name for the column. It then fills the other's gaps."""
    gaps = (first.codes == 0) & (other.codes > 0)
    if not gaps.any():
        return first
    known = {value: code for code, value in enumerate(first.values)}
    recoded = np.array([known.setdefault(value, len(known)) for value in other.values], np.int32)[other.codes]
    if ((first.codes != recoded) & (first.codes > 0) & (recoded > 0)).any():  # other names for the same people
        return first
    return Categories(np.where(gaps, recoded, first.codes), list(known))


def _with_subjects(columns: Columns, span: slice, subjects: Categories) -> Columns:
    old = columns.label("subject_id")
    known = {value: code for code, value in enumerate(old.values)}
    codes, where = old.codes.copy(), np.zeros(columns.rows, bool)
    codes[span] = np.array([known.setdefault(value, len(known)) for value in subjects.values], np.int32)[subjects.codes]
    where[span] = True
    return columns.with_filled("subject_id", Categories(codes, list(known)), where)
