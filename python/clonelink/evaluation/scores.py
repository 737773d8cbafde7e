"""Scores of a grouping, from the sizes of groups and never from a list of pairs."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clonelink.arrays import Codes, factorize, group_numbers, group_sizes


@dataclass(frozen=True)
class Scores:
    """A score that the data do not define is None."""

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
        self.has_several_subjects = bool(subjects.min() < subjects.max())
        self._known = {"rows": np.bincount(self._strata), "pairs": self._pairs()}
        if self.has_several_subjects:
            self._known["same_subject"] = self._pairs(subjects)
        if truth is not None:
            self._known["related"] = self._pairs(truth)

    def score(self, clones: Codes) -> tuple[Scores, dict[int, Scores]]:
        """The scores of all rows, and those of each junction length. Every row needs a clone.

        As in the paper, only pairs with one junction length count.
        """
        sums: dict[str, NDArray[Any]] = {**self._known, "linked": self._pairs(clones)}
        sizes = group_sizes(clones)
        if self.has_several_subjects:
            sums["linked_in_subject"] = self._pairs(clones, self.subjects)
            sums["spanning"] = np.bincount(self._strata, group_sizes(group_numbers(clones, self.subjects)) < sizes)
        if self.truth is not None:
            shared = group_sizes(group_numbers(clones, self.truth))
            sums["linked_and_related"] = self._pairs(clones, self.truth)
            sums["precision"] = np.bincount(self._strata, shared / sizes)
            sums["recall"] = np.bincount(self._strata, shared / group_sizes(self.truth))
        by_length = {
            int(self._distinct_lengths[at]): _scores({name: values[at].item() for name, values in sums.items()})
            for at in np.argsort(self._distinct_lengths)
        }
        return _scores({name: values.sum().item() for name, values in sums.items()}), by_length

    def score_all_pairs(self, clones: Codes) -> Scores:
        return Scorer(np.zeros_like(self.lengths), self.subjects, self.truth).score(clones)[0]

    def _pairs(self, *columns: Codes) -> NDArray[np.int64]:
        """For each length, the pairs of rows that agree in these columns."""
        groups, firsts = factorize(self._strata, *columns)
        sizes = np.bincount(groups)
        pairs = np.zeros(len(self._distinct_lengths), np.int64)
        np.add.at(pairs, self._strata[firsts], sizes * (sizes - 1) // 2)
        return pairs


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


def _ratio(amount: float | None, whole: float) -> float | None:
    return None if amount is None or not whole else amount / whole
