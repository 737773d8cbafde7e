"""One germline gene, and the FASTA files that hold genes.

Alignment is anchored at the junction, so all that must be known of a gene is its kind and where its conserved codon is.
Both follow from its bases if its name does not say, which is why a file of genes needs no table beside it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from operator import eq
from pathlib import Path

from clonelink.errors import DataError
from clonelink.germline.calls import locus_number
from clonelink.tables.documents import read_document

PACKAGED = Path(__file__).parents[1] / "data" / "germline"
USERS, HUMAN, MOUSE, MACAQUE = range(4)  # the sets: the user's genes, and then those of each of SPECIES

_CYS_COLUMN = 309  # codon 104 of an IMGT-gapped V gene
_V_END = 75  # the last letters of a V gene, which hold its conserved cysteine
_V_EDGE = re.compile(".*GA[TC].{9}TA[TC]...(?=TG[TC])")  # DxxxYxC, at its last match
# A gene without that motif has its cysteine where it is most like the consensus, EDxAxYYC, in at least so many bases.
_BEFORE_CYS, _FEWEST_LIKE = "GA.GA....GC....TATTAC", 7
_CYS = re.compile("TG[TC]")
_J_EDGE = re.compile("(TGG|TT[TC])(?=GG....GG)")  # [WF]GxG
_J_FLANK = {True: 31, False: 28}  # bases after the junction in a heavy chain, and in any other
_SHORTEST_V, _SHORTEST_J = 150, 35
_LONGEST = {"V": 1000, "D": 300, "J": 300, "C": 5000}  # bases; far more than any gene has, even with its leader
_KIND = re.compile(r"(?:IG[HKL]|TC?R[ABGD])(V|D(?=[^*_])|J(?!-C)|)", re.IGNORECASE)  # IGHD alone is a constant gene
_WORD = 18  # bases; no V gene shares so many with a constant gene


@dataclass(frozen=True)
class Gene:
    name: str
    kind: str  # V, D, J or C
    sequence: str  # in capitals, with dots for IMGT gaps
    set: int

    @property
    def locus(self) -> int:
        """0 if its name does not say."""
        return locus_number(self.name) if _KIND.match(self.name) else 0

    @property
    def gene_name(self) -> str:
        """Without the allele."""
        return self.name.partition("*")[0].upper()

    @cached_property
    def edge(self) -> int | None:
        """The column at which a V gene's junction starts, or a J gene's ends. None if a V gene lacks its cysteine."""
        sequence = self.sequence
        if self.kind == "J":
            motif = _J_EDGE.search(sequence)
            is_heavy = self.name.upper().startswith("IGH")
            return motif.end() if motif else max(len(sequence) - _J_FLANK[is_heavy], 0)
        bases = self.bases
        start = max(len(bases) - _V_END, 0)
        if motif := _V_EDGE.match(bases, start):
            return self._column_of(motif.end())
        if "." in sequence and sequence.startswith(("TGT", "TGC"), _CYS_COLUMN):
            return _CYS_COLUMN
        edges = [codon.start() for codon in _CYS.finditer(bases, max(start, len(_BEFORE_CYS)))]
        likeness = {edge: sum(map(eq, bases[edge - len(_BEFORE_CYS) : edge], _BEFORE_CYS)) for edge in edges}
        best = max(edges, key=likeness.__getitem__, default=None)
        return self._column_of(best) if best and likeness[best] >= _FEWEST_LIKE else None

    def _column_of(self, base: int) -> int:
        column = len(self.sequence) - len(self.bases) + base  # if no gap follows it, as nearly always
        while column - self.sequence.count(".", 0, column) > base or self.sequence[column] == ".":
            column -= 1
        return column

    @property
    def bases(self) -> str:
        return self.sequence.replace(".", "")

    @property
    def anchor(self) -> int:
        """Where in `bases` the conserved codon of a V or J gene starts."""
        edge = 0 if self.kind == "D" else self.edge or 0
        return edge - 3 if self.kind == "J" else edge - self.sequence.count(".", 0, edge)

    @property
    def is_whole(self) -> bool:
        """Not if its file was cut off in it, or lost a header and so joined it to others."""
        has_usual_length = 0 < len(self.bases) <= _LONGEST[self.kind]
        return has_usual_length and (self.kind != "V" or self.edge is not None)


def read_genes(path: Path, gene_set: int) -> Iterator[Gene]:
    """Headers may be plain names, IMGT's or Cell Ranger's. Leaders and untranslated regions are passed over."""
    text = read_document(path, kind="a FASTA file of genes", first_letter=">", most_megabytes=64)
    for record in re.split(r"\n[ \t]*>", "\n" + text.strip().replace("\r", "\n"))[1:]:
        header, _, lines = record.partition("\n")
        sequence = "".join(lines.upper().split()).replace("-", ".").replace("U", "T")
        if sequence.encode().translate(None, b"ACGTNRYSWKMBDHV."):
            raise DataError(f"{path}: {header[:50]} is not a sequence of bases")
        words = header.replace('"', "").replace("|", " ").replace("__", " ").split() or [""]
        name = next(filter(_KIND.match, words), words[0])
        if "|5'UTR|" not in header.upper() and "|L-PART" not in header.upper():
            bases = sequence.replace(".", "")
            kind = _kind_of(name, bases)
            yield Gene(name, kind, sequence if kind == "V" else bases, gene_set)


def _kind_of(name: str, bases: str) -> str:
    """A name that is not IMGT's leaves it to the bases."""
    if named := _KIND.match(name.upper()):
        return named[1] or "C"
    if not _constant_words().isdisjoint(_words(bases)):
        return "C"
    if len(bases) >= _SHORTEST_V:
        return "V"
    return "J" if len(bases) >= _SHORTEST_J and _J_EDGE.search(bases) else "D"


def _words(bases: str) -> Iterator[str]:
    return (bases[start : start + _WORD] for start in range(len(bases) - _WORD + 1))


@cache
def _constant_words() -> frozenset[str]:
    genes = (gene for path in PACKAGED.glob("*_constant.fasta") for gene in read_genes(path, USERS))
    return frozenset(word for gene in genes for word in _words(gene.bases))
