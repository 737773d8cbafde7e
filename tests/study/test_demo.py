import json

import pandas as pd


def test_the_demo_runs_the_main_job(cli, tmp_path):
    folder = tmp_path / "my demo"
    run = cli("demo", "-o", folder, "--threads", 1)
    assert f"Open {folder / 'report.html'}" in run.err
    assert f"$ clonelink evaluate '{folder / 'clones.tsv'}'" in run.err
    assert f"$ clonelink clones '{folder / 'reads.fasta'}'" in run.err
    assert "2 subjects" in run.err
    assert "<img" in (folder / "report.html").read_text()
    clones = pd.read_csv(folder / "clones.tsv", sep="\t", usecols=["clone_id"]).clone_id
    assert clones.nunique() == json.loads((folder / "summary.json").read_text())["clones"]
    assert json.loads((folder / "scores.json").read_text())["f1"] > 0.95
    assert "sensitivity\t0.9" in run.out
