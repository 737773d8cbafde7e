"""Lineage trees: from branches in any order to the arrays that the simulator walks."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from clonelink._core.simulation import MAX_PATH_MUTATIONS
from clonelink.errors import DataError

_GERMLINE = re.compile(r"(.*[_ ])?germ(line)?|naive", re.IGNORECASE)
# What tree builders call the ancestors that they infer. A bare number is a support value.
_ANCESTOR = re.compile(r"((.*_)?inferred|node|internal|root)?[\d._/ -]*", re.IGNORECASE)

Node: TypeAlias = int | str  # Newick's are numbered, since their names may repeat or be empty


@dataclass
class Tree:
    """Nodes and branches are in the order of the file. A branch goes by the node below it, and one node has none."""

    place: str  # for messages
    names: dict[Node, str] = field(default_factory=dict)
    parents: dict[Node, Node] = field(default_factory=dict)
    lengths: dict[Node, float] = field(default_factory=dict)
    observed: dict[Node, bool] = field(default_factory=dict)  # empty: tell by the names


@dataclass
class Forest:
    """See Forest in cpp/simulation/lineage.hpp."""

    parents: list[int] = field(default_factory=list)
    mutations: list[int] = field(default_factory=list)
    observed: list[int] = field(default_factory=list)
    tree_starts: list[int] = field(default_factory=lambda: [0])


def make_forest(trees: Sequence[Tree], sites: int | None) -> Forest:
    """Branch lengths count mutations, or mutations per site if `sites` is given."""
    forest = Forest()
    for tree in trees:
        _add_tree(forest, tree, sites)
    return forest


def _add_tree(forest: Forest, tree: Tree, sites: int | None) -> None:
    neighbours = defaultdict(list)
    for child, parent in tree.parents.items():
        count = _mutation_count(tree, child, sites)
        neighbours[parent].append((child, count))
        neighbours[child].append((parent, count))
    root = _find_root(tree)
    observed = tree.observed or _observed_by_name(tree)
    reached = {root: (-1, 0)}  # each node's place in the forest, and its mutations since the root
    waiting = [root]
    while waiting:
        node = waiting.pop()
        place, total = reached[node]
        for other, count in neighbours[node]:
            if other in reached:
                continue
            if total + count > MAX_PATH_MUTATIONS:
                raise DataError(f"{tree.place}: a node is over {MAX_PATH_MUTATIONS:,} mutations from the root")
            reached[other] = (len(forest.parents), total + count)
            if observed.get(other):
                forest.observed.append(len(forest.parents))
            forest.parents.append(place)
            forest.mutations.append(count)
            waiting.append(other)
    if len(reached) < len(tree.names):
        raise DataError(f"{tree.place}: some branches form a cycle")
    if len(forest.observed) == forest.tree_starts[-1]:
        raise DataError(f"{tree.place}: no node is an observed sequence")
    forest.tree_starts.append(len(forest.observed))


def _find_root(tree: Tree) -> Node:
    """The node named for the germline, which many tools write as a tip; else the top node."""
    tops = [node for node in tree.names if node not in tree.parents]
    if len(tops) != 1:
        found = " and ".join(repr(tree.names[node]) for node in tops[:2]) + " have no parent"
        raise DataError(f"{tree.place}: a tree needs one root, but {found if tops else 'the branches form a cycle'}")
    return next((node for node in (*tops, *tree.names) if _GERMLINE.fullmatch(tree.names[node])), tops[0])


def _observed_by_name(tree: Tree) -> dict[Node, bool]:
    ancestors = set(tree.parents.values())
    return {node: node not in ancestors or not _ANCESTOR.fullmatch(name) for node, name in tree.names.items()}


def _mutation_count(tree: Tree, child: Node, sites: int | None) -> int:
    length = tree.lengths.get(child, 0)
    described = f"{tree.place}: the branch to {tree.names[child]!r} has length {length:g}"
    if not 0 <= length <= MAX_PATH_MUTATIONS:
        raise DataError(f"{described}; it must be from 0 to {MAX_PATH_MUTATIONS:,}")
    if sites is None and not math.isclose(length, round(length), abs_tol=1e-5):
        raise DataError(f"{described}, which is no count of mutations; for mutations per site use --branch-unit site")
    return round(length * (sites or 1))
