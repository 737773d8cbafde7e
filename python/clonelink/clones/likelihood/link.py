"""Applies a model: from items to clones.

1. Within each class, pairs with sure odds join at once, and the doubtful links between those groups are settled.
2. Links across classes are found, priced and settled in the same way.
3. Junctions with ambiguous letters, which took no part so far, each join one clone. So an N never bridges two.
"""

from dataclasses import dataclass

import numpy as np

from clonelink import _core
from clonelink.arrays import Counts, Groups, Mask, Places, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import Strangers
from clonelink.clones.likelihood.constants import SCORE_EDGES
from clonelink.clones.likelihood.crossings import Crossings
from clonelink.clones.likelihood.merge import Doubts, Links, Merged, attach
from clonelink.clones.likelihood.model import Model
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.pair_progress import pair_progress
from clonelink.progress import step
from clonelink.subsets import drawn

_MISMATCHES = _core.likelihood.MISMATCHES


@dataclass(frozen=True)
class Linked:
    merged: Merged
    score_counts: tuple[int, ...]


@step("Link by the stored model")
def link(model: Model, observed: Observed, *, cross_classes: bool) -> Linked:
    linker = Linker(model, observed, model.heavy.strangers(observed.heavy), observed.first_leaders)
    doubts, of_unclear = linker.within_classes()
    within = doubts.merge(model.cut)
    crossings = linker.crossings(within) if cross_classes else None
    return linker.finish(model, within, crossings, of_unclear)


class Linker:
    """A model's kernels, bound to what was observed."""

    def __init__(self, model: Model, observed: Observed, strangers: Strangers, leaders: Places) -> None:
        """`leaders` has one item of each clone, as far as they are known."""
        self._model, self._observed, self._items = model, observed, observed.heavy
        items = observed.heavy
        self._unclear = observed.unclear
        # Each clone with the same genes and length is one more candidate, so a pair's prior falls with their number.
        crowds = np.maximum(np.bincount(observed.rivals[leaders], minlength=observed.rivals.max() + 1), 1)
        priors = np.sqrt(model.sizes.pair_odds / crowds).astype(np.float32)[observed.rivals]
        steps = np.maximum(np.arange(_MISMATCHES) - 1, 0)
        self.pairs = _core.likelihood.PairModel(
            model.heavy.kernel(items, strangers),
            priors=priors,
            extra_copies=items.extra_copies,
            copy_weights=constants.COPY_WEIGHT * constants.COPY_DECAY**steps,
        )
        if model.light and observed.light:
            chain = model.light.chain
            self.pairs.add_light(
                chain.kernel(observed.light, chain.strangers(observed.light)),
                items=observed.light_items,
                pool_odds=model.light.pool_odds(observed.light),
                discordance=model.light.discordance,
            )
        self._class_sizes = np.diff(items.class_starts, append=items.count)
        self._class_clones = np.maximum(np.bincount(items.classes[leaders]), 1)
        self._class_lengths = items.lengths[items.class_starts]
        self._strangers = strangers
        self._limits = self._candidate_limits(constants.STRANGERS_PER_ITEM)

    def trial(self, classes: Mask) -> Groups:
        """A quick grouping of these classes, by close junctions only."""
        return self.within_classes(only=classes)[0].merge(constants.LEAST_ODDS).clones

    def within_classes(self, only: Mask | None = None) -> tuple[Doubts, Links]:
        """The doubts among clear items, and the links of the others."""
        items, mean_sizes = self._items, self._class_sizes / self._class_clones
        sure = min(max(constants.SURE_ODDS, constants.SURE_MARGIN / self._model.error_rate), constants.MOST_SURE_ODDS)
        # Two large clones have so many pairs that some share mutations by chance, so their links must be stronger.
        # Close junctions are exempt: they connect a huge clone early, and its other pairs are then skipped.
        with pair_progress(items.junctions):
            cores, found = self.pairs.link(
                limits=self._limits if only is None else np.where(only, self._limits, np.int32(-1)),
                lowest=constants.LOWEST_ODDS * np.maximum(mean_sizes / constants.LINKS_PER_ITEM, 1),
                most_links=constants.LINKS_PER_ITEM,
                distant=only is None,
                sure_if_close=sure,
                close=(self._class_lengths * constants.CLOSE).astype(np.int32),
                sure_otherwise=np.minimum(sure * mean_sizes**2, constants.MOST_SURE_ODDS),
                unclear=self._unclear,
                hashes=items.hashes,
                threads=items.threads,
            )
        clear, unclear = self._by_clearness(Links(*found))
        return Doubts(cores, clear, self._model.sizes, items.hashes), unclear

    def crossings(self, within: Merged) -> Crossings:
        limits = self._candidate_limits(constants.STRANGERS_PER_CROSSING)
        return Crossings.find(self._observed, self.pairs, self._model.heavy.hot_spots, within.clones, limits)

    def finish(self, model: Model, within: Merged, crossings: Crossings | None, of_unclear: Links) -> Linked:
        """Steps 2 and 3, under the finished model."""
        steps, hashes = [within], self._items.hashes
        if crossings:
            priced = model.cross_rates.priced(self._items, crossings)
            clear, unclear = self._by_clearness(priced.where(priced.odds >= constants.LOWEST_ODDS))
            steps.append(
                Doubts(within.clones, clear, model.sizes, hashes).merge(model.cut * constants.CROSSING_CAUTION)
            )
            of_unclear = of_unclear.joined_with(unclear)
        steps.append(attach(steps[-1].clones, of_unclear, self._unclear, model.cut, hashes))
        merged = Merged(steps[-1].clones, np.sort(np.concatenate([step.odds for step in steps])))
        return Linked(merged, self._count_scores(model.cut))

    def _by_clearness(self, links: Links) -> tuple[Links, Links]:
        unclear = self._unclear[links.items] | self._unclear[links.others]
        return links.where(~unclear), links.where(unclear)

    def _candidate_limits(self, strangers: float) -> Counts:
        """For each class, the most mismatches of a pair that is weighed at all: as far as so many strangers lie."""
        items = self._items
        pools = np.minimum.reduceat(items.pools, items.class_starts)  # of several, the first by name
        limits: Counts = np.minimum(self._class_lengths * items.shape.alphabet.most_mismatches, _MISMATCHES - 1).astype(
            np.int32
        )
        deep = rows_where(self._class_clones > strangers)
        strangers_within = self._strangers.chances.cumsum(axis=1)[pools[deep]] * self._class_clones[deep, None]
        limits[deep] = np.minimum(limits[deep], np.count_nonzero(strangers_within <= strangers, axis=1))
        return limits

    def _count_scores(self, cut: float) -> tuple[int, ...]:
        """A histogram of the best classmate of each of a subset of items."""
        items = self._items
        classmates = (self._class_sizes.astype(float) ** 2).sum() / items.count
        size = np.clip(constants.SCORED_PAIRS / classmates, *constants.SCORED_ITEMS)
        subset: Groups = rows_where(drawn(items.hashes, size / items.count))
        off_the_scale = cut * 10.0 ** SCORE_EDGES[-1]
        odds = self.pairs.best_link(subset, limits=self._limits, enough=off_the_scale, threads=items.threads)[2]
        scores = np.clip(np.log10(np.maximum(odds / cut, constants.NEVER)), SCORE_EDGES[0], SCORE_EDGES[-1])
        return tuple(np.histogram(scores, SCORE_EDGES)[0].tolist())
