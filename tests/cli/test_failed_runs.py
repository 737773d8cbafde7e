"""A run that is stopped, or that fills the disk or the memory, leaves each command's earlier results whole."""

import resource
import shutil
import signal
import subprocess
import sys
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest.mock import Mock

import anndata
import numpy as np
import pytest

from clonelink.cli.main import main
from tables import read_tsv, write_tsv

JOBS = {
    "fit": "fit ../in.tsv -o model.json",
    "clones": "clones ../in.tsv -o clones.tsv --model ../model.json --keep-ids ../old.tsv --id-changes changes.tsv "
    "--failed failed.tsv --tables tables --cell-table cells.tsv --clone-table table.tsv",
    "lineages": "lineages ../old.tsv -o trees",
    "search": "search ../queries.tsv ../in.tsv -o hits.tsv",
    "public": "public ../old.tsv -o public.tsv --table table.tsv",
    "report": "report ../old.tsv -o page.html --run ../old.json --tables tables",
    "iterate": "iterate ../cells.h5ad -o clusters --use-rep X_pca",
}

# The command, which sends itself a signal after its second use of one of OutputFile's methods.
SIGNALLING = """
import itertools, os, signal, sys
from clonelink.cli.main import run
from clonelink.tables.outputs import OutputFile

number, name = int(sys.argv.pop(1)), sys.argv.pop(1)
method, calls = getattr(OutputFile, name), itertools.count(1)

def then_signal(*arguments):
    method(*arguments)
    if next(calls) == 2:
        os.kill(os.getpid(), number)

setattr(OutputFile, name, then_signal)
signal.signal(signal.SIGINT, signal.SIG_DFL)
run()
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    with chdir(tmp_path_factory.mktemp("inputs")):
        assert main(["simulate", "-o", "in.tsv", "--rows", "300", "--subjects", "2", "--paired"]) == 0
        assert main(["clones", "in.tsv", "-o", "old.tsv", "--summary", "old.json"]) == 0
        assert main(["fit", "in.tsv", "-o", "model.json"]) == 0
        write_tsv(read_tsv("in.tsv")[["sequence_id", "junction_aa"]], Path("queries.tsv"))
        values = np.random.default_rng(0).normal(size=(30, 5))
        anndata.AnnData(values, obsm={"X_pca": values}).write_h5ad("cells.h5ad")
        return Path.cwd()


@pytest.fixture
def earlier(job, inputs, cli, monkeypatch):
    """Moves into a folder that holds the job's results."""
    folder = inputs / "results"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    monkeypatch.chdir(folder)
    cli(*JOBS[job].split())
    return files_here()


def files_here():
    """A file that was replaced has another inode, even if its content is the same."""
    return {path: (path.stat().st_ino, path.read_bytes()) for path in Path().rglob("*") if path.is_file()}


@contextmanager
def largest_file(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def signalled(job, number, method):
    command = [sys.executable, "-c", SIGNALLING, str(int(number)), method, *JOBS[job].split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("job", JOBS)
def test_a_full_disk_is_named_and_changes_nothing(job, earlier, cli):
    size, path = max((len(content), path) for path, (_, content) in earlier.items())
    with largest_file(size - 1):
        message = cli(*JOBS[job].split(), status=1).err
    # An h5ad file is put together in a temporary copy.
    assert ("TMPDIR" if path.suffix == ".h5ad" else f"Error: {path}: cannot write the output") in message
    assert message.endswith(": File too large\n")
    assert files_here() == earlier


@pytest.mark.parametrize(
    ("job", "number"), [("clones", signal.SIGTERM), ("lineages", signal.SIGINT), ("public", signal.SIGKILL)]
)
def test_a_run_that_is_stopped_while_it_writes_changes_nothing(job, earlier, number):
    done, left = signalled(job, number, "write_encoded"), files_here()
    if number == signal.SIGKILL:
        assert done.returncode == -number
        left = {path: file for path, file in left.items() if not path.match(".*.part")}
    else:
        assert (done.returncode, done.stderr.splitlines()[-1]) == (128 + number, "Error: interrupted")
    assert left == earlier


@pytest.mark.parametrize("job", ["lineages", "clones"])
def test_the_next_run_clears_up_after_one_that_was_killed(job, earlier, cli):
    signalled(job, signal.SIGKILL, "write_encoded")
    assert len(files_here()) > len(earlier)
    cli(*JOBS[job].split())
    assert files_here().keys() == earlier.keys()


@pytest.mark.parametrize("job", ["lineages"])
def test_once_files_take_their_names_all_of_them_do(job, earlier):
    assert signalled(job, signal.SIGTERM, "publish").returncode == 128 + signal.SIGTERM
    left = files_here()
    assert left.keys() == earlier.keys()
    for path, (inode, content) in earlier.items():
        assert left[path][0] != inode
        assert left[path][1] == content


@pytest.mark.parametrize("job", ["lineages"])
@pytest.mark.parametrize(
    "error",
    [MemoryError(), RuntimeError("can't start new thread"), ImportError("libarrow.so: failed to map segment")],
    ids=repr,
)
def test_each_way_to_meet_a_memory_cap_is_named(job, earlier, cli, monkeypatch, error):
    """Which of them a real cap gives depends on the machine."""
    monkeypatch.setattr("clonelink.workflows.lineages.write_rows", Mock(side_effect=error))
    assert "Error: out of memory" in cli(*JOBS[job].split(), status=1).err
    assert files_here() == earlier
