"""Fits the model to what was observed.

Strangers are learnt once, from a first grouping. Relatives can only be learnt from clones, and clones only found
with a model, so the two take turns on a few classes. What odds keep to the error rate, and how often relatives cross
classes, is known only after the search for links.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clonelink.arrays import Groups, Mask, Places, count_distinct, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.crossings import Crossings, CrossRates, links_by_gene
from clonelink.clones.likelihood.light import LightModel
from clonelink.clones.likelihood.link import Found, Linker
from clonelink.clones.likelihood.merge import cut_for
from clonelink.clones.likelihood.model import Model
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.likelihood.terms.kinship import draw_mates
from clonelink.clones.likelihood.terms.sizes import SizePrior
from clonelink.progress import step
from clonelink.subsets import Hashes, drawn, representatives


@dataclass(frozen=True)
class Roles:
    """What each member of a sample is there for. Some are there for both."""

    is_drawn: Mask  # at random, so these stand for all
    in_trial: Mask  # with its whole class, and so with its relatives


def trial_classes(classes: Groups, hashes: Hashes) -> Mask:
    """For each element, whether its class is drawn. They are drawn by their content: enough to learn relatives from."""
    lowest = np.full(classes.max() + 1, np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(lowest, classes, hashes)
    return drawn(lowest, max(constants.REFIT_ITEMS / len(classes), constants.REFIT_CLASSES / len(lowest)))[classes]


def fit(observed: Observed, error_rate: float, roles: Roles | None = None) -> Model:
    """Without `roles`, all members were observed and not only a sample. `with_decisions` finishes the model."""
    items, clones = observed.heavy, observed.first_clones
    in_trial = roles.in_trial[items.places] if roles else trial_classes(items.classes, items.hashes)
    at_random = rows_where(roles.is_drawn[items.places]) if roles else np.arange(items.count, dtype=np.int32)

    def one_of_each(clones: Groups, among: Places) -> Places:
        return among[representatives(clones[among], items.hashes[among])]

    with step("  Fit the strangers"):
        counted = one_of_each(clones, at_random)
        heavy, strangers = ChainModel.of_strangers(items, counted, items.hashes[counted])
    with step("  Fit the relatives"):
        tried = rows_where(in_trial)
        first = Model(items.shape, heavy, None, SizePrior.fit(clones), error_rate)
        model = _with_relatives(first, observed, clones, counted, tried)
        for _ in range(constants.REFITS):
            linker = Linker(model, observed, strangers, one_of_each(clones, tried))
            clones = np.where(in_trial, linker.trial(in_trial[items.class_starts]), clones)
            model = _with_relatives(model, observed, clones, one_of_each(clones, at_random), tried)
    return model


def with_decisions(model: Model, found: Sequence[Found]) -> Model:
    """With its cut and its rates of crossings."""
    cut = cut_for([piece.doubts for piece in found], model.error_rate)
    best, links, out_of_frame = [], [], 0
    for piece in found:
        if piece.crossings:
            clones = piece.doubts.merge(cut).clones
            best.append(piece.crossings.best_between(clones, piece.items.hashes))
            links.append(links_by_gene(piece.items, clones))
            out_of_frame += count_distinct(clones[piece.items.lengths % model.shape.alphabet.per_codon > 0])
    if not best:
        return replace(model, cut=cut)
    rates = CrossRates.fit(Crossings.joined(best), found[0].items.v.names, np.sum(links, axis=0), out_of_frame)
    return replace(model, cut=cut, cross_rates=rates)


def _with_relatives(model: Model, observed: Observed, clones: Groups, counted: Places, tried: Places) -> Model:
    """`clones` are whole only for the items that were `tried`, and `counted` has one item of each of a fair draw."""
    items = observed.heavy
    mates = draw_mates(clones, items.hashes, tried)
    return replace(
        model,
        heavy=model.heavy.with_relatives(items, counted, items.hashes[counted], observed.families[counted], mates),
        light=LightModel.fit(observed, counted, mates, model.light),
        sizes=SizePrior.fit(clones[tried]),
    )
