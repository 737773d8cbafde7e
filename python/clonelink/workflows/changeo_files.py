"""DefineClones.py's file names, column order and log."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from clonelink.airr.source import Source
from clonelink.airr.standard import REQUIRED
from clonelink.airr.writer import Origins, OutputColumns
from clonelink.clones.pipeline import Grouping


def output_path(source: Path, label: str, *, folder: Path | None, name: str | None, legacy: bool, gzip: bool) -> Path:
    """STEM_LABEL.tsv, beside the input unless a folder is given."""
    stem = name or Path(source.name.removesuffix(".gz")).stem
    suffix = (".tab" if legacy else ".tsv") + (".gz" if gzip or source.suffix == ".gz" else "")
    return (folder or source.parent) / f"{stem}_{label}{suffix}"


def output_layout(source: Source, clone_column: str, *, legacy: bool) -> OutputColumns:
    """AIRR's required columns come first, empty if the input lacks them. An old clone column is replaced."""
    header = source.table.header
    required = () if legacy else REQUIRED
    others = [
        at
        for at, name in enumerate(header)
        if name != clone_column and not (name in required and header.index(name) == at)
    ]
    origins: Origins = [header.index(name) if name in header else name for name in required]
    return OutputColumns([*required, *(header[at] for at in others)], [[*origins, *others]], completed=False)


def format_record(fields: Iterable[tuple[str, object]]) -> str:
    """Change-O's KEY> value lines, aligned on the marks."""
    pairs = list(fields)
    width = max(len(key) for key, _ in pairs)
    return "".join(f"{key:>{width}}> {value}\n" for key, value in pairs) + "\n"


def log_records(grouping: Grouping) -> Iterator[str]:
    """One record for each class, with each clone's distinct junctions, and one for the rows that failed."""
    chains, ids = grouping.space.chains, grouping.clone_ids.tolist()
    repertoire = chains.repertoire
    stored = repertoire.texts[chains.options.sequence_column].cast("binary").to_pylist()
    junctions = [(junction or b"").decode(errors="replace").upper() for junction in stored]
    order = np.argsort(grouping.space.classes, kind="stable")
    classes = np.split(chains.members[order], np.flatnonzero(np.diff(grouping.space.classes[order])) + 1)
    calls: Mapping[str, tuple[list[int], list[str]]] = {
        key: (repertoire.label(name).codes.tolist(), repertoire.label(name).values)
        for key, name in (("VCALL", "v_call"), ("JCALL", "j_call"))
    }
    for rows in (rows.tolist() for rows in classes if len(rows)):
        clones: dict[int, dict[str, None]] = {}
        for row in rows:
            clones.setdefault(ids[row], {})[junctions[row]] = None
        length = chains.lengths[rows[0]]
        genes = [
            tuple(sorted({gene for code in set(of.codes[rows]) for gene in of.sets[code]}))
            for of in (chains.j, chains.v)
        ]
        yield format_record(
            [
                ("ID", f"{length},{genes[0]},{genes[1]}"),
                *(
                    (key, ",".join(dict.fromkeys(values[codes[row]] for row in rows)))
                    for key, (codes, values) in calls.items()
                ),
                ("JUNCLEN", length),
                ("CLONED", len(rows)),
                ("FILTERED", 0),
                ("CLONES", len(clones)),
                *(
                    (f"CLONE{clone}-{number}", junction)
                    for clone, found in clones.items()
                    for number, junction in enumerate(found, 1)
                ),
            ]
        )
    if failed := [junction for junction, clone in zip(junctions, ids, strict=True) if clone == 0]:
        listed = ((f"CLONE0-{number}", junction) for number, junction in enumerate(failed, 1))
        yield format_record([("ID", None), ("FILTERED", len(failed)), ("CLONES", 0), *listed])
