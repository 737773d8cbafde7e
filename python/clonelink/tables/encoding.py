"""Turns text into UTF-8 as it is read.

ASCII is the same in UTF-8 and in Windows-1252, and most tables hold nothing else. So bytes pass untouched up to the
first one that is not ASCII, which may be a name in the last row, and only then is the encoding asked for.
"""

import codecs
import io
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from clonelink.errors import DataError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # what Excel saves, from the strictest to the one that fits most bytes
_PIECE_BYTES = 1 << 20
_SAMPLE_BYTES = 1 << 14


class Utf8Reader(io.RawIOBase):
    def __init__(self, stream: BinaryIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._decoder: codecs.IncrementalDecoder | None = None
        self._decoded = memoryview(b"")  # not handed out yet
        self._passed = 0  # bytes taken from the stream
        self.is_ascii_to_end = False
        self.encoding = ""  # once a byte is not ASCII

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: "WriteableBuffer") -> int:
        view = memoryview(buffer)
        if self._decoder is None:
            size: int = self._stream.readinto(view)  # type: ignore[attr-defined]
            if np.frombuffer(view, np.uint8, size).max(initial=0) < 128:
                self._passed += size
                self.is_ascii_to_end = size == 0
                return size
            piece = bytes(view[:size]) + self._stream.read(_SAMPLE_BYTES)
            self.encoding = self._encoding_of(piece)
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
            self._decode(self._decoder, piece)
        while not self._decoded:
            piece = self._stream.read(_PIECE_BYTES)
            self._decode(self._decoder, piece)
            if not piece:
                break
        size = min(len(view), len(self._decoded))
        view[:size], self._decoded = self._decoded[:size], self._decoded[size:]
        return size

    def _encoding_of(self, piece: bytes) -> str:
        import charset_normalizer  # noqa: PLC0415

        start = int(np.argmax(np.frombuffer(piece, np.uint8) >= 128))
        sample = piece[start : start + _SAMPLE_BYTES]
        while len(sample) > _SAMPLE_BYTES // 2 and sample[-1] >= 128:  # do not end inside a character
            sample = sample[:-2]
        at_start = self._passed + start == 0  # where UTF-16 has its byte-order mark
        possible = [name for name in _ENCODINGS if name != "utf_16" or at_start]
        # A table is not prose, so no encoding is ruled out for looking untidy.
        matches = charset_normalizer.from_bytes(
            sample, cp_isolation=possible, threshold=np.inf, preemptive_behaviour=False
        )
        fitting = [encoding for match in matches for encoding in match.could_be_from_charset if encoding in possible]
        if not fitting:
            raise self._unreadable(self._passed + start)
        return min(fitting, key=_ENCODINGS.index)

    def _decode(self, decoder: codecs.IncrementalDecoder, piece: bytes) -> None:
        try:
            self._decoded = memoryview(decoder.decode(piece, final=not piece).encode())
        except UnicodeDecodeError as error:
            raise self._unreadable(self._passed + error.start) from error
        self._passed += len(piece)

    def _unreadable(self, offset: int) -> DataError:
        return DataError(
            f"{self._name}, byte {offset + 1:,}: not text in one of UTF-8, UTF-16 or Windows-1252; save it as UTF-8"
        )
