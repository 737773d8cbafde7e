"""One value to stand for each group of rows. Ties go by the alphabet, so that the order of the rows decides nothing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink.arrays import Counts, Floats, Groups, Mask, Places, factorize, group_sizes, rows_where
from clonelink.describe.texts import alphabetical_ranks, text_codes, texts_at


@dataclass(frozen=True)
class Heaviest:
    places: Places  # for each group, a place of its heaviest text
    distinct: Counts  # for each group, its number of different texts
    has_it: Mask  # for each place, whether its text is its group's heaviest


def best_places(groups: Groups, size: int, *scores: NDArray[Any], names: pa.Array | None = None) -> Places:
    """For each of `size` groups, its place with the highest first score, then second, and so on; -1 if it has none.

    Places that tie in every score go by their `names`.
    """
    left = np.arange(len(groups), dtype=np.int32)
    for score in scores:
        left = left[_is_highest(groups[left], score[left], size)]
    best = np.full(size, -1, np.int32)
    best[groups[left[::-1]]] = left[::-1]
    tied = left[group_sizes(groups[left]) > 1]
    if names is not None and len(tied):
        first = tied[_is_highest(groups[tied], -alphabetical_ranks(texts_at(names, tied)), size)][::-1]
        best[groups[first]] = first
    return best


def heaviest_texts(texts: pa.Array, groups: Groups, weights: Floats) -> Heaviest:
    """The groups are numbered from 0, and none is empty."""
    sizes = np.bincount(groups)
    shared = rows_where(sizes[groups] > 1)  # most clones have one row, whose text needs no look
    codes = np.zeros(len(groups), np.int32)
    codes[shared] = text_codes(texts_at(texts, shared))
    kinds, firsts = factorize(groups, codes)
    best = best_places(groups[firsts], len(sizes), np.bincount(kinds, weights), names=texts_at(texts, firsts))
    return Heaviest(firsts[best], np.bincount(groups[firsts]).astype(np.int32), kinds == best[groups])


def quantiles(values: Floats, groups: Groups, size: int, *shares: float) -> list[Floats]:
    """For each share, each group's quantile of the values that are known; NaN if none is."""
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    ordered = np.append(values[np.lexsort((values, groups))], np.nan)
    counts = np.bincount(groups, minlength=size)
    starts = np.cumsum(counts) - counts
    found = []
    for share in shares:
        position = np.where(counts > 0, starts + share * (counts - 1), len(values))
        below, above = ordered[np.floor(position).astype(int)], ordered[np.ceil(position).astype(int)]
        found.append(below + (above - below) * (position % 1))
    return found


def _is_highest(groups: Groups, scores: NDArray[Any], size: int) -> Mask:
    scores = scores.astype(float)
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, groups, scores)
    is_highest: Mask = scores == highest[groups]
    return is_highest
