"""The commands that make clones and describe them."""

from typing import Any

import click

from clonelink.cli.clone_options import NameLists, describing_options, input_options
from clonelink.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    check_tsv_name,
    force_option,
    options_of,
    output_file_option,
    run_job,
)
from clonelink.clones.options import GROUPING_OPTIONS, FitOptions
from clonelink.repertoire.options import ChainOptions


@click.command(cls=NameLists, epilog="Example: clonelink clones repertoire.tsv -o clones.tsv --summary summary.json")
@output_file_option
@click.option(
    "--failed",
    type=OUTPUT_FILE,
    callback=check_tsv_name,
    help="Write the rows without a clone here, not to the output.",
)
@click.option("--summary", type=OUTPUT_FILE, help="Write the settings and counts as JSON.")
@click.option("--report", type=OUTPUT_FILE, help="Write a self-contained HTML report.")
@describing_options
@click.option("--keep-ids", type=INPUT_FILE, help="An earlier output, whose clones keep their ids.")
@click.option("--id-changes", type=OUTPUT_FILE, help="With --keep-ids: write the merges, splits and new clones.")
@input_options
@options_of(*GROUPING_OPTIONS)
@force_option
def clones(**arguments: Any) -> None:
    """Group sequences into clones.

    Writes every input row, in order and unchanged, with a clone_id or, in clone_note, the reason why it has none.
    INPUT is AIRR or another tool's table, as text, Excel, Parquet or Feather, compressed or not; - is standard input.
    """
    from clonelink.workflows.clones import group_clones

    run_job(group_clones, arguments)


@click.command(cls=NameLists, epilog="Example: clonelink fit repertoire.tsv -o model.json")
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The model, as JSON; .gz compresses it.")
@input_options
@options_of(FitOptions, ChainOptions)
@force_option
def fit(**arguments: Any) -> None:
    """Fit the likelihood model, for `clones --model`.

    Use it to group shards, or to treat later samples exactly like these. The file holds rates by gene and junction
    length, and no sequence.
    """
    from clonelink.workflows.clones import fit_model

    run_job(fit_model, arguments)


@click.command(cls=NameLists, epilog="Example: clonelink report clones.tsv -o report.html --run summary.json --by day")
@click.option("-o", "--output", type=OUTPUT_FILE, required=True, help="The HTML report.")
@click.option("--run", type=INPUT_FILE, help="The --summary of the run that made the clones.")
@click.option("--summary", type=OUTPUT_FILE, help="Write the counts, and the settings if they are known, as JSON.")
@describing_options
@input_options
@options_of(*GROUPING_OPTIONS)
@force_option
def report(**arguments: Any) -> None:
    """Write the report and the tables for existing clones.

    INPUT is a table with clone_id, from any tool. No clone is changed.

    The report names a method only if that method is known to have made these clones. So give the run's summary with
    --run, or repeat the run's options (--method and those below it), which are then checked by grouping the rows again.
    """
    from clonelink.workflows.describe import report_clones

    run_job(report_clones, arguments)
