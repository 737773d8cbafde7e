"""The clones that groups have in common.

Jaccard's index is the share of the two groups' clones that both have. It falls when one group is sampled more deeply
than the other. Morisita-Horn's, 2 Σ pq / (Σ p² + Σ q²), compares frequencies instead: large clones decide it, so depth
matters less, and the unit of the counts not at all.
"""

from dataclasses import dataclass

import numpy as np

from clonelink.arrays import Floats, Places, rows_where
from clonelink.describe.abundance import Breakdown
from clonelink.errors import OptionError

_MOST_PAIRS = 10_000_000
_MATRIX_CELLS = 1 << 21  # the clones are multiplied in pieces of this size


@dataclass(frozen=True)
class Overlap:
    """Square matrices over some groups. The diagonal of `shared` has each group's own number of clones."""

    places: Places
    shared: Floats
    jaccard: Floats
    morisita_horn: Floats


class Sharing:
    def __init__(self, breakdown: Breakdown) -> None:
        self._breakdown = breakdown
        is_shared = np.bincount(breakdown.clones) > 1
        self._entries = rows_where(is_shared[breakdown.clones])
        self.clones = int(is_shared.sum())  # in more than one group
        self.in_group = breakdown.sums(is_shared[breakdown.clones])  # each group's clones that another has too
        self._simpson = breakdown.sums(breakdown.frequencies**2)

    def in_panels(self) -> list[Overlap]:
        panels = self._breakdown.panels.values()
        if sum(len(places) ** 2 // 2 for places in panels) > _MOST_PAIRS:
            raise OptionError(f"{len(self._breakdown.groups):,} groups make too many pairs to compare; see --by")
        return [self.between(places) for places in panels]

    def between(self, places: Places) -> Overlap:
        """The places of the groups are sorted."""
        breakdown, size = self._breakdown, len(places)
        entries = self._entries[np.isin(breakdown.places[self._entries], places)]
        clones = np.cumsum(np.diff(breakdown.clones[entries], prepend=-1) > 0) - 1
        columns, step = np.searchsorted(places, breakdown.places[entries]), max(_MATRIX_CELLS // size, 1)
        shared, products = np.zeros((2, size, size))
        for first in range(0, clones.max(initial=-1) + 1, step):
            span = slice(*np.searchsorted(clones, [first, first + step]))
            frequencies = np.zeros((clones[span][-1] - first + 1, size))
            frequencies[clones[span] - first, columns[span]] = breakdown.frequencies[entries[span]]
            present = np.sign(frequencies)
            shared += present.T @ present
            products += frequencies.T @ frequencies
        richness, simpson = breakdown.richness[places], self._simpson[places]
        np.fill_diagonal(shared, richness)
        np.fill_diagonal(products, simpson)
        in_either = richness[:, None] + richness - shared
        return Overlap(places, shared, shared / in_either, 2 * products / (simpson[:, None] + simpson))
