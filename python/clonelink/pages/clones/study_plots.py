"""The plots of what clones hold. Each draws counts, never rows, so that its cost does not grow with the input."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clonelink.arrays import Places
from clonelink.describe.abundance import Census
from clonelink.describe.overlap import Overlap
from clonelink.describe.study import Study
from clonelink.pages.clones.groups import Panel
from clonelink.pages.clones.plots import HALF, WHOLE, WIDE, count_ticks, fixed_axes, fixed_panels, notice, plain_ticks
from clonelink.pages.figures import COLOURS, plot_style, short_label

_LINE_COLOURS = tuple(colour for colour in COLOURS if colour != "#F0E442")  # a thin yellow line is lost on white
_LINE_STYLES = ("-", "--", ":")
_ORDER_NAMES = ("Clones (q = 0)", "Common clones (q = 1)", "Dominant clones (q = 2)")
_LETTER_INCHES, _LEGEND_LETTERS = 0.075, 20


def members_of(census: Census) -> str:
    """What a clone's size counts."""
    return "cells and bulk sequences" if census.has_cells_and_bulk else "cells" if census.in_cell.all() else "sequences"


@plot_style()
def plot_clone_sizes(census: Census) -> Figure:
    clones = np.bincount(census.sizes)
    sizes = np.flatnonzero(clones)
    figure, axes = fixed_axes(HALF, f"{members_of(census).capitalize()} in the clone", "Clones")
    axes.plot(sizes, clones[sizes], "o", markersize=4)
    _log_axes(axes, sizes[-1], (0.7, max(clones.max() * 1.5, 12)), WHOLE)
    return figure


@plot_style()
def plot_rank_abundance(study: Study, panels: Sequence[Panel]) -> Figure:
    """All panels have the same axes, and each of a panel's curves has a colour and dash of its own."""
    breakdown, shown = study.breakdown, np.concatenate([panel.places for panel in panels])
    frequencies = breakdown.frequencies[np.isin(breakdown.places, shown)]
    least = min(frequencies.min(), 0.05)
    limits = (least / 1.5, max(frequencies.max() * 1.5, least * 4))
    names = [short_label(name, _LEGEND_LETTERS) for panel in panels if len(panel.names) > 1 for name in panel.names]
    legend = 0.5 + 0.8 * _LETTER_INCHES * max(map(len, names)) if names else 0
    width, height = HALF[0] + 0.6 * legend, HALF[1]
    box = (0.95 / width, 0.55 / height, 1 - (1.1 + legend) / width, 1 - 0.85 / height)
    figure, grid = fixed_panels((width, height), box, len(panels))
    for axes, panel in zip(grid, panels, strict=True):
        axes.set(xlabel="Rank of the clone", ylabel="Frequency")
        axes.set_title(short_label(panel.subject), size=10, weight="bold", y=1)
        _draw_curves(axes, study, panel)
        _log_axes(axes, breakdown.richness[shown].max(), limits, _percent)
    return figure


def _draw_curves(axes: Axes, study: Study, panel: Panel) -> None:
    breakdown, curves = study.breakdown, []
    for at, place in enumerate(panel.places):
        shares, repeats = np.unique(breakdown.frequencies[breakdown.places == place], return_counts=True)
        lasts = np.cumsum(repeats[::-1])
        ranks = np.column_stack([lasts - repeats[::-1] + 1, lasts]).ravel()
        style, colour = divmod(at, len(_LINE_COLOURS))
        look = {"color": _LINE_COLOURS[colour], "linestyle": _LINE_STYLES[style]}
        curves += axes.plot(ranks, np.repeat(shares[::-1], 2), linewidth=1.2, marker=".", markevery=[0], **look)  # type: ignore[arg-type]
    if len(curves) > 1:
        names = [short_label(name, _LEGEND_LETTERS) for name in panel.names]
        axes.legend(
            curves, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=7.5, labelspacing=0.15, borderaxespad=0
        )


