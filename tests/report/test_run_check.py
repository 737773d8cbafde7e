"""`report` names a method only if that method made the table's clones."""

import json
from pathlib import Path

import pytest

import clonelink
from clonelink import DataError
from pages import Page
from tables import read_tsv, write_tsv

UNKNOWN = "The method that made them is unknown."


@pytest.fixture
def folder(tmp_path):
    frame = clonelink.simulate(rows=1200, subjects=2, seed=9)
    frame.loc[::100, "junction"] = ""
    write_tsv(frame, tmp_path / "in.tsv")
    return tmp_path


@pytest.fixture
def group(cli, folder):
    def run(*options, name="out"):
        cli("clones", folder / "in.tsv", "-o", folder / f"{name}.tsv", "--summary", folder / f"{name}.json", *options)
        return folder / f"{name}.tsv", folder / f"{name}.json"

    return run


@pytest.fixture
def report(cli, folder):
    """The page or, after a failure, the message."""

    def run(*arguments, status=0):
        done = cli("report", *arguments, "-o", folder / "page.html", status=status)
        return done.err if status else Page(folder / "page.html")

    return run


def edit(summary, **changes):
    edited = json.loads(summary.read_text()) | changes
    summary.write_text(json.dumps({key: value for key, value in edited.items() if value != "left out"}))
    return summary


@pytest.mark.parametrize("options", [("--threshold", 0.02), ("--method", "likelihood"), ("--method", "identical")])
def test_only_the_true_method_is_ever_named(group, report, folder, options):
    table, summary = group(*options, "--report", folder / "own.html")
    plain = report(table, "--summary", folder / "counts.json")
    assert UNKNOWN in plain.paragraphs["methods"]
    assert "threshold" not in " ".join([plain.text, *plain.labels]).lower()
    assert "options" not in json.loads((folder / "counts.json").read_text())
    own = Page(folder / "own.html")
    for page in (report(table, "--run", summary), report(table, *options), report(table, "--run", summary, *options)):
        assert page.paragraphs["methods"] == own.paragraphs["methods"]
        assert page.tables == own.tables
    assert "not the whole result" in report(table, "--threshold", 0.1, status=1)
    assert "--run needs no options" in report(table, "--run", summary, "--threshold", 0.1, status=2)


def test_a_stored_model_is_checked_by_applying_it(cli, group, report, folder):
    cli("fit", folder / "in.tsv", "-o", folder / "model.json")
    table, _ = group("--model", folder / "model.json")
    assert "The model was read from model.json" in report(table, "--model", folder / "model.json").paragraphs["methods"]


def test_the_summary_of_another_run_is_refused(group, report):
    (table, own), (_, other) = group("--threshold", 0.02), group("--threshold", 0.1, name="other")
    assert "not the summary of the run" in report(table, "--run", other, status=1)
    rows = read_tsv(table)
    # Two rows change places between their clones, which leaves every count as it was.
    pair = rows[(rows["clone_id"] != "") & rows.duplicated("clone_id")].drop_duplicates("clone_id").index[:2]
    rows.loc[pair, "clone_id"] = list(rows.loc[pair[::-1], "clone_id"])
    assert "hold other junctions" in report(write_tsv(rows, table), "--run", own, status=1)
    assert "whose counts of rows and clones" in report(table, "--run", edit(own, partition="left out")).text


def test_rows_may_be_sorted_or_lack_the_failed_ones(group, report, folder):
    table, summary = group("--method", "hierarchical", "--failed", folder / "failed.tsv")
    page = report(write_tsv(read_tsv(table).sort_values("junction"), table), "--run", summary)
    assert f"cut at {json.loads(summary.read_text())['threshold']:g}" in page.paragraphs["methods"]
    assert "fingerprint of exactly these clones" in page.text
    assert page.said["rows left out"] == {"12"}


