"""The likelihood kernels against slow, obvious twins."""

import contextlib
import functools
import itertools
import math
import random
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest

from clonelink import _core
from clonelink.germline.reference import load_germlines
from tables import partition

kernels = _core.likelihood
V_SITES, LOADS, FRACTIONS = 320, 12, np.linspace(0, 0.9, 8)


def scatter(choose, text, count, letters="ACGT"):
    text = list(text)
    for _ in range(count):
        text[choose.randrange(len(text))] = choose.choice(letters)
    return "".join(text)


def family(seed, count, length=30):
    """Rows of (sequence, germline, junction): relatives and strangers, with gaps, indels, N and missing ends."""
    choose = random.Random(seed)
    v, j = (scatter(choose, "A" * size, 5 * size) for size in (330, 40))
    ancestors, rows = [(v, "TGT" + "A" * (length - 3), j)], []
    for _ in range(count):
        parent = choose.choice([ancestors[0], choose.choice(ancestors)])
        own_v, junction, own_j = (
            scatter(choose, text, choose.randrange(most)) for text, most in zip(parent, (9, 7, 2), strict=True)
        )
        ancestors.append((own_v, junction, own_j))
        left, start = (
            list(zip(scatter(choose, own_v, choose.randrange(3), "N-"), v, strict=True)),
            choose.choice([0, 0, 37, 300]),
        )
        for column in choose.choices([(".", "."), ("C", "-")], k=choose.randrange(4)):
            left.insert(choose.randrange(len(left)), column)
        own_v, germline_v = ("".join(side)[start:] for side in zip(*left, strict=True))
        end = choose.choice([40, 40, 11])
        sequence = own_v + junction + own_j[:end]
        germline = germline_v + scatter(choose, "N" * length, 20) + j[:end]
        rows.append((choose.choice([str.upper, str.lower])(sequence), germline, junction))
    return rows


def plain_profile(sequence, germline, junction):
    """The covered sites and the changes at them."""
    sequence = sequence.upper()
    start = sequence.rindex(junction)
    columns = list(zip(sequence, germline, strict=True))
    covered, changes = set(), set()
    for sites, flank in (
        (range(V_SITES), columns[:start][::-1]),
        (range(V_SITES, kernels.SITES), columns[start + len(junction) :]),
    ):
        for site, (own, original) in zip(sites, (column for column in flank if column[1] not in ".-"), strict=False):
            if own in "ACGT" and original in "ACGT":
                covered.add(site)
                if own != original:
                    changes.add((site, "ACGT".index(own)))
    return (covered, changes) if len(covered) >= 50 else (set(), set())


def indices(values):
    return np.array(values, np.int32)


READING = load_germlines().kernel, False, (0, 0)  # profiles, without masks


def mutations_of(rows):
    sequences, germlines, junctions = map(pa.array, zip(*rows, strict=True))
    return _core.mutations.Mutations(
        _core.annotation.read_aligned(sequences, [germlines], junctions, *READING)[0][0], indices(range(len(rows))), 2
    )


def pack(junctions, classes=None):
    """Each row is an item of its own."""
    rows = indices(range(len(junctions)))
    classes = np.zeros_like(rows) if classes is None else indices(classes)
    return _core.clones.Junctions(pa.array(junctions), rows, classes, rows, _core.clones.Reading("bases", 0), 2)


def hamming(a, b):
    return sum(x != y for x, y in zip(a, b, strict=True))


def call_sets(*sets):
    return kernels.CallSets(
        indices(np.cumsum([0, *map(len, sets)])), indices([gene for genes in sets for gene in genes])
    )


CALLS = [(0,), (0, 1), (1,), (2,)]


def gapped(a, b):
    """The fewest mismatches over every place of the gap."""
    short, long = sorted((a, b), key=len)
    return min(hamming(short, long[:at] + long[at + len(long) - len(short) :]) for at in range(len(short) + 1))


