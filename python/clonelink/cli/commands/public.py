from pathlib import Path
from typing import Any

import click

from clonelink.cli.clone_options import input_options, take_inputs
from clonelink.cli.options import OUTPUT_FILE, force_option, given, options_of, output_file_option
from clonelink.matching.options import PublicOptions


@click.command(epilog="Example: clonelink public clones.tsv -o public.tsv --table clonotypes.tsv")
@output_file_option
@click.option("--table", type=OUTPUT_FILE, help="Write a TSV with one row for each public clonotype.")
@options_of(PublicOptions)
@input_options
@force_option
def command(output: Path, table: Path | None, force: bool, **arguments: Any) -> None:
    """Find the clonotypes that several subjects share.

    INPUT is a table of clones from any tool, or one such table for each subject. Clones of different subjects form a
    public clonotype if they have the same V and J genes and similar CDR3s.

    The output has every input row, with its clonotype in public_id. The column identical_nucleotides marks clones that
    share a junction with another subject base for base, which may be contamination.
    """
    from clonelink.workflows.public import find_public

    find_public(take_inputs(arguments), given(arguments), output=output, table=table, force=force)
