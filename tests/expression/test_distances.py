import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist, squareform

import clonelink
from clonelink.expression import medoids
from clonelink.expression.options import DISTANCES
from clonelink.expression.values.distances import Space
from expression import plain


def mostly_zeros(samples, features):
    random = np.random.default_rng(0)
    return random.integers(-2, 6, (samples, features)) * (random.random((samples, features)) < 0.4) * 1.0


def expected_distances(values, distance):
    values = stats.rankdata(values, axis=1) if distance == "spearman" else values
    return squareform(pdist(values, {"pearson": "correlation", "spearman": "correlation"}.get(distance, distance)))


@pytest.mark.parametrize("shape", [(530, 40), (12, 5500)], ids=["two tiles", "three passes"])
@pytest.mark.parametrize("form", [np.array, sparse.csr_array, np.float32])
@pytest.mark.parametrize("distance", DISTANCES)
def test_distances_equal_scipy(distance, form, shape):
    values = mostly_zeros(*shape)
    space, expected = Space(form(values), distance, 2), expected_distances(values, distance)
    np.testing.assert_allclose(space.matrix, expected, atol=1e-10)
    np.testing.assert_array_equal(space.matrix, space.matrix.T)
    np.testing.assert_array_equal(space.matrix, Space(form(values), distance, 1).matrix)
    np.testing.assert_allclose(space.to(np.array([1, 7])), expected[:, [1, 7]], atol=1e-10)


@pytest.mark.parametrize("distance", ["pearson", "euclidean"])
def test_a_large_offset_costs_no_precision(distance):
    values = mostly_zeros(10, 30)
    np.testing.assert_allclose(Space(values + 1e8, distance, 1).matrix, expected_distances(values, distance), atol=1e-6)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize("distance", DISTANCES)
def test_silhouettes_without_the_full_matrix(distance, form):
    values, labels = mostly_zeros(80, 40), np.arange(80) % 3
    space = Space(form(values), distance, 1)
    (widths,) = medoids.silhouettes(space, [labels], sample_above=50, seed=0)
    assert not space.has_matrix
    np.testing.assert_allclose(widths, plain.silhouettes(expected_distances(values, distance), labels), atol=1e-10)


@pytest.mark.parametrize("distance", ["pearson", "euclidean"])
def test_sampling_finds_the_clusters_and_says_so(distance, caplog):
    frame, labels = plain.masked_populations(size=350)
    with caplog.at_level("INFO", "clonelink"):
        sampled = clonelink.pam(frame, 3, distance=distance, sample_above=100)
    full = clonelink.pam(frame, 3, distance=distance)
    assert "CLARA" in caplog.text
    assert (sampled.summary()["sampled"], full.summary()["sampled"]) == (True, False)
    assert plain.same_partition(sampled.samples.cluster, labels)
    assert sampled.samples.cluster.iloc[sampled.by_k[3].medoids].tolist() == [1, 2, 3]
    np.testing.assert_allclose(sampled.samples.silhouette, full.samples.silhouette, atol=0.01)
