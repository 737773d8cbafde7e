"""What the AIRR Rearrangement standard asks of a table, and how a value is respelled to meet it."""

import math
import re
from contextlib import suppress

from clonelink.tables.numbers import parse_number

REQUIRED = (
    *("sequence_id", "sequence", "rev_comp", "productive", "v_call", "d_call", "j_call", "sequence_alignment"),
    *("germline_alignment", "junction", "junction_aa", "v_cigar", "d_cigar", "j_cigar"),
)

_GENES = ("v", "d", "d2", "j", "c")
_SPANS = (
    *(f"{gene}_{within}" for gene in _GENES for within in ("sequence", "germline", "alignment")),
    *("cdr1", "cdr2", "cdr3", "fwr1", "fwr2", "fwr3", "fwr4"),
)
_MEASURED = (
    "junction",
    "junction_aa",
    "np1",
    "np2",
    "np3",
    "n1",
    "n2",
    "n3",
    "p3v",
    "p5d",
    "p3d",
    "p5d2",
    "p3d2",
    "p5j",
)
COUNTS = ("umi_count", "duplicate_count", "consensus_count")  # from the one that comes closest to molecules
_BOOLEANS = ("rev_comp", "productive", "vj_in_frame", "stop_codon", "complete_vdj", "v_frameshift", "j_frameshift")

# The columns that are not text, each with its kind.
TYPES = {
    **dict.fromkeys(_BOOLEANS, "boolean"),
    **dict.fromkeys((*COUNTS, "d_frame", "d2_frame"), "integer"),
    **{f"{span}_{end}": "integer" for span in _SPANS for end in ("start", "end")},
    **{f"{part}_length": "integer" for part in _MEASURED},
    **{f"{gene}_{measure}": "number" for gene in _GENES for measure in ("score", "identity", "support")},
}

_TRUTHS = {
    **dict.fromkeys(("t", "true", "1", "1.0", "yes", "y", "productive", "wahr", "vrai", "verdadero"), "T"),
    **dict.fromkeys(("f", "false", "0", "0.0", "no", "n", "falsch", "faux", "falso"), "F"),
    **dict.fromkeys(("functional", "inframe", "in", "ja", "oui", "si"), "T"),
    **dict.fromkeys(("out", "oof", "nein", "non"), "F"),
}
_UNPRODUCTIVE = re.compile("(un|non|not)(productive|functional)|(outofframe|frameshift|pseudogene|(has)?stop).*")

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,' \u00a0\u202f]\d{3})+")


def as_boolean(value: str) -> str:
    """T, F, or empty if it says neither. A remark in brackets is ignored: IMGT writes "productive (see comment)"."""
    word = re.sub(r"[\s_]|(?<=[a-z])-", "", value.partition("(")[0].lower())
    return _TRUTHS.get(word, "F" if _UNPRODUCTIVE.fullmatch(word) else "")


def as_number(value: str) -> str:
    with suppress(ValueError):
        if math.isfinite(parse_number(value)):
            return value.replace(",", ".") if value.isascii() else repr(parse_number(value))
    return ""


def as_integer(value: str) -> str:
    """Rounded. TRUST4 shares reads between contigs, so a count can be a fraction, and none must become 0."""
    if _THOUSANDS.fullmatch(value):  # in a column of whole numbers, 1,234 has one meaning
        return re.sub(r"\D", "", value)
    if not as_number(value):
        return ""
    number = parse_number(value)
    return str(1 if 0 < number < 1 else math.floor(number + 0.5))


RESPELL = {"boolean": as_boolean, "integer": as_integer, "number": as_number}
