"""Step 1 of the significance rule: a group's samples as points in its own leading principal components.

A large group is judged on a draw of its samples. The draw, and the order in which the later steps see the samples, are
set by the samples' values and not by their places in the file.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from clonelink.arrays import Floats, Mask
from clonelink.expression.group import Group
from clonelink.expression.values.arrays import Integers, centred_copy, content_order
from clonelink.expression.values.components import Components, principal_components
from clonelink.expression.values.preparation import FEWEST_GENES

_MOST_AXES = 30  # as is usual for a neighbour graph of single cells
_SAMPLES_PER_AXIS = 5  # with fewer, some direction through pure noise always shows a gap
_FEWEST_ZEROS = 3  # no side of a cut is smaller


@dataclass(frozen=True)
class View:
    drawn: Integers  # the group's samples that are judged
    components: Components  # of those, with one more than is used, which stands for the noise
    scores: Floats  # all of the group's samples, by components
    may_drop_out: Mask  # the features that have zeros

    def axes(self, most: int = _MOST_AXES) -> int:
        """How many components to use."""
        return min(most, _axes_for(len(self.drawn)), len(self.components.variances))

    def signal(self, axes: int) -> Floats:
        """For each of the first components, the share of its variance that lies above that of the next unused one."""
        variances = self.components.variances
        noise = variances[axes] if len(variances) > axes else 0
        return np.maximum(1 - noise / variances[:axes], 1e-12)

    @cached_property
    def points(self) -> Floats:
        """Every sample's place for the neighbour graph, with the components that are near the noise faded out."""
        return np.asarray(self.scores[:, : self.axes()] * np.sqrt(self.signal(self.axes())))

    def difference(self, first: Integers | Mask, second: Integers | Mask) -> Floats:
        """For each feature, the squared difference between two sets of drawn samples, as the components show it."""
        scores = self.scores[self.drawn]
        return np.asarray((self.components.loadings @ (scores[first].mean(axis=0) - scores[second].mean(axis=0))) ** 2)

    def is_dropout(self, difference: Floats, features: int) -> bool:
        """Whether so few features that have zeros make most of a difference.

        A gene that is zero at random in some cells leaves a gap in one population.
        """
        return bool(np.sort(difference[self.may_drop_out])[-features:].sum() > difference.sum() / 2)


def view_of(group: Group) -> View:
    settings = group.settings
    order = content_order(group.values, settings.seed)
    drawn = order[np.linspace(0, group.size - 1, min(group.size, settings.sample_above)).round().astype(int)]
    values = group.values[drawn]
    zeros = len(drawn) - np.asarray((values != 0).sum(axis=0))
    may_drop_out = (zeros >= _FEWEST_ZEROS) & (len(zeros) >= FEWEST_GENES)
    by_correlation = settings.distance in ("pearson", "spearman")
    components = principal_components(
        centred_copy(values), _axes_for(len(drawn)) + 1, by_correlation, settings.seed, settings.threads
    )
    scores = np.empty((group.size, len(components.variances)))
    if len(drawn) < group.size:
        scores[:] = components.project(group.values, settings.threads)
        scores -= scores[drawn].mean(axis=0)
    scores[drawn] = components.scores
    return View(drawn, components, scores, may_drop_out)


def _axes_for(samples: int) -> int:
    return min(_MOST_AXES, max(samples // _SAMPLES_PER_AXIS, 1))
