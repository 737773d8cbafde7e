"""One chain's rows as items: its distinct sequences, with what the model needs to know of each."""

from copy import copy
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np

from clonelink import _core
from clonelink.arrays import Codes, Counts, Groups, Mask, Places, Rows, factorize, first_of_each
from clonelink.clones.likelihood.constants import ALPHABETS, LOAD_EDGES, Alphabet
from clonelink.clones.space import JunctionSpace
from clonelink.crew import cached_in_job
from clonelink.germline.calls import Calls
from clonelink.germline.options import HEAVY_LOCI
from clonelink.mutations.rows import Mutations
from clonelink.repertoire.all_chains import AllChains
from clonelink.repertoire.options import ChainOptions
from clonelink.subsets import Hashes, mixed

LOADS = len(LOAD_EDGES) + 1

# Junctions that are alike by chance: a J gene and a length or, for a chain without a D gene, a V gene and a length.
Pool: TypeAlias = tuple[str, int]


@dataclass(frozen=True)
class Shape:
    """What kind of junction is compared. A model fits only data of the shape that it was fitted to."""

    letters: str  # "bases" or "residues"
    has_d: bool
    trimmed: bool  # of its first and last codon

    @classmethod
    def of(cls, options: ChainOptions) -> Self:
        has_d = set(options.locus) <= set(HEAVY_LOCI)
        return cls("residues" if options.compares_residues else "bases", has_d, trimmed=options.cdr3)

    @property
    def alphabet(self) -> Alphabet:
        return ALPHABETS[self.letters]


@dataclass(frozen=True)
class ChainRows:
    """Some of all chains, of one kind, as the `space` reads their junctions. `classes` follows `rows`."""

    space: JunctionSpace
    rows: Places
    classes: Groups
    shape: Shape

    def pack(self, places: Places | slice, classes: Groups, tags: Codes | None = None) -> _core.clones.Junctions:
        return self.space.pack(self.rows[places], classes, tags)

    @property
    def all(self) -> AllChains:
        return self.space.chains.all

    def call_hashes(self) -> Hashes:
        """For each of `rows`, a number that depends on the names of its V and J genes alone."""
        return self.all.v.at(self.rows).hashes() << np.uint64(32) | self.all.j.at(self.rows).hashes()


@dataclass(frozen=True)
class Labels:
    """The little that is still needed of some items, once their pairs have been weighed."""

    v: Calls
    j: Calls
    lengths: Counts
    hashes: Hashes


