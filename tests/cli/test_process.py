"""What only a real process shows: signals, pipes, limits, forks and imports."""

import gzip
import os
import random
import resource
import signal
import subprocess
import sys
import time

import pytest

from clonelink.airr.writer import write_rows
from clonelink.cli.main import main
from clonelink.tables.outputs import Outputs
from clonelink.workflows.clones import GROUPED_ROWS

COMMAND = [sys.executable, "-m", "clonelink"]


def python(code, **details):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300, **details)


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """An input of several blocks, and the bytes of its output."""
    folder = tmp_path_factory.mktemp("job")
    assert main(["simulate", "-o", str(folder / "in.tsv"), "--rows", "20000"]) == 0
    assert main(["clones", str(folder / "in.tsv"), "-o", str(folder / "out.tsv")]) == 0
    return folder / "in.tsv", (folder / "out.tsv").read_bytes()


def start(path, output, *options, **details):
    return subprocess.Popen([*COMMAND, "clones", path, "-o", output, *options], stderr=subprocess.PIPE, **details)


def test_pipes_in_and_out(job):
    path, expected = job
    done = subprocess.run(
        [*COMMAND, "clones", "-", "-o", "-"], input=gzip.compress(path.read_bytes(), 1), capture_output=True
    )
    assert (done.returncode, done.stdout == expected) == (0, True)


def test_a_redirected_stream_is_added_to_and_not_replaced(job, tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log, start(job[0], "/dev/stdout", stdout=log) as process:
        process.communicate()
    assert (process.returncode, (tmp_path / "log").read_bytes() == b"earlier\n" + job[1]) == (0, True)


def test_closed_pipe_is_a_failure(job):
    with start(job[0], "-", stdout=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read().decode().endswith("cannot write the output: Broken pipe\n")
        assert process.wait() == 1


def test_full_disk_keeps_the_old_output(job, tmp_path):
    with Outputs("clones") as outputs:
        outputs.write(tmp_path / "out.tsv", GROUPED_ROWS, "old\tclone_note")
    limit = (len(job[1]) - 100,) * 2
    with start(
        job[0], tmp_path / "out.tsv", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    ) as process:
        assert b"cannot write the output" in process.stderr.read()
        assert process.wait() == 1
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old\tclone_note"]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_stopped_runs_leave_a_whole_file_or_none(job, tmp_path, stop):
    path, expected = job
    for attempt, delay in enumerate([0, *(random.Random(stop + step).uniform(0, 0.15) for step in range(3))]):
        folder = tmp_path / str(attempt)
        folder.mkdir()
        with start(
            path, folder / "out.tsv", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        ) as process:
            while not any(folder.iterdir()) and process.poll() is None:
                time.sleep(0.001)
            time.sleep(delay)
            process.send_signal(stop)
            assert b"Traceback" not in process.stderr.read()
            assert process.wait() in (0, -stop if stop == signal.SIGKILL else 128 + stop)
        if process.returncode == 0 or (folder / "out.tsv").exists():
            assert (folder / "out.tsv").read_bytes() == expected
        assert stop == signal.SIGKILL or not list(folder.glob(".*"))


def test_two_runs_into_one_folder(job, tmp_path):
    runs = [
        start(job[0], tmp_path / "out.tsv", "--summary", tmp_path / "s.json", "--threshold", t) for t in ("0", "0.2")
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    rows = (tmp_path / "out.tsv").read_text().splitlines()[1:]
    assert len(rows) == 20_000
    assert f'"clones": {max(int(row.split(chr(9))[-2]) for row in rows)},' in (tmp_path / "s.json").read_text()


@pytest.mark.parametrize("change", ["append", "truncate", "overwrite", "replace"])
def test_input_that_changes_between_the_passes(job, cli, tmp_path, monkeypatch, change):
    path, content = tmp_path / "in.tsv", job[0].read_bytes()
    path.write_bytes(content)
    os.utime(path, (0, 0))

    def change_then_write(*arguments, **keywords):
        if change == "replace":
            path.unlink()
        changed = {"append": content + content.splitlines(True)[1], "truncate": content[: len(content) // 2]}
        path.write_bytes(changed.get(change, content.replace(b"TGT", b"TGC")))
        write_rows(*arguments, **keywords)

    monkeypatch.setattr("clonelink.workflows.clones.write_rows", change_then_write)
    assert "changed while it was being read" in cli("clones", path, "-o", tmp_path / "out.tsv", status=1).err
    assert list(tmp_path.iterdir()) == [path]


def test_ctrl_c_stops_a_running_kernel():
    # Left alone, this comparison of 3,000,000 junctions would outlast the time-out on any machine.
    done = python(
        """
import signal, numpy as np, pyarrow as pa
from clonelink import _core
count, length = 3_000_000, 64
letters = np.frombuffer(b"ACGT", np.uint8)[np.random.default_rng(0).integers(4, size=count * length, dtype=np.uint8)]
offsets = np.arange(count + 1, dtype=np.int32) * length
column = pa.Array.from_buffers(pa.string(), count, [None, pa.py_buffer(offsets), pa.py_buffer(letters)])
rows = np.arange(count, dtype=np.int32)
junctions = _core.clones.Junctions(column, rows, rows * 0, None, _core.clones.Reading("bases", 0), 2)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.3)
junctions.nearest(_core.clones.Metric(None, False, "none"), False, 2)
""",
        env=os.environ | {"CLONELINK_SIMD": "portable"},
    )
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_kernels_run_in_a_forked_child():
    done = python("""
import os, clonelink
frame = clonelink.simulate(rows=3000, narrow=True)
ids = clonelink.assign_clones(frame, threads=2).clone_id
if os.fork() == 0:
    os._exit(7 * clonelink.assign_clones(frame, threads=2).clone_id.equals(ids))
print(os.waitstatus_to_exitcode(os.wait()[1]))
""")
    assert done.stdout == "7\n"


def test_unknown_instruction_set_is_named():
    done = python("import clonelink._core", env=os.environ | {"CLONELINK_SIMD": "mmx"})
    assert "CLONELINK_SIMD is 'mmx', but this CPU offers: portable" in done.stderr


@pytest.mark.parametrize(("arguments", "allowed"), [("--help", []), ("clones {0} -o {1}", ["numpy", "pyarrow"])])
def test_only_the_needed_libraries_are_imported(job, tmp_path, arguments, allowed):
    done = python(f"""
import sys
from clonelink.cli.main import main
main({arguments.format(job[0], tmp_path / "out.tsv").split()})
heavy = ["numpy", "pyarrow", "pyarrow.compute", "pandas", "scipy", "matplotlib", "jinja2", "tqdm"]
print([name for name in heavy if name in sys.modules])
""")
    assert done.stdout.splitlines()[-1] == str(allowed)


def test_memory_cap_gives_a_refusal_that_names_the_clone(tmp_path):
    generator = random.Random(0)
    rows = ("IGHV1-2\tIGHJ4\t" + "".join(generator.choices("ACGT", k=12)) + "A" * 48 for _ in range(40_000))
    (tmp_path / "in.tsv").write_text("v_call\tj_call\tjunction\n" + "\n".join(rows))
    options = ("--linkage", "complete", "--threshold", "0.2", "--threads", "2")
    with start(
        tmp_path / "in.tsv",
        tmp_path / "out.tsv",
        *options,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (8 << 30,) * 2),
    ) as process:
        assert b"linked junctions of IGHV1-2 IGHJ4, length 60" in process.stderr.read()
        assert process.wait() == 1
