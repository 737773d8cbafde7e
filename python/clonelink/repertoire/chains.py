"""Decides which rows make clones, and gives every other row its reason."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.airr.layouts.advice import residue_options
from clonelink.airr.standard import COUNTS
from clonelink.arrays import Codes, Counts, Groups, Mask, Places, Rows, group_numbers, rows_where
from clonelink.errors import DataError
from clonelink.germline.calls import Calls, is_among, locus_number
from clonelink.germline.options import LOCI
from clonelink.progress import step
from clonelink.repertoire.all_chains import BESIDE, AllChains, reading_for
from clonelink.repertoire.cells import PARTNERS, Cells, find_cells
from clonelink.repertoire.notes import Note, add_note, as_listed, count_notes
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import Repertoire
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes, as_text

MAX_JUNCTION = 2000
BASES = _core.clones.Reading("bases")  # a whole text of nucleotides
_RESIDUES = re.compile("[ACDEFGHIKLMNPQRSTVWYX*]+")


@dataclass(frozen=True)
class Chains:
    """Every array has one value for each row of the repertoire, except `members` and those of `all`."""

    repertoire: Repertoire
    options: ChainOptions
    v: Calls
    j: Calls
    loci: Codes  # places in LOCI, from 1
    lengths: Counts  # of the compared sequence
    ambiguous: Counts  # its letters that stand for several
    notes: Codes
    members: Rows  # the rows that make clones
    cells: Cells | None
    all: AllChains  # the rows, and any light chains that stand beside them

    @property
    def subjects(self) -> Codes:
        return self.repertoire.subjects.codes

    @property
    def junctions(self) -> pa.ChunkedArray:
        """The compared column."""
        return self.repertoire.texts[self.options.sequence_column]

    @property
    def is_leading(self) -> Mask:
        """Whether a row is of a locus that makes clones."""
        return is_among(self.loci, self.options.locus)

    def part(self, members: Places) -> "Chains":
        """Some of the members, in their order, as a table of their own. Work on it costs only what its size does."""
        every, rows = self.all.part(self.members[members], self.options)
        v, j = self.v.at(rows), self.j.at(rows)
        loci, lengths, ambiguous, notes = (each[rows] for each in (self.loci, self.lengths, self.ambiguous, self.notes))
        return Chains(
            every.repertoire, self.options, v, j, loci, lengths, ambiguous, notes, rows_where(notes == 0), None, every
        )

    def require_members(self) -> None:
        """Stop, with the reasons, if no row can make a clone."""
        if len(self.members):
            return
        loci = Counter(dict(zip(LOCI, np.bincount(self.loci, minlength=len(LOCI) + 1)[1:].tolist(), strict=True)))
        wanted = "heavy chain" if self.options.locus == ("IGH",) else f"{' or '.join(self.options.locus)} chain"
        found = as_listed(dict((+loci).most_common()))
        reasons = as_listed(count_notes(self.notes))
        hint = "" if any(loci[locus] for locus in self.options.locus) else "; --locus groups another one"
        hint += self._residue_hint()
        raise DataError(f"{self.repertoire.name}: no usable {wanted} (loci found: {found}; reasons: {reasons}){hint}")

    def _residue_hint(self) -> str:
        invalid = rows_where(self.notes == Note.INVALID_JUNCTION)[:20].tolist()
        if self.options.compares_residues or not invalid:
            return ""
        values = [self.junctions[row].as_py().upper() for row in invalid]
        if 2 * sum(bool(_RESIDUES.fullmatch(value)) for value in values) < len(invalid):
            return ""
        column = self.repertoire.sources[0].origin(self.options.sequence_column) or self.options.sequence_column
        return f"; {column} holds amino acids: give {residue_options(column, values)} instead"


def needs_for_chains(options: ChainOptions) -> Needs:
    sequences = (options.sequence_column, *options.same_length_in)
    labels = ("v_call", "j_call", "locus", "productive", "is_observed", *options.group_by)
    needs = Needs(required=("v_call", "j_call", *sequences, *options.group_by), labels=labels, texts=sequences)
    if not options.cells:
        return needs
    in_cells = ("is_cell", "high_confidence", "dominant", "v_call_light", "j_call_light")
    return needs | Needs(labels=in_cells, cell_labels=COUNTS, keys=("cell_id",), texts=("junction_light",))


@step("Choose the chains")
def select_chains(repertoire: Repertoire, options: ChainOptions, threads: int) -> Chains:
    v, j = (Calls.parse(repertoire.label(name), options) for name in ("v_call", "j_call"))
    column = repertoire.texts[options.sequence_column]
    lengths, ambiguous = _core.clones.inspect(column, reading_for(options), threads)
    loci, mixed = _find_loci(repertoire, v, j)
    wanted = is_among(loci, options.locus)
    unproductive = is_unproductive(repertoire)

    notes = np.zeros(repertoire.rows, np.int32)
    add_note(notes, repertoire.says("is_observed", "F"), Note.NOT_OBSERVED)  # an ancestor in one of MiXCR's trees
    add_note(notes, repertoire.says("is_cell", "F"), Note.NOT_A_CELL)
    add_note(notes, repertoire.says("high_confidence", "F"), Note.LOW_CONFIDENCE)
    add_note(notes, ~wanted, Note.OTHER_LOCUS)
    add_note(notes, mixed & (not options.keep_mixed_loci), Note.MIXED_LOCI)
    add_note(notes, v.codes == 0, Note.NO_V_CALL)
    add_note(notes, j.codes == 0, Note.NO_J_CALL)
    add_note(notes, ~(v.are_usable() & j.are_usable()), Note.TOO_MANY_CALLS)
    add_note(notes, lengths == 0, Note.NO_JUNCTION)
    add_note(notes, _holds_several(column, ambiguous < 0), Note.MULTIPLE_HEAVY_CHAINS)
    add_note(notes, ambiguous < 0, Note.INVALID_JUNCTION)
    add_note(notes, lengths > MAX_JUNCTION, Note.JUNCTION_TOO_LONG)
    add_note(notes, ambiguous > (options.max_ambiguous or 0), Note.AMBIGUOUS_BASES)
    add_note(notes, unproductive & options.productive_only, Note.NONPRODUCTIVE)
    if repertoire.subjects.codes.any() and not options.pool_subjects:
        add_note(notes, repertoire.subjects.codes == 0, Note.NO_SUBJECT)
    for name in options.group_by:
        add_note(notes, repertoire.label(name).codes == 0, Note.NO_GROUP_VALUE)

    cells = None
    if repertoire.cells is not None and options.cells and options.locus in PARTNERS:
        complete = v.are_usable() & j.are_usable() & (lengths > 0) & ~mixed
        standing = np.where(complete & ~unproductive, 1 + repertoire.says("productive", "T"), 0)

        def identify(rows: Rows) -> Groups:
            classes = group_numbers(v.codes[rows], j.codes[rows], lengths[rows])
            return _core.clones.Junctions(column, rows, classes, None, reading_for(options), threads).items

        cells, notes = find_cells(repertoire, options, loci, standing, notes, identify)
    none = np.zeros(0, np.int32)
    every = AllChains(repertoire, v, j, loci, lengths, column, *(cells.informative if cells else (none, none)))
    if options.cells and "junction" + BESIDE in repertoire.texts:
        every = every.with_chains_beside(options, notes == 0, threads)
    return Chains(repertoire, options, v, j, loci, lengths, ambiguous, notes, rows_where(notes == 0), cells, every)


def is_unproductive(repertoire: Repertoire) -> Mask:
    return repertoire.says("productive", "F")


def _holds_several(column: pa.ChunkedArray, invalid: Mask) -> Mask:
    """immunarch and scRepertoire join the two heavy chains of a doublet by a semicolon."""
    if not invalid.any():
        return invalid
    several = pc.match_substring_regex(pc.fill_null(column, as_text("")), "^[A-Za-z]+(;[A-Za-z]+)+$")
    return invalid & (as_codes(several) > 0)


def _find_loci(repertoire: Repertoire, v: Calls, j: Calls) -> tuple[Codes, Mask]:
    """Each row's locus, by its genes, else by its locus column, else IGH; and whether its V and J disagree."""
    column = repertoire.label("locus")
    stated = np.array([locus_number(value) or 1 for value in column.values], np.int32)[column.codes]
    v_loci, j_loci = v.loci(), j.loci()
    loci = np.where(j_loci > 0, j_loci, np.where(v_loci > 0, v_loci, stated))
    mixed = (v_loci != loci) & (v_loci > 0)
    if mixed.any():  # TRA and TRD share their V genes
        shared = [LOCI.index("TRA") + 1, LOCI.index("TRD") + 1]
        mixed &= ~(np.isin(v_loci, shared) & np.isin(loci, shared))
    return loci, mixed
