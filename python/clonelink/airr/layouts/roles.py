"""Which columns name the subject, the sample or the library, by the words in their names.

A name says what its column is in its last word, apart from words such as "id": host_subject_id is a subject, and
patient_age is not. Other words may stand before it if an "id" follows, or if they only say where the value came from.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from clonelink.tables.table import plain_name

_ID = "id|uid|uuid|identifier|ident|name|number|num|nr|no|code|tag|label|key|accession|alias"
_ORIGIN = (
    "u|unique|host|study|trial|clinical|source|orig|original|meta|metadata|obs|anon|anonymi[sz]ed|blood|human|sample"
    "|assigned|best|hto|hash|demux|demuxlet|vireo|souporcell"  # as cells of several donors are told apart
)
_REMARK = re.compile(r"\(.*?\)|[._][xy]$")  # R and pandas add that letter when they join tables
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LONGEST_NAME = 60  # anything longer is a title or a value


@dataclass(frozen=True)
class Role:
    """The words are in order of preference."""

    words: tuple[str, ...]
    with_id: tuple[str, ...] = ()  # which mean something else on their own, as case does beside control

    def among(self, names: Iterable[str]) -> list[str]:
        """The names that have this role, the best first."""
        ranks = {name: rank for name in names if (rank := self._rank(name))}
        return sorted(ranks, key=ranks.__getitem__)

    @cached_property
    def _patterns(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """For a name without its spaces, since USUBJID has none; and for one whose words are joined by underscores."""
        words = "|".join((*self.words, *self.with_id))
        return (
            re.compile(f"(?:{_ORIGIN}|{_ID}|{words})*?({words})(?:{_ID})*"),
            re.compile(f"(?!previous_)(?:[a-z0-9]+_)+({words})(?:_?(?:{_ID}))+"),
        )

    def _rank(self, name: str) -> tuple[int, bool, int] | None:
        name = _REMARK.sub("", name)
        plain = plain_name(name)
        if len(plain) > _LONGEST_NAME:
            return None
        glued, spaced = self._patterns
        found = glued.fullmatch(plain) or spaced.fullmatch("_".join(_WORD.findall(name)).lower())
        if not found or (found[1] in self.with_id and found.end(1) == found.end()):
            return None
        return (*self.words, *self.with_id).index(found[1]), not plain.endswith("id"), len(plain)


SUBJECT = Role(
    (
        *("subject", "subj", "donor", "patient", "individual", "indiv", "participant", "volunteer", "person"),
        *("proband", "vaccinee", "mouse", "animal", "monkey", "macaque", "pid", "subid"),
    ),
    with_id=("pt", "pat", "case", "host", "child", "infant", "rat", "rabbit", "nhp", "ear"),
)
SAMPLE = Role(("sample", "biosample", "specimen"), with_id=("orig", "library"))  # orig.ident is Seurat's
# What else is often sequenced apart, and so may have used the same cell barcodes.
LIBRARY = Role(
    (
        *("library", "lib", "repertoire", "run", "lane", "channel", "batch", "pool", "plate", "capture", "replicate"),
        *("experiment", "dataset", "timepoint", "time", "visit", "day", "week", "tissue", "organ"),
    )
)
