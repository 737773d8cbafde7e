"""The line with which a run says how it read its input, so that a misread shows at once."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from clonelink.airr.source import Source
from clonelink.arrays import count_distinct
from clonelink.repertoire.chains import Chains


def describe_input(chains: Chains) -> str:
    """Such as "Read 9 rows of AIRR: 2 subjects (donor), 3 samples (sample_id), 4 cells (cell_id)"."""
    repertoire = chains.repertoire
    sources, subjects, samples = repertoire.sources, repertoire.subjects.codes, repertoire.samples.codes
    formats = " and ".join(dict.fromkeys(source.format.name for source in sources))
    files = f" from {len(sources):,} files" if len(sources) > 1 else ""

    subject_count = int(np.count_nonzero(np.bincount(subjects)[1:]))
    from_names = (
        ["file names"] if chains.options.subject_per_file and any("subject_id" in s.filled for s in sources) else []
    )
    found = [_counted(max(subject_count, 1), "subject", [*repertoire.subject_columns, *from_names])]
    if chains.options.pool_subjects and subject_count > 1:
        found[0] += " pooled"
    named = samples > 0
    sample_count = count_distinct(subjects[named], samples[named]) if named.any() else max(subject_count, 1)
    found.append(_counted(sample_count, "sample", _origins(sources, "sample_id") if named.any() else ()))
    if chains.cells:
        found.append(_counted(chains.cells.count, "cell", _origins(sources, "cell_id")))
    else:
        found.append("no cells" if chains.options.cells else "cells ignored")
    return f"Read {repertoire.rows:,} rows of {formats}{files}: {', '.join(found)}"


def describe_pooling(chains: Chains) -> Iterator[str]:
    """A subject column under a name that nobody could guess would otherwise go unnoticed."""
    repertoire = chains.repertoire
    samples = np.count_nonzero(np.bincount(repertoire.samples.codes)[1:])
    if samples > 1 and not (repertoire.subjects.codes.any() or chains.options.pool_subjects):
        yield (
            f"No column names the subjects, so the {samples:,} samples were taken to be of one person. If they are of "
            "several, say which column tells them apart, with --column subject_id=COLUMN"
        )


def describe_new_ids(sources: Iterable[Source]) -> Iterator[str]:
    """A line for each column whose ids change. Row numbers of our own making need none."""
    changed: Counter[str] = Counter()
    for source in sources:
        changed.update(
            {name: int(np.count_nonzero(new.codes)) for name, new in source.prefixes.items() if source.origin(name)}
        )
    for name, rows in changed.items():
        yield f"{name} clashes between samples in {rows:,} rows, which get their sample's name in front"


def _counted(count: int, noun: str, origins: Iterable[str]) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'} ({', '.join(dict.fromkeys(origins)) or 'no column'})"


def _origins(sources: Iterable[Source], name: str) -> Iterable[str]:
    for source in sources:
        if origin := source.origin(name):
            yield origin
        elif name in source.constants:
            yield name
        elif source.has(name):
            yield "file names" if name in source.filled else "one for each row"
