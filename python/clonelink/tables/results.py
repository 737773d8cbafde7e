"""Writers for the results that people open in a spreadsheet or a script: TSV and JSON."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_integers, as_texts
from clonelink.tables.outputs import OutputFile

if TYPE_CHECKING:
    import pandas as pd

ResultTable = dict[str, pa.Array]  # columns of one length, by name
SHARE_DECIMALS = 6  # of a share or a mutation load, in every table

# A spreadsheet would run these as formulas. A lone sign before a word, as in the time point -1h, is harmless.
_FORMULA = re.compile("(?s)^([=@]|[+-].*[^0-9A-Za-z_.\x80-\U0010ffff])")  # in terms that Arrow reads too
_BATCH_ROWS = 1 << 14


def write_table(
    output: OutputFile,
    columns: "Mapping[str, Any] | pd.DataFrame",
    *,
    header: bool = True,
    unguarded: Collection[str] = (),
) -> None:
    """Write columns of equal length as TSV: lists, or arrays of NumPy, Arrow or pandas. An index is left out.

    None and NaN become empty cells, and text that looks like a formula gets a leading apostrophe, except in the
    `unguarded` columns, which are Arrow text that we made. Without a `header`, the rows continue a table.
    """
    names, texts = zip(
        *((str(name), values if name in unguarded else _as_cells(values)) for name, values in columns.items()),
        strict=True,
    )
    if header:
        write_header(output, [str(as_cell_text(name)) for name in names])
    for start in range(0, max(map(len, texts)), _BATCH_ROWS):
        output.write(_core.rows.format_rows(columns=[column[start : start + _BATCH_ROWS] for column in texts]).data)


def write_header(output: OutputFile, names: Sequence[str]) -> None:
    output.write(_core.rows.format_rows(columns=[as_texts([name]) for name in names]).data)


def write_json(output: OutputFile, content: object) -> None:
    output.write(json.dumps(content, indent=2, allow_nan=False, default=str) + "\n")


def as_cell_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _may_hold_formula(texts: pa.Array | pa.ChunkedArray) -> bool:
    """A look at the first letters, which is many times faster than the pattern."""
    if isinstance(texts, pa.ChunkedArray):
        return any(map(_may_hold_formula, texts.chunks))
    _, offsets, letters = texts.cast(pa.large_string()).buffers()
    starts = np.frombuffer(offsets, np.int64, len(texts) + 1, 8 * texts.offset)
    firsts = np.frombuffer(letters or b"", np.uint8)[starts[:-1][np.diff(starts) > 0]].tobytes()
    return any(sign in firsts for sign in b"=@+-")


def _as_cells(values: Any) -> pa.Array | pa.ChunkedArray:
    if hasattr(values, "isna"):  # pandas
        values = values.to_numpy(object, na_value=None) if values.hasnans else values.to_numpy()
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        values = as_integers(values)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        if pa.types.is_integer(values.type):
            return values.cast(pa.string())
        if pa.types.is_floating(values.type):
            return pc.if_else(pc.is_nan(values), pa.nulls(len(values), pa.string()), values.cast(pa.string()))
        if values.type in (pa.string(), pa.large_string()):
            if not _may_hold_formula(values):
                return values
            return pc.replace_substring_regex(values, _FORMULA.pattern, r"'\1", max_replacements=1)
        values = values.to_pylist()
    texts = ["" if value is None or value != value else str(as_cell_text(value)) for value in values]
    return as_texts(texts)
