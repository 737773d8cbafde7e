"""The tables of groups and of cells."""

import itertools
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink import DataError, OptionError
from clonelink.describe import overlap
from clonelink.describe.diversity import hill_numbers
from pages import Page
from tables import JUNCTION, read_tsv, repertoire, write_tsv

ALAKAZAM = """
suppressMessages(library(alakazam)); set.seed(1)
files <- commandArgs(TRUE)
found <- alphaDiversity(read.delim(files[1]), group="sample_id", min_q=0, max_q=2, step_q=1, nboot=100)
write.table(cbind(found@diversity, depth=found@n[1]), files[2], sep="\\t", row.names=FALSE)
"""


def hill(counts):
    shares = counts[counts > 0] / counts.sum()
    return np.array([len(shares), np.exp(-(shares * np.log(shares)).sum()), 1 / (shares**2).sum()])


@pytest.fixture(scope="module")
def grouped():
    frame = clonelink.simulate(rows=3000, subjects=2, samples=3, narrow=True, clone_exponent=1.8, seed=4)
    frame["day"] = frame["sample_id"].astype(str).str[-1].map({"1": "d28", "2": "d7", "3": "d7"})
    frame["tissue"] = np.random.default_rng(0).choice(["blood", "node"], len(frame))
    return clonelink.assign_clones(frame, threshold=0.15)


def test_the_tables_equal_a_plain_count(grouped, monkeypatch):
    monkeypatch.setattr(overlap, "_MATRIX_CELLS", 50)
    tables, keys = clonelink.study_tables(grouped, by=["day", "tissue"]), ["subject_id", "day", "tissue"]
    counts = {key: rows.groupby("clone_id")["duplicate_count"].sum() for key, rows in grouped.groupby(keys)}
    assert list(tables.groups["group"]) == ["d7/blood", "d7/node", "d28/blood", "d28/node"] * 2
    for key, rows in tables.abundance.groupby(keys):
        assert dict(zip(rows["clone_id"], rows["count"], strict=True)) == counts[key].to_dict()
        np.testing.assert_allclose(rows["frequency"], rows["count"] / counts[key].sum())
    for key, rows in tables.diversity.groupby(keys):
        np.testing.assert_allclose(rows["observed"], hill(counts[key].to_numpy(float)), rtol=1e-6)
        assert set(rows["depth"]) == {min(each.sum() for each in counts.values())}
    assert len(tables.overlap) == 2 * 6
    for pair in tables.overlap.to_dict("records"):
        a, b = (counts[tuple(pair[f"{name}_{side}"] for name in keys)] for side in "ab")
        p, q, shared = a / a.sum(), b / b.sum(), set(a.index) & set(b.index)
        assert pair["shared_clones"] == len(shared) > 0
        assert pair["jaccard"] == pytest.approx(len(shared) / len({*a.index, *b.index}), abs=1e-6)
        assert pair["morisita_horn"] == pytest.approx(2 * (p * q).sum() / ((p**2).sum() + (q**2).sum()), abs=1e-6)


def test_the_command_and_a_sample_sheet_give_the_library_s_tables(cli, tmp_path, grouped):
    sheet = grouped[["sample_id", "day"]].drop_duplicates().assign(file=lambda t: t["sample_id"].astype(str) + ".tsv")
    for name, rows in grouped.groupby("sample_id"):
        write_tsv(rows.drop(columns=["day", "clone_id", "clone_note"]), tmp_path / f"{name}.tsv")
    out, folder = tmp_path / "out.tsv", tmp_path / "tables"
    options = ("--by", "day", "--tables", folder, "--clone-table", tmp_path / "clones.tsv")
    cli("clones", "--sample-sheet", write_tsv(sheet, tmp_path / "sheet.tsv"), "-o", out, "--threshold", 0.15, *options)
    written = {path.stem: path.read_text() for path in folder.iterdir()}
    cli("report", out, "-o", tmp_path / "page.html", *options)
    assert written == {path.stem: path.read_text() for path in folder.iterdir()}
    shuffled = read_tsv(out).sample(frac=1, random_state=1)
    for name, table in vars(clonelink.study_tables(shuffled, by="day")).items():
        pd.testing.assert_frame_equal(table, pd.read_csv(folder / f"{name}.tsv", sep="\t"), check_dtype=False)
    clones = pd.read_csv(tmp_path / "clones.tsv", sep="\t")
    assert (clones["count_day_d7"] + clones["count_day_d28"] == clones["count"]).all()


def test_counts_of_different_units_never_share_a_group():
    frame = repertoire([JUNCTION] * 5, cell_id=["a", "b", "", "", ""], sample_id=["s1"] * 3 + ["s2", "s3"], group="x")
    frame = frame.assign(umi_count=[9, 9, 5, 6, None], duplicate_count=700, clone_id=1)
    groups = clonelink.study_tables(frame, by="group").groups
    assert groups[["by_group", "group", "count"]].to_numpy().tolist() == [
        ["x", "x (cells)", 2],
        ["x", "x (duplicate_count)", 700],
        ["x", "x (umi_count)", 11],
    ]


