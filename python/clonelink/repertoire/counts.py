"""Which of a row's counts says how much of it there is. The tables of a study and the lineages both ask here."""

import logging
from contextlib import suppress

import numpy as np

from clonelink.airr.standard import COUNTS, as_integer
from clonelink.arrays import MISSING, Codes, Floats, Mask, Rows, group_numbers
from clonelink.repertoire.subjects import Repertoire

UNITS = ("cells", *COUNTS, "sequences")  # what a count counts
_CELLS, _UMIS, _DUPLICATES, _CONSENSUS, _SEQUENCES = range(len(UNITS))
_LARGEST_COUNT = 1e12

logger = logging.getLogger(__name__)


def weigh_rows(repertoire: Repertoire, rows: Rows, in_cell: Mask) -> tuple[Floats, Codes]:
    """Each row's weight and unit. A cell counts once, however many molecules it has.

    A sample never mixes UMIs with reads: it uses UMIs if most of its bulk rows have them.
    """
    bulk = ~in_cell
    samples = group_numbers(repertoire.subjects.codes[rows], repertoire.samples.codes[rows])
    umis, duplicates, reads = (_read_counts(repertoire, name, rows) for name in COUNTS)
    by_umi = (np.bincount(samples, bulk * np.where(umis > 0, 1, -1)) > 0)[samples]
    by_duplicates, by_reads = (
        (np.bincount(samples, bulk & (counts > 0)) > 0)[samples] for counts in (duplicates, reads)
    )
    choices = [in_cell, by_umi, by_duplicates, by_reads]  # TRUST4 has only the last
    units = np.select(choices, [_CELLS, _UMIS, _DUPLICATES, _CONSENSUS], _SEQUENCES)
    return np.maximum(np.select(choices, [1, umis, duplicates, reads]), 1), units.astype(np.int32)


def chain_strengths(repertoire: Repertoire, rows: Rows) -> Floats:
    """The molecules behind each row, by which the chains of one cell, or the cells of a clone, are ranked."""
    umis, duplicates = (_read_counts(repertoire, name, rows, warn=False) for name in ("umi_count", "duplicate_count"))
    return np.where(umis > 0, umis, duplicates)


def _read_counts(repertoire: Repertoire, name: str, rows: Rows, *, warn: bool = True) -> Floats:
    """Rounded as in the output; 0 for anything but a plausible count."""
    column = repertoire.label(name)
    numbers = np.full(len(column.values), np.nan)
    for code, value in enumerate(column.values):
        with suppress(ValueError):
            numbers[code] = 0 if value in ("", *MISSING) else float(as_integer(value))
    plausible, codes = (numbers >= 0) & (numbers < _LARGEST_COUNT), column.codes[rows]
    if warn and len(odd := rows[~plausible[codes]]):
        logger.warning(
            f"{repertoire.name}, row {odd[0] + 1}: {name} is {column[odd[0]]!r}, not a count; "
            f"such rows ({len(odd):,} in all) count as 1"
        )
    return np.where(plausible, numbers, 0)[codes]
