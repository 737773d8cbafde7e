"""The strictest method: a clone is the rows of one class with the same junction."""

from collections.abc import Mapping
from typing import Any

from clonelink.clones.method import Clusters, Method
from clonelink.clones.options import IdenticalOptions
from clonelink.clones.space import JunctionSpace
from clonelink.repertoire.options import ChainOptions


class Identical(IdenticalOptions, Method[None]):
    name = "identical"

    def group(self, space: JunctionSpace) -> Clusters[None]:
        return Clusters(space.junctions.items, None)

    def describe(self, chains: ChainOptions, basis: None) -> str:
        return (
            f"Within each partition, sequences with identical {self.letters(chains)} {chains.compared}s formed a clone."
        )

    def store(self, basis: None) -> dict[str, Any]:
        return {}

    def restore(self, summary: Mapping[str, Any]) -> None:
        return None
