"""`pam`: one flat partition around medoids for each k, and the k with the best mean silhouette."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from clonelink.arrays import Floats
from clonelink.errors import DataError
from clonelink.expression import medoids
from clonelink.expression.dataset import Dataset, prepare
from clonelink.expression.options import PamOptions
from clonelink.expression.result import Result
from clonelink.expression.values.arrays import serial_blas
from clonelink.expression.values.distances import Space
from clonelink.expression.values.preparation import narrowed
from clonelink.progress import step


@dataclass(repr=False)
class PamResult(Result):
    command = "pam"
    table_names = ("samples", "scores", "medoids")

    by_k: dict[int, medoids.Partition]
    silhouettes: dict[int, Floats]

    @property
    def k(self) -> int:
        """The first k with the best mean silhouette."""
        return max(self.silhouettes, key=lambda k: self.silhouettes[k].mean())

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "k": self.k,
            "mean_silhouette": float(self.silhouettes[self.k].mean()),
            "sampled": len(self.matrix.samples) > self.settings.sample_above,
        }

    def _samples_table(self) -> pd.DataFrame:
        by_k = {f"k{k}": found.labels.astype(int) + 1 for k, found in self.by_k.items()}
        best = {"cluster": by_k[f"k{self.k}"], "silhouette": self.silhouettes[self.k]}
        return pd.DataFrame({"sample": self.matrix.samples, **by_k, **best})

    def _scores_table(self) -> pd.DataFrame:
        rows = ((k, self.silhouettes[k].mean(), p.build_objective, p.objective) for k, p in self.by_k.items())
        return pd.DataFrame(rows, columns=["k", "mean_silhouette", "objective_build", "objective_swap"])

    def _medoids_table(self) -> pd.DataFrame:
        rows = (
            (k, cluster, self.matrix.samples[medoid], size)
            for k, found in self.by_k.items()
            for cluster, (medoid, size) in enumerate(zip(found.medoids, np.bincount(found.labels), strict=True), 1)
        )
        return pd.DataFrame(rows, columns=["k", "cluster", "medoid", "samples"])


@step("Cluster")
def run_pam(dataset: Dataset, options: PamOptions, threads: int) -> PamResult:
    count = len(dataset.matrix.samples)
    if options.k is not None and options.k >= count:
        raise DataError(f"{dataset.matrix.source}: k is {options.k}, but {count} samples allow at most {count - 1}")
    ks = [options.k] if options.k else list(range(2, min(options.max_k, count - 1) + 1))
    prepared = prepare(dataset, options, options.sample_above, threads)
    distance = prepared.settings.distance
    with serial_blas():
        space = Space(narrowed(prepared.matrix, prepared.options["top_features"], distance).values, distance, threads)
        found = medoids.partitions(space, ks, options.sample_above, options.seed)
        widths = medoids.silhouettes(space, [each.labels for each in found], options.sample_above, options.seed)
    by_k, silhouettes = dict(zip(ks, found, strict=True)), dict(zip(ks, widths, strict=True))
    return PamResult(**vars(prepared), by_k=by_k, silhouettes=silhouettes)
