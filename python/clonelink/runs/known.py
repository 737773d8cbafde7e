"""The run that made some clones, as far as a report may speak of it.

A methods paragraph goes into a paper, so it is never written on trust. A record must have the table's own fingerprint.
Options are put to the test: the rows are grouped again with them, and must fall into the same clones.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Groups, rows_where
from clonelink.clones.method import Method
from clonelink.clones.pipeline import Grouping, group
from clonelink.clones.settings import Settings
from clonelink.clones.space import JunctionSpace
from clonelink.errors import DataError
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.given_clones import read_ids
from clonelink.runs.record import RunRecord, fingerprint_of

RECORD_NEEDS = Needs(texts=("heavy_clone_id",))
_WAY_OUT = "to describe the clones without naming a method, leave out"


class NotThisRunError(DataError):
    """The record or the options did not make these clones."""


@dataclass(frozen=True)
class Run:
    """Only the grouping itself makes one, or a check that a record or some options fit the clones."""

    record: RunRecord
    space: JunctionSpace | None  # None if its distances cannot be measured again
    heavy_ids: Groups | None  # each row's clone before light chains split it; None if that is not known
    check: str = ""  # how we know that this run made these clones, for the reader of a later report

    @classmethod
    def of(cls, grouping: Grouping, check: str = "") -> Self:
        heavy_ids = grouping.clone_ids if grouping.heavy_clone_ids is None else grouping.heavy_clone_ids
        return cls(RunRecord.of(grouping), grouping.space, heavy_ids, check)

    @property
    def settings(self) -> Settings:
        assert self.record.settings
        return self.record.settings

    @property
    def is_of_first_release(self) -> bool:
        """Its rules differed from today's in places, so today's words would not be true of it."""
        return self.record.version == "0.1.0"


def check_options(chains: Chains, ids: Groups, method: Method[Any], threads: int) -> Run:
    """`ids` has each row's clone in the table."""
    chains.require_members()
    run = Run.of(
        group(chains, method, threads),
        "The rows were grouped again with the options given, and fell into exactly these clones.",
    )
    if run.record.partition != fingerprint_of(chains, ids):
        raise NotThisRunError(
            f"{chains.repertoire.name}: clone_id is not the whole result of a run with these options, which put "
            f"{run.record.counts['assigned']:,} rows in {run.record.counts['clones']:,} clones. Give that run's "
            f"summary with --run or, {_WAY_OUT} the method's options"
        )
    return run


def check_record(chains: Chains, ids: Groups, record: RunRecord, name: str, threads: int) -> Run | None:
    """None if the record fits but does not know its method."""
    mismatch = f"{name} is not the summary of the run that made {chains.repertoire.name}"
    rows = rows_where((ids > 0) & chains.is_leading)
    sizes = np.unique(ids[rows], return_counts=True)[1]
    counts = {
        "assigned": np.count_nonzero(ids),
        "clones": len(sizes),
        "singletons": (sizes == 1).sum(),
        "largest_clone": sizes.max(),
    }
    for key, count in counts.items():
        if record.counts.get(key, count) != count:
            raise NotThisRunError(
                f"{mismatch}: its {key} is {record.counts[key]}, and the table's {count}; {_WAY_OUT} --run"
            )
    if record.settings is None:
        return None
    if record.has_fingerprint and record.partition != fingerprint_of(chains, ids):
        raise NotThisRunError(f"{mismatch}: its clones hold other junctions; {_WAY_OUT} --run")
    distances = record.settings.method.distances
    space = JunctionSpace(chains, distances, threads) if all(path.exists() for path in distances.paths()) else None
    heavy_ids: Groups | None = ids
    if "heavy_clones" in record.counts:
        column = chains.repertoire.texts.get("heavy_clone_id")
        heavy_ids = None if column is None else read_ids(column).ids
    # The first release may have grouped other rows than today's rules would, or not have seen their subjects.
    saw_subjects = record.counts.get("subjects") != 1 or np.ptp(chains.subjects[rows]) == 0
    proof = (
        "which holds a fingerprint of exactly these clones"
        if record.has_fingerprint
        else "whose counts of rows and clones are those of this table"
    )
    check = f"The method is taken from the run's summary, {proof}."
    return Run(record, space, heavy_ids if saw_subjects and np.array_equal(chains.members, rows) else None, check)
