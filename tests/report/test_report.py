import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import clonelink
from clonelink import OptionError
from clonelink.clones.pipeline import group
from clonelink.clones.settings import Settings
from clonelink.describe.abundance import Census
from clonelink.describe.options import StudyOptions
from clonelink.describe.study import Study, study_needs
from clonelink.germline.options import GermlineOptions
from clonelink.pages.clones.methods import methods_paragraph
from clonelink.pages.clones.page import REASONS
from clonelink.pages.clones.plots import plot_distances
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.notes import NAMES
from clonelink.runs.known import Run
from pages import Page
from tables import space_of

JUNCTION = "TGTGCGAGAGATCGGGGCTACTGG"


@pytest.fixture
def report(tmp_path):
    def make(frame, **options):
        clonelink.assign_clones(frame, report=tmp_path / "report.html", **{"method": "hierarchical", **options})
        return Page(tmp_path / "report.html")

    return make


@pytest.fixture(scope="module")
def bulk():
    return clonelink.simulate(rows=6000, subjects=2, samples=2, seed=3)


@pytest.fixture(scope="module")
def cells():
    return clonelink.simulate(rows=2000, paired=True, narrow=True, seed=3)


@pytest.fixture
def small_file(tmp_path, bulk):
    bulk.head(1500).to_csv(tmp_path / "in.tsv", sep="\t", index=False)
    return tmp_path / "in.tsv"


def rows(**columns):
    return pd.DataFrame({"v_call": "IGHV1-2", "j_call": "IGHJ4", **columns})


def methods_of(frame, **options):
    settings, study_options = Settings.from_keywords({"method": "hierarchical", **options}), StudyOptions()
    needs = study_needs(settings.chains, study_options) | settings.method.needs(settings.chains)
    grouping = group(Inputs.of(frame).read(settings.chains, needs), settings.method, 1)
    study = Study(Census(grouping.chains, grouping.clone_ids), study_options, GermlineOptions(), 1)
    return methods_paragraph(study, Run.of(grouping))


def test_a_bulk_report(report, bulk):
    frame = bulk.assign(junction=bulk["junction"].mask(bulk.index < 60, ""))
    page, clones = report(frame), clonelink.assign_clones(frame, method="hierarchical")
    threshold, top = clones.attrs["clonelink"]["threshold"], clonelink.clone_table(clones).iloc[0]
    assert f"The threshold is {threshold:g}" in page.text
    assert {f"Threshold {threshold:g}", "Across subjects", "Density"} <= set(page.labels)
    assert "no_junction 60 1.0%" in page.text
    assert f"{top['junction_aa']} {top['count']:,} {top['size']:,} {top['distinct_junctions']}" in page.text
    assert "Estimated to be chance" in page.text
    assert "--method likelihood" not in page.text
    assert len(page.sources) == 4


def test_a_single_cell_report(report, cells):
    page = report(cells)
    assert "1,000 cells" in page.text
    assert "Light V" in page.text
    assert "each cell was counted once." in page.text
    assert "Cells in the clone" in page.labels


def test_many_chance_links_name_the_likelihood_method(report):
    page = report(clonelink.simulate(rows=8000, junction_length=24, narrow=True), threshold=0.15)
    assert re.search(r"That is high.*--method likelihood", page.text)
    assert "chained?" in page.text


def test_the_likelihood_method_shows_its_evidence(report, bulk):
    page = report(bulk, method="likelihood", error_rate=0.02)
    assert "Evidence used: junction, mutations" in page.text
    assert "junction distance and shared somatic mutations" in page.text
    assert "error rate of 2%" in page.text
    assert "The threshold is" not in page.text
    assert "Not linked" in page.labels


@pytest.mark.parametrize("method", ["hierarchical", "identical", "likelihood"])
@pytest.mark.parametrize("count", [1, 20])
def test_tiny_inputs(report, bulk, method, count):
    page = report(bulk.head(count).drop(columns=["subject_id", "sample_id"]), method=method)
    assert f"{count} row" in page.text
    assert not re.search(r"\b(nan|inf|None\b[^: ]|-0\.0)", page.text)
    assert count > 1 or "There are no distances" in page.text


@pytest.mark.parametrize(
    "options",
    [
        {"distance": "aa", "linkage": "average", "cdr3": True},
        {"distance": "hh_s5f", "normalize": "mutations", "threshold": 1.0},
        {"normalize": "none", "threshold": 0, "pool_subjects": True},
        {"sequence_column": "junction_aa", "group_by": "sample_id", "linkage": "complete"},
    ],
)
def test_other_distances(report, bulk, options):
    assert "Most abundant clones" in report(bulk.head(1500), **options).text


def test_hundreds_of_samples_leave_the_page_small(report, tmp_path):
    page = report(clonelink.simulate(rows=20_000, subjects=4, samples=150, narrow=True))
    assert "600 samples" in page.text
    assert "The 16 largest samples" in page.text
    assert (tmp_path / "report.html").stat().st_size < 600_000


def test_users_text_stays_text(report):
    names = ["<script>x</script>", '"><img src=x>', "$a_{$ {{ 7*7 }}", "bell\x07 患者", "_first"]
    page = report(rows(junction=JUNCTION, v_call="<u>v</u>", subject_id="<i>&amp;", sample_id=names))
    assert not page.tags & {"script", "u", "i"}
    assert all(source.startswith("data:") for source in page.sources)
    assert all(name in page.text for name in (*names, "<i>&amp;", "<U>V</U>"))
    assert {*names[:3], "bell  患者", "_first"} <= set(page.labels)


