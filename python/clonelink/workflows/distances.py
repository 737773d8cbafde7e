"""The jobs that measure distances between junctions without grouping them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from clonelink.airr.columns import Needs
from clonelink.airr.writer import write_rows
from clonelink.arrays import Floats, as_categories, count_distinct
from clonelink.clones.options import DistanceOptions, EstimatorOptions
from clonelink.clones.pair_progress import pair_progress
from clonelink.clones.space import DECIMALS, JunctionSpace
from clonelink.clones.threshold.rules import Threshold, choose_threshold
from clonelink.errors import OptionError
from clonelink.options import FilePath
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.outputs import Outputs
from clonelink.workflows.clone_files import threshold_plotter


def measure_nearest(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    cross: Sequence[str] = (),
    output: Path | None = None,
    force: bool = False,
) -> dict[str, Floats]:
    """The new columns, for every row; NaN where there is no neighbour."""
    with Outputs("nearest", [*inputs.paths(), *DistanceOptions.pick(options).paths()], force=force) as outputs:
        rows_file = outputs.optional(output, "nearest distances")
        space = read_space(inputs, options, cross, writes_rows=bool(output))
        with pair_progress(space.junctions):
            columns = {"dist_nearest": space.for_rows(space.nearest)}
        if cross:
            if count_distinct(*(space.chains.repertoire.label(name).codes for name in cross)) == 1:
                raise OptionError(f"--cross can do nothing, since all rows have the same {' and '.join(cross)}")
            columns["cross_dist_nearest"] = space.for_rows(space.nearest_across(cross, exact=True))
        if rows_file:
            texts = {name: as_categories(values, DECIMALS) for name, values in columns.items()}
            write_rows(space.chains.repertoire.sources, texts, [rows_file], inputs.threads)
    return columns


def find_threshold(
    inputs: Inputs,
    options: Mapping[str, Any],
    *,
    distance_column: str | None = None,
    plot: FilePath | None = None,
    force: bool = False,
) -> Threshold:
    estimator = EstimatorOptions.pick(options)
    with Outputs("threshold", [*inputs.paths(), *DistanceOptions.pick(options).paths()], force=force) as outputs:
        draw = threshold_plotter(outputs, plot)
        space = read_space(inputs, options, [distance_column] if distance_column else [])
        chains = space.chains
        if distance_column:
            nearest = chains.repertoire.numbers(distance_column)[chains.members]
        else:
            with pair_progress(space.junctions):
                nearest = space.nearest
        threshold = choose_threshold(space, nearest, estimator)
        draw(nearest, threshold, space)
    return threshold


def read_space(
    inputs: Inputs, options: Mapping[str, Any], labels: Sequence[str] = (), *, writes_rows: bool = False
) -> JunctionSpace:
    """The junctions, ready to compare. `labels` are more columns that the input must have."""
    chain_options, distance = ChainOptions.pick(options), DistanceOptions.pick(options)
    for conflict in distance.distance_conflicts(chain_options):
        raise OptionError(conflict)
    chains = inputs.read(chain_options, Needs(required=tuple(labels), labels=tuple(labels)), writes_rows=writes_rows)
    chains.require_members()
    return JunctionSpace(chains, distance, inputs.threads)
