"""The six replaceable steps of iterative clustering: their types, the vignette's own, and a caller's replacements."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from clonelink.arrays import Floats
from clonelink.errors import OptionError
from clonelink.expression.group import Group
from clonelink.expression.options import IterateOptions
from clonelink.expression.values.arrays import Integers
from clonelink.expression.values.preparation import most_variable


@dataclass(frozen=True)
class Verdict:
    """An answer of `test_heterogeneity` that comes with a p-value."""

    passed: ArrayLike
    p_value: float
    p_limit: float | None = None  # what it had to reach


SelectFeatures: TypeAlias = Callable[[Group], ArrayLike]  # names, positions or a mask
ProposeClusterings: TypeAlias = Callable[[Group], Sequence[ArrayLike]]  # labels for each; -1 is noise
ScoreClusterings: TypeAlias = Callable[[Group, Sequence[Integers]], ArrayLike]  # higher is better
TestHeterogeneity: TypeAlias = Callable[[Group, Floats], ArrayLike | Verdict]  # one answer, or one for each score
ScoreObservations: TypeAlias = Callable[[Group, Integers], ArrayLike]
FlagOutliers: TypeAlias = Callable[[Group, Floats], ArrayLike]


@dataclass(frozen=True)
class Steps:
    select_features: SelectFeatures
    propose_clusterings: ProposeClusterings
    score_clusterings: ScoreClusterings
    test_heterogeneity: TestHeterogeneity
    score_observations: ScoreObservations
    flag_outliers: FlagOutliers


def silhouette_steps(options: IterateOptions) -> Steps:
    """The rule of the iterClust vignette: PAM for each k, and a split if the best mean silhouette is above a bar."""
    top = options.top_features
    return Steps(
        select_features=lambda group: most_variable(group.values, top) if top else group.columns,
        propose_clusterings=lambda group: group.pam(group.ks(options.max_k)),
        score_clusterings=lambda group, clusterings: group.silhouettes(clusterings).mean(axis=1),
        test_heterogeneity=lambda group, scores: scores > options.min_silhouette,
        score_observations=lambda group, labels: group.silhouettes([labels])[0],
        flag_outliers=lambda group, scores: scores < options.outlier_cutoff,
    )


def replaced_steps(keywords: Mapping[str, Any], max_k: int) -> dict[str, Any]:
    """The steps that a library call gave in place of the rule's, by name."""
    steps = {step.name: keywords[step.name] for step in fields(Steps) if keywords.get(step.name) is not None}
    if wrong := [name for name, step in steps.items() if not callable(step)]:
        raise OptionError(f"{wrong[0]} must be a function")
    if (clusterer := keywords.get("clusterer")) is not None:
        if "propose_clusterings" in steps:
            raise OptionError("give clusterer or propose_clusterings, not both")
        if not (hasattr(clusterer, "fit_predict") and hasattr(clusterer, "get_params")) or isinstance(clusterer, type):
            raise OptionError(f"clusterer must be a scikit-learn estimator with fit_predict, not {clusterer!r}")
        steps["propose_clusterings"] = partial(_fit_clusterer, clusterer, max_k)
    return steps


def _fit_clusterer(clusterer: Any, max_k: int, group: Group) -> list[ArrayLike]:
    """Proposals by a scikit-learn clusterer. One that takes a number of clusters is run for each k up to `max_k`."""
    from sklearn.base import clone  # noqa: PLC0415 (an optional extra)

    given = clusterer.get_params(deep=False)
    seeded = {"random_state": group.settings.seed % 2**32} if given.get("random_state", 0) is None else {}
    counted = next((name for name in ("n_clusters", "n_components") if isinstance(given.get(name), int)), None)
    variants = [{counted: k} for k in group.ks(max_k)] if counted else [{}]

    def data() -> Any:
        if given.get("metric") == "precomputed":
            return group.distances.copy()
        return 1 - group.distances / group.distances.max() if given.get("affinity") == "precomputed" else group.values

    return [np.asarray(clone(clusterer).set_params(**seeded, **variant).fit_predict(data())) for variant in variants]
