"""Every kernel variant against its plain twin."""

import contextlib
import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

import clonelink
from clonelink import _core
from clonelink.clones import pair_progress
from clonelink.clones.costs import load_costs
from clones import plain_distances as plain
from tables import JUNCTION, mutated, partition, repertoire

AMBIGUOUS = "ACGT" * 4 + "NRYWB-."


def check_against_twin(junctions, threshold, **options):
    distances = plain.matrix(junctions, **options)
    frame = repertoire(junctions)
    found = clonelink.nearest_distances(frame, max_ambiguous=999, **options).dist_nearest
    np.testing.assert_allclose(found, plain.nearest(distances), rtol=0, atol=0.51e-4)
    clones = clonelink.assign_clones(frame, max_ambiguous=999, threshold=threshold, **options).clone_id
    assert partition(clones) == partition(connected_components(distances <= threshold + 1e-12)[1])
    np.testing.assert_allclose(squareform(clonelink.distance_matrix(junctions, **options)), distances, atol=1e-12)


@pytest.mark.parametrize("letters", ["ACGT", AMBIGUOUS])
def test_hamming_at_word_boundaries(simd, letters):
    random = np.random.default_rng(1)
    for length in (1, 7, 31, 32, 33, 63, 64, 65, 96, 97, 127, 128, 129, 300):
        check_against_twin(plain.family(random, 19 + length % 17, length, letters), 0.07)


@pytest.mark.parametrize("distance", ["aa", "hh_s1f", "m1n_compat", "hh_s5f", "mk_rs5nf"])
def test_other_distances(simd, distance):
    random = np.random.default_rng(2)
    settings = [
        ("length", 0.09, "avg"),
        ("none", 3.3, "min"),
        ("mutations", 0.9, "avg"),
        ("length", 0.05, "min"),
        ("none", 20, "avg"),
    ]
    for (normalize, threshold, symmetry), length in zip(settings, (47, 66, 16, 99, 250), strict=True):
        for letters in ("ACGT", AMBIGUOUS):
            junctions = plain.family(random, 20, length, letters)
            check_against_twin(junctions, threshold, distance=distance, normalize=normalize, symmetry=symmetry)


@pytest.mark.parametrize("threads", [1, 3])
def test_class_of_several_tiles(simd, threads):
    random = np.random.default_rng(3)
    junctions = plain.family(random, 4500, 36, roots=600, rate=0.15)
    signs = 2 * (np.array([list(junction) for junction in junctions])[..., None] == list("ACGT")).reshape(4500, -1)
    mismatches = 36 - signs.astype(np.float32) @ signs.T.astype(np.float32) / 4
    frame = repertoire(junctions, sample_id=random.choice(["a", "b"], 4500))
    found = clonelink.nearest_distances(frame, cross="sample_id", normalize="none", threads=threads)
    np.testing.assert_array_equal(found.dist_nearest, plain.nearest(mismatches))
    np.testing.assert_array_equal(
        found.cross_dist_nearest, plain.nearest_across(mismatches, junctions, frame.sample_id == "a")
    )
    clones = clonelink.assign_clones(frame, threshold=4 / 36, threads=threads).clone_id
    assert partition(clones) == partition(connected_components(mismatches <= 4)[1])


@pytest.mark.parametrize("costs", [None, load_costs("hh_s1f")])
def test_leading_items_see_their_whole_class(costs):
    column = pa.array(plain.family(np.random.default_rng(9), 7000, 30, roots=7000))
    rows = np.arange(7000, dtype=np.int32)
    junctions = _core.clones.Junctions(column, rows, rows * 0, rows % 5, _core.clones.Reading("bases", 0), 2)
    metric, leading = _core.clones.Metric(costs, False, "length"), slice(_core.clones.LEADING_ITEMS)
    np.testing.assert_array_equal(
        junctions.nearest_of_leading(metric, 2)[leading], junctions.nearest(metric, True, 2)[leading]
    )


def test_weighted_nearest_over_several_tiles(simd):
    junctions = plain.family(np.random.default_rng(4), 2600, 24, roots=2000)
    distances = squareform(clonelink.distance_matrix(junctions, distance="hh_s5f"))
    side = np.arange(len(junctions)) % 2
    found = clonelink.nearest_distances(repertoire(junctions, side=side), cross="side", distance="hh_s5f", threads=2)
    np.testing.assert_array_equal(found.dist_nearest, plain.nearest(distances).round(4))
    np.testing.assert_array_equal(found.cross_dist_nearest, plain.nearest_across(distances, junctions, side).round(4))


@pytest.mark.parametrize(("mismatches", "length"), [(3, 30), (7, 100), (9, 60), (29, 100), (57, 100)])
def test_cut_is_exact(mismatches, length):
    root = (JUNCTION * 4)[:length]
    frame = repertoire([root, mutated(root, *range(mismatches))])
    threshold = mismatches / length
    for linkage in ("single", "complete"):
        assert clonelink.assign_clones(frame, threshold=threshold, linkage=linkage).clone_id.tolist() == [1, 1]
        below = np.nextafter(threshold, 0)
        assert clonelink.assign_clones(frame, threshold=below, linkage=linkage).clone_id.tolist() == [1, 2]


