"""Spreads one data set over machines, and brings the results back together."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clonelink.airr.writer import write_rows
from clonelink.clones.settings import chosen_method
from clonelink.errors import OptionError
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ANY_NUMBER
from clonelink.resources import thread_count
from clonelink.runs.shard_files import GroupedShards, shard_columns
from clonelink.runs.shards import assign_shards
from clonelink.tables.outputs import Outputs
from clonelink.tables.results import write_json
from clonelink.workflows.clones import GROUPED_ROWS, RUN_SUMMARY
from clonelink.workflows.distances import read_space

_SHARD = "a shard"


def split_rows(
    inputs: Inputs, options: Mapping[str, Any], *, output: Path, shards: int, force: bool = False
) -> tuple[int, int]:
    """The number of rows, and of the shards that hold them."""
    with Outputs("split", inputs.paths(), force=force) as outputs:
        outputs.folder(output, _SHARD)
        # Whatever the later steps allow, a row with ambiguous letters is then in the shard of its relatives.
        chains = read_space(inputs, {**options, "max_ambiguous": ANY_NUMBER}, writes_rows=True).chains
        by_length = chosen_method({"method": options.get("method")}).keeps_lengths_apart
        routes = assign_shards(chains, shards, by_length=by_length)
        paths = [output / f"shard_{number + 1:03}.tsv.gz" for number in range(routes.max() + 1)]
        for other in sorted(set(output.glob("shard_???.tsv.gz")) - set(paths)):
            if not outputs.will_remove(other):
                raise OptionError(f"{other}: this file would be taken for one of the shards; use another folder")
        files = [outputs.create(path, _SHARD) for path in paths]
        write_rows(
            chains.repertoire.sources,
            shard_columns(len(routes), by_length=by_length),
            files,
            inputs.threads,
            routes=routes,
        )
    return len(routes), len(paths)


def merge_shards(
    shards: Sequence[Path], *, output: Path, summary: Path | None, threads: int | None, force: bool = False
) -> None:
    with Outputs("merge", shards, force=force) as outputs:
        rows_file = outputs.create(output, GROUPED_ROWS)
        summary_file = outputs.optional(summary, RUN_SUMMARY)
        grouped = GroupedShards.read(shards, thread_count(threads))
        grouped.write(rows_file)
        if summary_file:
            write_json(summary_file, grouped.record.as_summary())
