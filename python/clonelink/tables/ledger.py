"""Proves that clonelink wrote a file, and that nobody has changed it since.

A file's look proves nothing: a user's own figure is made by Matplotlib too, and an annotated table keeps our header. So
each result gets an entry with its size and checksum. That is an extended attribute of the file, where no program that
lists the folder meets it. On a file system without those, the entries of a folder stand in one hidden file.
"""

import fcntl
import glob
import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple, TextIO

from isal import isal_zlib

NAME, _ATTRIBUTE = ".clonelink", "user.clonelink"
_TOKEN_BYTES = 6  # of the random word by which a run knows its unfinished files
_ANY_TOKEN = "[0-9a-f]" * 2 * _TOKEN_BYTES
_LONGEST_NAME = 48  # letters of a name that go into its hidden one, which must fit 255 bytes
_PIECE_BYTES = 1 << 20
# A missing or damaged entry vouches for nothing.
_UNREADABLE = (AttributeError, LookupError, OSError, TypeError, ValueError)


class Entry(NamedTuple):
    name: str  # a copy under another name is the user's
    command: str
    kind: str  # of result, in words that follow "holds"
    size: int
    checksum: int  # CRC-32, which keeps up with the disk; it guards against edits, not against forgers

    def fits(self, path: Path) -> bool:
        """Whether the file still is what was written."""
        if path.is_symlink() or not path.is_file() or path.stat().st_size != self.size:
            return False
        checksum = 0
        with path.open("rb", buffering=0) as stored:
            while piece := stored.read(_PIECE_BYTES):
                checksum = isal_zlib.crc32(piece, checksum)
        return checksum == self.checksum


class Ledger:
    """One run's dealings with one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._listed = self._read()
        self._token = os.urandom(_TOKEN_BYTES).hex()
        self._next: TextIO | None = None
        self._numbers = count()  # which tell apart long names that start alike

    def entry(self, name: str) -> Entry | None:
        with suppress(*_UNREADABLE):
            own = Entry(*json.loads(os.getxattr(self.folder / name, _ATTRIBUTE, follow_symlinks=False)))
            return own if own.name == name else None
        return self._listed.get(name)

    def enter(self, unfinished: Path, entry: Entry) -> None:
        try:
            os.setxattr(unfinished, _ATTRIBUTE, json.dumps(entry).encode())
        except (AttributeError, OSError):  # Python has them on Linux alone
            self._listed[entry.name] = entry

    def unfinished(self, name: str) -> Path:
        """Where a file is written until the run succeeds."""
        self._next_ledger()
        return self._part(f".{name[:_LONGEST_NAME]}.{next(self._numbers)}", self._token)

    def clear_after_killed_runs(self, name: str | None) -> None:
        """Remove the unfinished files of dead runs that wrote a file of this name, or any file.

        Runs that only share the folder are left alone, since on a cluster their locks may not be visible from here.
        """
        start = f"{glob.escape(name[:_LONGEST_NAME])}.*" if name else "*"
        for token in {path.name.split(".")[-2] for path in self.folder.glob(f".{start}.{_ANY_TOKEN}.part")}:
            with suppress(OSError):
                with suppress(FileNotFoundError), self._part(NAME, token).open("r+") as its_ledger:
                    fcntl.flock(its_ledger, fcntl.LOCK_EX | fcntl.LOCK_NB)  # raises while that run lives
                self._remove_parts(token)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Runs take turns to put their files into a folder, so that none loses another's entries."""
        with ExitStack() as held:
            with suppress(OSError):
                number = os.open(self.folder, os.O_RDONLY)
                held.callback(os.close, number)
                fcntl.flock(number, fcntl.LOCK_EX)
            self._listed = self._read()
            yield

    def store(self) -> None:
        """Without its entry a result is only harder to replace, so a failure here does not fail the run."""
        if self._listed:
            kept = sorted(entry for name, entry in self._listed.items() if (self.folder / name).exists())
            with suppress(OSError):
                print(json.dumps(kept), file=self._next_ledger(), flush=True)
                self._part(NAME, self._token).replace(self.folder / NAME)

    def close(self) -> None:
        """Also removes whatever this run has left unfinished."""
        with suppress(OSError):
            self._remove_parts(self._token)
            if self._next:
                self._next.close()

    def _next_ledger(self) -> TextIO:
        """The lock on this file tells other runs that this one is alive."""
        if self._next is None:
            self._next = self._part(NAME, self._token).open("x")
            with suppress(OSError):  # some network file systems have no locks
                fcntl.flock(self._next, fcntl.LOCK_EX)
        return self._next

    def _part(self, start: str, token: str) -> Path:
        return self.folder / f"{start}.{token}.part"

    def _remove_parts(self, token: str) -> None:
        for path in list(self.folder.glob(f".*.{token}.part")):
            path.unlink(missing_ok=True)

    def _read(self) -> dict[str, Entry]:
        with suppress(*_UNREADABLE):
            return {values[0]: Entry(*values) for values in json.loads((self.folder / NAME).read_bytes())}
        return {}
