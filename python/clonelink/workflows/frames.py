"""Files of any format as one frame."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from clonelink.airr.reader import read_sources
from clonelink.airr.source import Source
from clonelink.airr.writer import old_columns, union_layout
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import SubjectOptions
from clonelink.repertoire.subjects import SUBJECT_NEEDS, WRITING_NEEDS, settle
from clonelink.tables.table import map_parts
from clonelink.tables.typed import as_frame


def read_frame(inputs: Inputs, options: Mapping[str, Any]) -> pd.DataFrame:
    """The columns that a command's output would have before its own, as text."""
    subjects = SubjectOptions.pick(options)
    sources = inputs.open(("v_call", "j_call", "junction"))
    sources = list(settle(read_sources(sources, SUBJECT_NEEDS | WRITING_NEEDS, inputs.threads), subjects).sources)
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
