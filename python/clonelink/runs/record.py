"""The record of a run: its options, what it decided and a fingerprint of its clones. The summary is its stored form."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from clonelink import __version__, _core
from clonelink.arrays import Categories, Groups, factorize, rows_where
from clonelink.clones.pipeline import Grouping
from clonelink.clones.settings import METHODS, Settings
from clonelink.errors import DataError
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.notes import as_column
from clonelink.repertoire.options import ChainOptions
from clonelink.subsets import mixed
from clonelink.tables.documents import from_stored, read_json, refusing_damage

SCHEMA_VERSION = 1  # keys may be added within a version
_COUNTS = (
    "rows",
    "assigned",
    "unassigned",
    "grouped",
    "clones",
    "singletons",
    "largest_clone",
    "subjects",
    "classes",
    "cells",
    "heavy_clones",
)
_KIND = "the summary of a clonelink run"
_FINGERPRINT_DIGITS = 16


@dataclass(frozen=True)
class RunRecord:
    counts: Mapping[str, Any]  # of rows, clones and so on, under the summary's keys
    partition: str | None  # see fingerprint_of
    settings: Settings | None = None  # unknown for another tool's clones, and for shards of an earlier release
    basis: Any = None  # the method's
    inputs: tuple[str, ...] = ()
    version: str = __version__

    @classmethod
    def of(cls, grouping: Grouping) -> Self:
        chains, ids = grouping.chains, grouping.clone_ids
        sizes = np.bincount(ids[chains.members], minlength=1)
        counts = count_rows(ids, as_column(grouping.notes)) | {
            "grouped": len(chains.members),
            "singletons": int((sizes == 1).sum()),
            "largest_clone": int(sizes.max()),
            "subjects": int(np.count_nonzero(np.bincount(chains.subjects[chains.members]))),
            "classes": int(grouping.space.classes.max(initial=-1)) + 1,
        }
        if chains.cells:
            counts["cells"] = chains.cells.count
        if grouping.heavy_clone_ids is not None:
            counts["heavy_clones"] = int(np.count_nonzero(np.bincount(grouping.heavy_clone_ids)[1:]))
        settings, inputs = Settings(chains.options, grouping.method), tuple(chains.repertoire.files.values[1:])
        return cls(counts, fingerprint_of(chains, ids), settings, grouping.clusters.basis, inputs)

    @classmethod
    def of_shards(cls, shards: Sequence[Self], subjects: int) -> Self:
        """No clone, class or cell spans shards, so their numbers add up. A subject does."""
        settings, counts = shards[0].settings, [dict(shard.counts) for shard in shards]
        assert settings
        if any("heavy_clones" in own for own in counts):  # a shard without single cells had no clone split
            counts = [{"heavy_clones": own["clones"]} | own for own in counts]
        others = {
            "unassigned": dict(sum((Counter(own["unassigned"]) for own in counts), Counter())),
            "subjects": subjects,
        }
        others["largest_clone"] = max(own["largest_clone"] for own in counts)
        known = (key for key in _COUNTS if any(key in own for own in counts))
        whole = {key: others[key] if key in others else sum(own.get(key, 0) for own in counts) for key in known}
        partition = _as_digits(sum(int(str(shard.partition), 16) for shard in shards))
        basis = settings.method.combine([shard.basis for shard in shards], [own["grouped"] for own in counts])
        return cls(whole, partition, settings, basis, tuple(name for shard in shards for name in shard.inputs))

    @property
    def has_fingerprint(self) -> bool:
        """Release 0.1.0 stored none, and 0.2.0 a longer one that held only for the rows in their first order."""
        return len(self.partition or "") == _FINGERPRINT_DIGITS

    def as_summary(self) -> dict[str, Any]:
        summary = {"schema_version": SCHEMA_VERSION, "version": self.version, **self.counts}
        if self.settings:
            summary |= {"inputs": list(self.inputs), "options": self.settings.as_dict()}
            summary |= {"threshold": None, "threshold_source": None} | self.settings.method.store(self.basis)
        return summary | {"partition": self.partition}

    @classmethod
    def from_summary(cls, summary: Any, name: str = "the summary") -> Self:
        """The record that `as_summary` stored, in this release or an earlier one."""
        with refusing_damage(name, _KIND):
            if summary["schema_version"] > SCHEMA_VERSION:
                raise DataError(f"{name}: a later clonelink, {summary['version']}, wrote it; upgrade to read it")
            keys = (key for key in _COUNTS if key in summary or key in ("rows", "clones"))
            counts = {key: from_stored(dict[str, int] if key == "unassigned" else int, summary[key]) for key in keys}
            settings = basis = None
            if options := summary.get("options"):
                settings = Settings(ChainOptions.pick(options), METHODS[options["method"]].pick(options))
                basis = settings.method.restore(summary)
            partition = from_stored(str | None, summary.get("partition"))
            inputs = from_stored(tuple[str, ...], summary.get("inputs", []))
            return cls(counts, partition, settings, basis, inputs, from_stored(str, summary["version"]))

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.from_summary(read_json(path, _KIND, most_megabytes=64), str(path))


def count_rows(ids: Groups, notes: Categories) -> dict[str, Any]:
    """The counts that need only each row's id and note."""
    unassigned = np.bincount(notes.codes[ids == 0], minlength=len(notes.values)).tolist()
    return {
        "rows": len(ids),
        "assigned": int(np.count_nonzero(ids)),
        "unassigned": {note or "unknown": rows for note, rows in zip(notes.values, unassigned, strict=True) if rows},
        "clones": int(np.count_nonzero(np.bincount(ids)[1:])),
    }


def fingerprint_of(chains: Chains, ids: Groups) -> str:
    """Equal for two tables if their clones hold the same junctions, whatever the clones' ids and the rows' order.

    It is a sum over the clones, so a run's is the sum of its shards'.
    """
    rows = rows_where((ids > 0) & chains.is_leading)
    clones, firsts = factorize(ids[rows])
    sums = np.zeros(len(firsts), np.uint64)
    np.add.at(sums, clones, mixed(_core.rows.fingerprints(chains.junctions)[rows].view(np.uint64)))
    return _as_digits(int(mixed(sums).sum()))


def _as_digits(number: int) -> str:
    return f"{number % 16**_FINGERPRINT_DIGITS:0{_FINGERPRINT_DIGITS}x}"
