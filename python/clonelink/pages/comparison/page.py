"""The page that `compare` writes."""

from typing import Any

import pandas as pd

from clonelink.evaluation.comparison import Comparison
from clonelink.evaluation.trials import BASELINE
from clonelink.pages.comparison import figures as plots
from clonelink.pages.figures import figure_url, plot_style
from clonelink.pages.page import render_page

_COMPARED_DECIMALS = 4  # methods that are equal as the page prints them share their place
_CONTRASTS = {
    "normalisation": ["unnormalised"],
    "linkage": ["average", "complete"],
    "models": ["hS5F-min", "hS5F-avg", "hS1F", "m1n", "aa"],
    "likelihood": ["likelihood"],
}


def comparison_page(comparison: Comparison) -> str:
    with plot_style():
        figures = {name: plots.method_scores(comparison, [BASELINE, *others]) for name, others in _CONTRASTS.items()}
        figures |= {
            "nearest": plots.nearest_histograms(comparison),
            "by_length": plots.scores_by_length(comparison),
            "distances": plots.distances_by_length(comparison),
            "thresholds": plots.precision_recall(comparison),
            "entropy": plots.entropies(comparison),
        }
    scores, tests = comparison.scores, comparison.tests
    datasets = scores[scores["method"] == BASELINE].groupby(["dataset", "has_truth"], sort=False, as_index=False)
    means = scores.groupby(["has_truth", "method"], sort=False, as_index=False).mean(numeric_only=True)
    summary = comparison.summary
    return render_page(
        "comparison.html",
        simulated=list(summary.loc[summary["simulated"], "dataset"].unique()),
        verdict=_verdict(scores[scores["has_truth"]], "f1", highest_wins=True),
        pooled_verdict=_verdict(scores[~scores["has_truth"]], "cross_subject_row_share", highest_wins=False),
        figures={name: figure_url(figure) for name, figure in figures.items()},
        datasets=_records(datasets.agg(runs=("rows", "size"), rows=("rows", "mean"), threshold=("threshold", "mean"))),
        against_truth=_records(means[means["has_truth"]]),
        pooled={row["method"]: row for row in _records(means[~means["has_truth"]])},
        paired={name: _paired(tests, others) for name, others in _CONTRASTS.items()},
        trends=_records(tests[tests["test"] == "Pearson r"]),
        ighj6=_records(comparison.ighj6),
        ighj6_tests=_records(tests[tests["subject"] == "IGHJ6"]),
        failures=_records(comparison.failures.drop_duplicates(["dataset", "method"])),
        most_shown=plots.MAX_DATASETS,
    )


def _verdict(scores: pd.DataFrame, measure: str, *, highest_wins: bool) -> dict[str, Any] | None:
    """The best method and its rivals, among those that ran on every data set: a mean over fewer would not compare."""
    runs = scores.pivot(index=["dataset", "replicate"], columns="method", values=measure).astype(float)
    runs = runs.dropna(how="all").dropna(axis="columns")
    if runs.empty:
        return None
    signed = runs if highest_wins else -runs
    means = signed.mean().round(_COMPARED_DECIMALS)
    by_dataset = signed.groupby("dataset").mean().round(_COMPARED_DECIMALS)
    best = [name for name in scores["method"].unique() if means.get(name) == means.max()]
    others = signed.mean().drop(best)
    rivals = [name for name in dict.fromkeys([*others.nlargest(1).index, BASELINE]) if name in others]
    return {
        "best": best,
        "score": runs[best[0]].mean(),
        "rivals": {name: runs[name].mean() for name in rivals},
        "wins": int((by_dataset[best[0]] >= by_dataset.max(axis="columns")).sum()),
        "datasets": len(by_dataset),
    }


def _paired(tests: pd.DataFrame, methods: list[str]) -> dict[str, dict[str, dict[str, Any]]]:
    """By method and measure, on the data with true clones."""
    found = _records(tests[tests["subject"].isin(methods) & tests["has_truth"].astype(bool)])
    return {method: {row["measure"]: row for row in found if row["subject"] == method} for method in methods}


def _records(table: pd.DataFrame) -> list[dict[Any, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