class Twins:
    """Rows under random tables, in the kernels and in plain Python. Each length is a class and a pool."""

    def __init__(self, seed, rows):
        numbers, count = np.random.default_rng(seed), len(rows)
        self.rows = sorted(rows, key=lambda row: len(row[2]))
        self.junctions = [row[2] for row in self.rows]
        self.profiles = [plain_profile(*row) for row in self.rows]
        self.pools = indices(np.unique(list(map(len, self.junctions)), return_inverse=True)[1])
        pools = self.pools.max() + 1

        def table(*shape):
            return (0.1 + numbers.random(shape)).astype(np.float32).astype(float)

        self.related, self.lookalike = (table(pools, kernels.DIFFERENCES, kernels.MISMATCHES) for _ in range(2))
        self.lookalike *= 2.0**-14
        self.chance = table(pools, kernels.MISMATCHES) * 4.0 ** np.minimum(np.arange(kernels.MISMATCHES) - 6, 0)
        self.depths = indices(numbers.integers(0, 3, self.chance.shape))
        self.gains = table(3, 2 * kernels.RARITIES - 1)
        self.clumps = table(pools, kernels.MISMATCHES, kernels.MISMATCHES)
        self.waits = numbers.integers(1, 9, (2, kernels.SITES, 4)) / 4
        self.load_ratios = numbers.integers(1, 9, (LOADS, LOADS)) / 4
        self.weights, self.stranger_weights = numbers.dirichlet(np.ones(8)), numbers.dirichlet([50, *[0.1] * 7])
        self.loads, self.rarities, self.genes = (indices(numbers.integers(0, n, count)) for n in (LOADS, 16, 2))
        self.v, self.j = (indices(numbers.choice(4, count, p=[0.8, 0.1, 0.05, 0.05])) for _ in range(2))
        self.priors, self.copies = numbers.integers(1, 5, count) / 16, numbers.integers(0, 3, count) / 1
        self.copy_weights = 0.5 ** np.arange(kernels.MISMATCHES)

        self.sequence_arguments = {
            "junctions": pack(self.junctions, self.pools),
            "mutations": mutations_of(self.rows),
            "profiles": indices([row if covered else -1 for row, (covered, _) in enumerate(self.profiles)]),
            **dict.fromkeys(("v_calls", "j_calls"), call_sets(*CALLS)),
            **{name: getattr(self, name) for name in ("v", "j", "genes", "pools", "loads")},
        }
        self.sequences = kernels.Sequences(**self.sequence_arguments)
        self.mutations = kernels.SharingModel(waits=self.waits, rows=indices([0, 1]), fractions=FRACTIONS)
        tables = ("sequences", "mutations", "rarities", "related", "lookalike", "chance", "depths", "gains", "weights")
        self.chain_arguments = {name: getattr(self, name) for name in (*tables, "clumps", "stranger_weights")}
        self.chain_arguments |= {"length_rows": indices(range(pools)), "loads": self.load_ratios, "most_by_allele": 50}
        self.chain = kernels.ChainModel(**self.chain_arguments)
        self.pair_arguments = {"priors": self.priors, "extra_copies": self.copies, "copy_weights": self.copy_weights}
        self.pair_arguments |= {"misfit_rate": 0.5, "misfit_margin": 1.0}
        self.pairs = kernels.PairModel(self.chain, **self.pair_arguments)

    def is_misfit(self, a, b):
        mismatches, sites, differences, _, _ = self.compare(a, b)
        return sites >= 50 and mismatches > 0.5 * (differences + 1) * len(self.junctions[a]) / sites + 1

    def same(self, calls, a, b):
        return bool(set(CALLS[calls[a]]) & set(CALLS[calls[b]]))

    def compare(self, a, b):
        """Mismatches, shared sites, differences there, shared mutations, and the mutations' ratios."""
        sites = self.profiles[a][0] & self.profiles[b][0]
        x, y = sorted(({change for change in self.profiles[row][1] if change[0] in sites} for row in (a, b)), key=len)
        waits = self.waits[self.genes[[a, b]]].min(axis=0)
        ratios = [
            (1 - f) ** len(x - y) * math.prod(1 + f * waits[change] * len(sites) / len(y) for change in x & y)
            for f in FRACTIONS
        ]
        return gapped(self.junctions[a], self.junctions[b]), len(sites), len(x ^ y), len(x & y), ratios

    def weigh(self, a, b):
        mismatches, sites, differences, _, ratios = self.compare(a, b)
        pool, row, odds = self.pools[[a, b]].min(), -1, self.priors[a] * self.priors[b]
        if sites >= 50:
            row = min(int(differences * kernels.STANDARD_SITES / sites + 0.5), kernels.DIFFERENCES - 2)
            odds *= (self.weights @ ratios) / (self.stranger_weights @ np.minimum(ratios, 50))
            odds *= self.load_ratios[tuple(sorted(self.loads[[a, b]]))]
        gain = self.gains[self.depths[pool, mismatches], self.rarities[a] + self.rarities[b]]
        unrelated = self.chance[pool, mismatches] + self.lookalike[pool, row, mismatches]
        odds *= self.related[pool, row, mismatches] * max(gain / unrelated, 1)
        if self.pools[a] == self.pools[b] and mismatches >= 2 and odds >= 0.01:
            places = [at for at, (x, y) in enumerate(zip(self.junctions[a], self.junctions[b], strict=True)) if x != y]
            odds *= self.clumps[pool, mismatches, np.count_nonzero(np.diff(places) <= 2)]
        return min(odds, 1e30)

    def odds(self, a, b):
        mismatches, sites, differences, _, _ = self.compare(a, b)
        if not (self.same(self.v, a, b) and self.same(self.j, a, b)):
            return 0
        if mismatches == 0 and (sites < 50 or differences == 0):
            return 1e30
        copies = self.copies[[a, b]].max() * self.copy_weights[mismatches] if sites < 50 else 0
        return min(self.weigh(a, b) * (1 + copies), 1e30)


