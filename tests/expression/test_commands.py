import json
import resource
import signal
import subprocess
import sys
from itertools import combinations

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import clonelink
from clonelink import report_page
from clonelink.expression import embedding
from clonelink.pages.expression.maps import styles
from expression.plain import masked_populations, same_partition

FRAME, LABELS = masked_populations(size=8)
COMMANDS = ["iterate", "pam", "consensus"]


@pytest.fixture
def matrix(tmp_path):
    FRAME.to_csv(tmp_path / "matrix.tsv", sep="\t")
    return tmp_path / "matrix.tsv"


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_files_are_the_library_s_tables(cli, matrix, tmp_path, command):
    cli(command, matrix, "-o", tmp_path / "out", "--max-k", 4, "--distance", "spearman", "--seed", 3)
    result = getattr(clonelink, command)(FRAME, max_k=4, distance="spearman", seed=3)
    for name in result.table_names:
        (tmp_path / "expected.tsv").write_text(result.table(name).to_csv(sep="\t", index=False))
        pd.testing.assert_frame_equal(read(tmp_path / "out" / f"{name}.tsv"), read(tmp_path / "expected.tsv"))
    assert json.loads((tmp_path / "out" / "summary.json").read_text()) == result.summary()


def test_consensus_matrices(cli, matrix, tmp_path):
    cli("consensus", matrix, "-o", tmp_path / "out", "--max-k", 5)
    written = read(tmp_path / "out" / "matrix_k5.tsv.gz").set_index("sample")
    assert list(written) == list(written.index) == list(FRAME)
    np.testing.assert_allclose(written, clonelink.consensus(FRAME, max_k=5).consensus_matrix(5), atol=5.1e-7)


@pytest.mark.parametrize("command", COMMANDS)
def test_h5ad_comes_back_with_the_clusters_in_obs(cli, tmp_path, command):
    cells = anndata.AnnData(sparse.csr_matrix(FRAME.T), obs=pd.DataFrame({"kind": LABELS}, FRAME.columns), uns={"a": 1})
    cells.write_h5ad(tmp_path / "cells.h5ad")
    cli(command, tmp_path / "cells.h5ad", "-o", tmp_path / "out", "--label-column", "kind")
    cli(command, tmp_path / "out" / "clustered.h5ad", "-o", tmp_path / "again")
    clustered = anndata.read_h5ad(tmp_path / "again" / "clustered.h5ad")
    assert same_partition(clustered.obs["iterate_cluster" if command == "iterate" else f"{command}_k3"], LABELS)
    assert (clustered.obs.kind.tolist(), clustered.uns["a"], (clustered.X != cells.X).nnz) == (list(LABELS), 1, 0)
    assert clustered.uns["clonelink"][command]["options"]["distance"] == "pearson"
    assert read(tmp_path / "out" / "agreement.tsv").adjusted_rand_index.max() == 1


def test_h5ad_layers_and_faults(cli, tmp_path):
    cells = anndata.AnnData(FRAME.T)
    cells.raw = cells
    path = tmp_path / "cells.h5ad"
    cells[:, :10].copy().write_h5ad(path)
    cli("pam", path, "-o", tmp_path / "out", "--layer", "raw")
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["features"] == 300
    assert clonelink.pam(cells[:, :10], layer="raw").summary()["features"] == 300
    assert "--layer can be: 'raw'" in cli("pam", path, "-o", tmp_path / "no", "--layer", "counts", status=1).err
    assert "replace an input" in cli("pam", tmp_path / "out" / "clustered.h5ad", "-o", tmp_path / "out", status=2).err
    path.write_bytes(path.read_bytes()[:2000])
    assert "damaged" in cli("pam", path, "-o", tmp_path / "no", status=1).err
    assert not (tmp_path / "no").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_users_text_stays_text(cli, tmp_path, command):
    frame = FRAME.rename(index="<b>{}".format, columns="=<b>{}".format)
    frame.to_csv(tmp_path / "matrix.csv")
    pd.Series([f"<b>${label}^$" for label in LABELS], frame.columns).to_csv(tmp_path / "labels.csv")
    options = ("--labels", tmp_path / "labels.csv", "--report", tmp_path / "report.html", "--max-k", 3)
    cli(command, tmp_path / "matrix.csv", "-o", tmp_path / "out", *options)
    page = (tmp_path / "report.html").read_text()
    assert not any(f"<b>{start}" in page for start in ("gene", "A_", "$"))
    assert "t-SNE of" in page
    assert "matrix.csv" in page
    assert str(tmp_path) not in page
    assert "1.00" in page
    assert read(tmp_path / "out" / "samples.tsv")["sample"][0] == "'=<b>A_0"
    if command == "iterate":
        assert all(part in page for part in ("&lt;b&gt;gene", "C2.2", "Flat PAM", "Consensus, k = 3", "Silhouettes"))
        assert "heat map of the markers" in page


