import gzip
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clonelink
from clonelink import DataError, OptionError
from clonelink._core import simulation as kernel
from clonelink.simulation import tree_files as reader
from clonelink.simulation.trees import make_forest

NEWICK = "((b:1,c:2)a:3,(d:4,e:0)Inferred1:5)Germline;\n(f:7);\n"
EDGES = (
    "tree_id\tparent\tchild\tmutations\n"
    "1\ta\tb\t1\n1\ta\tc\t2\n2\tGermline\tf\t7\n1\tGermline\ta\t3\n"
    "1\tInferred1\td\t4\n1\tInferred1\te\t0\n1\tGermline\tInferred1\t5\n"
)
DEPTHS = [[3, 4, 5, 5, 9], [7]]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("trees") / "trees"


def depths(path, content, sites=None):
    """For each tree, the mutations from the root to each of its rows."""
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    forest = make_forest(reader.read_trees(path), sites)
    kernel.Forest(forest.parents, forest.mutations, forest.observed, forest.tree_starts)
    totals = []
    for parent, count in zip(forest.parents, forest.mutations, strict=True):
        totals.append(count + (totals[parent] if parent >= 0 else 0))
    starts = forest.tree_starts
    return [
        sorted(totals[node] for node in forest.observed[starts[at] : starts[at + 1]]) for at in range(len(starts) - 1)
    ]


@pytest.mark.parametrize(
    "content",
    [
        NEWICK,
        gzip.compress(NEWICK.encode()),
        "\ufeff" + NEWICK.replace("\n", "\r\n").replace(",", " ,\r\n "),
        "[&R] (('b;(':1.0,'it''s':2e0)my name[&x=1,y=2]:3,(d:4,e:0)0.95:5);f:7;",
        "((b:1,c:2)a:3,(d:4,e:0):5,clone_GERM:0);(Germline:3,f:4);",
        EDGES,
        "My trees\n\n" + EDGES.replace("\t", ";").replace("tree_id", "Tree ID").replace("\n", "\r\n"),
        EDGES.replace("Inferred1", "x")
        .replace("\n", "\tT\n")
        .replace("ns\tT", "ns\tchild_observed")
        .replace("5\tT", "5\tFALSE"),
    ],
)
def test_every_spelling_gives_the_same_trees(path, content):
    assert depths(path, content) == DEPTHS


def test_lengths_per_site(path):
    assert depths(path, "(a:0.01,b:0.024):0.1;", sites=300) == [[33, 37]]


def test_a_very_deep_tree(path):
    assert depths(path, "(" * 20_000 + "a:1" + "):0" * 20_000 + ";") == [[1]]


def test_rows_differ_by_the_branches_mutations(path):
    path.write_text("(b:1,c:0)a:20;")
    rows = clonelink.simulate(trees=path, subjects=20, naive_share=0.25)
    assert rows.true_clone.value_counts().value_counts().to_dict() == {3: 20, 1: 20}
    for _, clone in rows[rows.true_clone.duplicated(keep=False)].groupby("true_clone"):
        assert sum(a != b for a, b in zip(*clone.sequence.unique(), strict=True)) == 1
    with pytest.raises(OptionError, match="--mutation-load has no effect with --trees"):
        clonelink.simulate(trees=path, mutation_load=0.1)


def test_edges_in_a_data_frame():
    edges = pd.DataFrame({"tree_id": [1, 1, 2], "parent": [0, 1, 0], "child": [1, 2, 1], "mutations": [1.0, 2, 3]})
    rows = clonelink.simulate(trees=edges.assign(child_observed=True))
    assert sorted(rows.true_clone.value_counts()) == [1, 2]


HEADER = "tree_id,parent,child,mutations\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("(a:1);\n(a:1,b:1)", "tree 2: the tree is cut off"),
        ("(a:1);\n\n((a:1,b:1):1;", "line 3, tree 2: a bracket is not closed"),
        ("(a:1));", r"unexpected '\)'"),
        ("(a,b);", "the branch to 'a' has no length"),
        ("(a:x);", "the branch length 'x' is not a number"),
        ("(a:1)(b:1);", r"unexpected '\('"),
        ("(a:-1);", "must be from 0 to 10,000"),
        ("(a:nan);", "must be from 0 to 10,000"),
        ("(a:6000):6000;", "over 10,000 mutations from the root"),
        ("(a:0.02);", "--branch-unit site"),
        ("(Germline:1);", "no node is an observed sequence"),
        ("#NEXUS\nbegin trees;", "save the trees as Newick"),
        ("tree_id,parent,child\n1,a,b\n", "no column mutations"),
        (HEADER, "there are no rows"),
        (HEADER + "1,a,b,1\n1,c,b,1\n", "row 2: 'b' already has a parent"),
        (HEADER + "1,a,b,1\n1,c,d,1\n", "'a' and 'c' have no parent"),
        (HEADER + "1,a,a,1\n", "cycle"),
        (HEADER + "1,a,b,1\n1,c,d,1\n1,d,c,1\n", "cycle"),
        (HEADER + "1,a,,1\n", "row 1: tree_id, parent or child is empty"),
        (HEADER + "1,a,b,many\n", "row 1: mutations is 'many'"),
    ],
)
def test_faults_are_named(path, content, message):
    with pytest.raises(DataError, match=message):
        depths(path, content)


def test_too_large_a_file(path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_TREE_BYTES", 1 << 20)
    with pytest.raises(DataError, match="over 1 MB of trees"):
        depths(path, gzip.compress(b"(" * (2 << 20)))


@given(st.recursive(st.just([]), lambda trees: st.lists(st.tuples(trees, st.integers(0, 9)), min_size=1, max_size=4)))
def test_written_trees_are_read_back(path, tree):
    def text(branches):
        return "(" + ",".join(f"{text(below)}:{length}" for below, length in branches) + ")" if branches else "tip"

    def tips(branches):
        return [length + depth for below, length in branches for depth in tips(below)] or [0]

    assert depths(path, text([(tree, 0)]) + ";") == [sorted(tips(tree))]


@pytest.mark.parametrize("clean", [NEWICK, EDGES])
def test_damaged_text_gives_trees_or_a_message(path, clean):
    chance, outcomes = random.Random(0), set()
    pieces = [*(bytes([letter]) for letter in b"(),:;'[]\"\t\n\r -0a\xff\0"), b"", b"1e999", b"Germline", b"9" * 30]
    for _ in range(600):
        content = bytearray(clean.encode())
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(content))
            content[at : at + chance.randint(0, 3)] = chance.choice(pieces)
        try:
            outcomes.add(bool(depths(path, content)))
        except DataError as error:
            assert str(error).startswith(str(path))
            assert "\n" not in str(error)
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
