"""The features that set each of some clusters apart from the others.

They describe the clusters and cannot test them, since the clusters were chosen to differ.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from clonelink.expression.values.arrays import Integers, moments_by_cluster
from clonelink.expression.values.matrix import Matrix

_PER_CLUSTER = 20


class Marker(NamedTuple):
    cluster: str
    feature: str
    mean: float
    other_mean: float
    effect_size: float
    column: int  # of the feature, whose name may be repeated


def markers_of(clusters: Mapping[str, Integers], matrix: Matrix) -> Iterator[Marker]:
    """Each cluster's most raised features, against the samples of all the others."""
    if len(clusters) < 2:
        return
    sizes = np.array([len(rows) for rows in clusters.values()])
    means, variances = moments_by_cluster(matrix.values, clusters.values())
    for place, name in enumerate(clusters):
        shares = np.where(np.arange(len(sizes)) == place, 0, sizes) / (sizes.sum() - sizes[place])
        other_means = shares @ means
        other_variances = shares @ (variances + (means - other_means) ** 2)
        spreads = np.sqrt((variances[place] + other_variances) / 2)
        # As in SAM (Tusher et al. 2001), a floor keeps features that barely vary from leading.
        floor = np.median(spreads[spreads > 0]) if spreads.any() else 1
        effects = (means[place] - other_means) / (spreads + floor)
        for column in np.argsort(-effects, kind="stable")[:_PER_CLUSTER].tolist():
            if effects[column] > 0:
                feature = matrix.features[column]
                yield Marker(name, feature, means[place, column], other_means[column], effects[column], column)
