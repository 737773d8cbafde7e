"""The commands that put methods to the test."""

import logging
from pathlib import Path
from typing import Any

import click

from clonelink.cli.clone_options import input_options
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
from clonelink.evaluation.options import CompareOptions, EvaluateOptions
from clonelink.simulation.options import Design

logger = logging.getLogger(__name__)


naive_option = click.option("--naive", type=INPUT_FILE, help="Take the clones' ancestors from this AIRR table.")


@click.command(epilog="Example: clonelink simulate -o simulated.tsv --rows 100000 --subjects 4 --seed 1")
@output_file_option
@click.option("--reads", type=OUTPUT_FILE, help="Also write the sequences as FASTA, with true clones in the headers.")
@options_of(Design)
@naive_option
@click.option("--trees", type=INPUT_FILE, help="Use these lineage trees: Newick or an edge list.")
@threads_option
@force_option
def simulate(**arguments: Any) -> None:
    """Simulate a repertoire whose true clones are known.

    The output is an AIRR table with each row's clone in the column true_clone. Group it with any tool, and score the
    result with `clonelink evaluate`.

    With --trees and without --rows, each subject gets each tree once. With --trees there are no naive rows unless you
    set --naive-share.
    """
    from clonelink.workflows.simulate import simulate_rows

    simulation = run_job(simulate_rows, arguments)
    logger.info(f"Simulated {simulation.rows:,} rows in {simulation.clones:,} clones")


@click.command(epilog="Example: clonelink evaluate clones.tsv --by-length lengths.tsv")
@click.argument("grouped", metavar="INPUT", type=INPUT_FILE)
@click.option("--truth", type=INPUT_FILE, help="Take the rows and their true clones from this table, by sequence_id.")
@options_of(EvaluateOptions)
@click.option("--summary", type=OUTPUT_FILE, help="Write the scores as JSON.")
@click.option("--by-length", type=OUTPUT_FILE, help="Write the scores of each junction length as TSV.")
@threads_option
@force_option
def evaluate(**arguments: Any) -> None:
    """Score any tool's clones: sensitivity, PPV and specificity.

    Sensitivity is the share of related pairs of rows that were put in one clone. PPV is the share of the pairs in one
    clone that are truly related. Both need the true clones, as in a simulation. For real data, group several subjects
    together: a clone that spans two of them then counts as an error.

    A row without a clone id counts as a clone of its own. Each printed line has the name of a score and its value.
    """
    from clonelink.workflows.evaluate import evaluate_table

    scores = run_job(evaluate_table, arguments)
    if Path("-") not in (arguments["summary"], arguments["by_length"]):
        click.echo(scores.as_text(), nl=False)


@click.command(epilog="Example: clonelink compare -o comparison --rows 10000 --repeats 3")
@output_folder_option
@input_options
@options_of(CompareOptions)
@naive_option
@click.option("--trees", type=INPUT_FILE, multiple=True, help="Lineage trees for one kind of repertoire. Repeatable.")
@force_option
def compare(**arguments: Any) -> None:
    """Compare the grouping methods with each other.

    This is the study of Gupta et al. 2017. The output folder gets report.html and the tables behind it. Without INPUT,
    the methods are compared on simulations. Files with true clones are scored against those. Files of real subjects are
    grouped together to see how often a clone wrongly spans two subjects, and simulations then supply sensitivity and
    PPV.
    """
    from clonelink.workflows.compare import run_comparison

    run_job(run_comparison, arguments)
    logger.info(f"Open {arguments['output'] / 'report.html'}")
