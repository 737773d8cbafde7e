"""The chains that have a clone, with what a lineage needs to know of each.

A descendant is one of all chains, so a row of a paired file is two.
"""

import logging
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.airr.standard import COUNTS
from clonelink.ancestry.options import LineageOptions
from clonelink.arrays import Categories, Codes, Counts, Floats, Groups, Mask, Places, Rows, rows_where
from clonelink.errors import DataError
from clonelink.germline.calls import Calls
from clonelink.germline.reference import USERS_GENES, load_germlines
from clonelink.mutations.alignments import ALIGNMENTS, ROWS, alignment_needs, field_of
from clonelink.mutations.genotype import Genotype, find_genotype
from clonelink.mutations.rows import Mutations
from clonelink.progress import step
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.counts import weigh_rows
from clonelink.repertoire.given_clones import ID_NEEDS, read_clones, refuse_mixed_runs
from clonelink.repertoire.subjects import ISOTYPE_NEEDS, Repertoire
from clonelink.subsets import Hashes
from clonelink.tables.arrow import lengths_of

logger = logging.getLogger(__name__)

_MOST_ORPHANS, _FEWEST_TO_JUDGE = 0.9, 20  # with a larger share of so many rows, the species is not one of ours


def needs_for_descendants(options: LineageOptions) -> Needs:
    colours = (options.colour_by,) if options.colour_by and options.colour_by != "isotype" else ()
    masks = options.mask_start, options.mask_end
    own = Needs(required=colours, labels=(*COUNTS, *colours, USERS_GENES), texts=("sequence_id",))
    return ID_NEEDS | ISOTYPE_NEEDS | own | alignment_needs(ALIGNMENTS, "junction", options.germlines, masks)


@dataclass(frozen=True)
class Descendants:
    """Every array has one value for each descendant, unless it says otherwise."""

    chains: Chains
    ids: list[str]  # of the clones, which are numbered in their natural order
    renamed: bool  # whether an id recurred in another subject or group, and the ids were made unique
    rows: Rows
    places: Places  # among all chains, in rising order
    clones: Groups
    cells: Codes  # 0 outside any cell
    loci: Codes
    v: Calls
    j: Calls
    lengths: Counts  # of the junction
    alignments: pa.ChunkedArray  # packed, for all chains
    aligned: Places  # the descendants that have one, and a known gene; the next two follow this
    mutations: Mutations
    in_genotype: Places
    genotype: Genotype
    is_orphan: Mask  # whether the reference lacks its gene
    hashes: Hashes  # of the bases; 0 without an alignment

    @property
    def repertoire(self) -> Repertoire:
        return self.chains.repertoire

    def is_aligned(self) -> Mask:
        aligned = np.zeros(len(self.rows), bool)
        aligned[self.aligned] = True
        return aligned

    def abundances(self) -> Floats:
        return weigh_rows(self.repertoire, self.rows, self.cells > 0)[0]

    def isotypes(self) -> Categories:
        return self.repertoire.isotypes().at(self.rows)


@step("Find alleles and mutations")
def find_descendants(chains: Chains, options: LineageOptions, threads: int) -> Descendants:
    repertoire, every = chains.repertoire, chains.all
    if any(repertoire.label(USERS_GENES).values):
        _require_same_genes(repertoire, options)
    numbers, ids, renamed = _number_clones(chains, options)
    if not numbers.any():
        raise DataError(f"{repertoire.name}: no row has a clone_id; `clonelink clones` gives them")
    heavy = rows_where((numbers > 0) & chains.is_leading)
    try:
        refuse_mixed_runs(chains, heavy, numbers[heavy])
    except DataError as doubt:  # here each row that does not belong gets its reason, so the run may go on
        logger.warning(f"{doubt}, or name the runs' column with --group-by")
    places = rows_where((every.of_rows(numbers) > 0) & (every.loci > 0))
    rows, lengths = every.rows_of(places), every.lengths[places]
    cells = np.zeros(len(rows), np.int32) if repertoire.cells is None else repertoire.cells[rows]
    cells = np.where(every.holds_two[rows], cells.max() + 1 + rows, cells)

    if (digests := every.texts(ALIGNMENTS)) is None:
        raise _nothing_to_align(repertoire.name, "there is no column of whole sequences")
    alignments = field_of(digests, ROWS)
    has_bytes = np.concatenate(list(map(lengths_of, alignments.chunks))) > 0
    aligned = rows_where(has_bytes[places] & (lengths <= _core.ancestry.LONGEST_JUNCTION))
    if not len(aligned) and not repertoire.sources[0].is_shard:  # another shard may have some
        raise _nothing_to_align(repertoire.name, "no row could be aligned to a germline")
    clones, hashes = numbers[rows] - 1, np.zeros(len(rows), np.uint64)
    differences, hashes[aligned] = _core.annotation.read_whole(alignments, places[aligned], threads)
    genotype = find_genotype(chains, places[aligned], differences, clones[aligned], options, threads, digest=ALIGNMENTS)
    known, orphans = rows_where(~genotype.orphans), aligned[genotype.orphans]
    if len(orphans) > max(_MOST_ORPHANS * len(aligned), _FEWEST_TO_JUDGE):
        raise DataError(
            f"{repertoire.name}: the reference has the V genes of only {len(known):,} of {len(aligned):,} rows. Give "
            "the genes of their species with --germlines"
        )
    return Descendants(
        chains,
        ids,
        renamed,
        rows,
        places,
        clones,
        cells,
        *(every.loci[places], every.v.at(places), every.j.at(places), lengths),
        alignments=alignments,
        aligned=aligned[known],
        mutations=genotype.changes.at(known),
        in_genotype=known,
        genotype=genotype,
        is_orphan=np.bincount(orphans, minlength=len(rows)) > 0,
        hashes=hashes,
    )


def _nothing_to_align(name: str, finding: str) -> DataError:
    return DataError(
        f"{name}: {finding}, so there can be no ancestors or trees. Those take a sequence or sequence_alignment that "
        "holds the junction and 50 more bases and, for species other than human, mouse and rhesus macaque, a "
        "germline_alignment or --germlines. `clonelink report` describes clones without them"
    )


def _require_same_genes(repertoire: Repertoire, options: LineageOptions) -> None:
    if set(repertoire.label(USERS_GENES).values) - {"", load_germlines(options.germlines).fingerprint}:
        raise DataError(
            f"{repertoire.name}: these clones were made with {'other ' if options.germlines else ''}--germlines, as "
            f"its column {USERS_GENES} shows; give the same genes here, or run `clonelink clones` again first"
        )


def _number_clones(chains: Chains, options: LineageOptions) -> tuple[Groups, list[str], bool]:
    """Each row's clone from 1, and the clones' ids. If an id recurs in another subject, all get a prefix."""
    scope = [chains.repertoire.label(name) for name in options.group_by]
    given = read_clones(chains)
    renamed = given.reused > 0
    if scope:
        given = given.within(*(column.ranks() for column in scope))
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