def with_gaps(seed, rows):
    """Some of the rows gain or lose letters in the junction: whole codons, or now and then one base."""
    choose = random.Random(seed)
    for sequence, germline, junction in rows:
        start, at = sequence.upper().rindex(junction), choose.randrange(3, len(junction) - 9)
        change = choose.choice([0, 0, 3, -3, -6, 9, 1])
        new = junction[:at] + "".join(choose.choices("ACGT", k=max(change, 0))) + junction[at - min(change, 0) :]
        end = start + len(junction)
        yield sequence[:start] + new + sequence[end:], germline[:start] + "N" * len(new) + germline[end:], new


@pytest.fixture(scope="module", params=[1, 2])
def twins(request):
    return Twins(request.param, family(request.param, 70))


def test_pairs_are_compared_on_the_sites_that_both_cover(twins):
    pairs = list(itertools.combinations(range(len(twins.rows)), 2))
    firsts, seconds = map(indices, zip(*pairs, strict=True))
    differences, sites, ratios = twins.mutations.overlaps(twins.sequences, firsts, seconds)
    mismatches = twins.sequences.mismatches(firsts, seconds)
    assert 0 < np.count_nonzero(sites) < len(pairs)
    misfits = twins.pairs.misfits(firsts, seconds)
    assert misfits.tolist() == [twins.is_misfit(*pair) for pair in pairs] and 0 < misfits.mean() < 1
    for at, pair in enumerate(pairs):
        expected = twins.compare(*pair)
        assert (mismatches[at], sites[at]) == (expected[0], expected[1] if expected[1] >= 50 else 0)
        if sites[at]:
            assert differences[at] == expected[2]
            assert np.allclose(ratios[8 * at : 8 * at + 8], expected[4], rtol=1e-9, atol=0)


