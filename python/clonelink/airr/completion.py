"""The columns that make any input's rows valid AIRR on their way out.

The input's own columns are never changed. Whatever the standard asks for that they do not give is added after them: a
column that had another name, one that follows from the junction, an empty one, or a valid copy of one that is not.
"""

from collections.abc import Sequence

import pyarrow as pa

from clonelink import _core
from clonelink.airr.layouts.conversions import each_distinct
from clonelink.airr.layouts.formats import AIRR_COLUMNS
from clonelink.airr.source import Source
from clonelink.airr.standard import REQUIRED, RESPELL, TYPES
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_text, spelled_out
from clonelink.tables.table import Part

_FROM_JUNCTION = {"junction_aa": _core.rows.translate, "junction_length": _core.rows.count_bases}
_IDS = ("sequence_id", "subject_id", "sample_id", "cell_id")


def gained_columns(source: Source) -> list[str]:
    """Those that the output needs beside the table's own. One of its own that has such a name moves aside."""
    header = source.table.header
    wanted = {*REQUIRED, *(["locus"] if source.has("cell_id") else [])}  # tools pair a cell's chains by locus
    names = [*(name for name in AIRR_COLUMNS if name in wanted or source.has(name)), *_FROM_JUNCTION, *REQUIRED]
    # The next tool must see the subjects that we saw. In a shard, `split` has seen to that.
    redirected = [
        name for name in _IDS if source.origin(name) != name and name in source.renames and not source.is_shard
    ]
    replaced = [*source.constants, *source.filled, *redirected, *source.prefixes, *sorted(source.invalid)]
    return list(dict.fromkeys([*(name for name in names if name not in header), *replaced]))


def typed_columns(source: Source) -> dict[str, int]:
    """The table's own columns that the standard allows only some values in, with their positions."""
    return {name: position for position, name in enumerate(source.table.header) if name in TYPES}


def is_valid(name: str, column: pa.Array) -> bool:
    return name not in TYPES or _core.rows.all_fit(column, TYPES[name])


def read_gained(source: Source, part: Part, names: Sequence[str], positions: Sequence[int] = ()) -> list[pa.Array]:
    """As `Source.read`, with the values that the output is to have."""
    span = slice(part.first_row, part.first_row + part.rows)
    derived = [name for name in names if name in _FROM_JUNCTION and not source.has(name)]
    read = [name for name in names if name not in derived]
    if derived and source.junctions is None and "junction" not in read:
        read.append("junction")
    found = source.read(part, read, positions)
    columns = dict(zip(read, found, strict=False))
    for name in derived:
        columns[name] = _FROM_JUNCTION[name](
            columns["junction"] if source.junctions is None else source.junctions[span]
        )

    def finished(name: str) -> pa.Array:
        column = columns[name]
        if not is_valid(name, column):
            return each_distinct(column, RESPELL[TYPES[name]])
        if prefixes := source.prefixes.get(name):
            before = spelled_out(prefixes.at(span)).cast(pa.string())
            return pc.binary_join_element_wise(before, column.cast(pa.string()), as_text(""))
        return column

    return [*map(finished, names), *found[len(read) :]]
