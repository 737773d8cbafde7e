"""The commands that look across clones and subjects."""

from typing import Any

import click

from clonelink.cli.clone_options import input_options, parse_columns
from clonelink.cli.options import INPUT_FILE, OUTPUT_FILE, force_option, options_of, output_file_option, run_job
from clonelink.matching.options import PublicOptions, SearchOptions


@click.command(epilog="Example: clonelink search antibodies.xlsx clones.tsv -o hits.tsv --identity 0.8")
@click.argument("queries", type=INPUT_FILE)
@output_file_option
@options_of(SearchOptions)
@click.option(
    "--query-column",
    "query_columns",
    metavar="NAME=COLUMN",
    multiple=True,
    callback=parse_columns,
    help="Say which column of QUERIES holds what, as in cdr3_aa=Loop3. Repeatable.",
)
@input_options
@force_option
def search(**arguments: Any) -> None:
    """Find sequences that resemble known antibodies.

    QUERIES is a table, a spreadsheet or a FASTA file of the antibodies. Each has a CDR3, by any usual convention, or a
    whole chain as protein or DNA. If a query names a V or J gene, its hits must have that gene too. If it has a light
    chain, a paired cell must share that. INPUT is any repertoire, with or without clones.

    The output has every row whose CDR3 has the length of a query's and reaches --identity, once for each query that it
    matches. New columns give the query, the identity, the differing residues, and whether the V gene is the same.
    """
    from clonelink.workflows.matching import search_repertoires

    run_job(search_repertoires, arguments)


@click.command(epilog="Example: clonelink public clones.tsv -o public.tsv --table clonotypes.tsv")
@output_file_option
@click.option("--table", type=OUTPUT_FILE, help="Write a TSV with one row for each public clonotype.")
@options_of(PublicOptions)
@input_options
@force_option
def public(**arguments: Any) -> None:
    """Find the clonotypes that several subjects share.

    INPUT is a table of clones from any tool, or one such table for each subject. Clones of different subjects form a
    public clonotype if they have the same V and J genes and similar CDR3s.

    The output has every input row, with its clonotype in public_id. The column identical_nucleotides marks clones that
    share a junction with another subject base for base, which may be contamination.
    """
    from clonelink.workflows.matching import find_public

    run_job(find_public, arguments)