@pytest.mark.parametrize("distant", [False, True])
def test_links_are_those_of_all_pairs(twins, simd, distant):
    count, lowest, most = len(twins.rows), 0.1, 3
    unclear = np.arange(count) % 9 == 0
    best_gains = np.maximum(twins.gains.max(axis=1)[twins.depths[0]] / twins.chance[0], 1)
    best_alone = (
        twins.priors.max() ** 2 * twins.related[0, -1] * best_gains * (1 + twins.copies.max() * twins.copy_weights)
    )
    near = np.flatnonzero(best_alone[:13] >= lowest)[-1]
    odds, clusters = {}, list(range(count))
    for a, b in itertools.combinations(range(count), 2):
        mismatches, _, _, shared, _ = twins.compare(a, b)
        if mismatches <= near or (distant and mismatches <= 12 and shared >= 4):
            odds[a, b] = odds[b, a] = twins.odds(a, b)
            if odds[a, b] >= (5 if mismatches <= 2 else 1e4) and unclear[a] == unclear[b] and not twins.is_misfit(a, b):
                clusters = [clusters[a] if cluster == clusters[b] else cluster for cluster in clusters]
    expected = {}
    for a in range(count):
        others = [b for b in range(count) if clusters[a] != clusters[b] and odds.get((a, b), 0) >= lowest]
        others = sorted((b for b in others if unclear[b] <= unclear[a]), key=lambda b, a=a: (unclear[b], -odds[a, b]))
        expected |= {(a, b): odds[a, b] for b in others[:most]}

    cores, (a, b, found) = twins.pairs.link(
        **link_arguments(count)
        | {"lowest": np.array([lowest]), "most_links": most, "distant": distant, "unclear": unclear}
    )
    assert near < 12 and 1 < len(set(clusters)) < count and len(expected) > 20
    assert partition(cores) == partition(clusters)
    assert dict(zip(zip(a, b, strict=True), found, strict=True)) == pytest.approx(expected)


def link_arguments(count):
    return {
        "limits": indices([12]),
        "lowest": np.ones(1),
        "most_links": 3,
        "distant": True,
        "sure_if_close": 5,
        "close": indices([2]),
        "sure_otherwise": np.array([1e4]),
        "unclear": np.zeros(count, bool),
        "hashes": np.arange(count, dtype=np.uint64),
        "threads": 2,
    }


def crossing_arguments(count):
    return {
        "families": indices([0] * count),
        "clones": indices(range(count)),
        "hashes": np.arange(count, dtype=np.uint64),
        "word_codons": indices([3]),
        "most_gap_codons": 3,
        "most_of_a_clone": 2,
        "most_with_a_word": 1000,
        "limits": indices([9]),
        "lowest": 0.01,
        "threads": 2,
    }


def test_best_link(twins):
    count = len(twins.rows)
    search = functools.partial(twins.pairs.best_link, indices(range(0, count, 7)), limits=indices([12]), threads=2)
    items, _, odds = search(enough=math.inf)
    expected = {
        a: max(twins.odds(a, b) for b in range(count) if b != a and twins.compare(a, b)[0] <= 12)
        for a in range(0, count, 7)
    }
    assert dict(zip(items, odds, strict=True)) == pytest.approx(expected)
    sooner = search(enough=0.1)[2]
    assert np.array_equal(np.minimum(sooner, 0.1), np.minimum(odds, 0.1)) and (sooner < odds).any()


