"""The conventions by which a CDR3 is written, and which of them a column follows.

    Junction           C AR DLGYFDY W
    IMGT                 AR DLGYFDY
    Kabat, Chothia          DLGYFDY

People also keep only one of the two conserved ends, or a piece of framework beyond it. The ends and the first two
residues come from the genes, so the values themselves tell the convention, and the heading adds its weight.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from clonelink.matching.domains import cdr3_starts, code_of

_START = re.compile(r"(.{0,12}?Y[YFH])?C")
_END = re.compile(r".+([WF](?:G(?:.(?:G(?:[TAISV].*)?)?)?)?)")  # as little as will do of WGQGTLVTVSS or FGGGTK
_JUNCTION = re.compile(r"C.+[WF]")
KABAT_LACKS = 2  # residues at the start of a heavy chain's CDR3

# Chances. That a conserved end has mutated; that a CDR3 without it ends like one; and that a heading which names no
# chain has light chains or T cells below it.
_MUTATED_END, _FALSE_END, _LIGHT_SHARE = 0.02, 0.03, 0.2
# Natural logarithms of odds: for what a heading says, and for IMGT's convention if it says nothing.
_SAID, _USUAL = 5, 1
_JUDGED_VALUES = 500


@dataclass(frozen=True)
class Form:
    start: Literal["cysteine", "imgt", "kabat"]
    has_end: bool

    def __str__(self) -> str:
        if self.start == "cysteine":
            return "junctions" if self.has_end else "CDR3s with the leading C"
        return f"{'Kabat' if self.start == 'kabat' else 'IMGT'}'s CDR3s" + " with the trailing W or F" * self.has_end


JUNCTION, IMGT, KABAT = Form("cysteine", True), Form("imgt", False), Form("kabat", False)
_FORMS = (IMGT, JUNCTION, KABAT, Form("cysteine", False), Form("imgt", True), Form("kabat", True))


@dataclass(frozen=True)
class Loops:
    """One column of them, as amino acids; empty where there is none."""

    values: Sequence[str]
    words: str  # its heading's plain name
    is_light: bool = False

    def forms(self) -> dict[Form, float]:
        """Each with the logarithm of its odds against the likeliest, which comes first."""
        values = [value for value in self.values if value]
        # A table that was gathered from papers has whole junctions among anything else.
        values = [value for value in values if not self._is_junction_anyway(value)] or values
        judged = sorted(values)[:: len(values) // _JUDGED_VALUES + 1]
        scores = {
            form: self._prior(form) + sum(self._score(form, value) for value in judged)
            for form in _FORMS
            if not (form.start == "kabat" and self.is_light)  # there it is IMGT's
        }
        ranked = sorted(scores, key=lambda form: -scores[form])
        return {form: scores[form] - scores[ranked[0]] for form in ranked}

    def cut(self, form: Form) -> list[tuple[str, int]]:
        """Each value without the conserved ends, and how many residues of IMGT's CDR3 it lacks at its start."""
        is_mixed = form in (IMGT, KABAT)  # where every value keeps one end, the other is likely its own residue
        return [
            self._cut(JUNCTION if is_mixed and self._is_junction_anyway(each) else form, each) for each in self.values
        ]

    def _cut(self, form: Form, value: str) -> tuple[str, int]:
        start, end = _START.match(value), _END.fullmatch(value)
        # An end that does not show has mutated, unless this one value is written without.
        has_mutated = form == JUNCTION and bool(start or end or self._said() == JUNCTION)
        first = 0 if form.start != "cysteine" else start.end() if start else int(has_mutated)
        last = len(value) if not form.has_end else end.start(1) if end else len(value) - has_mutated
        return value[first:last], KABAT_LACKS if form.start == "kabat" else 0

    def _is_junction_anyway(self, value: str) -> bool:
        """A rare true CDR3 runs from C to F too, so not where the heading rules the ends out."""
        return self._said() != IMGT and _JUNCTION.fullmatch(value) is not None

    def _said(self) -> Form | None:
        if "junction" in self.words or "seqcdr3" in self.words:  # MiXCR's aaSeqCDR3
            return JUNCTION
        if not self.is_light and ("kabat" in self.words or "chothia" in self.words):
            return KABAT
        return IMGT if "imgt" in self.words or self.words.startswith("cdr3aa") else None  # as AIRR defines cdr3_aa

    def _prior(self, form: Form) -> float:
        return _SAID * (form == self._said()) + _USUAL * (form in (IMGT, JUNCTION))

    def _score(self, form: Form, value: str) -> float:
        """Of the first three residues and the end, against chance."""
        odds, start = 1.0, _START.match(value)
        if form.start == "cysteine":
            odds *= 20 * (1 - _MUTATED_END) if start else _MUTATED_END
            value = value[start.end() if start else 1 :]
        if form.start != "kabat":
            heavy, light = (
                math.prod(20 * cdr3_starts(is_light)[at, code_of(residue)] for at, residue in enumerate(value[:2]))
                for is_light in (False, True)
            )
            odds *= light if self.is_light else (1 - _LIGHT_SHARE) * heavy + _LIGHT_SHARE * light
        shown = 1 - _MUTATED_END if form.has_end else _FALSE_END
        return math.log(odds * (shown if _END.fullmatch(value) else 1 - shown))
