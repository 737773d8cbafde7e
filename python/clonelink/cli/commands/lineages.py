from typing import Any

import click

from clonelink.ancestry.options import PLOT_FORMATS, LineageOptions
from clonelink.cli.clone_options import NameLists, input_options
from clonelink.cli.options import OUTPUT_FILE, OUTPUT_FOLDER, force_option, options_of, output_folder_option, run_job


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

    run_job(build_lineages, arguments)
