"""The commands that measure distances between junctions."""

import logging
from typing import Any

import click

from clonelink.cli.clone_options import NameLists, input_options
from clonelink.cli.options import OUTPUT_FILE, force_option, options_of, output_file_option, run_job
from clonelink.clones.options import DistanceOptions, EstimatorOptions
from clonelink.repertoire.options import ChainOptions

logger = logging.getLogger(__name__)


@click.command(cls=NameLists, epilog="Example: clonelink nearest repertoire.tsv -o nearest.tsv --cross subject_id")
@output_file_option
@click.option(
    "--cross", metavar="COLUMN...", multiple=True, help="Also add cross_dist_nearest, among rows that differ in these."
)
@input_options
@options_of(DistanceOptions, ChainOptions)
@force_option
def nearest(**arguments: Any) -> None:
    """Add each row's distance to its nearest neighbour.

    dist_nearest is the smallest distance above 0 within the row's class, and empty if there is none.
    cross_dist_nearest can be 0: the same junction under another value.
    """
    from clonelink.workflows.distances import measure_nearest

    run_job(measure_nearest, arguments)


@click.command(cls=NameLists, epilog="Example: clonelink threshold repertoire.tsv --plot distances.svg")
@click.option("--distance-column", metavar="COLUMN", help="Take the distances from here, as `nearest` wrote them.")
@click.option("--plot", type=OUTPUT_FILE, help="Draw the distances and the threshold: .svg, .png or .pdf.")
@input_options
@options_of(EstimatorOptions, DistanceOptions, ChainOptions)
@force_option
def threshold(**arguments: Any) -> None:
    """Print the automatic threshold.

    The number goes to standard output, and the rule that gave it to standard error.
    """
    from clonelink.workflows.distances import find_threshold

    threshold = run_job(find_threshold, arguments)
    logger.info(threshold.describe())
    click.echo(repr(float(threshold)))
