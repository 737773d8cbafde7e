"""The rule of the iterClust vignette: PAM for each k, and a split if the best mean silhouette is above a bar."""

from clonelink.expression.options import IterateOptions
from clonelink.expression.steps import Steps
from clonelink.expression.values.preparation import most_variable


def silhouette_steps(options: IterateOptions) -> Steps:
    top = options.top_features
    return Steps(
        select_features=lambda group: most_variable(group.values, top) if top else group.columns,
        propose_clusterings=lambda group: group.pam(group.ks(options.max_k)),
        score_clusterings=lambda group, clusterings: group.silhouettes(clusterings).mean(axis=1),
        test_heterogeneity=lambda group, scores: scores > options.min_silhouette,
        score_observations=lambda group, labels: group.silhouettes([labels])[0],
        flag_outliers=lambda group, scores: scores < options.outlier_cutoff,
    )
