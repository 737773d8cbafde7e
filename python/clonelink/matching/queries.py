"""The antibodies to search for, from a table as papers and databases publish them.

Such tables agree on nothing. A column called CDR3 may hold the junction, with its conserved C and W, or its bases; a
gene may be written IGHV3-53*01, VH3-53 or 3-53, or be "ND". So a value's own letters say what it is, and the column's
name only settles what they leave open.
"""

import logging
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from clonelink import _core
from clonelink.arrays import MISSING
from clonelink.errors import DataError, OptionError
from clonelink.germline.calls import parse_call
from clonelink.germline.options import CallOptions
from clonelink.tables.arrow import as_texts
from clonelink.tables.open_table import read_columns
from clonelink.tables.table import Table, plain_name

logger = logging.getLogger(__name__)

_CDR3_NAMES = ("cdrh3", "hcdr3", "cdr3h", "heavy_cdr3", "cdr3_heavy", "vh_cdr3", "h_cdr3", "heavy_chain_cdr3", "cdr3")
_GENE_NAMES = (
    *("{}_call", "{}_call_heavy", "heavy_{}_gene", "heavy_chain_{}_gene", "{}_gene_heavy", "heavy_{}"),
    *("{}h_gene", "igh{}", "igh{}_gene", "{}_gene", "{}h_germline", "{}h", "{}"),
)
# Each column's names, in order of preference. Letter case, spaces and punctuation do not matter.
_NAMES = {
    "sequence_id": ("sequence_id", "name", "antibody", "antibody_name", "antibody_id", "mab", "mab_id", "id"),
    "junction_aa": ("junction_aa", "junction_aa_heavy", "heavy_junction_aa", "aaSeqCDR3"),
    "junction": ("junction", "junction_heavy", "heavy_junction", "nSeqCDR3"),
    "cdr3_aa": ("cdr3_aa", *(name + end for name in _CDR3_NAMES for end in ("_aa", "", "_sequence", "_nt"))),
    "v_call": tuple(name.format("v") for name in _GENE_NAMES),
    "j_call": tuple(name.format("j") for name in _GENE_NAMES),
}
_SEQUENCE_COLUMNS = ("junction_aa", "junction", "cdr3_aa")
_UNKNOWN = {"", "ND", "N.D", "N/A", "TBC", "UNKNOWN", "?", *(word.upper() for word in MISSING)}
_RESIDUES, _WITH_ENDS = re.compile(r"[A-Z*]+"), re.compile(r"C.+[WF]")
_BASES = re.compile(r"[ACGTN]{12,}")  # no real CDR3 of this length is spelled by these five amino acids alone
_SHORT_GENE = re.compile(r"(?:[VJ]H?|H[VJ])?\s?(\d[-\d]*)(?:\*\d+)?")  # VH3-53, HV3-53, 3-53, JH4
_LONGEST_GENE = 40  # a longer word in a column called VH is the domain's sequence


@dataclass(frozen=True)
class Queries:
    names: list[str]
    cdr3s: list[str]  # empty where there is none
    v: list[tuple[str, ...]]  # the genes that a hit may have; any, if there are none
    j: list[tuple[str, ...]]


def lacks_for_queries(header: Sequence[str], renames: Mapping[str, str]) -> list[str]:
    for name in renames.keys() - _NAMES.keys():
        raise OptionError(f"a query has no column {name}; choose from {', '.join(_NAMES)}")
    found = _find_columns(header, renames)
    lacking = [column for name, column in renames.items() if name not in found]
    if not lacking and not found.keys() & set(_SEQUENCE_COLUMNS):
        return ["junction, junction_aa or cdr3_aa (name another with --query-column cdr3_aa=COLUMN)"]
    return lacking


