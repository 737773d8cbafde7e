"""The plots of the expression reports. Each function returns a data URL."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clonelink.arrays import Floats
from clonelink.expression.consensus import ConsensusResult
from clonelink.pages.figures import COLOURS, figure_url, short_label

_Item = TypeVar("_Item")
_MOST_NAMED = 30
_HEATMAP_SIDE = 400
HUES = COLOURS[:7]  # without black


def spread(items: list[_Item], most: int) -> list[_Item]:
    """At most that many, evenly spaced, with the first and the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(len(items), most))]


def marker_heatmap(means: Floats, features: Sequence[str], inside: Mapping[str, Sequence[str]]) -> str:
    """`means` is features by clusters, and `inside` names those clusters under their major clusters."""
    clusters = [name for names in inside.values() for name in names]
    figure = Figure(figsize=(min(3.5 + 0.35 * len(clusters), 10.4), 1.7 + 0.15 * len(features)))
    plot = figure.subplots()
    above_least = means - means.min(axis=1, keepdims=True)
    shares = above_least / np.maximum(above_least.max(axis=1, keepdims=True), 1e-300)
    image = plot.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    plot.set_yticks(range(len(features)), [short_label(name) for name in features], fontsize=8)
    plot.set_xticks(range(len(clusters)), clusters, fontsize=8, rotation=90)
    edges = np.cumsum([0, *map(len, inside.values())]) - 0.5
    plot.vlines(edges[1:-1], -0.5, len(features) - 0.5, color="black", linewidth=0.7)
    plot.secondary_xaxis("top").set_xticks((edges[:-1] + edges[1:]) / 2, list(inside), fontsize=8, rotation=90)
    scale = figure.colorbar(image, shrink=min(12 / len(features), 1), aspect=12, label="Mean in the cluster")
    scale.set_ticks([0, 1], labels=["lowest", "highest"], fontsize=8)
    return figure_url(figure)


def silhouette_bars(panels: Mapping[str, Mapping[str, Floats]]) -> str:
    """For each panel, each cluster's silhouette widths from the widest down."""
    figure, axes = grid(len(panels), height=2.2)
    for plot, (title, clusters) in zip(axes, panels.items(), strict=True):
        edges = np.cumsum([0, *map(len, clusters.values())])
        for place, (widths, hue) in enumerate(zip(clusters.values(), cycle(HUES))):
            steps = min(len(widths), 200)
            heights = np.quantile(widths, np.linspace(1, 0, steps))
            plot.stairs(heights, np.linspace(edges[place], edges[place + 1], steps + 1), fill=True, color=hue)
        if len(clusters) <= _MOST_NAMED:
            names = ["." + name.rpartition(".")[2] if "." in name else name for name in clusters]
            plot.set_xticks((edges[:-1] + edges[1:]) / 2, names, fontsize=8)
        plot.set_title(title, fontsize=10)
        plot.set_ylabel("Silhouette")
    return figure_url(figure)


def by_k(curves: Mapping[str, Mapping[int, float]]) -> str:
    """One panel for each measure, against the number of clusters."""
    figure, axes = grid(len(curves), height=2.5, columns=max(len(curves), 3))
    for plot, (measure, values) in zip(axes, curves.items(), strict=True):
        plot.plot(list(values), list(values.values()), marker="o", markersize=4)
        plot.set(xlabel="Clusters, k", ylabel=measure)
        plot.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure_url(figure)


def consensus_cdfs(result: ConsensusResult, ks: Iterable[int]) -> str:
    figure = Figure(figsize=(6.4, 3))
    plot = figure.subplots()
    for place, k in enumerate(ks):
        style = "-" if place < len(COLOURS) else "--"
        plot.plot(np.arange(0.005, 1, 0.01), result.by_k[k].cdf, style, label=f"k = {k}")
    plot.set(xlabel="Consensus", ylabel="Share of pairs at or below", ylim=(0, 1))
    figure.legend(loc="outside right center", fontsize=8)
    return figure_url(figure)


def consensus_heatmaps(result: ConsensusResult, ks: Sequence[int]) -> str:
    figure, axes = grid(len(ks), height=3.2)
    hues = ListedColormap(HUES)
    for plot, k in zip(axes, ks, strict=True):
        order = result.by_k[k].leaf_order
        order = order[:: -(-len(order) // _HEATMAP_SIDE)]
        shares = result.consensus_matrix(k)[np.ix_(order, order)]
        plot.imshow(shares, cmap="Blues", vmin=0, vmax=1, extent=(0, 1, 0, 1))
        strip = result.by_k[k].classes[order][None] % len(HUES)
        plot.imshow(strip, hues, vmin=0, vmax=len(HUES), extent=(0, 1, 1.01, 1.05), interpolation="nearest")
        plot.set(xlim=(0, 1), ylim=(0, 1.05), xticks=[], yticks=[])
        plot.set_title(f"k = {k}", fontsize=10)
    return figure_url(figure, "png")


def grid(count: int, height: float, columns: int = 3, width: float = 9.9) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(width, height * rows))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
