"""What the commands that read repertoires share."""

from pathlib import Path

import click

from clonelink.cli.options import INPUT_FILE, OUTPUT_FILE, OUTPUT_FOLDER, combined, options_of, threads_option
from clonelink.describe.options import StudyOptions
from clonelink.germline.options import FASTA_ENDINGS


class NameLists(click.Command):
    """Lets `--group-by a b` stand for `--group-by a --group-by b`, for options whose metavar ends in dots."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (param for param in self.params if isinstance(param, click.Option))
        lists = {flag: option for option in options if (option.metavar or "").endswith("...") for flag in option.opts}
        takes_inputs = any(isinstance(param, click.Argument) for param in self.params)
        spelled: list[str] = []
        flag = None
        for word in args:
            # The inputs may follow such a list: a file's name ends it, unless the list is of such files.
            is_listed = flag and lists[flag].metavar == "FASTA..." and word.lower().endswith(FASTA_ENDINGS)
            if word.startswith("-") or (takes_inputs and spelled[-1:] != [flag] and _is_file(word) and not is_listed):
                flag = word if word in lists else None
            elif flag and spelled[-1] != flag:
                spelled.append(flag)
            spelled.append(word)
        rest = super().parse_args(ctx, spelled)
        has_inputs = not takes_inputs or ctx.params.get("inputs", True) or ctx.params.get("sample_sheet")
        if not has_inputs and len(ctx.params.get("germlines") or ()) > 1:
            ctx.fail("--germlines takes every FASTA file that follows it; put the reads before it")
        return rest


def _is_file(word: str) -> bool:
    return Path(word).exists() and not Path(word).is_dir()


def parse_columns(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    split = [pair.partition("=") for pair in pairs]
    if not all(name and column for name, _, column in split):
        raise click.BadParameter("write it as AIRR_NAME=YOUR_COLUMN, such as v_call=v_call_genotyped")
    if len({name.strip() for name, _, _ in split}) < len(set(pairs)):
        raise click.BadParameter("one name is given two columns")
    return {name.strip(): column.strip() for name, _, column in split}


input_options = combined(
    click.argument("inputs", metavar="INPUT...", nargs=-1, type=INPUT_FILE),
    click.option(
        "--sample-sheet", type=INPUT_FILE, help="Instead of INPUT: a table of file, subject_id and sample_id."
    ),
    click.option(
        "--column",
        "columns",
        metavar="NAME=COLUMN",
        multiple=True,
        callback=parse_columns,
        help="Read an AIRR column from another one. Repeatable.",
    ),
    threads_option,
)

# The files that describe clones, which `clones` and `report` both write.
describing_options = combined(
    click.option("--clone-table", type=OUTPUT_FILE, help="Write a TSV with one row for each clone."),
    click.option("--cell-table", type=OUTPUT_FILE, help="Write a TSV with one row for each cell."),
    click.option("--tables", type=OUTPUT_FOLDER, help="Write each group's abundance, overlap and diversity here."),
    click.option("--plots", type=OUTPUT_FOLDER, help="Save the report's plots here."),
    click.option("--plot-format", type=click.Choice(["svg", "png"], False), default="svg", help="For --plots."),
    options_of(StudyOptions),
)
