"""A table of text that is read in parts, whatever holds it."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from typing import Protocol, TypeVar

import pyarrow as pa

from clonelink.errors import DataError
from clonelink.resources import memory_bytes

Result = TypeVar("Result")
_MEMORY_FOR_A_THREAD = 256 << 20  # eight times what its part, with the columns and the result, usually takes


class HeaderError(DataError):
    """A header lacks columns. A reader that knows what they are for can add advice."""

    def __init__(
        self,
        message: str,
        header: Sequence[str],
        missing: Sequence[str],
        rows: Sequence[Sequence[str]],
        start: str = "",
    ) -> None:
        """`rows` are a few that follow the header, and `start` is how a file of text begins."""
        super().__init__(message)
        self.header, self.missing, self.start = header, missing, start
        self.values = {name: [row[at] for row in rows if at < len(row)] for at, name in enumerate(header)}


class Part(Protocol):
    """Consecutive rows of a table."""

    @property
    def first_row(self) -> int: ...

    @property
    def rows(self) -> int: ...

    @property
    def lines(self) -> memoryview | None:
        """The rows as they stand, if that is plain TSV."""

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        """These columns as strings."""


class Table(Protocol):
    name: str
    header: list[str]
    preamble: list[str]  # the lines above the header

    def parts(self, kept: int) -> Iterator[Part]:
        """The rows in order. A part may be overwritten once `kept` more have been yielded."""


def map_parts(table: Table, work: Callable[[Part], Result], threads: int) -> Iterator[Result]:
    """Work on several parts at once and yield the results in order."""
    threads = min(threads, memory_bytes() // _MEMORY_FOR_A_THREAD)
    if threads <= 1:
        yield from map(work, table.parts(1))
        return
    pending: deque[Future[Result]] = deque()
    parts = table.parts(threads + 2)
    # The next part is read, and perhaps decompressed, while the caller uses a result.
    with ThreadPoolExecutor(1) as reader, ThreadPoolExecutor(threads) as pool:
        coming = reader.submit(next, parts, None)
        while (part := coming.result()) is not None:
            coming = reader.submit(next, parts, None)
            pending.append(pool.submit(work, part))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@lru_cache(maxsize=1 << 14)
def plain_name(column: str) -> str:
    """A column name without case, spaces or punctuation: "V Call" is v_call."""
    return "".join(filter(str.isalnum, column.casefold()))


def find_column(header: Sequence[str], column: str, table_name: str) -> int | None:
    """Where a column is. The exact spelling wins over another case or spacing; two that fit equally are an error."""
    if not (wanted := plain_name(column)) and not column:  # R's row names; any other nameless column is just empty
        return 0 if header and not header[0] else None
    fitting = [position for position, name in enumerate(header) if plain_name(name) == wanted]
    found = [position for position in fitting if header[position] == column] or fitting
    if len(found) > 1:
        numbers = " and ".join(str(position + 1) for position in found)
        raise DataError(f"{table_name}, header: columns {numbers} are both named {column}")
    return found[0] if found else None
