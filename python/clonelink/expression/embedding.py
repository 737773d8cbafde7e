"""A map of the samples in two dimensions, for the report."""

from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.util import find_spec

import numpy as np
from threadpoolctl import threadpool_limits

from clonelink.arrays import Floats
from clonelink.errors import DataError
from clonelink.expression.agreement import Labels
from clonelink.expression.group import Settings
from clonelink.expression.values.arrays import Integers, serial_blas
from clonelink.expression.values.components import principal_components
from clonelink.expression.values.distances import Space
from clonelink.expression.values.matrix import Matrix
from clonelink.expression.values.preparation import narrowed

MOST_SHOWN = 2000


@dataclass(frozen=True)
class Embedding:
    method: str
    rows: Integers  # the samples shown
    matrix: Matrix  # of those samples
    points: Floats

    def of(self, labels: Labels) -> Labels:
        """Those of the samples shown."""
        return [labels[row] for row in self.rows.tolist()]


def embed(matrix: Matrix, settings: Settings, features: int | None) -> Embedding:
    """t-SNE of the distances, as in the vignette. Without scikit-learn, the first two principal components."""
    count = len(matrix.samples)
    rows = np.sort(np.random.default_rng(settings.seed).permutation(count)[:MOST_SHOWN])
    shown = replace(matrix, values=matrix.values[rows], samples=[matrix.samples[row] for row in rows], index=None)
    with suppress(DataError):  # a sample that is constant in those features needs them all
        shown = narrowed(shown, features, settings.distance)
    with serial_blas():
        found = principal_components(shown.values, 2, False, settings.seed, settings.threads)
        points = np.zeros((len(rows), 2))
        points[:, : len(found.variances)] = found.scores
        if find_spec("sklearn") is None or len(found.variances) < 2:
            return Embedding("Principal components", rows, shown, points)
        distances = Space(shown.values, settings.distance, settings.threads).matrix

    from sklearn.manifold import TSNE  # noqa: PLC0415 (an optional extra)

    start = points / points[:, 0].std() * 1e-4
    tsne = TSNE(perplexity=min(20, (len(rows) - 1) / 3), metric="precomputed", init=start, max_iter=500, random_state=0)
    with threadpool_limits(1):  # its sums depend on the thread count
        return Embedding("t-SNE", rows, shown, tsne.fit_transform(distances))
