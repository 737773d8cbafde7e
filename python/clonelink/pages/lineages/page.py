"""The page of lineage trees, and each tree as a file for a paper."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib import colormaps
from matplotlib.colors import to_hex

from clonelink.ancestry.build import Builder
from clonelink.ancestry.options import PLOT_FORMATS
from clonelink.ancestry.rows import RowResults
from clonelink.ancestry.trees import Tree
from clonelink.arrays import Categories, Codes
from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.pages.figures import COLOURS, GREY, figure_bytes, image_url, short_label
from clonelink.pages.lineages.figures import ChainDrawing, TreeDrawing, draw_lineage
from clonelink.pages.page import render_page
from clonelink.progress import step
from clonelink.tables.outputs import Outputs

_MOST_SPELLED = 100  # sequences of a clone whose letters the page shows; fasta/ has them all
_PLOT = "a plot of a tree"
_RANGES = 5  # of a column of numbers that has more values than there are colours
_SURE, _DOUBTFUL = 0.95, 0.75
# An isotype has one colour in every figure of every run.
_ISOTYPE_COLOURS = {
    "IGHM": "#0072B2",
    "IGHD": "#56B4E9",
    "IGHG": "#D55E00",
    "IGHG1": "#D55E00",
    "IGHG2": "#E69F00",
    "IGHG3": "#F0E442",
    "IGHG2A": "#E69F00",
    "IGHG2B": "#882255",
    "IGHG2C": "#DDAA66",
    "IGHG4": "#882255",
    "IGHE": "#CC79A7",
    "IGHA": "#009E73",
    "IGHA1": "#009E73",
    "IGHA2": "#7FD4B0",
}


@dataclass(frozen=True)
class _Colouring:
    title: str
    codes: Codes  # for each descendant, its place in `colours`
    colours: dict[str, str]


class LineageFiles:
    """Claims its files before the work starts, and draws each tree as it comes."""

    def __init__(self, outputs: Outputs, *, report: FilePath | None, plots: FilePath | None, plot_format: str) -> None:
        if plot_format not in PLOT_FORMATS:
            raise OptionError(f"plot_format must be one of {', '.join(PLOT_FORMATS)}, not {plot_format!r}")
        self._outputs, self._format = outputs, plot_format
        self._plots = outputs.folder(plots, _PLOT) if plots else None
        self._page = outputs.optional(report, "a page of trees")
        self._colouring: _Colouring | None = None
        self._shown: dict[int, dict[str, Any]] = {}  # by rank

    def add(self, builder: Builder, tree: Tree, colour_by: str | None) -> None:
        self._colouring = self._colouring or _colouring(builder, colour_by)
        chains = tree.lineages()
        drawing = _drawing(builder, tree, chains, self._colouring)
        figure = draw_lineage(drawing)
        formats = {*(["svg"] if self._page else []), *([self._format] if self._plots else [])}
        images = {kind: figure_bytes(figure, kind) for kind in formats}
        if self._plots:
            self._outputs.write(self._plots / f"clone_{tree.label}.{self._format}", _PLOT, images[self._format])
        if self._page:
            lines = drawing.layout()[2]
            self._shown[int(builder.plan.ranks[tree.clone])] = {
                "label": tree.label,
                "chains": [chain | {"junction": _by_certainty(chain)} for chain in chains if chain["naive_junction"]],
                "image": image_url(images["svg"], "svg"),
                "nodes": len(lines),
                "alignments": [
                    (chain.locus, _spelled(drawing, chain, lines[:_MOST_SPELLED])) for chain in drawing.chains
                ],
            }

    @step("Write the page")
    def write(self, results: RowResults) -> None:
        if self._page:
            shown = [self._shown[rank] for rank in sorted(self._shown)]
            self._page.write(
                render_page(
                    "lineages.html",
                    counts=results.counts(),
                    clones=shown,
                    genotypes=_genotypes(results),
                    most_spelled=_MOST_SPELLED,
                    sure=_SURE,
                    doubtful=_DOUBTFUL,
                )
            )


def _genotypes(results: RowResults) -> list[dict[str, Any]]:
    """For each subject: its alleles, and those of them that no reference has."""
    of_subjects = defaultdict(list)
    for allele in pa.table(results.genotypes.columns()).to_pylist():
        of_subjects[allele["subject_id"]].append(allele)
    return [
        {"subject": subject, "alleles": own, "new": [allele for allele in own if allele["source"] != "reference"]}
        for subject, own in of_subjects.items()
    ]


def _drawing(builder: Builder, tree: Tree, chains: list[dict[str, Any]], colouring: _Colouring) -> TreeDrawing:
    sampled, nodes = tree.sampled()
    abundances = np.zeros((len(tree.parents), len(colouring.colours)))
    np.add.at(abundances, (nodes, colouring.codes[sampled]), builder.abundances[sampled])
    drawn = []
    for chain, sequences in zip(chains, tree.alignments(), strict=False):
        start = chain["naive_alignment"].rfind(chain["naive_junction"])
        drawn.append(ChainDrawing(chain["locus"], sequences, slice(start, start + len(chain["naive_junction"]))))
    genes = " ".join(short_label(chains[0][name], 20) for name in ("v_call", "j_call"))
    return TreeDrawing(
        title=f"Clone {short_label(chains[0]['clone_id'])}: {genes}",
        names=[name.rpartition("_")[2] for name in tree.column("node")],
        parents=tree.parents,
        mutations=np.array(tree.column("mutations"), np.int32),
        abundances=abundances,
        colours=colouring.colours,
        colour_title=colouring.title,
        unit="cell" if builder.descendants.cells[sampled].all() else "read",
        chains=drawn,
    )


def _colouring(builder: Builder, colour_by: str | None) -> _Colouring:
    descendants = builder.descendants
    if colour_by in (None, "isotype"):
        column = descendants.isotypes()
        shown, title = {column.values[code]: column.values[code] for code in np.unique(column.codes) if code}, "isotype"
        colours = {name: _ISOTYPE_COLOURS.get(name, _ISOTYPE_COLOURS[name[:4]]) for name in shown}
    else:
        column, title = descendants.repertoire.label(str(colour_by)).at(descendants.rows), str(colour_by)
        shown, colours = _palette(column)
    colours[""] = GREY if colours else COLOURS[0]
    places = {name: place for place, name in enumerate(colours)}
    codes = np.array([places[shown.get(value, "")] for value in column.values], np.int32)
    return _Colouring(title, codes[column.codes], colours)


def _palette(column: Categories) -> tuple[dict[str, str], dict[str, str]]:
    """What the legend calls each value, and the colour of each such name."""
    counts = Counter(
        dict(zip(column.values[1:], np.bincount(column.codes, minlength=len(column.values))[1:], strict=True))
    )
    values = sorted(+counts, key=lambda value: (len(value), value))
    numbers = {value: number for value in values if math.isfinite(number := _number(value))}
    if len(values) > len(COLOURS) and len(numbers) >= len(values) - 1:  # all but a word for missing
        edges = np.unique(np.quantile(list(numbers.values()), np.linspace(0, 1, _RANGES + 1)))
        names = [f"{low:.3g} to {high:.3g}" for low, high in pairwise(edges)] or [f"{edges[0]:.3g}"]
        shades = colormaps["viridis"](np.linspace(0, 0.95, len(names)))
        shown = {value: names[np.searchsorted(edges[1:-1], number)] for value, number in numbers.items()}
        return shown, dict(zip(names, map(to_hex, shades), strict=True))
    if len(values) <= len(COLOURS):
        return {value: value for value in values}, dict(zip(values, COLOURS, strict=False))
    common = sorted(values, key=lambda value: -counts[value])[: len(COLOURS) - 1]
    colours = dict(zip([*common, "all others"], COLOURS, strict=False))
    return {value: value if value in colours else "all others" for value in values}, colours


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _by_certainty(chain: dict[str, Any]) -> list[tuple[str, float]]:
    return list(zip(chain["naive_junction"], map(float, chain["naive_junction_certainty"].split(",")), strict=True))


def _spelled(tree: TreeDrawing, chain: ChainDrawing, nodes: list[int]) -> str:
    """The ancestor's bases, and under them those that differ in each of these nodes. IMGT gaps are left out."""
    naive = chain.sequences[0]
    columns = [column for column, base in enumerate(naive) if base != "."]
    rows = [
        (
            "junction",
            "".join("=" if chain.junction.start <= column < chain.junction.stop else " " for column in columns),
        ),
        ("naive", "".join(naive[column] for column in columns)),
    ]
    for node in nodes:
        own = chain.sequences[node]
        rows.append(
            (tree.names[node], "".join("·" if own[column] == naive[column] else own[column] for column in columns))
        )
    return "\n".join(f"{name:<10} {letters}" for name, letters in rows)
