"""Writes a consensus matrix, which has too many numbers for a general TSV writer to format one at a time."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from clonelink.arrays import Floats
from clonelink.expression.values.arrays import in_parallel, spans
from clonelink.tables.outputs import OutputFile, Piece
from clonelink.tables.results import as_cell_text

_DIGITS = np.array([list(f"{number:03}".encode()) for number in range(1000)], dtype=np.uint8)


def write_shares(output: OutputFile, samples: Sequence[str], shares: Floats, threads: int) -> None:
    """A square matrix of values from 0 to 1. Six decimals make every cell as wide, so NumPy can lay them out."""
    names = [as_cell_text(name) for name in samples]
    output.write(_tsv([["sample", *names]]))

    def encode(rows: slice) -> Piece:
        millionths = np.rint(shares[rows] * 1e6).astype(np.int32)
        text = np.empty((*millionths.shape, 9), dtype=np.uint8)
        text[..., :3] = list(b"\t0.")
        text[..., 1] += millionths == 1_000_000
        text[..., 3:6] = _DIGITS.take(millionths // 1000, axis=0, mode="wrap")
        text[..., 6:] = _DIGITS.take(millionths % 1000, axis=0)
        lines = (
            _tsv([[name]])[:-1].encode() + row.tobytes() + b"\n" for name, row in zip(names[rows], text, strict=True)
        )
        return output.encode(b"".join(lines))

    for piece in in_parallel(encode, spans(len(samples), 64), threads):
        output.write_encoded(piece)


def _tsv(rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
