"""The result of `annotate` as a frame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from clonelink._core.annotator import COLUMNS
from clonelink.airr.completion import is_valid
from clonelink.airr.standard import TYPES
from clonelink.errors import OptionError
from clonelink.repertoire.inputs import FilesOrFrame, Inputs
from clonelink.tables import compute as pc
from clonelink.workflows.annotate import annotate_reads
from clonelink.workflows.library.frames import with_columns

_PANDAS_TYPES = {pa.string(): pd.StringDtype("pyarrow"), pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def annotation_frame(
    reads: FilesOrFrame, options: Mapping[str, Any], files: Mapping[str, Any], **reading: Any
) -> pd.DataFrame:
    if files["failed"] and not files["output"]:
        raise OptionError("failed takes rows out of the output; name that too")
    inputs = Inputs.of(reads, **reading)
    parts: list[pa.Table] = []
    annotate_reads(inputs, options, keep=parts.append, **files)
    whole = pa.concat_tables(parts)
    typed = pa.table(
        [_typed(name, column) for name, column in zip(whole.column_names, whole.columns, strict=True)],
        whole.column_names,
    )
    frame: pd.DataFrame = typed.to_pandas(types_mapper=_PANDAS_TYPES.get)
    if inputs.frame is None:
        return frame
    made = [*(name for name in ("sequence_id", "sequence") if name not in inputs.frame.columns), *COLUMNS]
    return with_columns(inputs.frame, {name: frame[name].array for name in made})


def _typed(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers and booleans as such, where they are valid. Missing text is empty, as in `read_repertoire`."""
    if name not in TYPES or not all(is_valid(name, chunk) for chunk in column.chunks):
        return column.fill_null("")
    given = pc.if_else(pc.equal(column, ""), None, column)
    if TYPES[name] == "boolean":
        return pc.equal(given, "T")
    return given.cast(pa.int64() if TYPES[name] == "integer" else pa.float64())
