import numpy as np
import pandas as pd
import pytest
from scipy import stats

import clonelink
from clonelink import OptionError
from clonelink.evaluation.trials import METHODS
from clonelink.pages.comparison.page import comparison_page
from pages import Page


def save(frame, path):
    frame.to_csv(path, sep="\t", index=False)
    return path


@pytest.fixture(scope="module")
def known():
    return clonelink.simulate(rows=2500, v_gene="IGHV3-23", naive_share=0, mutation_load=0.1, divergence=3)


@pytest.fixture(scope="module")
def on_file(known, tmp_path_factory):
    return clonelink.compare(save(known, tmp_path_factory.mktemp("compare") / "known.tsv"), threads=1)


def test_the_command_on_built_in_simulations(cli, tmp_path):
    cli("compare", "-o", tmp_path, "--rows", 1000, "--repeats", 2, "--threads", 1)
    scores, tests, failures = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("scores", "tests", "failures")
    )
    assert failures.empty
    assert scores.groupby("method").size().to_dict() == dict.fromkeys(METHODS, 4 * 2 + 1)
    assert scores.query("method == 'ham'").true_negatives.is_unique
    complete, single = (scores.query(f"has_truth and method == '{name}'").sensitivity for name in ("complete", "ham"))
    test = tests.query("subject == 'complete' and measure == 'sensitivity'").iloc[0]
    assert test.effect == pytest.approx(complete.mean() - single.mean())
    assert test.p == pytest.approx(stats.ttest_rel(complete, single).pvalue)
    page = (tmp_path / "report.html").read_text()
    assert all(f"(Figure {number})" in page for number in range(2, 10))
    assert page.count("<img") == 9
    means, said = scores.query("has_truth").groupby("method").f1.mean(), Page(tmp_path / "report.html").paragraphs
    assert means.idxmax() in said["verdict"].partition(",")[0]
    assert f"{means.max():.2%} against the true clones" in said["verdict"]
    assert "All 5 data sets are simulated" in " ".join(said["simulated"].split())


def test_the_page_calls_no_file_simulated(on_file):
    assert "simulated" not in comparison_page(on_file).partition("<body>")[2]


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("ham", {}),
        ("unnormalised", {"normalize": "none"}),
        ("complete", {"linkage": "complete"}),
        ("hS5F-min", {"distance": "hh_s5f", "symmetry": "min"}),
        ("likelihood", {"method": "likelihood"}),
    ],
)
def test_scores_are_those_of_clones_and_evaluate(known, on_file, method, options):
    expected = clonelink.evaluate(clonelink.assign_clones(known, **{"method": "hierarchical"} | options))
    found = on_file.scores.set_index("method").loc[method]
    assert (found.true_positives, found.false_positives) == (expected.true_positives, expected.false_positives)


def test_sweep_and_distances(known, on_file):
    swept = on_file.thresholds.query("junction_length == 'all'").set_index("threshold")
    assert list(swept.index) == pytest.approx(np.arange(10, 21) / 100)
    assert swept.sensitivity[0.12] == clonelink.evaluate(clonelink.assign_clones(known, threshold=0.12)).sensitivity
    nearest = clonelink.nearest_distances(known).dist_nearest.value_counts()
    assert on_file.distances.groupby("distance").rows.sum().to_dict() == nearest.to_dict()


def test_entropy_equals_a_direct_calculation(known, on_file):
    pairs = zip(known.sequence_alignment, known.germline_alignment, strict=True)
    rows = known.assign(mutations=[sum(a != b != "N" for a, b in zip(*pair, strict=True)) for pair in pairs])
    rows = rows[rows.junction_length == 51].assign(base=lambda rows: rows.junction.str[11])
    most_mutated = rows.loc[rows.groupby("true_clone").mutations.idxmax()]
    found = on_file.entropy.query("junctions == '51 nt' and position == 12").set_index("among")
    for among, groups in (
        ("within clones", rows.groupby("true_clone")),
        ("between clones", most_mutated.groupby(most_mutated.j_call.str[:5])),
    ):
        bits = [stats.entropy(bases.value_counts(), base=2) for _, bases in groups.base if len(bases) > 1]
        assert (found.bits[among], found.standard_error[among]) == pytest.approx((np.mean(bits), stats.sem(bits)))


def test_ighj6_counts_equal_a_direct_count(known, on_file):
    rows = clonelink.assign_clones(known, method="hierarchical").query("junction_length >= 30")
    rows["merged"] = rows.groupby("clone_id").true_clone.transform("nunique") > 1
    parts = rows.drop_duplicates(["clone_id", "true_clone"])
    expected = parts.groupby(~parts.j_call.str.startswith("IGHJ6")).merged.agg(["size", "sum"]).to_numpy()
    assert expected[:, 1].sum() > 0
    assert on_file.ighj6[["clones", "wrongly_merged"]].to_numpy().tolist() == expected.tolist()


def test_real_subjects_are_pooled_and_given_trees_are_simulated(tmp_path):
    donors = clonelink.simulate(rows=3000, subjects=2, narrow=True, v_gene="IGHV1-2").drop(columns="true_clone")
    files = [
        save(rows.drop(columns="subject_id"), tmp_path / f"{name}.tsv") for name, rows in donors.groupby("subject_id")
    ]
    (tmp_path / "node.nwk").write_text("((a:1,b:3):4,c:9):12;")
    settings = {"trees": tmp_path / "node.nwk", "rows": 600, "repeats": 1, "threads": 1}
    with pytest.raises(OptionError, match="--subject-per-file"):
        clonelink.compare(files, **settings)
    scores = clonelink.compare(files, subject_per_file=True, **settings).scores.query("method == 'ham'")
    assert scores.set_index("dataset").rows.to_dict() == {"your subjects": 3000, "node": 600}
    pooled = clonelink.assign_clones(donors, pool_subjects=True, threshold=clonelink.find_threshold(donors))
    assert scores.false_positives.iloc[0] == clonelink.evaluate(pooled).false_positives > 0


def test_tiny_data_and_odd_names_still_give_a_page(known, tmp_path):
    save(known.head(3)[["v_call", "j_call", "junction", "true_clone"]], tmp_path / "tiny.tsv")
    (tmp_path / "sheet.tsv").write_text("file\tdataset\ntiny.tsv\t<script>$x_\n")
    page = comparison_page(clonelink.compare(sample_sheet=tmp_path / "sheet.tsv", threads=1))
    assert "&lt;script&gt;$x_" in page
    assert "<script>" not in page


def test_wrong_calls(cli, known, tmp_path):
    file = save(known.head(50), tmp_path / "known.tsv")
    assert "nothing is simulated" in cli("compare", file, "-o", tmp_path / "out", "--rows", 10, status=2).err
    assert (
        "no input has the column x" in cli("compare", file, "-o", tmp_path / "out", "--truth-column", "x", status=2).err
    )
    assert "repeats must be" in cli("compare", "-o", tmp_path / "out", "--repeats", 0, status=2).err
    assert not (tmp_path / "out").exists()
