import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from clonelink import iterate
from clonelink.expression.agreement import adjusted_rand
from clonelink.expression.values.components import principal_components
from expression.plain import masked_populations, same_partition


def one_population(random, scores):
    return random.normal(size=(60, 40)) + random.normal(0, 0.7, (60, len(scores))) @ scores


def as_counts(random, values):
    return random.poisson(np.exp(0.4 * values + random.normal(1, 1, (60, 1)) + random.normal(0, 0.4, 40)))


POPULATIONS = {
    "independent": lambda r: r.normal(size=(60, 40)),
    "correlated": lambda r: one_population(r, r.normal(size=(3, 40))),
    "one strong factor": lambda r: one_population(r, r.normal(0, 5, (1, 40))),
    "skewed": lambda r: one_population(r, r.exponential(size=(3, 40))),
    "heavy tails": lambda r: one_population(r, r.standard_t(3, (3, 40))),
    "even gradient": lambda r: one_population(r, r.uniform(-2, 2, (1, 40))),
    "dropouts": lambda r: np.log1p(r.poisson(r.lognormal(0, 2, (60, 1)), (60, 40)) * (r.random((60, 40)) > 0.3)),
    "counts": lambda r: as_counts(r, one_population(r, r.normal(size=(3, 40)))),
}


@pytest.mark.parametrize("kind", POPULATIONS)
def test_one_population_is_split_at_most_one_time_in_twenty(kind):
    results = (iterate(POPULATIONS[kind](np.random.default_rng(seed)), threads=1) for seed in range(100))
    assert sum(result.summary()["clusters"] > 1 for result in results) <= 5


def test_the_error_rate_holds_over_the_tree():
    exact = 0
    labels = np.repeat(np.arange(6), 15)
    for seed in range(20):
        random = np.random.default_rng(seed)
        values = random.normal(0, 2, (60, 6))[:, labels] + random.normal(size=(60, 90))
        values += random.normal(0, 0.5, (60, 2)) @ random.normal(size=(2, 90))
        exact += same_partition(iterate(values, threads=1).samples.cluster, labels)
    assert exact >= 19


def test_masked_populations_whatever_the_threads_order_or_storage():
    frame, labels = masked_populations()
    result = iterate(frame, threads=1)
    assert same_partition(result.samples.cluster, labels)
    assert list(result.samples) == ["iteration_1", "iteration_2", "cluster", "major_cluster", "note"]
    assert (result.table("splits").query("outcome == 'split'").p_value < 1e-4).all()
    pd.testing.assert_frame_equal(iterate(frame, threads=3).table("splits"), result.table("splits"), check_exact=True)
    assert same_partition(iterate(frame.iloc[:, ::-1]).samples.cluster[::-1], labels)
    assert same_partition(iterate(sparse.csr_array(frame)).samples.cluster, labels)


def test_a_wide_gradient_does_not_hide_a_narrow_gap():
    random, labels = np.random.default_rng(0), np.arange(80) < 30
    values = random.normal(size=(200, 80)) + np.outer(random.normal(0, 0.7, 200), labels)
    values += np.outer(random.normal(0, 3, 200), random.normal(size=80))
    assert same_partition(iterate(values).samples.cluster, labels)


def test_counts_are_not_split_by_depth():
    random, labels = np.random.default_rng(0), np.arange(120) < 15
    means = np.exp(random.normal(2, 1, (200, 1)) + np.outer(random.normal(0, 0.6, 200), labels))
    result = iterate(random.poisson(means * random.lognormal(0, 0.7, 120)))
    assert result.options["transform"] == "log"
    assert same_partition(result.samples.cluster, labels)


@pytest.mark.parametrize("distance", ["pearson", "euclidean"])
def test_identical_samples(distance):
    values = np.repeat([[1.0, 4.0], [2.0, 2.0], [4.5, 1.0]], 12, axis=1)
    assert iterate(values, distance=distance).samples.cluster.tolist() == ["C1"] * 12 + ["C2"] * 12


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_components_equal_the_svd(form):
    random = np.random.default_rng(0)
    values = random.normal(size=(90, 3)) * [5, 3, 2] @ random.normal(size=(3, 70)) + random.normal(size=(90, 70))
    values = values / values.std(axis=0) + 5
    found = principal_components(form(values), 3, False, 0, 1)
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0))
    np.testing.assert_allclose(np.abs(found.scores.T @ left[:, :3]) / singular[:3], np.eye(3), atol=1e-6)
    np.testing.assert_allclose(found.variances, singular[:3] ** 2 / 89)


def test_real_data_agree_with_their_labels(reference_data):
    indices = []
    for name in ("bcell100", "all128", "tissue189", "pbmc700"):
        matrix = pd.read_csv(reference_data / "expression" / f"{name}.tsv.gz", sep="\t", index_col=0)
        labels = pd.read_csv(reference_data / "expression" / f"{name}.labels.tsv", sep="\t").fine
        indices.append(adjusted_rand(iterate(matrix).samples.cluster.tolist(), labels.tolist()))
    assert np.mean(indices) >= 0.58


def published(reference_data, name):
    folder = reference_data / "expression" / "as-published"
    (path,) = (path for path in folder.glob(f"{name}.*") if "labels" not in path.name)
    return path, pd.read_csv(folder / f"{name}.labels.tsv", sep="\t").label


def test_major_clusters_of_data_as_published(reference_data):
    leiden = {"baron": 0.49, "bladder": 0.60, "golub": 0.25, "pollen": 0.84, "rnamix": 0.85}
    indices = {}
    for name in leiden:
        path, labels = published(reference_data, name)
        indices[name] = adjusted_rand(iterate(path).samples.major_cluster.tolist(), labels.tolist())
    assert np.mean(list(indices.values())) >= 0.75
    assert all(indices[name] >= leiden[name] - 0.1 for name in leiden)


def test_real_single_populations_stay_whole(reference_data):
    path, labels = published(reference_data, "rnamix")
    matrix = pd.read_csv(path, sep="\t", index_col=0)
    mixtures = (matrix.loc[:, (labels == label).to_numpy()] for label in labels.unique())
    assert sum(iterate(mixture).summary()["clusters"] > 1 for mixture in mixtures) <= 1
