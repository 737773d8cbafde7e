"""Links across classes: relatives with another J call, another V call, or one gap of whole codons in the junction.

Such a pair is weighed like classmates, and its odds are then multiplied by how often relatives differ in that way.
These rates come from the data: from the likely pairs of each kind, against the links within classes. So V
genes that this aligner confuses become neighbours, and others stay expensive. A gap may go wherever it fits best, which
brings strangers closer too, so that luck divides the odds.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import (
    Counts,
    Floats,
    Groups,
    Mask,
    Places,
    factorize,
    first_of_each,
    group_numbers,
)
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items
from clonelink.clones.likelihood.merge import Links, best_of_each
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.likelihood.terms.hot_spots import HotSpots


@dataclass(frozen=True)
class Crossings:
    """Candidate pairs, with the odds that they would have as classmates, and how they differ."""

    links: Links
    other_v: Mask
    other_j: Mask
    gap_codons: Counts

    @classmethod
    def find(
        cls, observed: Observed, pairs: _core.likelihood.PairModel, hot_spots: HotSpots, clones: Groups, limits: Counts
    ) -> Self:
        """`limits` has the most mismatches for each class."""
        items = observed.heavy
        word_codons = 2 + np.searchsorted(constants.WORD_CODONS_FROM, np.bincount(observed.families), "right")
        links = Links(
            *pairs.crossings(
                families=observed.families,
                clones=clones,
                hashes=items.hashes,
                word_codons=word_codons.astype(np.int32),
                most_gap_codons=constants.MOST_GAP_CODONS,
                most_of_a_clone=constants.MOST_OF_A_CLONE,
                most_with_a_word=constants.MOST_WITH_A_WORD,
                limits=limits,
                lowest=constants.LEAST_ODDS,
                threads=items.threads,
            )
        )
        a, b, odds = links
        # Indels and miscalls come with mutation, so two sequences that agree outside the junction hardly differ so.
        differences, sites, _ = hot_spots.kernel(items).overlaps(items.sequences, a, b)
        diverged = (differences + constants.LEAST_DIFFERENCES) / constants.USUAL_DIFFERENCES
        links = Links(a, b, odds * np.where(sites > 0, np.minimum(diverged, constants.MOST_DIVERGED), 1))
        gaps = np.abs(items.lengths[a] - items.lengths[b]) // items.shape.alphabet.per_codon
        return cls(links, items.sequences.same_v(a, b) == 0, items.sequences.same_j(a, b) == 0, gaps)

    def taken(self, places: Places) -> Self:
        links = Links(self.links.items[places], self.links.others[places], self.links.odds[places])
        return type(self)(links, self.other_v[places], self.other_j[places], self.gap_codons[places])

    def confused_genes(self, items: Items) -> tuple[Groups, list[list[int]]]:
        """For the pairs with another V call, a number for their two genes; and those genes, for each number."""
        genes = items.v_genes[0]
        confused = np.sort([genes[self.links.items[self.other_v]], genes[self.links.others[self.other_v]]], axis=0)
        kinds, firsts = factorize(*confused)
        return kinds, confused.T[firsts].tolist()


@dataclass(frozen=True)
class CrossRates:
    """How often relatives differ in each way, for each link within a class."""

    j_call: float = constants.USUAL_J_RATE
    gap: float = constants.USUAL_GAP_RATE
    gap_luck: float = constants.GAP_LUCK
    v_calls: Mapping[tuple[str, str], float] = field(default_factory=dict)  # by two genes, in order of name
    v_call: float = constants.USUAL_V_RATE  # for the genes that are not listed

    @classmethod
    def fit(cls, items: Items, clones: Groups, found: Crossings) -> Self:
        """`clones` are those within classes. The rates say how likely each candidate is, and that gives new rates."""
        a, b, odds = found.links
        ends = np.sort([clones[a], clones[b]], axis=0)
        found = found.taken(best_of_each(group_numbers(*ends), odds, items.hashes[a] ^ items.hashes[b]))
        genes, names = items.v_genes
        links_of_gene = np.bincount(genes) - np.bincount(genes[first_of_each(clones, genes)])

        def rate(likely: Floats, links: float, usual: float) -> float:
            fitted = (math.fsum(likely) + usual * constants.PRIOR_LINKS) / (links + constants.PRIOR_LINKS)
            return min(fitted, constants.MOST_RATE)

        rates, links = cls(), int(links_of_gene.sum())
        for _ in range(constants.MIXTURE_ROUNDS):
            likely = 1 - 1 / (1 + rates.priced(items, found).odds)
            rates = replace(
                rates,
                j_call=rate(likely[found.other_j], links, constants.USUAL_J_RATE),
                gap=rate(likely[found.gap_codons > 0], links, constants.USUAL_GAP_RATE),
                v_call=rate(likely[found.other_v], links, constants.USUAL_V_RATE),
            )
        kinds, confused = found.confused_genes(items)
        usual, v_calls = rates.v_call / constants.LIKELY_OTHER_GENES["V"], {}
        for kind in np.flatnonzero(np.bincount(kinds, likely[found.other_v]) > 1):
            others = np.sort(likely[found.other_v][kinds == kind])[:-1]  # a pair cannot vouch for itself
            x, y = confused[kind]
            v_calls[names[x], names[y]] = rate(others, math.sqrt(links_of_gene[x] * links_of_gene[y]), usual)
        return replace(rates, v_calls={pair: v_calls[pair] for pair in sorted(v_calls) if v_calls[pair] > usual})

    def priced(self, items: Items, found: Crossings) -> Links:
        """The candidates with their true odds."""
        a, b, odds = found.links
        # Half of all gaps are of one codon, a quarter of two, and so on; each may be a gain or a loss.
        odds = odds * np.where(found.gap_codons > 0, self.gap / self.gap_luck / 2.0 ** (found.gap_codons + 1), 1)
        odds *= np.where(found.other_j, self.j_call / constants.LIKELY_OTHER_GENES["J"], 1)
        usual, names = self.v_call / constants.LIKELY_OTHER_GENES["V"], items.v_genes[1]
        if self.v_calls:
            kinds, confused = found.confused_genes(items)
            odds[found.other_v] *= np.array([self.v_calls.get((names[x], names[y]), usual) for x, y in confused])[kinds]
        else:
            odds[found.other_v] *= usual
        return Links(a, b, odds)


def link_kinds(items: Items, clones: Groups) -> Counts:
    """For each item, how it differs from most of its clone: 1 for the V call, 2 for the J call and 4 for the length."""
    kinds = np.zeros(items.count, np.int32)
    calls = items.chain.call_hashes[items.places]
    any_member = np.zeros(len(clones), np.int32)
    any_member[clones] = np.arange(len(clones), dtype=np.int32)
    unlike = (calls != calls[any_member[clones]]) | (items.lengths != items.lengths[any_member[clones]])
    mixed = np.flatnonzero(np.bincount(clones, unlike)[clones] > 0).astype(np.int32)

    alike = group_numbers(
        clones[mixed],
        items.chain.all.v.codes[items.rows[mixed]],
        items.chain.all.j.codes[items.rows[mixed]],
        items.lengths[mixed],
    )
    ranked = mixed[np.lexsort((items.hashes[mixed], -np.bincount(alike)[alike]))]
    leaders = ranked[first_of_each(clones[ranked])]
    any_member[clones[leaders]] = leaders
    usual = any_member[clones[mixed]]
    other_v, other_j = (same(mixed, usual) == 0 for same in (items.sequences.same_v, items.sequences.same_j))
    kinds[mixed] = other_v + 2 * other_j + 4 * (items.lengths[mixed] != items.lengths[usual])
    return kinds


# What link_kinds' numbers are called in the output.
LINK_NAMES = [
    ",".join(name for bit, name in enumerate(("v_call", "j_call", "junction_gap")) if kind >> bit & 1)
    for kind in range(8)
]
