"""The likelihood method: links two sequences by the odds that they are related, under a model fitted to the data.

`pieces` divides the work, `observed` prepares the data, `fit` learns a `model` from them, and `link` applies one.
docs/likelihood.md explains the terms, and `constants` holds every number that is not fitted.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.crossings import LINK_NAMES
from clonelink.clones.likelihood.evidence import Evidence
from clonelink.clones.likelihood.items import Shape
from clonelink.clones.likelihood.model import Models, checksum
from clonelink.clones.likelihood.pieces import Search
from clonelink.clones.method import Clusters, Method
from clonelink.clones.options import LikelihoodOptions
from clonelink.clones.space import JunctionSpace
from clonelink.crew import side_by_side
from clonelink.errors import OptionError
from clonelink.germline.options import T_CELL_LOCI
from clonelink.germline.reference import USERS_GENES, load_germlines
from clonelink.mutations.alignments import PROFILES, alignment_needs
from clonelink.progress import step
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.documents import as_stored, from_stored


class Likelihood(LikelihoodOptions, Method[Evidence]):
    name = "likelihood"
    usual_max_ambiguous = constants.MOST_AMBIGUOUS
    keeps_lengths_apart = False
    trusts_light_j = False

    def needs(self, chains: ChainOptions) -> Needs:
        return alignment_needs(PROFILES, chains.sequence_column, self.germlines)

    def paths(self) -> list[Path]:
        return [*super().paths(), *([Path(self.model)] if self.model else [])]

    def stamps(self) -> dict[str, str]:
        return {USERS_GENES: load_germlines(self.germlines).fingerprint} if self.germlines else {}

    def conflicts_with(self, chains: ChainOptions) -> Iterator[str]:
        if self.model and not Path(self.model).exists():
            yield f"--model: there is no file {self.model}"

    def fit(self, space: JunctionSpace) -> Models:
        return Search(space, self).with_fitted()[0]

    def group(self, space: JunctionSpace) -> Clusters[Evidence]:
        chains = space.chains
        with step("Fit the models and search for links, in all pieces"):
            if self.model:
                models = Models.read(Path(self.model))
                if models.common.shape != Shape.of(chains.options):
                    raise OptionError(f"{self.model}: it was fitted with another --locus, --sequence-column or --cdr3")
                pieces = Search(space, self).with_stored(models)
            else:
                models, pieces = Search(space, self).with_fitted()
        with step("Settle the links"):
            jobs = [partial(piece.found.settle, models.of(piece.key)) for piece in pieces]
            settled = side_by_side(jobs, space.threads, [piece.load for piece in pieces])
            clones, kinds, first = *np.empty((2, len(chains.members)), np.int32), 0
            for piece, (own_clones, own_kinds, _) in zip(pieces, settled, strict=True):
                clones[piece.members], kinds[piece.members] = own_clones + first, own_kinds
                first += len(piece.members)
        evidence = Evidence.of_shards([each for *_, each in settled], [len(piece.members) for piece in pieces])
        evidence = replace(evidence, remarks=remarks_on(models, chains.options))
        links = Categories(kinds, LINK_NAMES)
        return Clusters(clones, evidence, links, evidence.describe(), lambda: checksum(as_stored(models)))

    def store(self, basis: Evidence) -> dict[str, Any]:
        return {"evidence": as_stored(basis)}

    def restore(self, summary: Mapping[str, Any]) -> Evidence:
        evidence: Evidence = from_stored(Evidence, summary["evidence"])
        return evidence

    def combine(self, bases: Sequence[Evidence], rows: Sequence[int]) -> Evidence:
        return Evidence.of_shards(bases, rows)

    def describe(self, chains: ChainOptions, basis: Evidence) -> str:
        if _are_t_cells(chains):
            return f"Within each partition, sequences with identical {chains.compared}s formed a clone."
        sources = {
            "junction": f"{'amino-acid ' * chains.compares_residues}{chains.compared} distance",
            "mutations": "shared somatic mutations",
            "light chain": "light chains",
        }
        *others, last = (sources.get(name, name) for name in basis.used)
        weighed = " and ".join(filter(None, (", ".join(others), last)))
        across = (
            "Pairs from different partitions were weighed too, allowing for another J call, another V call of the same "
            f"family, or one gap of up to {constants.MOST_GAP_CODONS} codons, in frame or not. "
        )
        fitted = (
            f"The model was read from {Path(self.model).name}" if self.model else "The model was fitted to the data"
        )
        return (
            f"Within each partition, sequences were linked by their odds of kinship over chance, from {weighed}. "
            f"{across * self.cross_classes}{fitted}, and the error rate was set to {basis.error_rate:g}."
        )


def remarks_on(models: Models, chains: ChainOptions) -> tuple[str, ...]:
    """What a user should know of the models."""
    if _are_t_cells(chains):
        return ("T-cell receptors do not mutate, so only identical junctions were joined.",)
    fitted, remarks = [model.heavy for model in (models.common, *models.own.values())], []
    if models.borrowers:
        remarks.append(
            f"{models.borrowers:,} of the {models.borrowers + len(models.own):,} subjects in the fit had under "
            f"{constants.FEWEST_FOR_OWN_MODEL:,} grouped rows, too few for a model of their own. They borrow one from "
            "all subjects, so a few of their links can change when a subject is added."
        )
    too_few = {
        "how close unrelated junctions come": any(each.chance.pairs < constants.PRIOR_NULL_PAIRS for each in fitted),
        "how alike relatives are": any(each.kinship.pairs < constants.PRIOR_PAIRS for each in fitted),
    }
    some = " in some subjects" if models.own else ""
    if assumed := " or ".join(what for what, lacking in too_few.items() if lacking):
        remarks.append(
            f"There were too few sequences{some} to learn {assumed}, so priors from human repertoires were used."
        )
    if (lookalikes := max(each.lookalikes for each in fitted)) >= constants.MANY_LOOKALIKES:
        remarks.append(
            f"About {lookalikes:.0%} of the unrelated sequences with the same genes and length have nearly the "
            f"same junction{some}, so a close junction alone counted for less."
        )
    return tuple(remarks)


def _are_t_cells(chains: ChainOptions) -> bool:
    return set(chains.locus) <= set(T_CELL_LOCI)
