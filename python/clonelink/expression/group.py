"""What a step of the iterative loop is given, and what the loop records."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from clonelink.arrays import Floats
from clonelink.expression import medoids
from clonelink.expression.values.arrays import Integers, Values, is_sparse
from clonelink.expression.values.distances import Space
from clonelink.expression.values.matrix import Matrix

ROOT = "all"


@dataclass(frozen=True)
class Settings:
    """The options that hold for every group."""

    distance: str
    sample_above: int
    seed: int
    threads: int


@dataclass
class Split:
    """One attempt to split a cluster. Samples and features are positions in the matrix."""

    cluster: str
    iteration: int
    samples: Integers
    features: Integers
    outcome: str = "split"  # or why not
    ks: list[int] = field(default_factory=list)  # of the proposed clusterings
    scores: list[float] = field(default_factory=list)
    chosen: int | None = None  # which of the proposals was used
    p_value: float | None = None
    p_limit: float | None = None  # what the p-value had to reach
    children: dict[str, Integers] = field(default_factory=dict)
    sample_scores: Floats | None = None  # one for each of `samples`
    set_aside: dict[int, str] = field(default_factory=dict)  # why each sample that is in no child was left here

    @property
    def k(self) -> int | None:
        return None if self.chosen is None else self.ks[self.chosen]

    @property
    def score(self) -> float | None:
        """Of the clustering that was used, or else the best."""
        return max(self.scores, default=None) if self.chosen is None else self.scores[self.chosen]


@dataclass
class History:
    """The finished iterations."""

    clusters: list[dict[str, Integers]] = field(default_factory=list)  # for each iteration, each cluster's samples
    splits: list[Split] = field(default_factory=list)

    def final_clusters(self) -> dict[str, Integers]:
        """The deepest cluster that each sample reached: those set aside stay in the one that was being split."""
        left = {split.cluster: np.array(sorted(split.set_aside)) for split in self.splits if split.set_aside}
        return self.clusters[-1] | left


@dataclass(frozen=True, eq=False)
class Group:
    """The samples of one cluster. Until features have been selected, it has them all."""

    name: str
    depth: int  # the iteration, from 1
    history: History
    matrix: Matrix
    rows: Integers
    columns: Integers
    settings: Settings
    cache: dict[str, Any] = field(default_factory=dict)  # for steps to share work on this group

    @property
    def size(self) -> int:
        return len(self.rows)

    @property
    def samples(self) -> list[str]:
        return [self.matrix.samples[row] for row in self.rows]

    @property
    def features(self) -> list[str]:
        return [self.matrix.features[column] for column in self.columns]

    @cached_property
    def values(self) -> Values:
        """Samples by features, sparse if the input is. Do not change them."""
        values = self.matrix.values
        if self.size < values.shape[0]:
            values = values[self.rows]
        if len(self.columns) < values.shape[1]:
            values = values[:, self.columns]
        if not is_sparse(values):
            values = values.view()
            values.flags.writeable = False
        return values

    @cached_property
    def space(self) -> Space:
        return Space(self.values, self.settings.distance, self.settings.threads)

    @property
    def distances(self) -> Floats:
        """The square matrix of distances between the samples, computed once."""
        return self.space.matrix

    def ks(self, max_k: int) -> range:
        """The numbers of clusters to try."""
        return range(2, min(max_k, self.size - 1) + 1)

    def pam(self, ks: Sequence[int]) -> list[Integers]:
        """PAM's labels for each k."""
        found = medoids.partitions(self.space, ks, self.settings.sample_above, self.settings.seed)
        return [partition.labels for partition in found]

    def silhouettes(self, clusterings: Sequence[Integers]) -> Floats:
        """A row of silhouette widths for each clustering."""
        numbered = [medoids.by_first_appearance(np.asarray(labels)) for labels in clusterings]
        return medoids.silhouettes(self.space, numbered, self.settings.sample_above, self.settings.seed)

    def narrowed(self, rows: Integers, columns: Integers) -> "Group":
        unchanged = len(rows) == self.size and len(columns) == len(self.columns)
        return self if unchanged else replace(self, rows=rows, columns=columns, cache={})
