"""The `clonelink` command: finds a subcommand, and turns every failure into one line and an exit status."""

import atexit
import errno
import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from clonelink import __version__
from clonelink.errors import ClonelinkError, OptionError
from clonelink.progress import step
from clonelink.stopping import stop_on_signals

_TOPICS = {
    "annotate": ("annotate",),
    "clones": ("clones", "fit", "report"),
    "define_clones": ("define-clones",),
    "demo": ("demo",),
    "distances": ("nearest", "threshold"),
    "evaluation": ("simulate", "evaluate", "compare"),
    "expression": ("iterate", "pam", "consensus"),
    "lineages": ("lineages",),
    "matching": ("search", "public"),
    "shards": ("split", "merge", "sheet"),
}
_MODULES = {name: module for module, names in _TOPICS.items() for name in names}
# Under a cap on memory, loading a library or starting a thread fails first. Only these words tell that from a bug.
_SIGNS_OF_A_CAP = ("failed to map segment", "can't start new thread", "Resource temporarily unavailable")


def _show_steps(context: click.Context, parameter: click.Parameter, is_given: bool) -> None:
    if is_given:
        logging.getLogger("clonelink").setLevel(logging.DEBUG)
        context.with_resource(step("All steps, with the imports between them"))


_VERBOSE = click.Option(
    ["--verbose"], is_flag=True, expose_value=False, callback=_show_steps, help="Print each step's time and memory."
)


class _LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"clonelink.cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        if _VERBOSE not in command.params:
            command.params.append(_VERBOSE)
        return command


@click.group(
    cls=_LazyCommands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 110},
    epilog="Example: clonelink clones repertoire.tsv -o clones.tsv",
)
@click.version_option(__version__, message="clonelink %(version)s")
def cli() -> None:
    """Group B-cell receptor sequences into clones, and cluster expression data iteratively."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    messages = logging.StreamHandler(sys.stderr)
    logger = logging.getLogger("clonelink")
    logger.addHandler(messages)
    logger.setLevel(logging.INFO)
    try:
        status = cli.main(arguments, prog_name="clonelink", standalone_mode=False)
        sys.stdout.flush()
        return int(status or 0)
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", 130)
    except ClonelinkError as error:
        return _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        return _fail("out of memory", 1)
    except OSError as error:
        return _fail(_describe(error), 1)
    except Exception as error:
        signs = [sign for sign in _SIGNS_OF_A_CAP if sign in str(error)]
        if not signs:
            raise
        return _fail(f"out of memory ({signs[0]}); allow more, or give fewer --threads", 1)
    finally:
        logger.removeHandler(messages)
        logger.setLevel(logging.NOTSET)


def run() -> NoReturn:
    """The process's entry point."""
    stop_on_signals()
    # Our own threads share out the matrix products, and starting idle BLAS threads slows every command.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes many objects and no garbage, so looking for cycles less often shortens the start.
    gc.set_threshold(200_000)
    status = main()
    # Every output is closed by now, and tearing down NumPy and Arrow takes a tenth of a small job's time.
    atexit._run_exitfuncs()
    os._exit(status)


def _describe(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # `Outputs` names any other file
        return f"cannot write a temporary file (TMPDIR names their folder) or the standard output: {error.strerror}"
    return str(error)


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status
