"""Aligns each row to its germline as the file is read, whatever the file has.

A row's germline is the first of these that fits it:

1. The file's own, already aligned to `sequence_alignment`.
2. The file's own, not aligned to it, as Cell Ranger writes them.
3. The closest reference gene of its call, for `sequence_alignment` or else `sequence`.

A reference V gene replaces the file's if it fits far better, or covers more of the read.

The junction anchors the alignment. Outwards from it a read stays in step with its germline until it meets an indel, so
only the few reads that fall out of step go to the gapped aligner. Nothing depends on other rows.
"""

from collections.abc import Sequence
from itertools import accumulate
from threading import Lock

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Digest, Needs, ReadMore
from clonelink.arrays import Categories, Codes, Places
from clonelink.germline.reference import Germlines, load_germlines
from clonelink.repertoire.all_chains import BESIDE

PROFILES, ALIGNMENTS = "mutations by site", "whole alignments"  # the two digests
ROWS, GERMLINES = range(2)  # the fields of each: the row's own, and its V germline


def alignment_needs(
    name: str, compared_column: str = "junction", germlines: Sequence[str] = (), masks: tuple[int, int] = (0, 0)
) -> Needs:
    """What to read for one of the digests, for all chains. `germlines` are the user's files of reference genes.

    `masks` are the numbers of bases at the start and end of each read that count as unread.
    """
    kinds = ((compared_column, ""), ("junction", BESIDE))
    return Needs(digests=tuple(_digest(name, column, suffix, germlines, masks) for column, suffix in kinds))


def field_of(digests: pa.ChunkedArray, field: int) -> pa.ChunkedArray:
    return pa.chunked_array([chunk.field(field) for chunk in digests.chunks])


def distinct_values(column: pa.ChunkedArray) -> tuple[pa.ChunkedArray, Places]:
    """The dictionaries of all chunks, and where each value is in them."""
    distinct = [chunk.dictionary for chunk in column.chunks]
    starts = accumulate(map(len, distinct), initial=0)
    of_chunks = [np.from_dlpack(chunk.indices) + start for chunk, start in zip(column.chunks, starts, strict=False)]
    return pa.chunked_array(distinct), np.concatenate(of_chunks, dtype=np.int32)


def _digest(name: str, compared_column: str, suffix: str, places: Sequence[str], masks: tuple[int, int]) -> Digest:
    whole = name == ALIGNMENTS
    users_genes = load_germlines(places) if places else None  # at once, so that a bad file stops the run early

    def make(
        read_more: ReadMore, aligned: pa.Array, junctions: pa.Array, compared: pa.Array, *germlines: pa.Array
    ) -> pa.Array:
        if junctions.null_count == len(junctions):
            junctions = compared
        with _LOADING:
            genes = users_genes or load_germlines()
        digests, any_left, any_without_sequence = _core.annotation.read_aligned(
            aligned, germlines, junctions, genes.kernel, whole, masks
        )
        if any_left:
            more = ["v_call", "j_call", *(["sequence"] if any_without_sequence else [])]
            v_calls, j_calls, *sequences = read_more([column + suffix for column in more])
            digests = _core.annotation.align_rest(
                digests,
                sequences=[aligned, *sequences],
                germlines=germlines,
                junctions=junctions,
                reference=genes.kernel,
                called_v=_called(v_calls, genes),
                called_j=_called(j_calls, genes),
                whole=whole,
                masks=masks,
            )
        fields = digests[ROWS] if whole else _without_repeats(digests[ROWS]), _without_repeats(digests[GERMLINES])
        return pa.StructArray.from_arrays(fields, ["row", "germline"])

    columns = ("sequence_alignment", "junction", compared_column, "germline_alignment", "germline_alignment_d_mask")
    origins = ("sequence_alignment" + suffix, "sequence" + suffix, *(["junction" + suffix] if suffix else []))
    return Digest(name + suffix, origins, tuple(column + suffix for column in columns), make)


_LOADING = Lock()  # parts are read side by side, and one of them loading the genes is enough


def _called(calls: pa.Array, genes: Germlines) -> tuple[Codes, list[list[int]]]:
    column = Categories.of(calls)
    return column.codes, list(map(genes.called, column.values))


def _without_repeats(digests: pa.Array) -> pa.DictionaryArray:
    """The digests are the largest thing in memory, and most unmutated rows have the same one."""
    places, distinct = _core.mutations.distinct(digests)
    kind = pa.dictionary(pa.int32(), distinct.type)
    return pa.DictionaryArray.from_buffers(kind, len(places), [None, pa.py_buffer(places)], distinct)
