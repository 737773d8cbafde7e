"""Lineage trees from Newick text or from a table of branches."""

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from clonelink.errors import DataError
from clonelink.simulation.trees import Branch, Tree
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
        return list(parse_newick(text, file.name))
    if text[:6].upper() == "#NEXUS":
        raise DataError(f"{file.name}: this is a NEXUS file; save the trees as Newick")
    return _read_edges(DelimitedTable(file, needing(_EDGE_COLUMNS)))


def parse_newick(text: str, file_name: str) -> Iterator[Tree]:
    """Node 0 of each tree is the naive root above the outermost brackets. No recursion, so any depth is fine."""
    reader, number = _NewickTree(), 1
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "skipped":
            continue
        try:
            if token[0] == ";":
                yield reader.finish(f"{file_name}, tree {number}")
                reader, number = _NewickTree(), number + 1
            else:
                reader.take(token[0], is_text=token.lastgroup is not None)
        except _NewickError as error:
            line = text.count("\n", 0, token.start()) + 1
            raise DataError(f"{file_name}, line {line}, tree {number}: {error}") from error
    if reader.started:
        raise DataError(f"{file_name}, tree {number}: the tree is cut off, or lacks its final ;")


class _NewickError(Exception):
    pass


class _NewickTree:
    def __init__(self) -> None:
        self.started = False
        self._names = ["", ""]
        self._parents = [-1, 0]
        self._lengths: dict[int, float] = {}
        self._node = 1
        self._next = "subtree"  # then "name", "colon", "length" and "end", of which any but "length" may be skipped

    def take(self, token: str, *, is_text: bool) -> None:
        self.started = True
        if self._next == "length":
            self._lengths[self._node], self._next = _number(token), "end"
        elif is_text and self._next != "end":  # tools do write names with unquoted spaces
            self._names[self._node] += " " * (self._next == "colon") + token.strip("'")
            self._next = "colon"
        elif token == ":" and self._next != "end":
            self._next = "length"
        elif token == "(" and self._next == "subtree":
            self._begin_child_of(self._node)
        elif token in (",", ")") and self._node != 1:
            if self._node not in self._lengths:
                raise _NewickError(f"the branch to {self._names[self._node][:50]!r} has no length")
            self._node, self._next = self._parents[self._node], "name"
            if token == ",":
                self._begin_child_of(self._node)
        else:
            raise _NewickError(f"unexpected {token[:50]!r}")

    def finish(self, place: str) -> Tree:
        if not self.started or self._node != 1 or self._next == "length":
            raise _NewickError("unexpected ';'" if self._node == 1 else "a bracket is not closed")
        nodes = range(1, len(self._names))
        return Tree(place, self._names, [Branch(self._parents[n], n, self._lengths.get(n, 0)) for n in nodes])

    def _begin_child_of(self, parent: int) -> None:
        self._node, self._next = len(self._names), "subtree"
        self._names.append("")
        self._parents.append(parent)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise _NewickError(f"the branch length {text[:50]!r} is not a number") from None


def _read_edges(table: Table) -> list[Tree]:
    columns = read_columns(table, (*_EDGE_COLUMNS, "child_observed"))
    texts = (
        [(cell or b"").decode(errors="backslashreplace").strip() for cell in column.cast("binary").to_pylist()]
        for column in columns.values()
    )
    trees: dict[str, _EdgeTree] = {}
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
        tree = trees.setdefault(tree_id, _EdgeTree())
        if not tree.add(parent, child, mutations, observed=not flag or _FLAGS[flag[0].lower()]):
            raise DataError(f"{place}: {child[:50]!r} already has a parent in tree {tree_id[:50]!r}")
    if not trees:
        raise DataError(f"{table.name}: there are no rows")
    flagged = "child_observed" in columns
    return [tree.finish(f"{table.name}, tree {name[:50]!r}", flagged=flagged) for name, tree in trees.items()]


class _EdgeTree:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._branches: list[Branch] = []
        self._observed: dict[int, bool] = {}

    def add(self, parent: str, child: str, length: float, *, observed: bool) -> bool:
        """False if the child has a parent already."""
        above, below = (self._numbers.setdefault(name, len(self._numbers)) for name in (parent, child))
        if below in self._observed:
            return False
        self._branches.append(Branch(above, below, length))
        self._observed[below] = observed
        return True

    def finish(self, place: str, *, flagged: bool) -> Tree:
        observed = [self._observed.get(node, False) for node in self._numbers.values()]
        return Tree(place, list(self._numbers), self._branches, observed if flagged else None)