@pytest.mark.parametrize("normalize", ["none", "length"])
@pytest.mark.parametrize("linkage", ["single", "average", "complete"])
def test_ties_follow_the_stated_rule(linkage, normalize):
    random = np.random.default_rng(5)
    for _ in range(25):
        junctions = plain.family(random, 22, 30, roots=1, rate=0.06)
        expected = plain.cluster(junctions, plain.matrix(junctions, normalize="none"), linkage, 3)
        threshold = 3 if normalize == "none" else 0.1
        found = clonelink.assign_clones(
            repertoire(junctions), threshold=threshold, normalize=normalize, linkage=linkage
        )
        assert partition(found.clone_id) == partition(expected)


@pytest.mark.parametrize("linkage", ["single", "average", "complete"])
def test_linkage_equals_scipy_without_ties(linkage, tmp_path):
    random = np.random.default_rng(6)
    table = tmp_path / "costs.tsv"
    words = ["".join("ACGT"[digit] for digit in digits) for digits in np.ndindex((4,) * 5)]
    table.write_text(
        "from\tA\tC\tG\tT\n" + "".join("\t".join([w, *map(str, random.uniform(0.5, 1.5, 4))]) + "\n" for w in words)
    )
    junctions = list(dict.fromkeys(plain.family(random, 70, 45, rate=0.2)))
    distances = squareform(plain.matrix(junctions, distance=str(table)))
    assert len(set(distances)) == len(distances)
    tree = hierarchy.linkage(distances, linkage)
    np.testing.assert_allclose(clonelink.dendrogram(junctions, distance=table, linkage=linkage), tree)
    for threshold in (0.12, 0.2, 0.35):
        found = clonelink.assign_clones(repertoire(junctions), distance=table, linkage=linkage, threshold=threshold)
        assert partition(found.clone_id) == partition(hierarchy.fcluster(tree, threshold, "distance"))


def test_dendrogram_keeps_copies_as_leaves():
    junctions = [JUNCTION, mutated(JUNCTION, 1, 2), JUNCTION, mutated(JUNCTION, 1, 2, 5, 6, 7)]
    tree = clonelink.dendrogram(repertoire(junctions), normalize="none", linkage="average")
    assert tree.tolist() == [[0, 2, 0, 2], [1, 4, 2, 3], [3, 5, 4, 4]]
    codes = [list(map(ord, junction)) for junction in junctions]
    np.testing.assert_allclose(clonelink.distance_matrix(junctions), pdist(codes, "hamming"))
    with pytest.raises(clonelink.DataError, match="one length, not 3 to 30"):
        clonelink.distance_matrix([JUNCTION, "TGT"])


@pytest.mark.parametrize(
    "options", [{}, {"linkage": "average"}, {"linkage": "complete", "distance": "hh_s5f"}, {"distance": "aa"}]
)
def test_row_order_and_threads_change_nothing(options):
    frame = clonelink.simulate(rows=6000, subjects=2, seed=7)
    first = clonelink.assign_clones(frame, threads=1, **options)
    again = clonelink.assign_clones(frame.sample(frac=1, random_state=0), threads=4, **options)
    assert again.attrs["clonelink"]["threshold"] == first.attrs["clonelink"]["threshold"]
    assert partition(again.sort_index().clone_id) == partition(first.clone_id)
    assert 2 < first.clone_id.value_counts().max() < 3000


@pytest.mark.parametrize("options", [{}, {"max_ambiguous": 3}, {"distance": "hh_s5f"}])
def test_the_printed_threshold_gives_the_same_clones(options):
    frame = clonelink.simulate(rows=6000, seed=8, narrow=True)
    frame = pd.concat([frame, frame[:300].assign(junction=frame.junction[:300].str.slice_replace(9, 10, "N"))])
    automatic = clonelink.assign_clones(frame, method="hierarchical", **options)
    threshold = automatic.attrs["clonelink"]["threshold"]
    assert clonelink.assign_clones(frame, threshold=threshold, **options).clone_id.equals(automatic.clone_id)


def test_component_too_large_for_memory_is_named(monkeypatch):
    monkeypatch.setattr("clonelink.clones.hierarchical.memory_bytes", lambda: 2000)
    frame = repertoire([mutated(JUNCTION, place) for place in range(30)])
    with pytest.raises(clonelink.DataError, match="30 linked junctions of IGHV1-2 IGHJ4, length 30"):
        clonelink.assign_clones(frame, threshold=0.1, linkage="complete")
    assert set(clonelink.assign_clones(frame, threshold=0.1, linkage="average").clone_id) == {1}  # needs no matrix


def test_a_long_pass_gets_a_bar_for_the_pairs_that_are_left(monkeypatch):
    junctions, bars, complete = SimpleNamespace(pairs_planned=100, pairs_done=10), [], threading.Event()

    @contextlib.contextmanager
    def bar(description, total, unit):
        bars.append([total])

        def advance(pairs):
            bars[-1].append(pairs)
            junctions.pairs_done = min(junctions.pairs_done + 60, 100)

        yield advance
        complete.set()

    monkeypatch.setattr(pair_progress, "progress", bar)
    monkeypatch.setattr(pair_progress, "shows_progress", lambda: True)
    monkeypatch.setattr(pair_progress, "_SECONDS_BETWEEN_LOOKS", 0.001)
    with pair_progress.pair_progress(junctions):
        assert complete.wait(30)
    assert bars == [[90, 0, 60, 30]]
