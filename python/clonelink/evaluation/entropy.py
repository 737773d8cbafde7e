"""Shannon entropy at each of the junction's first positions, within and between true clones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink.arrays import Codes, Floats, factorize, first_of_each
from clonelink.clones.space import JunctionSpace
from clonelink.evaluation.options import SHORT_JUNCTION
from clonelink.repertoire.subjects import Repertoire

ALIGNMENTS = ("sequence_alignment", "germline_alignment")
POSITIONS = 24
TYPICAL_JUNCTION = 51
_CODES = np.array(["ACGT".find(chr(letter).upper()[0]) % 5 for letter in range(256)], np.uint8)  # 4: not a base


def positional_entropies(space: JunctionSpace, truth: Codes) -> Iterator[dict[str, Any]]:
    """Sums over groups, so that data sets can be pooled. `truth` is negative where a row's clone is not known."""
    chains = space.chains
    lengths, known = chains.lengths[chains.members], truth[chains.members] >= 0
    choices = {
        f"under {SHORT_JUNCTION} nt": lengths < SHORT_JUNCTION,
        f"{TYPICAL_JUNCTION} nt": lengths == TYPICAL_JUNCTION,
    }
    for junctions, chosen in choices.items():
        rows, classes = chains.members[chosen & known], space.classes[chosen & known]
        if len(rows) == 0:
            continue
        bases = _bases(chains.repertoire.texts["junction"], rows, POSITIONS)
        order = np.argsort(-_mutation_counts(chains.repertoire, rows), kind="stable")
        most_mutated = order[first_of_each(truth[rows][order])]
        for among, entropies in (
            ("within clones", _entropies(bases, truth[rows])),
            ("between clones", _entropies(bases[most_mutated], classes[most_mutated])),
        ):
            for position, column in enumerate(entropies.T, 1):
                bits = column[~np.isnan(column)]
                sums = {"groups": len(bits), "total": bits.sum(), "squares": (bits**2).sum()}
                yield {"junctions": junctions, "among": among, "position": position, **sums}


def _entropies(bases: NDArray[np.uint8], groups: Codes) -> Floats:
    """In bits, for each group and position. NaN where the group has fewer than two bases."""
    groups, firsts = factorize(groups)
    cells = (groups[:, None].astype(np.int64) * POSITIONS + np.arange(POSITIONS)) * 5 + bases
    counts = np.bincount(cells.ravel(), minlength=len(firsts) * POSITIONS * 5).reshape(-1, POSITIONS, 5)[..., :4]
    totals = counts.sum(axis=2, keepdims=True)
    bits = (counts * np.log2(np.maximum(totals, 1) / np.maximum(counts, 1)) / np.maximum(totals, 1)).sum(axis=2)
    return np.where(totals[..., 0] > 1, bits, np.nan)


def _mutation_counts(repertoire: Repertoire, rows: Codes) -> NDArray[np.int64]:
    """All 0 without alignments, so that a clone's first row stands for it."""
    if not all(name in repertoire.texts for name in ALIGNMENTS):
        return np.zeros(len(rows), np.int64)
    sequence, germline = (_bases(repertoire.texts[name], rows, 450) for name in ALIGNMENTS)
    counts: NDArray[np.int64] = ((sequence != germline) & (sequence < 4) & (germline < 4)).sum(axis=1)
    return counts


def _bases(column: pa.ChunkedArray, rows: Codes, width: int) -> NDArray[np.uint8]:
    """The first `width` letters of each row as codes."""
    texts = [text or b"" for text in column.cast(pa.large_binary()).take(rows).to_pylist()]
    return _CODES[np.array(texts, f"S{width}").view(np.uint8).reshape(-1, width)]
