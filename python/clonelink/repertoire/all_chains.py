"""Every chain of the input in one table, whether it had a row of its own or stood in columns that end in _light.

The first chains are the rows themselves. If the input has such columns, as paired OAS files do, one more chain follows
for each row. No later step needs to know which form a light chain came in.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink import _core
from clonelink.arrays import Codes, Counts, Mask, Places, Rows, rows_where
from clonelink.germline.calls import Calls
from clonelink.germline.options import CallOptions
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import Repertoire
from clonelink.tables.arrow import texts_at_sorted

BESIDE = "_light"  # ends the name of each column of a row's second chain
_FEWEST_FOR_A_CHUNK = 100  # rows, whose copying costs about as much as one call into Arrow

Index = TypeVar("Index")


@dataclass(frozen=True)
class AllChains:
    """Every array has one value for each chain, except `lights` and `heavy_rows`."""

    repertoire: Repertoire
    v: Calls
    j: Calls
    loci: Codes
    lengths: Counts  # of `junctions`
    junctions: pa.ChunkedArray  # the compared column
    lights: Places  # the light chains that say something about their cell's clone
    heavy_rows: Rows  # for each of those, the member of its cell
    whole: "tuple[AllChains, Places] | None" = None  # for a `part`: all chains, and the places of these among them
    _indexes: dict[object, Any] = field(default_factory=dict, init=False)
    _indexing: Lock = field(default_factory=Lock, init=False)

    @property
    def has_chains_beside(self) -> bool:
        return len(self.loci) > self.repertoire.rows

    @property
    def holds_two(self) -> Mask:
        """For each row. Such a row is a whole cell, even without a barcode."""
        rows = self.repertoire.rows
        return self.v.codes[rows:] > 0 if self.has_chains_beside else np.zeros(rows, bool)

    def rows_of(self, chains: Places) -> Rows:
        return chains % np.int32(self.repertoire.rows)

    def of_rows(self, values: NDArray[Any]) -> NDArray[Any]:
        """Each chain gets its row's value."""
        return np.resize(values, len(self.loci))

    def plain_calls(self, name: str, options: CallOptions | None = None) -> Calls:
        """`v` or `j` as it is under the default options, or under these."""
        options = options or CallOptions()
        calls = Calls.parse(self.repertoire.label(name), options)
        if self.has_chains_beside:
            return calls.followed_by(Calls.parse(self.repertoire.label(name + BESIDE), options))
        return calls

    def texts(self, name: str) -> pa.ChunkedArray | None:
        """A column that was read both under this name and, if there are chains beside, with BESIDE."""
        texts = self.repertoire.texts
        return (
            _joined(texts[name], texts[name + BESIDE]) if name in texts and self.has_chains_beside else texts.get(name)
        )

    def indexed(
        self, name: str, index: Callable[..., Index], places: Places, threads: int
    ) -> tuple[Index | None, Places]:
        """What `index` makes of one of the `texts` and the threads, and where these chains are in that.

        It is made once and serves all parts. If each made its own, the time would grow with rows times subjects.
        """
        if self.whole:
            whole, own = self.whole
            return whole.indexed(name, index, own[places], threads)
        with self._indexing:
            if (name, index) not in self._indexes:
                column = self.texts(name)
                self._indexes[name, index] = None if column is None else index(column, threads)
        return self._indexes[name, index], places

    @cached_property
    def _junctions_in_one_chunk(self) -> pa.ChunkedArray:
        """A copy, which spares each of many small parts a visit to every chunk."""
        return pa.table([self.junctions], [""]).combine_chunks()[0]

    def part(self, members: Rows, options: ChainOptions) -> tuple["AllChains", Rows]:
        """These sorted members with their light chains, and the rows that those take."""
        is_kept = np.zeros(self.repertoire.rows, bool)
        is_kept[members] = True
        is_own = is_kept[self.heavy_rows]
        is_kept[self.rows_of(self.lights[is_own])] = True
        rows = rows_where(is_kept) if is_own.any() else members
        kept = np.concatenate([rows, rows + self.repertoire.rows]) if self.has_chains_beside else rows
        is_thin = len(kept) < _FEWEST_FOR_A_CHUNK * self.junctions.num_chunks
        junctions = texts_at_sorted(self._junctions_in_one_chunk if is_thin else self.junctions, kept)
        repertoire = self.repertoire.part(rows, options.same_length_in)
        repertoire.texts[options.sequence_column] = junctions[: len(rows)]
        lights, heavy_rows = (
            np.searchsorted(kept, own[is_own]).astype(np.int32) for own in (self.lights, self.heavy_rows)
        )
        v, j, loci, lengths = self.v.at(kept), self.j.at(kept), self.loci[kept], self.lengths[kept]
        return AllChains(repertoire, v, j, loci, lengths, junctions, lights, heavy_rows, (self, kept)), rows

    def with_chains_beside(self, options: ChainOptions, is_member: Mask, threads: int) -> "AllChains":
        """A cell whose light chains have rows of their own goes by those."""
        repertoire, junctions = self.repertoire, self.repertoire.texts["junction" + BESIDE]
        if options.compares_residues:
            junctions = pa.chunked_array([_core.rows.translate(junctions)])
        v, j = (Calls.parse(repertoire.label(name + BESIDE), options) for name in ("v_call", "j_call"))
        lengths, _ = _core.clones.inspect(junctions, reading_for(options), threads)
        is_usable = is_member & v.are_usable() & j.are_usable() & (lengths > 0)
        is_usable[self.heavy_rows] = False
        rows = rows_where(is_usable)
        return AllChains(
            repertoire,
            self.v.followed_by(v),
            self.j.followed_by(j),
            np.concatenate([self.loci, v.loci()]),
            np.concatenate([self.lengths, lengths]),
            _joined(self.junctions, junctions),
            np.concatenate([self.lights, rows + repertoire.rows]),
            np.concatenate([self.heavy_rows, rows]),
        )


def reading_for(options: ChainOptions, alphabet: str = "bases") -> _core.clones.Reading:
    """How the kernels read the compared column. `alphabet` can ask for nucleotides to be translated."""
    if options.compares_residues:
        return _core.clones.Reading("residues", trim=int(options.cdr3))
    return _core.clones.Reading(alphabet, trim=3 * options.cdr3)


def _joined(first: pa.ChunkedArray, second: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array([*first.chunks, *(second if second.type == first.type else second.cast(first.type)).chunks])
