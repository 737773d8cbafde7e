"""Subsets chosen by a hash of their content, so that no result depends on the order of the rows."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from clonelink.arrays import Floats, Groups, Mask, Places, first_of_each, rows_where

Hashes: TypeAlias = NDArray[np.uint64]


def mixed(hashes: Hashes) -> Hashes:
    """New hashes that say nothing about the old."""
    stirred = (hashes ^ hashes >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    return (stirred ^ stirred >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)


def drawn(hashes: Hashes, chance: float | Floats) -> Mask:
    """Picks each element with this chance, and always the same ones."""
    return mixed(hashes) / 2.0**64 <= chance


def representatives(groups: Groups, hashes: Hashes) -> Places:
    """One place in each group."""
    lowest = np.full(groups.max(initial=0) + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(lowest, groups, hashes)
    tied = rows_where(hashes == lowest[groups])
    return tied[first_of_each(groups[tied])]
