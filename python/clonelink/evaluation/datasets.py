"""The data that `compare` runs on: simulations, files with true clones, and files of real subjects."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from clonelink.airr.source import Source
from clonelink.errors import OptionError
from clonelink.evaluation.options import COMPARED_ROWS, KINDS, TRUTH_COLUMN
from clonelink.repertoire.chains import needs_for_chains
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import short_names
from clonelink.simulation.options import Design
from clonelink.simulation.simulator import Materials, Simulation
from clonelink.simulation.tree_files import read_trees

_POOLED_SUBJECTS = 4


@dataclass(frozen=True)
class Dataset:
    """Without truth, it is scored by pooling its subjects."""

    name: str
    replicate: int
    sources: Callable[[], Sequence[Source]]  # late, so that one simulation is in memory at a time
    has_truth: bool
    simulated: bool = False  # by this run, and not read from a file


def file_datasets(inputs: Inputs, truth_column: str | None) -> list[Dataset]:
    """A file with true clones stands alone. The other files of one `dataset` in the sample sheet are pooled."""
    sources = inputs.open(needs_for_chains(ChainOptions()).required)
    if truth_column and not any(source.has(truth_column) for source in sources):
        raise OptionError(f"no input has the column {truth_column}")
    named: dict[tuple[str, bool], list[Source]] = defaultdict(list)
    for listed, source in zip(inputs.files, sources, strict=True):
        has_truth = source.has(truth_column or TRUTH_COLUMN)
        stated = {name.lower(): value for name, value in listed.constants.items()}.get("dataset")
        named[stated or (short_names([source.name])[0] if has_truth else "your subjects"), has_truth].append(source)
    datasets = []
    for (name, has_truth), files in named.items():
        if has_truth:
            datasets += [Dataset(name, number, [file].copy, True) for number, file in enumerate(files, 1)]
        else:
            datasets.append(Dataset(f"{name} (pooled)" if (name, True) in named else name, 1, files.copy, False))
    return datasets


def simulated_datasets(
    plain: Design, repeats: int, naive: Path | None, trees: Sequence[Path], threads: int, *, add_pooled: bool
) -> list[Dataset]:
    """Each file of trees, or else each built-in kind, `repeats` times."""
    rows, seed = plain.rows, plain.seed
    materials = Materials.load(naive, None, threads)
    if trees:
        names = short_names(list(map(str, trees)))
        kinds = {n: (plain, replace(materials, trees=read_trees(path))) for n, path in zip(names, trees, strict=True)}
    else:
        size = rows or min(len(materials.naive) or COMPARED_ROWS, COMPARED_ROWS)
        kinds = {
            name: (replace(kind, rows=size, branch_unit=plain.branch_unit), materials) for name, kind in KINDS.items()
        }

    datasets: list[Dataset] = []
    for name, (kind, made_from) in kinds.items():
        for replicate in range(1, repeats + 1):
            design = replace(kind, seed=(seed * 1_000_003 + len(datasets)) % 2**63)
            datasets.append(Dataset(name, replicate, partial(_simulate, design, made_from), True, simulated=True))
    if add_pooled:
        design = Design(rows=_POOLED_SUBJECTS * (rows or COMPARED_ROWS), subjects=_POOLED_SUBJECTS, seed=seed)
        sources = partial(_simulate, design, replace(materials, naive=()))
        datasets.append(Dataset("simulated subjects", 1, sources, False, simulated=True))
    return datasets


def _simulate(design: Design, materials: Materials) -> list[Source]:
    return [Source.of(Simulation(design, materials), {})]
