"""The parsimony kernel, beside a search of every tree."""

import random
from itertools import product

import numpy as np
import pytest

from clonelink import _core
from clonelink.ancestry.models import mutation_model

ROOT = "ACGTACGTACGTACGTACGT"


def tree_of(root, sequences, abundances=None, isotypes=None):
    """Each node's parent and sequence, and each sample's node."""
    abundances = np.array(abundances or [1] * len(sequences), float)
    isotypes = np.array(isotypes or [0] * len(sequences), np.int32)
    return _core.ancestry.tree_of(root, sequences, abundances, isotypes, mutation_model())


def distance(a, b):
    return sum(x != y and "N" not in (x, y) for x, y in zip(a, b, strict=True))


def length_of(tree):
    parents, nodes, _ = tree
    return sum(distance(nodes[node], nodes[parents[node]]) for node in range(1, len(nodes)))


def parent_of(tree, sample):
    parents, nodes, places = tree
    return nodes[parents[places[sample]]]


def every_tree(tips):
    """Two-way trees, as nested pairs."""
    if len(tips) == 1:
        yield tips[0]
        return

    def grafts(tree):
        yield tree, tips[0]
        if isinstance(tree, tuple):
            yield from ((grafted, tree[1]) for grafted in grafts(tree[0]))
            yield from ((tree[0], grafted) for grafted in grafts(tree[1]))

    for tree in every_tree(tips[1:]):
        yield from grafts(tree)


def shortest_length(root, sequences):
    """Sankoff's method on every tree: the cost of each base at each site, from the tips up."""

    def costs(tree):
        if isinstance(tree, str):
            return np.array([[0 if letter in (base, "N") else 99 for base in "ACGT"] for letter in tree])
        return sum(np.minimum(below, below.min(axis=1, keepdims=True) + 1) for below in map(costs, tree))

    return min(costs((tree, root)).min(axis=1).sum() for tree in every_tree(sequences))


def random_clone(seed, size, sites, unknown=0.0):
    """Few sites, so that many mutations recur."""
    choose = random.Random(seed)
    lineage = ["".join(choose.choices("ACGT", k=sites))]
    for _ in range(2 * size):
        bases = list(choose.choice(lineage))
        for _ in range(choose.randint(1, 3)):
            bases[choose.randrange(sites)] = choose.choice("ACGT")
        lineage.append("".join(bases))
    sampled = choose.sample(lineage, size)
    return lineage[0], ["".join("N" if choose.random() < unknown else base for base in bases) for bases in sampled]


def changed(bases, *sites, step=1):
    return "".join("ACGT"[("ACGT".index(base) + step) % 4] if at in sites else base for at, base in enumerate(bases))


@pytest.mark.parametrize(("size", "unknown"), list(product((1, 2, 3, 4, 5, 6), (0, 0.15))))
def test_no_tree_is_shorter(size, unknown):
    for seed in range(12 if size < 6 else 3):
        root, sequences = random_clone(seed, size, 8, unknown)
        assert length_of(tree_of(root, sequences)) == shortest_length(root, sequences)


@pytest.mark.parametrize(("size", "sites"), [(30, 10), (80, 70), (200, 140), (1500, 200)])
def test_a_tree_holds_its_samples_and_no_idle_node(size, sites):
    root, sequences = random_clone(size, size, sites, 0.05)
    parents, nodes, places = tree_of(root, sequences)
    assert (parents[0], nodes[0]) == (-1, root)
    assert all(distance(nodes[place], sequence) == 0 for place, sequence in zip(places, sequences, strict=True))
    children, sampled = np.bincount(parents[1:], minlength=len(nodes)), set(places)
    for node in range(1, len(nodes)):
        assert parents[node] < node
        assert nodes[node] != nodes[parents[node]]
        assert node in sampled or children[node] >= 2


def test_a_clone_too_large_to_try_every_branch_is_no_longer_than_its_true_tree():
    choose = random.Random(1)
    lineage = ["".join(choose.choices("ACGT", k=300))]
    for _ in range(4000):
        lineage.append(changed(choose.choice(lineage), *choose.sample(range(300), 2), step=choose.randint(1, 3)))
    assert length_of(tree_of(lineage[0], lineage[1:])) <= 2 * 4000


def test_the_order_of_the_samples_changes_nothing():
    root, sequences = random_clone(1, 60, 20, 0.05)
    abundances = [1 + at % 3 for at in range(60)]
    parents, nodes, places = tree_of(root, sequences, abundances)
    assert tree_of(root, sequences[::-1], abundances[::-1]) == (parents, nodes, places[::-1])


def test_ancestors_are_sampled_and_have_many_children():
    ancestor = changed(ROOT, 0, 1)
    parents, nodes, _ = tree_of(ROOT, [*(changed(ancestor, site) for site in (5, 6, 7, 8)), ancestor])
    assert parents == [-1, 0, 1, 1, 1, 1]
    assert nodes[1] == ancestor


def test_an_unsampled_ancestor_is_inferred():
    assert tree_of(ROOT, [changed(ROOT, 0, 1, 5), changed(ROOT, 0, 1, 9)])[1][1] == changed(ROOT, 0, 1)


def test_missing_bases_are_no_mutations():
    whole = changed(ROOT, 15)
    assert tree_of(ROOT, ["N" * 10 + whole[10:], whole]) == ([-1, 0], [ROOT, whole], [1, 1])


def test_a_mutation_that_one_read_covers_is_not_on_the_trunk():
    shared, whole = changed(ROOT, 15), changed(ROOT, 1, 15)
    assert tree_of(ROOT, ["N" * 10 + whole[10:], whole]) == ([-1, 0, 1], [ROOT, shared, whole], [1, 2])


def test_ties_go_by_abundance_isotype_and_hot_spots():
    """A sequence with two mutations may come from either of those that have one."""
    one, other, both = changed(ROOT, 6), changed(ROOT, 10), changed(ROOT, 6, 10)  # in equal contexts
    assert parent_of(tree_of(ROOT, [one, other, both], [9, 1, 1]), 2) == one
    assert parent_of(tree_of(ROOT, [one, other, both], [1, 9, 1]), 2) == other
    igm, igg, iga = 1, 3, 8
    assert parent_of(tree_of(ROOT, [one, other, both], [3, 1, 1], [iga, igm, igg]), 2) == other

    root = "TTAGCTATTTGGCCCTT"  # the G of AGCT is a hot spot, and the last C of GCC a cold one
    hot, cold = root[:3] + "A" + root[4:], root[:13] + "T" + root[14:]
    assert parent_of(tree_of(root, [hot, cold, hot[:10] + cold[10:]]), 2) == cold  # so the hot spot mutates twice


def test_the_kernel_checks_its_arguments():
    for arguments in (("ACG", ["AC"]), ("ACG", []), ("ACG", ["ACG"], [1, 1]), ("ACG", ["ACG"], [-1])):
        with pytest.raises(ValueError, match=r"differ in length|wrong size|positive"):
            tree_of(*arguments)
