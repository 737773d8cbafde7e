"""The likelihood method's own parts, each on numbers small enough to follow."""

import numpy as np
import pytest
from scipy import stats

import clonelink
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.items import Shape
from clonelink.clones.likelihood.merge import Doubts, Links, attach, cut_for
from clonelink.clones.likelihood.method import Likelihood
from clonelink.clones.likelihood.observed import observe
from clonelink.clones.likelihood.terms.clumps import clump_table
from clonelink.clones.likelihood.terms.kinship import Kinship, mixture_weights
from clonelink.clones.likelihood.terms.lookalikes import lookalike_table
from clonelink.clones.likelihood.terms.sizes import SizePrior
from clonelink.clones.settings import Settings
from clonelink.clones.space import JunctionSpace
from clonelink.germline.options import GermlineOptions
from clonelink.repertoire.inputs import Inputs
from tables import partition

PRIOR = SizePrior.fit(np.repeat(np.arange(200, dtype=np.int32), [1] * 150 + [2] * 30 + [3] * 10 + [6] * 10))


def links(*triples):
    items, others, odds = zip(*triples, strict=True)
    return Links(np.array(items, np.int32), np.array(others, np.int32), np.array(odds, float))


def doubts(groups, *triples, hashes=None):
    return Doubts(np.array(groups, np.int32), links(*triples), PRIOR, np.array(hashes or range(len(groups)), np.uint64))


def space_of(frame):
    settings = Settings.from_keywords({})
    chains = Inputs.of(frame).read(settings.chains, settings.method.needs(settings.chains))
    return JunctionSpace(chains, settings.method.distances, 1)


def sample_of(frame):
    return observe(space_of(frame), GermlineOptions(), use_light_chains=True)


def model_of(frame):
    return Likelihood().fit(space_of(frame)).common


TWO_CLONES_AND_ONE = [0] * 6 + [6] * 6 + [12]


@pytest.mark.parametrize("odds", [8, 7.9, 8.1])
def test_a_sequence_between_two_clones_joins_one_even_in_a_tie(odds):
    merged = doubts(TWO_CLONES_AND_ONE, (12, 0, 8), (12, 6, odds)).merge(1.5)
    assert partition(merged.clones) == [1] * 6 + [2] * 6 + [2 if odds > 8 else 1]
    assert len(merged.odds) == 1


def test_a_tie_is_settled_by_content_and_not_by_place():
    merged = doubts(TWO_CLONES_AND_ONE, (12, 0, 8), (12, 6, 8), hashes=list(range(12, -1, -1))).merge(1.5)
    assert partition(merged.clones)[-1] == 2


def test_weak_links_to_one_clone_add_up():
    assert partition(doubts([0, 0, 0, 0, 4], (4, 0, 1)).merge(1.5).clones)[-1] == 2
    assert partition(doubts([0, 0, 0, 0, 4], *((4, item, 1) for item in range(4))).merge(1.5).clones)[-1] == 1


def test_a_low_error_rate_drops_the_weakest_merges_first():
    graph = doubts(range(6), (0, 1, 2), (2, 3, 30), (4, 5, 900))
    assert [partition(graph.merge(cut_for([graph], rate)).clones) for rate in (0.5, 0.02)] == [
        [1, 1, 2, 2, 3, 3],
        [1, 2, 3, 3, 4, 4],
    ]
    assert graph.merge(1.5).expected_chance_links == pytest.approx(1 / 3 + 1 / 31 + 1 / 901)


def test_followers_join_one_group_and_prefer_clear_ones():
    followers = np.array([False, False, True, True, True])
    offers = links((2, 0, 50), (1, 2, 40), (2, 3, 1e9), (3, 1, 2), (4, 3, 9), (4, 0, 1))
    merged = attach(np.arange(5, dtype=np.int32), offers, followers, 1.5, np.arange(5, dtype=np.uint64))
    assert partition(merged.clones) == [1, 2, 1, 2, 2]


def test_the_prior_follows_the_share_of_pairs():
    sizes = np.random.default_rng(0).zipf(3, 20_000)
    prior = SizePrior.fit(np.repeat(np.arange(len(sizes), dtype=np.int32), sizes))
    assert prior.pair_odds == pytest.approx(2 * (sizes == 2).mean() / (sizes == 1).mean() ** 2, rel=0.02)
    assert SizePrior.fit(np.arange(20_000, dtype=np.int32)).pair_odds == constants.PAIR_ODDS[0]
    assert 1 >= prior.discount(np.ones(1), np.ones(1))[0] > 10 * prior.discount(np.full(1, 10.0), np.full(1, 10.0))[0]


