"""The HTML reports of `iterate`, `pam` and `consensus`."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from pathlib import PurePath
from typing import Any

import pandas as pd

from clonelink.errors import OptionError
from clonelink.expression.agreement import Labels, agreement
from clonelink.expression.embedding import embed
from clonelink.expression.iterate import IterateResult
from clonelink.expression.pam import PamResult
from clonelink.expression.result import Result, in_natural_order
from clonelink.pages.expression import figures
from clonelink.pages.expression.iterate import iterate_values
from clonelink.pages.expression.maps import maps
from clonelink.pages.figures import plot_style
from clonelink.pages.page import render_page

_MOST_MAPS = 6
_MOST_CONSENSUS_PANELS = 9


def expression_page(result: Result, labels: Labels | Mapping[str, Labels] | pd.DataFrame | None = None) -> str:
    """A self-contained page about `result`.

    `labels` has a known label, or None, for each sample; or it is a mapping or DataFrame with several such columns.
    """
    known = _as_columns(labels, len(result.matrix.samples))
    embedding = embed(result.matrix, result.settings, result.mapped_features())
    partitions = result.partitions()
    with plot_style():
        if isinstance(result, IterateResult):
            own = iterate_values(result, embedding, known)
        else:
            own = _pam_values(result) if isinstance(result, PamResult) else _consensus_values(result)
            by_k = figures.spread([name for name in partitions if name != "cluster"], _MOST_MAPS)
            own["maps"] = maps(embedding.points, {f"k = {name[1:]}": embedding.of(partitions[name]) for name in by_k})
        indices = agreement(partitions, known).groupby(["partition", "clusters"], sort=False).adjusted_rand_index
        clusters = partitions.get("cluster")
        return render_page(
            f"expression_{result.command}.html",
            source=PurePath(result.measured.source).name,  # a page is passed on, and the folders are private
            summary=result.summary(),
            embedding=embedding,
            label_names=list(known),
            labels_map=known and maps(embedding.points, {name: embedding.of(each) for name, each in known.items()}),
            agreement=[(*partition, values.tolist()) for partition, values in indices],
            contents=clusters and _contents(clusters, known),
            **own,
        )


def _as_columns(labels: Any, count: int) -> dict[str, Labels]:
    given = {} if labels is None else labels if isinstance(labels, Mapping | pd.DataFrame) else {"Your labels": labels}
    columns: dict[str, Labels] = {}
    for name, values in given.items():
        if len(values) != count:
            raise OptionError(f"there are {count:,} samples, but {len(values):,} labels")
        columns[str(name)] = [None if pd.isna(label) else label for label in values]
    return columns


def _pam_values(result: PamResult) -> dict[str, Any]:
    best, widths = result.by_k[result.k], result.silhouettes[result.k]
    clusters = {str(cluster + 1): widths[best.labels == cluster] for cluster in range(result.k)}
    curves = {
        "Mean silhouette": {k: float(widths.mean()) for k, widths in result.silhouettes.items()},
        "Mean distance to the medoid": {k: found.objective for k, found in result.by_k.items()},
    }
    return {
        "curves": figures.by_k(curves),
        "silhouettes": figures.silhouette_bars({f"k = {result.k}": clusters}),
        "clusters": list(zip(clusters.items(), (result.matrix.samples[row] for row in best.medoids), strict=True)),
    }


def _consensus_values(result: Any) -> dict[str, Any]:
    ks, areas = figures.spread(list(result.by_k), _MOST_CONSENSUS_PANELS), result.table("areas")
    ambiguous = {k: found.ambiguous_share for k, found in result.by_k.items()}
    curves = {
        "Share of ambiguous pairs": ambiguous,
        "Area under the CDF": dict(zip(areas["k"], areas["area"], strict=True)),
        "Delta area": dict(zip(areas["k"], areas["delta_area"], strict=True)),
        "Mean cluster consensus": result.mean_cluster_consensus(),
    }
    return {
        "heatmaps": figures.consensus_heatmaps(result, ks),
        "ambiguous": ambiguous,
        "cdfs": figures.consensus_cdfs(result, ks),
        "curves": figures.by_k(curves),
    }


def _contents(clusters: Labels, labels: Mapping[str, Labels]) -> dict[str, list[list[tuple[Hashable, int]]]]:
    """For each cluster and each set of labels, how many of its samples have each label."""
    counts: dict[tuple[str, str], Counter[Hashable]] = defaultdict(Counter)
    for name, known in labels.items():
        for cluster, label in zip(clusters, known, strict=True):
            counts[str(cluster), name]["no label" if label is None else label] += 1
    names = in_natural_order(set(map(str, clusters)))
    return {cluster: [counts[cluster, name].most_common() for name in labels] for cluster in names}
