"""Gene calls: from any tool's text to sets of names."""

import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clonelink.arrays import MISSING, Categories, Codes, Counts, Groups, Mask, Places, Rows, commonest, factorize
from clonelink.germline.options import LOCI, CallOptions
from clonelink.subsets import Hashes

MAX_CALLS = 100

# Human genes that IMGT names as duplicates of another. A final D is not enough: OGRDB's IGHV0-4G7D is no duplicate.
_DUPLICATES = {
    **{f"IGHV{gene}D": f"IGHV{gene}" for gene in ("1-69", "2-70", "3-23", "3-43", "3-64")},
    **{
        f"IGKV{family}D-{position}": f"IGKV{family}-{position}"
        for family, positions in {
            1: (8, 12, 13, 16, 17, 27, 33, 37, 39),
            2: (18, 24, 26, 28, 29, 30, 40),
            3: (7, 11, 15, 20),
            6: (21,),
        }.items()
        for position in positions
    },
}
_STANDARD_NAME = re.compile(r"(?:IG[HKL]|TC?R[ABGD])[VDJ](?:\([IV]+\))?(?:(?!/IG|/TR)[\w./*-])+")
_FAMILY = re.compile(r"(IG[HKL]|TC?R[ABGD])V\d+")  # all other names are one family
_SLASHED = re.compile(r"([A-Z]+)(\d+-)?([-\d]+D?(?:/\d[-\d]*D?)+)")  # IGHV3-53/66 and IGHV3-53/3-66; not IGHV3/OR16-9
_REMARK = re.compile(r"\([^()]*\)")
_SEPARATOR = re.compile(r"[,;|]|\sOR\s")
_NO_CALL = {"", *(word.upper() for word in MISSING)}
_LOCUS_WORDS = {
    word: locus for locus in LOCI for word in (locus, locus[2], f"V{locus[2]}", locus.replace("TR", "TCR"))
} | {"HEAVY": "IGH", "KAPPA": "IGK", "LAMBDA": "IGL", "LIGHT": "IGL"}


def parse_call(call: str, options: CallOptions) -> tuple[str, ...]:
    """The distinct genes or alleles in a call, in its order. Names outside the IMGT pattern are kept as they are."""
    text = call.upper()
    names = _STANDARD_NAME.findall(text)
    if options.imgt_names_only:
        names = [name for name in names if options.gene_level == "gene" or "*" in name or "-" in name]
    elif not names:
        pieces = (piece.strip() for piece in _SEPARATOR.split(_REMARK.sub("", text)))
        names = [name for name in pieces if name.partition("*")[0] not in _NO_CALL]
    if not options.imgt_names_only:
        names = [name for written in names for name in _either(written)]
    found = []
    for name in names[:1] if options.gene_calls == "first" else names:
        gene, star, allele = name.partition("*")
        gene = _DUPLICATES.get(gene, gene) if options.fold_duplicates else gene
        found.append(gene + star + allele if options.gene_level == "allele" else gene)
    return tuple(dict.fromkeys(found))


def _either(name: str) -> list[str]:
    """The genes that a slash stands between."""
    if not (slashed := _SLASHED.fullmatch(name)):
        return [name]
    locus, family, genes = slashed[1], slashed[2] or "", slashed[3].split("/")
    return [locus + (gene if at and "-" in gene else family + gene) for at, gene in enumerate(genes)]


def locus_number(text: str) -> int:
    """The place in LOCI, from 1, of a gene's name or a locus column's value; 0 if it does not say."""
    text = text.upper()
    locus = _LOCUS_WORDS.get(text) or text.replace("TCR", "TR")[:3]
    return LOCI.index(locus) + 1 if locus in LOCI else 0


def is_among(loci: Codes, names: Collection[str]) -> Mask:
    """For these locus numbers."""
    return np.array([False, *(locus in names for locus in LOCI)])[loci]


