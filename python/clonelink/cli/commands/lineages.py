import logging
from typing import Any

import click

from clonelink.ancestry.options import PLOT_FORMATS, LineageOptions
from clonelink.cli.clone_options import NameLists, input_options, take_inputs
from clonelink.cli.options import OUTPUT_FILE, OUTPUT_FOLDER, force_option, given, options_of, output_folder_option

logger = logging.getLogger(__name__)
_FILES = ("output", "report", "plots", "plot_format", "force")


@click.command(cls=NameLists, epilog="Example: clonelink lineages clones.tsv -o lineages --report trees.html")
@output_folder_option
@click.option("--report", type=OUTPUT_FILE, help="Draw the trees and their alignments in an HTML page.")
@click.option("--plots", type=OUTPUT_FOLDER, help="Save each drawn tree as a file in this folder.")
@click.option("--plot-format", type=click.Choice(PLOT_FORMATS, False), default="svg", help="File type of --plots.")
@options_of(LineageOptions)
@input_options
@force_option
def lineages(**arguments: Any) -> None:
    """Find each clone's naive ancestor, mutations and tree.

    INPUT is a table of clones from any tool. It needs clone_id and the sequences, which may be aligned or not.

    The output folder gets rows.tsv (each row's germline and mutations), lineages.tsv (each clone's ancestor), and the
    trees as nodes.tsv, trees.nwk, clones.json and fasta/. Unless you choose clones with --top or --clone, every clone
    that reaches --min-size gets a tree, the 1,000 largest get a FASTA file, and the 12 largest are drawn.
    """
    from clonelink.workflows.lineages import build_lineages

    inputs, files = take_inputs(arguments), {name: arguments.pop(name) for name in _FILES}
    counts = build_lineages(inputs, given(arguments), **files).counts()
    logger.info(
        f"Clones: {counts.clones:,}; trees: {counts.trees:,}, which hold {counts.in_trees:,} of {counts.rows:,} rows"
    )
    if counts.reasons:
        logger.info("In no tree: " + ", ".join(f"{reason} {count:,}" for reason, count in counts.reasons.items()))
