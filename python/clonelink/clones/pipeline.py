"""From chains to clones: the one path that the library, `clones` and `define-clones` share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from clonelink.arrays import Categories, Codes, Groups, group_numbers, ids_by_appearance
from clonelink.clones.light_chains import split_by_light_chain
from clonelink.clones.method import Clusters, Method
from clonelink.clones.space import JunctionSpace
from clonelink.germline.reference import USERS_GENES
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.notes import as_column

HIGHEST_ID = "highest_clone_id"


@dataclass(frozen=True)
class Grouping:
    """Ids count from 1 in order of first appearance, unless they were kept; a row with 0 has a note instead."""

    space: JunctionSpace
    method: Method[Any]
    clusters: Clusters[Any]  # what the method found
    clone_ids: Groups
    heavy_clone_ids: Groups | None  # before light chains split them
    highest_id: int | None = None  # of all runs so far, if ids were kept; see runs/ids.py

    @property
    def chains(self) -> Chains:
        return self.space.chains

    @cached_property
    def notes(self) -> Codes:
        return np.where(self.clone_ids > 0, np.int32(0), self.chains.notes)

    def columns(self) -> dict[str, Groups | Categories]:
        """What the output gains."""
        heavy = {} if self.heavy_clone_ids is None else {"heavy_clone_id": self.heavy_clone_ids}
        kept = {} if self.highest_id is None else {HIGHEST_ID: np.full(len(self.clone_ids), self.highest_id, np.int32)}
        kinds = self.clusters.links
        links = {"clone_link": Categories(_for_rows(self.chains, kinds.codes), kinds.values)} if kinds else {}
        # An earlier run's stamp must not pass for this one's.
        stale = {USERS_GENES: ""} if any(source.has(USERS_GENES) for source in self.chains.repertoire.sources) else {}
        stamps = {
            name: Categories.of_one(len(self.clone_ids), value)
            for name, value in (stale | self.method.stamps()).items()
        }
        return {"clone_id": self.clone_ids, **heavy, **links, **kept, **stamps, "clone_note": as_column(self.notes)}


def group(chains: Chains, method: Method[Any], threads: int) -> Grouping:
    """The chains must have been read with the method's `needs`."""
    space = JunctionSpace(chains, method.distances, threads)
    clusters = method.group(space)
    ids, heavy_ids = ids_for_rows(chains, clusters.of_members), None
    if method.light_split and (chains.cells or chains.all.has_chains_beside):
        heavy_ids = ids
        if len(chains.all.lights):
            ids = ids_for_rows(chains, split_by_light_chain(space, clusters.of_members, trust_j=method.trusts_light_j))
    return Grouping(space, method, clusters, ids, heavy_ids)


def ids_for_rows(chains: Chains, clones: Groups) -> Groups:
    """From each member's clone."""
    ids = _for_rows(chains, group_numbers(clones) + 1)
    return ids_by_appearance(ids) if chains.cells else ids


def _for_rows(chains: Chains, of_members: Codes) -> Codes:
    """A cell's light chains take its heavy chain's value, and every other row 0."""
    of_rows = np.zeros(chains.repertoire.rows, np.int32)
    of_rows[chains.members] = of_members
    if chains.cells:
        of_rows[chains.cells.light_rows] = of_rows[chains.cells.heavy_rows]
    return of_rows
