"""Which chains each clone has, which of them share a cell, and which clones get a tree.

A clone has one heavy chain. Its cells may have several light chains, since two are sometimes made and a tool that
ignores light chains may join two clones. Each is a chain with a germline of its own, and the commonest shares the
heavy chain's tree. Ties are settled by the sequences, never by the order of the rows.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from clonelink import _core
from clonelink.ancestry.descendants import Descendants
from clonelink.ancestry.options import MOST_SEQUENCES, LineageOptions
from clonelink.arrays import (
    Codes,
    Counts,
    Groups,
    Mask,
    Places,
    factorize,
    first_of_each,
    group_numbers,
    rows_where,
)
from clonelink.errors import OptionError
from clonelink.germline.calls import gene_pairs, is_among
from clonelink.germline.options import HEAVY_LOCI
from clonelink.germline.reference import look_alikes
from clonelink.progress import step
from clonelink.repertoire.chains import is_unproductive
from clonelink.subsets import mixed


class Reason(IntEnum):
    """Why a row is in no tree."""

    NONE = 0
    NO_CLONE = 1
    NO_ALIGNMENT = 2
    UNLIKE_ITS_CLONE = 3
    NO_HEAVY_CHAIN = 4
    TOO_FEW_SEQUENCES = 5
    NOT_CHOSEN = 6
    TOO_MANY_SEQUENCES = 7
    UNKNOWN_GENE = 8


REASONS = ["", *(reason.name.lower() for reason in Reason if reason)]


@dataclass(frozen=True)
class Plan:
    # For each descendant.
    chains: Groups  # numbered by clone, and within it from the heavy chain to the rarest light one
    partners: Places  # a descendant of the first chain: its cell's descendant of the second; else -1
    leaders: Places  # the descendant of the first chain that stands for its cell in the tree, or -1
    # For each chain.
    loci: Codes
    subgroups: Counts
    # For each clone.
    first_chains: Places  # and one more, for the end
    sizes: Counts  # distinct sequences, or distinct pairs of them
    ranks: Places  # from the largest
    reasons: Codes  # why it gets no tree


@step("Plan the trees")
def make_plan(descendants: Descendants, options: LineageOptions) -> Plan:
    chains, firsts = _number_chains(descendants)
    first_chains = np.searchsorted(descendants.clones[firsts], np.arange(len(descendants.ids) + 1)).astype(np.int32)
    places_in_clone = np.arange(len(firsts)) - first_chains[descendants.clones[firsts]]
    starts_with_heavy = is_among(descendants.loci[firsts[first_chains[:-1]]], HEAVY_LOCI)
    subgroups = np.maximum(places_in_clone + ~starts_with_heavy[descendants.clones[firsts]], 1).astype(np.int32)

    aligned, place = descendants.is_aligned(), places_in_clone[chains]
    leading = aligned & (place == 0)
    partners = np.where(leading, _in_same_cell(descendants, aligned & (place == 1)), -1)
    leaders = np.where(place == 0, np.arange(len(place)), _in_same_cell(descendants, leading)).astype(np.int32)

    pair_hashes = mixed(descendants.hashes) ^ np.where(partners >= 0, descendants.hashes[partners], 0)
    distinct = first_of_each(descendants.clones[leading], _core.rows.factorize(pair_hashes[leading].view(np.int64))[0])
    sizes = np.bincount(descendants.clones[leading][distinct], minlength=len(descendants.ids)).astype(np.int32)
    ranks = np.argsort(np.lexsort((-np.bincount(descendants.clones), -sizes))).astype(np.int32)
    reasons = _choose(descendants, sizes, ranks, options)
    return Plan(chains, partners, leaders, descendants.loci[firsts], subgroups, first_chains, sizes, ranks, reasons)


def _number_chains(descendants: Descendants) -> tuple[Groups, Places]:
    """Each descendant's chain, and one descendant of each chain."""
    heavy = is_among(descendants.loci, HEAVY_LOCI)
    beside_heavy = ~heavy & (np.bincount(descendants.clones, heavy) > 0)[descendants.clones]
    productive = ~is_unproductive(descendants.repertoire)[descendants.rows]
    kinds = group_numbers(descendants.clones, descendants.loci, _rearrangements(descendants, beside_heavy))
    chains, firsts = factorize(kinds, _copies_in_cell(descendants, kinds, beside_heavy, productive))
    hashes = np.zeros(len(firsts), np.uint64)
    np.maximum.at(hashes, chains, descendants.hashes)
    lowest_genes = np.full(len(firsts), np.iinfo(np.int64).max)  # tells apart the chains that have no sequence
    np.minimum.at(
        lowest_genes, chains, descendants.v.spelled().ranks().astype(np.int64) << 32 | descendants.j.spelled().ranks()
    )
    order = np.lexsort(
        (
            lowest_genes,
            hashes,
            descendants.loci[firsts],
            -np.bincount(chains),
            -np.bincount(chains, productive & descendants.is_aligned()),
            ~heavy[firsts],
            descendants.clones[firsts],
        )
    )
    return np.argsort(order).astype(np.int32)[chains], firsts[order]