def test_wrong_calls(grouped):
    with pytest.raises(DataError, match="timepoint"):
        clonelink.study_tables(grouped, by="timepoint")
    with pytest.raises(OptionError, match="--group-by"):
        clonelink.assign_clones(grouped, by="day")


def test_a_failed_library_does_not_set_the_depth():
    frame = repertoire([JUNCTION] * 3, sample_id=list("abc"), duplicate_count=[40, 1000, 2000], clone_id=1)
    first = clonelink.study_tables(frame).diversity.query("q == 0")
    assert list(first["depth"]) == [1000] * 3
    assert list(first["hill"].isna()) == [True, False, False]
    assert list(clonelink.study_tables(frame, depth=40).diversity["hill"]) == [1] * 9


@pytest.mark.parametrize("depth", [1, 4, 9])
def test_rarefying_averages_over_every_possible_draw(depth):
    counts = np.array([4.0, 2, 1, 1, 1])
    members = np.repeat(np.arange(5), counts.astype(int))
    drawn = np.array([hill(np.bincount(chosen)) for chosen in itertools.combinations(members, depth)])
    expected = [drawn[:, 0].mean(), np.exp(np.log(drawn[:, 1]).mean()), 1 / (1 / drawn[:, 2]).mean()]
    np.testing.assert_allclose(hill_numbers(counts, depth)[0], expected)


@pytest.mark.parametrize("slope", [0.5, 1, 2])
def test_the_intervals_hold_95_of_100_new_samples(slope):
    random = np.random.default_rng(1)
    shares = np.arange(1, 3001) ** -float(slope)
    shares /= shares.sum()
    counts = random.multinomial(50_000, shares)
    _, lower, upper, _ = hill_numbers(counts[counts > 0].astype(float), 2000)
    new = np.array([hill(sample) for sample in random.multinomial(2000, shares, 600)])
    np.testing.assert_allclose(((lower <= new) & (new <= upper)).mean(axis=0), 0.95, atol=0.035)


