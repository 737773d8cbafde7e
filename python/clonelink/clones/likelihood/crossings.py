"""Links across classes: relatives with another J call, another V call, or one gap in the junction.

Such a pair is weighed like classmates, and its odds are then multiplied by how often relatives differ in that way.
These rates come from the data: from the likely pairs of each kind, against the links within classes. So V
genes that this aligner confuses become neighbours, and others stay expensive. A gap may go wherever it fits best, which
brings strangers closer too, so that luck divides the odds.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from clonelink import _core
from clonelink.arrays import (
    Codes,
    Counts,
    Floats,
    Groups,
    Mask,
    Places,
    factorize,
    first_of_each,
    group_numbers,
    rows_where,
)
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Labels
from clonelink.clones.likelihood.merge import Links, best_of_each
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.likelihood.terms.hot_spots import HotSpots
from clonelink.subsets import Hashes


class Crossings(NamedTuple):
    """Candidate pairs, with the odds that they would have as classmates, and how they differ."""

    items: Places
    others: Places
    odds: Floats
    other_v: Mask
    other_j: Mask
    gap_codons: Counts  # rounded up
    shifts_frame: Mask
    is_misfit: Mask
    genes: Codes  # a row for each pair: its two V genes as places in the list of all their names, the lower first

    @classmethod
    def find(
        cls, observed: Observed, pairs: _core.likelihood.PairModel, hot_spots: HotSpots, clones: Groups, limits: Counts
    ) -> Self:
        """`limits` has the most mismatches for each class."""
        items = observed.heavy
        word_codons = 2 + np.searchsorted(constants.WORD_CODONS_FROM, np.bincount(observed.families), "right")
        a, b, odds = pairs.crossings(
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
        codons, rest = np.divmod(np.abs(items.lengths[a] - items.lengths[b]), items.shape.alphabet.per_codon)
        # Indels and miscalls come with mutation, so two sequences that agree outside the junction hardly differ so.
        # A frameshift is more often a reading error.
        differences, sites, _ = hot_spots.kernel(items).overlaps(items.sequences, a, b)
        diverged = (differences + constants.LEAST_DIFFERENCES) / constants.USUAL_DIFFERENCES
        odds *= np.where((sites > 0) & (rest == 0), np.minimum(diverged, constants.MOST_DIVERGED), 1)
        other_v, other_j = (~calls.share_a_gene(a, b) for calls in (items.labels.v, items.labels.j))
        genes = np.sort(items.v_genes[0][np.column_stack([a, b])])
        return cls(a, b, odds, other_v, other_j, codons + (rest > 0), rest > 0, pairs.misfits(a, b) > 0, genes)

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """To count them together. Each pair's items are still those of its own piece."""
        return cls._make(map(np.concatenate, zip(*pieces, strict=True)))

    def best_between(self, clones: Groups, hashes: Hashes) -> Self:
        """One for each two clones."""
        ends = np.sort([clones[self.items], clones[self.others]], axis=0)
        best = best_of_each(group_numbers(*ends), self.odds, hashes[self.items] ^ hashes[self.others])
        return type(self)._make(column[best] for column in self)

    def confused_genes(self, names: Sequence[str]) -> tuple[Groups, list[tuple[str, str]]]:
        """For the pairs with another V call, a number for their two genes; and those genes, for each number."""
        confused = self.genes[self.other_v]
        kinds, firsts = factorize(*confused.T)
        return kinds, [(names[x], names[y]) for x, y in confused[firsts].tolist()]


def links_by_gene(items: Labels, clones: Groups) -> NDArray[np.intp]:
    """The links within these clones, for each V gene."""
    genes, names = items.v.first_genes(slice(None))
    return np.bincount(np.delete(genes, first_of_each(clones, genes)), minlength=len(names))