@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        ({}, "by subject, V gene, J gene and junction length", "pooled"),
        ({}, "single linkage on nucleotide Hamming distance, divided by length", "light"),
        ({}, "first valley", "mixture"),
        ({"threshold": 0.07}, "cut at 0.07", "valley"),
        ({"threshold": 4, "normalize": "none"}, "Hamming distance, and the tree was cut at 4", "divided"),
        ({"estimator": "gmm", "specificity": 0.99}, "specificity of 0.99 in a gamma-gamma mixture", "valley"),
        ({"method": "identical", "distance": "aa"}, "identical amino-acid junctions", "linkage"),
        ({"distance": "hh_s5f", "symmetry": "min"}, "hh_s5f model (the lower", "Hamming"),
        ({"linkage": "average", "cdr3": True}, "CDR3s were clustered by average linkage", "junction length"),
        (
            {"pool_subjects": True, "group_by": "sample_id"},
            "across subjects and partitioned by sample_id",
            "by subject",
        ),
        ({"gene_calls": "first", "gene_level": "allele"}, "J allele and junction length, using only the first", "join"),
        ({"max_ambiguous": 2, "productive_only": True}, "2 ambiguous bases in it, were left out, as were", "cell"),
        ({"fold_duplicates": False}, "weighted by its duplicate_count", "duplicate genes"),
    ],
)
def test_the_methods_follow_the_options(bulk, options, said, unsaid):
    paragraph = methods_of(bulk, **options)
    assert said in paragraph
    assert unsaid not in paragraph


def test_the_methods_name_light_chains_only_if_they_were_used(cells):
    assert "light-chain" in methods_of(cells)
    assert "light-chain" not in methods_of(cells, light_split=False)
    assert "light-chain" not in methods_of(cells[cells["locus"] == "IGH"])


def test_every_note_is_explained():
    assert set(REASONS) == set(NAMES[1:])


@pytest.mark.parametrize("length", [1, 21, 45])
def test_the_histogram_holds_every_distance_and_has_no_comb(length):
    distances = np.repeat(np.arange(1, 16) / length, 10).round(4)
    heights = plot_distances(distances, None, space_of(clonelink.simulate(rows=5))).axes[0].patches[0].get_data().values
    assert heights.sum() == len(distances)
    assert np.trim_zeros(heights).all()


@pytest.mark.parametrize(("file_format", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_plots_are_saved_under_fixed_names(cli, tmp_path, small_file, file_format, start):
    cli("clones", small_file, "-o", tmp_path / "out.tsv", "--plots", tmp_path / "plots", "--plot-format", file_format)
    names = ("distances", "clone_sizes", "rank_abundance", "diversity", "shared_clones", "evidence")
    found = {path.name: path.read_bytes()[: len(start)] for path in (tmp_path / "plots").iterdir()}
    assert found == {f"{name}.{file_format}": start for name in names}


def test_the_report_does_not_depend_on_the_threads(cli, tmp_path, small_file):
    for threads in (1, 2):
        cli(
            "clones",
            small_file,
            "-o",
            tmp_path / "o.tsv",
            "--report",
            tmp_path / f"{threads}.html",
            "--threads",
            threads,
        )
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_a_failed_run_leaves_nothing(cli, tmp_path, small_file):
    outputs = ("-o", tmp_path / "out.tsv", "--plots", tmp_path / "plots", "--clone-table", tmp_path / "table.tsv")
    cli("clones", small_file, *outputs, "--report", tmp_path / "report.html", "--locus", "TRB", status=1)
    assert "replace an input" in cli("clones", small_file, *outputs, "--report", small_file, status=2).err
    assert list(tmp_path.iterdir()) == [small_file]


def test_the_threshold_plot(cli, tmp_path, small_file, bulk):
    printed = cli("threshold", small_file, "--estimator", "gmm", "--plot", tmp_path / "plot.svg").out
    labels = set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())
    assert {f"Threshold {float(printed):g}", "Related (gamma)", "Unrelated (gamma)"} <= labels
    assert ".svg, .png or .pdf" in cli("threshold", small_file, "--plot", tmp_path / "plot.jpg", status=2).err
    clonelink.find_threshold(bulk, plot=tmp_path / "plot.PDF")
    assert (tmp_path / "plot.PDF").read_bytes().startswith(b"%PDF")
    with pytest.raises(OptionError, match="plot_format"):
        clonelink.assign_clones(bulk, plots=tmp_path, plot_format="gif")


@pytest.mark.parametrize(
    ("options", "unloaded"),
    [
        ([], ["clonelink.pages", "clonelink.describe.abundance", "matplotlib", "jinja2"]),
        (["--clone-table", "table.tsv"], ["matplotlib", "pandas"]),
        (["--report", "report.html"], ["pandas", "scipy"]),
    ],
)
def test_a_run_loads_only_what_it_needs(tmp_path, small_file, options, unloaded):
    arguments = ["clones", small_file.name, "-o", "out.tsv", *options]
    script = f"import sys; from clonelink.cli.main import main; assert main({arguments}) == 0; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert not set(unloaded) & set(run.stdout.split())
