"""The commands that spread a run over machines."""

import json
import logging
from pathlib import Path
from typing import Any

import click

from clonelink.cli.clone_options import NameLists, input_options
from clonelink.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    force_option,
    options_of,
    output_file_option,
    output_folder_option,
    run_job,
    threads_option,
)
from clonelink.clones.options import DistanceOptions, MethodChoice
from clonelink.repertoire.options import ChainOptions

logger = logging.getLogger(__name__)


@click.command(cls=NameLists, epilog="Example: clonelink split repertoire.tsv -o shards --shards 16")
@output_folder_option
@click.option("--shards", type=click.IntRange(1, 500), metavar="N", required=True, help="At most this many.")
@input_options
@click.option(
    "--method",
    type=click.Choice(MethodChoice.declared()["method"].choices, case_sensitive=False),
    help="hierarchical and identical allow more and evener shards.  [default: shards that suit every method]",
)
@options_of(DistanceOptions, ChainOptions)
@force_option
def split(**arguments: Any) -> None:
    """Cut a data set into balanced shards that no clone spans.

    Writes shard_001.tsv.gz and so on. Run `clones` on each with the same options and one --model, or one --threshold,
    and then `merge`.
    """
    from clonelink.workflows.shards import split_rows

    logger.info("{:,} rows in {} shards".format(*run_job(split_rows, arguments)))


@click.command(epilog="Example: clonelink merge grouped/shard_*.tsv.gz -o clones.tsv")
@click.argument("shards", metavar="SHARD...", nargs=-1, required=True, type=INPUT_FILE)
@output_file_option
@click.option("--summary", type=OUTPUT_FILE, help="Write the run's settings and counts as JSON, for `report --run`.")
@threads_option
@force_option
def merge(force: bool, shards: tuple[Path, ...], output: Path, summary: Path | None, threads: int | None) -> None:
    """Join the clones of all shards of a `split`.

    Rows return to their first order, with the ids that a single run gives.
    """
    from clonelink.workflows.shards import merge_shards

    merge_shards(shards, output=output, summary=summary, threads=threads, force=force)


@click.command(epilog="Example: clonelink sheet samples.xlsx")
@click.argument("sheet", type=INPUT_FILE)
def sheet(sheet: Path) -> None:
    """Print a sample sheet as JSON, for pipelines.

    The result is a list of rows, as --sample-sheet understands them. The header comes first, and `file` is the first
    column. The files are not opened, so they may be URLs that a workflow engine fetches.
    """
    from clonelink.airr.sample_sheet import read_listing

    files, columns = read_listing(sheet)
    click.echo(json.dumps([["file", *columns], *zip(files, *columns.values(), strict=True)]))
