"""What each column of a table of antibodies holds, by the words in its heading.

A heading is one word for the thing, such as CDR3, among words for its chain and its spelling. So CDRH3, HCDR3 and
"Heavy chain CDR3 (aa)" need no list. The values decide the rest: a column called VH may be a gene or a whole domain.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from clonelink.errors import OptionError
from clonelink.tables.table import plain_name

Kind: TypeAlias = Literal["name", "cell", "cdr3", "domain", "v", "j"]

# The words that a heading may be made of, without its spaces. CoV-AbDab has VHorVHH, and Thera-SAbDab "(if bispec)".
_CHAIN = "heavy|hc|h|vhh|light|lc|l|kappa|lambda|k|chain|ig|or"
_SPELLING = "aa|aminoacids?|protein|peptide|nt|n|dna|nuc|nucleotides?|seq|sequence|imgt|kabat|chothia"
_BESIDE_SEQUENCE = f"{_CHAIN}|v|{_SPELLING}|antibody|mab|nanobody"
_WHOLE = "seq|sequence|protein|peptide|domain|fv|scfv|variable|region|full|vdj|vj|alignment|ifbispec"
_BESIDE_GENE = f"{_CHAIN}|gene|call|germline|allele|segment|family|usage|name|and|genotyped"
_PATTERNS: dict[Kind, re.Pattern[str]] = {
    "cdr3": re.compile(f"({_BESIDE_SEQUENCE})*(cdr[hlk]?3|junction|[hl]3)({_BESIDE_SEQUENCE})*"),
    "domain": re.compile(f"(?=.*({_WHOLE}|heavy|light|hc|lc|v[hlk]))({_BESIDE_SEQUENCE}|{_WHOLE})+"),
    "v": re.compile(f"({_CHAIN})*v({_BESIDE_GENE})*"),
    "j": re.compile(f"({_CHAIN})*j({_BESIDE_GENE})*"),
    "cell": re.compile("cellid|barcode"),
}
_NAMES = (
    *("sequence_id", "name", "antibody", "antibody_name", "antibody_id", "mab", "mab_name", "mab_id", "ab", "ab_name"),
    *("therapeutic", "id", "clone", "clone_name"),
)
_IS_LIGHT = re.compile("light|kappa|lambda|(?<!l)lc|[vjg][lk]|cdr[lk]|^[lk]|[lk]3|3[lk]$")
_REMARK = re.compile(r"\(.*?\)|\[.*?\]")
_LONGEST = 40  # of a heading; this also bounds the patterns' backtracking

# What --query-column can name: each one's kind, and whether it is of the light chain.
CHOICES: dict[str, tuple[Kind, bool]] = {
    "sequence_id": ("name", False),
    **dict.fromkeys(("junction_aa", "junction", "cdr3_aa", "imgt_cdr3", "kabat_cdr3"), ("cdr3", False)),
    "sequence": ("domain", False),
    "v_call": ("v", False),
    "j_call": ("j", False),
    **dict.fromkeys(("junction_aa_light", "cdr3_aa_light", "imgt_cdr3_light"), ("cdr3", True)),
    "sequence_light": ("domain", True),
    "v_call_light": ("v", True),
    "j_call_light": ("j", True),
}


@dataclass(frozen=True)
class Heading:
    column: str
    kind: Kind
    is_light: bool  # False also where the heading names no chain
    words: str  # its plain name, or the name that --query-column gave it


def read_headings(header: Sequence[str], renames: Mapping[str, str]) -> list[Heading]:
    """The best of each kind first. One column may be of two kinds."""
    present = {plain_name(column): column for column in header}
    chosen = [
        Heading(present[plain_name(column)], *CHOICES[name], plain_name(name))
        for name, column in renames.items()
        if plain_name(column) in present
    ]
    names = [present[name] for name in map(plain_name, _NAMES) if name in present]
    found = [Heading(column, "name", False, "") for column in names[:1]]
    found += sorted((heading for column in header for heading in _meanings(column)), key=_preference)

    def slot(heading: Heading) -> tuple[str, bool]:
        return "cdr3" if heading.kind == "domain" else heading.kind, heading.is_light

    slots, columns = set(map(slot, chosen)), {heading.column for heading in chosen}
    return [*chosen, *(each for each in found if slot(each) not in slots and each.column not in columns)]


def lacks_for_queries(header: Sequence[str], renames: Mapping[str, str]) -> list[str]:
    for name in renames.keys() - CHOICES.keys():
        raise OptionError(f"a query has no column {name}; choose from {', '.join(CHOICES)}")
    present = set(map(plain_name, header))
    if lacking := [column for column in renames.values() if plain_name(column) not in present]:
        return lacking
    if any(heading.kind in ("cdr3", "domain") for heading in read_headings(header, renames)):
        return []
    return ["with a CDR3 or a whole chain (name one with --query-column cdr3_aa=COLUMN or sequence=COLUMN)"]


def _meanings(column: str) -> list[Heading]:
    """A remark in brackets is passed over only if the heading means nothing with it."""
    for text in (column, _REMARK.sub("", column)):
        plain = plain_name(text.replace("κ", "k").replace("λ", "l"))
        kinds = [kind for kind, pattern in _PATTERNS.items() if len(plain) <= _LONGEST and pattern.fullmatch(plain)]
        if kinds:
            is_light = bool(_IS_LIGHT.search(plain.replace("kabat", "")))
            return [Heading(column, kind, is_light, plain_name(column)) for kind in kinds]
    return []


def _preference(heading: Heading) -> tuple[bool, ...]:
    """AIRR's own names first. Kabat's CDR3 is the shortest, and a family says less than a gene."""
    words = heading.words
    return *(word in words for word in ("kabat", "chothia", "family")), *(
        word not in words for word in ("junction", "call")
    )
