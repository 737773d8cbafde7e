import logging
import shlex
from pathlib import Path

import click

from clonelink.cli.commands.clones import clones
from clonelink.cli.commands.evaluation import evaluate, simulate
from clonelink.cli.options import force_option, output_folder_option, seed_option, threads_option

logger = logging.getLogger(__name__)


@click.command(epilog="Example: clonelink demo -o demo")
@output_folder_option
@seed_option
@threads_option
@force_option
def demo(force: bool, output: Path, seed: int, threads: int | None) -> None:
    """Try clonelink on simulated data.

    Simulates the reads of two subjects, annotates them and groups them into clones, writes a report, and scores the
    clones against the true ones. Each step's command is shown.
    """
    from clonelink.tables.outputs import Outputs

    folder = output.absolute() if str(output).startswith("-") else output  # or its files would read as options
    simulated, reads = folder / "simulated.tsv", folder / "reads.fasta"
    grouped, report = folder / "clones.tsv", folder / "report.html"
    steps = {
        "simulate": (simulate, ["-o", simulated, "--reads", reads, "--rows", 20_000, "--subjects", 2, "--seed", seed]),
        "clones": (clones, [reads, "-o", grouped, "--summary", folder / "summary.json", "--report", report]),
        "evaluate": (evaluate, [grouped, "--summary", folder / "scores.json"]),
    }
    shared = [*(["--threads", threads] if threads else []), *(["--force"] if force else [])]
    with Outputs("demo") as outputs:
        outputs.folder(folder)
        for name, (command, arguments) in steps.items():
            words = [str(word) for word in (*arguments, *shared)]
            logger.info(f"$ clonelink {name} {shlex.join(words)}")
            with command.make_context(name, words) as context:
                command.invoke(context)
    logger.info(f"\nOpen {report} in a browser. The clones are in {grouped}, column clone_id.")
