import logging
from pathlib import Path
from typing import Any

import click

from clonelink.cli.options import INPUT_FILE, force_option, given, options_of, output_file_option, threads_option
from clonelink.simulation.options import Design

logger = logging.getLogger(__name__)

naive_option = click.option("--naive", type=INPUT_FILE, help="Take the clones' ancestors from this AIRR table.")


@click.command(epilog="Example: clonelink simulate -o simulated.tsv --rows 100000 --subjects 4 --seed 1")
@output_file_option
@options_of(Design)
@naive_option
@click.option("--trees", type=INPUT_FILE, help="Use these lineage trees: Newick or an edge list.")
@threads_option
@force_option
def command(
    force: bool, output: Path, naive: Path | None, trees: Path | None, threads: int | None, **design: Any
) -> None:
    """Simulate a repertoire whose true clones are known.

    The output is an AIRR table with each row's clone in the column true_clone. Group it with any tool, and score the
    result with `clonelink evaluate`.

    With --trees and without --rows, each subject gets each tree once. With --trees there are no naive rows unless you
    set --naive-share.
    """
    from clonelink.workflows.simulate import simulate_rows

    simulation = simulate_rows(given(design), naive=naive, trees=trees, threads=threads, output=output, force=force)
    logger.info(f"Simulated {simulation.rows:,} rows in {simulation.clones:,} clones")
