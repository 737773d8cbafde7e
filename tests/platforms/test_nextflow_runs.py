"""Each module's script and stub, in the pipeline's order."""

import gzip
import json
import shutil
import subprocess

import pandas as pd
import pytest

import clonelink
from platforms.nextflow_source import MODULES, PIPELINE, default_params, module
from platforms.nextflow_tasks import Pipeline, bash, chosen_method

DATA = PIPELINE / "tests/data"


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def read(path):
    return pd.read_csv(path, sep="\t", dtype=str)


def write_study(folder, frames, subjects):
    """The tables, and a sheet like the one that SAMPLE_SHEET writes."""
    tables = [folder / f"it's $(exit 1) {number}.tsv" for number in range(len(frames))]
    lines = ['"file"\t"subject_id"']
    for number, (table, frame, subject) in enumerate(zip(tables, frames, subjects, strict=True), 1):
        frame.drop(columns="subject_id").to_csv(table, sep="\t", index=False)
        lines.append(f'"input{number:04}/{table.name}"\t"{subject}"')
    (folder / "sheet.tsv").write_text("\n".join(lines) + "\n")
    return tables, folder / "sheet.tsv"


@pytest.fixture(scope="module")
def studies(tmp_path_factory):
    def made(subjects=("A", "A", "B", "B"), **design):
        frame = clonelink.simulate(subjects=2, samples=2, seed=3, **design)
        frame.loc[::50, "junction"] = None
        frame["remark"] = ['two\n"lines"', *[""] * (len(frame) - 1)]
        return write_study(tmp_path_factory.mktemp("study"), [rows for _, rows in frame.groupby("sample_id")], subjects)

    return {
        "bulk": made(rows=2000),
        "cells": made(rows=2000, paired=True),
        "naive": made(rows=4000, naive_share=1, narrow=True),
        "unnamed": made(rows=1000, subjects=[""] * 4),
    }


@pytest.mark.parametrize("section", ["script", "stub"])
def test_every_module_runs_under_bash(tmp_path, section):
    whole, sharded, papers = (
        Pipeline(tmp_path / str(number), params, section)
        for number, params in enumerate([{}, {"shards": 2}, {"shards": 2, "method": "hierarchical"}])
    )
    study = sharded.sample_sheet(DATA / "samples.csv")
    single, merged = (pipeline.clonal_grouping(*study) for pipeline in (whole, sharded))
    papers.clonal_grouping(*study, with_report=False)
    meta = {"id": "study"}
    passed = sharded.task("CLONELINK_CLONEPASS", (meta, sharded.lineage_trees(merged["clones"])))["tab"]
    (hits,) = sharded.task("CLONELINK_SEARCH", (meta, merged["clones"], DATA / "antibodies.xlsx"))["hits"]
    (clonotypes,) = sharded.task("CLONELINK_PUBLIC", (meta, DATA / "clones.tsv.gz"))["clonotypes"]
    matrix = ({"id": "matrix"}, DATA / "expression.tsv", DATA / "labels.tsv")
    clustered = [sharded.task(f"CLONELINK_{name}", matrix) for name in ("ITERATE", "PAM", "CONSENSUS")]

    assert {step.split("_")[1].lower() for step in sharded.steps + papers.steps} == set(MODULES)
    assert all(outputs[name] for outputs in (single, merged) for name in ("summary", "clone_table", "report"))
    if section == "stub":
        return
    assert text_of(merged["clones"][0]) == text_of(single["clones"][0])
    assert merged["clone_table"][0].read_text() == single["clone_table"][0].read_text()
    assert [path.read_text() for path in merged["tables"]] == [path.read_text() for path in single["tables"]] != []
    summaries = [json.loads(outputs["summary"][0].read_text()) for outputs in (single, merged)]
    assert [summary["options"]["method"] for summary in summaries] == ["likelihood"] * 2
    assert summaries[0]["partition"] == summaries[1]["partition"]
    assert all("<img" in outputs["report"][0].read_text() for outputs in (single, merged, *clustered))
    assert [path.name for path in passed] == ["study.A__clone-pass.tsv", "study.B__clone-pass.tsv"]
    assert set(read(hits).query_id) == {"mAb1", "mAb2"}
    assert len(read(clonotypes)) == 1
    assert read(clustered[0]["clusters"][0]).cluster.nunique() == 3


HIERARCHICAL = {"method": "hierarchical"}


@pytest.mark.parametrize(
    ("study", "params"),
    [
        ("bulk", {}),
        ("bulk", {"error_rate": 0.01, "method_args": "--no-cross-classes"}),
        ("bulk", HIERARCHICAL),
        ("bulk", {"method": "identical"}),
        ("bulk", {"linkage": "average", "distance": "aa"}),
        ("bulk", {"linkage": "complete", "distance": "hh_s5f", "estimator": "gmm"}),
        ("bulk", {"threshold": 4, "normalize": "none", "class_args": "--pool-subjects --gene-calls first"}),
        ("cells", {}),
        ("cells", HIERARCHICAL | {"light_split": False, "class_args": "--group-by sample_id"}),
        ("naive", HIERARCHICAL),
        ("unnamed", {"class_args": "--subject-per-file"}),
        ("unnamed", HIERARCHICAL | {"class_args": "--pool-subjects"}),
    ],
    ids=str,
)
def test_any_number_of_shards_gives_the_single_run(studies, tmp_path, cli, study, params):
    results, made = {}, {}
    for shards in (1, 3, 16):
        pipeline = Pipeline(tmp_path / str(shards), params | {"shards": shards}, cli=cli)
        results[shards] = text_of(pipeline.clonal_grouping(*studies[study], with_report=False)["clones"][0])
        made[shards] = pipeline.steps.count("CLONELINK_CLONES_SHARD")
    # Under likelihood a subject gives only a shard for each of its V families.
    assert made[1] == 0 and made[3] == 3 and made[16] >= (8 if "CLONELINK_FIT" in pipeline.steps else 16)
    assert results[3] == results[1]
    assert results[16] == results[1]


