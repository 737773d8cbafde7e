"""Makes the ids that clash between samples unique.

Every sample of a study has a read 1 and may have the barcode AAACCTG-1. We keep those apart by their samples, but the
next tool goes by the id alone: scirpy fuses the cells, and Dowser stops. So an id that occurs in more than one sample
gets the sample's name in front. Other ids stay, and so do repeats within a sample, which may mean something.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np

from clonelink import _core
from clonelink.airr.columns import Columns, Fingerprints
from clonelink.arrays import Categories, Groups, Rows, count_distinct, factorize, first_of_each, rows_where

_Columns = TypeVar("_Columns", bound=Columns)


def with_unique_ids(columns: _Columns, boundaries: Sequence[Categories]) -> _Columns:
    """`boundaries` are the columns that together tell one sample from another, the best for naming it first."""
    varying = [column for column in boundaries if column.codes.min() != column.codes.max()]
    found = {name: _prefixes(ids, varying) for name, ids in columns.fingerprints.items() if varying}

    def prefixes_in(span: slice) -> dict[str, Categories]:
        return {name: prefixes.at(span) for name, prefixes in found.items() if prefixes and prefixes.codes[span].any()}

    sources = [replace(source, prefixes=prefixes_in(span)) for source, span in columns.spans()]
    return replace(columns, sources=sources, fingerprints={})


def _prefixes(ids: Fingerprints, boundaries: Sequence[Categories]) -> Categories | None:
    """What to put before each row's id; None if no id needs anything."""
    ordered = np.sort(ids)  # several times faster than the grouping below, which most tables never need
    if not ((ordered[1:] == ordered[:-1]) & (ordered[1:] != 0)).any():
        return None
    same_id = _as_groups(ids)
    distinct = first_of_each(same_id, *(column.codes for column in boundaries))
    clashing = rows_where((np.bincount(same_id[distinct]) > 1)[same_id] & (ids != 0))
    if len(clashing) == 0:
        return None
    samples, firsts = factorize(*(column.codes[clashing] for column in boundaries))
    names = _names(boundaries, clashing[firsts])
    codes = np.zeros(len(ids), np.int32)
    codes[clashing] = samples + 1
    filled = distinct[ids[distinct] != 0]
    for length in count(1):  # S1_ before 7 may give an id that another row has already
        prefixes = ["", *(name + "_" * length for name in names)]
        new_ids = _core.rows.prefixed_fingerprints(prefixes, codes[filled], ids[filled])
        if count_distinct(_as_groups(new_ids)) == len(filled):
            break
    return Categories(codes, prefixes)


def _as_groups(ids: Fingerprints) -> Groups:
    return _core.rows.factorize(ids)[0]


def _names(boundaries: Sequence[Categories], rows: Rows) -> list[str]:
    """Distinct names for the samples of these rows: from one column if one tells them apart."""
    by_column = [[column[row] for row in rows] for column in boundaries]
    for names in by_column:
        if len(set(names)) == len(names) and all(names):
            return names
    joined = ["_".join(dict.fromkeys(filter(None, reversed(parts)))) for parts in zip(*by_column, strict=True)]
    uses = Counter(joined)
    return [name if name and uses[name] == 1 else f"{name}#{number}" for number, name in enumerate(joined, 1)]
