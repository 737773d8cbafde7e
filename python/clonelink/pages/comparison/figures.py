"""The counterparts of Figures 2 to 9 of Gupta et al. 2017."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from clonelink.evaluation.comparison import Comparison
from clonelink.evaluation.options import SHORT_JUNCTION
from clonelink.evaluation.trials import BASELINE
from clonelink.pages.figures import COLOURS, GREY, short_label

MAX_DATASETS = 12  # in a figure; the tables have them all
_LABELS = {"specificity": "Specificity", "sensitivity": "Sensitivity", "ppv": "PPV"}
_PERCENT = FuncFormatter(lambda share, _: f"{100 * share:.7g}%")
_WIDTH = 10.0
_BINS = np.arange(0, 0.62, 0.02) - 1e-6
_FEWEST_ROWS = 10  # for a point by junction length


def nearest_histograms(comparison: Comparison) -> Figure:
    distances = comparison.distances.query("neighbour == 'same subject' and replicate == 1")
    thresholds = _baseline(comparison.scores).query("replicate == 1")
    shown = list(thresholds.head(MAX_DATASETS).itertuples())
    figure, panels = _grid(len(shown), columns=min(len(shown), 3), height=2.5)
    for axes, row in zip(panels, shown, strict=True):
        _histogram(axes, distances[distances["dataset"] == row.dataset], color=COLOURS[0])
        axes.axvline(row.threshold, color="black", linestyle="--")  # type: ignore[arg-type]
        axes.set(
            title=f"{_short(row.dataset)}: {row.threshold:.3f}", xlabel="Distance to nearest", ylabel="Share of rows"
        )
    return figure


def method_scores(comparison: Comparison, methods: Sequence[str]) -> Figure:
    """A dot for each replicate and a dash for their mean."""
    figure, panels = _grid(3, columns=3, height=3.3)
    for axes, measure in zip(panels, _LABELS, strict=True):
        scores = _scored(comparison.scores, measure)
        names = list(scores["dataset"].unique()[:MAX_DATASETS])
        for place, (method, colour) in enumerate(zip(methods, cycle(COLOURS))):
            chosen = scores[(scores["method"] == method) & scores["dataset"].isin(names)]
            x = chosen["dataset"].map(names.index).astype(float) + 0.7 * ((place + 0.5) / len(methods) - 0.5)
            axes.plot(x, chosen[measure], ".", color=colour, alpha=0.45, markersize=5)
            means = chosen[measure].groupby(x).mean()
            axes.plot(means.index, means, "_", color=colour, markersize=10, markeredgewidth=2.5, label=method)
        axes.set_xticks(range(len(names)), map(_short, names), rotation=25, ha="right")
        axes.set_xlim(-0.6, max(len(names), 1) - 0.4)
        _as_shares(axes, measure)
    _legend(figure, panels[0])
    return figure


def scores_by_length(comparison: Comparison) -> Figure:
    figure, panels = _grid(3, columns=3, height=3.2)
    by_length = _baseline(comparison.scores_by_length).query(f"rows >= {_FEWEST_ROWS}")
    for axes, measure in zip(panels, _LABELS, strict=True):
        for name, colour, chosen in _each_dataset(_scored(by_length, measure), comparison):
            means = chosen.groupby("junction_length")[measure].mean()
            axes.plot(means.index, means, ".-", color=colour, linewidth=1, label=name)
        axes.axvline(SHORT_JUNCTION, color=GREY, linestyle=":")
        axes.set_xlabel("Junction length (nt)")
        _as_shares(axes, measure)
    _legend(figure, *panels)
    return figure


def distances_by_length(comparison: Comparison) -> Figure:
    """Of one data set: pooled subjects if possible."""
    distances = comparison.distances.query("replicate == 1")
    across = distances[distances["neighbour"] == "other subjects"].sort_values("has_truth", kind="stable")
    name = pd.concat([across, comparison.scores])["dataset"].iloc[0]
    distances = distances[distances["dataset"] == name]
    threshold = _baseline(comparison.scores).query("dataset == @name")["threshold"].iloc[0]
    lengths = _closest_lengths(distances, (24, 39, 51, 69, 81))
    figure, panels = _grid(max(len(lengths), 1), columns=5, height=2.8)
    for axes, length in zip(panels, lengths, strict=False):
        bins = (np.arange(0.6 * length + 1) + 0.5) / length
        for neighbour, colour in (("same subject", COLOURS[0]), ("other subjects", COLOURS[1])):
            chosen = distances[(distances["junction_length"] == length) & (distances["neighbour"] == neighbour)]
            if len(chosen):
                _histogram(axes, chosen, bins, color=colour, alpha=0.6, label=f"Nearest in {neighbour}")
        axes.axvline(threshold, color="black", linestyle="--")
        axes.set(title=f"{length} nt", xlabel="Distance")
    panels[0].set_ylabel("Share of rows")
    figure.supxlabel(_short(name), fontsize="medium")
    _legend(figure, *panels)
    return figure


def precision_recall(comparison: Comparison) -> Figure:
    swept = comparison.thresholds
    automatic = pd.concat([comparison.scores.assign(junction_length="all"), comparison.scores_by_length])
    lengths = ["all", *_closest_lengths(swept[swept["junction_length"] != "all"].dropna(), (24, 51, 81))]
    figure, panels = _grid(len(lengths), columns=4, height=3.1)
    for axes, length in zip(panels, lengths, strict=True):
        at_automatic = _baseline(automatic[automatic["junction_length"] == length])
        for name, colour, chosen in _each_dataset(swept[swept["junction_length"] == length], comparison):
            curve = chosen.groupby("threshold")[["sensitivity", "ppv"]].mean()
            axes.plot(curve["sensitivity"], curve["ppv"], ".-", color=colour, linewidth=1, markersize=4, label=name)
            point = at_automatic[at_automatic["dataset"] == chosen["dataset"].iloc[0]]
            axes.plot(point["sensitivity"].mean(), point["ppv"].mean(), "o", color=colour, markeredgecolor="black")
        _as_shares(axes, "ppv")
        axes.xaxis.set(major_formatter=_PERCENT, major_locator=MaxNLocator(3, steps=[1, 2, 5]))
        axes.set_xlim(_up_to_one(min(axes.dataLim.xmin, 0.99)))  # labels such as 99.9995% would overlap
        axes.set(title="All lengths" if length == "all" else f"{length} nt", xlabel="Sensitivity")
    _legend(figure, panels[0])
    return figure


def entropies(comparison: Comparison) -> Figure:
    figure, (axes,) = _grid(1, columns=1, height=3.4)
    for (junctions, among), line in comparison.entropy.groupby(["junctions", "among"]):
        axes.errorbar(
            line["position"],
            line["bits"],
            line["standard_error"],
            color=COLOURS[among == "within clones"],
            marker="^" if among == "within clones" else "s",
            markersize=4,
            linestyle="-" if str(junctions).startswith("under") else "--",
            label=f"{junctions}, {among}",
        )
    axes.set(xlabel="Position in the junction", ylabel="Entropy (bits)")
    _legend(figure, axes)
    return figure


def _grid(count: int, columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = -(-count // columns)
    figure = Figure(figsize=(_WIDTH, height * rows))
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def _baseline(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["method"] == BASELINE]


def _scored(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """As in the paper, specificity comes from pooled subjects where there are any."""
    pooled = table[~table["has_truth"]]
    return (pooled if measure == "specificity" and len(pooled) else table).dropna(subset=[measure])


def _each_dataset(table: pd.DataFrame, comparison: Comparison) -> list[tuple[str, str, pd.DataFrame]]:
    """A data set has one colour in all figures."""
    coloured = zip(comparison.scores["dataset"].unique()[:MAX_DATASETS], cycle(COLOURS))
    found = ((_short(name), colour, table[table["dataset"] == name]) for name, colour in coloured)
    return [entry for entry in found if len(entry[2])]


def _closest_lengths(table: pd.DataFrame, wanted: Sequence[int]) -> list[int]:
    present = sorted(set(table["junction_length"]))
    return sorted({min(present, key=lambda length: abs(length - target)) for target in wanted}) if present else []


def _histogram(axes: Axes, distances: pd.DataFrame, bins: Any = _BINS, **look: Any) -> None:
    counts = np.histogram(distances["distance"].astype(float), bins, weights=distances["rows"].astype(float))[0]
    axes.stairs(counts / max(distances["rows"].sum(), 1), bins, fill=True, **look)


def _as_shares(axes: Axes, measure: str) -> None:
    axes.set(ylim=_up_to_one(axes.dataLim.ymin), ylabel=_LABELS[measure])
    axes.yaxis.set(major_formatter=_PERCENT, major_locator=MaxNLocator(6, steps=[1, 2, 5]))


def _up_to_one(lowest: float) -> tuple[float, float]:
    span = 1 - float(np.clip(lowest, 0, 1 - 1e-5))
    return 1 - 1.08 * span, 1 + 0.05 * span


def _legend(figure: Figure, *panels: Axes) -> None:
    entries = {
        label: handle for axes in panels for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    if entries:
        figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=min(len(entries), 6))


def _short(name: object) -> str:
    return short_label(str(name).lstrip("_"), 24)  # Matplotlib hides a label that starts with _
