from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from clonelink._core.clones import Junctions
from clonelink._core.mutations import Mutations
from clonelink.arrays import Codes, Counts, Floats, Groups, Mask, Places
from clonelink.subsets import Hashes

_Sums: TypeAlias = NDArray[np.int64]
_Table: TypeAlias = NDArray[np.floating[Any]]
_Links: TypeAlias = tuple[Places, Places, Floats]

SITES: int
STANDARD_SITES: int
EXPOSURE_UNIT: int
MISMATCHES: int
DIFFERENCES: int
RARITIES: int
WORDS: int

class CallSets:
    def __init__(self, starts: Places, genes: Codes) -> None: ...

class Sequences:
    def __init__(
        self,
        junctions: Junctions,
        mutations: Mutations,
        *,
        profiles: Places,
        v_calls: CallSets,
        j_calls: CallSets,
        v: Codes,
        j: Codes,
        genes: Codes,
        pools: Groups,
        loads: Counts,
    ) -> None: ...
    def mismatches(self, firsts: Places, seconds: Places) -> Counts: ...

class SharingModel:
    def __init__(self, *, waits: _Table, rows: Places, fractions: Floats) -> None: ...
    def overlaps(self, sequences: Sequences, firsts: Places, seconds: Places) -> tuple[Counts, Counts, Floats]: ...

class ChainModel:
    def __init__(
        self,
        sequences: Sequences,
        mutations: SharingModel,
        *,
        rarities: Counts,
        related: _Table,
        lookalike: _Table,
        chance: _Table,
        depths: Places,
        gains: _Table,
        length_rows: Places,
        clumps: _Table,
        loads: _Table,
        weights: Floats,
        stranger_weights: Floats,
        most_by_allele: float,
    ) -> None: ...

class PairModel:
    def __init__(
        self,
        heavy: ChainModel,
        *,
        priors: _Table,
        extra_copies: _Table,
        copy_weights: _Table,
        misfit_rate: float,
        misfit_margin: float,
    ) -> None: ...
    def misfits(self, firsts: Places, seconds: Places) -> NDArray[np.uint8]: ...
    def add_light(self, light: ChainModel, *, items: Places, pool_odds: Floats, discordance: float) -> None: ...
    def link(
        self,
        *,
        limits: Counts,
        lowest: Floats,
        most_links: int,
        distant: bool,
        sure_if_close: float,
        close: Counts,
        sure_otherwise: Floats,
        unclear: Mask,
        hashes: Hashes,
        threads: int,
    ) -> tuple[Groups, _Links]: ...
    def best_link(self, items: Places, *, limits: Counts, enough: float, threads: int) -> _Links: ...
    def crossings(
        self,
        *,
        families: Groups,
        clones: Groups,
        hashes: Hashes,
        word_codons: Counts,
        most_gap_codons: int,
        most_of_a_clone: int,
        most_with_a_word: int,
        limits: Counts,
        lowest: float,
        threads: int,
    ) -> _Links: ...

def negative_binomials(means: Floats, shapes: Floats) -> Floats: ...
def mixture_weights(likelihoods: Floats, start: Floats, prior_members: Floats, rounds: int) -> Floats: ...
def count_words(junctions: Junctions, counted: Mask, threads: int) -> _Sums: ...
def sum_word_costs(junctions: Junctions, costs: Counts, threads: int) -> _Sums: ...
def count_distances(
    junctions: Junctions, tables: Places, table_count: int, values: Counts, largest: int, threads: int
) -> _Sums: ...
