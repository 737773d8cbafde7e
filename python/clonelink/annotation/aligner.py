"""The aligner for the few reads that an indel puts out of step with their germline."""

from functools import cache, lru_cache
from typing import Any

# A gap must be paid for by about four more matching bases, whatever its length: one indel is one event.
_SCORES = {"match_score": 2, "mismatch_score": -2.5, "open_gap_score": -15, "extend_gap_score": -0.5}


_REMEMBERED = 1 << 14  # alignments; the members of a clone often share the stretch beyond their indel


@lru_cache(maxsize=_REMEMBERED)
def align_with_gaps(read: str, germline: str) -> tuple[str, str]:
    """Two strings that start in step and may end anywhere, with - for their gaps."""
    if not read or not germline:
        return read + "-" * len(germline), "-" * len(read) + germline
    gapped_read, gapped_germline = _aligner().align(read, germline)[0]
    return gapped_read, gapped_germline


@cache
def _aligner() -> Any:
    from Bio.Align import PairwiseAligner  # noqa: PLC0415 (most files never need it)

    return PairwiseAligner(mode="global", wildcard="N", **_SCORES, right_gap_score=0)
