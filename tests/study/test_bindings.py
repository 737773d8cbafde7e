import random
from contextlib import suppress

import numpy as np
import pytest

from clonelink import DataError
from clonelink._core import simulation as kernel

NUMBERS = [-1, 0, 1, 2, 3, 7, 2**31, 2**64, 0.5, float("nan"), float("inf"), None]
LISTS = [[], [0], [-1], [5], [0, 0, 1], [1, 1, 1], [float("nan")], [1e308, 1e308], [2**31 - 1], [0] * 40 + [1], "x"]
TEXTS = ["", ".", "TGT", "N" * 30, "TGTTGG...", "é\t\n", None]


def build(vary):
    def made(kind, **arguments):
        return kind(**{name: vary(value) for name, value in arguments.items()})

    def genes(sequence, anchor, trim5, trim3):
        gene = made(
            kernel.Gene, name="G", sequence=sequence, anchor=anchor, trim5=trim5, trim3=trim3, frame_survival=[1] * 3
        )
        return [(gene, vary(1))]

    locus = made(
        kernel.Locus,
        name="IGH",
        v=genes("CAG...TGTGCG", 3, [1], [1] * 9),
        d=genes("GGTAC", 0, [1] * 9, [1] * 9),
        j=genes("ACTGGGG", 2, [1] * 9, [1]),
        insertion1=[1] * 4,
        insertion2=[1] * 4,
        base_after=[[1] * 4] * 4,
        length_survival=[1] * 9,
    )
    root = made(kernel.NaiveChain, v_call="V", j_call="J", sequence="AC.TGTGCGTGG", junction_start=2, junction_length=9)
    forest = made(kernel.Forest, parents=[-1, 0, 0], mutations=[1, 2, 3], observed=[1, 2], tree_starts=[0, 2])
    lines = []
    for pool, trees in (([], kernel.Forest([], [], [], [0])), ([root] * 9, forest)):
        simulator = made(
            kernel.Simulator,
            seed=0,
            subjects=2,
            samples=1,
            cells=8,
            naive_cells=2,
            sequences=True,
            extra_copies=[1],
            extra_members=[1, 1],
            mutation_load=0.2,
            divergence=1,
            heavy=locus,
            naive_pool=pool,
            light=[(locus, vary(1))],
            light_mutation_share=0.5,
            forest=trees,
            rates=np.full((3125, 4), vary(1), float),
        )
        lines.append(made(simulator.rows, begin=0, end=8).count(b"\n"))
    return lines


def test_bad_arguments_raise_and_never_crash():
    assert build(lambda value: value) == [16, 16]
    chance, finished = random.Random(0), 0

    def vary(value):
        if chance.random() > 0.025:
            return value
        return chance.choice(TEXTS if isinstance(value, str) else LISTS if isinstance(value, list) else NUMBERS)

    for _ in range(1000):
        with suppress(ValueError, TypeError, DataError):
            finished += bool(build(vary))
    assert 100 < finished < 900


@pytest.mark.parametrize(
    "arguments",
    [
        ([0], [1], [0], [0, 1]),
        ([-1], [], [0], [0, 1]),
        ([-1], [1], [1], [0, 1]),
        ([-1], [1], [0], [0, 0, 1]),
        ([-1], [10_001], [0], [0, 1]),
    ],
)
def test_a_forest_is_checked(arguments):
    with pytest.raises(ValueError):
        kernel.Forest(*arguments)
