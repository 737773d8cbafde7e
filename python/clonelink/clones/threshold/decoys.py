"""What chance alone does: how close it brings other subjects, and how many of single linkage's links it makes.

A decoy keeps a junction's class and its start, which the V gene writes, and takes its end from another junction of the
same pool: the same subject, J gene and length. Decoys are as alike as unrelated junctions but have no relatives, so the
links between them show how many of the real links are chance.
"""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.arrays import (
    Counts,
    Floats,
    Groups,
    Places,
    Rows,
    count_distinct,
    first_of_each,
    group_numbers,
    group_sizes,
    rows_where,
)
from clonelink.clones.space import JunctionSpace
from clonelink.repertoire.classes import find_classes, scope_of
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_integers, as_strings

_CODONS_FROM_V = 3  # the conserved cysteine and the two residues after it, as in "CAR"
_SURELY_RELATED = 0.25  # of the threshold; such junctions give one decoy, or a large clone would pass for many

# Limits on the work, within which the estimate is as good as from all rows.
_ENOUGH_ROWS = 200_000  # a deeper sample is judged by some of its classes
_FEWEST_CLASSES = 50  # that are then drawn, however large they are
_MOST_ROUNDS = 8  # a small sample is shuffled several times, and the results averaged

# A pool in which nearly all junctions have one class and one start, as in a display library, is cut elsewhere.
_NEARLY_ALL = 0.9  # beyond this share, too few decoys differ from a real junction to learn from
_SMALLEST_LIBRARY = 30  # junctions; a smaller pool can be that uniform by accident
_ENOUGH_TO_PROFILE = 500  # junctions, which show well enough where a pool varies


@dataclass(frozen=True)
class ChanceLinks:
    links: int  # distinct junctions less clones: the joins that made the clones
    chance: float


