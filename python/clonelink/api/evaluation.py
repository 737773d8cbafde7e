"""`simulate`, `evaluate` and `compare` as calls. Their options are the commands', with _ for -."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from clonelink.api.keywords import takes
from clonelink.evaluation.judgement import Evaluation
from clonelink.evaluation.options import CompareOptions, EvaluateOptions
from clonelink.options import FilePath
from clonelink.simulation.options import Design
from clonelink.workflows.evaluate import evaluate_table
from clonelink.workflows.simulate import simulated_frame

if TYPE_CHECKING:
    from clonelink.evaluation.comparison import Comparison

__all__ = ["compare", "evaluate", "simulate"]


@takes(Design)
def simulate(
    rows: int | None = None,
    *,
    naive: FilePath | pd.DataFrame | None = None,
    trees: FilePath | pd.DataFrame | None = None,
    reads: FilePath | None = None,
    force: bool = False,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Simulate `rows` B-cell receptor chains (10,000 by default), as an AIRR frame with each one's `true_clone`.

    `naive` supplies your own ancestors and `trees` your own trees, each as a file or a frame. docs/simulation.md
    describes both, and the model. `reads` names a FASTA file to write the sequences to.

    >>> simulated = clonelink.simulate(rows=2000, subjects=2, seed=1)
    """
    return simulated_frame(
        {"rows": rows, **options}, naive=naive, trees=trees, reads=reads, force=force, threads=threads
    )


@takes(EvaluateOptions)
def evaluate(
    frame: FilePath | pd.DataFrame,
    *,
    truth: FilePath | pd.DataFrame | None = None,
    threads: int | None = None,
    **options: Any,
) -> Evaluation:
    """Score any tool's clones, given as a frame or a file, against the true ones.

    The true clones come from the column `true_clone`, or from the separate table `truth`. Without either, only the
    wrong links between pooled subjects are scored. The result has each score of docs/simulation.md as an attribute,
    such as `sensitivity`, `ppv` and `f1`. Its `by_length` is a frame of the scores for each junction length.

    >>> sensitivity = clonelink.evaluate(clones).sensitivity
    """
    return evaluate_table(frame, options, truth=truth, threads=threads)


@takes(CompareOptions)
def compare(
    inputs: FilePath | Sequence[FilePath] = (),
    *,
    sample_sheet: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
    naive: FilePath | None = None,
    trees: FilePath | Sequence[FilePath] = (),
    threads: int | None = None,
    **options: Any,
) -> "Comparison":
    """Repeat the comparison of methods that Gupta et al. 2017 made, on simulations or on the files in `inputs`.

    `naive` and `trees` are files for the simulations, as for `simulate`. The result has each table of
    docs/simulation.md as a frame, such as `summary`, `scores` and `tests`.

    >>> summary = clonelink.compare(rows=1000, repeats=2).summary
    """
    from clonelink.workflows.compare import run_comparison  # noqa: PLC0415 (SciPy and Matplotlib are slow to import)

    return run_comparison(
        inputs, options, sample_sheet=sample_sheet, columns=columns, naive=naive, trees=trees, threads=threads
    )