def read_queries(table: Table, renames: Mapping[str, str]) -> Queries:
    found = _find_columns(table.header, renames)
    if others := [f"{column!r} as {name}" for name, column in found.items() if plain_name(name) != plain_name(column)]:
        logger.info(f"{table.name}: reading {', '.join(others)}")
    read = read_columns(table, list(found.values()))
    cells = {name: [(text or "").strip() for text in read[column].to_pylist()] for name, column in found.items()}

    choices = [_as_cdr3s(cells[name], name, found[name], table.name) for name in _SEQUENCE_COLUMNS if name in cells]
    cdr3s = [next(filter(None, row), "") for row in zip(*choices, strict=True)]
    blanks = [""] * len(cdr3s)
    names = [name or f"row {row}" for row, name in enumerate(cells.get("sequence_id", blanks), 1)]
    if not any(cdr3s):
        raise DataError(f"{table.name}: no query has a CDR3, as amino acids or as bases in frame")
    if unusable := [name for name, cdr3 in zip(names, cdr3s, strict=True) if not cdr3]:
        logger.warning(f"{table.name}: queries without a usable CDR3: {len(unusable):,}, such as {unusable[0]}")
    genes = cache(_as_genes)
    v, j = ([genes(call, kind.upper()) for call in cells.get(f"{kind}_call", blanks)] for kind in "vj")
    return Queries(names, cdr3s, v, j)


def _find_columns(header: Sequence[str], renames: Mapping[str, str]) -> dict[str, str]:
    present = {plain_name(column): column for column in header}
    has_chosen_sequence = bool(renames.keys() & set(_SEQUENCE_COLUMNS))
    found = {}
    for name, usual in _NAMES.items():
        passed_over = has_chosen_sequence and name in _SEQUENCE_COLUMNS
        wanted = (renames[name],) if name in renames else () if passed_over else usual
        if fitting := [present[plain_name(column)] for column in wanted if plain_name(column) in present]:
            found[name] = fitting[0]
    return found


def _as_cdr3s(cells: list[str], name: str, heading: str, table_name: str) -> list[str]:
    """The amino acids between the conserved ends, from a column of either kind and either alphabet."""
    texts = [re.sub(r"[\s.-]", "", _as_typed(cell)) for cell in cells]
    translations = _core.rows.translate(as_texts(texts)).to_pylist()
    says_bases = name == "junction"
    texts = [
        translation if _BASES.fullmatch(text) or (says_bases and translation) else text
        for text, translation in zip(texts, translations, strict=True)
    ]
    texts = [text if _RESIDUES.fullmatch(text) else "" for text in texts]
    have_ends = [bool(_WITH_ENDS.fullmatch(text)) for text in texts]
    mostly_junctions = 2 * sum(have_ends) > sum(map(bool, texts))
    if name != "cdr3_aa":
        if any(texts) and not any(text.startswith("C") or text.endswith(("W", "F")) for text in texts):
            logger.warning(
                f"{table_name}: no {heading} has a junction's conserved ends, C and W, and yet its ends are left out; "
                f"if these are CDR3s, add --query-column 'cdr3_aa={heading}'"
            )
        return [text[1:-1] for text in texts]
    # AIRR defines its own cdr3_aa as without ends, and a rare true CDR3 begins with C and ends with F.
    if not any(have_ends) or (plain_name(heading) == plain_name(name) and not mostly_junctions):
        return texts
    logger.info(f"{table_name}: values of {heading} that run from C to W or F ({sum(have_ends):,}) are junctions")
    return [text[1:-1] if has_ends else text for text, has_ends in zip(texts, have_ends, strict=True)]


def _as_typed(cell: str) -> str:
    """In upper case, and without a typesetter's dashes and full stop. Empty if it says that nothing is known."""
    text = re.sub("[\u2010-\u2015\u2212]", "-", unicodedata.normalize("NFKC", cell)).upper().rstrip(". ")
    return "" if text in _UNKNOWN else text


def _as_genes(call: str, kind: str) -> tuple[str, ...]:
    if len(call) > _LONGEST_GENE and call.isalpha():
        return ()
    genes = parse_call(_as_typed(call), CallOptions())
    spelled = [f"IGH{kind}{short[1]}" if (short := _SHORT_GENE.fullmatch(gene)) else gene for gene in genes]
    return parse_call(",".join(spelled), CallOptions())
