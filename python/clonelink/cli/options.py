"""Options and argument types that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from clonelink.options import Option, OptionGroup, as_flag
from clonelink.resources import MAX_THREADS

Result = TypeVar("Result")
Command = TypeVar("Command", bound=Callable[..., Any])

INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)

_OTHER_FORMATS = (".csv", ".parquet", ".feather", ".xlsx", ".zip", ".bz2", ".xz", ".zst")


def combined(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def options_of(*groups: type[OptionGroup], only: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """The command-line options of these groups, or `only` some of them. The groups check the values."""
    options = {name: option for group in groups for name, option in group.declared().items()}
    return combined(*(_as_click_option(name, options[name]) for name in only or options))


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that the user typed, without those that stand at their defaults: what a library call gets."""
    source_of = click.get_current_context().get_parameter_source
    return {name: value for name, value in arguments.items() if source_of(name) is not ParameterSource.DEFAULT}


def run_job(workflow: Callable[..., Result], arguments: Mapping[str, Any]) -> Result:
    """Call a workflow with the arguments that it names, the values of `input_options`, and the rest as its options."""
    from clonelink.repertoire.inputs import Inputs  # noqa: PLC0415 (--help needs no NumPy)

    wanted, rest = inspect.signature(workflow).parameters, dict(arguments)
    if "inputs" in wanted and wanted["inputs"].annotation is Inputs:
        rest["inputs"] = Inputs.of(
            **{name: rest.pop(name) for name in ("inputs", "sample_sheet", "columns", "threads")}
        )
    named = {name: rest.pop(name) for name in wanted if name in rest}
    return workflow(**named, options=given(rest))


def _as_click_option(name: str, option: Option) -> Callable[[Command], Command]:
    flag = as_flag(name)
    if option.kind == "flag":
        flags = f"{flag}/{as_flag(f'no_{name}')}" if option.default else flag
        return click.option(flags, is_flag=True, default=option.default, help=option.help)
    plain_type = {"whole": int, "number": float}.get(option.kind, str)
    return click.option(
        flag,
        default=option.default,
        type=click.Choice(option.choices, case_sensitive=False) if option.choices else plain_type,
        multiple=option.kind == "names",
        metavar=option.metavar,
        help=option.help,
    )


def check_tsv_name(context: click.Context, parameter: click.Parameter, path: Path | None) -> Path | None:
    if path and path.name.lower().removesuffix(".gz").endswith(_OTHER_FORMATS):
        raise click.BadParameter(f"the output is TSV, which the name {path.name} would hide; end it in .tsv or .tsv.gz")
    return path


threads_option = click.option(
    "--threads",
    type=click.IntRange(1, MAX_THREADS),
    metavar="N",
    help="Threads to use. Results do not depend on it.  [default: the CPUs available]",
)
seed_option = click.option("--seed", type=click.IntRange(0, 2**63 - 1), metavar="N", default=0, help="Random seed.")
force_option = click.option("--force", is_flag=True, help="Replace files that are not unchanged earlier results.")
output_file_option = click.option(
    "-o",
    "--output",
    type=OUTPUT_FILE,
    required=True,
    callback=check_tsv_name,
    help="Output TSV; .gz compresses it, - is standard output.",
)
output_folder_option = click.option("-o", "--output", type=OUTPUT_FOLDER, required=True, help="Output folder.")
