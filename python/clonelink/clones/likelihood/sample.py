"""Everything that the method takes from the data before any model is applied.

Each value here depends only on the rows of the same territory (repertoire/territories.py). That is why a shard, with a
stored model, gets the clones that the whole data set would give it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clonelink.arrays import Counts, Groups, Mask, Places, group_numbers, rows_where
from clonelink.clones.likelihood.constants import BASES, RESIDUES
from clonelink.clones.likelihood.items import ChainRows, Items, Shape
from clonelink.clones.likelihood.start import first_clones
from clonelink.clones.space import JunctionSpace
from clonelink.mutations.rows import load_mutations
from clonelink.repertoire import chains as chain_reading
from clonelink.repertoire.classes import family_parts
from clonelink.repertoire.light_chains import find_light_chains
from clonelink.sampling import representatives


@dataclass(frozen=True)
class Sample:
    """The arrays have a value for each heavy item."""

    heavy: Items
    first_clones: Groups
    rough_classes: Mask  # for each class, whether its first clones are a rough guess
    parts: Groups  # of one scope and V family; links across classes stay inside one
    ambiguous: Counts  # letters in the junction
    light: Items | None
    light_items: Places  # of its cell's light chain, or -1

    @cached_property
    def first_leaders(self) -> Places:
        """One item of each first clone."""
        return representatives(self.first_clones, self.heavy.hashes)

    def leaders_after(self, leaders: Places, clones: Groups, classes: Mask) -> Places:
        """One item of each clone, now that these classes have those `clones`."""
        regrouped = rows_where(classes[self.heavy.classes])
        new = regrouped[representatives(clones[regrouped], self.heavy.hashes[regrouped])]
        return np.concatenate([leaders[~classes[self.heavy.classes[leaders]]], new])

    @cached_property
    def rivals(self) -> Groups:
        """Equal for the items of one class with the same genes, which an ambiguous call may have mixed with others."""
        return group_numbers(self.heavy.classes, self.heavy.v_genes[0], self.heavy.j_genes[0])


def take_sample(space: JunctionSpace, *, use_light_chains: bool) -> Sample:
    chains, options = space.chains, space.chains.options
    shape = Shape(
        RESIDUES if options.compares_residues else BASES,
        has_d=set(options.locus) <= {"IGH", "TRB", "TRD"},
        trimmed=options.cdr3,
    )
    members, classes, threads = chains.members, space.classes, space.threads
    chain = ChainRows(
        members, classes, chains.v, chains.j, chains.lengths, chains.junctions, space.reading, shape, threads
    )
    light, light_members = _light_chains(space, shape) if use_light_chains else (None, members[:0])
    light_items, partners = np.full(len(members), -1, np.int32), None
    if light:
        light_items[light_members] = light.of_rows
        partners = np.where(light_items >= 0, light.hashes[light_items], np.uint64(0))
    heavy = Items(chain, load_mutations(chains.repertoire, members, threads), partners)
    clones, rough_classes = first_clones(heavy)

    # Alleles are a subject's own, and are judged within a part so that every shard judges alike.
    parts, lineages = family_parts(chains), (classes, clones[heavy.of_rows])
    owners = group_numbers(parts, chains.subjects[members]) if options.pool_subjects else parts
    heavy.undo_alleles(owners, *lineages)
    if light:
        light.undo_alleles(*(of_members[light_members] for of_members in (owners, *lineages)))
    return Sample(
        heavy,
        first_clones=clones,
        rough_classes=rough_classes,
        parts=parts[heavy.places],
        ambiguous=chains.ambiguous[heavy.rows],
        light=light,
        light_items=light_items[heavy.places],
    )


def _light_chains(space: JunctionSpace, heavy_shape: Shape) -> tuple[Items | None, Places]:
    """The light chains of the cells that have exactly one, and the member that each of their rows belongs to."""
    chains, threads = space.chains, space.threads
    lights = find_light_chains(chains, threads)
    if lights is None:
        return None, chains.members[:0]
    single = np.bincount(lights.heavy_rows)[lights.heavy_rows] == 1
    if not single.any():
        return None, chains.members[:0]
    rows, members = lights.rows[single], np.searchsorted(chains.members, lights.heavy_rows[single]).astype(np.int32)

    in_own_rows = lights.column == chains.options.sequence_column  # else beside the heavy chain, as a whole junction
    reading = space.reading if in_own_rows else chain_reading.BASES
    shape = Shape(heavy_shape.letters if in_own_rows else BASES, False, heavy_shape.trimmed and in_own_rows)
    by_length = group_numbers(lights.lengths[rows])
    junctions = chains.repertoire.texts[lights.column]
    chain = ChainRows(rows, by_length, lights.v, lights.j, lights.lengths, junctions, reading, shape, threads)
    return Items(chain, load_mutations(chains.repertoire, rows, threads, "" if in_own_rows else "_light")), members
