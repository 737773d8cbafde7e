"""The expression commands as calls. They have the commands' option names, and never change their input."""

from typing import Any

from clonelink.api.keywords import takes
from clonelink.expression.consensus import ConsensusResult
from clonelink.expression.iterate import IterateResult
from clonelink.expression.options import ConsensusOptions, IterateOptions, MatrixOptions, PamOptions
from clonelink.expression.pam import PamResult
from clonelink.expression.steps import (
    FlagOutliers,
    ProposeClusterings,
    ScoreClusterings,
    ScoreObservations,
    SelectFeatures,
    TestHeterogeneity,
)
from clonelink.workflows import expression as jobs

__all__ = ["consensus", "iterate", "pam", "report_page"]


@takes(IterateOptions, MatrixOptions)
def iterate(
    data: Any,
    *,
    threads: int | None = None,
    clusterer: Any = None,
    select_features: SelectFeatures | None = None,
    propose_clusterings: ProposeClusterings | None = None,
    score_clusterings: ScoreClusterings | None = None,
    test_heterogeneity: TestHeterogeneity | None = None,
    score_observations: ScoreObservations | None = None,
    flag_outliers: FlagOutliers | None = None,
    **options: Any,
) -> IterateResult:
    """Cluster the samples of an expression matrix, and then cluster again inside each cluster.

    `data` is an AnnData, a path, or a DataFrame, array or sparse matrix with its samples in columns. `batch` may be a
    column of the AnnData's obs, or a list with each sample's batch.

    The result's `samples` is a frame with each sample's `major_cluster` and `cluster`. `table(name)` gives any table
    that the command writes, and `annotate(adata)` gives a copy of an AnnData with the clusters in its obs.

    - `select_features` to `flag_outliers`: your own functions in place of the six steps in docs/expression.md.
    - `clusterer`: a scikit-learn clusterer that proposes the clusterings.

    Giving any of these selects the silhouette rule, unless you also give `split_rule`.

    >>> markers = clonelink.iterate("matrix.tsv").table("markers")
    """
    steps = {
        "clusterer": clusterer,
        "select_features": select_features,
        "propose_clusterings": propose_clusterings,
        "score_clusterings": score_clusterings,
        "test_heterogeneity": test_heterogeneity,
        "score_observations": score_observations,
        "flag_outliers": flag_outliers,
    }
    return jobs.iterate(data, {**options, **steps, "threads": threads})


@takes(PamOptions, MatrixOptions)
def pam(data: Any, k: int | None = None, *, threads: int | None = None, **options: Any) -> PamResult:
    """Divide the samples into `k` clusters around medoids. Without `k`, try every number from 2 to `max_k`.

    `data` is as for `iterate`. The result has `samples`, `table` and `annotate` too, and its `k` is the number of
    clusters with the best mean silhouette.

    >>> clusters = clonelink.pam("matrix.tsv", k=3).samples["cluster"]
    """
    return jobs.pam(data, {**options, "k": k, "threads": threads})


@takes(ConsensusOptions, MatrixOptions)
def consensus(data: Any, *, threads: int | None = None, **options: Any) -> ConsensusResult:
    """Cluster many random subsets of the samples, and group the samples by how often they stay together.

    `data` is as for `iterate`. `draws` may be a number of subsets, or a table with the positions of one subset's
    samples in each row. The result has `samples`, `table` and `annotate` too. Its `consensus_matrix(k)` gives, for
    each pair of samples, the share of the subsets with both in which they were clustered together.

    >>> together = clonelink.consensus("matrix.tsv", max_k=4).consensus_matrix(3)
    """
    return jobs.consensus(data, {**options, "threads": threads})


@takes()
def report_page(result: "IterateResult | PamResult | ConsensusResult", labels: Any = None) -> str:
    """Make the HTML page that `--report` writes, as text, for a result of `iterate`, `pam` or `consensus`.

    `labels` has a known label for each sample, or is a DataFrame with several such columns.

    >>> html = clonelink.report_page(clonelink.iterate("matrix.tsv"))
    """
    return jobs.report_page(result, labels)
