"""`iterate`: choose the rule, run the loop, and lay out the tree that it grew as tables."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clonelink.expression.dataset import Dataset, prepare
from clonelink.expression.group import History, Split
from clonelink.expression.loop import Loop
from clonelink.expression.major import major_clusters
from clonelink.expression.markers import Marker, markers_of
from clonelink.expression.options import IterateOptions
from clonelink.expression.result import Result, in_natural_order
from clonelink.expression.rules.significance import SignificanceRule
from clonelink.expression.steps import silhouette_steps
from clonelink.expression.values.arrays import Integers, serial_blas
from clonelink.expression.values.preparation import FEWEST_GENES
from clonelink.progress import step

_VIGNETTE_ITERATIONS = 3
_MOST_REGROWTHS = 5  # after stray pieces were moved; more than one is rare


@dataclass(repr=False)
class IterateResult(Result):
    command = "iterate"
    table_names = ("samples", "splits", "scores", "features", "markers", "major_markers")

    history: History
    major_of: dict[str, str]  # each cluster's major cluster

    @property
    def splits(self) -> list[Split]:
        """Every attempt to split a cluster, with its features and scores."""
        return self.history.splits

    @property
    def iterations(self) -> list[dict[str, list[str]]]:
        """For each iteration, the samples of each cluster."""
        names = self.matrix.samples
        return [{key: [names[row] for row in rows] for key, rows in found.items()} for found in self.history.clusters]

    @cached_property
    def clusters(self) -> dict[str, Integers]:
        """The samples of each name in the column `cluster`."""
        return self.history.final_clusters()

    @cached_property
    def major_clusters(self) -> dict[str, Integers]:
        """The samples of each major cluster, largest first."""
        return {
            major: np.concatenate([rows for name, rows in self.clusters.items() if self.major_of[name] == major])
            for major in in_natural_order(set(self.major_of.values()))
        }

    @cached_property
    def notes(self) -> dict[int, str]:
        """Why each sample that was set aside was."""
        return {row: note for split in self.splits for row, note in split.set_aside.items()}

    @cached_property
    def markers(self) -> list[Marker]:
        """Of each cluster in the tree, against its siblings."""
        return [marker for split in self.splits for marker in markers_of(split.children, self.measured)]

    @cached_property
    def major_markers(self) -> list[Marker]:
        return list(markers_of(self.major_clusters, self.measured))

    def mapped_features(self) -> int | None:
        return (
            len(self.splits[0].features) if self.options["split_rule"] == "significance" else super().mapped_features()
        )

    def summary(self) -> dict[str, Any]:
        return super().summary() | {
            "iterations": len(self.history.clusters),
            "clusters": len(self.clusters),
            "major_clusters": len(self.major_clusters),
            "set_aside": len(self.notes),
            "sampled": len(self.matrix.samples) > self.settings.sample_above,
        }

    def _samples_table(self) -> pd.DataFrame:
        levels = {f"iteration_{depth}": clusters for depth, clusters in enumerate(self.history.clusters, 1)}
        levels |= {"cluster": self.clusters, "major_cluster": self.major_clusters}
        names = {column: self._by_sample(clusters) for column, clusters in levels.items()}
        notes = [self.notes.get(row) for row in range(len(self.matrix.samples))]
        return pd.DataFrame({"sample": self.matrix.samples, **names, "note": notes})

    def _splits_table(self) -> pd.DataFrame:
        rows = (
            {
                "cluster": split.cluster,
                "iteration": split.iteration,
                "samples": len(split.samples),
                "features": len(split.features),
                "outcome": split.outcome,
                "k": split.k,
                "score": split.score,
                "p_value": split.p_value,
                "children": " ".join(split.children),
                "p_limit": split.p_limit,
            }
            for split in self.splits
        )
        return pd.DataFrame(rows).astype({"k": "Int64"})

    def _scores_table(self) -> pd.DataFrame:
        rows = (
            (split.cluster, split.iteration, k, score, place == split.chosen)
            for split in self.splits
            for place, (k, score) in enumerate(zip(split.ks, split.scores, strict=True))
        )
        return pd.DataFrame(rows, columns=["cluster", "iteration", "k", "score", "chosen"])

    def _features_table(self) -> pd.DataFrame:
        made = (split for split in self.splits if split.chosen is not None)
        rows = ((split.cluster, self.matrix.features[column]) for split in made for column in split.features.tolist())
        return pd.DataFrame(rows, columns=["cluster", "feature"])

    def _markers_table(self) -> pd.DataFrame:
        columns = ["cluster", "feature", "mean", "sibling_mean", "effect_size"]
        return pd.DataFrame((marker[:-1] for marker in self.markers), columns=columns)

    def _major_markers_table(self) -> pd.DataFrame:
        columns = ["major_cluster", "feature", "mean", "other_mean", "effect_size"]
        return pd.DataFrame((marker[:-1] for marker in self.major_markers), columns=columns)

    def _by_sample(self, clusters: Mapping[str, Integers]) -> NDArray[np.object_]:
        names = np.full(len(self.matrix.samples), None)
        for name, rows in clusters.items():
            names[rows] = name
        return names


@step("Cluster")
def run_iterate(dataset: Dataset, options: IterateOptions, own_steps: Mapping[str, Any], threads: int) -> IterateResult:
    """`own_steps` are the caller's replacements for the rule's steps, by name."""
    by_significance = options.split_rule == "significance"
    prepared = prepare(dataset, options, options.sample_above, threads, choose_features=not by_significance)
    matrix, options = prepared.matrix, replace(options, top_features=prepared.options["top_features"])
    rule = SignificanceRule(options) if by_significance else None
    steps = replace(rule.steps() if rule else silhouette_steps(options), **own_steps)
    iterations = options.max_iterations or (None if rule else _VIGNETTE_ITERATIONS)
    loop = Loop(matrix, prepared.settings, steps, options.min_features, options.min_cluster_size, bool(own_steps))

    with serial_blas():
        history = loop.run(iterations, kept={})
        for _ in range(_MOST_REGROWTHS if rule and not own_steps else 0):
            if not (changed := rule and rule.move_strays(history)):
                break
            kept = {split.cluster: split for split in history.splits if split.cluster not in changed}
            history = loop.run(iterations, kept)
        clusters = history.final_clusters()
        by_genes = dataset.embedding is None and options.batch is None and len(matrix.features) >= FEWEST_GENES
        majors = major_clusters(matrix.values, list(clusters.values()), by_genes)

    used = prepared.options | {"max_iterations": iterations}
    for name in ("max_k", "min_silhouette") if by_significance else ("alpha",):
        del used[name]
    major_of = {name: f"M{major + 1}" for name, major in zip(clusters, majors, strict=True)}
    return IterateResult(matrix, prepared.measured, prepared.settings, used, history, major_of)