@pytest.mark.parametrize(
    ("params", "method"),
    [
        ({}, "likelihood"),
        ({"error_rate": 0.01, "class_args": "--productive-only"}, "likelihood"),
        ({"threshold": 0}, "hierarchical"),
        ({"threshold": "auto"}, "hierarchical"),
        ({"linkage": "single"}, "hierarchical"),
        ({"class_args": "--symmetry min"}, "hierarchical"),
        ({"method": "identical", "distance": "aa"}, "identical"),
    ],
    ids=str,
)
def test_an_option_of_the_papers_method_chooses_it(params, method):
    assert chosen_method(default_params() | params) == method


def test_kept_ids_and_groups_pass_through(studies, tmp_path, cli):
    first = Pipeline(tmp_path / "first", {"shards": 2, "by": "subject_id,locus", "error_rate": 0.03}, cli=cli)
    outputs = first.clonal_grouping(*studies["bulk"])
    assert all("locus" in "".join(read(path).columns) for path in outputs["tables"] if path.stem == "diversity")
    assert "diversity" in {path.stem for path in outputs["tables"]}
    earlier = read(outputs["clones"][0])
    earlier["clone_id"] = (pd.to_numeric(earlier.clone_id) + 5000).astype("Int64")
    earlier.to_csv(tmp_path / "earlier.tsv", sep="\t", index=False)
    params = {"shards": 2, "keep_ids": tmp_path / "earlier.tsv", "error_rate": 0.03}
    again = Pipeline(tmp_path / "again", params, cli=cli).clonal_grouping(*studies["bulk"], with_report=False)
    assert pd.to_numeric(read(again["clones"][0]).clone_id).astype("Int64").equals(earlier.clone_id)
    assert again["id_changes"]


@pytest.mark.parametrize("kind", ["bulk", "cells"])
def test_airrflow_gets_each_subjects_rows_with_germlines_however_they_were_cut(studies, tmp_path, cli, kind):
    clones = Pipeline(tmp_path / "clones", cli=cli).clonal_grouping(*studies[kind], with_report=False)["clones"]
    passed = {}
    for shards in (1, 3):
        params = {"shards": shards, "lineage_args": "--top 1"}
        rows = Pipeline(tmp_path / f"trees{shards}", params, cli=cli).lineage_trees(clones)
        tables = Pipeline(tmp_path / f"pass{shards}").task("CLONELINK_CLONEPASS", ({"id": "s"}, rows))["tab"]
        assert [set(read(table).subject_id) for table in tables] == [{"A"}, {"B"}]
        passed[shards] = pd.concat(map(read, tables)).drop(columns=["node", "lineage_note"])
        passed[shards] = passed[shards].set_index("sequence_id").sort_index()
    pd.testing.assert_frame_equal(passed[3], passed[1])
    grouped = read(clones[0]).set_index("sequence_id").sort_index().dropna(subset="clone_id")
    pd.testing.assert_frame_equal(passed[3][["clone_id", "remark"]], grouped[["clone_id", "remark"]])
    assert passed[3].germline_alignment_d_mask.notna().all()


@pytest.mark.parametrize(
    ("text", "column", "value"),
    [
        ('file,subject_id,note\n{},A,"5"" tube"\n', "note", '5" tube'),
        ('file,subject_id,note\n{},A,"two\nlines"\n', "note", "two\nlines"),
        ('"file";"subject_id";"dose, mg"\n"{}";"A";1,5\n', "dose, mg", "1,5"),
        ("Our study\n\nDonor,File name\nZoë,{}\n", "subject_id", "Zoë"),
    ],
)
def test_sheets_are_read_as_the_command_reads_them(tmp_path, cli, text, column, value):
    (tmp_path / "sheet.csv").write_text(text.format(DATA / "donor_a.tsv.gz"), encoding="utf-8")
    pipeline = Pipeline(tmp_path / "work", {"method": "identical"}, cli=cli)
    outputs = pipeline.clonal_grouping(*pipeline.sample_sheet(tmp_path / "sheet.csv"), with_report=False)
    assert set(read(outputs["clones"][0])[column]) == {value}


def test_modules_report_the_version(tmp_path):
    (command,) = {module(name).version_command for name in MODULES}
    assert bash(command, tmp_path).strip() == clonelink.__version__


@pytest.mark.skipif(not (shutil.which("nextflow") and shutil.which("nf-test")), reason="needs Nextflow and nf-test")
def test_nf_test_suite():
    assert subprocess.run(["nf-test", "test"], cwd=PIPELINE).returncode == 0
