"""The record of a run: its options, what it decided and a digest of its clones. The summary is its stored form."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from clonelink import __version__
from clonelink.airr.reader import MAX_ROWS
from clonelink.arrays import Codes, Groups, ids_by_appearance
from clonelink.clones.likelihood.evidence import Evidence
from clonelink.clones.method import Basis
from clonelink.clones.pipeline import Grouping
from clonelink.clones.settings import METHODS, Settings
from clonelink.clones.threshold.rules import Threshold
from clonelink.errors import DataError
from clonelink.repertoire.notes import count_notes
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.documents import read_document

SCHEMA_VERSION = 1  # keys may be added within a version
_COUNTS = ("rows", "assigned", "unassigned", "clones", "singletons", "largest_clone", "subjects", "classes")
_CELL_COUNTS = ("cells", "heavy_clones")
_KIND = "the summary of a clonelink run"


@dataclass(frozen=True)
class RunRecord:
    counts: Mapping[str, Any]  # of rows, clones and so on, under the summary's keys
    partition: str | None  # see partition_digest; the first release stored none
    settings: Settings | None = None  # `merge` may not know them
    basis: Basis = field(default_factory=Basis)
    inputs: Sequence[str] = ()
    version: str = __version__

    @classmethod
    def of(cls, grouping: Grouping) -> Self:
        chains = grouping.chains
        sizes = np.bincount(grouping.clone_ids[chains.members], minlength=1)
        counts = count_rows(grouping.clone_ids, grouping.notes) | {
            "singletons": int((sizes == 1).sum()),
            "largest_clone": int(sizes.max()),
            "subjects": int(np.count_nonzero(np.bincount(chains.subjects[chains.members]))),
            "classes": int(grouping.space.classes.max(initial=-1)) + 1,
        }
        if chains.cells:
            counts["cells"] = chains.cells.count
        if grouping.heavy_clone_ids is not None:
            counts["heavy_clones"] = int(np.count_nonzero(np.bincount(grouping.heavy_clone_ids)[1:]))
        settings, inputs = Settings(chains.options, grouping.method), chains.repertoire.files.values[1:]
        return cls(counts, partition_digest(grouping.clone_ids), settings, grouping.basis, inputs)

    def as_summary(self) -> dict[str, Any]:
        summary = {"schema_version": SCHEMA_VERSION, "version": self.version, **self.counts}
        threshold, evidence = self.basis.threshold, self.basis.evidence
        if self.settings:
            summary |= {
                "inputs": list(self.inputs),
                "options": self.settings.as_dict(),
                "threshold": None if threshold is None else float(threshold),
                "threshold_source": None if threshold is None else threshold.source,
            }
        if threshold is not None and threshold.mixture:
            summary["mixture"] = asdict(threshold.mixture)
        if evidence:
            summary["evidence"] = evidence.summary()
        return summary | {"partition": self.partition}

    @classmethod
    def from_summary(cls, summary: Any, name: str = "the summary") -> Self:
        """The record that `as_summary` stored, in this release or an earlier one. A density's curve is not kept."""
        try:
            if summary["schema_version"] > SCHEMA_VERSION:
                raise DataError(f"{name}: a later clonelink, {summary['version']}, wrote it; upgrade to read it")
            evidence = Evidence.from_summary(summary["evidence"]) if "evidence" in summary else None
            basis = Basis(_stored_threshold(summary), evidence)
            settings = None
            if options := summary.get("options"):
                settings = Settings(ChainOptions.pick(options), METHODS[options["method"]].pick(options))
                _check_basis(settings.method.name, basis)
            partition = _of_type(str | None, summary.get("partition"))
            inputs = [_of_type(str, path) for path in _of_type(list | tuple, summary.get("inputs", ()))]
            return cls(_stored_counts(summary), partition, settings, basis, inputs, _of_type(str, summary["version"]))
        except DataError:
            raise
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise DataError(f"{name}: not {_KIND} ({error})") from error

    @classmethod
    def read(cls, path: Path) -> Self:
        text = read_document(path, kind=_KIND, first_letter="{", most_megabytes=64)
        try:
            summary = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise DataError(f"{path}: not {_KIND} ({error})") from error
        return cls.from_summary(summary, str(path))


def _stored_counts(summary: Mapping[str, Any]) -> dict[str, Any]:
    counts = {key: summary[key] for key in (*_COUNTS, *_CELL_COUNTS) if key in summary or key in ("rows", "clones")}
    for key, value in counts.items():
        _check_counts(key, value.values() if key == "unassigned" else [value])  # that one has a count for each note
    return counts


def _stored_threshold(summary: Mapping[str, Any]) -> Threshold | None:
    value, mixture = summary.get("threshold"), None
    if value is None:
        return None
    if not 0 <= value < math.inf:
        raise ValueError(f"the threshold is {value}")
    if "mixture" in summary:
        from clonelink.clones.threshold.mixture import Mixture  # noqa: PLC0415 (SciPy is slow to import)

        mixture = Mixture.from_summary(summary["mixture"])
    return Threshold(value, summary["threshold_source"], mixture=mixture)


def _check_basis(method: str, basis: Basis) -> None:
    """A method cannot describe its run without what it decided."""
    if method == "hierarchical" and basis.threshold is None:
        raise ValueError("it lacks the threshold")
    if method == "likelihood":
        if basis.evidence is None or not basis.evidence.used:
            raise ValueError("it lacks the evidence")
        _check_evidence(basis.evidence)


def _check_evidence(evidence: Evidence) -> None:
    for words in (*evidence.used, *evidence.remarks):
        _of_type(str, words)
    _check_counts("the evidence", [evidence.links, *evidence.score_counts, *evidence.across_classes.values()])
    shares = (evidence.aligned_share, evidence.error_rate)
    if not (all(0 <= share <= 1 for share in shares) and 0 <= evidence.expected_chance_links < math.inf):
        raise ValueError("a number of the evidence is out of range")


def _check_counts(name: str, counts: Iterable[Any]) -> None:
    if not all(0 <= _of_type(int, count) <= MAX_ROWS for count in counts):
        raise ValueError(f"a count of {name} is out of range")


def _of_type(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r} is of the wrong type")
    return value


def count_rows(ids: Groups, notes: Codes) -> dict[str, Any]:
    """The counts that need only the ids and the notes."""
    return {
        "rows": len(ids),
        "assigned": int(np.count_nonzero(ids)),
        "unassigned": count_notes(notes),
        "clones": int(np.count_nonzero(np.bincount(ids)[1:])),
    }


def partition_digest(ids: Groups) -> str:
    """Equal for two tables in the same order if the same rows share a clone, whatever the clones are called."""
    return hashlib.sha256(ids_by_appearance(ids).astype("<i4").data).hexdigest()[:32]
