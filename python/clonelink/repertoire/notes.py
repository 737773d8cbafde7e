"""Why a row has no clone."""

from collections.abc import Mapping
from enum import IntEnum, auto

import numpy as np

from clonelink.arrays import Categories, Codes, Mask


class Note(IntEnum):
    """The lower-case names are what users see in clone_note."""

    NOT_A_CELL = auto()
    OTHER_LOCUS = auto()
    MIXED_LOCI = auto()
    NO_V_CALL = auto()
    NO_J_CALL = auto()
    TOO_MANY_CALLS = auto()
    NO_JUNCTION = auto()
    INVALID_JUNCTION = auto()
    JUNCTION_TOO_LONG = auto()
    AMBIGUOUS_BASES = auto()
    NONPRODUCTIVE = auto()
    NO_SUBJECT = auto()
    NO_GROUP_VALUE = auto()
    MULTIPLE_HEAVY_CHAINS = auto()
    EXTRA_HEAVY_CHAIN = auto()
    NO_HEAVY_CHAIN = auto()
    EXTRA_LIGHT_CHAIN = auto()
    LOW_CONFIDENCE = auto()
    NOT_OBSERVED = auto()


NAMES = ["", *(note.name.lower() for note in Note)]


def add_note(notes: Codes, where: Mask, note: Note) -> None:
    """A row keeps the first reason that it gets."""
    if where.any():
        notes[where & (notes == 0)] = note


def as_column(notes: Codes) -> Categories:
    return Categories(notes, NAMES)


def count_notes(notes: Codes) -> dict[str, int]:
    counts = np.bincount(notes, minlength=len(NAMES))
    return {name: int(count) for name, count in zip(NAMES, counts, strict=True) if name and count}


def as_listed(counts: Mapping[str, int]) -> str:
    """For a message."""
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())
