"""A caller's frame on the way in and out. It is never changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from clonelink.airr.writer import moved_aside
from clonelink.arrays import Categories, Codes
from clonelink.repertoire.inputs import Inputs


def inputs_of(frame: pd.DataFrame, columns: Mapping[str, str] | None, threads: int | None) -> Inputs:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a DataFrame, not {type(frame).__name__}; clonelink.read_repertoire reads files")
    return Inputs.of(frame, columns=columns, threads=threads)


def as_frame_columns(columns: Mapping[str, Codes | Categories]) -> dict[str, Any]:
    """The columns that an output gains. An id of 0 is missing."""
    return {
        name: np.array(column.values, object)[column.codes]
        if isinstance(column, Categories)
        else pd.arrays.IntegerArray(column.astype(np.int64), column == 0)
        for name, column in columns.items()
    }


def with_columns(frame: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """A copy with these columns at its end. One whose name they take keeps its values under previous_NAME."""
    result = frame.copy()
    result.columns = pd.Index(moved_aside(list(frame.columns), list(columns)), name=frame.columns.name)
    for name, values in columns.items():
        result[name] = values
    return result
