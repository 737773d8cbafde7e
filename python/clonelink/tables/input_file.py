"""The one way in for every reader: a file or a pipe that can be read more than once, as UTF-8 text.

Whatever holds the table, `open` gives text. Compressed files and zip archives are unpacked, Excel's encodings are
converted, and a workbook, a Parquet file or a Feather file is written out as TSV. Only HDF5 stays as it is.
"""

import csv
import io
import logging
import os
import re
import shutil
import stat
import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, BinaryIO, Self, cast

from isal import igzip, isal_zlib

from clonelink.errors import DataError
from clonelink.options import FilePath
from clonelink.tables.damage import naming_damage
from clonelink.tables.encoding import Utf8Reader
from clonelink.tables.typed import ARROW_MAGICS, ArrowFileTable

DELIMITERS = ("\t", ",", ";")
MAX_LINE_BYTES = 64 << 20
_MAX_HEAD_LINES = 1000
_DISK_OVER_SPOOL = 4  # the free space is at least this many times a Spool, as the outputs may need the same disk
_GZIP = b"\x1f\x8b"
_PLAIN = re.compile(rb"(?!BZh)[\t\n\r -~]*")  # letters, unless they are those that bz2 starts with
_HDF5 = b"\x89HDF"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Line:
    """One of the first lines of a file."""

    number: int
    text: str
    end: int  # offset of the next line, in the bytes that `open` gives
    raw: bytes = b""  # as it is stored, with its line end

    def cells(self, delimiter: str) -> list[str]:
        """The line's values, unquoted and stripped."""
        try:
            return [cell.strip() for cell in next(csv.reader([self.text], delimiter=delimiter), [])]
        except csv.Error:  # a value of over 128 kB: no header has one
            return [self.text]


