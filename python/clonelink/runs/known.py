"""The run that made some clones, as far as the report may speak of it."""

from dataclasses import dataclass
from typing import Self

from clonelink.arrays import Groups
from clonelink.clones.pipeline import Grouping
from clonelink.clones.settings import Settings
from clonelink.clones.space import JunctionSpace
from clonelink.runs.record import RunRecord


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
        return self.record.partition is None
