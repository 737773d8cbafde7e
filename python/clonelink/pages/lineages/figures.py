"""A clone's tree, and beside it the mutations of each sampled sequence on the same line."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import IdentityTransform

from clonelink.arrays import Floats, Places
from clonelink.pages.figures import COLOURS, GREY, plot_style, short_label

_INK = "#333333"
_BASE_COLOURS = {"A": COLOURS[2], "C": COLOURS[0], "G": COLOURS[1], "T": COLOURS[3], "-": "#000000"}
_MOST_LABELLED = 45  # sequences; more are too close for names and numbers
_MOST_VECTOR = 2000  # nodes; more are stored as pixels, which keeps the file small
_WIDEST_NODE, _WIDEST_KEY = 20, 12  # points
_INCHES_PER_ROW, _TALLEST = 0.2, 11.0
_IMGT_JUNCTION = 309  # its first column, in an alignment with IMGT gaps
_IMGT_LOOPS = {"CDR1": (78, 114), "CDR2": (165, 195)}


@dataclass(frozen=True)
class ChainDrawing:
    locus: str
    sequences: list[str]  # of the nodes; the first is the naive ancestor's
    junction: slice  # its columns


@dataclass(frozen=True)
class TreeDrawing:
    """The arrays follow the nodes, each of which comes after its parent."""

    title: str
    names: list[str]
    parents: Places
    mutations: Places
    abundances: Floats  # for each node and each of `colours`; all 0 for an inferred node
    colours: dict[str, str]  # by value
    colour_title: str
    unit: str  # of the abundances
    chains: list[ChainDrawing]

    def layout(self) -> tuple[Floats, Floats, list[int]]:
        """Each node's mutations from the root and its height, and the sampled nodes from the top down.

        A sampled node has a line to itself, between the two halves of its children. Small clades come first.
        """
        count, sampled = len(self.parents), self.abundances.sum(axis=1) > 0
        depths, sizes = np.zeros(count), sampled.astype(int)
        children: list[list[int]] = [[] for _ in range(count)]
        for node in range(1, count):
            depths[node] = depths[self.parents[node]] + self.mutations[node]
            children[self.parents[node]].append(node)
        for node in range(count - 1, 0, -1):
            sizes[self.parents[node]] += sizes[node]

        lines: list[int] = []
        waiting = [(0, False)]  # a node, and whether it stands for its own line instead of its clade
        while waiting:
            node, is_line = waiting.pop()
            if is_line:
                lines.append(node)
                continue
            order = [(child, False) for child in sorted(children[node], key=lambda at: (sizes[at], depths[at]))]
            if sampled[node]:
                order.insert(len(order) // 2, (node, True))
            waiting += reversed(order)
        heights = np.zeros(count)
        heights[lines] = np.arange(len(lines))
        for node in np.flatnonzero(~sampled)[::-1]:
            heights[node] = (heights[children[node]].min() + heights[children[node]].max()) / 2
        return depths, heights, lines


@plot_style()
def draw_lineage(tree: TreeDrawing) -> Figure:
    depths, heights, lines = tree.layout()
    tall = min(_TALLEST, max(2.8, 1.5 + _INCHES_PER_ROW * len(lines)))
    figure = Figure(figsize=(10, tall))
    widths = [1.25, *[1 / len(tree.chains) ** 0.5] * len(tree.chains)]
    left, *right = figure.subplots(1, len(widths), sharey=True, width_ratios=widths)
    _draw_branches(left, tree, depths, heights, lines)
    line_points = 72 * (tall - 1.3) / len(lines)
    handles = _draw_nodes(left, tree, depths, heights, smallest=float(np.clip(0.45 * line_points, 2, 6)))
    for axes, chain in zip(right, tree.chains, strict=True):
        _draw_mutations(axes, chain, lines, min(line_points, 10))
    left.set(ylim=(len(lines) - 0.2 + 0.01 * len(lines), -0.8 - 0.01 * len(lines)), yticks=[])
    left.set_title(tree.title, loc="left", fontsize=11, pad=14)
    changes = [_key(f"to {base}", "|", colour, 8) for base, colour in _BASE_COLOURS.items() if base != "-"]
    if any("-" in sequence for chain in tree.chains for sequence in chain.sequences):
        changes.append(_key("deleted", "|", _BASE_COLOURS["-"], 8))
    spacing = {"fontsize": 8, "columnspacing": 1, "handletextpad": 0.3}
    figure.legend(handles=handles, loc="outside lower left", ncols=6 if len(handles) <= 6 else 5, **spacing)
    figure.legend(handles=changes, loc="outside lower right", ncols=3 if len(changes) > 4 else 4, **spacing)
    return figure


def _draw_branches(axes: Axes, tree: TreeDrawing, depths: Floats, heights: Floats, lines: list[int]) -> None:
    children, parents = np.arange(1, len(depths)), tree.parents[1:]
    corners = ((parents, parents), (parents, children), (children, children))
    branches = np.stack([np.column_stack([depths[across], heights[down]]) for across, down in corners], axis=1)
    width = 0.9 if len(lines) <= 200 else 0.4
    axes.add_collection(
        LineCollection(list(branches), colors=_INK, linewidths=width, zorder=1, rasterized=len(depths) > _MOST_VECTOR)
    )
    deepest = max(depths.max(), 1)
    axes.set(xlim=(-0.04 * deepest, 1.05 * deepest), xlabel="Mutations from the naive ancestor")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.spines["left"].set_visible(False)
    if len(lines) > _MOST_LABELLED:
        return
    for node in children[tree.mutations[1:] >= 0.04 * deepest]:
        middle = (depths[node] - tree.mutations[node] / 2, heights[node])
        axes.annotate(
            str(tree.mutations[node]),
            middle,
            (0, 1.5),
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=6,
            color=_INK,
        )
    for node in lines:
        axes.text(
            1.0, heights[node], f" {tree.names[node]}", transform=axes.get_yaxis_transform(), va="center", fontsize=7
        )
    guides = [[(depths[node], heights[node]), (1.05 * deepest, heights[node])] for node in lines]
    axes.add_collection(LineCollection(guides, colors="#dddddd", linewidths=0.5, linestyles=":", zorder=0))


def _draw_nodes(axes: Axes, tree: TreeDrawing, depths: Floats, heights: Floats, smallest: float) -> list[Line2D]:
    """Pies whose area grows with their abundance. Returns the legend's entries."""
    totals = tree.abundances.sum(axis=1)
    largest = totals.max()
    # Area is in proportion to abundance, unless the largest node would then be too wide.
    power = min(0.5, np.log(_WIDEST_NODE / smallest) / np.log(max(largest, 2)))
    colours = list(tree.colours.values())
    wedges, nodes, fills = [], [], []
    for node in np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]:
        angles = 90 + 360 * np.concatenate([[0], np.cumsum(tree.abundances[node])]) / totals[node]
        present = np.flatnonzero(tree.abundances[node])
        for value in present:
            wedges.append(Path.wedge(angles[value], angles[value + 1]) if len(present) > 1 else Path.unit_circle())
            nodes.append(node)
            fills.append(colours[value])
    axes.add_collection(
        PathCollection(
            wedges,
            sizes=(smallest * totals[nodes] ** power / 2) ** 2,
            offsets=np.column_stack([depths[nodes], heights[nodes]]),
            offset_transform=axes.transData,
            transform=IdentityTransform(),
            facecolors=fills,
            edgecolors="white",
            linewidths=0.3,
            zorder=3,
            clip_on=False,
            rasterized=len(depths) > _MOST_VECTOR,
        )
    )
    axes.plot(depths[0], heights[0], marker="D", color=_INK, markersize=5, zorder=2)

    used = tree.abundances.sum(axis=0) > 0
    handles = [_key("naive ancestor", "D", _INK, 5)]
    if list(tree.colours) != [""]:
        handles += [
            _key(short_label(value or f"no {tree.colour_title}"), "o", colour, 7)
            for (value, colour), is_used in zip(tree.colours.items(), used, strict=True)
            if is_used
        ]
    for count in sorted({1, int(min(largest, (_WIDEST_KEY / smallest) ** (1 / power)))}):
        handles.append(
            _key(f"{count:,} {tree.unit}{'s' * (count > 1)}", "o", GREY, smallest * count**power, filled=False)
        )
    return handles


