"""Applies a model: from items to clones.

1. Within each class, pairs with sure odds join at once, and the doubtful links between those groups are settled.
2. Links across classes are found, priced and settled in the same way.
3. A sequence that is still alone may join a clone by a misfit: a link whose junctions differ far more than the rest.
   A chimeric read has such links to the clone that gave it its V gene, so they never join two groups.
4. Junctions with ambiguous letters, which took no part so far, each join one clone. So an N never bridges two.

The search for links takes the time and the memory. What it finds is small, and is settled afterwards, because the odds
that a link needs and the price of a crossing are learnt from what was found in all pieces of a subject.
"""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from clonelink import _core
from clonelink.arrays import Codes, Counts, Floats, Groups, Mask, Places, group_sizes, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import Strangers
from clonelink.clones.likelihood.constants import SCORE_EDGES
from clonelink.clones.likelihood.crossings import LINK_NAMES, Crossings, link_kinds
from clonelink.clones.likelihood.evidence import KINDS, Evidence
from clonelink.clones.likelihood.items import Labels
from clonelink.clones.likelihood.merge import Doubts, Links, Merged, attach
from clonelink.clones.likelihood.model import Model
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.pair_progress import pair_progress
from clonelink.progress import step
from clonelink.subsets import drawn

_MISMATCHES = _core.likelihood.MISMATCHES


@dataclass(frozen=True)
class Found:
    """The links that are worth considering, among the items of one piece."""

    items: Labels
    of_members: Places  # each member's item
    unclear: Mask
    doubts: Doubts  # among the clear items of each class
    misfits: Links
    of_unclear: Links
    crossings: Crossings | None
    best_odds: Floats  # of the best classmate, for a subset of the items
    used: tuple[str, ...]  # the kinds of evidence
    aligned_share: float

    def settle(self, model: Model) -> tuple[Groups, Codes, Evidence]:
        """Each member's clone, and how it differs from most of that."""
        steps, hashes = [self.doubts.merge(model.cut)], self.items.hashes
        misfits, of_unclear = self.misfits, self.of_unclear
        if self.crossings:
            priced = model.cross_rates.priced(self.crossings, self.items.v.names)
            kept = priced.odds >= constants.LOWEST_ODDS
            firm, misfit, unclear = _by_kind(priced.where(kept), self.crossings.is_misfit[kept], self.unclear)
            across = Doubts(steps[0].clones, firm, model.sizes, hashes)
            steps.append(across.merge(model.cut * constants.CROSSING_CAUTION))
            misfits, of_unclear = misfits.joined_with(misfit), of_unclear.joined_with(unclear)
        steps.append(attach(steps[-1].clones, misfits, group_sizes(steps[-1].clones) == 1, model.cut, hashes))
        steps.append(attach(steps[-1].clones, of_unclear, self.unclear, model.cut, hashes))
        merged = Merged(steps[-1].clones, np.sort(np.concatenate([step.odds for step in steps])))

        kinds = link_kinds(self.items, merged.clones)[self.of_members]
        rows_by_kind = zip(LINK_NAMES, np.bincount(kinds, minlength=len(LINK_NAMES)).tolist(), strict=True)
        scores = np.log10(np.maximum(self.best_odds / model.cut, constants.NEVER)).clip(SCORE_EDGES[0], SCORE_EDGES[-1])
        evidence = Evidence(
            used=self.used,
            aligned_share=self.aligned_share,
            error_rate=model.error_rate,
            links=merged.links,
            expected_chance_links=merged.expected_chance_links,
            across_classes={name: rows for name, rows in rows_by_kind if name and rows},
            score_counts=tuple(np.histogram(scores, SCORE_EDGES)[0].tolist()),
        )
        return merged.clones[self.of_members], kinds, evidence


def search(model: Model, observed: Observed, *, cross_classes: bool, share: float = 1) -> Found:
    """`share` is this piece's, of all the members of the run."""
    items = observed.heavy
    with step("  Search within classes"):
        linker = Linker(model, observed, model.heavy.strangers(items), observed.first_leaders)
        doubts, misfits, of_unclear = linker.within_classes()
    with step("  Search across classes"):
        crossings = linker.crossings(doubts.at_least_odds.clones) if cross_classes else None
    return Found(
        items.labels,
        items.of_rows,
        observed.unclear,
        doubts,
        misfits,
        of_unclear,
        crossings,
        linker.best_odds(share),
        used=tuple(compress(KINDS, (True, items.mutations, observed.light and model.light))),
        aligned_share=float(items.aligned[items.of_rows].mean()),
    )


def _by_kind(links: Links, is_misfit: Mask, unclear: Mask) -> tuple[Links, Links, Links]:
    """The links that may join groups, the misfits, and those of `unclear` items."""
    has_unclear = unclear[links.items] | unclear[links.others]
    return links.where(~has_unclear & ~is_misfit), links.where(~has_unclear & is_misfit), links.where(has_unclear)


class Linker:
    """A model's kernels, bound to what was observed."""

    def __init__(self, model: Model, observed: Observed, strangers: Strangers, leaders: Places) -> None:
        """`leaders` has one item of each clone, as far as they are known, in the classes that will be linked."""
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
            misfit_rate=constants.MISFIT_TIMES * model.heavy.kinship.rate * items.shape.alphabet.exposure,
            misfit_margin=constants.MISFIT_MARGIN,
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
        self._class_clones = np.maximum(np.bincount(items.classes[leaders], minlength=len(self._class_sizes)), 1)
        self._class_lengths = items.lengths[items.class_starts]
        self._strangers = strangers
        self._are_t_cells = observed.of_t_cell[items.class_starts]
        self._limits = np.where(self._are_t_cells, np.int32(0), self._candidate_limits(constants.STRANGERS_PER_ITEM))
        self._sure = min(max(constants.SURE_ODDS, constants.SURE_MARGIN / model.error_rate), constants.MOST_SURE_ODDS)

    def trial(self, classes: Mask) -> Groups:
        """A quick grouping of these classes, by close junctions only."""
        return self.within_classes(only=classes)[0].at_least_odds.clones

    def within_classes(self, only: Mask | None = None) -> tuple[Doubts, Links, Links]:
        """The doubts among clear items, their misfits, and the links of the other items."""
        items, sure, mean_sizes = self._items, self._sure, self._class_sizes / self._class_clones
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
        firm, misfits, unclear = _by_kind(Links(*found), self.pairs.misfits(*found[:2]) > 0, self._unclear)
        return Doubts(cores, firm, self._model.sizes, items.hashes), misfits, unclear

    def crossings(self, clones: Groups) -> Crossings:
        limits = np.where(self._are_t_cells, np.int32(-1), self._candidate_limits(constants.STRANGERS_PER_CROSSING))
        return Crossings.find(self._observed, self.pairs, self._model.heavy.hot_spots, clones, limits)

    def best_odds(self, share: float) -> Floats:
        """Those of the best classmate of each of a subset of items, for the report's histogram."""
        items = self._items
        classmates = (self._class_sizes.astype(float) ** 2).sum() / items.count
        size = share * np.clip(constants.SCORED_PAIRS / classmates, *constants.SCORED_ITEMS)
        subset: Groups = rows_where(drawn(items.hashes, size / items.count))
        off_the_scale = self._sure * 10.0 ** SCORE_EDGES[-1]
        odds = self.pairs.best_link(subset, limits=self._limits, enough=off_the_scale, threads=items.threads)[2]
        return odds.clip(max=off_the_scale)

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
