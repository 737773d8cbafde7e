"""One chain's model: its strangers, its relatives, and the kernel that weighs a pair between the two."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Floats, Groups, Places
from clonelink.clones.likelihood.constants import MOST_BY_ALLELE
from clonelink.clones.likelihood.items import Items
from clonelink.clones.likelihood.terms.chance import Chance, depths_of
from clonelink.clones.likelihood.terms.clumps import clump_table
from clonelink.clones.likelihood.terms.hidden_alleles import INDEPENDENT, fit_stranger_weights
from clonelink.clones.likelihood.terms.hot_spots import HotSpots
from clonelink.clones.likelihood.terms.kinship import Kinship
from clonelink.clones.likelihood.terms.lookalikes import fit_lookalikes, lookalike_table
from clonelink.clones.likelihood.terms.rarity import Rarity
from clonelink.subsets import Hashes


@dataclass(frozen=True)
class Strangers:
    """What a model of strangers says of these items. A refit of the relatives leaves it as it is."""

    rarities: Counts  # for each item
    chances: Floats  # by pool and mismatches


@dataclass(frozen=True)
class ChainModel:
    rarity: Rarity | None
    chance: Chance
    lookalikes: float  # their share of unrelated classmates
    hot_spots: HotSpots = field(default_factory=HotSpots.even)
    stranger_weights: Floats = field(default_factory=INDEPENDENT.copy)
    kinship: Kinship = field(default_factory=Kinship)

    @classmethod
    def of_strangers(cls, items: Items, counted: Places, hashes: Hashes) -> tuple[Self, Strangers]:
        """The null, from one item of each clone and the clones' hashes. Relatives are the usual ones."""
        rarity, rarities = Rarity.fit(items, counted)
        chance = Chance.fit(items, counted, hashes, rarities)
        chances = chance.table(items)
        lookalikes = fit_lookalikes(items, chances) if items.shape.has_d else 0.0
        return cls(rarity, chance, lookalikes), Strangers(rarities, chances)

    def with_relatives(
        self, items: Items, counted: Places, hashes: Hashes, owners: Groups, mates: tuple[Places, Places]
    ) -> Self:
        """Fitted to a grouping: to one item of each clone, with the clones' hashes and subjects, and to relatives."""
        hot_spots = HotSpots.fit(items, counted)
        mutations = hot_spots.kernel(items)
        return replace(
            self,
            hot_spots=hot_spots,
            stranger_weights=fit_stranger_weights(items, mutations, counted, hashes, owners),
            kinship=Kinship.fit(items, mutations, mates, counted),
        )

    def strangers(self, items: Items) -> Strangers:
        rarities = self.rarity.of(items) if self.rarity else np.zeros(items.count, np.int32)
        return Strangers(rarities, self.chance.table(items))

    def kernel(self, items: Items, strangers: Strangers) -> _core.likelihood.ChainModel:
        lengths, length_rows = np.unique(items.pool_lengths, return_inverse=True)
        related = self.kinship.table(lengths, items.shape.alphabet, with_alignments=items.mutations is not None)
        return _core.likelihood.ChainModel(
            items.sequences,
            self.hot_spots.kernel(items),
            rarities=strangers.rarities,
            related=related,
            lookalike=lookalike_table(self.lookalikes, related, lengths),
            chance=strangers.chances,
            depths=depths_of(strangers.chances),
            gains=self.chance.gains,
            length_rows=length_rows.astype(np.int32),
            clumps=clump_table(items.shape, lengths),
            loads=self.kinship.loads,
            weights=self.kinship.weights,
            stranger_weights=self.stranger_weights,
            most_by_allele=MOST_BY_ALLELE,
        )
