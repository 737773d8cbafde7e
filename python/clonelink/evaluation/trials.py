"""Runs every method of the comparison on one data set, and records what the paper's figures need."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Codes, factorize
from clonelink.clones.hierarchical import Hierarchical, cluster_hierarchically
from clonelink.clones.likelihood.method import Likelihood
from clonelink.clones.method import Method
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.rules import Threshold, choose_threshold
from clonelink.errors import DataError
from clonelink.evaluation.entropy import ALIGNMENTS, positional_entropies
from clonelink.evaluation.judgement import alone_if_unassigned, known_rows, needs_for_truth
from clonelink.evaluation.options import SHORT_JUNCTION
from clonelink.repertoire.chains import needs_for_chains, select_chains
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import Repertoire

Record = dict[str, Any]

BASELINE = "ham"
_HEAVY_ONLY = ChainOptions(cells=False)
METHODS: dict[str, Method[Any]] = {
    BASELINE: Hierarchical(),
    "unnormalised": Hierarchical(normalize="none"),
    "average": Hierarchical(linkage="average"),
    "complete": Hierarchical(linkage="complete"),
    "hS5F-min": Hierarchical(distance="hh_s5f", symmetry="min"),
    "hS5F-avg": Hierarchical(distance="hh_s5f"),
    "hS1F": Hierarchical(distance="hs1f_compat", symmetry="min"),
    "m1n": Hierarchical(distance="m1n_compat", symmetry="min"),
    "aa": Hierarchical(distance="aa"),
    "likelihood": Likelihood(light_split=False),
}
SWEPT_THRESHOLDS = [hundredths / 100 for hundredths in range(10, 21)]


def needs_for_trials(truth_column: str | None) -> Needs:
    for_grouping = needs_for_chains(_HEAVY_ONLY) | METHODS["likelihood"].needs(_HEAVY_ONLY)
    return for_grouping | needs_for_truth(truth_column) | Needs(texts=ALIGNMENTS)


class Trial:
    """Without truth the subjects are pooled, at thresholds found within them."""

    def __init__(self, repertoire: Repertoire, truth_column: str | None, threads: int) -> None:
        self._repertoire, self._threads = repertoire, threads
        self._pooled = truth_column is None
        self._rows, self._scorer = known_rows(repertoire, truth_column, np.ones(repertoire.rows, bool))
        self._tables: dict[str, list[Record]] = defaultdict(list)

    def run(self) -> dict[str, list[Record]]:
        """The records of each table."""
        within = self._space(METHODS[BASELINE], pooled=False)
        threshold = choose_threshold(within, within.nearest, Hierarchical())
        self._tables["distances"] += self._distances(within)
        for name, method in METHODS.items():
            try:
                self._try(name, method, threshold)
            except DataError as error:  # one method past its limits should not cost the user all the others
                self._tables["failures"].append({"method": name, "reason": str(error)})
        if self._scorer.truth is not None:
            self._sweep(within)
            truth = np.full(self._repertoire.rows, -1, np.int32)
            truth[self._rows] = self._scorer.truth
            self._tables["entropy"] += positional_entropies(within, truth)
        return self._tables

    def _space(self, method: Method[Any], *, pooled: bool) -> JunctionSpace:
        options = replace(_HEAVY_ONLY, pool_subjects=pooled, max_ambiguous=method.usual_max_ambiguous)
        chains = select_chains(self._repertoire, options, self._threads)
        chains.require_members()
        return JunctionSpace(chains, method.distances, self._threads)

    def _try(self, name: str, method: Method[Any], hamming_threshold: Threshold) -> None:
        space, threshold = self._space(method, pooled=self._pooled), None
        if isinstance(method, Hierarchical):
            threshold = hamming_threshold
            if replace(method, linkage="single") != METHODS[BASELINE]:
                within = self._space(method, pooled=False) if self._pooled else space
                threshold = choose_threshold(within, within.nearest, method)
            method = replace(method, threshold=float(threshold))
        clones = self._for_scored_rows(space, method.group(space).of_members)
        overall, by_length = self._scorer.score(clones)
        found = {} if threshold is None else {"threshold": float(threshold), "threshold_source": threshold.source}
        self._tables["scores"].append({"method": name, **found, **overall.as_dict()})
        for length, scores in by_length.items():
            self._tables["scores_by_length"].append({"method": name, "junction_length": length, **scores.as_dict()})
        if name == BASELINE:
            self._tables["ighj6"] += self._count_ighj6(space, clones)

    def _for_scored_rows(self, space: JunctionSpace, members_clones: Codes) -> Codes:
        ids = np.zeros(self._repertoire.rows, np.int32)
        ids[space.chains.members] = members_clones + 1
        return alone_if_unassigned(ids[self._rows])

    def _sweep(self, space: JunctionSpace) -> None:
        for threshold in SWEPT_THRESHOLDS:
            clones = self._for_scored_rows(space, cluster_hierarchically(space, threshold))
            overall, by_length = self._scorer.score(clones)
            self._tables["thresholds"] += [
                {"threshold": threshold, "junction_length": length, "sensitivity": found.sensitivity, "ppv": found.ppv}
                for length, found in (("all", overall), *by_length.items())
            ]

    def _distances(self, space: JunctionSpace) -> Iterator[Record]:
        chains = space.chains
        nearest = {"same subject": space.nearest}
        if self._scorer.has_several_subjects:
            nearest["other subjects"] = space.nearest_across(["subject_id"])
        for neighbour, distances in nearest.items():
            lengths, distances = chains.lengths[chains.members][distances > 0], distances[distances > 0]
            cells, firsts = factorize(lengths, np.rint(distances * lengths).astype(np.int32))
            for first, rows in zip(firsts, np.bincount(cells).tolist(), strict=True):
                cell = {"junction_length": lengths[first], "distance": distances[first], "rows": rows}
                yield {"neighbour": neighbour, **cell}

    def _count_ighj6(self, space: JunctionSpace, clones: Codes) -> Iterator[Record]:
        """Counts clones, not rows: the rows of one clone are not independent trials."""
        scorer, calls = self._scorer, space.chains.j
        pieces, firsts = factorize(clones, scorer.subjects if scorer.truth is None else scorer.truth)
        merged = np.bincount(pieces) < np.bincount(clones)[clones[firsts]]
        uses_ighj6 = np.array(["IGHJ6" in genes for genes in calls.sets])[calls.codes[self._rows[firsts]]]
        is_long = scorer.lengths[firsts] >= SHORT_JUNCTION
        for gene, chosen in (("IGHJ6", is_long & uses_ighj6), ("other", is_long & ~uses_ighj6)):
            yield {"j_gene": gene, "clones": int(chosen.sum()), "wrongly_merged": int(merged[chosen].sum())}
