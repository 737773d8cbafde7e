"""Reference genes: the user's FASTA files, and then OGRDB's human, mouse and rhesus sets.

A name in a row's call only suggests genes. Whether one of them is used depends on the read, since species share names:
see cpp/annotation/reference.hpp.
"""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from operator import ne
from pathlib import Path

import numpy as np

from clonelink import _core
from clonelink.arrays import Codes
from clonelink.errors import DataError
from clonelink.germline.calls import parse_call
from clonelink.germline.genes import HUMAN, MACAQUE, PACKAGED, USERS, Gene, read_genes
from clonelink.germline.options import SPECIES, CallOptions, fasta_files

logger = logging.getLogger(__name__)

USERS_GENES = "clone_germlines"  # the column in which `clones` leaves the fingerprint of --germlines

ALLELES = CallOptions(gene_level="allele", fold_duplicates=False)
_GENES = CallOptions()
_J_END, _J_UNLIKE = 34, 2  # the bases of a light J gene that trimming leaves; and how many differ in IGLJ2 and IGLJ3


class Germlines:
    def __init__(self, genes: Sequence[Gene]) -> None:
        self.d_genes = [gene for gene in genes if gene.kind == "D"]
        self.c_genes = [gene for gene in genes if gene.kind == "C"]
        # As the kernel numbers them. It is fastest where the genes that it compares with a read are neighbours.
        self.genes = [gene for kind in "VJ" for gene in genes if gene.kind == kind and gene.edge is not None]
        self.kernel = _core.germline.Reference(
            [(gene.name, gene.sequence, gene.edge or 0, gene.kind == "V", gene.set, gene.locus) for gene in self.genes]
        )
        self._called: dict[str, list[int]] = {}

    def called(self, call: str) -> list[int]:
        """The genes that a call may mean: its alleles, else every allele of its genes; the user's if there are any."""
        if call not in self._called:
            choices = (
                [number for name in parse_call(call, level) for number in self._named.get((is_users, name), ())]
                for is_users in (True, False)
                for level in (ALLELES, _GENES)
            )
            self._called[call] = sorted(next(filter(None, choices), []))
        return self._called[call]

    @property
    def fingerprint(self) -> str:
        """Of the user's V and J genes, whatever their files are called."""
        own = "".join(f">{gene.name}\n{gene.bases}\n" for gene in self.genes if gene.set == USERS)
        return f"genes_{hashlib.sha256(own.encode()).hexdigest()[:12]}"

    @cached_property
    def by_flank(self) -> dict[str, list[int]]:
        """The V genes that are equal up to their cysteine."""
        twins = defaultdict(list)
        for place, gene in enumerate(self.genes):
            if gene.kind == "V":
                twins[self.kernel.gapped_flank(place)].append(place)
        return twins

    @cached_property
    def _named(self) -> dict[tuple[bool, str], list[int]]:
        """For the user's genes and for the packaged ones: their numbers by allele, and by gene."""
        named = defaultdict(list)
        for number, gene in enumerate(self.genes):
            for name in {gene.name.upper(), *_genes_in(gene.name.partition("*")[0])}:
                named[gene.set == USERS, name].append(number)
        return named


@cache
def _genes_in(name: str) -> tuple[str, ...]:
    return parse_call(name, _GENES)


def load_germlines(places: Sequence[str] = ()) -> Germlines:
    """The genes of these files and folders, and the packaged ones."""
    if not places:
        return _packaged()
    found = tuple((path, gene) for path in fasta_files(places) for gene in read_genes(path, USERS))
    return _with_users(found, places[0])


@lru_cache(maxsize=1)  # several steps of one run ask for the same genes
def _with_users(found: tuple[tuple[Path, Gene], ...], first_place: str) -> Germlines:
    genes = sorted((gene for _, gene in found if gene.is_whole), key=lambda gene: (gene.name, gene.sequence))
    if not genes:
        raise DataError(f"{first_place}: --germlines has no whole gene")
    if len(genes) < len(found):
        path, example = next((path, gene) for path, gene in found if not gene.is_whole)
        logger.warning(
            f"{path}: genes that are not used, as they are empty, far too long, or a V gene without its conserved "
            f"cysteine: {len(found) - len(genes):,}, such as {example.name[:50]}"
        )
    return Germlines([*genes, *_packaged_genes()])


@cache
def human_genes() -> dict[str, Gene]:
    return {gene.name: gene for gene in read_genes(PACKAGED / "human.fasta", HUMAN)}


@cache
def _packaged() -> Germlines:
    return Germlines(_packaged_genes())


@cache
def _packaged_genes() -> list[Gene]:
    genes = []
    for gene_set, species in enumerate(SPECIES, HUMAN):
        genes += [*read_genes(PACKAGED / f"{species}.fasta", gene_set), *_constant_genes(species, gene_set)]
    return genes


def _constant_genes(species: str, gene_set: int) -> list[Gene]:
    if gene_set != MACAQUE:
        return list(read_genes(PACKAGED / f"{species}_constant.fasta", gene_set))
    # Human genes are close enough to tell a macaque's classes, but its subclasses and lambda genes are its own.
    human = _constant_genes("human", HUMAN)
    return [replace(gene, name=gene.name[:4], set=gene_set) for gene in human]


def look_alikes(j_names: Sequence[str]) -> Codes:
    """A number for each J gene, which it shares with those that a mutation or two make an aligner take it for."""
    ends = {gene.gene_name: gene.bases[-_J_END:] for gene in human_genes().values() if gene.kind == "J"}

    def are_alike(one: str, other: str) -> bool:
        return one == other or (one in ends and other in ends and sum(map(ne, ends[one], ends[other])) <= _J_UNLIKE)

    known = sorted(ends.keys() & set(j_names))
    leaders = [next((other for other in known if are_alike(name, other)), name) for name in j_names]
    return np.unique(np.array(leaders, str), return_inverse=True)[1].astype(np.int32)
