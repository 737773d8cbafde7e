"""The pairs of CDR3s that are alike, up to as many as the memory holds."""

import pyarrow as pa

from clonelink import _core
from clonelink.arrays import Counts, Groups, Places
from clonelink.resources import memory_bytes

ROUNDING = 1e-9  # so that 12 of 15 is 0.8
_MOST_PAIRS = 200_000_000
_BYTES_PER_PAIR = 200  # twice what the steps after the kernel take at their peak


def close_pairs(
    queries: pa.Array, targets: pa.Array | pa.ChunkedArray, identity: float, threads: int, groups: Groups | None = None
) -> tuple[Places, Places, Counts]:
    """Each pair's query, target and equal residues. With `groups`, which both sides share, only pairs within one."""
    most = min(_MOST_PAIRS, round(memory_bytes() // _BYTES_PER_PAIR, -5))
    return _core.matching.close_pairs(
        queries, targets, identity=identity, most_pairs=most, threads=threads, query_groups=groups, target_groups=groups
    )
