"""Settles the doubtful links between groups, so that one doubtful sequence never fuses two clones.

Single linkage would join everything that a good-enough link touches. Here the links between two groups are summed,
and each group joins only its one best partner, which must be at least as large. That repeats until nothing moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats, Groups, Mask, Places, factorize, first_of_each
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.terms.sizes import SizePrior
from clonelink.subsets import Hashes


class Links(NamedTuple):
    items: Places
    others: Places
    odds: Floats

    def where(self, kept: Mask) -> Self:
        return type(self)(self.items[kept], self.others[kept], self.odds[kept])

    def joined_with(self, more: "Links") -> Self:
        items, others = np.concatenate([self.items, more.items]), np.concatenate([self.others, more.others])
        return type(self)(items, others, np.concatenate([self.odds, more.odds]))


@dataclass(frozen=True)
class Merged:
    clones: Groups  # for each item
    odds: Floats  # of each doubtful merge, sorted

    @cached_property
    def links(self) -> int:
        return len(self.clones) - int(np.count_nonzero(np.bincount(self.clones)))

    @property
    def expected_chance_links(self) -> float:
        return float((1 / (1 + self.odds)).sum())


class Doubts:
    """The graph of the groups that have a doubtful link. Groups are numbered below the number of items."""

    def __init__(self, groups: Groups, links: Links, prior: SizePrior, hashes: Hashes) -> None:
        once = first_of_each(np.minimum(links.items, links.others), np.maximum(links.items, links.others))
        ends = np.concatenate([groups[links.items[once]], groups[links.others[once]]])
        nodes, firsts = factorize(ends)
        self._groups, self._involved, self._prior = groups, ends[firsts], prior
        self._sizes = np.bincount(groups)[self._involved].astype(float)
        self._hashes = np.full(len(firsts), np.iinfo(np.uint64).max, np.uint64)  # of its linked items, the lowest
        np.minimum.at(self._hashes, nodes, hashes[np.concatenate([links.items[once], links.others[once]])])

        a, b = nodes.reshape(2, -1)
        pairs, firsts = factorize(np.minimum(a, b), np.maximum(a, b))
        self._ends = a[firsts], b[firsts]
        # A group's members are alike, so an item's links to several of them partly repeat each other. The weight lies
        # between the plain sum and one best link for each member of the smaller group.
        odds = links.odds[once]
        best = _maxima(pairs, odds, len(firsts), 0)
        totals = _sums(pairs, _rounded(odds / best[pairs])) * best
        once_each = best * np.minimum(self._sizes[a[firsts]], self._sizes[b[firsts]])
        self._weights = np.sqrt(totals * np.minimum(totals, once_each))

    @cached_property
    def at_least_odds(self) -> Merged:
        """Most data keep to the error rate with these."""
        return self._merge(constants.LEAST_ODDS)

    def merge(self, cut: float) -> Merged:
        return self.at_least_odds if cut == constants.LEAST_ODDS else self._merge(cut)

    def _merge(self, cut: float) -> Merged:
        (a, b), weights, count = self._ends, self._weights, len(self._involved)
        roots_of_nodes, hashes, taken = np.arange(count, dtype=np.int32), self._hashes.copy(), [np.zeros(0)]
        while len(a):
            pairs, firsts = factorize(np.minimum(a, b), np.maximum(a, b))
            best = _maxima(pairs, weights, len(firsts), 0)
            a, b, weights = a[firsts], b[firsts], _sums(pairs, _rounded(weights / best[pairs])) * best
            sizes = _sums(roots_of_nodes, self._sizes)
            odds = np.tile(weights * self._prior.discount(sizes[a], sizes[b]), 2)
            joiners, hosts = np.concatenate([a, b]), np.concatenate([b, a])
            allowed = (odds >= cut) & (sizes[joiners] <= sizes[hosts])
            chosen = best_of_each(joiners[allowed], odds[allowed], hashes[hosts[allowed]])
            if len(chosen) == 0:
                break
            joiners, hosts, odds = joiners[allowed][chosen], hosts[allowed][chosen], odds[allowed][chosen]
            # Two groups that chose each other make one merge.
            taken.append(odds[first_of_each(np.minimum(joiners, hosts), np.maximum(joiners, hosts))])
            roots = _core.rows.components(count, joiners, hosts)
            np.minimum.at(hashes, roots, hashes.copy())
            roots_of_nodes, a, b = roots[roots_of_nodes], roots[a], roots[b]
            apart = a != b
            a, b, weights = a[apart], b[apart], weights[apart]
        renamed = np.arange(len(self._groups), dtype=np.int32)
        renamed[self._involved] = self._involved[roots_of_nodes]
        return Merged(renamed[self._groups], np.sort(np.concatenate(taken)))


def cut_for(doubts: Sequence[Doubts], error_rate: float) -> float:
    """The odds that a merge needs: the least, or more if too many links would then be chance."""
    cut = constants.LEAST_ODDS
    while True:
        merged = [each.merge(cut) for each in doubts]
        odds, links = np.sort(np.concatenate([each.odds for each in merged])), sum(each.links for each in merged)
        chance_left = np.cumsum(1 / (1 + odds[::-1]))[::-1]  # if the weaker merges are dropped
        too_many = chance_left > error_rate * (links - np.arange(len(odds)))
        if not too_many[:1].any():
            return cut
        # Only half the way, as the merges that are dropped take others with them.
        cut = constants.CUT_STEP * float(odds[np.count_nonzero(too_many) // 2])


def attach(groups: Groups, links: Links, followers: Mask, cut: float, hashes: Hashes) -> Merged:
    """Each group of `followers` joins the one group to which it has its best link, so it cannot bridge two.

    A group of other items goes before one of followers, whatever the odds.
    """
    both_ways = links.joined_with(Links(links.others, links.items, links.odds))
    items, others, odds = both_ways.where(followers[both_ways.items] & (both_ways.odds >= cut))
    chosen = best_of_each(groups[items], odds, hashes[others], last=followers[others])
    joiners, hosts = groups[items[chosen]], groups[others[chosen]]
    merges = first_of_each(np.minimum(joiners, hosts), np.maximum(joiners, hosts))
    return Merged(_core.rows.components(len(groups), joiners, hosts)[groups], np.sort(odds[chosen][merges]))


def best_of_each(choosers: Groups, odds: Floats, hashes: Hashes, last: Mask | None = None) -> Places:
    """Each chooser's one best offer, with those marked `last` after all others. The lowest hash settles a tie."""
    ranked = np.lexsort((hashes, -odds) if last is None else (hashes, -odds, last)).astype(np.int32)
    return ranked[first_of_each(choosers[ranked])]


def _rounded(shares: Floats) -> Floats:
    return np.rint(shares * constants.ODDS_STEPS) / constants.ODDS_STEPS


def _maxima(groups: Groups, values: Floats, count: int, floor: float) -> Floats:
    maxima = np.full(count, floor, float)
    np.maximum.at(maxima, groups, values)
    return maxima


def _sums(groups: Groups, values: Floats) -> Floats:
    return np.bincount(groups, values).astype(float)
