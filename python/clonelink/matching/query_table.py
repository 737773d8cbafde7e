"""The columns of a table or FASTA file of antibodies, each value in one spelling."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from statistics import median

from clonelink.arrays import MISSING
from clonelink.germline.calls import parse_call
from clonelink.germline.options import CallOptions
from clonelink.matching.domains import translated
from clonelink.matching.forms import Loops
from clonelink.matching.headings import Heading, read_headings
from clonelink.tables.open_table import read_columns
from clonelink.tables.table import Table

_UNKNOWN = {"", "ND", "N.D", "N/A", "TBC", "UNKNOWN", "?", *(word.upper() for word in MISSING)}
_RESIDUES = re.compile(r"[A-Z*]+")
_BASES = re.compile(r"[ACGTUN]{12,}")  # no real CDR3 of this length is spelled by these amino acids alone
_SHORTEST_CHAIN, _LONGEST_CHAIN = 45, 20_000  # residues; a plasmid fits, and only cattle have longer CDR3s
_LONGEST_LOOP = 80
_SHORT_GENE = re.compile(r"[VJ]?([HKL]?)[VJ]?[\s-]?(\d.*)")  # VH3-53, HV3-53, 3-53, JK4
_BETWEEN_GENES = re.compile(r"[,;|&]|\s(?:OR|AND)\s|/\s*(?=[A-NP-Z])|\s/\s")  # not the slash of IGHV3/OR16-9
_LONGEST_GENE = 40  # a longer word in a column called VH is the domain's sequence

Genes = tuple[str, ...]


class QueryTable:
    """Each list has a value for each row."""

    def __init__(self, table: Table, renames: Mapping[str, str]) -> None:
        self.name = table.name
        headings = read_headings(table.header, renames)
        read = read_columns(table, [heading.column for heading in headings])
        cells = {column: [(text or "").strip() for text in texts.to_pylist()] for column, texts in read.items()}
        self.rows = len(cells[headings[0].column])
        self.texts: dict[Heading, list[str]] = {}  # the names and the cells
        self.genes: dict[Heading, list[Genes]] = {}
        self.loops: dict[Heading, Loops] = {}
        self.chains: dict[Heading, list[str]] = {}  # as protein or DNA
        for heading in headings:
            own = cells[heading.column]
            if heading.kind in ("name", "cell"):
                self.texts[heading] = own
            elif heading.kind in ("v", "j"):
                if any(genes := [_as_genes(call, heading.kind.upper(), heading.is_light) for call in own]):
                    self.genes[heading] = genes
            else:
                # Beside a CDR3's own column, short words under Protein or Peptide are the antigen's.
                rivals = (each for each in headings if each.kind == "cdr3" or each.column == heading.column)
                may_be_loops = not any(each.is_light == heading.is_light and each != heading for each in rivals)
                self._add_sequences(heading, list(map(_as_letters, own)), may_be_loops)

    def _add_sequences(self, heading: Heading, texts: list[str], may_be_loops: bool) -> None:
        """Whatever the heading says, a long value may be a whole chain, and a column of short ones holds CDR3s."""
        lengths = [len(text) // 3 if _BASES.fullmatch(text) else len(text) for text in texts]
        if not any(lengths):
            return
        if any(length >= _SHORTEST_CHAIN for length in lengths):
            is_chain = [_SHORTEST_CHAIN <= length <= _LONGEST_CHAIN for length in lengths]
            self.chains[heading] = [text if is_own else "" for text, is_own in zip(texts, is_chain, strict=True)]
        if heading.kind == "cdr3" or (may_be_loops and median(filter(None, lengths)) < _SHORTEST_CHAIN):
            loops = [text if length <= _LONGEST_LOOP else "" for text, length in zip(texts, lengths, strict=True)]
            self.loops[heading] = Loops(_as_residues(loops, heading.words), heading.words, heading.is_light)


def _as_letters(cell: str) -> str:
    text = re.sub(r"[\s.-]", "", _as_typed(cell))
    return text if _RESIDUES.fullmatch(text) else ""


def _as_residues(texts: list[str], words: str) -> list[str]:
    """Bases that are out of frame give nothing."""
    translations = translated([text.replace("U", "T") for text in texts])
    return [
        ("" if len(text) % 3 else translation)
        if _BASES.fullmatch(text) or (words == "junction" and translation)
        else text
        for text, translation in zip(texts, translations, strict=True)
    ]


def _as_typed(cell: str) -> str:
    """In upper case, and without a typesetter's dashes and full stop. Empty if it says that nothing is known."""
    text = unicodedata.normalize("NFKC", cell).replace("κ", "k").replace("λ", "l")
    text = re.sub("[\u2010-\u2015\u2212]", "-", text).upper().rstrip(". ")
    return "" if text in _UNKNOWN else text


@lru_cache(maxsize=1 << 12)
def _as_genes(call: str, kind: str, is_light: bool) -> Genes:
    if sum(map(str.isalpha, call)) > _LONGEST_GENE and not any(map(str.isdigit, call)):
        return ()
    spelled = []
    for piece in _BETWEEN_GENES.split(re.sub(r"\(\w{2,}[^()]*\)", "", _as_typed(call))):
        short = _SHORT_GENE.fullmatch(piece.strip())
        # VL stands for any light chain as often as for lambda.
        loci = () if not short else "KL" if short[1] == "L" or (is_light and not short[1]) else short[1] or "H"
        spelled += [f"IG{locus}{kind}{short[2]}" for locus in loci if short] or [piece]
    return tuple(dict.fromkeys(gene for text in spelled for gene in parse_call(text, CallOptions())))
