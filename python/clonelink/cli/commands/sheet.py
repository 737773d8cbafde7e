import json
from pathlib import Path

import click

from clonelink.cli.options import INPUT_FILE


@click.command(epilog="Example: clonelink sheet samples.xlsx")
@click.argument("sheet", type=INPUT_FILE)
def command(sheet: Path) -> None:
    """Print a sample sheet as JSON, for pipelines.

    The result is a list of rows, as --sample-sheet understands them. The header comes first, and `file` is the first
    column. The files are not opened, so they may be URLs that a workflow engine fetches.
    """
    from clonelink.airr.sample_sheet import read_listing

    files, columns = read_listing(sheet)
    click.echo(json.dumps([["file", *columns], *zip(files, *columns.values(), strict=True)]))
