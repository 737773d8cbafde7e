"""Every command replaces its own unchanged results unasked, and someone's data only with --force."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import clonelink
from clonelink.cli.main import cli as commands
from clonelink.cli.main import main

MINE = "sample\tcluster\nmy\tdata\n"
FAST = "--threshold 0.1"
RUNS = {
    "clones": f"clones IN/rows.tsv -o a.tsv --failed f.tsv --summary b.json --clone-table c.tsv {FAST}",
    "report": f"report IN/clones.tsv -o a.html {FAST}",
    "fit": "fit IN/rows.tsv -o a.json",
    "lineages": "lineages IN/clones.tsv -o . --top 1",
    "search": "search IN/rows.tsv IN/rows.tsv -o a.tsv",
    "nearest": "nearest IN/rows.tsv -o a.tsv.gz",
    "threshold": "threshold IN/rows.tsv --plot a.pdf",
    "split": "split IN/rows.tsv -o . --shards 2",
    "merge": "merge IN/grouped.tsv -o a.tsv --summary b.json",
    "simulate": "simulate -o a.tsv --rows 20",
    "evaluate": "evaluate IN/clones.tsv --summary a.json --by-length b.tsv",
    "define-clones": "define-clones -d IN/rows.tsv -o a.tsv --log b.txt",
    "pam": "pam IN/matrix.csv -o . --labels IN/labels.csv --max-k 3",
    "iterate": "iterate IN/matrix.csv -o .",
    "consensus": "consensus IN/matrix.csv -o . --max-k 3 --draws 5",
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    names = [f"s{number}" for number in range(20)]
    values = np.random.default_rng(0).normal(size=(30, 20)) + np.outer(np.arange(30) % 3, np.arange(20) < 10) * 5
    pd.DataFrame(values, [f"g{number}" for number in range(30)], names).to_csv(folder / "matrix.csv")
    pd.DataFrame({"sample": names, "label": ["a"] * 10 + ["b"] * 10}).to_csv(folder / "labels.csv", index=False)
    for call in (
        "simulate -o IN/rows.tsv --rows 150",
        f"clones IN/rows.tsv -o IN/clones.tsv {FAST}",
        "split IN/rows.tsv -o IN --shards 1",
        f"clones IN/shard_001.tsv.gz -o IN/grouped.tsv {FAST}",
    ):
        assert main([word.replace("IN", str(folder)) for word in call.split()]) == 0
    return folder


@pytest.fixture
def run(cli, inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda call, status=0: cli(*(word.replace("IN", str(inputs)) for word in call.split()), status=status)


@pytest.mark.parametrize("name", RUNS)
def test_a_rerun_is_silent_and_data_is_kept(run, tmp_path, name):
    run(RUNS[name])
    run(RUNS[name])
    everything, written = sorted(tmp_path.iterdir()), sorted(path for path in tmp_path.glob("[a-z]*") if path.is_file())
    for path in written[-2:]:
        result = path.read_bytes()
        path.write_bytes(annotated := result.replace(b"\n", b"\tmine\n") + b"\n")
        assert f"{path.name}: this file has been changed" in run(RUNS[name], status=2).err
        assert (path.read_bytes(), sorted(tmp_path.iterdir())) == (annotated, everything)
        path.write_bytes(result)
    written[0].write_text(MINE)
    run(f"{RUNS[name]} --force")
    assert written[0].read_bytes() != MINE.encode()


def test_every_command_that_writes_has_force():
    for name in set(commands.list_commands(None)) - {"sheet"}:
        assert "force" in [parameter.name for parameter in commands.get_command(None, name).params], name


def test_a_forgotten_output_name_costs_no_repertoire(run, tmp_path):
    run("simulate -o a.tsv --rows 20")
    run("clones -o a.tsv IN/rows.tsv", status=2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (RUNS["consensus"] + " --labels IN/labels.csv", RUNS["consensus"].replace("k 3", "k 2")),
        ("split IN/rows.tsv -o . --shards 3", RUNS["split"]),
    ],
)
def test_a_reused_folder_holds_only_this_run_and_the_users_files(run, tmp_path, first, second):
    run(second.replace("-o .", "-o fresh"))
    (tmp_path / "used").mkdir()
    (tmp_path / "used/notes.tsv").write_text(MINE)
    for call in (first, second):
        run(call.replace("-o .", "-o used"))
    fresh, used = ({path.name for path in (tmp_path / name).iterdir()} for name in ("fresh", "used"))
    assert used == fresh | {"notes.tsv"}


def test_figures_of_the_user_and_of_other_commands_stay(run, tmp_path):
    figures = tmp_path / "figures"
    run(f"clones IN/rows.tsv -o a.tsv --plots figures {FAST}")
    for name in ("clone_fig2.pdf", "diversity.png"):
        Figure().savefig(figures / name)
    before = {path: path.read_bytes() for path in figures.glob("[a-z]*")}
    run("lineages IN/clones.tsv -o trees --top 1 --plots figures")
    run(f"clones IN/rows.tsv -o a.tsv --plots figures {FAST}")
    for call in ("--summary figures/clone_fig2.pdf", "--plots figures --plot-format png"):
        assert "is not known as an earlier result" in run(f"clones IN/rows.tsv -o a.tsv {call}", status=2).err
    assert {path: path.read_bytes() for path in before} == before
    assert len(list(figures.glob("clone_[0-9]*.svg"))) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (RUNS["clones"], "nearest IN/rows.tsv -o a.tsv"),
        (RUNS["clones"], "clones IN/rows.tsv -o other.tsv --failed a.tsv"),
        (RUNS["clones"], "evaluate IN/clones.tsv --summary b.json"),
        (RUNS["iterate"], RUNS["pam"]),
    ],
)
def test_another_kind_of_result_is_replaced_only_by_force_and_never_removed(run, tmp_path, first, second):
    run(first)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert f"from `{first.split()[0]}`" in run(second, status=2).err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    run(f"{second} --force")
    assert set(tmp_path.iterdir()) >= before.keys()


def test_a_file_on_the_standard_input_is_an_input(inputs, tmp_path):
    rows = Path(shutil.copy(inputs / "rows.tsv", tmp_path))
    with rows.open() as redirected:
        command = [sys.executable, "-m", "clonelink", "clones", "-", "-o", rows, "--force"]
        done = subprocess.run(command, stdin=redirected, capture_output=True, text=True)
    assert (done.returncode, rows.read_bytes()) == (2, (inputs / "rows.tsv").read_bytes())


def test_the_library_guards_files_too(inputs, tmp_path):
    frame, plot = clonelink.read_repertoire(inputs / "rows.tsv"), tmp_path / "a.svg"
    plot.write_text(MINE)
    with pytest.raises(clonelink.OptionError, match="force"):
        clonelink.find_threshold(frame, plot=plot)
    for force in (True, False):
        clonelink.find_threshold(frame, plot=plot, force=force)
    assert plot.read_text().startswith("<?xml")
