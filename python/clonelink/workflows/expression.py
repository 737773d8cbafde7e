"""The expression jobs. The command and the library both call `iterate`, `pam` and `consensus`.

Each takes the data, as a path or in any form that `as_dataset` knows, and the keywords that the caller gave.
`run_to_folder` puts the command's labels and output files around one of them.
"""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from clonelink.airr.layouts.advice import refuse_page
from clonelink.airr.layouts.recognition import recognising
from clonelink.errors import DataError, OptionError
from clonelink.expression.agreement import Labels, agreement
from clonelink.expression.consensus import ConsensusResult, run_consensus
from clonelink.expression.dataset import Dataset, annotation, as_dataset, with_annotation
from clonelink.expression.files.h5ad import write_annotated
from clonelink.expression.files.labels import read_labels
from clonelink.expression.files.matrix import is_h5ad, open_matrix, read_dataset
from clonelink.expression.files.shares import write_shares
from clonelink.expression.iterate import IterateResult, run_iterate
from clonelink.expression.options import ConsensusOptions, IterateOptions, MatrixOptions, PamOptions
from clonelink.expression.pam import PamResult, run_pam
from clonelink.expression.result import Result
from clonelink.expression.steps import replaced_steps
from clonelink.progress import step
from clonelink.resources import thread_count
from clonelink.spellings import warn_of_spellings
from clonelink.tables.input_file import DELIMITERS, InputFile
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json, write_table

Keywords = Mapping[str, Any]
_Result = TypeVar("_Result", bound=Result)
_SILHOUETTE_OPTIONS = ("max_k", "min_silhouette")
_LONGEST_HEADER = 10_000  # letters, in a repertoire; a matrix of many cells has longer ones


def iterate(data: Any, keywords: Keywords) -> IterateResult:
    options = IterateOptions.pick(_with_batch_name(keywords))
    own_steps = replaced_steps(keywords, options.max_k)
    if options.split_rule is None:
        asks_for_vignette = own_steps or any(name in keywords for name in _SILHOUETTE_OPTIONS)
        options = replace(options, split_rule="silhouette" if asks_for_vignette else "significance")
    return run_iterate(_dataset(data, keywords), options, own_steps, _threads(keywords))


def pam(data: Any, keywords: Keywords) -> PamResult:
    options = PamOptions.pick(_with_batch_name(keywords))
    return run_pam(_dataset(data, keywords), options, _threads(keywords))


def consensus(data: Any, keywords: Keywords) -> ConsensusResult:
    given_draws = keywords["draws"] if np.ndim(keywords.get("draws", 0)) else None
    counted = {} if given_draws is None else {"draws": len(given_draws)}
    options = ConsensusOptions.pick({**_with_batch_name(keywords), **counted})
    return run_consensus(_dataset(data, keywords), options, _threads(keywords), given_draws)


@step("Draw the page")
def report_page(result: Result, labels: Any) -> str:
    from clonelink.pages.expression.page import expression_page  # noqa: PLC0415 (Matplotlib is slow to load)

    return expression_page(result, labels)


@dataclass(frozen=True, kw_only=True)
class Files:
    """What a command reads and writes."""

    matrix: Path
    output: Path
    labels: Path | None = None
    label_column: Sequence[str] = ()
    report: Path | None = None
    matrices: bool = True  # whether `consensus` writes each k's matrix
    force: bool = False