def _draw_mutations(axes: Axes, chain: ChainDrawing, lines: list[int], tick_points: float) -> None:
    letters = np.frombuffer("".join(chain.sequences).encode(), np.uint8).reshape(len(chain.sequences), -1)
    sampled, many = letters[lines], len(lines) > _MOST_VECTOR / 4
    regions = {"CDR3": (chain.junction.start + 3, chain.junction.stop - 3)}
    for name, (begin, end) in (regions | (_IMGT_LOOPS if chain.junction.start == _IMGT_JUNCTION else {})).items():
        axes.axvspan(begin + 0.5, end + 0.5, color="#eef1f5", linewidth=0, zorder=0)
        axes.text(
            (begin + end) / 2, 1, name, transform=axes.get_xaxis_transform(), ha="center", va="bottom", fontsize=7
        )
    if len(lines) <= _MOST_LABELLED:
        axes.hlines(range(len(lines)), 1, letters.shape[1], colors="#d5d9df", linewidths=0.5, zorder=1)
    for base, colour in _BASE_COLOURS.items():
        rows, columns = np.nonzero((sampled == ord(base)) & (sampled != letters[0]))
        axes.plot(
            columns + 1,
            rows,
            "|",
            color=colour,
            markersize=max(0.8 * tick_points, 0.5),
            markeredgewidth=0.9,
            rasterized=many,
        )
    axes.set(xlim=(0, letters.shape[1] + 1), xlabel=f"Position in {chain.locus}")
    axes.spines["left"].set_visible(False)
    axes.tick_params(left=False)


def _key(label: str, marker: str, colour: str, size: float, *, filled: bool = True) -> Line2D:
    face = colour if filled else "none"
    return Line2D([], [], linestyle="", marker=marker, color=colour, markerfacecolor=face, markersize=size, label=label)
