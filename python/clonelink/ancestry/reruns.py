"""An output of `lineages` as its input was, so that a second run starts from the same rows as the first."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from clonelink.airr.source import Source
from clonelink.ancestry.build import REGIONAL_COUNTS
from clonelink.tables.table import Part, Table

_ALWAYS = (
    *("germline_alignment_d_mask", "mu_count", "mu_count_r", "mu_count_s", "mu_freq", *REGIONAL_COUNTS),
    *("changes_aa", "indel_count", "clone_subgroup", "node", "lineage_note"),
)
_IF_ALIGNED = ("v_sequence_start", "sequence_alignment", "germline_alignment")  # which then stand just before those
_IF_NEEDED = ("junction_length", "rev_comp", "productive", "sequence")  # and these before them, if they were replaced


def columns_before(header: Sequence[str]) -> list[tuple[int, str]]:
    """The columns to keep, each with the name that it had. Only a run's own results are left out."""
    if not {"lineage_note", "clone_subgroup", _ALWAYS[0]} <= set(header):
        return list(enumerate(header))
    made, first = set(_ALWAYS), header.index(_ALWAYS[0])
    if tuple(header[max(first - len(_IF_ALIGNED), 0) : first]) == _IF_ALIGNED:
        made |= {*_IF_ALIGNED}
        before = header[: first - len(_IF_ALIGNED)][-len(_IF_NEEDED) :]
        made |= {name for name in before if name in _IF_NEEDED and f"previous_{name}" in header}

    def original(name: str) -> str:
        return name.removeprefix("previous_") if name.rpartition("previous_")[2] in made else name

    return [(position, original(name)) for position, name in enumerate(header) if name not in made]


def as_before(source: Source) -> Source:
    kept = columns_before(source.table.header)
    if len(kept) == len(source.table.header):
        return source
    return Source.of(_Before(source.table, kept), source.renames, source.constants)


class _Before:
    def __init__(self, table: Table, kept: list[tuple[int, str]]) -> None:
        self._table, self._positions = table, [position for position, _ in kept]
        self.name, self.preamble, self.header = table.name, table.preamble, [name for _, name in kept]

    def parts(self, kept: int) -> Iterator[Part]:
        return (_Part(part, self._positions) for part in self._table.parts(kept))


class _Part:
    lines = None

    def __init__(self, part: Part, positions: list[int]) -> None:
        self._part, self._positions, self.first_row, self.rows = part, positions, part.first_row, part.rows

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        return self._part.columns([self._positions[position] for position in positions])
