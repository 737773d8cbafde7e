"""Gets at the bytes inside a compressed file or a zip archive."""

import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import BinaryIO, cast

from xopen import xopen, zstd  # type: ignore[attr-defined]

from clonelink.errors import DataError
from clonelink.tables.damage import naming_damage

_ERRORS = (lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile, NotImplementedError)
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}  # xlsx, xlsb and ods are zip archives
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZIP = b"PK\x03\x04"


def is_workbook(stored: BinaryIO, name: str) -> bool:
    return _magic(stored) == _OLD_EXCEL or bool(_WORKBOOK_MEMBERS.intersection(zip_members(stored, name)))


def zip_members(stored: BinaryIO, name: str) -> list[str]:
    """The files in a zip archive, without the hidden ones that macOS adds. Any other file has none."""
    if _magic(stored) != _ZIP:
        return []
    import zipfile  # noqa: PLC0415

    with naming_damage(name, *_ERRORS), zipfile.ZipFile(stored) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
    if any(member.flag_bits & 1 for member in files):
        raise DataError(f"{name}: the archive needs a password; unpack it first")
    return [member.filename for member in files if not PurePosixPath(member.filename).name.startswith(".")]


@contextmanager
def unpacked(stored: BinaryIO, member: str | None, name: str) -> Iterator[BinaryIO]:
    """A member of a zip archive, or else the file's bytes, decompressed if they are bz2, xz or zst."""
    with naming_damage(name, *_ERRORS):
        if member:
            with zipfile.ZipFile(stored) as archive, archive.open(member) as stream:
                yield cast(BinaryIO, stream)
        else:  # xopen trusts a name's ending, but a file that was opened by its number has none
            yield xopen(stored, "rb", threads=0)


def _magic(stored: BinaryIO) -> bytes:
    stored.seek(0)
    magic = stored.read(4)
    stored.seek(0)
    return magic
