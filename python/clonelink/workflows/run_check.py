"""Decides whether a stored record, or some options, may be named as what made a table's clones.

A methods paragraph goes into a paper, so it is never written on trust. A record must have the table's own partition.
Options are put to the test: the rows are grouped again with them, and must fall into the same clones.
"""

from dataclasses import replace

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Groups, ids_by_appearance
from clonelink.clones.hierarchical import Hierarchical
from clonelink.clones.method import Method
from clonelink.clones.pipeline import group
from clonelink.clones.space import JunctionSpace
from clonelink.describe.abundance import Census
from clonelink.errors import DataError
from clonelink.repertoire.given_clones import read_ids
from clonelink.runs.known import Run
from clonelink.runs.record import RunRecord, partition_digest

RECORD_NEEDS = Needs(texts=("heavy_clone_id",))
_WAY_OUT = "to describe the clones without naming a method, leave out"


class NotThisRunError(DataError):
    """The record or the options did not make these clones."""


def check_options(census: Census, method: Method, threads: int) -> Run:
    chains = census.chains
    chains.require_members()
    grouping = group(chains, method, threads)
    if partition_digest(grouping.clone_ids) != partition_digest(census.row_ids):
        counts = RunRecord.of(grouping).counts
        raise NotThisRunError(
            f"{chains.repertoire.name}: clone_id is not the whole result of a run with these options, which put "
            f"{counts['assigned']:,} rows in {counts['clones']:,} clones; the table has "
            f"{np.count_nonzero(census.row_ids):,} in {len(census.ids):,}. Give that run's summary with --run or, "
            f"{_WAY_OUT} the method's options"
        )
    return Run.of(grouping, "The rows were grouped again with the options given, and fell into exactly these clones.")


def check_record(census: Census, record: RunRecord, name: str, threads: int) -> Run | None:
    """None if the record fits but does not know its method, as that of `merge` may not."""
    check = _compare(census, record, name, threads)
    if record.settings is None:
        return None
    chains, distances = census.chains, record.settings.method.distances
    has_its_costs = all(path.exists() for path in distances.paths())
    space = JunctionSpace(chains, distances, threads) if has_its_costs else None
    heavy_ids: Groups | None = census.row_ids
    if "heavy_clones" in record.counts:
        column = chains.repertoire.texts.get("heavy_clone_id")
        heavy_ids = None if column is None else read_ids(column).ids
    # The first release may have grouped other rows than today's rules would.
    is_on_these_rows = np.array_equal(chains.members, census.rows) and not _was_blind_to_subjects(census, record)
    return Run(record, space, heavy_ids if is_on_these_rows else None, check)


def _compare(census: Census, record: RunRecord, name: str, threads: int) -> str:
    """How the record is known to fit. Raises if it does not."""
    mismatch = f"{name} is not the summary of the run that made {census.chains.repertoire.name}"
    has_fingerprint = record.partition == partition_digest(census.row_ids)
    counts = {"assigned": np.count_nonzero(census.row_ids), "clones": len(census.ids)}  # a damaged summary's may differ
    if not has_fingerprint:
        counts |= {"singletons": np.count_nonzero(census.sizes == 1), "largest_clone": census.sizes.max()}
    for key, count in counts.items():
        if record.counts.get(key, count) != count:
            raise NotThisRunError(
                f"{mismatch}: its {key} is {record.counts[key]}, and the table's {count}; {_WAY_OUT} --run"
            )
    if has_fingerprint:
        return "The method is taken from the run's summary, which holds a fingerprint of exactly these clones."
    # The rows may have been sorted since, or those without a clone removed. The first release stored no fingerprint,
    # and only its plainest runs can be repeated today.
    settings = record.settings
    is_repeatable = settings is not None and all(path.exists() for path in settings.method.paths())
    if settings and record.partition is None:
        is_plain = settings.method.name != "likelihood" and not census.in_cell.any()
        is_repeatable &= is_plain and not _was_blind_to_subjects(census, record)
    if not (settings and is_repeatable):
        if settings and record.partition:
            raise NotThisRunError(
                f"{name}: cannot be checked without the files that its options name; {_WAY_OUT} --run"
            )
        return "The method is taken from the run's summary, whose counts of rows and clones are those of this table."
    method = settings.method
    if isinstance(method, Hierarchical) and record.basis.threshold is not None:
        method = replace(method, threshold=float(record.basis.threshold))
    again = group(census.chains, method, threads).clone_ids
    in_both = (again > 0) & (census.row_ids > 0)
    if (ids_by_appearance(again * in_both) != ids_by_appearance(census.row_ids * in_both)).any():
        raise NotThisRunError(f"{mismatch}: its options group the rows in another way; {_WAY_OUT} --run")
    return (
        "The method is taken from the run's summary. Grouped again with its options, the rows fell into these clones."
    )


def _was_blind_to_subjects(census: Census, record: RunRecord) -> bool:
    """The first release knew fewer names for the subject column, and pooled the subjects of any other."""
    return bool(record.counts.get("subjects") == 1 and np.ptp(census.chains.subjects[census.rows]) > 0)
