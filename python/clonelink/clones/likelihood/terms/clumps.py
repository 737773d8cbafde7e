"""Where two junctions differ, and not only how much.

Mutations fall all along a junction. Strangers that come close share their germline parts and differ in the few bases
between them, so their mismatches lie side by side. A mismatch counts as clumped if it is at most two bases after the
one before, and each is taken for a toss of a coin whose bias depends on kinship.
"""

from functools import lru_cache

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Shape

_COUNTS = np.arange(_core.likelihood.MISMATCHES, dtype=np.float32)


def clump_table(shape: Shape, lengths: Counts) -> np.ndarray:
    """The likelihood ratio by length, mismatches and clumped ones. Empty where there are no added bases to see."""
    if not shape.has_d or shape.letters != "bases":
        return np.zeros(0, np.float32)
    return np.array([_for_length(length + 6 * shape.trimmed) for length in lengths.tolist()])


@lru_cache(maxsize=256)
def _for_length(length: int) -> np.ndarray:
    mismatches, clumped = _COUNTS[:, None], _COUNTS
    density = np.minimum((mismatches + constants.CLUMP_HEAD_START) / (constants.MUTABLE_SHARE * length), 1)
    if_related = 1 - (1 - density) ** 2
    if_unrelated = if_related + constants.STRANGERS_CLUMP * (1 - if_related)
    log_ratios = clumped * np.log(if_related / if_unrelated) - (mismatches - 1 - clumped) * np.log(
        1 - constants.STRANGERS_CLUMP
    )
    most = np.log(constants.MOST_BY_CLUMPS)
    ratios: np.ndarray = np.exp(np.clip(log_ratios, -most, most)).astype(np.float32)
    return ratios
