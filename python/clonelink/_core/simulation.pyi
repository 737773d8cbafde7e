from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MAX_CELLS: int
MAX_PATH_MUTATIONS: int

class Gene:
    def __init__(
        self,
        name: str,
        sequence: str,
        anchor: int,
        trim5: Sequence[float],
        trim3: Sequence[float],
        frame_survival: Sequence[float],
    ) -> None: ...

class Locus:
    def __init__(
        self,
        name: str,
        v: Sequence[tuple[Gene, float]],
        d: Sequence[tuple[Gene, float]],
        j: Sequence[tuple[Gene, float]],
        insertion1: Sequence[float],
        insertion2: Sequence[float],
        base_after: Sequence[Sequence[float]],
        length_survival: Sequence[float],
    ) -> None: ...

class NaiveChain:
    def __init__(self, v_call: str, j_call: str, sequence: str, junction_start: int, junction_length: int) -> None: ...

class Forest:
    def __init__(
        self, parents: Sequence[int], mutations: Sequence[int], observed: Sequence[int], tree_starts: Sequence[int]
    ) -> None: ...

class Flaws:
    def __init__(
        self, *, junction_indels: float, v_indels: float, own_alleles: float, miscalls: float, unknown_bases: float
    ) -> None: ...

class Simulator:
    def __init__(
        self,
        *,
        seed: int,
        subjects: int,
        samples: int,
        cells: int,
        naive_cells: int,
        sequences: bool,
        extra_copies: Sequence[float],
        heavy: Locus,
        naive_pool: Sequence[NaiveChain],
        light: Sequence[tuple[Locus, float]],
        light_mutation_share: float,
        extra_members: NDArray[np.float64],
        mutation_load: float,
        divergence: float,
        forest: Forest,
        rates: NDArray[np.float64],
        flaws: Flaws = ...,
    ) -> None: ...
    @property
    def cells(self) -> int: ...
    @property
    def clones(self) -> int: ...
    @property
    def header(self) -> str: ...
    def rows(self, begin: int, end: int) -> bytes: ...
