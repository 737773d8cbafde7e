import logging
from typing import Any

import click

from clonelink.cli.clone_options import DESCRIBING_FILES, NameLists, describing_options, input_options, take_inputs
from clonelink.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    check_tsv_name,
    force_option,
    given,
    options_of,
    output_file_option,
)
from clonelink.clones.options import GROUPING_OPTIONS
from clonelink.runs.record import RunRecord

logger = logging.getLogger(__name__)
_FILES = ("output", "failed", "summary", "report", "keep_ids", "id_changes", "force", *DESCRIBING_FILES)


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
def command(**arguments: Any) -> None:
    """Group sequences into clones.

    Writes every input row, in order and unchanged, with a clone_id or, in clone_note, the reason why it has none.
    INPUT is AIRR or another tool's table, as text, Excel, Parquet or Feather, compressed or not; - is standard input.
    """
    from clonelink.workflows.clones import group_clones

    inputs, files = take_inputs(arguments), {name: arguments.pop(name) for name in _FILES}
    grouping = group_clones(inputs, given(arguments), **files)
    counts, cells = RunRecord.of(grouping).counts, grouping.chains.cells
    logger.info(f"{counts['assigned']:,} of {counts['rows']:,} rows in {counts['clones']:,} clones")
    if cells:
        without = f"; cells without one: {_listed(cells.unassigned)}" if cells.unassigned else ""
        logger.info(f"{cells.count - sum(cells.unassigned.values()):,} of {cells.count:,} cells have a clone{without}")
    if counts["unassigned"]:
        logger.info(f"{'Rows without' if cells else 'Without'} a clone: {_listed(counts['unassigned'])}")


def _listed(reasons: dict[str, int]) -> str:
    return ", ".join(f"{note} {count:,}" for note, count in reasons.items())
