"""Maps of the samples, with a legend beside each and with colours that neighbouring clusters do not share."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from clonelink.arrays import Floats
from clonelink.expression.agreement import Labels
from clonelink.expression.result import in_natural_order
from clonelink.pages.expression.figures import HUES, grid
from clonelink.pages.figures import GREY, figure_url, short_label

_FEW_COLOURS = to_rgba_array(HUES)
_MANY_COLOURS = np.delete(colormaps["tab20"](np.arange(20)), [14, 15], axis=0)  # without its greys
_SHAPES = "o^sDvP"  # for the clusters that use a colour again
_LEGEND_ROWS = 20
_MOST_IN_LEGEND = 2 * _LEGEND_ROWS


def maps(points: Floats, panels: Mapping[str, Labels]) -> str:
    """A data URL of the same points once for each panel, coloured by its clusters. None is a grey cross."""
    figure, axes = grid(len(panels), height=4, columns=2, width=10.4)
    for plot, (title, clusters) in zip(axes, panels.items(), strict=True):
        _draw(plot, points, [None if cluster is None else str(cluster) for cluster in clusters])
        plot.set_title(short_label(title, 45), fontsize=11)
    return figure_url(figure, "png")


def styles(clusters: list[Floats]) -> list[tuple[Floats, str]]:
    """A colour and a shape for each cluster of points.

    Largest first, each takes one of the least used colours: the one that is least like those of the clusters near it.
    """
    palette = _FEW_COLOURS if len(clusters) <= len(_FEW_COLOURS) else _MANY_COLOURS
    likeness = 1 / (cdist(palette, palette) ** 2 + 0.01)
    reach = 0.02 * np.ptp(np.concatenate(clusters)) + 1e-300
    chosen: dict[int, int] = {}
    found: dict[int, tuple[Floats, str]] = {}
    uses = np.zeros(len(palette), dtype=int)
    for cluster in sorted(range(len(clusters)), key=lambda cluster: -len(clusters[cluster])):
        tree, clashes = KDTree(clusters[cluster]), np.zeros(len(palette))
        for other, colour in chosen.items():
            gap = np.quantile(tree.query(clusters[other])[0], 0.05)  # so that one stray point is no contact
            clashes += likeness[colour] / (1 + (gap / reach) ** 2)
        is_allowed = uses == 0 if (uses == 0).any() else uses <= uses.min() + 1
        colour = chosen[cluster] = int(np.where(is_allowed, clashes, np.inf).argmin())
        found[cluster] = palette[colour], _SHAPES[uses[colour] % len(_SHAPES)]
        uses[colour] += 1
    return [found[cluster] for cluster in range(len(clusters))]


def _draw(plot: Axes, points: Floats, clusters: list[str | None]) -> None:
    size = float(np.clip(4000 / len(points), 5, 32))
    sizes = Counter(cluster for cluster in clusters if cluster is not None)
    names = in_natural_order(sizes)
    own = [points[[cluster == name for cluster in clusters]] for name in names]
    largest = dict(sizes.most_common(_MOST_IN_LEGEND - 1))
    legend = []
    for name, places, (colour, shape) in zip(names, own, styles(own) if own else [], strict=True):
        dots = plot.scatter(places[:, 0], places[:, 1], s=size, color=colour, marker=shape, linewidths=0)
        if name in largest:
            legend.append((dots, short_label(name, 22)))
    if len(aside := points[[cluster is None for cluster in clusters]]):
        legend.append((plot.scatter(aside[:, 0], aside[:, 1], s=size, color=GREY, marker="x", linewidths=0.7), "none"))
    plot.legend(
        *zip(*legend, strict=True),
        title=f"{len(largest)} largest of {len(names)}" if len(largest) < len(names) else None,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=-(-len(legend) // _LEGEND_ROWS),
        fontsize=8,
        title_fontsize=8,
        markerscale=np.sqrt(40 / size),
        handletextpad=0.1,
        columnspacing=0.5,
        labelspacing=0.35,
    )
    plot.set(xticks=[], yticks=[])
