"""Reference genes: the user's FASTA files, and then OGRDB's human and mouse sets.

Alignment is anchored at the junction, so all that must be known of a gene is where its conserved codon is. A name only
suggests genes. Whether one of them is used depends on the read, since species share names:
see cpp/annotation/reference.hpp.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from clonelink import _core
from clonelink.errors import DataError
from clonelink.germline.calls import locus_number, parse_call
from clonelink.germline.options import CallOptions, fasta_files
from clonelink.tables.documents import read_document

logger = logging.getLogger(__name__)

PACKAGED = Path(__file__).parents[1] / "data" / "germline"
USERS, HUMAN, MOUSE = range(3)  # the sets, in order of preference

_CYS_COLUMN = 309  # codon 104 of an IMGT-gapped V gene
# The conserved cysteine in a V gene's last bases, by DxxxYxC, by YxC, or alone. Each pattern takes its last match.
_V_END = 75
_V_EDGES = [re.compile(f".*{before}(?=TG[TC])") for before in ("GA[TC].{9}TA[TC]...", "TA[TC]...", "")]
_J_EDGE = re.compile("(TGG|TT[TC])(?=GG....GG)")  # [WF]GxG
_J_FLANK = {True: 31, False: 28}  # bases after the junction in a heavy chain, and in any other
_SHORTEST_V, _SHORTEST_J = 150, 35
_LONGEST = {"V": 1000, "D": 300, "J": 300}  # bases; far more than any gene has, even with its leader and signals
_KIND = re.compile(r"(?:IG[HKL]|TC?R[ABGD])([VDJ]?)(.?)")
_ALLELES = CallOptions(gene_level="allele", fold_duplicates=False)
_GENES = CallOptions()


@dataclass(frozen=True)
class Gene:
    name: str
    kind: str  # V, D or J
    sequence: str  # in capitals, with dots for IMGT gaps
    set: int

    @property
    def locus(self) -> int:
        return locus_number(self.name) if _KIND.match(self.name) else 0

    @property
    def edge(self) -> int | None:
        """The column at which a V gene's junction starts, or a J gene's ends. None if a V gene lacks its cysteine."""
        sequence = self.sequence
        if self.kind == "J":
            motif = _J_EDGE.search(sequence)
            return motif.end() if motif else max(len(sequence) - _J_FLANK[self.name.startswith("IGH")], 0)
        start = max(len(sequence) - _V_END, 0)
        found = (pattern.match(sequence, start) for pattern in _V_EDGES)
        motif = next(found)
        if not motif and "." in sequence and sequence.startswith(("TGT", "TGC"), _CYS_COLUMN):
            return _CYS_COLUMN
        motif = motif or next(filter(None, found), None)
        return motif.end() if motif else None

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


class Germlines:
    def __init__(self, genes: Sequence[Gene]) -> None:
        self.d_genes = [gene for gene in genes if gene.kind == "D"]
        edges = {gene: edge for gene in genes if gene.kind != "D" and (edge := gene.edge) is not None}
        self.genes = list(edges)  # V and J, as the kernel numbers them
        self.kernel = _core.annotation.Reference(
            [(gene.sequence, edge, gene.kind == "V", gene.set, gene.locus) for gene, edge in edges.items()]
        )
        # For the user's genes and for the packaged ones: their numbers by allele, and by gene.
        self._named: dict[tuple[bool, str], list[int]] = defaultdict(list)
        for number, gene in enumerate(self.genes):
            for name in {gene.name, *parse_call(gene.name, _GENES)}:
                self._named[gene.set == USERS, name].append(number)
        self._called: dict[str, list[int]] = {}

    def called(self, call: str) -> list[int]:
        """The genes that a call may mean: its alleles, else every allele of its genes; the user's if there are any."""
        if call not in self._called:
            choices = (
                [number for name in parse_call(call, level) for number in self._named.get((is_users, name), ())]
                for is_users in (True, False)
                for level in (_ALLELES, _GENES)
            )
            self._called[call] = sorted(next(filter(None, choices), []))
        return self._called[call]


def load_germlines(places: Sequence[str] = ()) -> Germlines:
    """The genes of these files and folders, and the packaged ones."""
    if not places:
        return _packaged()
    found = tuple((path, gene) for path in fasta_files(places) for gene in _read_genes(path, USERS))
    return _with_users(found, places[0])


@lru_cache(maxsize=1)  # several steps of one run ask for the same genes
def _with_users(found: tuple[tuple[Path, Gene], ...], first_place: str) -> Germlines:
    genes = sorted((gene for _, gene in found if gene.is_whole), key=lambda gene: (gene.name, gene.sequence))
    if not any(gene.kind in "VJ" for gene in genes):
        raise DataError(f"{first_place}: --germlines has no whole V or J gene")
    if len(genes) < len(found):
        path, example = next((path, gene) for path, gene in found if not gene.is_whole)
        logger.warning(
            f"{path}: genes that are not used, as they are empty, far too long, or a V gene without its conserved "
            f"cysteine: {len(found) - len(genes):,}, such as {example.name[:50]}"
        )
    return Germlines([*genes, *_packaged_genes()])


@cache
def human_genes() -> dict[str, Gene]:
    return {gene.name: gene for gene in _read_genes(PACKAGED / "human.fasta", HUMAN)}


@cache
def _packaged() -> Germlines:
    return Germlines(_packaged_genes())


@cache
def _packaged_genes() -> list[Gene]:
    return [*human_genes().values(), *_read_genes(PACKAGED / "mouse.fasta", MOUSE)]


def _read_genes(path: Path, gene_set: int) -> Iterator[Gene]:
    """Headers may be plain names, IMGT's or Cell Ranger's. Leaders and constant genes are passed over."""
    text = read_document(path, kind="a FASTA file of genes", first_letter=">", most_megabytes=64)
    for record in re.split(r"(?:^|[\r\n])[ \t]*>", text.strip())[1:]:
        header, *lines = record.upper().splitlines() or [""]
        sequence = "".join("".join(lines).split()).replace("-", ".").replace("U", "T")
        if re.search("[^ACGTNRYSWKMBDHV.]", sequence):
            raise DataError(f"{path}: {header[:50]} is not a sequence of bases")
        words = re.split(r"[|\s]|__", header.strip())
        name = next((word for word in words if _KIND.match(word)), words[0])
        bases = sequence.replace(".", "")
        kind = _kind_of(name, bases)
        if kind and not re.search(r"\|(5'UTR|C-REGION|L-PART[^|]*)\|", header):
            yield Gene(name, kind, sequence if kind == "V" else bases, gene_set)


def _kind_of(name: str, bases: str) -> str:
    """V, D, J, or empty for any other gene. A name that is not IMGT's leaves it to the length."""
    by_length = (
        "V" if len(bases) >= _SHORTEST_V else "J" if len(bases) >= _SHORTEST_J and _J_EDGE.search(bases) else "D"
    )
    named = _KIND.match(name)
    if named and named[1] == "D" and named[2] in ("", "*"):  # IGHD is also a constant gene
        return ""
    return named[1] if named else by_length