class InputFile:
    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.name = "standard input" if str(path) == "-" else str(path)
        self._spool: IO[bytes] | None = None  # a temporary copy, which is read in place of the file
        self._whole: InputFile | None = None
        self._member: str | None = None
        self._magic: bytes | None = None
        self._version: tuple[int, int, int] | None = None
        self._is_utf8 = False  # known to be, to the last byte
        self._has_told_encoding = False
        if str(path) == "-":
            self._read_instead(_spooled(sys.stdin.buffer))
        elif not stat.S_ISREG(self.path.stat().st_mode):
            with self.path.open("rb") as pipe:
                self._read_instead(_spooled(pipe))
        self._sheets: dict[str, list[list[str]]] | None = None
        self.members: list[str] = []
        with self._open_stored() as stored:
            if not _is_plain_or_gzip(stored):
                self._list_members(stored)

    def member(self, name: str) -> Self:
        """One of `members`: a file of a zip archive, or a sheet of a workbook."""
        chosen = copy(self)
        chosen._whole = self  # whose temporary copy it may read, which is closed with its owner
        chosen._choose(name)
        return chosen

    @property
    def magic(self) -> bytes:
        """The first bytes once unpacked, which tell Parquet, Feather and HDF5 from text."""
        if self._magic is None:
            with self._open_unpacked() as stream:
                self._magic = stream.read(8)
        return self._magic

    @property
    def is_arrow(self) -> bool:
        return self.magic.startswith(ARROW_MAGICS)

    @property
    def packed_bytes(self) -> int:
        """The size as stored if the file has to be unpacked, and else 0."""
        magic = self.magic
        with self._open_stored() as stored:
            return os.fstat(stored.fileno()).st_size if _start(stored) != magic else 0

    @property
    def is_plain_text(self) -> bool:
        """Whether `open` is known to give the bytes as they are stored. That takes one reading to the end."""
        return self._is_utf8 and not self.packed_bytes

    def stored_at(self, offset: int, size: int) -> memoryview:
        """Any thread may call this."""
        with self._open_stored() as stored:
            return _read_at(stored, offset, size)

    def check_unchanged(self) -> None:
        with self._open_stored():
            pass

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The text as UTF-8, from the start. Fails if the file is damaged or changed since it was first seen."""
        if self.is_arrow:
            self._replace_by_text(ArrowFileTable(self.name, self.open_binary).text_rows())
        if self.magic.startswith(_HDF5):
            with self.open_binary() as stream:
                yield stream
            return
        with self._open_unpacked() as stream:
            if self._is_utf8:
                yield stream
            else:
                reader = Utf8Reader(stream, self.name)
                yield io.BufferedReader(reader, 1 << 16)
                self._is_utf8 = reader.is_ascii_to_end
                if reader.encoding == "cp1252" and not self._has_told_encoding:  # which nearly any bytes fit
                    self._has_told_encoding = True
                    logger.warning(
                        f"{self.name}: not UTF-8, so it was read as Windows-1252 (Western European); if names come out "
                        "with wrong letters, save it as UTF-8"
                    )

    @contextmanager
    def open_binary(self) -> Iterator[BinaryIO]:
        """The unpacked bytes, for a reader that seeks in them."""
        if self.packed_bytes:
            with self._open_unpacked() as stream:
                spool = _spooled(stream)
            self._read_instead(spool)
        with self._open_stored() as stored:
            yield stored

    def head(self) -> Iterator[Line]:
        """The first lines, where a reader looks for its header."""
        with self.open() as stream:
            number = end = 0
            while number < _MAX_HEAD_LINES and (piece := stream.readline(MAX_LINE_BYTES)):
                for raw in piece.splitlines(keepends=True)[:_MAX_HEAD_LINES]:  # a lone CR ends a line too
                    number, end = number + 1, end + len(raw)
                    if len(raw) >= MAX_LINE_BYTES:
                        raise DataError(f"{self.name}, line {number}: longer than {MAX_LINE_BYTES >> 20} MB")
                    if b"\0" in raw:
                        kind = "a tar archive; unpack it" if b"\0ustar" in raw else "not text; save the table as TSV"
                        if self.magic.startswith(_HDF5):
                            raise DataError(
                                f"{self.name}: this is an HDF5 file, such as the h5ad of `clonelink iterate`"
                            )
                        raise DataError(f"{self.name}, line {number}: {kind}")
                    yield Line(number, raw.decode("utf-8-sig", "replace").rstrip("\r\n"), end, raw)

    def _list_members(self, stored: BinaryIO) -> None:
        from clonelink.tables import containers  # noqa: PLC0415

        if containers.is_workbook(stored, self.name):
            from clonelink.tables.workbooks.sheets import read_sheets  # noqa: PLC0415

            self._sheets = read_sheets(stored, self.name)
        self.members = containers.zip_members(stored, self.name) if self._sheets is None else list(self._sheets)

    def _choose(self, member: str) -> None:
        if len(self.members) > 1:
            self.name = f"{self.name} ({member})"
        if self._sheets is None:
            self._member = member
        else:
            self._replace_by_text(self._sheets[member])
        self.members, self._sheets = [], None

    def _choose_by_default(self) -> None:
        """For a reader that has not picked a member by its header. Later sheets are usually notes; files are not."""
        if self._sheets == {}:
            raise DataError(f"{self.name}: the file is empty")
        if len(self.members) > 1 and self._sheets is None:
            raise DataError(f"{self.name}: the archive holds {len(self.members)} files; unpack it and name the table")
        if len(self.members) > 1:
            logger.warning(f"{self.name}: reading {self.members[0]!r}, the first of {len(self.members)} sheets")
        if self.members:
            self._choose(self.members[0])

    def _replace_by_text(self, rows: Iterable[Iterable[str | None]]) -> None:
        spool = _temporary_file()
        text = io.TextIOWrapper(spool, "utf-8", newline="")
        csv.writer(text, delimiter="\t").writerows(rows)
        text.detach().flush()
        self._read_instead(spool)
        self._is_utf8 = True

    def _read_instead(self, spool: IO[bytes]) -> None:
        weakref.finalize(self, spool.close)
        self._spool, self._member, self._magic, self._version = spool, None, None, None

    @contextmanager
    def _open_unpacked(self) -> Iterator[BinaryIO]:
        self._choose_by_default()
        with self._open_stored() as stored:
            if _start(stored).startswith(_GZIP):
                with naming_damage(self.name, isal_zlib.error):
                    yield cast(BinaryIO, igzip.GzipFile(fileobj=stored, mode="rb"))
            elif _is_plain_or_gzip(stored):
                yield stored
            else:
                from clonelink.tables import containers  # noqa: PLC0415

                with containers.unpacked(stored, self._member, self.name) as stream:
                    yield stream

    @contextmanager
    def _open_stored(self) -> Iterator[BinaryIO]:
        number = os.dup(self._spool.fileno()) if self._spool else os.open(self.path, os.O_RDONLY)
        # A parser may close the stream that it is given, so another one owns the descriptor.
        with os.fdopen(number, "rb") as owner, os.fdopen(number, "rb", closefd=False) as stored:
            stored.seek(0)
            version = self._version = self._version or _version(owner)
            try:
                yield stored
            finally:
                if _version(owner) != version:
                    raise DataError(f"{self.name}: the file changed while it was being read")


class Spool:
    """Keeps unpacked text for a second pass, in a temporary file without a name."""

    def __init__(self, most_bytes: int) -> None:
        self.room = most_bytes
        self._file: IO[bytes] | None = None

    def keep(self, data: memoryview) -> Callable[[], memoryview] | None:
        """How any thread can get the data back; None if there is no room, and the caller must unpack them again."""
        self.room -= len(data)
        try:
            if self._file is None:
                self._file = _temporary_file(buffering=0)
                weakref.finalize(self, self._file.close)
                disk = os.fstatvfs(self._file.fileno())
                self.room = min(self.room, disk.f_bavail * disk.f_frsize // _DISK_OVER_SPOOL)
            offset = self._file.tell()
            is_kept = self.room >= 0 and self._file.write(data) == len(data)
        except OSError:
            is_kept = False
        return partial(self._read, offset, len(data)) if is_kept else None

    def _read(self, offset: int, size: int) -> memoryview:
        assert self._file
        return _read_at(self._file, offset, size)


def _read_at(file: IO[bytes], offset: int, size: int) -> memoryview:
    return memoryview(os.pread(file.fileno(), size, offset))


def _start(stored: BinaryIO) -> bytes:
    return os.pread(stored.fileno(), 8, 0)


def _is_plain_or_gzip(stored: BinaryIO) -> bool:
    start = _start(stored)
    return start.startswith(_GZIP) or _PLAIN.fullmatch(start) is not None


def _temporary_file(buffering: int = -1) -> IO[bytes]:
    import tempfile  # noqa: PLC0415 (start-up time: a plain file needs none)

    return tempfile.TemporaryFile(buffering=buffering)


def _spooled(stream: BinaryIO) -> IO[bytes]:
    spool = _temporary_file()
    shutil.copyfileobj(stream, spool, 1 << 20)
    spool.flush()
    return spool


def _version(stored: BinaryIO) -> tuple[int, int, int]:
    status = os.fstat(stored.fileno())
    return status.st_ino, status.st_size, status.st_mtime_ns
