"""Times commands and library calls, each in a process of its own."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

CLONELINK = [sys.executable, "-m", "clonelink"]
SMALL, LARGE = 2000, 1_000_000  # rows
PATIENCE = 10  # seconds, after which a job is not repeated


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    printed: str
    cpu_seconds: float

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


@dataclass(frozen=True)
class Bench:
    folder: Path
    repeats: int

    @property
    def out(self):
        """Where a timed command writes; emptied before each run."""
        return self.folder / "out"

    def run(self, *command, repeats=None, env=None):
        """The fastest of several runs. Slow commands run less often."""
        timings = []
        while len(timings) < (repeats or self.repeats) and sum(timing.seconds for timing in timings) < PATIENCE:
            shutil.rmtree(self.out, ignore_errors=True)
            self.out.mkdir()
            with (self.folder / "log").open("w+") as log:
                started = time.perf_counter()
                process = subprocess.Popen(
                    list(map(str, command)), stdout=log, stderr=log, env=os.environ | (env or {})
                )
                _, status, usage = os.wait4(process.pid, 0)
                seconds, process.returncode = time.perf_counter() - started, status
                log.seek(0)
                timings.append(Timing(seconds, usage.ru_maxrss * 1024 / 1e6, log.read(), sum(usage[:2])))
            if status:
                raise RuntimeError(f"{command} failed:\n{timings[-1].printed[-2000:]}")
        return min(timings, key=lambda timing: timing.seconds)

    def clones(self, path, *options, **details):
        return self.run(*CLONELINK, "clones", path, "-o", self.out / "clones.tsv", *options, **details)

    def discarding(self, path, *options, **details):
        """The same without the disk, whose pace can vary fourfold."""
        return self.run(*CLONELINK, "clones", path, "-o", os.devnull, *options, **details)

    def hilary(self, program, path):
        given = self.input(f"hilary_{path.name.partition('.')[0]}.tsv", "hilary", source=path)
        options = ("-nt", 0.15, "-t", 2, "--result-folder", self.out, "--override")
        return self.run(program, "crude-method", given, *options, repeats=1)

    def calls(self, setup, statements, env=None):
        """Seconds for each library call, imports and loading aside: the better of two, as the first may import."""
        code = f"import timeit, clonelink as cl, pandas as pd\nfrom pathlib import Path\n{setup}\n"
        for statement in statements:
            code += f"print('seconds', min(timeit.repeat(lambda: {statement}, number=1, repeat=2)))\n"
        printed = self.run(sys.executable, "-c", code, repeats=1, env=env).printed.splitlines()
        return [float(line.split()[1]) for line in printed if line.startswith("seconds ")]

    def call(self, setup, statement, env=None):
        return self.calls(setup, [statement], env)[0]

    def wide(self, rows, suffix=".tsv"):
        """With the sequence and both alignments."""
        return self.simulated(f"wide{rows}{suffix}", rows)

    def narrow(self, rows):
        return self.simulated(f"narrow{rows}.tsv", rows, "--narrow")

    def result(self, name, *words):
        """The output of a command, as the input of another."""
        return self._made(name, lambda path: [*CLONELINK, *words, "-o", path])

    def simulated(self, name, rows, *options):
        return self.result(name, "simulate", "--rows", rows, "--seed", 2027, *options)

    def input(self, name, kind, rows=0, source=None):
        script = Path(__file__).with_name("inputs.py")
        return self._made(name, lambda path: [sys.executable, script, kind, rows, path, *filter(None, [source])])

    def _made(self, name, command):
        path = self.folder / name
        if not path.exists():
            subprocess.run(list(map(str, command(path))), check=True, capture_output=True)
            os.sync()  # so that writing it back does not slow the next timing
        return path


def table(*header):
    """Start a Markdown table."""
    print()
    row(*header)
    print("|" + "---|" * len(header))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
