"""The options of `iterate`, `pam` and `consensus`, each declared once for the command and the library."""

import math
from dataclasses import dataclass
from functools import partial

from clonelink.expression.values import limits
from clonelink.options import OptionGroup, choice, number, text, whole

DISTANCES = ("pearson", "spearman", "euclidean", "cosine")
_LINKAGES = ("single", "average", "complete")

_max_k = partial(whole, 10, "Try each number of clusters from 2 to K.", least=2, metavar="K")
_sample_above = partial(
    whole,
    10_000,
    "With more samples than this, find the clusters in a random subset and then assign the other samples to them.",
    least=50,
    most=limits.MAX_FULL_MATRIX_SAMPLES,
)


@dataclass(frozen=True, kw_only=True)
class MatrixOptions(OptionGroup):
    """Where the values are in the input."""

    samples_in: str | None = choice(
        None, ("columns", "rows"), "Where a table has its samples.  [default: columns, unless the names say otherwise]"
    )
    layer: str | None = text(None, "The layer of an h5ad file to use instead of X, or raw.", metavar="NAME")
    use_rep: str | None = text(None, "Cluster this embedding of an h5ad file's obsm, such as X_pca.", metavar="KEY")


@dataclass(frozen=True, kw_only=True)
class CommonOptions(OptionGroup):
    """How the values are prepared and compared, whatever the job."""

    distance: str | None = choice(
        None,
        DISTANCES,
        "Distance between samples; a correlation r gives 1 - r.  "
        "[default: pearson; euclidean with --use-rep or --batch]",
    )
    transform: str | None = choice(
        None,
        ("auto", "none", "log", "array"),
        "log, for counts and TPM, scales each sample to the median total and takes log(1 + x). array, for unlogged "
        "intensities, takes log2 above the noise. auto recognises both, and leaves logged values alone.  "
        "[default: auto]",
    )
    top_features: int | None = whole(
        None,
        "Use the N most variable features, which iterate chooses again in each group.  [default: 1000 to 2000 under "
        "the significance rule; otherwise 2000 if auto takes logs, or else all]",
        least=2,
    )
    batch: str | None = text(
        None, "Correct for the batches in this column of --labels, or of an h5ad file's obs.", metavar="COLUMN"
    )
    seed: int = whole(0, "Random seed.")


@dataclass(frozen=True, kw_only=True)
class IterateOptions(CommonOptions):
    split_rule: str | None = choice(
        None,
        ("significance", "silhouette"),
        "significance splits a group only at a gap that is too clear to be chance. silhouette, the rule of iterClust, "
        "splits it if PAM's mean silhouette is above --min-silhouette.  [default: significance; silhouette with "
        "--max-k or --min-silhouette]",
    )
    max_k: int = _max_k()
    max_iterations: int | None = whole(
        None,
        "The most rounds of splitting.  [default: until nothing splits; 3 under the silhouette rule]",
        least=1,
        most=limits.MAX_ITERATIONS,
    )
    min_cluster_size: int = whole(5, "Fewest samples in a cluster.", least=1)
    min_features: int = whole(2, "Do not split a group that has fewer selected features.", least=1)
    min_silhouette: float = number(
        0.15, "The mean silhouette that a split must exceed under the silhouette rule.", least=-1, most=1, metavar="S"
    )
    alpha: float = number(
        0.05,
        "The significance rule's chance of any false split in the whole tree.",
        least=1e-6,
        most=0.5,
        metavar="P",
    )
    outlier_cutoff: float = number(
        -1.0,
        "At every split, set aside the samples whose silhouette is below this.",
        least=-math.inf,
        most=math.inf,
        metavar="S",
    )
    sample_above: int = _sample_above()


@dataclass(frozen=True, kw_only=True)
class PamOptions(CommonOptions):
    k: int | None = whole(None, "Make exactly K clusters.", least=1, metavar="K")
    max_k: int = _max_k()
    sample_above: int = _sample_above()


@dataclass(frozen=True, kw_only=True)
class ConsensusOptions(CommonOptions):
    max_k: int = _max_k()
    draws: int = whole(100, "Number of random subsamples.", least=1, most=limits.MAX_DRAWS)
    sample_fraction: float = number(0.8, "Share of the samples in a draw.", least=0, most=1, metavar="F")
    feature_fraction: float = number(1.0, "Share of the features in a draw.", least=0, most=1, metavar="F")
    algorithm: str = choice("pam", ("pam", "hierarchical"), "How each draw is clustered.")
    linkage: str = choice("average", _LINKAGES, "Linkage of --algorithm hierarchical.")
    final_linkage: str = choice("average", _LINKAGES, "Linkage that turns the consensus into the final clusters.")