class Items:
    """Rows are one item if they agree in class, calls, junction, mutations and `partners`: their other chain's hash.

    Every array but `of_rows` has a value for each item. Where a call is ambiguous, its first gene by name picks the
    tables.
    """

    def __init__(self, chain: ChainRows, mutations: Mutations | None = None, partners: Hashes | None = None) -> None:
        self.chain = chain
        self.shape = chain.shape
        self.threads = chain.space.threads
        self.mutations = mutations
        besides_junction = chain.call_hashes()
        # What a row lacks adds nothing, so its hash is the same in a shard in which no row has that.
        if mutations:
            besides_junction = besides_junction ^ np.where(mutations.sites() > 0, mutations.hashes(), np.uint64(0))
        if partners is not None:
            besides_junction = besides_junction ^ mixed(partners)
        self.junctions = chain.pack(
            slice(None), chain.classes, _core.rows.factorize(besides_junction.view(np.int64))[0]
        )
        self.of_rows: Places = self.junctions.items
        self.count = self.junctions.count
        self.places = np.zeros(self.count, np.int32)  # in chain.rows, of one row of each
        self.places[self.of_rows] = np.arange(len(chain.rows), dtype=np.int32)
        self.rows: Rows = chain.rows[self.places]
        self.classes: Groups = chain.classes[self.places]
        self.lengths: Counts = chain.all.lengths[self.rows]
        self.hashes: Hashes = mixed(self.junctions.hashes(chain.space.threads) ^ besides_junction[self.places])

    def with_mutations(self, mutations: Mutations) -> Self:
        """The same items, which differ from their germlines in only these changes. Nothing may have read the others."""
        items = copy(self)
        items.mutations = mutations
        return items

    @cached_in_job
    def labels(self) -> Labels:
        return Labels(self.chain.all.v.at(self.rows), self.chain.all.j.at(self.rows), self.lengths, self.hashes)

    @cached_in_job
    def class_starts(self) -> Places:
        """Items come class by class."""
        return first_of_each(self.classes)

    @cached_in_job
    def extra_copies(self) -> np.ndarray:
        return (np.bincount(self.of_rows) - 1).astype(np.float32)

    @cached_in_job
    def v_genes(self) -> tuple[Codes, list[str]]:
        """Each item's place in a list of names, and that list."""
        return self.chain.all.v.first_genes(self.rows)

    @cached_in_job
    def j_genes(self) -> tuple[Codes, list[str]]:
        return self.chain.all.j.first_genes(self.rows)

    @cached_in_job
    def _pools(self) -> tuple[Groups, list[Pool]]:
        genes, names = self.j_genes if self.shape.has_d else self.v_genes
        pools, firsts = factorize(genes, self.lengths)
        order = np.lexsort((self.lengths[firsts], genes[firsts]))  # by name, so that no sum depends on the rows' order
        keys = [(names[genes[item]], int(self.lengths[item])) for item in firsts[order]]
        return np.argsort(order).astype(np.int32)[pools], keys

    @property
    def pools(self) -> Groups:
        return self._pools[0]

    @property
    def pool_keys(self) -> list[Pool]:
        return self._pools[1]

    @cached_in_job
    def pool_lengths(self) -> Counts:
        return np.array([length for _, length in self.pool_keys], np.int32)

    @cached_in_job
    def sites(self) -> Counts:
        """The germline bases that its alignment covers; 0 without a usable one."""
        return self.mutations.sites()[self.places] if self.mutations else np.zeros(self.count, np.int32)

    @property
    def aligned(self) -> Mask:
        return self.sites > 0

    @cached_in_job
    def mutation_counts(self) -> Counts:
        return self.mutations.counts()[self.places] if self.mutations else self.sites

    @cached_in_job
    def loads(self) -> Counts:
        """How mutated it is, as a bin of LOAD_EDGES."""
        if not self.mutations:
            return self.sites
        for_standard_sites = self.mutation_counts * _core.likelihood.STANDARD_SITES / np.maximum(self.sites, 1)
        return np.searchsorted(LOAD_EDGES, for_standard_sites).astype(np.int32)

    @cached_in_job
    def sequences(self) -> _core.likelihood.Sequences:
        """The same, as the kernels take it."""
        v, j = self.chain.all.v, self.chain.all.j
        return _core.likelihood.Sequences(
            self.junctions,
            self.mutations or Mutations(),
            profiles=np.where(self.aligned, self.places, np.int32(-1)),
            v_calls=_core.likelihood.CallSets(*v.ranked_sets()),
            j_calls=_core.likelihood.CallSets(*j.ranked_sets()),
            v=v.codes[self.rows],
            j=j.codes[self.rows],
            genes=self.v_genes[0],
            pools=self.pools,
            loads=self.loads,
        )

    def count_pairs(
        self, subset: Places, groups: Groups, tables: Places, *, tags: Codes | None = None, values: Counts | None = None
    ) -> np.ndarray:
        """The pairs within each group, or those that differ in tag: by table, distance and summed value.

        The arguments follow `subset`. The items of a group have one length and one table.
        """
        groups, firsts = factorize(groups)
        own_tags = np.arange(len(subset), dtype=np.int32) if tags is None else tags
        junctions = self.chain.pack(self.places[subset], groups, own_tags)
        of_items = np.zeros(junctions.count, np.int32)
        if values is not None:
            of_items[junctions.items] = values
        largest, table_count = int(of_items.max(initial=0)), int(tables.max(initial=-1)) + 1
        pairs = _core.likelihood.count_distances(
            junctions, tables[firsts], table_count, of_items, largest, self.threads
        )
        return pairs.reshape(table_count, _core.likelihood.MISMATCHES, 2 * largest + 1)