@dataclass(frozen=True)
class CrossRates:
    """How often relatives differ in each way, for each link within a class."""

    j_call: float = constants.USUAL_J_RATE
    gap: float = constants.USUAL_GAP_RATE
    gap_luck: float = constants.GAP_LUCK
    v_calls: Mapping[tuple[str, str], float] = field(default_factory=dict)  # by two genes, in order of name
    v_call: float = constants.USUAL_V_RATE  # for the genes that are not listed
    frameshift: float = constants.USUAL_FRAMESHIFTS  # not for each link, but for each clone that is out of frame

    @classmethod
    def fit(cls, found: Crossings, names: Sequence[str], links_by_gene: Counts, out_of_frame: int) -> Self:
        """From one pair for each two clones, of which so many are out of frame.

        The rates say how likely each pair is, and that gives new rates. Where unproductive rearrangements were
        filtered out, a junction that is out of frame is mostly a misread relative; where they were kept, seldom.
        """

        def rate(likely: Floats, links: float, usual: float) -> float:
            fitted = (math.fsum(likely) + usual * constants.PRIOR_LINKS) / (links + constants.PRIOR_LINKS)
            return min(fitted, constants.MOST_RATE)

        def share_of_shifted(likely: Floats) -> float:
            usual, prior = constants.USUAL_FRAMESHIFTS, constants.PRIOR_OUT_OF_FRAME
            return min((math.fsum(likely) + usual * prior) / (out_of_frame + prior), 1)

        links_of_gene = dict(zip(names, links_by_gene.tolist(), strict=True))
        rates, links = cls(), sum(links_of_gene.values())
        for _ in range(constants.MIXTURE_ROUNDS):
            likely = 1 - 1 / (1 + rates.priced(found, names).odds)
            rates = replace(
                rates,
                j_call=rate(likely[found.other_j], links, constants.USUAL_J_RATE),
                gap=rate(likely[(found.gap_codons > 0) & ~found.shifts_frame], links, constants.USUAL_GAP_RATE),
                frameshift=share_of_shifted(likely[found.shifts_frame]),
                v_call=rate(likely[found.other_v], links, constants.USUAL_V_RATE),
            )
        kinds, confused = found.confused_genes(names)
        usual, v_calls = rates.v_call / constants.LIKELY_OTHER_GENES["V"], {}
        for kind in np.flatnonzero(np.bincount(kinds, likely[found.other_v]) > 1):
            others = np.sort(likely[found.other_v][kinds == kind])[:-1]  # a pair cannot vouch for itself
            x, y = confused[kind]
            v_calls[x, y] = rate(others, math.sqrt(links_of_gene[x] * links_of_gene[y]), usual)
        return replace(rates, v_calls={pair: v_calls[pair] for pair in sorted(v_calls) if v_calls[pair] > usual})

    def priced(self, found: Crossings, names: Sequence[str]) -> Links:
        """The candidates with their true odds. `names` are those of the V genes."""
        # Half of all gaps are of one codon, a quarter of two, and so on; each may be a gain or a loss.
        of_gaps = np.where(found.shifts_frame, self.frameshift, self.gap)
        odds = found.odds * np.where(found.gap_codons > 0, of_gaps / self.gap_luck / 2.0 ** (found.gap_codons + 1), 1)
        odds *= np.where(found.other_j, self.j_call / constants.LIKELY_OTHER_GENES["J"], 1)
        usual, (kinds, confused) = self.v_call / constants.LIKELY_OTHER_GENES["V"], found.confused_genes(names)
        odds[found.other_v] *= np.array([self.v_calls.get(genes, usual) for genes in confused])[kinds]
        return Links(found.items, found.others, odds)


def link_kinds(items: Labels, clones: Groups) -> Counts:
    """For each item, how it differs from most of its clone: 1 for the V call, 2 for the J call and 4 for the length."""
    kinds, any_member = np.zeros((2, len(clones)), np.int32)
    any_member[clones] = np.arange(len(clones), dtype=np.int32)
    traits = items.v.codes, items.j.codes, items.lengths
    unlike = np.any([trait != trait[any_member[clones]] for trait in traits], axis=0)
    mixed = rows_where(np.bincount(clones, unlike)[clones] > 0)

    alike = group_numbers(clones[mixed], *(trait[mixed] for trait in traits))
    ranked = mixed[np.lexsort((items.hashes[mixed], -np.bincount(alike)[alike]))]
    leaders = ranked[first_of_each(clones[ranked])]
    any_member[clones[leaders]] = leaders
    usual = any_member[clones[mixed]]
    other_v, other_j = (~calls.share_a_gene(mixed, usual) for calls in (items.v, items.j))
    kinds[mixed] = other_v + 2 * other_j + 4 * (items.lengths[mixed] != items.lengths[usual])
    return kinds


# What link_kinds' numbers are called in the output.
LINK_NAMES = [
    ",".join(name for bit, name in enumerate(("v_call", "j_call", "junction_gap")) if kind >> bit & 1)
    for kind in range(8)
]
