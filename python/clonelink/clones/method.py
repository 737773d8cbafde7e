"""What the pipeline asks of a method. Each method inherits this and its own group of options."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Groups
from clonelink.clones.likelihood.evidence import Evidence
from clonelink.clones.likelihood.model import Model
from clonelink.clones.options import DistanceOptions, MethodOptions
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.rules import Threshold
from clonelink.repertoire.options import ChainOptions


@dataclass(frozen=True)
class Basis:
    """What a grouping rested on, besides its options."""

    threshold: Threshold | None = None
    evidence: Evidence | None = None


@dataclass(frozen=True)
class Clusters:
    of_members: Groups
    basis: Basis = Basis()
    links: Categories | None = None  # for each member, how it differs from most of its clone
    model: Model | None = None


class Method(MethodOptions, ABC):
    name: ClassVar[str]
    usual_max_ambiguous: ClassVar[int] = 0
    trusts_light_j: ClassVar[bool] = True  # whether another light J call splits a clone even if the junctions are close

    @abstractmethod
    def group(self, space: JunctionSpace) -> Clusters:
        """The clones of the heavy chains, before light chains split them."""

    @abstractmethod
    def describe(self, chains: ChainOptions, basis: Basis) -> str:
        """How the classes' sequences were linked, for a paper's methods section."""

    def needs(self, chains: ChainOptions) -> Needs:
        """The columns that it reads besides calls and junctions."""
        return Needs()

    def conflicts_with(self, chains: ChainOptions) -> Iterator[str]:
        """A message for each reason why it cannot work on such chains."""
        return self.distances.distance_conflicts(chains)

    def paths(self) -> list[Path]:
        """The files that its options name, which no output may replace."""
        return []

    @property
    def distances(self) -> DistanceOptions:
        """How it compares junctions."""
        return self if isinstance(self, DistanceOptions) else DistanceOptions()
