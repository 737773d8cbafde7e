"""Lineage trees from Newick text or from a table of branches."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from clonelink.errors import DataError
from clonelink.simulation.trees import Node, Tree
from clonelink.tables.delimited import DelimitedTable
from clonelink.tables.input_file import InputFile
from clonelink.tables.open_table import checked, needing, read_columns
from clonelink.tables.table import Table
from clonelink.tables.typed import FrameTable

if TYPE_CHECKING:
    import pandas as pd

MAX_TREE_BYTES = 64 << 20
_EDGE_COLUMNS = ("tree_id", "parent", "child", "mutations")
_FLAGS = dict.fromkeys(("t", "true", "1", "yes", "y"), True) | dict.fromkeys(("f", "false", "0", "no", "n"), False)

_NEWICK_START = re.compile(r"\s*(\[[^\]]*\]\s*)*+(\(|[^\s:;,]*:[^\s;,]+;)")
_TOKEN = re.compile(r"(?P<skipped>\s+|\[[^\]]*\])|(?P<quoted>'(?:[^']|'')*+')|(?P<word>[^\s()\[\]':;,]+)|.", re.DOTALL)


def read_trees(source: "str | os.PathLike[str] | pd.DataFrame") -> list[Tree]:
    if not isinstance(source, str | os.PathLike):
        return _read_edges(checked(FrameTable(source), needing(_EDGE_COLUMNS)))
    file = InputFile(source)
    with file.open() as stream:
        content = stream.read(MAX_TREE_BYTES + 1)
    if len(content) > MAX_TREE_BYTES:
        raise DataError(f"{file.name}: over {MAX_TREE_BYTES >> 20} MB of trees")
    text = content.decode("utf-8-sig", "replace")
    if _NEWICK_START.match(text):
        return list(_parse_newick(text, file.name))
    if text[:6].upper() == "#NEXUS":
        raise DataError(f"{file.name}: this is a NEXUS file; save the trees as Newick")
    return _read_edges(DelimitedTable(file, needing(_EDGE_COLUMNS)))


def _parse_newick(text: str, file_name: str) -> Iterator[Tree]:
    """No recursion, so any depth is fine."""
    reader, number = None, 1
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "skipped":
            continue
        reader = reader or _NewickReader(f"{file_name}, tree {number}")
        try:
            if token[0] == ";":
                yield reader.finish()
                reader, number = None, number + 1
            else:
                reader.take(token[0], is_text=token.lastgroup is not None)
        except ValueError as error:
            line = text.count("\n", 0, token.start()) + 1
            raise DataError(f"{file_name}, line {line}, tree {number}: {error}") from error
    if reader:
        raise DataError(f"{file_name}, tree {number}: the tree is cut off, or lacks its final ;")


class _NewickReader:
    """Of one tree, whose node 0 is the naive root above the outermost brackets. Bad syntax is a ValueError."""

    def __init__(self, place: str) -> None:
        self._tree = Tree(place, names={0: "", 1: ""}, parents={1: 0})
        self._node: Node = 1
        self._next = "subtree"  # then "name", "colon", "length" and "end", of which any but "length" may be skipped

    def take(self, token: str, *, is_text: bool) -> None:
        tree = self._tree
        if self._next == "length":
            tree.lengths[self._node], self._next = _number(token), "end"
        elif is_text and self._next != "end":  # tools do write names with unquoted spaces
            tree.names[self._node] += " " * (self._next == "colon") + token.strip("'")
            self._next = "colon"
        elif token == ":" and self._next != "end":
            self._next = "length"
        elif token == "(" and self._next == "subtree":
            self._begin_child_of(self._node)
        elif token in (",", ")") and self._node != 1:
            if self._node not in tree.lengths:
                raise ValueError(f"the branch to {tree.names[self._node][:50]!r} has no length")
            self._node, self._next = tree.parents[self._node], "name"
            if token == ",":
                self._begin_child_of(self._node)
        else:
            raise ValueError(f"unexpected {token[:50]!r}")

    def finish(self) -> Tree:
        if self._node != 1 or self._next in ("subtree", "length"):
            raise ValueError("unexpected ';'" if self._node == 1 else "a bracket is not closed")
        return self._tree

    def _begin_child_of(self, parent: Node) -> None:
        self._node, self._next = len(self._tree.names), "subtree"
        self._tree.names[self._node], self._tree.parents[self._node] = "", parent


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"the branch length {text[:50]!r} is not a number") from None


def _read_edges(table: Table) -> list[Tree]:
    columns = read_columns(table, (*_EDGE_COLUMNS, "child_observed"))
    texts = (
        [(cell or b"").decode(errors="backslashreplace").strip() for cell in column.cast("binary").to_pylist()]
        for column in columns.values()
    )
    trees: dict[str, Tree] = {}
    for row, (tree_id, parent, child, length, *flag) in enumerate(zip(*texts, strict=True), 1):
        place = f"{table.name}, row {row}"
        if not (tree_id and parent and child):
            raise DataError(f"{place}: tree_id, parent or child is empty")
        if flag and flag[0].lower() not in _FLAGS:
            raise DataError(f"{place}: child_observed is {flag[0][:50]!r}, not T or F")
        try:
            mutations = float(length)
        except ValueError:
            raise DataError(f"{place}: mutations is {length[:50]!r}, not a number such as 3 or 0.01") from None
        tree = trees.setdefault(tree_id, Tree(f"{table.name}, tree {tree_id[:50]!r}"))
        if child in tree.parents:
            raise DataError(f"{place}: {child[:50]!r} already has a parent in tree {tree_id[:50]!r}")
        tree.names |= {parent: parent, child: child}
        tree.parents[child], tree.lengths[child] = parent, mutations
        if flag:
            tree.observed[child] = _FLAGS[flag[0].lower()]
    if not trees:
        raise DataError(f"{table.name}: there are no rows")
    return list(trees.values())
