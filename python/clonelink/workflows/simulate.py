"""Simulates a repertoire with known clones."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clonelink.progress import progress
from clonelink.resources import thread_count
from clonelink.simulation.materials import load_materials
from clonelink.simulation.options import Design
from clonelink.simulation.simulator import Simulation
from clonelink.tables.input_file import FilePath
from clonelink.tables.outputs import OutputFile, Outputs
from clonelink.tables.table import Part, map_parts
from clonelink.workflows import earlier

if TYPE_CHECKING:
    import pandas as pd


def simulate_rows(
    options: Mapping[str, Any],
    *,
    naive: "FilePath | pd.DataFrame | None" = None,
    trees: "FilePath | pd.DataFrame | None" = None,
    threads: int | None = None,
    output: Path | None = None,
    force: bool = False,
) -> Simulation:
    design, threads = Design.pick(options), thread_count(threads)
    with Outputs((given for given in (naive, trees) if isinstance(given, Path)), force=force) as outputs:
        rows_file = outputs.create(output, earlier.SIMULATION) if output else None
        simulation = Simulation(design, load_materials(naive, trees, threads))
        if rows_file:
            _write(simulation, rows_file, threads)
    return simulation


def _write(simulation: Simulation, output: OutputFile, threads: int) -> None:
    def encode(part: Part) -> tuple[int, bytes | memoryview]:
        return part.rows, output.encode(part.lines or b"")

    output.write("\t".join(simulation.header) + "\n")
    with progress("Simulating", simulation.rows) as advance:
        for rows, data in map_parts(simulation, encode, threads):
            output.write_encoded(data)
            advance(rows)
