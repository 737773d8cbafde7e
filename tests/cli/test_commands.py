"""The clone commands, called as users call them."""

import json
import re

import pandas as pd
import pytest

import clonelink
from clonelink.cli.main import cli as command_group
from tables import JUNCTION, mutated, read_tsv, repertoire, write_tsv


@pytest.fixture
def small(tmp_path):
    junctions = [JUNCTION, mutated(JUNCTION, 1, 2, 3), mutated(JUNCTION, 9), "NA"]
    return write_tsv(repertoire(junctions, sample_id=["a", "a", "b", "b"], c_call="IGHM"), tmp_path / "in.tsv")


@pytest.mark.parametrize("name", command_group.list_commands(None))
def test_help_has_an_example(cli, name):
    assert f"clonelink {name}" in cli(name, "--help").out.partition("Example")[2]


def test_summary(cli, small, tmp_path):
    run = cli("clones", small, "-o", tmp_path / "out.tsv", "--threshold", 0.05, "--summary", tmp_path / "s.json")
    summary = json.loads((tmp_path / "s.json").read_text())
    expected = {"schema_version": 1, "version": clonelink.__version__, "threshold": 0.05, "threshold_source": "user"}
    expected |= {"rows": 4, "assigned": 3, "clones": 2, "unassigned": {"no_junction": 1}, "largest_clone": 2}
    assert {key: summary[key] for key in expected} == expected
    assert summary["options"]["linkage"] == "single"
    read = "Read 4 rows of AIRR: 1 subject (no column), 2 samples (sample_id), no cells\n"
    read += "No column names the subjects, so the 2 samples were taken to be of one person. If they are of several, "
    read += "say which column tells them apart, with --column subject_id=COLUMN\n"
    assert (run.out, run.err) == ("", read + "3 of 4 rows in 2 clones\nWithout a clone: no_junction 1\n")


def test_nearest_and_threshold(cli, small, tmp_path):
    cli("nearest", small, "-o", tmp_path / "out.tsv", "--cross", "sample_id")
    found = read_tsv(tmp_path / "out.tsv")
    assert found.dist_nearest.tolist() == ["0.0333", "0.1", "0.0333", ""]
    assert found.cross_dist_nearest.tolist() == ["0.0333", "0.1333", "0.0333", ""]
    run = cli("threshold", small)
    assert run.out == "0.15\n" and "default" in run.err


@pytest.mark.parametrize("order", ["before", "after"])
def test_a_list_of_columns_follows_one_flag(cli, small, tmp_path, order):
    lists = ["--group-by", "c_call", "sample_id"]
    cli("clones", *([*lists, small] if order == "before" else [small, *lists]), "-o", tmp_path / "out.tsv")
    assert read_tsv(tmp_path / "out.tsv").clone_id.tolist() == ["1", "1", "2", ""]


@pytest.mark.parametrize(
    "arguments",
    [
        ["--threshold", "high"],
        ["--linkage", "ward"],
        ["--threads", "0"],
        ["--column", "v_call"],
        ["-o", "out.parquet"],
        ["absent.tsv"],
    ],
)
def test_wrong_calls_exit_with_2(cli, small, tmp_path, arguments):
    assert "Error" in cli("clones", small, "-o", tmp_path / "out.tsv", *arguments, status=2).err


def test_outputs_never_replace_an_input_or_each_other(cli, small, tmp_path):
    before = small.read_bytes()
    (tmp_path / "link.tsv").symlink_to(small)
    for outputs in (["-o", small], ["-o", tmp_path / "link.tsv"], ["-o", tmp_path / "x", "--summary", small]):
        assert "would replace an input" in cli("clones", small, *outputs, status=2).err
    assert "two outputs" in cli("clones", small, "-o", tmp_path / "x", "--summary", tmp_path / "x", status=2).err
    assert small.read_bytes() == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.tsv", "link.tsv"]


def test_unwritable_output_leaves_nothing(cli, small, tmp_path):
    run = cli("clones", small, "-o", tmp_path / "out.tsv", "--summary", tmp_path / "no/s.json", status=1)
    assert run.err == f"Error: {tmp_path}/no/s.json: cannot write the output: No such file or directory\n"
    assert list(tmp_path.iterdir()) == [small]


