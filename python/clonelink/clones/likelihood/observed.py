"""Everything that the method takes from the data before any model is applied.

Each value here depends only on the rows of the same territory (repertoire/classes.py). That is why a shard, or a
piece of a run, gets the clones that the whole data set would give it.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from clonelink.arrays import Groups, Mask, Places, group_numbers
from clonelink.clones.likelihood.items import ChainRows, Items, Shape
from clonelink.clones.likelihood.recurrent import without_recurrent
from clonelink.clones.likelihood.start import first_clones
from clonelink.clones.space import JunctionSpace
from clonelink.germline.calls import is_among
from clonelink.germline.options import T_CELL_LOCI, GermlineOptions
from clonelink.mutations.genotype import find_genotype
from clonelink.mutations.rows import differences_of
from clonelink.progress import step
from clonelink.repertoire.classes import find_families
from clonelink.subsets import representatives


@dataclass(frozen=True)
class Observed:
    """The arrays have a value for each heavy item."""

    heavy: Items
    first_clones: Groups
    families: Groups  # of one scope and V family; links across classes stay inside one
    unclear: Mask  # whether its junction has ambiguous letters
    of_t_cell: Mask  # whose receptor does not mutate
    light: Items | None
    light_items: Places  # of its cell's light chain, or -1

    @cached_property
    def first_leaders(self) -> Places:
        """One item of each first clone."""
        return representatives(self.first_clones, self.heavy.hashes)

    @cached_property
    def rivals(self) -> Groups:
        """Equal for the items of one class with the same genes, which an ambiguous call may have mixed with others."""
        return group_numbers(self.heavy.classes, self.heavy.v_genes[0], self.heavy.j_genes[0])


@step("  Find distinct sequences, first clones and alleles")
def observe(space: JunctionSpace, genes: GermlineOptions, *, use_light_chains: bool) -> Observed:
    chains, options, members, threads = space.chains, space.chains.options, space.chains.members, space.threads
    shape = Shape.of(options)
    # A light chain is weighed only if its cell has no other.
    every = chains.all
    is_weighed = (np.bincount(every.heavy_rows)[every.heavy_rows] == 1) & use_light_chains
    lights, light_members = every.lights[is_weighed], np.searchsorted(members, every.heavy_rows[is_weighed])
    light, light_items, partners = None, np.full(len(members), -1, np.int32), None
    if len(lights):
        by_length = ChainRows(space, lights, group_numbers(every.lengths[lights]), replace(shape, has_d=False))
        light = Items(by_length, differences_of(chains, lights, threads))
        light_items[light_members] = light.of_rows
        partners = np.where(light_items >= 0, light.hashes[light_items], np.uint64(0))
    of_t_cell = is_among(chains.loci[members], T_CELL_LOCI)
    if (mutations := differences_of(chains, members, threads)) and of_t_cell.any():  # theirs are reading errors
        mutations = mutations.at(np.where(of_t_cell, -1, np.arange(len(members), dtype=np.int32)))
    heavy = Items(ChainRows(space, members, space.classes, shape), mutations, partners)
    clones = first_clones(heavy)
    families, clones_of_members = find_families(chains), clones[heavy.of_rows]

    def with_telling_mutations(items: Items, own: NDArray[np.intp] | slice) -> Items:
        mutations, rows, own_clones = items.mutations, items.chain.rows, clones_of_members[own]
        if not mutations:
            return items
        if items is heavy:  # a shard has only some of a subject's light chains of each family
            mutations = find_genotype(
                chains, rows, mutations, own_clones, genes, threads, apart=options.group_by
            ).changes
        hashes = items.hashes[items.of_rows]
        return items.with_mutations(
            without_recurrent(mutations, chains, rows, own_clones, families[own], hashes, threads)
        )

    return Observed(
        with_telling_mutations(heavy, slice(None)),
        first_clones=clones,
        families=families[heavy.places],
        unclear=chains.ambiguous[heavy.rows] > 0,
        of_t_cell=of_t_cell[heavy.places],
        light=light and with_telling_mutations(light, light_members),
        light_items=light_items[heavy.places],
    )
