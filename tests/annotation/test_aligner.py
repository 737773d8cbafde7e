"""The gapped aligner beside a twin that tries every gap at every place."""

import random
import re
from functools import cache

import pytest

from clonelink._core.annotator import align
from reads import V, random_bases, with_mutations

MATCH, MISMATCH = 4, -5
ANCHORED = -1


def gap_cost(length):
    return 27 + 2 * length // 3 if length % 3 == 0 else 35 + length


def pair_score(a, b):
    return 0 if "N" in (a, b) else MATCH if a == b else MISMATCH


def best_score(read, gene):
    """Of all alignments of the two whole strings, with gaps of up to 12 bases."""

    @cache
    def best(i, j):
        if i == 0 or j == 0:
            return 0 if i == j else -1e9
        i, j = i - 1, j - 1
        deleted = [best(i, j - gap) - gap_cost(gap) for gap in range(1, min(j, 12) + 1)]
        inserted = [best(i - gap, j) - gap_cost(gap) for gap in range(1, min(i, 12) + 1)]
        return pair_score(read[i], gene[j]) + max([best(i, j), *deleted, *inserted])

    return best(len(read), len(gene))


def score_of(of_read, of_gene):
    pairs = sum(pair_score(a, b) for a, b in zip(of_read, of_gene, strict=True) if "-" not in (a, b))
    return pairs - sum(gap_cost(len(gap)) for text in (of_read, of_gene) for gap in re.findall("-+", text))


@cache
def case(seed):
    """A piece of a gene with 8% mutation, an N, and up to two indels."""
    draw = random.Random(seed)
    start = draw.randrange(len(V) - 120)
    gene = V[start : start + 120]
    read = gene[:10] + "N" + with_mutations(gene[11:-10], 0.08, draw) + gene[-10:]
    for at in draw.sample([draw.randrange(30, 40), draw.randrange(75, 80)], draw.randrange(3)):
        length = draw.choice([1, 2, 3, 6, 9])
        read = read[:at] + (random_bases(draw, length) + read[at:] if draw.random() < 0.5 else read[at + length :])
    return read, gene, best_score(read, gene)


@pytest.mark.parametrize("seed", range(20))
def test_the_alignment_is_the_best_of_all(simd, seed):
    read, gene, best = case(seed)
    of_read, of_gene, *starts = align(read, gene, 0, ANCHORED)
    assert (of_read.replace("-", ""), of_gene.replace("-", ""), starts) == (read, gene, [0, 0])
    assert score_of(of_read, of_gene) == best


def test_a_foreign_end_is_left_out():
    adapter = "".join("CGTA"["ACGT".index(base)] for base in V[100:130])
    assert align(V[:100] + adapter, V[:130], 0, ANCHORED) == (V[:100], V[:100], 0, 0)
