"""Repeats the study of Gupta et al. 2017, and prints the tables of docs/accuracy.md.

python benchmarks/accuracy.py "$CLONELINK_REFERENCE_DATA"                # all but the last of them
python benchmarks/accuracy.py "$CLONELINK_REFERENCE_DATA" donor-trees    # the study on trees from real donors
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from realism import print_table

import clonelink
from clonelink.evaluation.options import SHORT_JUNCTION

STUDIES = {"Ghraichy": "ghraichy2020_*", "Mikelov": "mikelov2022_*"}
# Those that have whole sequences, which trees need.
TREE_DONORS = {
    "Galson": "real/galson2020_covid.tsv.gz",
    "King": "single-cell/king2020_tonsil.tsv.gz",
    "Turner": "single-cell/turner2020_P05.tsv.gz",
}


def percent(table, decimals=2):
    return table.map(lambda share: f"{100 * share:.{decimals}f}")


def print_methods(found):
    scores = found.scores.query("has_truth").groupby("method", sort=False)[["sensitivity", "ppv", "f1"]].mean()
    p = found.tests.query("test == 'paired t' and has_truth and measure == 'f1'").set_index("subject").p
    print_table(percent(scores).assign(p=p.map("{:.1g}".format)).fillna(""))


def print_lengths(found):
    rows = found.scores_by_length.query("has_truth and method == 'ham'")
    short = rows.junction_length < SHORT_JUNCTION
    pairs = rows.groupby([short.rename("short"), "dataset", "replicate"])[["true_positives", "false_positives"]].sum()
    print_table(percent((pairs.true_positives / pairs.sum(axis=1)).groupby("short").mean().to_frame("ppv")))
    print(found.tests.query("test != 'paired t'").to_string(), "\n")
    middle = found.entropy.query("8 <= position <= 24")
    print(middle.groupby(["junctions", "among"]).bits.mean().round(2).to_string(), "\n")


def print_thresholds(found, length):
    """F1 of the mean sensitivity and PPV, at the automatic threshold and at the best of those swept."""
    harmonic = "f1 = 2 / (1 / sensitivity + 1 / ppv)"
    swept = found.thresholds[found.thresholds.junction_length == length]
    f1 = swept.groupby(["dataset", "threshold"])[["sensitivity", "ppv"]].mean().eval(harmonic).f1.unstack()
    scores = found.scores if length == "all" else found.scores_by_length.query("junction_length == @length")
    automatic = scores.query("has_truth and method == 'ham'").groupby("dataset", sort=False)[["sensitivity", "ppv"]]
    table = percent(automatic.mean().eval(harmonic).assign(best_f1=f1.max(axis=1)))
    thresholds = found.summary.query("method == 'ham'").set_index("dataset").threshold
    print("Junction length:", length)
    print_table(table.assign(best=f1.idxmax(axis=1).astype(str), automatic=thresholds.map("{:.3f}".format)))


def study_on_donor_trees(data):
    """The paper's recipe: each study's clones become trees, and those are put on real naive sequences."""
    with tempfile.TemporaryDirectory() as folder:
        for name, path in TREE_DONORS.items():
            rows = clonelink.read_repertoire(data / "repertoires" / path)
            clones = clonelink.assign_clones(rows[rows.locus == "IGH"], method="likelihood")
            clonelink.lineages(clones, min_size=1, output=Path(folder, name))
        trees = [Path(folder, name, "trees.nwk") for name in TREE_DONORS]
        naive = data / "repertoires/lineages/naive_igh.tsv.gz"
        found = clonelink.compare(trees=trees, naive=naive, rows=10_000, repeats=10)
    scores = found.scores.query("has_truth")
    overall = scores.groupby("method", sort=False)[["sensitivity", "ppv", "f1"]].mean()
    by_donors = scores.pivot_table("f1", "method", "dataset").rename(columns=lambda name: f"f1 {Path(name).parent}")
    print_table(percent(overall.join(by_donors)))


def main(data):
    real, lineages = data / "repertoires/real", data / "repertoires/lineages"
    files = [(path.resolve(), name) for name, pattern in STUDIES.items() for path in sorted(real.glob(pattern))]
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(files, columns=["file", "dataset"]).to_csv(Path(folder, "sheet.tsv"), sep="\t", index=False)
        found = clonelink.compare(sample_sheet=Path(folder, "sheet.tsv"))
    print_methods(found)
    print_thresholds(found, "all")
    print_thresholds(found, 24)
    print_lengths(found)
    for name, pooled in found.summary.query("not has_truth").set_index("method").groupby("dataset"):
        print(name, "at", pooled.threshold["ham"])
        print_table(percent(pooled[["specificity"]], 4).join(percent(pooled[["cross_subject_row_share"]])))

    print("Real trees on real naive sequences")
    trees, naive = lineages / "laserson2014_tree_edges.tsv", lineages / "naive_igh.tsv.gz"
    print_methods(clonelink.compare(trees=trees, naive=naive, rows=30_000))

    donors = clonelink.read_repertoire([path for path, name in files if name == "Ghraichy"])
    for threshold in (0.09, 0.15):
        pooled = clonelink.assign_clones(donors, threshold=threshold, pool_subjects=True)
        scores = clonelink.evaluate(pooled, same_length=True)
        print(f"Ghraichy at {threshold}: {scores.specificity:.4%}, {scores.cross_subject_row_share:.1%} of rows")


if __name__ == "__main__":
    (study_on_donor_trees if sys.argv[2:] == ["donor-trees"] else main)(Path(sys.argv[1]))
