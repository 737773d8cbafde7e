"""Decides which rows come from one cell.

A barcode names a cell only within one library, so the same barcode in another subject or sample is another cell. Other
columns can stand for a library too, such as repertoire_id or one that the user groups by. But they may also differ
between the chains of one cell: isotypes do, and iReceptor files heavy and light chains under different repertoires.
Whether the chains stay paired tells the two cases apart.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clonelink.airr.columns import Columns
from clonelink.airr.layouts.formats import CELL_RANGER, SCREPERTOIRE
from clonelink.arrays import Categories, Codes, Groups, Mask, count_distinct, first_of_each, ids_by_appearance
from clonelink.tables.table import plain_name

_LIGHT_V = re.compile("IG[KL]V|TC?R[AG]V", re.IGNORECASE)
_MOST_CHAINS = 10  # the mean for a barcode; even unfiltered contigs stay far below it


def find_barcodes(columns: Columns) -> tuple[Columns, Groups]:
    """A number from 1 for each barcode within its subject and sample, and 0 for a bulk row.

    A column named just `barcode` or `cell` may hold UMIs or cell types. Then it is not taken for cell_id.
    """
    barcodes = columns.keys.get("cell_id", np.zeros(columns.rows, np.int32))
    if not barcodes.any():
        return columns, barcodes
    cells = ids_by_appearance(barcodes, columns.label("subject_id").codes, columns.label("sample_id").codes)
    doubted = np.zeros(columns.rows, bool)
    for source, span in columns.spans():
        name = plain_name(source.origin("cell_id") or "")
        is_certain = "cell_id" in source.renames or source.format in (CELL_RANGER, SCREPERTOIRE)
        if name in ("barcode", "cell") and not is_certain:
            own = cells[span]
            is_crowded = np.count_nonzero(own) > _MOST_CHAINS * count_distinct(own[own > 0])
            doubted[span] = is_crowded or (name == "barcode" and not _count_pairs(own, _light_rows(columns)[span]))
    if not doubted.any():
        return columns, cells
    cells[doubted] = 0
    ids = {name: found * ~doubted if name == "cell_id" else found for name, found in columns.fingerprints.items()}
    columns = replace(columns, fingerprints=ids)
    return columns.with_filled("cell_id", Categories(np.zeros(columns.rows, np.int32), [""]), doubted), cells


def library_boundaries(columns: Columns, barcodes: Groups, names: Sequence[str]) -> list[Categories]:
    """Those of the named columns that part libraries, each left empty where it parts no barcode."""
    boundaries = []
    for column in (columns.labels[name] for name in dict.fromkeys(names) if name in columns.labels):
        codes = column.codes
        if len(column.values) <= 2:
            continue
        if barcodes.any():
            codes = np.where((barcodes == 0) | _has_several(barcodes, codes), codes, np.int32(0))
            light = _light_rows(columns)
            if 2 * _count_pairs(ids_by_appearance(barcodes, codes), light) < _count_pairs(barcodes, light):
                continue
        boundaries.append(Categories(codes, column.values))
    return boundaries


def _has_several(barcodes: Groups, values: Codes) -> Mask:
    """Whether a row's barcode occurs with more than one value that is not empty."""
    distinct = first_of_each(barcodes, values)
    counts = np.bincount(barcodes[distinct], values[distinct] > 0)
    return counts[barcodes] > 1


def _light_rows(columns: Columns) -> Mask:
    return columns.label("v_call").where(lambda call: _LIGHT_V.search(call) is not None)


def _count_pairs(cells: Groups, light: Mask) -> int:
    """The cells that have both a light chain and another one."""
    lights, rows = np.bincount(cells, light), np.bincount(cells)
    return int(np.count_nonzero(((lights > 0) & (lights < rows))[1:]))
