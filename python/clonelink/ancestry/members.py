"""The rows that have a clone, with what a lineage needs to know of each.

A member is one chain of one row. So a row of a paired file, which holds a whole cell, is two members.
"""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.airr.standard import COUNTS
from clonelink.ancestry.options import LineageOptions
from clonelink.arrays import (
    Categories,
    Codes,
    Counts,
    Floats,
    Groups,
    Mask,
    Places,
    Rows,
    group_numbers,
    rows_where,
)
from clonelink.errors import DataError
from clonelink.germline.calls import Calls
from clonelink.germline.isotypes import isotypes_of
from clonelink.mutations.alignments import digest_of_alignments
from clonelink.mutations.rows import Mutations, revert_alleles
from clonelink.repertoire.chains import BASES, Chains
from clonelink.repertoire.counts import weigh_rows
from clonelink.repertoire.given_clones import ID_NEEDS, read_clones, refuse_mixed_runs
from clonelink.repertoire.subjects import Repertoire
from clonelink.sampling import Hashes

_ALIGNMENTS = "whole alignments"

logger = logging.getLogger(__name__)


def needs_for_members(options: LineageOptions) -> Needs:
    colours = (options.colour_by,) if options.colour_by and options.colour_by != "isotype" else ()
    return ID_NEEDS | Needs(
        required=colours,
        labels=("c_call", "isotype", *COUNTS, *colours),
        texts=("sequence_id",),
        digests=tuple(
            digest_of_alignments(_ALIGNMENTS, "junction", suffix, options.germlines, whole=True)
            for suffix in ("", "_light")
        ),
    )


@dataclass(frozen=True)
class Members:
    """Every array has one value for each member, unless it says otherwise."""

    chains: Chains
    ids: list[str]  # of the clones, which are numbered in their natural order
    renamed: bool  # whether an id recurred in another subject or group, and the ids were made unique
    rows: Rows
    own_rows: int  # how many members come first and are rows themselves; the rest are light chains inside those rows
    clones: Groups
    cells: Codes  # 0 outside any cell
    loci: Codes
    v: Calls
    j: Calls
    lengths: Counts  # of the junction
    alignments: pa.ChunkedArray  # packed; see `stored`
    stored: Places  # where in `alignments` each member's is
    aligned: Places  # the members that have one, which `mutations` follows
    mutations: Mutations  # without the subject's own alleles
    hashes: Hashes  # of the bases; 0 without an alignment

    @property
    def repertoire(self) -> Repertoire:
        return self.chains.repertoire

    @property
    def has_sequences(self) -> bool:
        return _ALIGNMENTS in self.repertoire.texts

    def is_aligned(self) -> Mask:
        aligned = np.zeros(len(self.rows), bool)
        aligned[self.aligned] = True
        return aligned

    def abundances(self) -> Floats:
        return weigh_rows(self.repertoire, self.rows, self.cells > 0)[0]

    def isotypes(self) -> Categories:
        named = (isotypes_of(self.repertoire.label(name)) for name in ("isotype", "c_call"))
        best = max(named, key=lambda column: np.count_nonzero(column.codes))
        return Categories(best.codes[self.rows], best.values)


