import pyarrow as pa

from clonelink.arrays import Codes, Counts, Floats, Groups, Places

from .clones import Reading

def residues(texts: pa.Array | pa.ChunkedArray, reading: Reading, *, threads: int) -> pa.Array: ...
def identities(queries: pa.Array, targets: pa.Array) -> Floats: ...
def differences(queries: pa.Array, targets: pa.Array) -> pa.Array: ...
def close_pairs(
    queries: pa.Array,
    targets: pa.Array,
    *,
    identity: float,
    most_pairs: int,
    threads: int,
    query_groups: Groups | None = None,
    target_groups: Groups | None = None,
) -> tuple[Places, Places, Counts]: ...
def centres(
    count: int, *, candidates: Places, items: Places, neighbours: Places, holders: Places, subjects: Codes
) -> Places: ...
