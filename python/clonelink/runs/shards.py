"""Cuts a data set into shards that no clone spans."""

import numpy as np

from clonelink.arrays import Groups, group_numbers
from clonelink.progress import step
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.classes import find_classes, find_territories, scope_of

_PAIRS_PER_ROW = 300_000  # a row costs as much as this many pairs of its subject and length, most in other classes


@step("Assign shards")
def assign_shards(chains: Chains, count: int, *, by_length: bool) -> Groups:
    """A shard from 0 for each row. Every shard has rows that make clones, so there may be fewer than `count`.

    Cutting `by_length` gives more and evener pieces, but suits only the methods that keep lengths apart.
    """
    pieces = _pieces(chains, by_length=by_length)
    sizes = np.bincount(pieces).astype(float)
    costs = sizes + sizes**2 / _PAIRS_PER_ROW
    # A later step may allow no ambiguous letters, so a piece that has only such rows cannot be a shard by itself.
    has_clear_rows = np.bincount(pieces, chains.ambiguous[chains.members] == 0) > 0
    loads = np.zeros(np.clip(np.count_nonzero(has_clear_rows), 1, count))
    shard_of_piece = np.empty(len(sizes), np.int32)
    for piece in np.lexsort((-costs, ~has_clear_rows)):
        shard_of_piece[piece] = loads.argmin()
        loads[shard_of_piece[piece]] += costs[piece]

    # Rows without a clone are dealt round; the chains of a cell stay together, with its heavy chain if it has one.
    units = chains.cells.of_row if chains.cells else np.arange(chains.repertoire.rows, dtype=np.int32)
    shard_of_unit = np.arange(units.max() + 1, dtype=np.int32) % np.int32(len(loads))
    shard_of_unit[units[chains.members]] = shard_of_piece[pieces]
    return shard_of_unit[units]


def _pieces(chains: Chains, *, by_length: bool) -> Groups:
    """For each member, the group that must stay in one shard."""
    if by_length:
        return group_numbers(*scope_of(chains))
    # Finished clones are cut for `lineages`, whose genotypes need all of a subject's rows of each V family.
    is_grouped = all("clone_note" in source.table.header for source in chains.repertoire.sources)
    if is_grouped and (len(chains.all.lights) or chains.options.group_by):
        return group_numbers((chains.subjects * (not chains.options.pool_subjects))[chains.members])
    return find_territories(chains, find_classes(chains))
