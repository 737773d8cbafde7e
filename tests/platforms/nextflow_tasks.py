"""Runs the modules' own text as Nextflow would stage it. The order of the steps is repeated here in Python."""

import ast
import csv
import json
import re
import shlex
import subprocess
from contextlib import chdir
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platforms.nextflow_source import PIPELINE, default_params, ext_args, module


@dataclass
class Pipeline:
    work: Path
    params: dict[str, Any] = field(default_factory=dict)
    section: str = "script"
    cli: Any = None  # runs the command in this process, which is faster than bash
    steps: list[str] = field(default_factory=list)

    def task(self, process, *channels):
        """The files of each output, by emit name."""
        source = module(process.split("_")[1].lower())
        params = default_params() | self.params
        folder = self.work / f"task{len(self.steps):03}"
        folder.mkdir(parents=True)
        self.steps.append(process)
        scope = {"task.cpus": 2, "task.ext.args": ext_args(process, params), "task.ext.prefix": None}
        for items, values in zip(source.inputs, channels, strict=True):
            for (name, staged_as), value in zip(items, values if len(items) > 1 else [values], strict=True):
                scope[name] = value
                if staged_as:
                    _stage(value if isinstance(value, list) else [value], staged_as, folder)
        scope["meta.id"] = scope["meta"]["id"]
        script = source.render(self.section, scope)
        _run_here(script, folder, self.cli) if self.cli else bash(script, folder)
        found = {}
        for emit, (pattern, optional) in source.outputs.items():
            found[emit] = sorted(folder.glob(pattern))
            assert found[emit] or optional, f"{process} wrote no {pattern}"
        return found

    def sample_sheet(self, sheet):
        """The tables, and the sheet that `restage` writes for them."""
        (listing,) = self.task("CLONELINK_SHEET", ({"id": "study"}, sheet))["rows"]
        header, *rows = json.loads(listing.read_text())
        tables = [sheet.parent / row[0] for row in rows]
        staged = [[f"input{number:04}/{Path(row[0]).name}", *row[1:]] for number, row in enumerate(rows, 1)]
        with (self.work / "samples.tsv").open("w", newline="") as file:
            csv.writer(file, "excel-tab", quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([header, *staged])
        return tables, self.work / "samples.tsv"

    def clonal_grouping(self, tables, sheet, with_report=True):
        params = default_params() | self.params
        method, meta = chosen_method(params), {"id": params["name"]}
        threshold = "auto" if params["threshold"] is None else params["threshold"]
        if params["shards"] == 1 or params["keep_ids"]:
            whole = (meta, tables, sheet, threshold, [], params["keep_ids"] or [])
            return self.task("CLONELINK_CLONES_WHOLE", whole, method, with_report)
        split = self.task("CLONELINK_SPLIT", (meta, tables, sheet), params["shards"], method)
        shards, model = [(*shard, []) for shard in _named(meta, split["shards"])], []
        if method == "likelihood":
            model = self.task("CLONELINK_FIT", (meta, tables, sheet))["model"]
        elif method == "hierarchical" and threshold == "auto":
            nearest = [self.task("CLONELINK_NEAREST", shard)["nearest"][0] for shard in shards]
            threshold = self.task("CLONELINK_THRESHOLD", (meta, nearest))["threshold"][0].read_text().strip()
        grouped = [
            self.task("CLONELINK_CLONES_SHARD", (*shard, threshold, model, []), method, False) for shard in shards
        ]
        merged = self.task("CLONELINK_MERGE", (meta, [outputs["clones"][0] for outputs in grouped]))
        if with_report:
            merged |= self.task("CLONELINK_REPORT", (meta, merged["clones"], merged["run"]))
        return merged

    def lineage_trees(self, clones):
        """Each shard's rows.tsv."""
        params = default_params() | self.params
        meta = {"id": params["name"]}
        pieces = [(meta, clones)]
        if params["shards"] > 1:
            split = self.task("CLONELINK_SPLIT_CLONES", (meta, clones, []), params["shards"], "likelihood")
            pieces = _named(meta, split["shards"])
        return [self.task("CLONELINK_LINEAGES", piece)["rows"][0] for piece in pieces]


def chosen_method(params):
    """By the lists of names in chooseMethod."""
    source = (PIPELINE / "subworkflows/inputs/main.nf").read_text()
    names, flags = (ast.literal_eval(found) for found in re.findall(r"def is(?:Set|InArgs) = (\[.*?\])", source))
    is_the_papers = any(params[name] is not None for name in names) or any(f in params["class_args"] for f in flags)
    return params["method"] or ("hierarchical" if is_the_papers else "likelihood")


def _named(meta, shards):
    return [({"id": f"{meta['id']}.{shard.name.partition('.')[0]}"}, shard) for shard in shards]


def bash(script, folder):
    run = subprocess.run(["bash", "-ue", "-c", script], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, f"{script}\n{run.stderr}"
    return run.stdout


def _stage(files, pattern, folder):
    for number, file in enumerate(files, 1):
        link = folder / pattern.replace("????", f"{number:04}").replace("*", file.name)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(file)


def _run_here(script, folder, cli):
    command, _, redirected = script.replace("\\\n", "").partition(" > ")
    program, *words = shlex.split(command)
    assert program == "clonelink"
    with chdir(folder):
        run = cli(
            *(one for word in words for one in (sorted(Path().glob(word)) if re.search("[*?]", word) else [word]))
        )
    if redirected:
        (folder / shlex.split(redirected)[0]).write_text(run.out)
