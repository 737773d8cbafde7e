"""PAM and silhouettes: on the full distance matrix or, for many samples, by sampling (CLARA)."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.expression.values.arrays import Integers, memberships
from clonelink.expression.values.distances import Space

_log = logging.getLogger(__name__)
_DRAWS = 5
_DRAW_SIZE = 2000
_REFERENCE_SIZE = 1000


@dataclass(frozen=True)
class Partition:
    labels: Integers  # from 0, by first appearance
    medoids: Integers  # in cluster order
    build_objective: float  # mean distance to the nearest medoid after BUILD; NaN under sampling
    objective: float


def by_first_appearance(labels: Integers) -> Integers:
    _, first, which = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[which]


def partitions(space: Space, ks: Sequence[int], sample_above: int, seed: int) -> list[Partition]:
    if space.size <= sample_above:
        return [
            Partition(*found) for found in _core.expression.pam(distances=space.matrix, ks=ks, threads=space.threads)
        ]
    size = min(space.size, max(min(_DRAW_SIZE, sample_above), 40 + 2 * max(ks)))
    _log.info(
        f"{space.size:,} samples are more than --sample-above ({sample_above:,}): "
        f"choosing medoids from {_DRAWS} draws of {size:,} (CLARA)."
    )
    random = np.random.default_rng(seed)
    best: dict[int, Partition] = {}
    for _ in range(_DRAWS):
        drawn = np.sort(random.choice(space.size, size, replace=False))
        found = [
            np.sort(drawn[medoids])
            for _, medoids, *_ in _core.expression.pam(distances=space.among(drawn), ks=ks, threads=space.threads)
        ]
        targets = np.unique(np.concatenate(found))
        distances = space.to(targets)
        for k, medoids in zip(ks, found, strict=True):
            partition = _around(medoids, distances[:, np.searchsorted(targets, medoids)])
            if k not in best or partition.objective < best[k].objective:
                best[k] = partition
    return [best[k] for k in ks]


def silhouettes(space: Space, clusterings: Sequence[Integers], sample_above: int, seed: int) -> Floats:
    """A row of widths for each clustering. They are exact, but for Euclidean distances under sampling."""
    if space.size <= sample_above and (space.has_matrix or space.is_euclidean):
        return _core.expression.silhouettes(distances=space.matrix, labels=np.array(clusterings), threads=space.threads)
    sums = _estimated_sums(space, clusterings, seed) if space.is_euclidean else None
    return np.array(
        [
            _core.expression.widths_from_sums(sums[place] if sums else space.summed_to(memberships(labels)), labels)
            for place, labels in enumerate(clusterings)
        ]
    )


def _around(medoids: Integers, distances: Floats) -> Partition:
    nearest = distances.argmin(axis=1)
    nearest[medoids] = np.arange(len(medoids))
    labels = by_first_appearance(nearest)
    return Partition(labels, medoids[np.argsort(labels[medoids])], np.nan, float(distances.min(axis=1).mean()))


def _estimated_sums(space: Space, clusterings: Sequence[Integers], seed: int) -> list[Floats]:
    """Summed distances to each cluster, scaled up from random members: at least 20 of each, or all."""
    order = np.random.default_rng(seed).permutation(space.size)
    few = [order[labels[order] == cluster][:20] for labels in clusterings for cluster in range(labels.max() + 1)]
    reference = np.unique(np.concatenate([order[:_REFERENCE_SIZE], *few]))
    weights = []
    for labels in clusterings:
        members = memberships(labels[reference])
        weights.append(members * (np.bincount(labels) / members.sum(axis=1))[:, None])
    sums = space.to(reference, np.concatenate(weights))
    return np.split(sums, np.cumsum([len(rows) for rows in weights[:-1]], dtype=int), axis=1)
