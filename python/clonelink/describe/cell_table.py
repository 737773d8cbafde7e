"""One row for each cell, with both of its chains, to join to the cells' expression data.

Every cell is in it, with a clone or with the reason why it has none. Of several heavy or light chains it shows the one
that made the clone or else the strongest, and it says how many the cell had.
"""

import logging
from functools import cached_property

import numpy as np

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import (
    Categories,
    Codes,
    Floats,
    Groups,
    Mask,
    Places,
    Rows,
    group_sizes,
    ids_by_appearance,
    rows_where,
)
from clonelink.describe.abundance import Census
from clonelink.describe.choices import best_places
from clonelink.describe.picked_rows import fetch_chains
from clonelink.describe.study import Study
from clonelink.describe.texts import as_flags, first_filled, only_where, rounded, sequences_at, texts_at
from clonelink.germline.calls import is_among
from clonelink.germline.options import LOCI
from clonelink.repertoire.counts import chain_strengths
from clonelink.repertoire.notes import NAMES, Note
from clonelink.tables.arrow import as_integers, spelled_out
from clonelink.tables.results import ResultTable

logger = logging.getLogger(__name__)

_CHAIN_COLUMNS = ("sequence_id", "locus", "v_call", "d_call", "j_call", "c_call", "junction", "junction_aa")
_BARCODES = ("previous_cell_id", "barcode", "cell_id")  # where a cell's id stands as it was before it was made unique
CELL_TABLE_NEEDS = Needs(texts=_BARCODES)
_NO_HEAVY_CHAIN = NAMES[Note.NO_HEAVY_CHAIN]


