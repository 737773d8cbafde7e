"""The light chains that say something about their cell's clone."""

from dataclasses import dataclass

from clonelink import _core
from clonelink.arrays import Counts, Rows, rows_where
from clonelink.germline.calls import MAX_CALLS, Calls
from clonelink.repertoire.chains import BASES, Chains


@dataclass(frozen=True)
class LightChains:
    """The light chains that count as evidence. `rows` index `v`, `j` and `lengths`."""

    heavy_rows: Rows
    rows: Rows
    v: Calls
    j: Calls
    lengths: Counts
    column: str  # the text column with their junctions


def find_light_chains(chains: Chains, threads: int) -> LightChains | None:
    """From the other rows of each cell or, as in paired OAS files, from the heavy chain's own row."""
    repertoire, options, cells = chains.repertoire, chains.options, chains.cells
    if cells is not None and len(cells.informative):
        heavy_rows, rows = cells.heavy_rows[cells.informative], cells.light_rows[cells.informative]
        return LightChains(heavy_rows, rows, chains.v, chains.j, chains.lengths, options.sequence_column)
    if "junction_light" not in repertoire.texts:
        return None
    v, j = (Calls.parse(repertoire.label(name), options) for name in ("v_call_light", "j_call_light"))
    lengths, _ = _core.clones.inspect(repertoire.texts["junction_light"], BASES, threads)
    few_calls = (v.sizes() <= MAX_CALLS)[v.codes] & (j.sizes() <= MAX_CALLS)[j.codes]
    rows = rows_where((chains.notes == 0) & (v.codes > 0) & (j.codes > 0) & (lengths > 0) & few_calls)
    return LightChains(rows, rows, v, j, lengths, "junction_light") if len(rows) else None
