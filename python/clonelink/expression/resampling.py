"""Consensus clustering (Monti et al. 2003), as ConsensusClusterPlus defines it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.expression.group import Settings
from clonelink.expression.values.arrays import Integers, Values, memberships, spans
from clonelink.expression.values.distances import Space
from clonelink.progress import progress
from clonelink.resources import memory_bytes

_DRAWS_PER_THREAD_AND_STEP = 25


@dataclass(frozen=True)
class Consensus:
    """The outcome for one k."""

    votes: NDArray[np.uint16]  # draws by samples: the cluster, or 0 if not drawn
    classes: Integers
    leaf_order: Integers
    cdf: Floats  # at 0.01, 0.02 ... 1
    class_sums: Floats  # samples by classes

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.classes)

    @property
    def ambiguous_share(self) -> float:
        """The share of pairs with a consensus above 0.1 and at most 0.9: the PAC of Şenbabaoğlu et al. (2014)."""
        return float(self.cdf[89] - self.cdf[9])

    @property
    def item_consensus(self) -> Floats:
        """Samples by classes: the mean consensus with the class's other members."""
        return _ratio(self.class_sums, self.sizes - memberships(self.classes).T)

    @property
    def cluster_consensus(self) -> Floats:
        """Each class's mean consensus over its pairs."""
        return _ratio((self.class_sums * memberships(self.classes).T).sum(axis=0), self.sizes * (self.sizes - 1.0))


def draw_subsets(random: np.random.Generator, draws: int, count: int, size: int) -> Integers:
    return np.array([np.sort(random.choice(count, size, replace=False)) for _ in range(draws)])


def votes_on_all_features(space: Space, draws: Integers, ks: Sequence[int], linkage: str | None) -> NDArray[np.uint16]:
    """Every draw reads the one distance matrix."""
    threads = _threads_that_fit(space.size, space.threads) if linkage else space.threads
    votes = []
    with progress("Clustering", len(draws), "draws") as advance:
        for step in spans(len(draws), _DRAWS_PER_THREAD_AND_STEP * threads):
            votes.append(
                _core.expression.cluster_draws(
                    distances=space.matrix, draws=draws[step], ks=ks, linkage=linkage, threads=threads
                )
            )
            advance(step.stop - step.start)
    return np.concatenate(votes, axis=1)


def votes_on_drawn_features(
    values: Values, draws: Integers, features: int, ks: Sequence[int], linkage: str | None, settings: Settings
) -> NDArray[np.uint16]:
    """Each draw has features, and so distances, of its own."""
    random = np.random.default_rng([settings.seed, 1])
    votes = np.zeros((len(ks), len(draws), values.shape[0]), dtype=np.uint16)
    with progress("Clustering", len(draws), "draws") as advance:
        for place, rows in enumerate(draws):
            columns = draw_subsets(random, 1, values.shape[1], features)[0]
            space = Space(values[rows][:, columns], settings.distance, settings.threads)
            everyone = np.arange(len(rows))[None]
            own = _core.expression.cluster_draws(
                distances=space.matrix, draws=everyone, ks=ks, linkage=linkage, threads=space.threads
            )
            votes[:, place, rows] = own[:, 0]
            advance(1)
    return votes


def summarise(votes: NDArray[np.uint16], ks: Sequence[int], linkage: str, threads: int) -> dict[int, Consensus]:
    summaries = _core.expression.summarise(
        votes=votes, ks=ks, linkage=linkage, threads=_threads_that_fit(votes.shape[2], threads)
    )
    return {
        k: Consensus(own_votes, classes, order, np.cumsum(histogram) / sum(histogram), sums)
        for k, own_votes, (classes, order, histogram, sums) in zip(ks, votes, summaries, strict=True)
    }


def _threads_that_fit(samples: int, threads: int) -> int:
    """Each thread that builds a tree holds half a matrix."""
    return max(1, min(threads, (memory_bytes() * 3 // 4 - 8 * samples**2) // (4 * samples**2)))


def _ratio(sums: Floats, counts: Floats) -> Floats:
    return sums / np.where(counts > 0, counts, np.nan)
