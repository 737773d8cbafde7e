from collections.abc import Sequence
from typing import TypeAlias

import pyarrow as pa

from clonelink._core.germline import Reference
from clonelink._core.mutations import Mutations
from clonelink.arrays import Codes, Rows
from clonelink.subsets import Hashes

_Digests: TypeAlias = tuple[pa.Array, pa.Array]
_Called: TypeAlias = tuple[Codes, Sequence[Sequence[int]]]

def read_aligned(
    sequences: pa.Array,
    germlines: Sequence[pa.Array],
    junctions: pa.Array,
    reference: Reference,
    whole: bool,
    masks: tuple[int, int],
) -> tuple[_Digests, bool, bool]: ...
def align_rest(
    digests: _Digests,
    sequences: Sequence[pa.Array],
    germlines: Sequence[pa.Array],
    junctions: pa.Array,
    reference: Reference,
    called_v: _Called,
    called_j: _Called,
    whole: bool,
    masks: tuple[int, int],
) -> _Digests: ...
def read_whole(alignments: pa.ChunkedArray, rows: Rows, threads: int) -> tuple[Mutations, Hashes]: ...
