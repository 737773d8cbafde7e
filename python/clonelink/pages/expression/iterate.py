"""What the report of `iterate` has beyond the others: the major clusters, markers, the tree, and rival methods."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from clonelink.expression.agreement import Labels, adjusted_rand
from clonelink.expression.consensus import run_consensus
from clonelink.expression.dataset import Dataset
from clonelink.expression.embedding import Embedding
from clonelink.expression.group import ROOT
from clonelink.expression.iterate import IterateResult
from clonelink.expression.markers import Marker
from clonelink.expression.options import ConsensusOptions, PamOptions
from clonelink.expression.pam import run_pam
from clonelink.expression.result import in_natural_order
from clonelink.expression.values.arrays import moments_by_cluster
from clonelink.pages.expression import figures
from clonelink.pages.expression.maps import maps

_MOST_PANELS = 4
_MOST_SPLITS = 12
_MOST_CONSENSUS_K = 20
_MOST_HEATMAP_CLUSTERS = 50
_HEATMAP_MARKERS = 60  # shared out among the clusters


def iterate_values(result: IterateResult, embedding: Embedding, labels: Mapping[str, Labels]) -> dict[str, Any]:
    shown = {name: embedding.of(clusters) for name, clusters in result.partitions().items()}
    depths = figures.spread(sorted({1, *(split.iteration for split in result.splits if split.k)}), _MOST_PANELS)
    made = [split for split in result.splits if split.children and split.sample_scores is not None]
    silhouettes = {
        f"Split of {split.cluster}": {
            name: np.asarray(split.sample_scores)[np.searchsorted(split.samples, rows)]
            for name, rows in split.children.items()
        }
        for split in made[:_MOST_SPLITS]
    }
    inside = {
        major: in_natural_order(name for name, own in result.major_of.items() if own == major)
        for major in result.major_clusters
    }
    markers = defaultdict(list)
    for marker in [*result.markers, *result.major_markers]:
        markers[marker.cluster].append(marker)
    final = {"Major clusters": shown["major_cluster"], "Clusters": shown["cluster"]}
    iterations = {f"Iteration {depth}": shown[f"iteration_{depth}"] for depth in depths}
    return {
        "root": ROOT,
        "attempts": {split.cluster: split for split in result.splits},
        "major_of": result.major_of,
        "majors": {major: (len(rows), inside[major]) for major, rows in result.major_clusters.items()},
        "left_in": sum(bool(split.set_aside) for split in result.splits),
        "reasons": Counter(result.notes.values()).most_common(),
        "markers": markers,
        "heatmap": _heatmap(result, inside, markers),
        "silhouettes": silhouettes and figures.silhouette_bars(silhouettes),
        "hidden_splits": len(made) - len(silhouettes),
        "maps": maps(embedding.points, final),
        "iteration_maps": (len(depths) > 1 or result.notes) and maps(embedding.points, iterations),
        **_rivals(result, embedding, final, [len(result.history.clusters[depth - 1]) for depth in depths], labels),
    }


def _heatmap(result: IterateResult, inside: Mapping[str, list[str]], markers: Mapping[str, list[Marker]]) -> str | None:
    """Each major cluster's markers, then those that tell its clusters from their siblings."""
    largest = sorted(result.clusters, key=lambda name: -len(result.clusters[name]))[:_MOST_HEATMAP_CLUSTERS]
    inside = {major: kept for major, names in inside.items() if (kept := [name for name in names if name in largest])}
    owners = [owner for major, names in inside.items() for owner in [major, *(names if len(names) > 1 else [])]]
    each = _HEATMAP_MARKERS // len(owners)
    columns: list[int] = []
    for owner in owners:
        columns += [marker.column for marker in markers[owner] if marker.column not in columns][: np.clip(each, 1, 8)]
    if not columns:
        return None
    clusters = [result.clusters[name] for names in inside.values() for name in names]
    means, _ = moments_by_cluster(result.measured.values[:, columns], clusters)
    return figures.marker_heatmap(means.T, [result.measured.features[column] for column in columns], inside)


def _rivals(
    result: IterateResult,
    embedding: Embedding,
    final: Mapping[str, Labels],
    ks: list[int],
    labels: Mapping[str, Labels],
) -> dict[str, Any]:
    """Flat PAM and consensus clustering of the samples on the map: the vignette's second and third figures."""
    count, mapped, threads = len(embedding.rows), Dataset(embedding.matrix), result.settings.threads
    shared: dict[str, Any] = {"distance": result.settings.distance, "seed": result.settings.seed, "transform": "none"}
    ks = [k for k in dict.fromkeys(ks) if 1 < k < count]
    flat = {f"PAM, k = {k}": run_pam(mapped, PamOptions(k=k, **shared), threads).partitions()["cluster"] for k in ks}
    stable, curve = {}, None
    if count >= 5:
        options = ConsensusOptions(max_k=min(max([10, *ks]), _MOST_CONSENSUS_K), **shared)
        resampled = run_consensus(mapped, options, threads)
        means = resampled.mean_cluster_consensus()
        chosen = {max(means, key=means.__getitem__), *ks[-1:]} & means.keys()
        stable = {f"Consensus, k = {k}": resampled.partitions()[f"k{k}"] for k in sorted(chosen)}
        curve = figures.by_k({"Mean cluster consensus": means})
    return {
        "flat_maps": flat and maps(embedding.points, flat),
        "consensus_maps": stable and maps(embedding.points, stable),
        "consensus_curve": curve,
        "rivals": {
            method: [adjusted_rand(found, embedding.of(known)) for known in labels.values()]
            for method, found in {**final, **flat, **stable}.items()
        },
    }
