"""The steps of the significance rule, one at a time, each beside a slow and obvious twin where it has a fast form."""

import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.spatial.distance import cdist

import clonelink
from clonelink import _core
from clonelink.expression.major import major_clusters
from clonelink.expression.rules import neighbours, significance, valleys
from clonelink.expression.rules.borders import Finding
from clonelink.expression.rules.strays import rejoined
from clonelink.expression.values.arrays import column_moments
from expression.plain import same_partition


def test_nearest_neighbours_equal_a_sort():
    points, queries = np.random.default_rng(0).normal(size=(2, 1500, 4))
    np.testing.assert_array_equal(neighbours.nearest(points, queries, 3, 2), cdist(queries, points).argsort()[:, :3])


def modularity(weights, labels):
    expected = np.outer(weights.sum(axis=0), weights.sum(axis=0)) / weights.sum()
    return (weights - expected)[labels[:, None] == labels].sum() / weights.sum()


@pytest.mark.parametrize("seed", range(3))
def test_no_two_communities_gain_by_joining(seed):
    graph = neighbours.neighbour_graph(np.random.default_rng(seed).normal(size=(150, 3)), 1)
    labels, weights = neighbours.communities(graph), graph.toarray()
    np.testing.assert_array_equal(weights, weights.T)
    joined = [np.where(labels == first, second, labels) for first in set(labels) for second in range(first)]
    assert modularity(weights, labels) > max(0.5, *(modularity(weights, each) for each in joined))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_sparse_moments_equal_numpy(kind, index):
    values, rows = np.random.default_rng(0).poisson(0.5, (30, 20)).astype(kind), np.array([7, 2, 29])
    stored = sparse.csr_array(values)
    stored.indices = stored.indices.astype(index)
    np.testing.assert_allclose(column_moments(stored, rows), [values[rows].mean(0), values[rows].var(0)], atol=1e-6)


@pytest.mark.parametrize(
    "call",
    [
        lambda: _core.expression.smallest_in_rows(np.ones((2, 3)), 4),
        lambda: _core.expression.communities([0, 1], [1], [1.0]),
        lambda: _core.expression.communities([0, 2], [0], [1.0]),
        lambda: _core.expression.communities([0, 1], [0], [np.nan]),
        lambda: _core.expression.column_sums(np.ones(1), np.array([-1]), [0], [1], 3),
        lambda: _core.expression.column_sums(np.ones(1), np.array([0]), [0], [2], 3),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ValueError, match=r"range|positive"):
        call()


def test_positions_equal_fitting_without_each_point():
    is_second = np.arange(20) < 7
    points = np.random.default_rng(0).normal(size=(20, 5)) + is_second[:, None]

    def fit(kept):
        first, second = points[kept & ~is_second], points[kept & is_second]
        residuals = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)])
        return first.mean(axis=0), second.mean(axis=0), residuals.T @ residuals

    ridge, expected = np.trace(fit(np.full(20, True))[2]) / 20, []
    for left_out, point in enumerate(points):
        first, second, scatter = fit(np.arange(20) != left_out)
        direction = np.linalg.solve(scatter + ridge * np.eye(5), second - first)
        expected.append((point - (first + second) / 2) @ direction / ((second - first) @ direction))
    np.testing.assert_allclose(valleys.positions(points, is_second), expected, rtol=1e-6)


def test_the_evidence_of_a_cut_is_the_likelihood_ratio_of_a_rise():
    places = np.random.default_rng(0).normal(size=50) + 5 * (np.arange(50) < 20)
    evidence, cut = valleys.best_cut(places, 5)

    def rise(distances, reach):
        *inside, last = np.sort(distances)[: int(np.ceil(reach * len(distances)))]
        shares = np.array(inside) / last

        def loss(slope):
            return -np.sum(slope * shares + np.log(slope / np.expm1(slope)))

        return -optimize.minimize_scalar(loss, bounds=(1e-6, 100)).fun

    sides = (cut - places[places < cut], places[places > cut] - cut)
    assert (places > cut).sum() == 20
    assert evidence == pytest.approx(min(max(rise(side, r) for r in (0.5, 0.7, 0.85, 1)) for side in sides), rel=1e-3)


