"""A read that was assembled in pieces which do not touch, as one sequence with N for the bases between them.

Only the V gene can say how long a hole is. The junction fixes its own piece on the gene, and each earlier piece lies
where most of its words do.
"""

from collections import Counter
from functools import lru_cache

from clonelink.germline.reference import load_germlines

_WORD = 12  # bases, which a V gene has only once
_FEWEST_WORDS = 2


def joined_pieces(pieces: list[str], junction: str, v_call: str) -> str:
    """Pieces that cannot be placed are left out, and so are those after the junction's."""
    pieces, junction = [piece.upper() for piece in pieces], junction.upper()
    last = next((at for at, piece in enumerate(pieces) if junction and junction in piece), None)
    if last is None:
        return max(pieces, key=len)
    joinings = [
        _joined_on(gene, anchor - pieces[last].rfind(junction), pieces[: last + 1]) for gene, anchor in _genes(v_call)
    ]
    return max(joinings, default=(0, pieces[last]))[1]


def _joined_on(gene: str, start: int, pieces: list[str]) -> tuple[int, str]:
    """The number of words that fit this gene, and the sequence. The last piece begins at `start` of the gene."""
    *earlier, sequence = pieces
    fitting = 0
    for piece in reversed(earlier):
        places = ((gene.find(piece[at : at + _WORD]), at) for at in range(0, len(piece) - _WORD + 1, _WORD // 2))
        for own_start, words in Counter(place - at for place, at in places if place >= 0).most_common(1):
            hole = start - own_start - len(piece)
            if words >= _FEWEST_WORDS and hole >= 0:
                sequence, start, fitting = piece + "N" * hole + sequence, own_start, fitting + words
    return fitting, sequence


@lru_cache(maxsize=1 << 12)
def _genes(v_call: str) -> list[tuple[str, int]]:
    """The bases and the cysteine's place of one allele for each species that has a gene of this name."""
    germlines = load_germlines()
    by_length = sorted((germlines.genes[place] for place in germlines.called(v_call)), key=lambda gene: gene.anchor)
    return list({gene.set: (gene.bases, gene.anchor) for gene in by_length}.values())
