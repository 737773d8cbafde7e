"""The significance rule: divide a group only where one population would not leave so few samples between the parts.

Its steps are in the modules beside this one, in this order: `view`, `neighbours`, `borders` (whose test is in
`valleys`), `gaps` and `strays`. This module runs them for the loop, and shares out the chance of a false split.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from clonelink.arrays import Floats
from clonelink.expression.group import ROOT, Group, History
from clonelink.expression.medoids import by_first_appearance
from clonelink.expression.options import IterateOptions
from clonelink.expression.rules.borders import Finding, divide_at_valleys, families
from clonelink.expression.rules.gaps import cut_at_gap
from clonelink.expression.rules.strays import rejoined
from clonelink.expression.rules.view import view_of
from clonelink.expression.steps import Steps, Verdict, silhouette_steps
from clonelink.expression.values.arrays import Integers
from clonelink.expression.values.preparation import VARIABLE_FEATURES, most_variable

# Noise in the components grows with the features for each sample, so a small group uses fewer.
_FEATURES_PER_SAMPLE = 10
_FEWEST_FEATURES = 1000
_FEWEST_ON_A_SIDE = 3
_KINDS_OF_TEST = 2  # of a valley and of a gap, which share a group's part of alpha
_LARGEST_SHARE_OF_ALPHA = 0.2  # for any one test, which leaves room for populations that are not normal


@dataclass
class _Division:
    """A group's populations, with the features and the points in which they were found."""

    rows: Integers
    columns: Integers
    points: Floats
    finding: Finding


@dataclass
class SignificanceRule:
    options: IterateOptions
    _divisions: dict[bytes, _Division] = field(default_factory=dict)  # by the group's rows
    _made: dict[str, _Division] = field(default_factory=dict)  # the same, by the name of the group

    def steps(self) -> Steps:
        return replace(
            silhouette_steps(self.options),
            select_features=self._select_features,
            propose_clusterings=self._propose,
            test_heterogeneity=self._test,
        )

    def move_strays(self, history: History) -> list[str]:
        """Move stray pieces in the highest splits that have any. Returns those groups, which must be split again."""
        final = np.full(len(history.splits[0].samples), -1)
        for number, rows in enumerate(history.clusters[-1].values()):
            final[rows] = number
        changed: list[str] = []
        for split in history.splits:
            if not split.children or any(name == ROOT or split.cluster.startswith(f"{name}.") for name in changed):
                continue
            division = self._made[split.cluster]
            kept = final[division.rows] >= 0  # not set aside
            if not kept.any():
                continue
            labels, clusters = division.finding.labels.copy(), by_first_appearance(final[division.rows][kept])
            if (moved := rejoined(division.points[kept], labels[kept], clusters)) is not None:
                labels[kept] = moved
                division.finding = replace(division.finding, labels=labels)
                changed.append(split.cluster)
        return changed

    @property
    def _min_side(self) -> int:
        return max(self.options.min_cluster_size, _FEWEST_ON_A_SIDE)

    def _select_features(self, group: Group) -> Integers:
        if known := self._divisions.get(group.rows.tobytes()):
            return known.columns
        suited = int(np.clip(_FEATURES_PER_SAMPLE * group.size, _FEWEST_FEATURES, VARIABLE_FEATURES))
        return most_variable(group.values, self.options.top_features or suited)

    def _propose(self, group: Group) -> list[Integers]:
        finding = self._finding(group)
        return [finding.labels] if finding else []

    def _test(self, group: Group, scores: Floats) -> Verdict:
        finding = self._finding(group)
        return Verdict(finding.passed, finding.p_value, finding.p_limit) if finding else Verdict(False, 1.0)

    def _finding(self, group: Group) -> Finding | None:
        key = group.rows.tobytes()
        if key not in self._divisions and "finding" not in group.cache:
            group.cache["finding"] = self._search(group) if group.size >= 2 * self._min_side else None
        if key in self._divisions:
            self._made[group.name] = self._divisions[key]
            return self._divisions[key].finding
        failed: Finding | None = group.cache["finding"]
        return failed

    def _search(self, group: Group) -> Finding | None:
        view, share = view_of(group), self._share_of_alpha(group.history, group.name)
        if view.axes() == 0 or len(view.drawn) < 2 * self._min_side:
            return None

        def p_limit(part_of_group: float) -> float:
            return self.options.alpha * min(share * part_of_group / _KINDS_OF_TEST, _LARGEST_SHARE_OF_ALPHA)

        finding = divide_at_valleys(view, self._min_side, p_limit, group.settings.threads)
        if finding is None or not finding.passed:
            tried = filter(None, (finding, cut_at_gap(view, self._min_side, p_limit(1), group.settings)))
            finding = min(tried, key=lambda each: each.p_value, default=None)
        if finding and finding.passed:
            self._keep(_Division(group.rows, group.columns, view.points, finding))
        return finding

    def _keep(self, division: _Division) -> None:
        """Divide into families for now, and leave the populations of each for its own turn in the loop."""
        labels = division.finding.labels
        family_of = families(division.points, labels)
        for family in np.flatnonzero(np.bincount(family_of) > 1):
            inside = family_of[labels] == family
            finding = replace(division.finding, labels=by_first_appearance(labels[inside]))
            self._keep(_Division(division.rows[inside], division.columns, division.points[inside], finding))
        division.finding = replace(division.finding, labels=family_of[labels])
        self._divisions[division.rows.tobytes()] = division

    def _share_of_alpha(self, history: History, name: str) -> float:
        """A group's share goes to those of its children that are large enough to test, by size (Meinshausen 2008)."""
        if name == ROOT:
            return 1.0
        parent = next(split for split in history.splits if name in split.children)
        testable = sum(len(rows) for rows in parent.children.values() if len(rows) >= 2 * self._min_side)
        return self._share_of_alpha(history, parent.cluster) * len(parent.children[name]) / testable