def test_a_summary_of_the_first_release(report, folder):
    """As that release wrote both files. It did not know `donor`, so its clone spans two people."""
    junction = "TGTGCGAGAGATCTGGGCTACTTTGACTGG"
    rows = [f"{name}\tIGHV1-2\tIGHJ4\t{junction}\t1\t\n" for name in ("p1", "p2")]
    (folder / "old.tsv").write_text("".join(["donor\tv_call\tj_call\tjunction\tclone_id\tclone_note\n", *rows]))
    counts = {
        "rows": 2,
        "assigned": 2,
        "unassigned": {},
        "clones": 1,
        "singletons": 0,
        "largest_clone": 2,
        "subjects": 1,
    }
    options = {"method": "hierarchical", "threshold": 0.07, "max_ambiguous": 0, "group_by": [], "locus": ["IGH"]}
    summary = {
        "schema_version": 1,
        "version": "0.1.0",
        **counts,
        "classes": 1,
        "inputs": ["in.tsv"],
        "options": options,
    }
    (folder / "old.json").write_text(json.dumps(summary | {"threshold": 0.07, "threshold_source": "user"}))
    page = report(folder / "old.tsv", "--run", folder / "old.json")
    assert "clonelink 0.1.0" in page.paragraphs["methods"] and "cut at 0.07" in page.paragraphs["methods"]
    assert "by subject" not in page.paragraphs["methods"]
    assert page.tables["largest"][1][:2] == ["1", "p1 p2"]
    assert "its clones is 2" in report(folder / "old.tsv", "--run", edit(folder / "old.json", clones=2), status=1)


def test_a_summary_without_settings_names_no_method(group, report):
    table, summary = group("--threshold", 0.1)
    edit(summary, options="left out", threshold="left out")
    assert UNKNOWN in report(table, "--run", summary).text
    assert "cut at 0.1 " in report(table, "--run", summary, "--threshold", 0.1).text


def test_a_stored_run_s_cost_table_need_not_be_here(group, report, folder):
    costs = folder / "costs.tsv"
    costs.write_bytes((Path(clonelink.__file__).parent / "data/costs/hh_s1f.tsv").read_bytes())
    table, summary = group("--distance", costs, "--threshold", 0.1)
    costs.unlink()
    page = report(table, "--run", summary)
    assert "costs.tsv" in page.paragraphs["methods"]
    assert "Threshold 0.1" not in page.labels  # the plot is on another scale


def test_other_tools_tables(report, folder):
    rows = read_tsv(folder / "in.tsv")
    legacy = rows.assign(CLONE="c" + rows["true_clone"]).rename(columns=str.upper)
    page = report(write_tsv(legacy[["SEQUENCE_ID", "V_CALL", "J_CALL", "JUNCTION", "CLONE"]], folder / "legacy.tab"))
    assert page.said["clones"] == {f"{rows['true_clone'].nunique():,}"}
    assert page.tables["largest"][1][0] == "c" + rows["true_clone"].mode()[0]
    rows.loc[:9, "true_clone"] = ""
    page = report(write_tsv(rows, folder / "mine.tsv"), "--column", "clone_id=true_clone")
    assert page.tables["row-reasons"][1] == ["", "10", "0.8%", "The table gives no reason."]


def test_a_frame_s_own_record_counts_only_for_the_whole_frame(folder):
    clones, path = clonelink.assign_clones(read_tsv(folder / "in.tsv"), threshold=0.05), folder / "page.html"
    clonelink.report(clones, path)
    assert "cut at 0.05" in Page(path).text
    clonelink.report(clones[:500], path)
    assert UNKNOWN in Page(path).text
    with pytest.raises(DataError, match="not the summary"):
        clonelink.report(clones[:500], path, run=clones.attrs["clonelink"])


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("clones", 7),
        ("aligned_share", "all"),
        ("error_rate", float("nan")),
        ("links", 0.5),
        ("across_classes", {"a": "b"}),
    ],
)
def test_a_damaged_summary_is_refused_though_its_fingerprint_fits(group, report, key, value):
    table, path = group()
    summary = json.loads(path.read_text())
    (summary if key in summary else summary["evidence"])[key] = value
    path.write_text(json.dumps(summary))
    assert f"Error: {path}" in report(table, "--run", path, status=1)