@pytest.mark.parametrize("most_with_a_word", [1000, 6])
@pytest.mark.parametrize("seed", [1, 2])
def test_crossings_are_the_pairs_with_an_uncommon_word(seed, most_with_a_word):
    twins = Twins(seed, list(with_gaps(seed, family(seed, 80))))
    count, texts = len(twins.rows), twins.junctions
    parts, clones = indices([row % 7 == 0 for row in range(count)]), indices([row // 3 for row in range(count)])
    index, limits = {}, indices([7 + pool % 3 for pool in range(twins.pools.max() + 1)])
    for row, text in enumerate(texts):
        for at in sorted({*range(0, len(text) - 8, 3), *range(len(text) - 9, -1, -3)}):
            index.setdefault((parts[row], text[at : at + 9]), []).append((row, at))
    expected = {}
    for entries in index.values():
        if len({clones[row] for row, _ in entries}) > most_with_a_word:
            continue
        if len(entries) > most_with_a_word:  # two of each clone remain
            by_clone = itertools.groupby(entries, lambda entry: clones[entry[0]])
            entries = [entry for _, own in by_clone for entry in list(own)[:2]]
        for (a, in_a), (b, in_b) in itertools.combinations(entries, 2):
            gap, same_v, same_j = len(texts[b]) - len(texts[a]), twins.same(twins.v, a, b), twins.same(twins.j, a, b)
            crosses = same_v and abs(gap) <= 9 if gap else same_v != same_j
            close = gapped(texts[a], texts[b]) <= limits[twins.pools[[a, b]]].min()
            if crosses and close and in_b - in_a in (0, gap) and clones[a] != clones[b] and twins.weigh(a, b) >= 0.01:
                expected[a, b] = twins.weigh(a, b)

    changed = {
        "families": parts,
        "clones": clones,
        "word_codons": indices([3, 3]),
        "most_with_a_word": most_with_a_word,
    }
    a, b, found = twins.pairs.crossings(**crossing_arguments(count) | changed | {"limits": limits})
    assert len(expected) == len(found) > 15
    assert dict(zip(zip(a, b, strict=True), found, strict=True)) == pytest.approx(expected)


def test_change_counts(twins):
    genes = [row % 2 for row in range(len(twins.rows))]
    changes, exposure = np.zeros((2, kernels.SITES, 4)), np.zeros((2, kernels.SITES))
    for gene, (covered, own) in zip(genes, twins.profiles, strict=True):
        for change in own:
            changes[gene][change] += 1
        exposure[gene, list(covered)] += len(own) / max(len(covered), 1)
    found = mutations_of(twins.rows).count_changes(indices(range(len(genes))), indices(genes), 2, 2)
    assert np.array_equal(found[0], changes.ravel())
    assert np.allclose(found[1] / kernels.EXPOSURE_UNIT, exposure.ravel(), atol=1e-4)


def test_alignments_that_are_out_of_step_are_unusable():
    sequence, germline, junction = next(row for row in family(3, 20) if len(row[0]) > 390)
    start = sequence.upper().index(junction)
    gapped = [text[: start + 9] + "---" + text[start + 9 :] for text in (sequence, germline)]
    rows = [
        (sequence, germline, junction),
        (*gapped, junction),
        (sequence, germline[:-1], junction),
        (sequence, "A" + germline[:-1], junction),
        (sequence, germline[:-40] + germline[-39:] + "A", junction),
        (sequence, germline, "C" * 30),
        ("", "", junction),
    ]
    sites = len(plain_profile(*rows[0])[0])
    assert mutations_of(rows).sites().tolist() == [sites, sites, 0, 0, 0, 0, 0]


def test_only_changes_common_among_clones_are_discounted():
    germline, junction = "ACGT" * 30, "TGTGCCTGG"
    allele, private = "C" + germline[1:], germline[:-1] + "A"
    sequences = [allele] * 6 + [private] * 6 + [germline] * 6 + [allele]
    given = mutations_of([(sequence + junction, germline + junction, junction) for sequence in sequences])
    one_of_each_clone = [*range(7), *range(12, 19)]
    mutations = given.without_common(indices([0] * 18 + [1]), indices(one_of_each_clone), 5, 0.3, 2)
    assert given.counts().tolist() == [1] * 12 + [0] * 6 + [1]
    assert mutations.counts().tolist() == [0] * 6 + [1] * 6 + [0] * 6 + [1]
    assert mutations.hashes()[0] == mutations.hashes()[12]


def test_words_and_distances(simd):
    junctions = [row[2] for row in family(4, 40, 33) + family(5, 30, 70)]
    classes, values = [0] * 40 + [1] * 30, indices([row % 3 for row in range(70)])
    packed = pack(junctions, classes)
    words = [
        [int(("A" * 6 + text)[at : at + 7].translate(str.maketrans("ACGT", "0123")), 4) for at in range(len(text))]
        for text in junctions
    ]
    counts = kernels.count_words(packed, values > 0, 2)
    expected = Counter(word for row, own in enumerate(words) if values[row] for word in own)
    assert {word: count for word, count in enumerate(counts) if count} == expected
    assert kernels.sum_word_costs(packed, indices(range(4**7)), 2).tolist() == list(map(sum, words))

    pairs = np.zeros((2, kernels.MISMATCHES, 5), int)
    for a, b in itertools.combinations(range(70), 2):
        if classes[a] == classes[b]:
            pairs[1 - classes[a], hamming(junctions[a], junctions[b]), values[a] + values[b]] += 1
    assert np.array_equal(kernels.count_distances(packed, indices([1, 0]), 2, values, 2, 2), pairs.ravel())


def test_fuzzed_arguments_raise_and_never_crash():
    """Each call starts from good arguments, of which some are then spoilt."""
    choose, twins = random.Random(0), Twins(1, family(1, 6))
    columns = list(map(pa.array, zip(*twins.rows, strict=True)))
    packed, mutations = pack([row[2] for row in twins.rows]), mutations_of(twins.rows)
    rows, zeros, zero, one = indices(range(6)), indices([0] * 6), indices([0]), np.ones(1)

    def with_keywords(call, keywords):
        return lambda *values: call(**dict(zip(keywords, values, strict=True))), tuple(keywords.values())

    calls = [
        (_core.annotation.read_aligned, (columns[0], [columns[1]], columns[2], *READING)),
        (
            _core.mutations.Mutations,
            (_core.annotation.read_aligned(columns[0], [columns[1]], columns[2], *READING)[0][0], rows, 2),
        ),
        (mutations.without_common, (zeros, rows, 2, 0.3, 2)),
        (mutations.count_changes, (rows, zeros, 1, 2)),
        (kernels.count_words, (packed, zeros + 1, 2)),
        (kernels.sum_word_costs, (packed, indices([1] * 4**7), 2)),
        (kernels.count_distances, (packed, zero, 1, zeros, 0, 2)),
        (kernels.CallSets, (indices([0, 1, 3]), indices([0, 0, 1]))),
        (twins.mutations.overlaps, (twins.sequences, rows, zeros)),
        (twins.sequences.mismatches, (rows, zeros)),
        with_keywords(lambda **given: kernels.Sequences(**given).mismatches(rows, zeros), twins.sequence_arguments),
        with_keywords(
            lambda **given: kernels.SharingModel(**given).overlaps(twins.sequences, rows, zeros),
            {"waits": twins.waits, "rows": indices([0, 1]), "fractions": FRACTIONS},
        ),
        with_keywords(
            lambda **given: kernels.PairModel(kernels.ChainModel(**given), **twins.pair_arguments).link(
                **link_arguments(6)
            ),
            twins.chain_arguments,
        ),
        with_keywords(
            lambda **given: kernels.PairModel(twins.chain, **given).link(**link_arguments(6)), twins.pair_arguments
        ),
        with_keywords(
            twins.pairs.add_light, {"light": twins.chain, "items": rows, "pool_odds": one, "discordance": 0.1}
        ),
        with_keywords(twins.pairs.link, link_arguments(6)),
        with_keywords(twins.pairs.crossings, crossing_arguments(6)),
        with_keywords(twins.pairs.best_link, {"items": rows, "limits": zero + 12, "enough": 9.0, "threads": 2}),
    ]

    def spoil(value):
        if isinstance(value, tuple | list):
            return type(value)(spoil(part) if choose.random() < 0.5 else part for part in value)
        if isinstance(value, np.ndarray):
            return choose.choice([value[1:], value[:0], value - 2, value + 6, value + 2**30, np.tile(value, 2), None])
        if isinstance(value, pa.Array):
            return choose.choice([value[1:], pa.nulls(6, pa.string()), pa.array(["\xff.-"] * 6), pa.array([1] * 6)])
        return choose.choice([None, -1, 0, 1, math.nan, pack(["AC"]), _core.mutations.Mutations()])

    refused = 0
    for call, arguments in calls:
        call(*arguments)
        for _ in range(60):
            refused += 1
            with contextlib.suppress(ValueError, TypeError, RuntimeError):
                call(*(spoil(argument) if choose.random() < 0.3 else argument for argument in arguments))
                refused -= 1
    assert 200 < refused < 60 * len(calls)
