"""Simulates a repertoire with known clones."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.progress import progress, step
from clonelink.resources import thread_count
from clonelink.simulation.options import Design
from clonelink.simulation.simulator import Materials, Simulation
from clonelink.tables.open_table import read_columns
from clonelink.tables.outputs import OutputFile, Outputs, Piece
from clonelink.tables.table import Part, map_parts
from clonelink.tables.typed import as_frame

if TYPE_CHECKING:
    import pandas as pd

_HEADER_FIELDS = ("subject_id", "sample_id", "cell_id", "duplicate_count", "true_clone")


def simulate_rows(
    options: Mapping[str, Any],
    *,
    naive: "FilePath | pd.DataFrame | None" = None,
    trees: "FilePath | pd.DataFrame | None" = None,
    threads: int | None = None,
    output: Path | None = None,
    reads: FilePath | None = None,
    force: bool = False,
) -> Simulation:
    design, threads = Design.pick(options), thread_count(threads)
    if reads and design.narrow:
        raise OptionError("--narrow leaves out the sequences that --reads would write")
    with Outputs("simulate", (given for given in (naive, trees) if isinstance(given, Path)), force=force) as outputs:
        rows_file = outputs.optional(output, "a simulation")
        reads_file = outputs.optional(reads, "simulated reads")
        simulation = Simulation(design, Materials.load(naive, trees, threads))
        if rows_file:
            _write(simulation, rows_file, threads)
        if reads_file:
            _write_reads(simulation, reads_file, threads)
    return simulation


@step("Simulate and write the rows")
def _write(simulation: Simulation, output: OutputFile, threads: int) -> None:
    def encode(part: Part) -> tuple[int, Piece]:
        return part.rows, output.encode(part.lines or b"")

    output.write("\t".join(simulation.header) + "\n")
    with progress("Simulating", simulation.rows) as advance:
        for rows, data in map_parts(simulation, encode, threads):
            output.write_encoded(data)
            advance(rows)


@step("Write the reads")
def _write_reads(simulation: Simulation, output: OutputFile, threads: int) -> None:
    """As FASTA, with what no annotator could find as pRESTO's fields."""
    fields = [name for name in _HEADER_FIELDS if name in simulation.header]
    positions = [simulation.header.index(name) for name in ("sequence_id", *fields, "sequence")]
    record = ">{}" + "".join(f"|{name.upper()}={{}}" for name in fields) + "\n{}\n"

    def encode(part: Part) -> Piece:
        columns = (column.to_pylist() for column in part.columns(positions))
        return output.encode("".join(map(record.format, *columns)).encode())

    for data in map_parts(simulation, encode, threads):
        output.write_encoded(data)


def simulated_frame(options: Mapping[str, Any], *, threads: int | None, **materials: Any) -> "pd.DataFrame":
    simulation = simulate_rows(options, threads=threads, **materials)
    columns = read_columns(simulation, simulation.header, thread_count(threads))
    numbers = {name: columns[name].cast(pa.int64()) for name in ("junction_length", "duplicate_count", "true_clone")}
    return as_frame(pa.table(columns | numbers))
