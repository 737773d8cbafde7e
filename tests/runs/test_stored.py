"""What earlier releases stored opens whole."""

import json
from pathlib import Path

import pytest

from clonelink.runs.record import RunRecord
from pages import Page
from tables import partition, read_tsv

STORED = Path(__file__).parents[1] / "stored"
FIRST, SECOND = STORED / "0.1.0", STORED / "0.2.0"
SUMMARIES = sorted(STORED.glob("*/*.json"))
RUNS = [path for path in SUMMARIES if path.stem != "merged"]


def name_of(path):
    return f"{path.parent.name} {path.stem}"


@pytest.mark.parametrize("path", SUMMARIES, ids=name_of)
def test_a_summary_opens_whole(path):
    again = json.loads(json.dumps(RunRecord.read(path).as_summary()))
    for key, value in json.loads(path.read_text()).items():
        kept = {inner: again[key][inner] for inner in value} if isinstance(value, dict) else again[key]
        assert kept == value, key


@pytest.mark.parametrize("path", RUNS, ids=name_of)
def test_a_run_gets_its_report(path, cli, tmp_path):
    cli("report", path.with_suffix(".tsv.gz"), "--run", path, "-o", tmp_path / "page.html")
    methods, threshold = Page(tmp_path / "page.html").paragraphs["methods"], json.loads(path.read_text())["threshold"]
    assert f"clonelink {path.parent.name}" in methods
    words = "read from model.json.gz" if path.parent == SECOND else f"cut at {threshold:g}" if threshold else path.stem
    assert words in methods


@pytest.mark.parametrize("regrouped", [False, True])
@pytest.mark.parametrize(
    ("release", "table", "options"),
    [(FIRST, "merged", ["--threshold", 0.1]), (SECOND, "likelihood", ["--model", SECOND / "model.json.gz"])],
    ids=["0.1.0", "0.2.0"],
)
def test_shards_give_the_stored_table(release, table, options, regrouped, cli, tmp_path):
    """Whether that release grouped them too, or only split the input."""
    shards = sorted((release / "grouped").glob("*.gz"))
    if regrouped:
        shards = [tmp_path / shard.name for shard in shards]
        for shard in shards:
            cli("clones", release / "shards" / shard.name, "-o", shard, *options)
    cli("merge", *shards, "-o", tmp_path / "merged.tsv", "--summary", tmp_path / "merged.json")
    ours, old = read_tsv(tmp_path / "merged.tsv"), read_tsv(release / f"{table}.tsv.gz")
    assert ours[old.columns].equals(old)
    assert json.loads((tmp_path / "merged.json").read_text())["clones"] == max(partition(old.clone_id))


def test_a_model_gives_the_stored_table(cli, tmp_path):
    cli("clones", SECOND / "input.tsv.gz", "-o", tmp_path / "again.tsv", "--model", SECOND / "model.json.gz")
    assert read_tsv(tmp_path / "again.tsv").equals(read_tsv(SECOND / "likelihood.tsv.gz"))


def test_a_table_serves_every_command_that_takes_clones(cli, tmp_path):
    table = SECOND / "likelihood.tsv.gz"
    ids = read_tsv(table).clone_id
    cli("clones", SECOND / "input.tsv.gz", "-o", tmp_path / "kept.tsv", "--keep-ids", table)
    cli("lineages", table, "-o", tmp_path)
    cli("public", table, "-o", tmp_path / "public.tsv")
    for name in ("kept", "rows", "public"):
        assert read_tsv(tmp_path / f"{name}.tsv").clone_id.equals(ids), name
