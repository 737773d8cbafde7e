import logging
from pathlib import Path
from typing import Any

import click

from clonelink.cli.clone_options import input_options
from clonelink.cli.commands.simulate import naive_option
from clonelink.cli.options import INPUT_FILE, force_option, given, options_of, output_folder_option
from clonelink.evaluation.options import CompareOptions

logger = logging.getLogger(__name__)
_READING = ("sample_sheet", "columns", "naive", "trees", "threads")


@click.command(epilog="Example: clonelink compare -o comparison --rows 10000 --repeats 3")
@output_folder_option
@input_options
@options_of(CompareOptions)
@naive_option
@click.option("--trees", type=INPUT_FILE, multiple=True, help="Lineage trees for one kind of repertoire. Repeatable.")
@force_option
def command(force: bool, output: Path, inputs: list[Path], **arguments: Any) -> None:
    """Compare the grouping methods with each other.

    This is the study of Gupta et al. 2017. The output folder gets report.html and the tables behind it. Without INPUT,
    the methods are compared on simulations. Files with true clones are scored against those. Files of real subjects are
    grouped together to see how often a clone wrongly spans two subjects, and simulations then supply sensitivity and
    PPV.
    """
    from clonelink.workflows.compare import run_comparison

    reading = {name: arguments.pop(name) for name in _READING}
    run_comparison(inputs, given(arguments), output=output, force=force, **reading)
    logger.info(f"Open {output / 'report.html'}")
