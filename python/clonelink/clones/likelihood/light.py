"""A cell's light chain as further evidence on the pairs that its heavy chain makes candidates.

Relatives nearly always have light chains of one V gene and length. Strangers have too, now and then, and how often
depends on the gene. Where they do, the two light junctions and their mutations are weighed like the heavy chain's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clonelink.arrays import Floats, Places
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.items import Items, Pool
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.likelihood.terms.kinship import Kinship


@dataclass(frozen=True)
class LightModel:
    chain: ChainModel
    discordance: float  # the share of relatives whose light chains differ in V gene or length
    clones: Mapping[Pool, int]  # with each V gene and length

    @classmethod
    def fit(
        cls, observed: Observed, counted: Places, mates: tuple[Places, Places], earlier: Self | None
    ) -> Self | None:
        """From heavy items: one of each clone, and pairs of relatives. Clones can share a light chain."""
        light, own = observed.light, observed.light_items
        counted = counted[own[counted] >= 0]
        if light is None or len(counted) == 0:
            return None
        paired = (own[mates[0]] >= 0) & (own[mates[1]] >= 0)
        firsts, seconds = own[mates[0][paired]], own[mates[1][paired]]
        alike = (light.lengths[firsts] == light.lengths[seconds]) & light.labels.v.share_a_gene(firsts, seconds)
        prior = constants.PRIOR_LIGHT_PAIRS
        discordance = (np.count_nonzero(~alike) + prior * constants.USUAL_DISCORDANCE) / (len(alike) + prior)

        chain = (
            earlier.chain
            if earlier
            else ChainModel.of_strangers(light, own[counted], observed.heavy.hashes[counted])[0]
        )
        chain = chain.with_relatives(
            light,
            own[counted],
            observed.heavy.hashes[counted],
            observed.families[counted],
            (firsts[alike], seconds[alike]),
        )
        # The heavy chain has already counted that relatives are mutated to a like degree.
        chain = replace(chain, kinship=replace(chain.kinship, loads=Kinship().loads))
        clones = np.bincount(light.pools[own[counted]], minlength=len(light.pool_keys)).tolist()
        return cls(chain, float(discordance), dict(zip(light.pool_keys, clones, strict=True)))

    def pool_odds(self, light: Items) -> Floats:
        """Against a stranger's light chain being of each of these items' pools."""
        clones = np.array([self.clones.get(pool, 0) for pool in light.pool_keys])
        odds: Floats = (sum(self.clones.values()) + constants.PRIOR_LIGHT_PAIRS) / (clones + 1)
        return odds
