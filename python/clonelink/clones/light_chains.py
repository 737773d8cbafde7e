"""Splits clones whose cells differ in light chain: in V gene, J gene or junction length.

A light chain is joined after the heavy one, so cells with one heavy chain and two light chains are of two lineages, or
the heavy chains met by chance. The split only ever parts cells, and gives each cell to one group.
"""

import numpy as np

from clonelink import _core
from clonelink.arrays import (
    Codes,
    Groups,
    Places,
    factorize,
    first_of_each,
    group_numbers,
    group_sizes,
    rows_where,
)
from clonelink.clones.space import JunctionSpace
from clonelink.germline.calls import gene_pairs
from clonelink.germline.reference import look_alikes
from clonelink.progress import step

# Mismatches for each letter. IGLJ2 and IGLJ3 differ at one or two bases of the junction, so a mutation swaps the call;
# this much also allows for the mutations of a mature clone.
_CLOSE_LIGHT_JUNCTIONS = 0.15


@step("Split by light chain")
def split_by_light_chain(space: JunctionSpace, clones: Groups, *, trust_j: bool) -> Groups:
    """New clone numbers for the members. Each cell joins one group, so none can bridge two."""
    chains, every = space.chains, space.chains.all
    member_of_row = np.zeros(chains.repertoire.rows, np.int32)
    member_of_row[chains.members] = np.arange(len(chains.members))
    shared = (np.bincount(clones) > 1)[clones[member_of_row[every.heavy_rows]]]
    places, v, j = gene_pairs(every.v, every.j, every.lights[shared])
    cells = member_of_row[every.heavy_rows[shared]][places]
    rows = every.lights[shared][places]
    if not trust_j and len(rows):
        alike = group_numbers(clones[cells], v, every.lengths[rows], look_alikes(every.j.names)[j])
        j = _same_j_if_close(space, rows, alike, j)
    kinds = _rank_kinds(v, j, every.lengths[rows])
    once = first_of_each(cells, kinds)
    cells, kinds = cells[once], kinds[once]

    # A cell with a choice takes the kind that most cells without a choice have, then the commonest, then the first.
    groups, firsts = factorize(clones[cells], kinds)
    has_choice = group_sizes(cells) > 1
    certain = np.bincount(groups[~has_choice], minlength=len(firsts))
    chosen = np.full(len(clones), -1, np.int32)
    chosen[cells] = kinds
    open_cells, open_kinds, open_groups = cells[has_choice], kinds[has_choice], groups[has_choice]
    ranked = np.lexsort((open_kinds, -np.bincount(groups)[open_groups], -certain[open_groups]))
    best = ranked[first_of_each(open_cells[ranked])]
    chosen[open_cells[best]] = open_kinds[best]
    return group_numbers(clones, _place_the_rest(space, clones, chosen) + 1)


def _same_j_if_close(space: JunctionSpace, rows: Places, alike: Groups, j: Codes) -> Codes:
    """Within groups that are `alike` in all else, J genes become one if any of their junctions are close."""
    junctions = space.pack(rows, alike)
    close = junctions.link(_core.clones.Metric(), _CLOSE_LIGHT_JUNCTIONS, space.threads)[junctions.items]
    calls, first_of_call = factorize(alike, j)
    clusters, first_of_cluster = factorize(close)
    joined = _core.rows.components(len(first_of_call), calls, calls[first_of_cluster][clusters])[calls]
    lowest = np.full(len(first_of_call), j.max(), np.int32)
    np.minimum.at(lowest, joined, j)
    return lowest[joined]


def _rank_kinds(v: Codes, j: Codes, lengths: Codes) -> Codes:
    """Number the distinct light chains in an order that does not depend on the rows'."""
    kinds, firsts = factorize(v, j, lengths)
    ranks = np.empty(len(firsts), np.int32)
    ranks[np.lexsort((lengths[firsts], j[firsts], v[firsts]))] = np.arange(len(firsts))
    return ranks[kinds]


def _place_the_rest(space: JunctionSpace, clones: Groups, kinds: Codes) -> Codes:
    """A row without a light chain goes with the closest heavy junction of its clone that has one."""
    known = kinds >= 0
    group_counts = np.bincount(clones[known][first_of_each(clones[known], kinds[known])], minlength=clones.max() + 1)
    unknown_counts = np.bincount(clones[~known], minlength=len(group_counts))
    placed = np.where(group_counts[clones] > 1, kinds, np.int32(-1))
    needed = rows_where(((group_counts > 1) & (unknown_counts > 0))[clones])
    if len(needed):
        rows = space.chains.members[needed]
        junctions = space.pack(rows, group_numbers(clones[needed], space.chains.lengths[rows]), kinds[needed])
        placed[needed] = junctions.nearest_tags(_core.clones.Metric(normalize="none"), space.threads)[junctions.items]
        # Where no junction of its length has one, it goes with the clone's commonest light chain.
        voters = needed[known[needed]]
        ranked = voters[np.lexsort((kinds[voters], -group_sizes(group_numbers(clones[voters], kinds[voters]))))]
        winners, commonest = ranked[first_of_each(clones[ranked])], np.zeros(len(group_counts), np.int32)
        commonest[clones[winners]] = kinds[winners]
        placed[needed] = np.where(placed[needed] >= 0, placed[needed], commonest[clones[needed]])
    return placed