def _rearrangements(descendants: Descendants, light: Mask) -> Groups:
    """Light chains of one clone are one if they share a V and a J gene, or look-alike ones; 0 for the others."""
    numbers, chosen = np.zeros(len(light), np.int32), rows_where(light)
    places, v_genes, j_genes = gene_pairs(descendants.v, descendants.j, chosen)
    if len(places):
        j_kinds = look_alikes(descendants.j.names)[j_genes]
        kinds, firsts = factorize(descendants.clones[chosen][places], v_genes, j_kinds)
        numbers[chosen] = 1 + _core.rows.components(len(chosen), places, places[firsts][kinds])
    return numbers


def _copies_in_cell(descendants: Descendants, kinds: Groups, light: Mask, productive: Mask) -> Counts:
    """From 0 for the best of a cell's light chains of one kind. A tree, and Dowser, can take only one of them."""
    chosen = rows_where(light & (descendants.cells > 0))
    groups = group_numbers(kinds[chosen], descendants.cells[chosen])
    keys = descendants.hashes, -descendants.abundances(), ~descendants.is_aligned(), ~productive
    order = np.lexsort((*(key[chosen] for key in keys), groups))
    copies = np.zeros(len(kinds), np.int32)
    copies[chosen[order]] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return copies


def _in_same_cell(descendants: Descendants, among: Mask) -> Places:
    """For each descendant, the one of these in its cell and clone that has the lowest hash; -1 if there is none."""
    candidates = rows_where(among & (descendants.cells > 0))
    candidates = candidates[np.argsort(descendants.hashes[candidates], kind="stable")]
    cells = group_numbers(descendants.clones, descendants.cells)
    best = np.full(len(cells), -1, np.int32)
    chosen = candidates[first_of_each(cells[candidates])]
    best[cells[chosen]] = chosen
    return best[cells]


def _choose(descendants: Descendants, sizes: Counts, ranks: Places, options: LineageOptions) -> Codes:
    reasons = np.where(sizes < options.min_size, Reason.TOO_FEW_SEQUENCES, Reason.NONE).astype(np.int32)
    if options.chooses_clones:
        reasons[(reasons == Reason.NONE) & (ranks >= (options.top or 0))] = Reason.NOT_CHOSEN
    if options.clone:
        numbers = {name: number for number, name in enumerate(descendants.ids)}
        for name in options.clone:
            if name not in numbers:
                example = (
                    f"; the ids recur between subjects, so write it like {descendants.ids[0]}" * descendants.renamed
                )
                raise OptionError(f"{descendants.repertoire.name}: there is no clone {name}{example}")
            reasons[numbers[name]] = Reason.NONE
    reasons[(reasons == Reason.NONE) & (sizes > MOST_SEQUENCES)] = Reason.TOO_MANY_SEQUENCES
    reasons[sizes == 0] = Reason.NO_ALIGNMENT
    return reasons
