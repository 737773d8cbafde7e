"""Frames on their way into and out of the library. A caller's frame is never changed."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clonelink.airr.reader import read_sources
from clonelink.airr.source import Source
from clonelink.airr.writer import moved_aside, old_columns, union_layout
from clonelink.arrays import Categories, Codes
from clonelink.clones.pipeline import Grouping
from clonelink.options import FilePath
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import SubjectOptions
from clonelink.repertoire.subjects import WRITING_NEEDS, settle, subject_needs
from clonelink.runs.record import RunRecord
from clonelink.tables.table import map_parts
from clonelink.tables.typed import as_frame


def read_frame(paths: FilePath | Sequence[FilePath], options: Mapping[str, Any], **reading: Any) -> pd.DataFrame:
    """The columns that a command's output would have before its own, as text."""
    inputs, subjects = Inputs.of(paths, **reading), SubjectOptions.pick(options)
    sources = inputs.open(("v_call", "j_call", "junction"))
    sources = list(
        settle(read_sources(sources, subject_needs(sources) | WRITING_NEEDS, inputs.threads), subjects).sources
    )
    return frame_of(sources, inputs.threads)


def frame_of(sources: Sequence[Source], threads: int) -> pd.DataFrame:
    layout = union_layout(sources, ())
    parts = [
        [column.cast(pa.string()).fill_null("") for column in part]
        for source, origins in zip(sources, layout.origins, strict=True)
        for part in map_parts(source.table, partial(old_columns, source, origins), threads)
    ]
    whole = [pa.chunked_array([part[at] for part in parts], pa.string()) for at in range(len(layout.header))]
    return as_frame(pa.table(whole, layout.header))


def inputs_of(frame: pd.DataFrame, columns: Mapping[str, str] | None, threads: int | None) -> Inputs:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(f"expected a DataFrame, not {type(frame).__name__}; clonelink.read_repertoire reads files")
    return Inputs.of(frame, columns=columns, threads=threads)


def grouped_inputs(frame: pd.DataFrame, columns: Mapping[str, str] | None, threads: int | None) -> Inputs:
    """A result of `with_clones` is read as it was when it was grouped."""
    return inputs_of(frame, columns or getattr(frame, "attrs", {}).get("clonelink_columns"), threads)


def run_options(frame: pd.DataFrame, options: Mapping[str, Any]) -> dict[str, Any]:
    return {**frame.attrs.get("clonelink", {}).get("options", {}), **options}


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


def with_clones(frame: pd.DataFrame, grouping: Grouping, columns: Mapping[str, str] | None) -> pd.DataFrame:
    """The result also remembers its run, and the user's names for its `columns`."""
    result = with_columns(frame, as_frame_columns(grouping.columns()))
    result.attrs |= {"clonelink": RunRecord.of(grouping).as_summary(), "clonelink_columns": dict(columns or {})}
    return result
