"""The commands for expression data."""

import logging
from pathlib import Path
from typing import Any

import click

from clonelink.cli.options import (
    INPUT_FILE,
    OUTPUT_FILE,
    combined,
    force_option,
    given,
    options_of,
    output_folder_option,
    threads_option,
)
from clonelink.expression.options import ConsensusOptions, IterateOptions, MatrixOptions, PamOptions

logger = logging.getLogger(__name__)

matrix_options = combined(
    click.argument("matrix", type=click.Path(exists=True, allow_dash=True, path_type=Path)),
    output_folder_option,
    options_of(MatrixOptions),
    click.option("--labels", type=INPUT_FILE, help="A table of samples and known labels to compare the clusters with."),
    click.option(
        "--label-column",
        metavar="NAME",
        multiple=True,
        help="The column of --labels, or of an h5ad file's obs. Can be repeated.  "
        "[default: the one after the samples' names]",
    ),
    click.option("--report", type=OUTPUT_FILE, metavar="FILE.html", help="Also write a self-contained HTML report."),
    force_option,
    threads_option,
)


@click.command(epilog="Example: clonelink iterate expression.tsv -o clusters --report clusters.html")
@matrix_options
@options_of(IterateOptions)
def iterate(**arguments: Any) -> None:
    """Cluster samples or cells, then again inside each cluster.

    MATRIX holds expression values: a table (TSV, CSV, Excel, Parquet), an h5ad file, or a 10x folder or .h5 file.

    In the output folder, samples.tsv gives each sample a major_cluster, which is the level to look at first, and a
    finer cluster. splits.tsv has the tree of splits, and the other files have the scores, features and markers of each
    split.
    """
    from clonelink.workflows import expression

    result = expression.run_to_folder(expression.iterate, given(arguments))
    counts = (
        "Samples: {samples:,}. Major clusters: {major_clusters:,}. Clusters: {clusters:,}. Set aside: {set_aside:,}."
    )
    logger.info(counts.format(**result.summary()))


@click.command(epilog="Example: clonelink pam expression.tsv -o clusters --max-k 8")
@matrix_options
@click.option("-k", "--k", type=int, metavar="K", help=PamOptions.declared()["k"].help)  # by hand, for its short form
@options_of(PamOptions, only=tuple(name for name in PamOptions.declared() if name != "k"))
def pam(**arguments: Any) -> None:
    """Cluster samples or cells around medoids, as R's pam does.

    MATRIX holds expression values: a table (TSV, CSV, Excel, Parquet), an h5ad file, or a 10x folder or .h5 file. A
    medoid is the most central sample of a cluster.

    In the output folder, samples.tsv has the clusters for each number of clusters k, and its column cluster repeats
    those of the k with the best mean silhouette. scores.tsv has each k's silhouette, and medoids.tsv its medoids.
    """
    from clonelink.workflows import expression

    result = expression.run_to_folder(expression.pam, given(arguments))
    logger.info(
        "Samples: {samples:,}. Clusters: {k}. Mean silhouette: {mean_silhouette:.3f}.".format(**result.summary())
    )


@click.command(epilog="Example: clonelink consensus expression.tsv -o consensus --max-k 6 --report consensus.html")
@matrix_options
@click.option("--matrices/--no-matrices", default=True, help="Write each k's consensus matrix.")
@options_of(ConsensusOptions)
def consensus(**arguments: Any) -> None:
    """Measure how stable clusters are across random subsamples.

    MATRIX holds expression values: a table (TSV, CSV, Excel, Parquet), an h5ad file, or a 10x folder or .h5 file. The
    consensus of two samples is how often they were clustered together, of the draws that had both.

    In the output folder, samples.tsv has the clusters for each number of clusters k. A stable k has a low share in
    ambiguous_pairs.tsv. The other files have the consensus matrices and their summaries.
    """
    from clonelink.workflows import expression

    result = expression.run_to_folder(expression.consensus, given(arguments))
    logger.info(f"Samples: {len(result.matrix.samples):,}. Consensus classes for k = 2 to {max(result.by_k)}.")
    shares = ", ".join(f"{found.ambiguous_share:.1%} at k = {k}" for k, found in result.by_k.items())
    logger.info(f"Ambiguous pairs: {shares}.")
