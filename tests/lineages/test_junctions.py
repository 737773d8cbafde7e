"""The naive junction: the kernel beside a list of every recombination, and the whole against simulated truth."""

import random
from itertools import product

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink._core import ancestry as kernel
from clonelink._core.germline import DGene, Recombination

V, D, J = "TGTGC", "GGTAC", "ACTGG"
TRIM, INSERTION, FRAMES = [3, 2, 2, 1, 1, 0.5], [1, 2, 2, 1], [0.6, 1.5, 0.9]
WITHOUT_D, OTHER_ALLELE = 0.05, 0.001


def chances(weights):
    longer = np.append(weights, weights[-1] * 0.7 ** np.arange(1, 300))
    return longer / longer.sum()


def posteriors(evidence):
    """Every way to cut the junction into V, insertion, D, insertion and J."""
    size, trim, insertion = len(evidence), chances(TRIM), chances(INSERTION)
    d_pieces = [("", 0, WITHOUT_D)] + [
        (D[begin:end], begin, trim[begin] * trim[len(D) - end]) for begin in range(5) for end in range(begin + 1, 6)
    ]
    found = np.zeros((size, 4))
    for from_v, from_j, (d, trimmed, chance), first in product(range(6), range(6), d_pieces, range(size + 1)):
        second = size - from_v - first - len(d) - from_j
        if second >= 0:
            story = V[:from_v] + "N" * first + d + "N" * second + J[5 - from_j :]
            chance *= trim[5 - from_v] * trim[5 - from_j] * insertion[first] * insertion[second]
            chance *= FRAMES[(from_v + first - trimmed) % 3] if d else 1
            priors = [
                [0.25 if letter == "N" else OTHER_ALLELE + (base == letter) * (1 - 4 * OTHER_ALLELE) for base in "ACGT"]
                for letter in story
            ]
            joint = np.array(priors) * evidence
            found += chance * joint.sum(axis=1).prod() * joint / joint.sum(axis=1, keepdims=True)
    return found / found.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("read", ["TGTGCAGGAACCTTGG", "TGTCCATCTAGG", "TGTGGTACG"])
def test_the_kernel_sums_over_every_recombination(read, simd):
    choose = random.Random(0)
    evidence = [[1 if base == letter else choose.uniform(0.02, 0.4) for base in "ACGT"] for letter in read]
    model = Recombination([DGene(D, 1, TRIM, TRIM, FRAMES)], WITHOUT_D, INSERTION, INSERTION, [[0.25] * 4] * 4)
    bases, certainty = kernel.junction_of(evidence, V, J, TRIM, model)
    expected = posteriors(np.array(evidence))
    assert bases == "".join("ACGT"[best] for best in expected.argmax(axis=1))
    assert certainty == pytest.approx(expected.max(axis=1), abs=0.002)  # the kernel skips negligible stories


def scored(rows):
    """For each base of each true clone's junction: how sure we are, and whether we and the consensus are right."""
    found = clonelink.lineages(rows.assign(clone_id=rows.true_clone)).lineages.set_index("clone_id")
    bases = []
    for clone, members in rows.groupby("true_clone"):
        true, ours = members.true_naive_junction.iloc[0], found.loc[str(clone)]
        if len(ours.naive_junction) == len(true):
            columns = zip(*(junction for junction in members.junction if len(junction) == len(true)), strict=True)
            voted = (max("ACGT", key=column.count) for column in columns)
            sure = map(float, ours.naive_junction_certainty.split(","))
            bases += [
                (clone, p, a == t, b == t) for p, a, b, t in zip(sure, ours.naive_junction, voted, true, strict=True)
            ]
    return pd.DataFrame(bases, columns=["clone", "sure", "right", "consensus_right"])


def test_it_beats_the_consensus_and_knows_how_sure_it_is():
    bases = scored(clonelink.simulate(rows=1200, seed=5, naive_share=0, mutation_load=0.12))
    assert (~bases.right).sum() < 0.75 * (~bases.consensus_right).sum()
    levels = bases.groupby(pd.cut(bases.sure, [0, 0.7, 0.9, 0.98, 1]), observed=True)
    assert levels.ngroups == 4
    assert ((levels.sure.mean() - levels.right.mean()).abs() < [0.05, 0.03, 0.01, 0.001]).all()


def test_another_groups_simulation(reference_data):
    bases = scored(pd.read_csv(reference_data / "lineages/partis_paired_igh.tsv.gz", sep="\t", dtype=str))
    assert bases.clone.nunique() > 190
    assert (~bases.right).sum() / bases.clone.nunique() < 0.93
