"""What the pipeline asks of a method. Each method inherits this and its own group of options."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Groups
from clonelink.clones.options import DistanceOptions, MethodOptions
from clonelink.clones.space import JunctionSpace
from clonelink.repertoire.options import ChainOptions

Basis = TypeVar("Basis")  # what a method's grouping rested on besides its options, such as a threshold


@dataclass(frozen=True)
class Clusters(Generic[Basis]):
    of_members: Groups
    basis: Basis
    links: Categories | None = None  # for each member, how it differs from most of its clone
    message: str = ""  # what the user should hear of the basis
    standard: Callable[[], object] = str  # gives what must be equal in all shards of a run, besides the options


class Method(MethodOptions, ABC, Generic[Basis]):
    name: ClassVar[str]
    usual_max_ambiguous: ClassVar[int] = 0
    keeps_lengths_apart: ClassVar[bool] = True
    trusts_light_j: ClassVar[bool] = True  # whether a look-alike light J call splits a clone with close junctions

    @abstractmethod
    def group(self, space: JunctionSpace) -> Clusters[Basis]:
        """The clones of the heavy chains, before light chains split them."""

    @abstractmethod
    def describe(self, chains: ChainOptions, basis: Basis) -> str:
        """How the classes' sequences were linked, for a paper's methods section."""

    @abstractmethod
    def store(self, basis: Basis) -> dict[str, Any]:
        """The basis as keys of the run's summary."""

    @abstractmethod
    def restore(self, summary: Mapping[str, Any]) -> Basis:
        """The reverse, for a summary of this release or an earlier one."""

    def combine(self, bases: Sequence[Basis], rows: Sequence[int]) -> Basis:
        """That of a whole run, from those of its shards, which had so many members."""
        return bases[0]

    def needs(self, chains: ChainOptions) -> Needs:
        """The columns that it reads besides calls and junctions."""
        return Needs()

    def conflicts_with(self, chains: ChainOptions) -> Iterator[str]:
        """A message for each reason why it cannot work on such chains."""
        return self.distances.distance_conflicts(chains)

    def paths(self) -> list[Path]:
        """The files that its options name, which no output may replace."""
        return []

    def stamps(self) -> dict[str, str]:
        """What later commands must know of its options, as columns that have one value."""
        return {}

    @property
    def distances(self) -> DistanceOptions:
        """How it compares junctions."""
        return self if isinstance(self, DistanceOptions) else DistanceOptions()
