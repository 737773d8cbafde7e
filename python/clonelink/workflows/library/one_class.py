"""The distance matrix and the tree of one class, in SciPy's formats."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clonelink.arrays import Floats, first_of_each
from clonelink.clones.options import LinkageOption
from clonelink.clones.space import JunctionSpace
from clonelink.errors import DataError
from clonelink.repertoire.notes import NAMES
from clonelink.repertoire.options import ANY_NUMBER, RowOptions
from clonelink.resources import memory_bytes
from clonelink.workflows.distances import read_space
from clonelink.workflows.library.frames import inputs_of


def class_distances(junctions: pd.DataFrame | Sequence[str], options: dict[str, Any], threads: int | None) -> Floats:
    space = _one_class(junctions, options, threads)
    _check(space, len(space.chains.members))
    return space.junctions.distances(space.junctions.items, space.metric, space.threads)


def class_dendrogram(junctions: pd.DataFrame | Sequence[str], options: dict[str, Any], threads: int | None) -> Floats:
    space, linkage = _one_class(junctions, options, threads), LinkageOption.pick(options).linkage
    _check(space, space.junctions.count)
    items = space.junctions.items
    firsts = first_of_each(items).tolist()  # items are numbered by first appearance too
    copies = [(firsts[item], row, 0.0) for row, item in enumerate(items) if firsts[item] != row]
    steps = space.junctions.tree(space.metric, linkage, space.threads).reshape(-1, 3)
    merges = [(firsts[int(kept)], firsts[int(joined)], height) for kept, joined, height in steps.tolist()]
    nodes, sizes, tree = list(range(len(items))), [1] * len(items), []
    for kept, joined, height in (*copies, *merges):
        sizes[kept] += sizes[joined]
        tree.append((*sorted((nodes[kept], nodes[joined])), height, sizes[kept]))
        nodes[kept] = len(items) + len(tree) - 1
    return np.array(tree, float).reshape(-1, 4)


def _check(space: JunctionSpace, count: int) -> None:
    notes, lengths = space.chains.notes, space.chains.lengths
    for row in np.flatnonzero(notes):
        raise DataError(f"junction {row + 1} cannot be compared: {NAMES[notes[row]]}")
    if space.classes.any():
        raise DataError(f"the junctions of a class have one length, not {lengths.min()} to {lengths.max()}")
    if (needed := 4 * count**2) > memory_bytes() // 2:
        raise DataError(f"the distances of {count:,} junctions need {needed / 1e9:.1f} GB, over half of the memory")


def _one_class(junctions: pd.DataFrame | Sequence[str], options: dict[str, Any], threads: int | None) -> JunctionSpace:
    column = RowOptions.pick(options).sequence_column
    sequences = junctions[column] if isinstance(junctions, pd.DataFrame) else junctions
    frame = pd.DataFrame({column: list(sequences), "v_call": "any", "j_call": "any"})
    return read_space(inputs_of(frame, None, threads), {"max_ambiguous": ANY_NUMBER, **options})