@dataclass(frozen=True)
class Calls:
    """A column of calls. Rows with the same genes share a code; code 0 has none."""

    codes: Codes
    sets: list[tuple[str, ...]]

    @classmethod
    def parse(cls, column: Categories, options: CallOptions) -> "Calls":
        known: dict[tuple[str, ...], int] = {(): 0}
        recoded = [known.setdefault(tuple(sorted(parse_call(call, options))), len(known)) for call in column.values]
        return cls(np.array(recoded, np.int32)[column.codes], list(known))

    def at(self, rows: Rows) -> "Calls":
        return Calls(self.codes[rows], self.sets)

    def followed_by(self, other: "Calls") -> "Calls":
        known = {genes: code for code, genes in enumerate(dict.fromkeys([*self.sets, *other.sets]))}
        recoded = np.array([known[genes] for genes in other.sets], np.int32)[other.codes]
        return Calls(np.concatenate([self.codes, recoded]), list(known))

    def spelled(self) -> Categories:
        return Categories(self.codes, [",".join(genes) for genes in self.sets])

    def commonest(self, clones: Groups, count: int) -> "Calls":
        """Each clone's call. Every row has one vote, since its copies tell no more of the gene than it does."""
        return Calls(commonest(self.spelled(), clones, count), self.sets)

    def sizes(self) -> Counts:
        """For each code, its number of genes."""
        return np.array([len(genes) for genes in self.sets], np.int32)

    def hashes(self) -> Hashes:
        """For each row, a 32-bit number that depends on the names of its genes alone."""
        return np.array([zlib.crc32(name.encode()) for name in self.spelled().values], np.uint64)[self.codes]

    def share_a_gene(self, rows: Rows, others: Rows) -> Mask:
        """For each of these pairs of rows."""
        a, b = self.codes[rows], self.codes[others]
        kinds, firsts = factorize(a, b)
        pairs = zip(a[firsts].tolist(), b[firsts].tolist(), strict=True)
        return np.array([not set(self.sets[x]).isdisjoint(self.sets[y]) for x, y in pairs], bool)[kinds]

    def are_usable(self) -> Mask:
        """For each row, whether it has genes, and not too many."""
        return ((self.sizes() > 0) & (self.sizes() <= MAX_CALLS))[self.codes]

    def loci(self) -> Codes:
        """For each row, the locus number of its genes."""
        return np.array([locus_number(genes[0]) if genes else 0 for genes in self.sets], np.int32)[self.codes]

    def families(self) -> Codes:
        """For each row, a number for the family of its first V gene."""
        families: dict[str, int] = {}
        names = (_FAMILY.match(genes[0]) if genes else None for genes in self.sets)
        of_calls = [families.setdefault(name[0] if name else "", len(families)) for name in names]
        return np.array(of_calls, np.int32)[self.codes]

    @cached_property
    def names(self) -> list[str]:
        """Every gene that is called, in order of name."""
        return sorted({name for genes in self.sets for name in genes})

    def ranked_sets(self) -> tuple[Places, Codes]:
        """Where each code's genes start, with the end of the last; and those genes, as places in `names`."""
        ranks = {name: rank for rank, name in enumerate(self.names)}
        starts = np.concatenate([[0], np.cumsum(self.sizes())]).astype(np.int32)
        return starts, np.array([ranks[name] for genes in self.sets for name in genes], np.int32)

    def first_genes(self, rows: Rows | slice) -> tuple[Codes, list[str]]:
        """For rows that have a call, the first of its genes as a place in `names`; and those names."""
        starts, genes = self.ranked_sets()
        return genes[starts[self.codes[rows]]], self.names

    def expand(self, rows: Rows) -> tuple[Places, Codes]:
        """One entry for each gene of each of these rows: the row's place in `rows`, and the gene's place in `names`."""
        (starts, genes), codes = self.ranked_sets(), self.codes[rows]
        counts = np.diff(starts)[codes]
        places = np.repeat(np.arange(len(rows), dtype=np.int32), counts)
        first_gene, first_entry = starts[codes], np.cumsum(counts) - counts
        nth_of_row = np.arange(len(places)) - first_entry[places]
        return places, genes[first_gene[places] + nth_of_row]


def gene_pairs(v: Calls, j: Calls, rows: Rows) -> tuple[Places, Codes, Codes]:
    """One entry for each (V, J) pair that a row stands for: the row's place in `rows`, the V and the J."""
    places, v_genes = v.expand(rows)
    repeats, j_genes = j.expand(rows[places])
    return places[repeats], v_genes[repeats], j_genes
