"""A simulated repertoire, as a table whose parts are made when they are read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pyarrow as pa
import pyarrow.csv

from clonelink._core import simulation as kernel
from clonelink.arrays import Floats
from clonelink.errors import OptionError
from clonelink.germline.recombination import Fitted, recombination_models
from clonelink.germline.reference import human_genes
from clonelink.germline.s5f import s5f_rates
from clonelink.options import FilePath
from clonelink.repertoire.inputs import Inputs
from clonelink.simulation.naive_pool import read_naive_pool
from clonelink.simulation.options import DEFAULT_NAIVE_SHARE, DEFAULT_ROWS, Design
from clonelink.simulation.tree_files import read_trees
from clonelink.simulation.trees import Forest, Tree, make_forest

if TYPE_CHECKING:
    import pandas as pd

_CELLS_IN_PART = 2048
_LIGHT_MUTATION_SHARE = 0.53  # in the tonsil cells of King et al.
_COPY_EXPONENT = 3  # of duplicate_count, in the blood of Ghraichy et al. 2020
_TYPICAL_SITES = 365  # of a heavy chain


@dataclass(frozen=True)
class Materials:
    """What a simulation is made from. With no naive chains or no trees, it makes its own."""

    naive: Sequence[kernel.NaiveChain] = ()
    trees: Sequence[Tree] = ()
    models: dict[str, Fitted] | None = None

    @classmethod
    def load(
        cls, naive: "FilePath | pd.DataFrame | None", trees: "FilePath | pd.DataFrame | None", threads: int
    ) -> Self:
        roots = [] if naive is None else read_naive_pool(Inputs.of(naive, threads=threads))
        return cls(roots, () if trees is None else read_trees(trees))


class Simulation:
    """Follows the protocol of tables.table.Table."""

    def __init__(self, design: Design, materials: Materials) -> None:
        if materials.naive:
            design.refuse_changes(("v_gene", "j_gene", "junction_length", "miscalls"), "with --naive")
        if design.v_gene and design.j_gene:
            design.refuse_changes(("miscalls",), "with one V gene and one J gene")
        if materials.trees:
            design.refuse_changes(("mutation_load", "clone_exponent", "max_clone_size", "divergence"), "with --trees")
        else:
            design.refuse_changes(("branch_unit",), "without --trees")
        forest = make_forest(materials.trees, _TYPICAL_SITES if design.branch_unit == "site" else None)
        self._chains = 2 if design.paired else 1
        cells, naive_cells = _count_cells(design, forest, self._chains)
        models = materials.models or recombination_models()
        light = ("IGK", "IGL") if design.paired else ()
        largest = design.max_clone_size or min(max(cells // design.subjects // 100, 50), 1_000_000)
        self._kernel = kernel.Simulator(
            seed=design.seed,
            subjects=design.subjects,
            samples=design.samples,
            cells=cells,
            naive_cells=naive_cells,
            sequences=not design.narrow,
            extra_copies=_power_law(_COPY_EXPONENT, 1000).tolist(),
            heavy=_make_locus("IGH", _restricted(models["IGH"], design)),
            naive_pool=materials.naive,
            light=[(_make_locus(name, models[name]), models[name]["usage"]) for name in light],
            light_mutation_share=_LIGHT_MUTATION_SHARE,
            extra_members=_power_law(design.clone_exponent, largest),
            mutation_load=design.mutation_load,
            divergence=design.divergence,
            forest=kernel.Forest(forest.parents, forest.mutations, forest.observed, forest.tree_starts),
            rates=_portable(s5f_rates()),
            flaws=kernel.Flaws(
                junction_indels=design.junction_indels,
                v_indels=design.v_indels,
                own_alleles=design.own_alleles,
                miscalls=design.miscalls,
                unknown_bases=design.unknown_bases,
            ),
        )
        self.name = "the simulation"
        self.header = self._kernel.header.split()
        self.preamble: list[str] = []
        self.rows = cells * self._chains
        self.clones = self._kernel.clones

    def parts(self, kept: int) -> Iterator["_Part"]:
        for begin in range(0, self._kernel.cells, _CELLS_IN_PART):
            end = min(begin + _CELLS_IN_PART, self._kernel.cells)
            yield _Part(self._kernel, begin, end, begin * self._chains, (end - begin) * self._chains)


@dataclass(frozen=True)
class _Part:
    simulator: kernel.Simulator
    begin: int
    end: int
    first_row: int
    rows: int

    @property
    def lines(self) -> memoryview:
        try:
            return memoryview(self.simulator.rows(self.begin, self.end))
        except ValueError as error:
            raise OptionError(str(error)) from error

    def columns(self, positions: Sequence[int]) -> list[pa.Array]:
        lines, names = self.lines, [f"f{position}" for position in positions]
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(lines),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=len(lines) + 1),
            pyarrow.csv.ParseOptions(delimiter="\t", quote_char=False),
            pyarrow.csv.ConvertOptions(include_columns=names, column_types=dict.fromkeys(names, pa.string())),
        )
        return [column.chunk(0) for column in parsed.columns]


def _count_cells(design: Design, forest: Forest, chains: int) -> tuple[int, int]:
    """All cells, and the naive ones. Given trees and no rows, each subject gets each tree once."""
    in_trees = len(forest.observed)
    default_share = 0 if in_trees else DEFAULT_NAIVE_SHARE
    share = default_share if design.naive_share is None else design.naive_share
    if design.rows is None and in_trees:
        cells = round(in_trees / max(1 - share, 1e-12)) * design.subjects
        if cells > kernel.MAX_CELLS:
            raise OptionError(f"these trees, subjects and naive share make over {kernel.MAX_CELLS:,} rows; give --rows")
        return cells, cells - in_trees * design.subjects
    cells = (design.rows or DEFAULT_ROWS) // chains
    if cells < design.subjects:
        raise OptionError(f"{design.subjects:,} subjects need more than {cells * chains:,} rows")
    return cells, round(cells * share)


def _restricted(model: Fitted, design: Design) -> Fitted:
    """The model that gives only the design's genes and length."""
    model = model | {"v": _only(model["v"], design.v_gene, "v_gene"), "j": _only(model["j"], design.j_gene, "j_gene")}
    if design.junction_length is not None:
        model["length_survival"] = [0] * (design.junction_length // 3) + [1]
    return model


def _make_locus(name: str, model: Fitted) -> kernel.Locus:
    v, d, j = ([(_make_gene(allele, gene), gene["usage"]) for allele, gene in model[kind].items()] for kind in "vdj")
    return kernel.Locus(
        name, v, d, j, model["insertion1"], model["insertion2"], model["base_after"], model["length_survival"]
    )


def _make_gene(name: str, gene: Fitted) -> kernel.Gene:
    trims = gene.get("trim5", [1]), gene.get("trim3", [1])
    known = human_genes()[name]
    return kernel.Gene(name, known.sequence, known.anchor, *trims, gene.get("frame_survival", [1, 1, 1]))


def _only(genes: Fitted, wanted: str | None, option: str) -> Fitted:
    if wanted is None:
        return genes
    kept = {name: gene for name, gene in genes.items() if str(wanted).upper() in (name, name.partition("*")[0])}
    if not kept:
        raise OptionError(f"{option} {wanted!r} is not built in; choose from {', '.join(genes)}")
    return kept


def _power_law(exponent: float, largest: int) -> Floats:
    return _portable(np.arange(1.0, largest + 1) ** -exponent)


def _portable(powers: Floats) -> Floats:
    """Drops the last bits, in which two platforms' powers may differ."""
    return powers.astype(np.float32).astype(np.float64)
