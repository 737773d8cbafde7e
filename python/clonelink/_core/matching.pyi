import pyarrow as pa

from clonelink.arrays import Codes, Counts, Groups, Places

from .clones import Reading

def residues(sources: list[tuple[pa.Array | pa.ChunkedArray, Reading]], *, threads: int) -> pa.Array: ...
def close_pairs(
    queries: pa.Array,
    targets: pa.Array,
    *,
    identity: float,
    threads: int,
    query_groups: Groups | None = None,
    target_groups: Groups | None = None,
) -> tuple[Places, Places, Counts]: ...
def centres(*, candidates: Places, items: Places, neighbours: Places, subjects: Codes) -> Places: ...