def test_relatives_mismatches_are_a_negative_binomial():
    table = Kinship(rate=1.5, dispersion=0.2).table(
        np.array([33, 66]), constants.ALPHABETS["bases"], with_alignments=True
    )
    assert table[:, [0, 10, -1]].sum(axis=2) == pytest.approx(1, abs=1e-3)
    mean, shape = 1.5 * 11 * 66 / 330, 1 / (1 / 12 + 0.2)
    expected = 0.98 * stats.nbinom.pmf(range(64), shape, shape / (shape + mean)) + 0.02 * table[1, -1]
    assert table[1, 10] == pytest.approx(expected, rel=1e-4, abs=1e-12)


def test_mixture_weights_are_those_of_plain_rounds():
    likelihoods, usual = np.random.default_rng(1).random((40, 3)), np.array([0.5, 0.3, 0.2])
    weights = start = np.array([0.1, 0.1, 0.8])
    for _ in range(constants.MIXTURE_ROUNDS):
        members = sum(pair * weights / (pair @ weights) for pair in likelihoods)
        weights = (members + 5 * usual) / (40 + 5)
    assert mixture_weights(likelihoods, usual, 5, start) == pytest.approx(weights, rel=1e-12)


def test_mixture_weights_are_recovered():
    values = np.random.default_rng(0).normal(np.repeat([0, 5], [3000, 1000]))
    found = mixture_weights(stats.norm.pdf(values[:, None], [0, 5]), np.full(2, 0.5), 10)
    assert found == pytest.approx([0.75, 0.25], abs=0.01)


def test_lookalikes_spread_their_share_over_the_reach():
    never_mutated = np.zeros((1, 1, 64), np.float32)
    never_mutated[..., 0] = 1
    assert lookalike_table(0.5, never_mutated, np.array([45]))[0, 0] == pytest.approx([0.05] * 10 + [0] * 54)


def test_scattered_mismatches_speak_for_kinship_and_clumped_ones_against():
    ratios = clump_table(Shape("bases", has_d=True, trimmed=False), np.array([51]))[0, 8, :8]
    assert (np.diff(ratios) < 0).all() and ratios[0] > 3 and ratios[-1] < 1 / 3


def test_the_null_matches_true_strangers():
    sample = sample_of(clonelink.simulate(30_000, seed=1, naive_share=1, narrow=True))
    items, counted = sample.heavy, sample.first_leaders
    chances = ChainModel.of_strangers(items, counted, items.hashes[counted])[1].chances
    everyone = np.arange(items.count, dtype=np.int32)
    pairs = items.count_pairs(everyone, items.classes, items.pools)[..., 0]
    expected = pairs.sum(axis=1, keepdims=True) * chances
    for share in (0.1, 0.01, 0.001):
        tail = chances.cumsum(axis=1) <= share
        assert 0.7 < pairs[tail].sum() / expected[tail].sum() < 1.5


def test_rates_across_classes_are_learnt():
    design = {"rows": 10_000, "seed": 2, "naive_share": 0, "clone_exponent": 2.2}
    clean, flawed = (
        model_of(clonelink.simulate(**design, **flaws)).cross_rates
        for flaws in ({}, {"miscalls": 0.02, "junction_indels": 0.002})
    )
    assert max(clean.j_call, clean.v_call, clean.gap) < 0.003 and not clean.v_calls
    assert min(flawed.j_call, flawed.v_call, flawed.gap) > 0.015
    assert flawed.v_calls["IGHV4-34", "IGHV4-59"] > 3 * flawed.v_call / constants.LIKELY_OTHER_GENES["V"]


def test_alleles_of_rare_genes_become_part_of_the_null():
    design = {"rows": 3000, "subjects": 20, "seed": 3, "naive_share": 1}
    assert model_of(clonelink.simulate(**design, own_alleles=1)).heavy.stranger_weights[0] < 0.5
    assert model_of(clonelink.simulate(**design | {"naive_share": 0})).heavy.stranger_weights[0] > 0.98
