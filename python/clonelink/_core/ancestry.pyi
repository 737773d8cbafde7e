from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pyarrow as pa

from clonelink._core.germline import Recombination, Reference
from clonelink._core.mutations import Genotype, Mutations
from clonelink.arrays import Codes, Counts, Floats, Groups, Places, Rows

_Weights: TypeAlias = Sequence[float]
_Columns: TypeAlias = dict[str, Any]

LONGEST_JUNCTION: int
UNKNOWN_SET: int

class S5FModel:
    def __init__(self, rates: Floats) -> None: ...

class GeneKnowledge:
    def __init__(
        self, reference: Reference, trims: Sequence[_Weights], models: Mapping[tuple[int, int], Recombination]
    ) -> None: ...

class Clones:
    def __init__(
        self,
        alignments: pa.ChunkedArray,
        rows: Rows,
        mutations: Mutations,
        genotype: Genotype,
        in_genotype: Places,
        chains: Groups,
        partners: Places,
        abundances: Floats,
        isotypes: Codes,
        first_chains: Places,
        loci: Codes,
        labels: Sequence[str],
        genes: GeneKnowledge,
        mutation_model: S5FModel,
    ) -> None: ...
    def build(self, begin: int, end: int, threads: int) -> tuple[_Columns, _Columns, _Columns]: ...
    def row_numbers(self, places: Places) -> dict[str, Counts]: ...
    def row_texts(self, places: Places, kind: str) -> pa.Array: ...
    def row_starts(self, places: Places, sequences: pa.Array) -> Counts: ...

def tree_of(
    root: str, sequences: Sequence[str], abundances: Floats, isotypes: Codes, model: S5FModel
) -> tuple[list[int], list[str], list[int]]: ...
def junction_of(
    evidence: Sequence[_Weights], v: str, j: str, trim: _Weights, model: Recombination
) -> tuple[str, list[float]]: ...
