"""Fits the model to what was observed.

Strangers are learnt once, from a first grouping. Relatives can only be learnt from clones, and clones only found
with a model, so the two take turns on a few classes. The last step links all items, to see what odds keep to
the error rate and how often relatives cross classes. Its clones are those that `link` gives with the finished model.
"""

from dataclasses import replace

import numpy as np

from clonelink.arrays import Groups, Mask, Places, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.crossings import CrossRates
from clonelink.clones.likelihood.items import Items
from clonelink.clones.likelihood.light import LightModel
from clonelink.clones.likelihood.link import Linked, Linker
from clonelink.clones.likelihood.model import Model
from clonelink.clones.likelihood.observed import Observed
from clonelink.clones.likelihood.terms.kinship import draw_mates
from clonelink.clones.likelihood.terms.sizes import SizePrior
from clonelink.progress import step
from clonelink.subsets import drawn


def fit(observed: Observed, error_rate: float, *, cross_classes: bool) -> tuple[Model, Linked]:
    items, clones, counted = observed.heavy, observed.first_clones, observed.first_leaders
    with step("Fit the strangers"):
        heavy, strangers = ChainModel.of_strangers(items, counted, items.hashes[counted])
    trial_classes = _trial_classes(items)
    in_trial = trial_classes[items.classes]

    with step("Fit the relatives"):
        model = _with_relatives(
            Model(items.shape, heavy, None, SizePrior.fit(clones), error_rate), observed, clones, counted, in_trial
        )
        for _ in range(constants.REFITS):
            clones = Linker(model, observed, strangers, counted).trial(trial_classes)
            counted = observed.leaders_after(counted, clones, trial_classes)
            model = _with_relatives(model, observed, clones, counted, in_trial)

    with step("Link within classes"):
        linker = Linker(model, observed, strangers, observed.first_leaders)
        doubts, of_unclear = linker.within_classes()
        cut, within = doubts.cut_for(error_rate)
    model = replace(model, cut=cut)
    with step("Link across classes"):
        crossings = linker.crossings(within) if cross_classes else None
        if crossings:
            model = replace(model, cross_rates=CrossRates.fit(items, within.clones, crossings))
        return model, linker.finish(model, within, crossings, of_unclear)


def _with_relatives(model: Model, observed: Observed, clones: Groups, counted: Places, in_trial: Mask) -> Model:
    """`clones` count only for the items in the trial, and `counted` has one item of every clone."""
    items, tried = observed.heavy, rows_where(in_trial)
    mates = draw_mates(clones, items.hashes, tried)
    return replace(
        model,
        heavy=model.heavy.with_relatives(items, counted, items.hashes[counted], observed.families[counted], mates),
        light=LightModel.fit(observed, counted, mates, model.light),
        sizes=SizePrior.fit(clones[tried]),
    )


def _trial_classes(items: Items) -> Mask:
    """Classes drawn at random by their content: enough to learn relatives from."""
    hashes = np.minimum.reduceat(items.hashes, items.class_starts)
    chance = max(constants.REFIT_ITEMS / items.count, constants.REFIT_CLASSES / len(hashes))
    return drawn(hashes, chance)
