"""Output files that appear whole or not at all, and that cost nobody a file of their own."""

import io
import logging
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import TracebackType
from typing import BinaryIO, Self

from isal import isal_zlib

from clonelink.errors import DataError, OptionError
from clonelink.options import FilePath
from clonelink.stopping import CLEAN_UPS, uninterrupted
from clonelink.tables.ledger import Entry, Ledger

logger = logging.getLogger(__name__)

Piece = tuple[bytes | memoryview, int]  # of a file, as stored, with its checksum
_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


class OutputFile:
    """A file under a hidden name until its `Outputs` succeed. A pipe or device is written directly."""

    def __init__(self, path: Path, kind: str) -> None:
        self.path, self.kind, self.target = path, kind, path.resolve()
        self.is_gzip = path.suffix.lower() == ".gz"
        # A file that the shell opened for us, perhaps to append to a log, is not ours to replace.
        self.is_stream = (
            str(path) == "-" or str(path).startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file())
        )
        self.replaces = _state(self.target)
        self.size = self.checksum = 0
        self.unfinished = self.target
        self._stream: BinaryIO = io.BytesIO()  # until `start`

    def write(self, data: bytes | memoryview | str) -> None:
        """Append text or bytes, compressed if the name ends in .gz."""
        # A file's name, or a stored summary, can hold letters that UTF-8 cannot.
        self.write_encoded(self.encode(data.encode(errors="backslashreplace") if isinstance(data, str) else data))

    def encode(self, data: bytes | memoryview) -> Piece:
        """Threads may encode pieces side by side, since gzip members can follow one another and checksums combine."""
        stored = isal_zlib.compress(data, level=1, wbits=31) if self.is_gzip else data
        return stored, isal_zlib.crc32(stored)

    def write_encoded(self, piece: Piece) -> None:
        stored, checksum = piece
        with self._naming_errors():
            size = self._stream.write(stored)
        self.size, self.checksum = self.size + size, isal_zlib.crc32_combine(self.checksum, checksum, size)

    def start(self, ledger: Ledger | None) -> None:
        """A stream has no ledger."""
        with self._naming_errors():
            if ledger is None:
                is_stdout = str(self.path) == "-"
                self._stream = open(sys.stdout.fileno(), "wb", closefd=False) if is_stdout else self.path.open("ab")  # noqa: SIM115
                return
            if self.replaces and not os.access(self.path, os.W_OK):
                raise PermissionError(0, "the file is read-only")
            self.unfinished = ledger.unfinished(self.target.name)
            self._stream = self.unfinished.open("xb")
            if self.replaces:  # a private file stays private
                os.fchmod(self._stream.fileno(), stat.S_IMODE(self.path.stat().st_mode))

    def close(self) -> None:
        with self._naming_errors():
            self._stream.close()

    def publish(self) -> None:
        self.unfinished.replace(self.target)

    @contextmanager
    def _naming_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DataError(f"{self.path}: cannot write the output: {error.strerror}") from error


