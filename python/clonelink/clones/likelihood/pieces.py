"""Divides a run among models, and each model's members into pieces that are searched side by side.

A subject with enough rows has a model of its own, so that its clones do not depend on other subjects. The small ones
borrow a common model, which is learnt from all. No clone leaves its territory (repertoire/classes.py), so a piece is a
shard in all but name: it holds whole territories, and any cut gives the same clones.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from clonelink import _core
from clonelink.arrays import Groups, Places, group_numbers, places_by_group, rows_where
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.fit import Roles, fit, trial_classes, with_decisions
from clonelink.clones.likelihood.link import Found, search
from clonelink.clones.likelihood.model import Model, Models, subject_key
from clonelink.clones.likelihood.observed import Observed, observe
from clonelink.clones.options import FitOptions
from clonelink.clones.space import JunctionSpace
from clonelink.crew import once, side_by_side
from clonelink.repertoire.classes import find_territories
from clonelink.subsets import Hashes, drawn, mixed

_COMMON = ""  # in place of a subject's key


@dataclass(frozen=True)
class Piece:
    key: str  # of its model
    members: Places
    found: Found
    model: Model

    @property
    def load(self) -> float:
        return len(self.members) / constants.ROWS_AT_ONCE


class _Job(NamedTuple):
    rows: int
    run: Callable[[], Piece | None]


class Search:
    """Arrays have a value for each member of the space."""

    def __init__(self, space: JunctionSpace, options: FitOptions) -> None:
        self._space, self._options = space, options
        chains = space.chains
        self._everyone = np.arange(len(chains.members), dtype=np.int32)
        subjects = chains.repertoire.subjects.at(chains.members)
        of_subjects = [self._everyone] if chains.options.pool_subjects else places_by_group(subjects.codes)
        self._subjects = {subject_key(subjects[members[0]]): members for members in of_subjects}

    def with_stored(self, models: Models) -> list[Piece]:
        own = {} if self._space.chains.options.pool_subjects else models.own
        cohorts = self._cohorts([key for key in self._subjects if key in own])
        jobs = []
        for key, members in cohorts.items():
            jobs += self._searches(key, members, partial(models.of, key))
        return self._run(jobs)

    def with_fitted(self) -> tuple[Models, list[Piece]]:
        """If no subject needs a common model, that of the largest serves for any that come later."""
        has_several = len(self._subjects) > 1
        large = [key for key, members in self._subjects.items() if len(members) >= constants.FEWEST_FOR_OWN_MODEL]
        cohorts = self._cohorts(large if has_several else [])
        jobs = [job for key, members in cohorts.items() for job in self._fit_and_searches(key, members)]
        pieces = self._run(jobs)

        def finished(key: str) -> Model:
            model = next(piece.model for piece in pieces if piece.key == key)
            return with_decisions(model, [piece.found for piece in pieces if key in (piece.key, _COMMON)])

        models = side_by_side([partial(finished, key) for key in cohorts], self._space.threads)
        own = dict(zip(cohorts, models, strict=True))
        common = own.pop(_COMMON, None) or next(iter(own.values()))
        return Models(common, own, len(self._subjects) - len(large) if has_several else 0), pieces

    def _run(self, jobs: list[_Job]) -> list[Piece]:
        loads = [job.rows / constants.ROWS_AT_ONCE for job in jobs]
        pieces = side_by_side([job.run for job in jobs], self._space.threads, loads)
        return [piece for piece in pieces if piece]

    def _cohorts(self, with_own_model: list[str]) -> dict[str, Places]:
        """The members that each model serves, the most first."""
        cohorts = {key: self._subjects[key] for key in with_own_model}
        if others := [members for key, members in self._subjects.items() if key not in cohorts]:
            cohorts[_COMMON] = np.sort(np.concatenate(others)) if cohorts else self._everyone
        return dict(sorted(cohorts.items(), key=lambda cohort: (-len(cohort[1]), cohort[0])))

    def _fit_and_searches(self, key: str, members: Places) -> list[_Job]:
        teachers = self._everyone if key == _COMMON else members
        sample, roles = self._sample(teachers)
        if roles is None and len(teachers) == len(members):

            def in_one_go() -> Piece:
                observed = self._observe(members)
                return self._search(key, members, observed, fit(observed, self._options.error_rate))

            return [_Job(len(members), in_one_go)]
        model = once(lambda: fit(self._observe(sample), self._options.error_rate, roles))

        def fit_only() -> None:
            model()

        return [_Job(len(sample), fit_only), *self._searches(key, members, model)]

    def _searches(self, key: str, members: Places, model: Callable[[], Model]) -> list[_Job]:
        def of_piece(piece: Places) -> Piece:
            observed = self._observe(piece)  # which needs no model, so it can overlap with the fit
            return self._search(key, piece, observed, model())

        return [_Job(len(piece), partial(of_piece, piece)) for piece in self._cut(members)]

    def _observe(self, members: Places) -> Observed:
        return observe(self._space.part(members), self._options, use_light_chains=self._options.light_split)

    def _search(self, key: str, members: Places, observed: Observed, model: Model) -> Piece:
        share = len(members) / len(self._everyone)
        return Piece(
            key, members, search(model, observed, cross_classes=self._options.cross_classes, share=share), model
        )

    def _sample(self, members: Places) -> tuple[Places, Roles | None]:
        """The members to learn from. A sample that would spare little is not taken."""
        if len(members) <= constants.MOST_WHOLE:
            return members, None
        hashes = self._hashes[members]
        is_drawn = drawn(mixed(~hashes), constants.SAMPLED_ROWS / len(members))
        in_trial = trial_classes(group_numbers(self._space.classes[members]), hashes)
        taken = rows_where(is_drawn | in_trial)
        if len(taken) > len(members) * constants.MOST_SAMPLED:
            return members, None
        return members[taken], Roles(is_drawn[taken], in_trial[taken])

    def _cut(self, members: Places) -> list[Places]:
        """Into pieces, the largest territories first."""
        if len(members) <= constants.MOST_WHOLE:
            return [members]
        territories = self._territories[members]
        sizes, contents = np.bincount(territories), np.zeros(territories.max() + 1, np.uint64)
        np.add.at(contents, territories, self._hashes[members])
        order = np.lexsort((contents, -sizes))
        piece_of_territory = np.empty(len(sizes), np.int32)
        piece_of_territory[order] = (np.cumsum(sizes[order]) - sizes[order]) // constants.PIECE_ROWS
        return [members[places] for places in places_by_group(piece_of_territory[territories])]

    @cached_property
    def _territories(self) -> Groups:
        return find_territories(self._space.chains, self._space.classes)

    @cached_property
    def _hashes(self) -> Hashes:
        """Of the junctions, so that the copies of one are drawn together."""
        chains = self._space.chains
        return _core.rows.sequence_hashes(chains.junctions)[chains.members]