@pytest.mark.parametrize("samples", [16, 60, 600])
def test_p_values_hold_for_an_even_gradient(samples):
    lines = np.random.default_rng(0).uniform(size=(600, samples))
    found = np.array([valleys.p_value(valleys.best_cut(line, 5)[0], samples, 5) for line in lines])
    assert 0.01 < np.mean(found <= 0.05) <= 0.07
    assert np.mean(found <= 0.01) <= 0.02


def test_close_populations_in_a_row_all_part():
    random, labels = np.random.default_rng(0), np.repeat(np.arange(5), 70)
    values = random.normal(size=(100, 350)) + np.outer(np.linalg.qr(random.normal(size=(100, 1)))[0], 6 * labels)
    found = clonelink.iterate(values).samples.cluster
    assert found.nunique() == 5
    assert (found == found.groupby(labels).transform(lambda names: names.mode()[0])).mean() > 0.98


def three_populations():
    """A first split that runs through the middle population, and the truth."""
    random, labels = np.random.default_rng(0), np.repeat([0, 1, 2], 60)
    values = random.normal(size=(180, 80)) + random.normal(0, 2, (3, 80))[labels]
    return values, np.where(labels == 1, np.arange(180) % 3 == 0, labels == 2).astype(int), labels


def test_a_piece_on_the_wrong_side_is_moved_and_a_distinct_one_is_not():
    values, sides, labels = three_populations()
    pieces = np.unique(2 * labels + sides, return_inverse=True)[1]
    np.testing.assert_array_equal(rejoined(values, sides, pieces), labels == 2)
    assert rejoined(values + 3 * (pieces == 2)[:, None], sides, pieces) is None


def test_the_tree_is_grown_again_after_a_cut_through_a_population(monkeypatch):
    values, sides, labels = three_populations()
    divide = significance.divide_at_valleys

    def wrongly_at_the_root(view, *others):
        return Finding(sides, 1e-9, 0.01) if len(view.drawn) == 180 else divide(view, *others)

    monkeypatch.setattr(significance, "divide_at_valleys", wrongly_at_the_root)
    result = clonelink.iterate(values, samples_in="rows")
    assert same_partition(result.samples.cluster, labels)
    assert result.table("splits").set_index("cluster").samples.to_dict() == {
        "all": 180,
        "C1": 120,
        "C2": 60,
        "C1.1": 60,
        "C1.2": 60,
    }


def test_a_large_group_is_judged_on_a_draw_that_does_not_depend_on_the_order():
    values, _, labels = three_populations()
    order = np.random.default_rng(1).permutation(180)
    for rows in (np.arange(180), order):
        result = clonelink.iterate(sparse.csr_array(values[rows]), samples_in="rows", sample_above=70)
        assert same_partition(result.samples.cluster, labels[rows])
        assert result.summary()["sampled"]


def majors(shifts):
    """Clusters of 30 samples, each shifted by the sum of some (genes, size) pairs."""
    means = np.zeros((len(shifts), 3000))
    for mean, pairs in zip(means, shifts, strict=True):
        for genes, size in pairs:
            mean[genes] += size
    values = np.repeat(means, 30, axis=0) + np.random.default_rng(0).normal(0, 0.3, (30 * len(means), 3000))
    return major_clusters(values, np.split(np.arange(len(values)), len(means)), True).tolist()


TYPES = [[(slice(start, start + 300), 2.0)] for start in (0, 300, 600)]


def test_batches_of_a_type_are_one_major_cluster():
    assert majors([*TYPES, [*TYPES[2], (slice(1000, 2000), 0.9)]]) == [1, 2, 0, 0]


def test_as_large_a_difference_in_a_few_markers_stays_apart():
    assert majors([*TYPES, [*TYPES[2], (slice(1000, 1010), 2.8)]]) == [0, 1, 2, 3]


def test_a_slight_difference_is_joined_even_in_markers():
    assert majors([*TYPES, [*TYPES[2], (slice(1000, 1010), 1.2)]]) == [1, 2, 0, 0]


def test_even_steps_are_all_major():
    assert majors([[(slice(0, 1000), step)] for step in range(4)]) == [0, 1, 2, 3]