def test_a_replaced_output_keeps_its_permissions(cli, small, tmp_path):
    (tmp_path / "out.tsv").touch(0o600)
    cli("clones", small, "-o", tmp_path / "out.tsv")
    assert (tmp_path / "out.tsv").stat().st_mode & 0o777 == 0o600


def sharded(cli, inputs, folder, count, *options):
    cli("split", *inputs, "-o", folder, "--shards", count, "--method", "hierarchical", *options)
    shards = sorted(folder.iterdir())
    for shard in shards:
        cli("nearest", shard, "-o", f"{shard}.nearest", *options)
    threshold = cli("threshold", *folder.glob("*.nearest"), "--distance-column", "dist_nearest", *options).out
    for shard in shards:
        cli("clones", shard, "-o", f"{shard}.clones", "--threshold", threshold, *options)
    return sorted(folder.glob("*.clones"))


@pytest.mark.parametrize(
    ("count", "options"), [(1, []), (4, []), (7, ["--distance", "aa"]), (3, ["--subject-per-file"])]
)
def test_shards_give_the_single_runs_files(cli, tmp_path, count, options):
    bulk = clonelink.simulate(rows=2500, seed=1, narrow=True)
    bulk.loc[::50, "junction"] = ""
    inputs = [bulk, clonelink.simulate(rows=40, seed=2, narrow=True, paired=True)]
    if "--subject-per-file" in options:
        inputs = [
            write_tsv(frame.drop(columns=["subject_id", "sample_id"]), tmp_path / f"{at}.tsv")
            for at, frame in enumerate(inputs)
        ]
    else:
        inputs = [write_tsv(pd.concat(inputs).drop(columns="subject_id"), tmp_path / "all.tsv")]
    cli(
        "clones",
        *inputs,
        "-o",
        tmp_path / "single.tsv",
        "--clone-table",
        tmp_path / "single.table",
        "--threshold",
        "auto",
        *options,
    )
    grouped = sharded(cli, inputs, tmp_path / "shards", count, *options)
    sizes = [len(read_tsv(path)) for path in grouped]
    assert len(grouped) == count and max(sizes) < 1.3 * min(sizes)
    cli("merge", *reversed(grouped), "-o", tmp_path / "merged.tsv")
    assert (tmp_path / "merged.tsv").read_text() == (tmp_path / "single.tsv").read_text()
    cli(
        "report",
        tmp_path / "merged.tsv",
        "-o",
        tmp_path / "report.html",
        "--clone-table",
        tmp_path / "merged.table",
        "--threshold",
        "auto",
        *options,
    )
    assert (tmp_path / "merged.table").read_text() == (tmp_path / "single.table").read_text()


def test_merge_and_report_notice_missing_rows(cli, tmp_path):
    path = write_tsv(repertoire([JUNCTION, JUNCTION + "TGG"]), tmp_path / "in.tsv")
    first, second = sharded(cli, [path], tmp_path / "shards", 5)
    for shards in ([first], [second], [first, first]):
        assert "a shard is missing, repeated" in cli("merge", *shards, "-o", tmp_path / "out.tsv", status=1).err
    (tmp_path / "shards/shard_009.tsv.gz").write_text("mine")
    assert "taken for one" in cli("split", path, "-o", tmp_path / "shards", "--shards", 1, status=2).err
    other = write_tsv(repertoire([JUNCTION] * 2, clone_id=[1, ""]), tmp_path / "other.tsv")
    assert "not the whole result" in cli("report", other, "-o", tmp_path / "r.html", "--threshold", 0.1, status=1).err


def test_verbose_gives_each_steps_time_and_memory(cli, tmp_path):
    cli("simulate", "-o", tmp_path / "in.tsv", "--rows", 500)
    call = ("clones", tmp_path / "in.tsv", "-o", tmp_path / "out.tsv")
    steps = re.findall(r"\[ *(\S+) s wall +(\S+) s CPU +(\S+) MB\] (.+)", cli(*call, "--verbose").err)
    assert {"Read the columns", "  Search within classes", "Write the rows"} <= {name for *_, name in steps}
    *each, whole = (float(wall) for wall, *_, name in steps if not name.startswith("  "))
    assert 0 < sum(each) <= whole + 0.01
    assert "s wall" not in cli(*call).err
