"""Reads what a simulation is made from."""

from typing import TYPE_CHECKING

from clonelink.clones.costs import load_costs
from clonelink.repertoire.inputs import Inputs
from clonelink.simulation.naive_pool import read_naive_pool
from clonelink.simulation.simulator import Materials
from clonelink.simulation.tree_files import read_trees
from clonelink.tables.input_file import FilePath

if TYPE_CHECKING:
    import pandas as pd


def load_materials(
    naive: "FilePath | pd.DataFrame | None", trees: "FilePath | pd.DataFrame | None", threads: int
) -> Materials:
    roots = [] if naive is None else read_naive_pool(Inputs.of(naive, threads=threads))
    return Materials(load_costs("hh_s5f"), roots, () if trees is None else read_trees(trees))
