"""The loop of the iterClust vignette (Ding and Califano): cluster, then cluster again inside each cluster."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from clonelink.errors import OptionError
from clonelink.expression.group import ROOT, Group, History, Settings, Split
from clonelink.expression.medoids import by_first_appearance
from clonelink.expression.steps import Steps, Verdict
from clonelink.expression.values.arrays import Integers
from clonelink.expression.values.distances import without_distance
from clonelink.expression.values.limits import MAX_ITERATIONS, listed
from clonelink.expression.values.matrix import Matrix
from clonelink.progress import progress

_NOISE = -1


@dataclass(frozen=True)
class Loop:
    matrix: Matrix
    settings: Settings
    steps: Steps
    min_features: int
    min_cluster_size: int
    retry: bool  # whether a cluster that did not split is tried again: the caller's steps may depend on the depth

    def run(self, iterations: int | None, kept: Mapping[str, Split]) -> History:
        """Grow the tree to this depth or, with None, until nothing splits.

        `kept` has attempts of an earlier run, by cluster, which hold for the same samples.
        """
        history = History()
        clusters: dict[str, Integers] = {ROOT: np.arange(len(self.matrix.samples))}
        every_feature = np.arange(len(self.matrix.features))
        for depth in range(1, (iterations or MAX_ITERATIONS) + 1):
            settled = set() if self.retry else {split.cluster for split in history.splits}
            splits, following = [], {}
            with progress(f"Iteration {depth}", sum(map(len, clusters.values())), "samples") as advance:
                for name, rows in clusters.items():
                    if name in settled:
                        following[name] = rows
                    else:
                        group = Group(name, depth, history, self.matrix, rows, every_feature, self.settings)
                        splits.append(split := self._attempt(group, kept.get(name)))
                        following |= {name: rows} if split.chosen is None else split.children
                    advance(len(rows))
            history.splits += splits
            if iterations is None and depth > 1 and following.keys() == clusters.keys():
                break
            history.clusters.append(clusters := following)
        return history

    def _attempt(self, group: Group, kept: Split | None) -> Split:
        if kept and np.array_equal(kept.samples, group.rows):
            return kept
        everyone = group.rows
        group = group.narrowed(everyone, _as_columns(self.steps.select_features(group), group))
        split = Split(group.name, group.depth, everyone, group.columns)
        if len(group.columns) < self.min_features:
            split.outcome = f"fewer than {self.min_features} features"
            return split
        narrowed = len(group.columns) < len(self.matrix.features)  # the whole matrix has been checked
        constant = without_distance(group.values, self.settings.distance) if narrowed else np.zeros(group.size, bool)
        group = group.narrowed(everyone[~constant], group.columns)
        labels = self._best_clustering(group, split)
        if labels is not None:
            _put_aside(split, everyone[constant], "constant in the selected features")
            self._divide(group, labels, split)
        return split

    def _best_clustering(self, group: Group, split: Split) -> Integers | None:
        if group.size < 3:
            split.outcome = "too few samples"
            return None
        proposed = [_as_labels(labels, group) for labels in self.steps.propose_clusterings(group)]
        clusterings = [labels for labels in proposed if labels.max() >= 1]
        if not clusterings:
            split.outcome = "too few samples" if group.size < 2 * self.min_cluster_size else "homogeneous"
            return None
        scores = _one_each(
            self.steps.score_clusterings(group, clusterings), len(clusterings), float, "score_clusterings"
        )
        split.ks, split.scores = [int(labels.max()) + 1 for labels in clusterings], scores.tolist()
        answer = self.steps.test_heterogeneity(group, scores)
        if isinstance(answer, Verdict):
            split.p_value, split.p_limit = answer.p_value, answer.p_limit
            answer = answer.passed
        answer = np.full(len(scores), answer) if np.ndim(answer) == 0 else answer
        passed = np.flatnonzero(_one_each(answer, len(scores), bool, "test_heterogeneity") & ~np.isnan(scores))
        if len(passed) == 0:
            split.outcome = "homogeneous"
            return None
        split.chosen = int(passed[scores[passed].argmax()])
        return clusterings[split.chosen]

    def _divide(self, group: Group, labels: Integers, split: Split) -> None:
        scores = _one_each(self.steps.score_observations(group, labels), group.size, float, "score_observations")
        outliers = _one_each(self.steps.flag_outliers(group, scores), group.size, bool, "flag_outliers")
        split.sample_scores = np.full(len(split.samples), np.nan)
        split.sample_scores[np.searchsorted(split.samples, group.rows)] = scores
        _put_aside(split, group.rows[labels == _NOISE], "noise to the clusterer")
        prefix = "C" if group.name == ROOT else f"{group.name}."
        for label in range(labels.max() + 1):
            part = labels == label
            if part.sum() < self.min_cluster_size:
                reason = f"in a part of {part.sum()}, below the minimum cluster size of {self.min_cluster_size}"
                _put_aside(split, group.rows[part], reason)
                continue
            _put_aside(split, group.rows[part & outliers], "outlier")
            if (part & ~outliers).any():
                split.children[f"{prefix}{len(split.children) + 1}"] = group.rows[part & ~outliers]


def _put_aside(split: Split, rows: Integers, reason: str) -> None:
    split.set_aside |= dict.fromkeys(rows.tolist(), f"set aside in iteration {split.iteration}: {reason}")


def _one_each(answer: ArrayLike, count: int, kind: DTypeLike | None, step: str) -> NDArray[Any]:
    values = np.asarray(answer, dtype=kind)
    if values.shape != (count,):
        raise OptionError(f"{step} must give {count} values here, but gave the shape {values.shape}")
    return values


def _as_labels(answer: ArrayLike, group: Group) -> Integers:
    given = _one_each(answer, group.size, None, "each clustering of propose_clusterings")
    labels = np.full(group.size, _NOISE)
    clustered = given != _NOISE
    labels[clustered] = by_first_appearance(given[clustered])
    return labels


def _as_columns(answer: ArrayLike, group: Group) -> Integers:
    chosen, count = np.asarray(answer), len(group.columns)
    if chosen.dtype.kind == "b":
        return np.flatnonzero(_one_each(chosen, count, bool, "select_features"))
    if chosen.dtype.kind in "OU":
        names = {str(name) for name in chosen.flat}
        if unknown := sorted(names.difference(group.matrix.features)):
            raise OptionError(f"select_features gave names that are not in the matrix: {listed(unknown)}")
        return np.flatnonzero([name in names for name in group.matrix.features])
    if chosen.size and (chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= count):
        raise OptionError(f"select_features must give names, a mask, or positions from 0 to {count - 1}")
    return np.flatnonzero(np.bincount(chosen.astype(np.intp).ravel()))
