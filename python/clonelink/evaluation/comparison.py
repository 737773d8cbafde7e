"""The paper's comparison: every method on every data set, as tables, with its statistical tests."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from clonelink.errors import OptionError
from clonelink.evaluation.datasets import Dataset, file_datasets, simulated_datasets
from clonelink.evaluation.options import TRUTH_COLUMN, CompareOptions
from clonelink.evaluation.scores import Scores
from clonelink.evaluation.trials import BASELINE, METHODS, Record, Trial, needs_for_trials
from clonelink.progress import progress, step
from clonelink.repertoire.inputs import Inputs, load_repertoire
from clonelink.repertoire.options import ClassOptions
from clonelink.simulation.options import Design

logger = logging.getLogger(__name__)

MEASURES = ("specificity", "sensitivity", "ppv", "f1")
_AVERAGED = ["threshold", *MEASURES, "sequence_f1", "cross_subject_row_share"]  # over the replicates, in the summary
_DATA = ["dataset", "replicate", "has_truth"]
_SCORES = [score.name for score in fields(Scores)]
_COLUMNS = {
    "scores": ["method", "threshold", "threshold_source", *_SCORES],
    "scores_by_length": ["method", "junction_length", *_SCORES],
    "thresholds": ["threshold", "junction_length", "sensitivity", "ppv"],
    "distances": ["neighbour", "junction_length", "distance", "rows"],
    "entropy": ["junctions", "among", "position", "groups", "total", "squares"],
    "ighj6": ["j_gene", "clones", "wrongly_merged"],
    "failures": ["method", "reason"],
}


@dataclass(frozen=True)
class Comparison:
    """The tables that `clonelink compare` writes; docs/simulation.md describes their columns."""

    summary: pd.DataFrame
    scores: pd.DataFrame
    scores_by_length: pd.DataFrame
    thresholds: pd.DataFrame
    distances: pd.DataFrame
    entropy: pd.DataFrame
    ighj6: pd.DataFrame
    tests: pd.DataFrame
    failures: pd.DataFrame


@step("Compare the methods")
def compare_methods(
    inputs: Inputs | None, options: CompareOptions, naive: Path | None, trees: Sequence[Path], threads: int
) -> Comparison:
    """Simulations supply the true clones, unless an input has them."""
    datasets = file_datasets(inputs, options.truth_column) if inputs else []
    if not any(dataset.has_truth for dataset in datasets):
        design = Design(rows=options.rows, seed=options.seed, branch_unit=options.branch_unit)
        datasets += simulated_datasets(design, options.repeats, naive, trees, threads, add_pooled=not inputs)
    elif options.rows or naive or trees or options.repeats != CompareOptions.repeats:
        raise OptionError(
            "an input has true clones, so nothing is simulated: drop --rows, --repeats, --naive and --trees"
        )
    tables = _run(datasets, options, threads)
    for failure in tables["failures"].itertuples():
        logger.warning(f"Left out {failure.method} on {failure.dataset}: {failure.reason}")
    tables["entropy"] = _pool_entropy(tables["entropy"])
    tables["ighj6"] = tables["ighj6"].groupby(["dataset", "has_truth", "j_gene"], sort=False, as_index=False).sum()
    del tables["ighj6"]["replicate"]
    tests = [*_paired_tests(tables["scores"]), *_length_trends(tables["scores_by_length"]), *_ighj6(tables["ighj6"])]
    test_columns = ["test", "subject", "has_truth", "measure", "n", "effect", "p"]
    summary = tables["scores"].groupby(["dataset", "has_truth", "method"], sort=False, as_index=False)[_AVERAGED].mean()
    summary["simulated"] = summary["dataset"].isin([dataset.name for dataset in datasets if dataset.simulated])
    return Comparison(summary=summary, tests=pd.DataFrame(tests, columns=test_columns), **tables)


def _run(datasets: Sequence[Dataset], options: CompareOptions, threads: int) -> dict[str, pd.DataFrame]:
    subjects = ClassOptions(subject_per_file=options.subject_per_file)
    records: dict[str, list[Record]] = defaultdict(list)
    with progress("Comparing", len(datasets), "data sets") as advance:
        for dataset in datasets:
            known = (options.truth_column or TRUTH_COLUMN) if dataset.has_truth else None
            repertoire = load_repertoire(dataset.sources(), needs_for_trials(known), subjects, threads)
            if not dataset.has_truth:
                repertoire = replace(repertoire, keys={})
            labels = {"dataset": dataset.name, "replicate": dataset.replicate, "has_truth": dataset.has_truth}
            for name, found in Trial(repertoire, known, threads).run().items():
                records[name] += (labels | record for record in found)
            advance(1)
    tables = {name: pd.DataFrame(records[name], columns=_DATA + columns) for name, columns in _COLUMNS.items()}
    for table in tables.values():
        for name in table.columns.intersection([*_SCORES, "threshold"]):
            table[name] = table[name].astype("Int64" if name.endswith(("tives", "rows")) else float)
    return {name: table.astype({"has_truth": bool}) for name, table in tables.items()}


def _pool_entropy(sums: pd.DataFrame) -> pd.DataFrame:
    pooled = sums.groupby(["junctions", "among", "position"], as_index=False)[["groups", "total", "squares"]].sum()
    pooled = pooled[pooled["groups"] > 0].astype({"total": float, "squares": float})
    mean = pooled["total"] / pooled["groups"]
    variance = (pooled["squares"] / pooled["groups"] - mean**2).clip(lower=0)
    error = (variance / (pooled["groups"] - 1).where(pooled["groups"] > 1)) ** 0.5
    return pooled.drop(columns=["total", "squares"]).assign(bits=mean, standard_error=error)


def _paired_tests(scores: pd.DataFrame) -> Iterator[list[object]]:
    """Each method against the baseline, paired by data set."""
    for has_truth, chosen in scores.groupby("has_truth"):
        for measure in MEASURES:
            wide = chosen.pivot(index=["dataset", "replicate"], columns="method", values=measure)
            for method in (name for name in METHODS if name != BASELINE and {name, BASELINE} <= set(wide)):
                gains = (wide[method] - wide[BASELINE]).dropna().to_numpy(float)
                if len(gains):
                    p = stats.ttest_1samp(gains, 0).pvalue if np.ptp(gains) > 1e-12 else np.nan
                    yield ["paired t", method, has_truth, measure, len(gains), gains.mean(), p]


def _length_trends(by_length: pd.DataFrame) -> Iterator[list[object]]:
    for has_truth, chosen in by_length[by_length["method"] == BASELINE].groupby("has_truth"):
        for measure in MEASURES[:3]:
            points = chosen[["junction_length", measure]].dropna().astype(float)
            if len(points) > 2 and (points.std() > 1e-12).all():
                r, p = stats.pearsonr(points["junction_length"], points[measure])
                yield ["Pearson r", "junction length", has_truth, measure, len(points), r, p]


def _ighj6(counts: pd.DataFrame) -> Iterator[list[object]]:
    """The effect is how many times as often a clone with IGHJ6 is wrongly merged."""
    for has_truth, chosen in counts.groupby("has_truth"):
        clones, merged = chosen.groupby("j_gene")[["clones", "wrongly_merged"]].sum().to_numpy(float).T
        if clones.all() and 0 < merged.sum() < clones.sum():
            ratio = merged[0] / clones[0] / (merged[1] / clones[1]) if merged[1] else np.inf
            p = stats.chi2_contingency([merged, clones - merged]).pvalue
            yield ["chi-squared", "IGHJ6", has_truth, "wrongly_merged", int(clones.sum()), ratio, p]