@pytest.mark.parametrize("options", [[], ["--split-rule", "silhouette", "--min-cluster-size", 9]])
def test_counts_of_clusters_agree_everywhere(cli, matrix, tmp_path, monkeypatch, options):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    pd.Series(LABELS, FRAME.columns).to_csv(tmp_path / "labels.csv")
    files = ("-o", tmp_path / "out", "--labels", tmp_path / "labels.csv", "--report", tmp_path / "report.html")
    message = cli("iterate", matrix, *files, *options).err
    summary, page = json.loads((tmp_path / "out" / "summary.json").read_text()), (tmp_path / "report.html").read_text()
    agreement = read(tmp_path / "out" / "agreement.tsv").set_index("partition").clusters
    assert ("at or below its bar" in page and ">0.01<" in page) == (not options)
    assert summary["set_aside"] == (16 if options else 0)
    for column in ("cluster", "major_cluster"):
        count, words = read(tmp_path / "out" / "samples.tsv")[column].nunique(), f"{column.replace('_', ' ')}s"
        assert summary[f"{column}s"] == agreement[column] == count
        assert f"{words.capitalize()}: {count}." in message
        assert f"<b>{count}</b>{words}" in page


def test_touching_clusters_never_share_a_colour():
    places = [(row, column) for row in range(6) for column in range(7)]
    found = styles([np.random.default_rng(0).uniform(size=(30, 2)) + place for place in places])
    assert len({(*colour, shape) for colour, shape in found}) == 42
    for (first, (colour, _)), (second, (other, _)) in combinations(zip(places, found, strict=True), 2):
        assert np.abs(np.subtract(first, second)).max() > 1 or (colour != other).any()


def test_a_reused_folder_holds_only_this_run_and_the_user_s_own_files(cli, matrix, tmp_path):
    out = tmp_path / "out"
    pd.Series(LABELS, FRAME.columns).to_csv(tmp_path / "labels.csv")
    anndata.AnnData(FRAME.T).write_h5ad(tmp_path / "cells.h5ad")
    cli("pam", tmp_path / "cells.h5ad", "-o", out, "--labels", tmp_path / "labels.csv")
    (out / "features.tsv").write_text("ENSG1\tCD19\n")
    anndata.AnnData(FRAME.T).write_h5ad(out / "clustered.h5ad")
    cli("pam", matrix, "-o", out)
    own = {"samples.tsv", "scores.tsv", "medoids.tsv", "summary.json"}
    assert {path.name for path in out.iterdir()} == {*own, "features.tsv", "clustered.h5ad"}
    assert "--force" in cli("iterate", matrix, "-o", out, status=2).err
    assert (out / "features.tsv").read_text() == "ENSG1\tCD19\n"
    cli("iterate", matrix, "-o", out, "--force")


@pytest.mark.parametrize("samples", [3, 8])
def test_a_report_with_no_cluster_left_and_no_scikit_learn(monkeypatch, samples):
    monkeypatch.setattr(embedding, "find_spec", lambda name: None)
    page = report_page(clonelink.iterate(FRAME.iloc[:, 16 - samples // 2 :].iloc[:, :samples], split_rule="silhouette"))
    assert "Principal components of" in page
    assert "below the minimum cluster size" in page


@pytest.mark.parametrize("command", [["iterate"], ["pam"], ["consensus"]])
def test_a_pipe_is_read_without_the_heavy_libraries(matrix, tmp_path, command):
    arguments = [sys.executable, "-X", "importtime", "-m", "clonelink", *command, "-", "-o", tmp_path / "out"]
    run = subprocess.run(arguments, input=matrix.read_text(), capture_output=True, text=True, check=True)
    assert len(read(tmp_path / "out" / "samples.tsv")) == 32
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert imported & {"numpy", "anndata", "matplotlib", "sklearn"} == {"numpy"}


def write_wide(path, samples):
    pd.DataFrame(np.random.default_rng(0).normal(size=(4, samples)).round(3)).add_prefix("s").to_csv(path)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (20_001, ["consensus"], "the limit for consensus is 20,000"),
        (20_000, ["consensus"], "GB of memory"),
        (20_000, ["pam", "--sample-above", "32000"], "lower --sample-above"),
    ],
)
def test_too_many_samples_are_refused_under_a_memory_cap(tmp_path, samples, options, message):
    path = write_wide(tmp_path / "wide.csv", samples)
    run = subprocess.run(
        [sys.executable, "-m", "clonelink", *options, path, "-o", tmp_path / "out", "--threads", "1"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)),
    )
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert message in run.stderr
    assert not (tmp_path / "out").exists()


def test_ctrl_c_leaves_nothing(tmp_path):
    path = write_wide(tmp_path / "wide.csv", 3000)
    arguments = [sys.executable, "-m", "clonelink", "pam", path, "-o", tmp_path / "out", "--sample-above", "2000"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731 (a background shell ignores it)
    with subprocess.Popen([*arguments, "--max-k", "900"], stderr=subprocess.PIPE, text=True, preexec_fn=restore) as run:
        assert "CLARA" in run.stderr.readline()
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
    assert not (tmp_path / "out").exists()
