"""`consensus`: cluster many subsamples for each k, and tabulate how steadily the samples stay together."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.errors import DataError, OptionError
from clonelink.expression import resampling
from clonelink.expression.dataset import Dataset, prepare
from clonelink.expression.options import ConsensusOptions
from clonelink.expression.result import Result
from clonelink.expression.values.arrays import Integers, serial_blas
from clonelink.expression.values.distances import Space
from clonelink.expression.values.limits import MAX_CONSENSUS_SAMPLES, check_memory
from clonelink.expression.values.matrix import Matrix
from clonelink.expression.values.preparation import narrowed
from clonelink.progress import step


@dataclass(repr=False)
class ConsensusResult(Result):
    command = "consensus"
    table_names = ("samples", "areas", "ambiguous_pairs", "cdf", "cluster_consensus", "item_consensus")

    by_k: dict[int, resampling.Consensus]

    def consensus_matrix(self, k: int) -> Floats:
        """For each pair of samples, the share of the draws with both in which they were clustered together."""
        if k not in self.by_k:
            raise OptionError(f"k must be from 2 to {max(self.by_k)}, not {k!r}")
        return _core.expression.consensus_matrix(votes=self.by_k[k].votes, threads=self.settings.threads)

    def mean_cluster_consensus(self) -> dict[int, float]:
        return {k: float(np.nanmean(found.cluster_consensus)) for k, found in self.by_k.items()}

    def _samples_table(self) -> pd.DataFrame:
        classes = {f"k{k}": found.classes.astype(int) + 1 for k, found in self.by_k.items()}
        return pd.DataFrame({"sample": self.matrix.samples, **classes})

    def _areas_table(self) -> pd.DataFrame:
        areas = np.array([found.cdf.mean() for found in self.by_k.values()])
        deltas = np.diff(areas, prepend=0) / np.append(1, areas[:-1])
        return pd.DataFrame({"k": list(self.by_k), "area": areas, "delta_area": deltas})

    def _ambiguous_pairs_table(self) -> pd.DataFrame:
        return pd.DataFrame({"k": list(self.by_k), "pac": [found.ambiguous_share for found in self.by_k.values()]})

    def _cdf_table(self) -> pd.DataFrame:
        rows = ((k, edge / 100, share) for k, found in self.by_k.items() for edge, share in enumerate(found.cdf, 1))
        return pd.DataFrame(rows, columns=["k", "consensus", "cdf"])

    def _cluster_consensus_table(self) -> pd.DataFrame:
        rows = (
            (k, cluster, size, mean)
            for k, found in self.by_k.items()
            for cluster, (size, mean) in enumerate(zip(found.sizes, found.cluster_consensus, strict=True), 1)
        )
        return pd.DataFrame(rows, columns=["k", "cluster", "samples", "consensus"])

    def _item_consensus_table(self) -> pd.DataFrame:
        blocks = (
            pd.DataFrame({"k": k, "cluster": cluster, "sample": self.matrix.samples, "consensus": means})
            for k, found in self.by_k.items()
            for cluster, means in enumerate(found.item_consensus.T, 1)
        )
        return pd.concat(blocks, ignore_index=True)


@step("Cluster")
def run_consensus(
    dataset: Dataset, options: ConsensusOptions, threads: int, given_draws: ArrayLike | None = None
) -> ConsensusResult:
    """`given_draws` has the sample positions of one draw in each row. Without it, they are drawn at random."""
    matrix = dataset.matrix
    count = len(matrix.samples)
    if count > MAX_CONSENSUS_SAMPLES:
        raise DataError(
            f"{matrix.source}: {count:,} samples, but the limit for consensus is {MAX_CONSENSUS_SAMPLES:,}; "
            "use iterate or pam"
        )
    needed = 14 * count**2 + 4 * count * min(options.max_k, count) * options.draws
    check_memory(needed, f"{matrix.source}: consensus of {count:,} samples", "use fewer samples, or iterate or pam")
    draws = _random_draws(matrix, options) if given_draws is None else _checked_draws(given_draws, count)
    ks = list(range(2, min(options.max_k, draws.shape[1] - 1) + 1))
    prepared = prepare(dataset, options, MAX_CONSENSUS_SAMPLES, threads)
    matrix, distance = prepared.matrix, prepared.settings.distance
    linkage = options.linkage if options.algorithm == "hierarchical" else None
    with serial_blas():
        values = narrowed(matrix, prepared.options["top_features"], distance).values
        if options.feature_fraction == 1:
            votes = resampling.votes_on_all_features(Space(values, distance, threads), draws, ks, linkage)
        elif (features := _share(options.feature_fraction, values.shape[1])) >= 2:
            votes = resampling.votes_on_drawn_features(values, draws, features, ks, linkage, prepared.settings)
        else:
            raise DataError(
                f"{matrix.source}: a feature fraction of {options.feature_fraction} leaves fewer than 2 features"
            )
    by_k = resampling.summarise(votes, ks, options.final_linkage, threads)
    return ConsensusResult(**vars(prepared), by_k=by_k)


def _share(fraction: float, count: int) -> int:
    """Rounded down, as in ConsensusClusterPlus, but not for a rounding error: 0.29 of 100 is 29."""
    return math.floor(fraction * count + 1e-9)


def _random_draws(matrix: Matrix, options: ConsensusOptions) -> Integers:
    count, fraction = len(matrix.samples), options.sample_fraction
    if (size := _share(fraction, count)) < 3:
        raise DataError(f"{matrix.source}: a sample fraction of {fraction} leaves {size} samples; a draw needs 3")
    return resampling.draw_subsets(np.random.default_rng(options.seed), options.draws, count, size)


def _checked_draws(draws: ArrayLike, count: int) -> Integers:
    given = np.sort(draws)
    is_table = given.ndim == 2 and given.shape[1] >= 3 and given.dtype.kind in "iu"
    if not (is_table and given.min() >= 0 and given.max() < count and np.diff(given).all()):
        raise OptionError(f"each row of draws must hold at least 3 distinct positions from 0 to {count - 1}")
    return given
