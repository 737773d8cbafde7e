from collections.abc import Sequence
from typing import TypeAlias

_Weights: TypeAlias = Sequence[float]

class DGene:
    def __init__(self, bases: str, chance: float, trim5: _Weights, trim3: _Weights, frames: _Weights) -> None: ...

class Recombination:
    def __init__(
        self,
        d_genes: Sequence[DGene],
        without_d: float,
        insertion1: _Weights,
        insertion2: _Weights,
        base_after: Sequence[_Weights],
    ) -> None: ...

class Reference:
    def __init__(self, genes: Sequence[tuple[str, str, int, bool, int, int]]) -> None: ...
    def gapped_flank(self, place: int) -> str: ...
    def locus(self, place: int) -> int: ...
