from collections.abc import Sequence
from typing import Any, TypeAlias, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clonelink._core.germline import Recombination, Reference
from clonelink.arrays import Codes, Floats

_Segments: TypeAlias = Sequence[tuple[int, float, Sequence[float]]]
_Locus: TypeAlias = tuple[_Segments, _Segments, Sequence[str], Recombination, Sequence[tuple[str, str]]]

COLUMNS: tuple[str, ...]
NOTES: tuple[str, ...]
LONGEST_READ: int

class Annotator:
    def __init__(self, reference: Reference, loci: Sequence[_Locus], rates: Floats) -> None: ...

class AlleleOdds:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, reference: Reference, odds: Floats) -> None: ...

class Annotations:
    def __init__(
        self, annotator: Annotator, sequences: pa.Array, alleles: Sequence[AlleleOdds] = (), subjects: Codes = ...
    ) -> None: ...
    def outcomes(self) -> dict[str, NDArray[Any]]: ...
    def columns(self, sequences: pa.Array, given_c: pa.Array, positions: Sequence[int]) -> list[pa.Array]: ...
    def lines(
        self, ids: pa.Array, sequences: pa.Array, given_c: pa.Array, after: Sequence[pa.Array], outputs: int
    ) -> list[NDArray[np.uint8]]: ...

def parse_headers(headers: pa.Array, keys: Sequence[str]) -> tuple[list[pa.Array], list[str]]: ...
def align(read: str, gene: str, diagonal: int, trimmable: int) -> tuple[str, str, int, int]: ...
