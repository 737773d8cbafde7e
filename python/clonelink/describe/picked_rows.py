"""A second pass over the inputs for some of their rows, so that no wide column is ever held whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pyarrow as pa

from clonelink.airr.source import Source
from clonelink.airr.writer import old_columns, rows_within
from clonelink.arrays import Places, rows_where
from clonelink.describe.texts import texts_at
from clonelink.repertoire.all_chains import BESIDE, AllChains
from clonelink.tables.arrow import lengths_of
from clonelink.tables.results import ResultTable
from clonelink.tables.table import Part, map_parts


@dataclass(frozen=True)
class Picked:
    """Texts that stay in the order of the input until they are asked for, since a copy of all may be gigabytes."""

    texts: pa.ChunkedArray
    places: Places  # -1 for an empty text

    def __getitem__(self, span: slice) -> "Picked":
        return Picked(self.texts, self.places[span])

    def gathered(self) -> pa.Array:
        return texts_at(self.texts, self.places)

    def has_text(self) -> bool:
        lengths = np.concatenate([*map(lengths_of, self.texts.chunks), [0]])
        return bool(lengths[self.places].any())


def fetch_chains(
    every: AllChains,
    names: Sequence[str],
    chains: Places,
    threads: int,
    reduce: Callable[[ResultTable], ResultTable] = dict,
) -> dict[str, Picked]:
    """These AIRR columns of these chains, as the output spells them; empty where an input lacks one, and at -1.

    `reduce` makes fewer or smaller columns of each part's, before they are kept.
    """
    wanted = rows_where(np.bincount(chains[chains >= 0]) > 0)

    def fetch(source: Source, first: int, suffix: str, part: Part) -> ResultTable:
        picked = rows_within(wanted, first, part)[1]
        if len(picked) == 0:
            return {}
        columns = old_columns(source, [name + suffix for name in names], part)
        return reduce({name: texts_at(column, picked) for name, column in zip(names, columns, strict=True)})

    nothing = reduce(dict.fromkeys(names, pa.nulls(0, pa.large_string())))
    pieces, first = {name: [column] for name, column in nothing.items()}, 0
    for suffix, source in product(("", BESIDE) if every.has_chains_beside else ("",), every.repertoire.sources):
        for columns in map_parts(source.table, partial(fetch, source, first, suffix), threads):
            for name, column in columns.items():
                pieces[name].append(column)
        first += source.rows
    places = np.full(int(chains.max(initial=0)) + 2, -1, np.int32)
    places[wanted] = np.arange(len(wanted))
    return {name: Picked(pa.chunked_array(chunks), places[chains]) for name, chunks in pieces.items()}
