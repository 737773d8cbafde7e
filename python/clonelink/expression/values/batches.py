"""Batch correction by mutual nearest neighbours (Haghverdi et al. 2018), as the scranpy library does it.

It pairs samples across batches instead of matching the batches' means, so they need not hold the same mix of types.
"""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from clonelink.errors import DataError
from clonelink.expression.values.arrays import content_order, dense
from clonelink.expression.values.components import principal_components
from clonelink.expression.values.limits import listed
from clonelink.expression.values.matrix import Matrix
from clonelink.expression.values.preparation import most_variable

_log = logging.getLogger(__name__)
_COMPONENTS = 50
_MOST_NEIGHBOURS = 15  # the library's default
_SAMPLES_PER_NEIGHBOUR = 5  # in a small batch, more neighbours would pair samples of different types


def as_components(matrix: Matrix, features: int, seed: int, threads: int) -> Matrix:
    """The principal components of the most variable features, which is where batches are corrected."""
    values = matrix.values[:, most_variable(matrix.values, features)]
    scores = principal_components(values, _COMPONENTS, False, seed, threads).scores
    if scores.shape[1] == 0:
        raise DataError(f"{matrix.source}: all samples are the same")
    return replace(matrix, values=scores, features=[f"PC{number + 1}" for number in range(scores.shape[1])])


def corrected(embedding: Matrix, batches: "pd.Series[str]", seed: int, threads: int) -> Matrix:
    try:
        import scranpy  # noqa: PLC0415 (an optional extra)
    except ModuleNotFoundError as error:
        raise DataError("--batch needs scranpy: pip install 'clonelink[batch]'") from error
    if unknown := [embedding.samples[row] for row in np.flatnonzero(batches.isna()).tolist()]:
        raise DataError(f"these samples have no batch in the column {batches.name!r}: {listed(unknown)}")
    sizes = batches.value_counts().sort_index()
    if len(sizes) == 1:
        raise DataError(
            f"the column {batches.name!r} holds one batch, so there is nothing to correct; leave --batch out"
        )
    if lone := sizes.index[sizes == 1].tolist():
        raise DataError(f"correction would erase all that sets a batch of one sample apart: {listed(lone)}")
    _log.info(f"Correcting for {len(sizes)} batches ({batches.name}) by mutual nearest neighbours.")

    values = dense(embedding.values)
    order = content_order(values, seed)  # the library's search for neighbours depends on their order
    found = scranpy.correct_mnn(
        values[order].T,
        batches.iloc[order].tolist(),
        num_neighbors=int(np.clip(sizes.median() // _SAMPLES_PER_NEIGHBOUR, 2, _MOST_NEIGHBOURS)),
        num_threads=threads,
    )
    return replace(embedding, values=np.asarray(found["corrected"]).T[np.argsort(order)])
