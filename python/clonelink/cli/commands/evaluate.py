from pathlib import Path
from typing import Any

import click

from clonelink.cli.options import INPUT_FILE, OUTPUT_FILE, force_option, given, options_of, threads_option
from clonelink.evaluation.options import EvaluateOptions


@click.command(epilog="Example: clonelink evaluate clones.tsv --by-length lengths.tsv")
@click.argument("grouped", metavar="INPUT", type=INPUT_FILE)
@click.option("--truth", type=INPUT_FILE, help="Take the rows and their true clones from this table, by sequence_id.")
@options_of(EvaluateOptions)
@click.option("--summary", type=OUTPUT_FILE, help="Write the scores as JSON.")
@click.option("--by-length", type=OUTPUT_FILE, help="Write the scores of each junction length as TSV.")
@threads_option
@force_option
def command(
    force: bool,
    grouped: Path,
    truth: Path | None,
    summary: Path | None,
    by_length: Path | None,
    threads: int | None,
    **options: Any,
) -> None:
    """Score any tool's clones: sensitivity, PPV and specificity.

    Sensitivity is the share of related pairs of rows that were put in one clone. PPV is the share of the pairs in one
    clone that are truly related. Both need the true clones, as in a simulation. For real data, group several subjects
    together: a clone that spans two of them then counts as an error.

    A row without a clone id counts as a clone of its own. Each printed line has the name of a score and its value.
    """
    from clonelink.workflows.evaluate import evaluate_table

    scores = evaluate_table(
        grouped, given(options), truth=truth, threads=threads, summary=summary, by_length=by_length, force=force
    )
    if Path("-") not in (summary, by_length):
        click.echo(scores.as_text(), nl=False)