class CellCensus:
    """Arrays have one value for each cell, in the order in which the cells first appear."""

    def __init__(self, census: Census, notes: Categories) -> None:
        """`notes` has each row's clone_note."""
        self._census, self._notes = census, notes
        chains, repertoire = census.chains, census.chains.repertoire
        barcodes = np.zeros(repertoire.rows, np.int32) if repertoire.cells is None else repertoire.cells
        is_whole_cell = (barcodes == 0) & chains.all.holds_two
        numbers = np.where(is_whole_cell, barcodes.max() + np.cumsum(is_whole_cell), barcodes).astype(np.int32)
        numbers[(chains.notes == Note.NOT_A_CELL) & (census.row_ids == 0)] = 0
        self.of_row: Groups = ids_by_appearance(numbers) - 1  # -1 outside any cell
        self.count = int(self.of_row.max()) + 1
        self._is_trusted = (chains.notes != Note.LOW_CONFIDENCE) | (census.row_ids > 0)  # for each row

    @cached_property
    def heavy_rows(self) -> Rows:
        """Each cell's heavy chain that counts, or -1."""
        census = self._census
        # The later a reason, the more checks the chain has passed. But an unproductive or extra one never leads.
        progress = np.arange(len(NAMES), dtype=float)
        progress[Note.NONPRODUCTIVE], progress[Note.EXTRA_HEAVY_CHAIN] = Note.NO_JUNCTION + 0.5, 0
        return self._best_rows(
            census.chains.is_leading & self._is_trusted, census.row_ids > 0, progress[census.chains.notes]
        )

    @cached_property
    def light_chains(self) -> Places:
        every = self._census.chains.all
        counts = np.zeros(len(every.loci), bool)
        counts[every.lights] = True
        is_productive = every.of_rows(every.repertoire.says("productive", "T"))
        return self._best_rows(
            self._is_light & every.of_rows(self._is_trusted), counts, is_productive, every.lengths > 0
        )

    @cached_property
    def ids(self) -> Groups:
        return np.where(self.heavy_rows >= 0, self._census.row_ids[self.heavy_rows], 0)

    @cached_property
    def reasons(self) -> Categories:
        """Why a cell has no clone: the note of its heavy chain."""
        names = list(dict.fromkeys([*self._notes.values, _NO_HEAVY_CHAIN]))
        codes = np.where(self.heavy_rows >= 0, self._notes.codes[self.heavy_rows], names.index(_NO_HEAVY_CHAIN))
        return Categories(np.where(self.ids > 0, 0, codes).astype(np.int32), names)

    @cached_property
    def doublets(self) -> Mask:
        """By our own rule, so that a cell which another tool grouped is flagged too."""
        return self.count_rows(self._census.chains.notes == Note.MULTIPLE_HEAVY_CHAINS) > 0

    def count_rows(self, which: Mask) -> Codes:
        """`which` marks some of the rows, or of all chains."""
        cells = np.resize(self.of_row, len(which))[which]
        return np.bincount(cells[cells >= 0], minlength=self.count).astype(np.int32)

    def table(self, study: Study) -> ResultTable:
        census, repertoire = self._census, self._census.chains.repertoire
        if self.count == 0:
            logger.warning(f"{repertoire.name}: no row has a cell_id, so the table of cells is empty")
        any_rows = np.where(self.heavy_rows >= 0, self.heavy_rows, self._best_rows(self.of_row >= 0))
        wanted = (any_rows, self.heavy_rows, self.light_chains)
        picked = fetch_chains(census.chains.all, ["cell_id", *_CHAIN_COLUMNS], np.concatenate(wanted), study.threads)
        whole, heavy, light = (
            {name: column[at * self.count : (at + 1) * self.count].gathered() for name, column in picked.items()}
            for at in range(len(wanted))
        )
        columns = {"cell_id": first_filled([whole["cell_id"], whole["sequence_id"]])}
        if barcodes := [texts_at(repertoire.texts[name], any_rows) for name in _BARCODES if name in repertoire.texts]:
            columns["barcode"] = first_filled(barcodes)
        labels = {"subject_id": repertoire.subjects, "sample_id": repertoire.samples}
        labels = {name: column for name, column in labels.items() if column.codes.any()}
        labels |= {name: repertoire.label(name) for name in study.options.by if name not in labels}
        columns |= {name: spelled_out(column.at(any_rows)) for name, column in labels.items()}
        columns |= self._clone_columns()
        columns |= _chain_columns(heavy, "")
        if study.traits.mutation_loads is not None:
            loads = np.full(repertoire.rows + 1, np.nan)
            loads[census.rows] = study.traits.mutation_loads
            columns["mu_freq"] = rounded(loads[self.heavy_rows])
        return columns | _chain_columns(light, "_light")

    def _clone_columns(self) -> ResultTable:
        census, has_clone = self._census, self.ids > 0
        return {
            "clone_id": only_where(census.names_of(self.ids), has_clone),
            "clone_cells": only_where(as_integers(group_sizes(self.ids)), has_clone),
            "clone_note": spelled_out(self.reasons),
            "doublet": as_flags(self.doublets),
            "heavy_contigs": as_integers(self.count_rows(census.chains.is_leading)),
            "light_contigs": as_integers(self.count_rows(self._is_light)),
        }

    @cached_property
    def _is_light(self) -> Mask:
        """For all chains: of the same receptor as the leading chain, and not that chain."""
        chains = self._census.chains
        leading = chains.options.locus
        return is_among(
            chains.all.loci, [locus for locus in LOCI if locus[:2] == leading[0][:2] and locus not in leading]
        )

    def _best_rows(self, among: Mask, *scores: Mask | Floats) -> Places:
        """`among` marks some of the rows, or of all chains."""
        every, chains = self._census.chains.all, rows_where(among & np.resize(self.of_row >= 0, len(among)))
        rows = every.rows_of(chains)
        ranked = [*(score[chains] for score in scores), chain_strengths(every.repertoire, rows)]
        best = best_places(self.of_row[rows], self.count, *ranked, names=sequences_at(every.junctions, chains))
        return np.append(chains, -1).astype(np.int32)[best]


def _chain_columns(fetched: ResultTable, suffix: str) -> ResultTable:
    chain = {name + suffix: fetched[name] for name in _CHAIN_COLUMNS if name != "junction_aa"}
    residues = first_filled([fetched["junction_aa"], _core.rows.translate(fetched["junction"])])
    return chain | {f"junction{suffix}_aa": residues}  # named as in the table of clones