def test_counts_of_many_millions():
    counts = np.array([4e9, 3e9, 1e9, 1, 1, 2])
    found, lower, upper, _ = hill_numbers(counts, counts.sum() // 2)
    np.testing.assert_allclose(found, [4.75, *hill(counts)[1:]], rtol=1e-4)
    assert (lower <= found).all() and (found <= upper).all()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_diversity_agrees_with_alakazam(grouped, tmp_path):
    if subprocess.run(["Rscript", "-e", "find.package('alakazam')"], capture_output=True).returncode:
        pytest.skip("Alakazam is not installed")
    frame = grouped[grouped["subject_id"] == "S1"].drop(columns="duplicate_count")
    files = write_tsv(frame[["sample_id", "clone_id"]], tmp_path / "in.tsv"), tmp_path / "out.tsv"
    subprocess.run(["Rscript", "-e", ALAKAZAM, *files], check=True, capture_output=True)
    both = clonelink.study_tables(frame).diversity.merge(
        pd.read_csv(files[1], sep="\t"), on=["sample_id", "q", "depth"]
    )
    assert len(both) == 9
    assert ((both["resampled"] - both["d"]).abs() < 0.5 * both["d_sd"]).all()


def test_rarefying_is_unbiased_where_resampling_runs_low():
    random = np.random.default_rng(2)
    shares = 1 / np.arange(10, 1010)
    samples = random.multinomial(1500, shares / shares.sum(), 200)
    true = np.mean([hill(sample) for sample in samples], axis=0)
    rarefied, _, _, resampled = np.mean([hill_numbers(1.0 * row[row > 0], 1500) for row in samples[:20]], axis=0)
    np.testing.assert_allclose(rarefied, true, rtol=0.02)
    assert (resampled < 0.95 * true).all()


def test_the_table_of_cells():
    light, other = "TGTCAACAGTTC", JUNCTION + "TGG"
    chains = [
        ("a", "IGK", light, 30),
        ("a", "IGH", JUNCTION, 9),
        ("a", "IGL", "TGTAGCTCATTC", 20),
        ("b", "IGH", JUNCTION, 5),
        ("two", "IGH", JUNCTION, 8),
        ("two", "IGH", other, 9),
        ("lone", "IGK", light, 5),
        ("", "IGH", JUNCTION, 5),
    ]
    frame = pd.DataFrame(chains, columns=["cell_id", "locus", "junction", "umi_count"])
    frame = frame.assign(v_call=frame["locus"] + "V1-2", j_call=frame["locus"] + "J1", tissue="node")
    cells = clonelink.cell_table(clonelink.assign_clones(frame, threshold=0.1), by="tissue").fillna(0)
    columns = ["cell_id", "clone_id", "clone_cells", "clone_note", "doublet", "junction", "junction_light_aa"]
    assert cells[[*columns, "heavy_contigs", "light_contigs", "tissue"]].to_numpy().tolist() == [
        ["a", 1, 2, "", False, JUNCTION, "CQQF", 1, 2, "node"],
        ["b", 1, 2, "", False, JUNCTION, "", 1, 0, "node"],
        ["two", 0, 0, "multiple_heavy_chains", True, other, "", 2, 0, "node"],
        ["lone", 0, 0, "no_heavy_chain", False, "", "CQQF", 0, 1, "node"],
    ]


def test_a_barcode_of_two_samples_is_two_cells_with_the_output_s_ids(cli, tmp_path):
    path = write_tsv(
        repertoire([JUNCTION] * 3, cell_id=["AC-1", "AC-1", "GT-1"], sample_id=list("xyy")), tmp_path / "in"
    )
    out, first, second = (tmp_path / f"{name}.tsv" for name in ("out", "first", "second"))
    cli("clones", path, "-o", out, "--cell-table", first, "--method", "identical")
    cli("report", out, "-o", tmp_path / "page.html", "--cell-table", second)
    for cells in map(read_tsv, (first, second)):
        assert list(cells["cell_id"]) == list(read_tsv(out)["cell_id"])
        assert cells["cell_id"].is_unique
        assert list(cells["barcode"]) == ["AC-1", "AC-1", "GT-1"]


def test_a_row_that_holds_both_chains():
    frame = repertoire([JUNCTION] * 2, v_call_light="IGKV1-5", j_call_light="IGKJ1", junction_light="TGTCAACAGTTC")
    result = clonelink.assign_clones(frame, threshold=0.1)
    assert list(clonelink.cell_table(result)["junction_light_aa"]) == ["CQQF"] * 2
    assert list(clonelink.clone_table(result)["junction_light_aa"]) == ["CQQF"]


@pytest.mark.parametrize("form", ["rows", "beside", "unaligned"])
def test_one_input_has_one_mutation_load_and_one_isotype_everywhere(cli, tmp_path, form):
    cells = clonelink.simulate(3000, seed=3, paired=True, own_alleles=0.5, miscalls=0.03, v_indels=0.003)
    spellings = {"IgG1": "IGHG1", "IGHGP": "", "IGHG2A,IGHG2B": "IGHG2", "IGHM*01": "IGHM", "": "IGHE"}
    cells["c_call"] = np.resize(list(spellings), len(cells))
    cells["isotype"] = np.where(cells.c_call == "", "IgE", "")
    heavy = cells[cells.locus == "IGH"]
    if form == "beside":
        light = cells[cells.locus != "IGH"][
            ["v_call", "j_call", "junction", "sequence_alignment", "germline_alignment"]
        ]
        cells = heavy.join(light.set_axis(heavy.index).add_suffix("_light"))
    elif form == "unaligned":
        cells = cells.drop(columns=["sequence_alignment", "germline_alignment"])
    out, page = tmp_path / "clones.tsv", tmp_path / "page.html"
    files = ["--tables", tmp_path, "--cell-table", tmp_path / "cells.tsv", "--clone-table", tmp_path / "table.tsv"]
    cli("clones", write_tsv(cells, tmp_path / "in.tsv"), "-o", out, *files, "--report", page)
    cli("lineages", out, "-o", tmp_path, "--plots", tmp_path, "--top", 3)
    rows, by_cell, by_clone, groups = (
        pd.read_csv(tmp_path / f"{name}.tsv", sep="\t") for name in ("rows", "cells", "table", "groups")
    )
    rows = rows[rows.locus == "IGH"]
    assert rows.mu_freq.tolist() == by_cell.mu_freq.tolist()
    medians = rows.groupby("clone_id").mu_freq.median()[by_clone.clone_id]
    assert by_clone.median_mu_freq.tolist() == pytest.approx(medians.tolist(), abs=1e-6)
    assert groups.unmutated_share[0] == pytest.approx((rows.mu_count == 0).mean(), abs=1e-6)
    assert groups.unmutated_share[0] > 0.35  # 40% of the cells are naive, and many have alleles of their own
    assert f"{groups.median_mu_freq[0]:.1%}" in Page(page).text

    expected = heavy.c_call.map(spellings).value_counts().drop("")
    assert groups.filter(like="isotype_").iloc[0].to_dict() == expected.add_prefix("isotype_").to_dict()
    legends = {name for plot in tmp_path.glob("clone_*.svg") for name in re.findall(r">(I[Gg]\w+)<", plot.read_text())}
    assert legends == set(expected.index)
    lineages = pd.read_csv(tmp_path / "lineages.tsv", sep="\t").query("locus == 'IGH'").set_index("clone_id")
    assert lineages.v_call[by_clone.clone_id].tolist() == by_clone.v_call.tolist()