def find_members(chains: Chains, options: LineageOptions, threads: int) -> Members:
    repertoire = chains.repertoire
    numbers, ids, renamed = _number_clones(chains, options)
    rows = rows_where(numbers > 0)
    if not len(rows):
        raise DataError(f"{repertoire.name}: no row has a clone_id; `clonelink clones` gives them")
    clones = numbers[rows] - 1
    cells = np.zeros(len(rows), np.int32) if repertoire.cells is None else repertoire.cells[rows]
    v, j = (Calls(calls.codes[rows], calls.sets) for calls in (chains.v, chains.j))
    loci, lengths, stored, own_rows = chains.loci[rows], chains.lengths[rows], rows, len(rows)
    alignments = _alignments(repertoire, _ALIGNMENTS)
    try:
        refuse_mixed_runs(chains, rows[loci == 1], clones[loci == 1])
    except DataError as doubt:  # here each row that does not belong gets its reason, so the run may go on
        logger.warning(f"{doubt}, or name the runs' column with --group-by")

    if _ALIGNMENTS + "_light" in repertoire.texts and "junction_light" in repertoire.texts:
        light_v, light_j = (Calls.parse(repertoire.label(f"{gene}_call_light"), chains.options) for gene in "vj")
        paired = rows_where(light_v.loci()[rows] > 0)
        light_rows = rows[paired]
        light_lengths = _core.clones.inspect(repertoire.texts["junction_light"], BASES, threads)[0]
        alignments = pa.chunked_array(alignments.chunks + repertoire.texts[_ALIGNMENTS + "_light"].chunks)
        v, j = _joined(v, light_v, light_rows), _joined(j, light_j, light_rows)
        cells, clones = np.concatenate([rows, light_rows]) + 1, np.concatenate([clones, clones[paired]])
        loci = np.concatenate([loci, light_v.loci()[light_rows]])
        lengths = np.concatenate([lengths, light_lengths[light_rows]])
        stored, rows = np.concatenate([rows, light_rows + repertoire.rows]), np.concatenate([rows, light_rows])

    has_bytes = np.concatenate([np.diff(_offsets(chunk)) > 0 for chunk in alignments.chunks])
    aligned = rows_where(has_bytes[stored] & (lengths <= _core.ancestry.LONGEST_JUNCTION))
    mutations, aligned_hashes = _core.annotation.read_whole(alignments, stored[aligned], threads)
    hashes = np.zeros(len(rows), np.uint64)
    hashes[aligned] = aligned_hashes
    if len(aligned):
        genes = group_numbers(repertoire.subjects.codes[rows][aligned], v.codes[aligned])
        classes = group_numbers(j.codes[aligned], lengths[aligned])
        revert_alleles(mutations, genes, classes, clones[aligned], aligned_hashes ^ mutations.hashes(), threads)
    return Members(
        chains,
        ids,
        renamed,
        rows,
        own_rows,
        clones,
        cells,
        loci,
        v,
        j,
        lengths,
        alignments,
        stored,
        aligned,
        mutations,
        hashes,
    )


def _number_clones(chains: Chains, options: LineageOptions) -> tuple[Groups, list[str], bool]:
    """Each row's clone from 1, and the clones' ids. If an id recurs in another subject, all get a prefix."""
    scope = [chains.repertoire.label(name) for name in options.group_by]
    given = read_clones(chains)
    renamed = given.reused > 0
    if scope:
        given = given.within(
            *(np.unique(column.values, return_inverse=True)[1].astype(np.int32)[column.codes] for column in scope)
        )
        renamed |= given.reused > 0
    ids = list(map(str, given.names.to_pylist()[1:]))
    if renamed:
        scope = scope if options.pool_subjects else [chains.repertoire.subjects, *scope]
        numbers, firsts = np.unique(given.ids, return_index=True)
        prefixes = ([column[row] for column in scope if column[row]] for row in firsts[numbers > 0].tolist())
        ids = made_unique(["_".join([*prefix, name]) for prefix, name in zip(prefixes, ids, strict=True)])
    return given.ids, ids, renamed


def made_unique(names: list[str]) -> list[str]:
    """A name that is taken, even in another letter case, gets a number after it."""
    taken: set[str] = set()
    unique = []
    for name in names:
        spelled, copies = name, 1
        while spelled.casefold() in taken:
            copies += 1
            spelled = f"{name}.{copies}"
        taken.add(spelled.casefold())
        unique.append(spelled)
    return unique


def _alignments(repertoire: Repertoire, name: str) -> pa.ChunkedArray:
    if name in repertoire.texts:
        return repertoire.texts[name]
    return pa.chunked_array([_core.rows.take([""], np.zeros(repertoire.rows, np.int32))])


def _offsets(texts: pa.Array) -> "np.ndarray[tuple[int], np.dtype[np.int64]]":
    return np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1)


def _joined(first: Calls, second: Calls, second_rows: Rows) -> Calls:
    return Calls(np.concatenate([first.codes, second.codes[second_rows] + len(first.sets)]), first.sets + second.sets)
