"""The method of Gupta et al. 2017: hierarchical clustering of each class, cut at one threshold.

Single linkage needs no tree: its clusters are the connected groups of junctions within the threshold. Average and
complete linkage cannot join what single linkage leaves apart, so they build their trees inside its clusters only.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.arrays import Groups
from clonelink.clones.method import Clusters, Method
from clonelink.clones.options import COST_TABLES, HierarchicalOptions
from clonelink.clones.pair_progress import pair_progress
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.rules import Threshold, choose_threshold
from clonelink.errors import DataError
from clonelink.progress import step
from clonelink.repertoire.options import ChainOptions
from clonelink.resources import memory_bytes
from clonelink.tables.documents import as_stored, from_stored


class Hierarchical(HierarchicalOptions, Method[Threshold]):
    name = "hierarchical"

    def group(self, space: JunctionSpace) -> Clusters[Threshold]:
        is_automatic = self.threshold == "auto"
        with pair_progress(space.junctions):
            threshold = (
                choose_threshold(space, space.nearest, self) if is_automatic else Threshold(float(self.threshold))
            )
            clusters = cluster_hierarchically(space, threshold, self.linkage)
        return Clusters(clusters, threshold, message=threshold.describe() * is_automatic, standard=lambda: threshold)

    def store(self, basis: Threshold) -> dict[str, Any]:
        """A density's curve is not kept."""
        mixture = {"mixture": as_stored(basis.mixture)} if basis.mixture else {}
        return {"threshold": float(basis), "threshold_source": basis.source, **mixture}

    def restore(self, summary: Mapping[str, Any]) -> Threshold:
        mixture = None
        if "mixture" in summary:
            from clonelink.clones.threshold.mixture import Mixture  # noqa: PLC0415 (SciPy is slow to import)

            mixture = from_stored(Mixture, summary["mixture"])
        return Threshold(from_stored(float, summary["threshold"]), summary["threshold_source"], mixture=mixture)

    def conflicts_with(self, chains: ChainOptions) -> Iterator[str]:
        yield from super().conflicts_with(chains)
        is_a_share = self.normalize == "length" and not self.is_weighted
        if is_a_share and self.threshold != "auto" and float(self.threshold) >= 1:
            yield (
                f"--threshold {self.threshold} would join every class whole: it is a share of the length, such as "
                "0.1; for a number of mismatches add --normalize none"
            )

    def describe(self, chains: ChainOptions, basis: Threshold) -> str:
        distance = f"{self.letters(chains)} Hamming distance"
        if self.is_weighted:
            table = f"the {self.distance} model" if self.distance in COST_TABLES else Path(self.distance).name
            direction = "the mean" if self.symmetry == "avg" else "the lower"
            distance = f"substitution costs from {table} ({direction} of the two directions)"
        divisor = {"length": ", divided by length", "mutations": ", divided by the number of mismatches", "none": ""}
        return (
            f"Within each partition, {chains.compared}s were clustered by {self.linkage} linkage on "
            f"{distance}{divisor[self.normalize]}, and the tree was cut at {basis:g} "
            f"(Gupta et al. 2017, J Immunol 198:2489). {basis.methods_sentence(self)}"
        ).strip()


@step("Cluster")
def cluster_hierarchically(space: JunctionSpace, threshold: float, linkage: str = "single") -> Groups:
    """A cluster number for each member."""
    junctions, clusters = space.junctions, space.link(threshold)
    if linkage != "single":
        memory = memory_bytes() // 2
        if space.metric.needs_matrix(linkage):
            _check_size(space, clusters, linkage, memory)
        clusters = junctions.split(clusters, space.metric, linkage, threshold, memory, space.threads)
    return clusters[junctions.items]


def _check_size(space: JunctionSpace, clusters: Groups, linkage: str, memory: int) -> None:
    sizes = np.bincount(clusters, minlength=1)
    size = int(sizes.max())
    needed = 4 * size * (size - 1)  # eight bytes for each pair
    if needed > memory:
        chains = space.chains
        row = chains.members[np.argmax(clusters[space.junctions.items] == sizes.argmax())]
        genes = " ".join(",".join(calls.sets[calls.codes[row]]) for calls in (chains.v, chains.j))
        raise DataError(
            f"{chains.repertoire.name}: {linkage} linkage needs {needed / 1e9:.1f} GB for {size:,} "
            f"linked junctions of {genes}, length {chains.lengths[row]} (from row {row + 1}), and may use "
            f"{memory / 1e9:.1f} GB; lower the threshold or use single linkage"
        )
