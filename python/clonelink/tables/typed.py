"""Parquet files, Feather files and DataFrames, whose typed columns are turned into text as they are asked for."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

import pyarrow as pa

from clonelink.errors import DataError
from clonelink.tables import compute as pc

if TYPE_CHECKING:
    import pandas as pd

_PARQUET = b"PAR1"
ARROW_MAGICS = (_PARQUET, b"ARROW1")
_BATCH_ROWS = 1 << 13
_FRAME_ROWS = 1 << 17


@dataclass(frozen=True)
class Batch:
    """A part whose columns are made as they are asked for."""

    first_row: int
    rows: int
    column: Callable[[int], pa.Array]
    lines = None

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        return [_as_text(self.column(position)) for position in positions]


class ArrowFileTable:
    """Parquet or Feather."""

    def __init__(self, name: str, open_binary: Callable[[], AbstractContextManager[BinaryIO]]) -> None:
        self.name = name
        self.preamble: list[str] = []
        self._open_binary = open_binary
        with self._reading() as (schema, _):
            self.header: list[str] = schema.names
            self._index = (schema.pandas_metadata or {}).get("index_columns", [])

    def parts(self, kept: int) -> Iterator[Batch]:
        first_row = 0
        with self._reading() as (_, batches):
            for batch in batches:
                yield Batch(first_row, batch.num_rows, batch.column)
                first_row += batch.num_rows

    def text_rows(self) -> Iterator[Sequence[str | None]]:
        """The header and the rows. A pandas index, which is stored last, comes first as it would in a text file."""
        order = sorted(range(len(self.header)), key=lambda position: self.header[position] not in self._index)
        yield [
            "" if self.header[position].startswith("__index_level_") else self.header[position] for position in order
        ]
        for part in self.parts(1):
            yield from zip(*(column.to_pylist() for column in part.columns(order)), strict=True)

    @contextmanager
    def _reading(self) -> Iterator[tuple[pa.Schema, Iterator[pa.RecordBatch]]]:
        import pyarrow.parquet  # noqa: PLC0415

        with self._open_binary() as stream:
            is_parquet = stream.read(4) == _PARQUET
            try:
                if is_parquet:
                    parquet = pyarrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
                    yield parquet.schema_arrow, parquet.iter_batches(_BATCH_ROWS, use_threads=False)
                else:
                    feather = pa.ipc.open_file(stream)
                    yield feather.schema, map(feather.get_batch, range(feather.num_record_batches))
            except (pa.ArrowException, OSError) as error:
                kind, cause = "Parquet" if is_parquet else "Feather", str(error).splitlines()[0]
                raise DataError(f"{self.name}: the {kind} data are cut off or damaged ({cause})") from error


class FrameTable:
    def __init__(self, frame: "pd.DataFrame") -> None:
        self.name = "the data frame"
        # A named index, such as subject_id, is a column like any other. It comes last, so the others keep their places.
        self._levels = [level for level, name in enumerate(frame.index.names) if name and name not in frame.columns]
        names = [*frame.columns, *(frame.index.names[level] for level in self._levels)]
        self.header = [str(name).strip() for name in names]
        self.preamble: list[str] = []
        self._frame = frame

    def parts(self, kept: int) -> Iterator[Batch]:
        for first_row in range(0, len(self._frame), _FRAME_ROWS):
            rows = min(_FRAME_ROWS, len(self._frame) - first_row)
            yield Batch(first_row, rows, partial(self._column, first_row))

    def _column(self, first_row: int, position: int) -> pa.Array:
        rows, level = slice(first_row, first_row + _FRAME_ROWS), position - self._frame.shape[1]
        values = (
            self._frame.iloc[rows, position]
            if level < 0
            else self._frame.index[rows].get_level_values(self._levels[level])
        )
        try:
            column = pa.array(values, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError):  # text and numbers in one column
            column = pa.array(values.astype("string"))
        return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "T", "F")
    is_list = pa.types.is_list(column.type) or pa.types.is_large_list(column.type)
    if is_list and not pa.types.is_nested(column.type.value_type):
        return pc.binary_join(column.cast(pa.list_(pa.string())), ",")
    if pa.types.is_nested(column.type):
        return pa.array([None if value is None else str(value) for value in column.to_pylist()], pa.string())
    return column.cast(pa.string())


def as_frame(table: pa.Table) -> "pd.DataFrame":
    """Text stays in Arrow's buffers: making a Python object of each value takes longer than reading it."""
    import pandas as pd  # noqa: PLC0415

    frame: pd.DataFrame = table.to_pandas(types_mapper={pa.string(): pd.StringDtype("pyarrow")}.get)
    return frame
