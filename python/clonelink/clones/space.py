"""The members' junctions, packed by class, with the distance that compares them."""

from collections.abc import Sequence

import numpy as np

from clonelink import _core
from clonelink.arrays import Codes, Floats, Groups, Places, Rows, distinct_in_each, group_numbers
from clonelink.clones.costs import load_costs
from clonelink.clones.options import DistanceOptions
from clonelink.crew import cached_in_job
from clonelink.progress import step
from clonelink.repertoire.all_chains import reading_for
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.classes import find_classes

DECIMALS = 4  # of a reported distance, as in SHazaM


class JunctionSpace:
    """Arrays that go in and out have one value for each of `chains.members`."""

    def __init__(self, chains: Chains, distance: DistanceOptions, threads: int) -> None:
        self.chains = chains
        self.distance = distance
        self.threads = threads
        self.reading = reading_for(chains.options, distance.alphabet)
        costs = load_costs(distance.distance) if distance.is_weighted else None
        self.metric = _core.clones.Metric(
            costs, cheaper_direction=distance.symmetry == "min", normalize=distance.normalize
        )
        self.mean_cost = float(costs[costs > 0].mean()) if costs is not None and costs.any() else 1.0
        self._item_nearest: Floats | None = None

    @cached_in_job
    def classes(self) -> Groups:
        return find_classes(self.chains)

    @cached_in_job
    def junctions(self) -> _core.clones.Junctions:
        return self.pack(self.chains.members, self.classes)

    def part(self, members: Places) -> "JunctionSpace":
        """For these sorted places among the members."""
        if len(members) == len(self.chains.members):
            return self
        return JunctionSpace(self.chains.part(members), self.distance, self.threads)

    def pack(self, rows: Rows, classes: Groups, tags: Codes | None = None) -> _core.clones.Junctions:
        """Any of all chains, in classes of the caller's choice."""
        return _core.clones.Junctions(self.chains.all.junctions, rows, classes, tags, self.reading, self.threads)

    @cached_in_job
    @step("Find nearest distances")
    def nearest(self) -> Floats:
        """The distance to the closest different junction of the class; NaN if there is none."""
        self._item_nearest = self.junctions.nearest(self.metric, across_tags=False, threads=self.threads)
        return reported(self._item_nearest, self.junctions)

    def link(self, threshold: float) -> Groups:
        """Each item's single-linkage cluster. Nearest distances, if they are known, spare most of the work."""
        return self.junctions.link(self.metric, threshold, self.threads, self._item_nearest)

    def nearest_across(self, columns: Sequence[str], *, exact: bool = False) -> Floats:
        """The same among rows with another value in these columns, which then do not separate classes.

        With `exact`, a row whose own junction occurs under another value gets 0.
        """
        chains = self.chains
        values = [chains.repertoire.label(name).codes for name in columns]
        tags = group_numbers(*(column[chains.members] for column in values))
        classes = find_classes(chains, columns)
        distances = self.nearest_in(self.pack(chains.members, classes, tags), across_tags=True)
        if exact:
            copies = self.pack(chains.members, classes).items
            distances[distinct_in_each(copies, tags)[copies] > 1] = 0
        return distances

    def nearest_in(self, junctions: _core.clones.Junctions, *, across_tags: bool) -> Floats:
        return reported(junctions.nearest(self.metric, across_tags, self.threads), junctions)

    def for_rows(self, distances: Floats) -> Floats:
        """Spread the members' distances over all rows."""
        spread = np.full(self.chains.repertoire.rows, np.nan)
        spread[self.chains.members] = distances
        return spread


def reported(item_distances: Floats, junctions: _core.clones.Junctions) -> Floats:
    """For each member, rounded, and NaN where there is no neighbour."""
    rounded = item_distances.round(DECIMALS)
    rounded[np.isinf(rounded)] = np.nan
    return rounded[junctions.items]
