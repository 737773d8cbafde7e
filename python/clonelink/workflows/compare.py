"""Runs the paper's comparison of methods."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from clonelink.evaluation.comparison import Comparison, compare_methods
from clonelink.evaluation.options import CompareOptions
from clonelink.options import FilePath
from clonelink.pages.comparison.page import comparison_page
from clonelink.repertoire.inputs import Inputs, as_paths
from clonelink.resources import thread_count
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_table

_KIND = "a comparison of methods"


def run_comparison(
    inputs: FilePath | Sequence[FilePath],
    options: Mapping[str, Any],
    *,
    sample_sheet: FilePath | None = None,
    columns: Mapping[str, str] | None = None,
    naive: FilePath | None = None,
    trees: FilePath | Sequence[FilePath] = (),
    threads: int | None = None,
    output: Path | None = None,
    force: bool = False,
) -> Comparison:
    """`output` is a folder for the page and its tables."""
    checked, roots, forests = CompareOptions.pick(options), Path(naive) if naive else None, as_paths(trees)
    files = Inputs.of(inputs, sample_sheet=sample_sheet, columns=columns) if inputs or sample_sheet else None
    with Outputs("compare", [*(files.paths() if files else ()), roots, *forests], force=force) as outputs:
        page, tables = None, {}
        if output:
            page = outputs.create(outputs.folder(output, _KIND) / "report.html", _KIND)
            tables = {table.name: outputs.create(output / f"{table.name}.tsv", _KIND) for table in fields(Comparison)}
        comparison = compare_methods(files, checked, roots, forests, thread_count(threads))
        for name, file in tables.items():
            write_table(file, getattr(comparison, name))
        if page:
            page.write(comparison_page(comparison))
    return comparison
