"""Scores of a grouping, from the sizes of groups and never from a list of pairs."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clonelink.arrays import Codes, factorize, group_numbers, group_sizes

Totals = NDArray[np.int64]


@dataclass(frozen=True)
class Scores:
    """A score that the data do not define is None. Pairs are pairs of rows with one junction length."""

    rows: int
    sensitivity: float | None
    ppv: float | None
    specificity: float | None
    f1: float | None
    sequence_precision: float | None
    sequence_recall: float | None
    sequence_f1: float | None
    cross_subject_specificity: float | None
    cross_subject_row_share: float | None
    true_positives: int | None
    false_positives: int
    false_negatives: int | None
    true_negatives: int

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


class Scorer:
    """What is known about some rows, against which any number of groupings can be scored.

    `truth` numbers the true clones, which do not span `subjects`.
    """

    def __init__(self, lengths: Codes, subjects: Codes, truth: Codes | None) -> None:
        self.lengths, self.subjects, self.truth = lengths, subjects, truth
        self._strata, firsts = factorize(lengths)
        self._distinct_lengths = lengths[firsts]

    def score(self, clones: Codes) -> tuple[Scores, dict[int, Scores]]:
        """The scores of all rows, and those of each junction length. Every row needs a clone."""
        sums: dict[str, NDArray[Any]] = {**self._known, "linked": self._pairs(clones)}
        sizes = _group_sizes(clones)
        if "same_subject" in sums:
            sums["linked_in_subject"] = self._pairs(clones, self.subjects)
            sums["spanning"] = self._total(_group_sizes(clones, self.subjects) < sizes)
        if self.truth is not None:
            shared = _group_sizes(clones, self.truth)
            sums["linked_and_related"] = self._pairs(clones, self.truth)
            sums["precision"] = self._total(shared / sizes)
            sums["recall"] = self._total(shared / self._true_sizes)
        by_length = {
            int(self._distinct_lengths[at]): _scores({name: values[at].item() for name, values in sums.items()})
            for at in np.argsort(self._distinct_lengths)
        }
        return _scores({name: values.sum().item() for name, values in sums.items()}), by_length

    @cached_property
    def _known(self) -> dict[str, Totals]:
        known = {"rows": np.bincount(self._strata), "pairs": self._pairs()}
        if self.subjects.min() < self.subjects.max():
            known["same_subject"] = self._pairs(self.subjects)
        if self.truth is not None:
            known["related"] = self._pairs(self.truth)
        return known

    @cached_property
    def _true_sizes(self) -> Totals:
        assert self.truth is not None
        return _group_sizes(self.truth)

    def _pairs(self, *columns: Codes) -> Totals:
        """For each length, the pairs of rows that agree in these columns."""
        groups, firsts = factorize(self._strata, *columns)
        sizes = np.bincount(groups)
        pairs = np.zeros(len(self._distinct_lengths), np.int64)
        np.add.at(pairs, self._strata[firsts], sizes * (sizes - 1) // 2)
        return pairs

    def _total(self, values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(self._strata, values)


def _group_sizes(*columns: Codes) -> Totals:
    """For each row, the number of rows that agree with it in these columns."""
    groups = group_numbers(*columns) if len(columns) > 1 else columns[0]
    return group_sizes(groups)


def _scores(sums: dict[str, Any]) -> Scores:
    rows, linked = sums["rows"], sums["linked"]
    across = sums["pairs"] - sums.get("same_subject", sums["pairs"])
    linked_across = linked - sums.get("linked_in_subject", linked)
    hits = sums.get("linked_and_related")
    related = sums.get("related", 0)
    unrelated, wrong = (across, linked_across) if hits is None else (sums["pairs"] - related, linked - hits)
    precision, recall = _ratio(sums.get("precision"), rows), _ratio(sums.get("recall"), rows)
    return Scores(
        rows=rows,
        sensitivity=_ratio(hits, related),
        ppv=_ratio(hits, linked),
        specificity=_ratio(unrelated - wrong, unrelated),
        f1=_ratio(hits, (linked + related) / 2),
        sequence_precision=precision,
        sequence_recall=recall,
        sequence_f1=2 * precision * recall / (precision + recall) if precision and recall else None,
        cross_subject_specificity=_ratio(across - linked_across, across),
        cross_subject_row_share=_ratio(sums.get("spanning"), rows),
        true_positives=hits,
        false_positives=wrong,
        false_negatives=None if hits is None else related - hits,
        true_negatives=unrelated - wrong,
    )


def _ratio(part: float | None, whole: float) -> float | None:
    return None if part is None or not whole else part / whole
