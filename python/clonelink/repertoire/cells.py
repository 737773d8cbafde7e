"""Single cells: each cell's heavy chain makes its clone, and its light chains follow.

A B cell has one productive heavy chain. A barcode with two different ones is probably two cells in one droplet, and
grouping either chain would join two unrelated lineages, so none of its rows gets a clone. But a droplet also catches
stray RNA from burst cells, above all plasma cells. A chain with a small share of another's molecules is such a trace:
it is set aside, and neither makes a doublet nor splits a clone.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from clonelink.airr.standard import COUNTS, as_integer
from clonelink.arrays import Codes, Groups, Mask, Rows, first_of_each, group_numbers, rows_where
from clonelink.germline.calls import is_among
from clonelink.repertoire.notes import Note, add_note, count_notes
from clonelink.repertoire.options import RowOptions
from clonelink.repertoire.subjects import Repertoire

PARTNERS: dict[tuple[str, ...], tuple[str, ...]] = {("IGH",): ("IGK", "IGL"), ("TRB",): ("TRA",), ("TRD",): ("TRG",)}
_TRACE_RATIO = 5  # the leading chain has at least this many times the molecules; see docs/formats.md


@dataclass(frozen=True)
class Cells:
    count: int
    of_row: Groups  # a row outside any cell has a number of its own
    light_rows: Rows  # the light chains of cells that have a clone
    heavy_rows: Rows  # for each of those, its cell's heavy chain
    informative: tuple[Rows, Rows]  # the same two, for the chains that can split a clone
    unassigned: dict[str, int]  # the cells without a clone, by reason


def find_cells(
    repertoire: Repertoire,
    options: RowOptions,
    loci: Codes,
    standing: Codes,
    notes: Codes,
    identify: Callable[[Rows], Groups],
) -> tuple[Cells, Codes]:
    """Pair the chains of each cell. Also returns the `notes` with those that this adds.

    `standing` is 2 for a complete chain that is marked productive, 1 if that is unknown, and 0 for any other.
    `identify` gives equal numbers to rows with equal genes and junction.
    """
    cells, notes = repertoire.cells, notes.copy()
    assert cells is not None
    numbers = int(cells.max()) + 1
    in_cell = (cells > 0) & (notes != Note.NOT_A_CELL)
    trusted = in_cell & (notes != Note.LOW_CONFIDENCE)
    heavy = trusted & is_among(loci, options.locus)
    light = trusted & is_among(loci, PARTNERS[options.locus])

    def best_in_cell(chains: Mask) -> Mask:
        best = np.ones(numbers, np.int32)
        best[cells[chains & (standing == 2)]] = 2
        return chains & (standing == best[cells])  # type: ignore[no-any-return]

    def rivals(chains: Mask) -> tuple[Rows, Groups]:
        """The rows of cells that have several, with a number for each chain: IgM and IgD rows can be one."""
        rows = rows_where(chains & (np.bincount(cells[chains], minlength=numbers) > 1)[cells])
        return rows, group_numbers(cells[rows], identify(rows))

    leading, leading_light = best_in_cell(heavy), best_in_cell(light)
    rows, chains = rivals(leading)
    is_trace = _are_traces(repertoire, rows, cells[rows], chains)
    leading[rows[is_trace]] = False
    different = rows[~is_trace][first_of_each(chains[~is_trace])]
    doublet = in_cell & (np.bincount(cells[different], minlength=numbers) > 1)[cells]
    add_note(notes, heavy & (standing == 0), Note.NONPRODUCTIVE)
    add_note(notes, heavy & doublet, Note.MULTIPLE_HEAVY_CHAINS)
    add_note(notes, heavy & ~leading, Note.EXTRA_HEAVY_CHAIN)

    heavy_of_cell = np.full(numbers, -1, np.int32)
    usable = rows_where(heavy & (notes == 0))
    heavy_of_cell[cells[usable]] = usable
    has_clone = heavy_of_cell[cells] >= 0
    notes[light] = np.where(doublet[light], Note.MULTIPLE_HEAVY_CHAINS, Note.NO_HEAVY_CHAIN)
    rows, chains = rivals(leading_light & has_clone)
    traces = rows[_are_traces(repertoire, rows, cells[rows], chains)]
    notes[traces], light[traces] = Note.EXTRA_LIGHT_CHAIN, False
    light_rows = rows_where(light & has_clone)

    reasons = np.zeros(numbers, np.int32)  # each cell's: that of its best heavy chain
    reasons[cells[in_cell]] = Note.NO_HEAVY_CHAIN
    for telling in (heavy, leading):
        reasons[cells[telling]] = 0
        np.maximum.at(reasons, cells[telling], notes[telling])
    informative = light_rows[leading_light[light_rows]]
    return Cells(
        count=int(np.count_nonzero(np.bincount(cells[in_cell]))),
        of_row=np.where(cells > 0, cells, numbers + np.arange(len(cells), dtype=np.int32)),
        light_rows=light_rows,
        heavy_rows=heavy_of_cell[cells[light_rows]],
        informative=(informative, heavy_of_cell[cells[informative]]),
        unassigned=count_notes(reasons[heavy_of_cell < 0]),
    ), notes


def _are_traces(repertoire: Repertoire, rows: Rows, cells: Groups, chains: Groups) -> Mask:
    """Which of the rival `rows` are outweighed in their cell: by its maker's verdict, or else by molecules."""
    if len(rows) == 0:
        return np.zeros(0, bool)

    def any_in(groups: Groups, mask: Mask) -> Mask:
        return np.bincount(groups, mask)[groups] > 0

    dominant = repertoire.says("dominant", "T")[rows]  # BD Rhapsody
    is_trace = any_in(cells, dominant) & ~any_in(chains, dominant)
    undecided = ~any_in(cells, is_trace)
    for name in COUNTS:
        column = repertoire.label(name)
        counts = np.array([float(as_integer(value) or 0) for value in column.values])[column.codes[rows]]
        molecules = np.bincount(chains, counts)[chains]
        most = np.zeros(cells.max() + 1)
        np.maximum.at(most, cells, molecules)
        counted = undecided & ~any_in(cells, counts <= 0)  # a chain without a count is not known to be weak
        is_trace |= counted & (molecules * _TRACE_RATIO <= most[cells])
        undecided &= ~counted
    return is_trace