def nearest_across_subjects(space: JunctionSpace) -> tuple[Floats, float]:
    """Distances to other subjects, from every few classes of a deep sample; and how many rows each stands for."""
    chains = space.chains
    classes = find_classes(chains, ["subject_id"])
    stride = math.ceil(len(classes) / _ENOUGH_ROWS)
    ranks_by_size = np.argsort(np.argsort(-np.bincount(classes), kind="stable"))
    is_class_drawn = ranks_by_size % stride == min(stride // 2, len(ranks_by_size) - 1)
    drawn = rows_where(is_class_drawn[classes])
    rows = chains.members[drawn]
    junctions = space.pack(rows, group_numbers(classes[drawn]), chains.subjects[rows])
    return space.nearest_in(junctions, across_tags=True), len(classes) / len(drawn)


def estimate_chance_links(space: JunctionSpace, threshold: float, clones: Groups, seed: int = 0) -> ChanceLinks:
    """`clones` has each member's clone, before light chains split it."""
    links = space.junctions.count - count_distinct(clones)
    if links == 0:
        return ChanceLinks(0, 0)
    shuffler = _Shuffler(space, threshold, clones, seed)
    rounds = min(1 + _ENOUGH_ROWS // (2 * len(shuffler.rows)), _MOST_ROUNDS)
    new, again = np.mean([shuffler.decoy_links() for _ in range(rounds)], axis=0)
    real = shuffler.real_links()
    # Ends from one clone that meet again do so by chance as often as the real links are chance:
    # chance = new + again * chance / real. Solved for chance, and never more than real:
    chance = new * real / np.maximum(real - again, np.maximum(new, 1))
    return ChanceLinks(links, min(float(np.maximum(new, chance).sum()), links))


class _Shuffler:
    """Makes decoys and counts links. Counts are by junction length, since chance links are mostly of short ones.

    Its arrays have one value for each junction that lends its start and its end, and `drawn` has the places of those
    that get a decoy.
    """

    def __init__(self, space: JunctionSpace, threshold: float, clones: Groups, seed: int) -> None:
        chains, lenders = space.chains, _one_of_each_close_family(space, threshold)
        self.space, self.threshold = space, threshold
        self.random = np.random.default_rng(seed)
        self.rows, self.clones = chains.members[lenders], clones[lenders]
        self.classes, self.lengths = group_numbers(space.classes[lenders]), chains.lengths[self.rows]
        self.pools = group_numbers(chains.j.codes[self.rows], *(column[lenders] for column in scope_of(chains)))
        self.odds, self.drawn = _draw_classes(self.classes, self.clones, self.lengths, self.random)
        letters = _letters(space, self.rows[self.drawn])
        self.cuts = _choose_cuts(space, letters, self.pools[self.drawn], self.classes[self.drawn])
        self.starts = _between(letters, np.zeros_like(self.cuts), self.cuts)

    def real_links(self) -> Floats:
        one_of_each_clone = self.drawn[first_of_each(self.clones[self.drawn])]
        return self._count(self.drawn) - self._count(one_of_each_clone)

    def decoy_links(self) -> tuple[Floats, Floats]:
        """After one shuffle: the links between ends from different clones, and those between ends from one clone."""
        partners = _shuffled_within(self.pools, self.random)[self.drawn]
        decoys = self._decoys_ending_as(partners)
        distinct = first_of_each(decoys.items)
        clusters = decoys.link(self.space.metric, self.threshold, self.space.threads)[decoys.items[distinct]]
        places, clones_of_ends = self.drawn[distinct], self.clones[partners[distinct]]
        # Links within clones join the decoys into pieces, and links between clones join the pieces into clusters.
        decoy_count = self._count(places)
        piece_count = self._count(places[first_of_each(clusters, clones_of_ends)])
        cluster_count = self._count(places[first_of_each(clusters)])
        return piece_count - cluster_count, decoy_count - piece_count

    def _decoys_ending_as(self, partners: Places) -> _core.clones.Junctions:
        space = self.space
        ends = _between(_letters(space, self.rows[partners]), self.cuts, None)
        no_separators = as_strings(np.zeros(len(ends)), b"").cast(ends.type)
        texts = pc.binary_join_element_wise(self.starts, ends, no_separators)
        every_text, classes = np.arange(len(texts), dtype=np.int32), group_numbers(self.classes[self.drawn])
        return _core.clones.Junctions(texts, every_text, classes, None, space.reading, space.threads)

    def _count(self, places: Places) -> Floats:
        """How many junctions of each length these stand for, with those of the classes that were not drawn."""
        weights = 1 / self.odds[self.classes[places]]
        return np.bincount(self.lengths[places], weights, self.lengths.max() + 1).astype(float)


def _one_of_each_close_family(space: JunctionSpace, threshold: float) -> Places:
    """Members, chosen and sorted by their junctions' hashes, so that row order does not matter."""
    items = space.junctions.items
    families = space.link(_SURELY_RELATED * threshold)[items]
    by_hash = np.argsort(space.junctions.hashes(space.threads)[items]).astype(np.int32)
    return by_hash[first_of_each(families[by_hash])]


def _draw_classes(
    classes: Groups, clones: Groups, lengths: Counts, random: "np.random.Generator"
) -> tuple[Floats, Places]:
    """Each class's odds, and the places drawn. A deep sample is judged mostly by its classes with many links."""
    sizes = np.bincount(classes)
    if len(classes) <= _ENOUGH_ROWS:
        return np.ones(len(sizes)), np.arange(len(classes), dtype=np.int32)
    links = sizes - np.bincount(classes[first_of_each(clones)])
    worth = (links + 1) / np.sqrt(sizes)  # what a class tells, against what it costs
    odds_per_worth = max(_ENOUGH_ROWS / (worth * sizes).sum(), _FEWEST_CLASSES / worth.sum())
    odds = np.minimum(worth * odds_per_worth, 1)
    # Walk along the classes by length, and take one whenever the summed odds pass a whole number: even steps miss no
    # kind of class.
    order = np.lexsort((sizes, lengths[first_of_each(classes)]))
    taken_so_far = np.floor(random.random() + np.cumsum(odds[order]))
    is_taken = np.empty(len(sizes), bool)
    is_taken[order] = np.diff(taken_so_far, prepend=0) > 0
    return odds, rows_where(is_taken[classes])


def _choose_cuts(space: JunctionSpace, letters: pa.Array, pools: Groups, classes: Groups) -> Counts:
    """For each junction, the length of the start that its decoy keeps. It is the same throughout a pool.

    Where a pool has one class and one start, swapping what follows the start would only give its junctions back. Such
    a pool is cut in the middle of what varies.
    """
    codon = 1 if space.chains.options.compares_residues else 3
    usual_cut = _CODONS_FROM_V * codon
    cuts = np.full(pools.max() + 1, usual_cut, np.int32)
    pool_sizes = group_sizes(pools)
    fills_its_pool = group_sizes(group_numbers(pools, classes)) >= _NEARLY_ALL * pool_sizes
    suspects = rows_where(fills_its_pool & (pool_sizes >= _SMALLEST_LIBRARY))
    suspects = suspects[np.argsort(pools[suspects], kind="stable")]
    for places in np.split(suspects, first_of_each(pools[suspects]))[1:]:
        texts = np.array([text.upper() for text in letters.take(as_integers(places[:_ENOUGH_TO_PROFILE])).to_pylist()])
        _, counts_of_starts = np.unique(texts.astype(f"S{usual_cut}"), return_counts=True)
        if counts_of_starts.max() >= _NEARLY_ALL * len(texts):
            cuts[pools[places[0]]] = max(codon * round(_middle_of_variation(texts) / codon), usual_cut)
    return cuts[pools]


def _middle_of_variation(texts: np.ndarray) -> int:
    """How many of the first positions hold half of all departures from the commonest letter."""
    positions = texts.view(np.uint8).reshape(len(texts), -1).T
    departures = np.cumsum([len(texts) - np.bincount(letters).max() for letters in positions])
    return int(np.searchsorted(departures, departures[-1] / 2)) + 1


def _shuffled_within(pools: Groups, random: "np.random.Generator") -> Places:
    """For each place, a random one of its pool; each is used once."""
    mixed = random.permutation(len(pools))
    narrow = pools.astype(np.min_scalar_type(pools.max()))  # which NumPy sorts by radix
    partners = np.empty(len(pools), np.int32)
    partners[np.argsort(narrow, kind="stable")] = mixed[np.argsort(narrow[mixed], kind="stable")]
    return partners


def _letters(space: JunctionSpace, rows: Rows) -> pa.Array:
    texts = pc.ascii_trim_whitespace(space.chains.junctions.take(as_integers(rows)))
    return texts.cast(pa.large_binary()).combine_chunks()


def _between(letters: pa.Array, starts: Counts, stops: Counts | None) -> pa.Array:
    """A slice of each text, which may be shorter than its stop. Without stops, to the end."""
    sizes = np.from_dlpack(pc.binary_length(letters)).astype(np.int32)
    return _core.rows.slices(letters, starts, (sizes if stops is None else np.minimum(stops, sizes)) - starts)
