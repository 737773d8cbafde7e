"""What the rules for a threshold look at. Each measurement is made when a rule first asks for it."""

from functools import cached_property

import numpy as np

from clonelink.arrays import Floats
from clonelink.clones.options import EstimatorOptions
from clonelink.clones.space import DECIMALS, JunctionSpace
from clonelink.clones.threshold.decoys import ChanceLinks, estimate_chance_links
from clonelink.clones.threshold.density import (
    Density,
    Tally,
    bandwidth_hiding,
    cross_validated_bandwidth,
    estimate_density,
)
from clonelink.clones.threshold.unrelated import Separation, measure_separation

DEFAULT_THRESHOLD = 0.15  # mismatches per base: the middle of the range that the paper tries
_RESIDUES_PER_BASE = 1.5  # a given share of mutated bases changes a larger share of residues
_FEWEST_VALUES = 3  # distinct distances; a valley needs one on each side


class Neighbours:
    def __init__(self, space: JunctionSpace, nearest: Floats, options: EstimatorOptions) -> None:
        self.space, self.nearest, self.options = space, nearest, options
        self.tally = Tally.of(nearest, DECIMALS)

        chains = space.chains
        translated = space.distance.distance == "aa" and not chains.options.compares_residues
        members_up_to_length = np.cumsum(np.bincount(chains.lengths[chains.members]))
        median_length = int(np.searchsorted(members_up_to_length, members_up_to_length[-1] / 2))
        letters = max(median_length // (3 if translated else 1), 1)
        # The distance that one mismatch adds to a junction of median length.
        self.step = space.mean_cost if space.distance.normalize == "none" else space.mean_cost / letters
        share = DEFAULT_THRESHOLD * (_RESIDUES_PER_BASE if translated or chains.options.compares_residues else 1)
        self._usual = share * letters * self.step
        # DEFAULT_THRESHOLD in the units of this distance. A cost per mismatch has no such value.
        self.usual_threshold = None if space.distance.normalize == "mutations" else self._usual
        # Smooths over single mismatches with room to spare, and over little else.
        self.narrow_bandwidth = 2 * bandwidth_hiding(self.step)

    @cached_property
    def density(self) -> Density | None:
        """The paper's estimate, but never so narrow that single mismatches show as peaks."""
        if len(self.tally.values) < _FEWEST_VALUES:
            return None
        bandwidth = max(bandwidth_hiding(self.step), cross_validated_bandwidth(self.tally.values))
        return estimate_density(self.tally, bandwidth)

    @cached_property
    def separation(self) -> Separation | None:
        return measure_separation(self.space, self.nearest, self.narrow_bandwidth, self._usual)

    def chance_links(self, threshold: float) -> ChanceLinks:
        clones = self.space.link(threshold)[self.space.junctions.items]
        return estimate_chance_links(self.space, threshold, clones, self.options.seed)
