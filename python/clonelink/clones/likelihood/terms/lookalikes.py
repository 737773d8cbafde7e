"""Look-alikes: unrelated classmates whose naive junctions are nearly the same.

Young mice and rats add few bases when they join their genes, and selection favours some junctions, so such pairs can be
far commoner than junctions of two V genes suggest. Sequences without mutations give them away. If two of those
differ at several letters of the junction, they were born so. Their share, beyond what `chance` expects, becomes a part
of the null. A close junction then proves little, and shared mutations have to decide.
"""

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Floats, group_numbers, group_sizes, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items
from clonelink.subsets import drawn, representatives


def fit_lookalikes(items: Items, chances: Floats) -> float:
    """The share of unrelated classmates that are look-alikes. `chances` is by pool and mismatches."""
    quiet = rows_where(items.aligned & (items.mutation_counts == 0))
    groups = group_numbers(items.classes[quiet], items.v_genes[0][quiet], items.pools[quiet])
    pairs_in_all = max(float((group_sizes(groups) - 1).sum()) / 2, 1)
    kept = drawn(items.hashes[quiet], np.sqrt(constants.QUIET_PAIRS / pairs_in_all)) & (group_sizes(groups) > 1)
    quiet, groups = quiet[kept], group_numbers(groups[kept])
    if len(quiet) == 0:
        return 0.0

    # Reading errors surround a large clone with junctions one step away, and any two of those are two steps apart.
    junctions = items.chain.pack(items.places[quiet], groups)
    neighbours = junctions.link(_core.clones.Metric(normalize="none"), 1, items.threads)[junctions.items]
    counted = representatives(neighbours, items.hashes[quiet])
    pairs = items.count_pairs(quiet[counted], groups[counted], items.pools[quiet[counted]])[..., 0]

    distances = np.arange(pairs.shape[1])
    reaches = _reaches(items.pool_lengths[: len(pairs)])[:, None]
    chances = chances[: len(pairs)]
    telling = (
        (distances >= constants.FEWEST_TELLING)
        & (distances <= reaches)
        & (chances.cumsum(axis=1) <= constants.TELLING_SHARE)
    )
    totals = pairs.sum(axis=1, keepdims=True)
    observed, by_chance = pairs[telling].sum(), constants.UNMUTATED_CLOSER * (totals * chances)[telling].sum()
    if_all_were = (totals * telling / (reaches + 1)).sum()
    excess = observed - by_chance - constants.DOUBTED_ERRORS * np.sqrt(observed)
    return float(np.clip(excess / (if_all_were + constants.PRIOR_QUIET_PAIRS), 0, 1))


def lookalike_table(share: float, related: np.ndarray, lengths: Counts) -> np.ndarray:
    """What look-alikes add to the chance of n mismatches, in the shape of `related`.

    Their naive junctions differ by any number up to the reach, and have then mutated as those of relatives would.
    """
    if share == 0:
        return np.zeros(0, np.float32)
    table: np.ndarray = related.cumsum(axis=2)
    for row, reach in zip(table, _reaches(lengths), strict=True):
        row[:, reach + 1 :] -= row[:, : -reach - 1].copy()
        row *= share / (reach + 1)
    table[table < 0] = 0  # by rounding
    return table


def _reaches(lengths: Counts) -> Counts:
    reaches: Floats = np.clip(
        lengths * constants.LOOKALIKE_REACH, constants.LEAST_REACH, _core.likelihood.MISMATCHES - 2
    )
    return reaches.astype(np.int32)
