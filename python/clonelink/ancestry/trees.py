"""One clone's tree as plain values, for its FASTA file and its figures."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from clonelink.ancestry.build import Batch, Builder
from clonelink.arrays import Mask, Places


@dataclass(frozen=True)
class Tree:
    """The lists follow the nodes, each of which comes after its parent."""

    clone: int
    label: str  # the clone's id, in letters that suit a file's name
    batch: Batch
    span: slice  # of its nodes in the batch
    chains: slice  # the same for its chains

    def column(self, name: str) -> list[Any]:
        """One of the columns of the table of nodes."""
        return list(self.batch.nodes[name][self.span].to_pylist())

    @property
    def parents(self) -> Places:
        return self.batch.parents[self.span]

    def alignments(self) -> list[list[str]]:
        """The nodes' sequences, for the heavy chain and, if it shares the tree, the light one."""
        columns = (name for name in ("sequence_alignment", "sequence_alignment_light") if name in self.batch.nodes)
        return [sequences for sequences in map(self.column, columns) if sequences[0]]

    def sampled(self) -> tuple[Places, Places]:
        """Its descendants, and the node of each."""
        nodes = self.batch.sampled_nodes
        inside = (self.span.start <= nodes) & (nodes < self.span.stop)
        return self.batch.sampled[inside], nodes[inside] - self.span.start

    def lineages(self) -> list[dict[str, Any]]:
        """Its rows in the table of lineages."""
        return list(pa.table({name: column[self.chains] for name, column in self.batch.lineages.items()}).to_pylist())

    def as_fasta(self) -> str:
        """Every node, with a cell's light chain after its heavy chain."""
        records = zip(self.column("node"), *self.alignments(), strict=True)
        return "".join([f">{name}\n{''.join(chains)}\n" for name, *chains in records])


def trees_of(builder: Builder, batch: Batch, wanted: Mask) -> Iterator[Tree]:
    """Those of the batch's trees whose clones are wanted."""
    for place in np.flatnonzero(wanted[batch.trees]).tolist():
        clone, span = int(batch.trees[place]), slice(*batch.first_nodes[place : place + 2].tolist())
        chains = slice(*(builder.plan.first_chains[clone : clone + 2] - batch.first_chain).tolist())
        yield Tree(clone, builder.labels[clone], batch, span, chains)