def run_to_folder(job: Callable[[Dataset, Keywords], _Result], keywords: Keywords) -> _Result:
    """`keywords` holds the fields of `Files` beside the job's options."""
    files = Files(**{each.name: keywords[each.name] for each in fields(Files) if each.name in keywords})
    source = open_matrix(files.matrix)
    inputs = [files.labels, *(source.path.parent.iterdir() if files.matrix.is_dir() else [files.matrix])]
    kind = f"{job.__name__} clusters"
    with Outputs(job.__name__, inputs, force=files.force) as outputs:
        # Outputs whose names are known come first, so that a wrong path fails before the work.
        folder = outputs.folder(files.output, kind)
        summary = outputs.create(folder / "summary.json", kind)
        report = outputs.optional(files.report, f"a page of {kind}")
        annotated = outputs.create(folder / "clustered.h5ad", kind) if is_h5ad(source) else None
        if (files.label_column or keywords.get("batch")) and not (files.labels or annotated):
            option = "--label-column" if files.label_column else "--batch"
            raise OptionError(f"{option} needs --labels, or an h5ad file as the matrix")

        dataset = _read_dataset(source, MatrixOptions.pick(keywords), _threads(keywords))
        dataset, labels = _with_labels(dataset, files, keywords.get("batch"))
        result = job(dataset, keywords)
        del dataset  # a transform has made its own copy

        with step("Write the tables"):
            for name in result.table_names:
                write_table(outputs.create(folder / f"{name}.tsv", kind), result.table(name))
            if labels:
                write_table(outputs.create(folder / "agreement.tsv", kind), agreement(result.partitions(), labels))
            write_json(summary, result.summary())
            if isinstance(result, ConsensusResult) and files.matrices:
                for k in result.by_k:
                    file = outputs.create(folder / f"matrix_k{k}.tsv.gz", kind)
                    write_shares(file, result.matrix.samples, result.consensus_matrix(k), result.settings.threads)
            if annotated:
                write_annotated(annotated, source, result)
        if report:
            report.write(report_page(result, labels))
    return result


def _threads(keywords: Keywords) -> int:
    return thread_count(keywords.get("threads"))


def _with_batch_name(keywords: Keywords) -> Keywords:
    """The library also takes the batches themselves, which `_dataset` makes an annotation of this name."""
    return {**keywords, "batch": "batch"} if np.ndim(keywords.get("batch", "")) else keywords


def _dataset(data: Any, keywords: Keywords) -> Dataset:
    options = MatrixOptions.pick(keywords)
    if isinstance(data, str | os.PathLike):
        if not Path(data).exists():
            raise DataError(f"{data}: no such file; expected a table of numbers, or the path of one")
        data = _read_dataset(open_matrix(Path(data)), options, _threads(keywords))
    dataset = data if isinstance(data, Dataset) else as_dataset(data, options)
    return with_annotation(dataset, "batch", keywords["batch"]) if np.ndim(keywords.get("batch", "")) else dataset


def _read_dataset(source: InputFile, options: MatrixOptions, threads: int) -> Dataset:
    """A repertoire has columns of numbers too, so it could pass for a matrix."""
    refuse_page(source)
    if source.magic[:1] not in (b"\x89", b"%"):  # HDF5 and Matrix Market
        lines = [line for line in islice(source.head(), 3) if len(line.text) < _LONGEST_HEADER]
        if any(not recognising(("v_call", "j_call"), {})(line.cells(sign)) for line in lines for sign in DELIMITERS):
            raise DataError(f"{source.name}: this is a table of receptor sequences; `clonelink clones` groups them")
    return read_dataset(source, options, threads)


def _with_labels(dataset: Dataset, files: Files, batch: str | None) -> tuple[Dataset, dict[str, Labels]]:
    """The labels to compare with, by name. Batches that are not in an h5ad file's obs come from the same table."""
    dataset, labels = _read_labels(dataset, files, batch)
    batches = {batch: annotation(dataset, batch).tolist()} if batch else {}
    for name, values in (labels | batches).items():
        warn_of_spellings(dict.fromkeys(str(value) for value in values if value), f"Values of {name}")
    return dataset, labels


def _read_labels(dataset: Dataset, files: Files, batch: str | None) -> tuple[Dataset, dict[str, Labels]]:
    if files.labels is None:
        return dataset, {column: annotation(dataset, column).tolist() for column in files.label_column}
    table, samples = InputFile(files.labels), dataset.matrix.samples
    if batch is not None and batch not in dataset.annotations:
        dataset = with_annotation(dataset, batch, read_labels(table, batch, samples)[1])
    columns: Sequence[str | None] = files.label_column or (None,)
    return dataset, dict(read_labels(table, column, samples) for column in columns)