class Outputs:
    """The files of one run of a command. They take their names together when the `with` block ends without an error.

    Create them before the work starts, so that a wrong path fails at once. An input is never replaced. Any other file
    is replaced only if it is empty, if the ledger shows it to be an unchanged result of the same kind, or with `force`.
    """

    def __init__(self, command: str, inputs: Iterable[Path | None] = (), *, force: bool = False) -> None:
        self._command, self._force = command, force
        self._inputs = {_identity(path) for path in inputs if path is not None} - {None}
        self._files: dict[Path, OutputFile] = {}  # by target
        self._streams: list[OutputFile] = []
        self._ledgers: dict[Path, Ledger] = {}
        self._new_folders: list[Path] = []
        self._renewed: set[tuple[Path, str]] = set()

    def folder(self, place: FilePath, kind: str | None = None) -> Path:
        """Make a folder, which is removed again if the run fails.

        This command's earlier results of that `kind` are removed from it, unless they were changed.
        """
        path = Path(place)
        self._new_folders[:0] = [folder for folder in (path, *path.parents) if not folder.exists()]
        path.mkdir(parents=True, exist_ok=True)
        if kind:
            self._ledger(path.resolve()).clear_after_killed_runs(None)
            self._renewed.add((path.resolve(), kind))
        return path

    def create(self, path: FilePath, kind: str) -> OutputFile:
        """Claim a file. `kind` says what it holds, such as "a table of clones"."""
        file = OutputFile(Path(path), kind)
        if str(path) != "-" and _identity(file.path) in self._inputs:
            raise OptionError(f"{path}: the output would replace an input; choose another name")
        taken = [*self._streams, *filter(None, [self._files.get(file.target)])]
        if any(other.target == file.target for other in taken) and not file.path.is_char_device():
            raise OptionError(f"{path}: two outputs have this name")
        if file.is_stream:
            self._streams.append(file)
            file.start(None)
            return file
        ledger = self._ledger(file.target.parent)
        self._refuse_loss(file)
        if (ledger.folder, kind) not in self._renewed:
            ledger.clear_after_killed_runs(file.target.name)
        self._files[file.target] = file
        file.start(ledger)
        return file

    def optional(self, path: FilePath | None, kind: str) -> OutputFile | None:
        return self.create(path, kind) if path else None

    def write(self, path: Path, kind: str, content: bytes | str) -> None:
        """A whole file at once. It is closed again, so a run can write more of these than it may hold open."""
        file = self.create(path, kind)
        file.write(content)
        file.close()

    def will_remove(self, path: Path) -> bool:
        """Whether this is an unchanged result of an earlier run, which this one makes stale."""
        entry = self._stale_entry(path.parent.resolve() / path.name)
        return entry is not None and entry.fits(path)

    def __enter__(self) -> Self:
        CLEAN_UPS.append(self._clean_up)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        files = [*self._files.values(), *self._streams]
        try:
            if error is None:
                for file in files:
                    file.close()
                self._publish()
        finally:
            for file in files:
                with suppress(DataError):
                    file.close()
            self._clean_up()
            CLEAN_UPS.remove(self._clean_up)

    def _ledger(self, folder: Path) -> Ledger:
        if folder not in self._ledgers:
            self._ledgers[folder] = Ledger(folder)
        return self._ledgers[folder]

    def _refuse_loss(self, file: OutputFile) -> None:
        if self._force or not file.target.is_file() or file.target.stat().st_size == 0:  # as Galaxy and mktemp make it
            return
        entry = self._ledgers[file.target.parent].entry(file.target.name)
        if entry is None:
            fault = "is not known as an earlier result"
        elif not entry.fits(file.target):
            fault = "has been changed since clonelink wrote it"
        elif entry.kind != file.kind:
            fault = f"holds {entry.kind} from `{entry.command}`"
        else:
            return
        raise OptionError(f"{file.path}: this file {fault}, and would be lost; choose another name, or give --force")

    def _stale_entry(self, path: Path) -> Entry | None:
        entry = None if path in self._files else self._ledgers[path.parent].entry(path.name)
        is_renewed = entry and entry.command == self._command and (path.parent, entry.kind) in self._renewed
        return entry if is_renewed and _identity(path) not in self._inputs else None

    def _publish(self) -> None:
        with ExitStack() as turns:
            for folder in sorted(self._ledgers):  # in one order, so that two runs never wait for each other
                turns.enter_context(self._ledgers[folder].turn())
            for file in self._files.values():
                if _state(file.target) != file.replaces:  # someone has saved it while the run worked
                    self._refuse_loss(file)
            left = {path for folder, _ in self._renewed for path in folder.iterdir()}
            stale = {path: entry.fits(path) for path in sorted(left) if (entry := self._stale_entry(path))}
            with uninterrupted():  # or a folder would hold some files of this run and some of the one before
                for path, file in self._files.items():
                    entry = Entry(path.name, self._command, file.kind, file.size, file.checksum)
                    self._ledgers[path.parent].enter(file.unfinished, entry)
                    file.publish()
                for path in filter(stale.get, stale):
                    path.unlink()
                for ledger in self._ledgers.values():
                    ledger.store()
                self._new_folders.clear()
        for path in (path for path, is_removed in stale.items() if not is_removed):
            logger.warning(f"{path} is from an earlier run, and stays because it has been changed")

    def _clean_up(self) -> None:
        for ledger in self._ledgers.values():
            ledger.close()
        for folder in self._new_folders:
            with suppress(OSError):
                folder.rmdir()


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name and link of a file, also where the shell has made it the standard input."""
    with suppress(OSError):
        status = os.fstat(0) if str(path) == "-" else path.stat()
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _state(path: Path) -> tuple[int, int, int] | None:
    """What any write changes. None if there is no such file."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None
