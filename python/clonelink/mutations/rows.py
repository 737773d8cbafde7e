"""Where each row differs from its germline outside the junction.

A row's two alignments take 700 bytes, and all that is needed of them is which sites it covers and which have changed.
So they shrink to that digest as the file is read. Sites are counted outwards from the junction, which makes them agree
between rows whatever their gaps and missing ends. The germline inside the junction is only an aligner's guess, and is
never read. A row that the file has not aligned is aligned first: see `alignments`.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink._core.mutations import Mutations as Mutations
from clonelink.airr.columns import Columns, Digest
from clonelink.arrays import Groups, Rows, group_numbers
from clonelink.mutations.alignments import digest_of_alignments
from clonelink.sampling import Hashes, representatives

_DIGESTS = "digests of alignments"

# A change is a subject's own allele if this many of its lineages of the gene carry it, and one of these shares of them.
_FEWEST_CARRIERS = 5
_SHARE_OF_CLASSES = 0.3  # below the half that one of two alleles gives, and above the hottest spot
_SHARE_OF_QUIET_CLONES, _QUIET_MUTATIONS = 0.1, 8  # among rows with so few mutations even a hot spot is rare


def alignment_digest(compared_column: str, suffix: str = "", germlines: Sequence[str] = ()) -> Digest:
    """What to read for `load_mutations`. The suffix is that of a paired file's light-chain columns.

    `germlines` are FASTA files of reference genes, for rows that have a sequence but no germline of their own.
    """
    digest = digest_of_alignments(_DIGESTS, compared_column, suffix, tuple(germlines), whole=False)
    return replace(digest, make=lambda *columns: _without_repeats(digest.make(*columns)))


def _without_repeats(digests: pa.Array) -> pa.DictionaryArray:
    """The digests are the largest thing in memory, and most unmutated rows have the same one."""
    places, distinct = _core.mutations.distinct(digests)
    kind = pa.dictionary(pa.int32(), distinct.type)
    return pa.DictionaryArray.from_buffers(kind, len(places), [None, pa.py_buffer(places)], distinct)


def load_mutations(columns: Columns, rows: Rows, threads: int, suffix: str = "") -> Mutations | None:
    """Those of these rows, in their order. None if no row has a usable alignment."""
    if _DIGESTS + suffix not in columns.texts:
        return None
    parts = columns.texts[_DIGESTS + suffix].chunks
    distinct = [part.dictionary for part in parts]
    starts = accumulate(map(len, distinct), initial=0)
    of_parts = [np.from_dlpack(part.indices) + start for part, start in zip(parts, starts, strict=False)]
    places = np.concatenate(of_parts, dtype=np.int32)
    mutations = Mutations(pa.chunked_array(distinct), places[rows], threads)
    return mutations if np.any(mutations.sites()) else None


def revert_alleles(
    mutations: Mutations, genes: Groups, classes: Groups, clones: Groups, hashes: Hashes, threads: int
) -> None:
    """Undo the changes that are a subject's own alleles, which the aligner's reference lacks.

    `genes` numbers each row's subject and V gene. A change that many unrelated lineages of one of those carry was
    inherited, not acquired. Each lineage counts once, by the row with the lowest hash. `clones` may leave a large,
    mutated clone in pieces, whose common mutations must stay. So lineages are told apart by class and, only among rows
    with few mutations, by clone.
    """
    aligned = mutations.sites() > 0
    passes = ((classes, math.inf, _SHARE_OF_CLASSES), (clones, _QUIET_MUTATIONS, _SHARE_OF_QUIET_CLONES))
    for lineages, most_mutations, share in passes:
        counted = representatives(group_numbers(genes, lineages), hashes)
        counted = counted[aligned[counted] & (mutations.counts()[counted] <= most_mutations)]
        mutations.revert_common(genes, counted, fewest=_FEWEST_CARRIERS, share=share, threads=threads)
