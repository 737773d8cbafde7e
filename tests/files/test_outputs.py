"""What a run may replace or remove, and how it writes a table."""

import os
import shutil
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from clonelink import OptionError
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_table


@pytest.fixture(autouse=True, params=["in attributes", "in a hidden file"])
def entries(request, monkeypatch):
    if request.param == "in a hidden file":
        monkeypatch.delattr(os, "setxattr", raising=False)


def files_in(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != ".clonelink"}


def damage_entry(path, text):
    path.with_name(".clonelink").write_bytes(text)
    path.unlink()
    path.write_text("old")
    with suppress(AttributeError, OSError):
        os.setxattr(path, "user.clonelink", text)


def write(path, content="old", command="score", kind="scores", **options):
    with Outputs(command, **options) as outputs:
        outputs.write(path, kind, content)


def edit_in_place(path):
    """Neither the size nor the time shows it."""
    before = path.stat()
    path.write_text("odd")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize(
    ("meddle", "fault"),
    [
        (lambda path: None, None),
        (lambda path: path.touch(), None),
        (lambda path: path.write_text(""), None),
        (lambda path: write(path, command="another"), None),
        (lambda path: path.write_text("old\tmine"), "has been changed"),
        (edit_in_place, "has been changed"),
        (lambda path: write(path, command="plot", kind="a plot", force=True), "holds a plot from `plot`"),
        (lambda path: damage_entry(path, b""), "is not known"),
        (lambda path: damage_entry(path, b'[["out", 1'), "is not known"),
        (lambda path: damage_entry(path, b"[[], 3]"), "is not known"),
    ],
)
def test_only_an_unchanged_result_of_the_same_kind_is_replaced(tmp_path, meddle, fault, force):
    write(path := tmp_path / "out")
    meddle(path)
    before = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    if fault and not force:
        with pytest.raises(OptionError, match=f"{fault}.*--force"):
            write(path, "new")
        assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == before
    else:
        write(path, "new", force=force)
        assert path.read_text() == "new"


def test_a_copied_folder_keeps_its_proof_and_a_copied_file_does_not(tmp_path):
    (tmp_path / "first").mkdir()
    write(tmp_path / "first/out")
    write(shutil.copytree(tmp_path / "first", tmp_path / "second") / "out", "new")
    with pytest.raises(OptionError, match="is not known"):
        write(shutil.copy2(tmp_path / "first/out", tmp_path / "first/keep"))


@pytest.mark.parametrize("existed", [False, True])
def test_a_file_that_is_saved_while_the_run_works_stays(tmp_path, existed):
    path = tmp_path / "out"
    if existed:
        write(path)
    with pytest.raises(OptionError, match="would be lost"), Outputs("score") as outputs:
        outputs.write(path, "scores", "new")
        path.write_text("my notes")
    assert path.read_text() == "my notes"


def test_runs_that_overlap_in_one_folder_keep_each_others_files_and_proofs(tmp_path):
    with Outputs("score") as slow:
        slow.write(slow.folder(tmp_path, "scores") / "slow", "scores", "1")
        with Outputs("plot") as quick:
            quick.write(quick.folder(tmp_path, "a plot") / "quick", "a plot", "1")
    write(tmp_path / "slow", "2")
    write(tmp_path / "quick", "2", kind="a plot")
    assert files_in(tmp_path) == {"quick": "2", "slow": "2"}


def test_force_does_not_replace_an_input(tmp_path):
    write(path := tmp_path / "in")
    (tmp_path / "link").symlink_to(path)
    with pytest.raises(OptionError, match="replace an input"):
        write(tmp_path / "link", inputs=[path], force=True)


@pytest.mark.parametrize("fails", [False, True])
def test_a_reused_folder_loses_only_this_commands_unchanged_results(tmp_path, fails, caplog):
    for name in ("again", "stale", "edited", "input"):
        write(tmp_path / name)
    write(tmp_path / "of_another_command", command="another")
    write(tmp_path / "of_another_kind", kind="a plot")
    (tmp_path / "edited").write_text("mine")
    shutil.copy2(tmp_path / "stale", tmp_path / "copy")
    expected = files_in(tmp_path)
    with suppress(KeyError), Outputs("score", [tmp_path / "input"], force=True) as outputs:
        outputs.write(outputs.folder(tmp_path, "scores") / "again", "scores", "new")
        if fails:
            raise KeyError
    if not fails:
        del expected["stale"]
        expected["again"] = "new"
        assert "edited is from an earlier run" in caplog.text
    assert files_in(tmp_path) == expected


@pytest.mark.parametrize("holder", [list, pa.array, pd.Series, lambda values: np.array(values, object)])
def test_every_kind_of_column_is_written_alike(tmp_path, holder):
    columns = {"=n": [1, -2, 3], "x": [1.5, None, -0.25], "text": ["=1+1", None, "-1h"], "t": ["-a b", "a\tb", "+é"]}
    with Outputs("score") as outputs:
        write_table(
            outputs.create(tmp_path / "out", "scores"), {name: holder(values) for name, values in columns.items()}
        )
    lines = ["'=n\tx\ttext\tt", "1\t1.5\t'=1+1\t'-a b", '-2\t\t\t"a\tb"', "3\t-0.25\t-1h\t+é"]
    assert (tmp_path / "out").read_text().splitlines() == lines


def test_a_letter_that_utf8_lacks_is_spelled_out(tmp_path):
    with Outputs("score") as outputs:
        outputs.write(tmp_path / "out", "scores", "é\ud800")
    assert (tmp_path / "out").read_text() == "é\\ud800"
