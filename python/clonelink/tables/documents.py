"""The small inputs that are read whole: FASTA, and our own records and models as JSON."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin

import numpy as np

from clonelink.arrays import Counts
from clonelink.errors import DataError
from clonelink.tables.input_file import InputFile

_PIECE_BYTES = 1 << 16


def read_document(path: Path, *, kind: str, first_letter: str, most_megabytes: int) -> str:
    """The text. A repertoire or a genome that was named by mistake is refused before it fills the memory."""
    with InputFile(path).open() as stream:
        content = bytearray(stream.read(_PIECE_BYTES))
        if not content.decode("utf-8-sig", "replace").lstrip().startswith(first_letter):
            raise DataError(f"{path}: not {kind}; it does not start with {first_letter}")
        while piece := stream.read(_PIECE_BYTES):
            content += piece
            if len(content) > most_megabytes << 20:
                raise DataError(f"{path}: not {kind}; it is larger than {most_megabytes} MB")
    return content.decode("utf-8-sig", "replace")


@contextmanager
def refusing_damage(name: object, kind: str) -> Iterator[None]:
    """Around the reading of our own JSON: whatever does not fit its types is one message."""
    try:
        yield
    except DataError:
        raise
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise DataError(f"{name}: not {kind}, or a damaged one ({error})") from error


def read_json(path: Path, kind: str, most_megabytes: int) -> Any:
    with refusing_damage(path, kind):
        return json.loads(read_document(path, kind=kind, first_letter="{", most_megabytes=most_megabytes))


def as_stored(value: Any, kind: Any = None) -> Any:
    """In JSON's types. A field declared as a Mapping becomes rows, each with its key and then its value."""
    if is_dataclass(value):
        return {each.name: as_stored(getattr(value, each.name), each.type) for each in fields(value)}
    if get_origin(kind) is Mapping:
        return [[*(key if isinstance(key, tuple) else (key,)), as_stored(entry)] for key, entry in value.items()]
    if isinstance(value, tuple):
        return list(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def from_stored(kind: Any, stored: Any) -> Any:
    """The reverse, by the annotations. A missing field gets its default, and a surplus one is passed over."""
    origin, inner = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if stored is None else from_stored(inner[0], stored)
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(
            **{each.name: from_stored(each.type, stored[each.name]) for each in fields(kind) if each.name in stored}
        )
    if origin is Mapping:
        return {tuple(key) if len(key) > 1 else key[0]: from_stored(inner[1], entry) for *key, entry in stored}
    if origin is dict:
        return {key: from_stored(inner[1], entry) for key, entry in stored.items()}
    if origin is tuple:
        return tuple(from_stored(inner[0], entry) for entry in from_stored(list, stored))
    if kind in (str, int, bool, float, list):
        is_right = isinstance(stored, (int, float) if kind is float else kind)
        if not is_right or (kind in (int, float) and not math.isfinite(stored)):
            raise TypeError(f"{stored!r} is no {kind.__name__}")
        return stored
    return np.array(stored, np.int32 if kind == Counts else float)
