"""The plots of how clones were made. Each draws counts, never rows, so that its cost does not grow with the input."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from clonelink.arrays import Floats
from clonelink.clones.likelihood.constants import SCORE_EDGES
from clonelink.clones.likelihood.evidence import Evidence
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.rules import Threshold
from clonelink.pages.figures import COLOURS, GREY, plot_style

_BINS = 36
_FEWEST_ON_A_GRID = 5  # any two or three distances have a common divisor, which says nothing of a grid
WIDE, HALF = (9.0, 3.2), (4.5, 3.2)
WHOLE = "{:,.0f}".format


@plot_style()
def plot_distances(
    nearest: Floats,
    threshold: Threshold | None,
    space: JunctionSpace,
    other_subjects: tuple[Floats, float] | None = None,
) -> Figure:
    """`other_subjects` holds the distances to them, and the rows that each stands for."""
    nearest = nearest[nearest > 0]
    across, weight = other_subjects or (nearest[:0], 1)
    across = across[across > 0]
    if len(nearest) + len(across) == 0:
        return notice("No distances: no two different junctions share their genes and length.")
    edges = _bin_edges(np.concatenate([nearest, across]), threshold or 0)
    scale = len(nearest) * (edges[1] - edges[0])
    figure, axes = fixed_axes(WIDE, _distance_label(space), "Sequences")
    within = "Within subjects" if len(across) and not space.chains.options.pool_subjects else "Nearest junction"
    axes.stairs(np.histogram(nearest, edges)[0], edges, fill=True, color=COLOURS[5], label=within)
    if len(across):
        axes.stairs(weight * np.histogram(across, edges)[0], edges, color=COLOURS[1], lw=1.8, label="Across subjects")
    if threshold is not None:
        if density := threshold.density:
            axes.plot(density.grid, scale * density.heights, color=COLOURS[0], label="Density")
        if mixture := threshold.mixture:
            grid = np.linspace(nearest.min(), edges[-1], 300)
            for component, name, colour in ((mixture.related, "Related", 0), (mixture.unrelated, "Unrelated", 2)):
                heights = scale * np.exp(component.log_density(grid))
                axes.plot(grid, heights, color=COLOURS[colour], label=f"{name} ({component.family})")
        axes.axvline(threshold, color=COLOURS[3], linestyle="--", label=f"Threshold {threshold:g}")
    axes.set(xlim=(0, edges[-1]), ylim=(0, None))
    count_ticks(axes.yaxis, 5)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


@plot_style()
def plot_evidence(evidence: Evidence | None) -> Figure:
    if evidence is None or not any(evidence.score_counts):
        return notice("No pair of different sequences was close enough to be scored.")
    figure, axes = fixed_axes(WIDE, "Odds of the best link over the odds needed (log10)", "Sequences scored")
    counts, edges = np.array(evidence.score_counts), np.array(SCORE_EDGES)
    linked = edges[:-1] + edges[1:] > 0
    axes.stairs(counts * ~linked, edges, fill=True, color=GREY, label="Not linked")
    axes.stairs(counts * linked, edges, fill=True, color=COLOURS[5], label="Linked")
    axes.axvline(0, color=COLOURS[3], linestyle="--")
    axes.set(yscale="log", ylim=(0.7, max(counts.max() * 1.5, 12)))
    plain_ticks(axes.yaxis, WHOLE)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def fixed_panels(size: tuple[float, float], box: Sequence[float], count: int = 1) -> tuple[Figure, list[Axes]]:
    """Panels of this size in inches, two to a row. `box` has the axes' left, bottom, width and height as shares of it.

    The margins are given, since working them out would draw every panel three times.
    """
    (left, bottom, width, height), columns, rows = box, min(count, 2), math.ceil(count / 2)
    figure = Figure((size[0] * columns, size[1] * rows), layout="none")  # type: ignore[arg-type]
    for row, column in (divmod(at, columns) for at in range(count)):
        figure.add_axes(((column + left) / columns, (rows - 1 - row + bottom) / rows, width / columns, height / rows))
    return figure, figure.axes


def fixed_axes(size: tuple[float, float], x_label: str, y_label: str) -> tuple[Figure, Axes]:
    (width, height), right = size, 2.1 if size == WIDE else 0.2
    figure, (axes,) = fixed_panels(size, (1.1 / width, 0.55 / height, 1 - (1.1 + right) / width, 1 - 0.65 / height))
    axes.set(xlabel=x_label, ylabel=y_label)
    return figure, axes


def notice(text: str) -> Figure:
    """In place of a plot, so that a pipeline always finds its file."""
    figure = Figure((WIDE[0], 1))
    figure.text(0.5, 0.5, text, color=GREY, ha="center", va="center")
    return figure


def _bin_edges(distances: Floats, threshold: float) -> Floats:
    """Bins that leave no comb, though distances are fractions with few denominators."""
    values = np.unique(distances)
    top = max(float(np.quantile(distances, 0.999, method="higher")), 1.1 * threshold)
    width = top / _BINS
    step = float(np.diff(values, prepend=0).min())
    step = values[-1] / round(values[-1] / step)
    has_a_grid = len(values) >= _FEWEST_ON_A_GRID or (values % 1 == 0).all()
    if has_a_grid and step > width / 4 and np.allclose(values, step * np.rint(values / step), atol=2e-4):
        width = step * np.ceil(width / step)
        return np.arange(step / 2, top + 2 * width, width)
    if width < 1 / 6:  # every length in frame has a third, with a gap on each side: centre a bin on it
        width = 1 / (3 * round(1 / (3 * width)))
    return np.arange(-width / 2, top + 2 * width, width)


def _distance_label(space: JunctionSpace) -> str:
    options = space.distance
    residues = options.distance == "aa" or space.chains.options.compares_residues
    amount = "mismatches" if options.distance in ("ham", "aa") else "cost"
    per = {"length": " per residue" if residues else " per base", "mutations": " per mismatch", "none": ""}
    return f"Distance to the nearest different junction ({amount}{per[options.normalize]})"


def count_ticks(axis: Axis, most: int) -> None:
    axis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def plain_ticks(axis: Axis, text: Callable[[float], str]) -> None:
    """Powers and minor ticks would take most of Matplotlib's time."""
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