@plot_style()
def plot_diversity(study: Study, places: Places) -> Figure:
    """A dot and its interval for each group that has a rarefied diversity, in its subject's colour."""
    rarefied, groups = study.rarefied, study.breakdown.groups
    places = places[~np.isnan(rarefied.hill[places, 0])]
    if len(places) == 0:
        return notice("No sample is as deep as --depth.")
    labels = [short_label(study.breakdown.labels[place].removesuffix("/all"), 34) for place in places]
    subjects = list(dict.fromkeys(groups[place].subject for place in places))
    colours = [_LINE_COLOURS[subjects.index(groups[place].subject) % len(_LINE_COLOURS)] for place in places]
    lines, width, height = np.arange(len(places)), WIDE[0], 0.75 + 0.2 * len(places)
    margin = 0.3 + _LETTER_INCHES * max(map(len, labels))
    step = (width - margin) / len(_ORDER_NAMES)
    figure = Figure((width, height), layout="none")  # type: ignore[arg-type]
    for order, name in enumerate(_ORDER_NAMES):
        box = ((margin + order * step) / width, 0.55 / height, (step - 0.35) / width, 1 - 0.65 / height)
        axes = figure.add_axes(box, xlabel=name, ylim=(len(places) - 0.5, -0.5), yticks=[])
        right = 1.05 * rarefied.upper[places, order].max()
        axes.hlines(lines, 0, right, color="#e6eaf0", zorder=0)
        axes.hlines(lines, rarefied.lower[places, order], rarefied.upper[places, order], colors=colours)
        axes.scatter(rarefied.hill[places, order], lines, s=14, c=colours, zorder=3)
        axes.set_xlim(0, right)
        count_ticks(axes.xaxis, 3)
    first = figure.axes[0]
    for line, label in enumerate(labels):  # as plain text, which Matplotlib makes much faster than ticks
        first.text(-0.03, line, label, transform=first.get_yaxis_transform(), ha="right", va="center", size=9)
    return figure


@plot_style()
def plot_sharing(panels: Sequence[tuple[Panel, Overlap]]) -> Figure:
    """The page's tables of shared clones, as one picture."""
    if not panels:
        return notice("No subject has two samples, so there are none to share a clone.")
    side = max(len(panel.names) for panel, _ in panels)
    margin = 0.4 + _LETTER_INCHES * max(len(short_label(name)) for panel, _ in panels for name in panel.names)
    width, height = margin + 0.2 + 0.5 * side, 0.7 * margin + 0.7 + 0.25 * side
    box = (margin / width, (0.7 * margin + 0.2) / height, 0.5 * side / width, 0.25 * side / height)
    figure, grid = fixed_panels((width, height), box, len(panels))
    for axes, (panel, overlap) in zip(grid, panels, strict=True):
        _draw_sharing(axes, panel, overlap)
    return figure


def _draw_sharing(axes: Axes, panel: Panel, overlap: Overlap) -> None:
    names, size = [short_label(name) for name in panel.names], len(panel.names)
    below = np.tri(size, k=-1, dtype=bool)
    most = max(overlap.shared[below].max(), 1)
    shades = np.ma.masked_where(~below, overlap.shared)
    axes.pcolormesh(shades, cmap="Blues", vmin=-0.05 * most, vmax=2 * most, edgecolors="white", linewidth=0.5)
    for row, column in zip(*np.tril_indices(size), strict=True):
        axes.text(column + 0.5, row + 0.5, WHOLE(overlap.shared[row, column]), ha="center", va="center", size=8)
    axes.set_xticks(np.arange(size) + 0.5, names, rotation=40, ha="right", rotation_mode="anchor", size=9)
    axes.set_yticks(np.arange(size) + 0.5, names, size=9)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    axes.set_title(": ".join(filter(None, (short_label(panel.subject), "Clones in common"))), size=10, y=1)


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 8, trim='-')}%"


def _log_axes(axes: Axes, right: float, y_limits: tuple[float, float], y_text: Callable[[float], str]) -> None:
    axes.set(xscale="log", yscale="log", ylim=y_limits, xlim=(0.8, max(right * 1.3, 12)))
    plain_ticks(axes.xaxis, WHOLE)
    plain_ticks(axes.yaxis, y_text)
