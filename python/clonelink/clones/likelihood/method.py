"""The likelihood method: links two sequences by the odds that they are related, under a model fitted to the data.

`observed` prepares the data, `fit` learns a `model` from them, and `link` applies one. docs/likelihood.md explains the
terms, and `constants` holds every number that is not fitted.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.crossings import LINK_NAMES, link_kinds
from clonelink.clones.likelihood.evidence import KINDS, Evidence
from clonelink.clones.likelihood.fit import fit
from clonelink.clones.likelihood.link import Linked, link
from clonelink.clones.likelihood.model import Model, checksum
from clonelink.clones.likelihood.observed import Observed, observe
from clonelink.clones.method import Clusters, Method
from clonelink.clones.options import LikelihoodOptions
from clonelink.clones.space import JunctionSpace
from clonelink.errors import OptionError
from clonelink.germline.reference import USERS_GENES, load_germlines
from clonelink.mutations.alignments import PROFILES, alignment_needs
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

    def fit(self, space: JunctionSpace) -> Model:
        observed = observe(space, self, use_light_chains=self.light_split)
        return fit(observed, self.error_rate, cross_classes=self.cross_classes)[0]

    def group(self, space: JunctionSpace) -> Clusters[Evidence]:
        stored = Model.read(Path(self.model)) if self.model else None
        observed = observe(space, self, use_light_chains=self.light_split)
        if stored is None:
            model, linked = fit(observed, self.error_rate, cross_classes=self.cross_classes)
        elif stored.shape != observed.heavy.shape:
            raise OptionError(f"{self.model}: it was fitted with another --locus, --sequence-column or --cdr3")
        else:
            model, linked = stored, link(stored, observed, cross_classes=self.cross_classes)
        items, clones = observed.heavy, linked.merged.clones
        kinds = Categories(link_kinds(items, clones)[items.of_rows], LINK_NAMES)
        evidence = _evidence(model, observed, linked, kinds)
        return Clusters(clones[items.of_rows], evidence, kinds, evidence.describe(), lambda: checksum(as_stored(model)))

    def store(self, basis: Evidence) -> dict[str, Any]:
        return {"evidence": as_stored(basis)}

    def restore(self, summary: Mapping[str, Any]) -> Evidence:
        evidence: Evidence = from_stored(Evidence, summary["evidence"])
        return evidence

    def combine(self, bases: Sequence[Evidence], rows: Sequence[int]) -> Evidence:
        return Evidence.of_shards(bases, rows)

    def describe(self, chains: ChainOptions, basis: Evidence) -> str:
        sources = {
            "junction": f"{'amino-acid ' * chains.compares_residues}{chains.compared} distance",
            "mutations": "shared somatic mutations",
            "light chain": "light chains",
        }
        *others, last = (sources.get(name, name) for name in basis.used)
        weighed = " and ".join(filter(None, (", ".join(others), last)))
        across = (
            "Pairs from different partitions were weighed too, allowing for another J call, another V call of the same "
            f"family, or one gap of up to {constants.MOST_GAP_CODONS} codons. "
        )
        fitted = (
            f"The model was read from {Path(self.model).name}" if self.model else "The model was fitted to the data"
        )
        return (
            f"Within each partition, sequences were linked by their odds of kinship over chance, from {weighed}. "
            f"{across * self.cross_classes}{fitted}, and the error rate was set to {basis.error_rate:g}."
        )


def remarks_on(model: Model) -> tuple[str, ...]:
    """What a user should know of a model."""
    heavy, remarks = model.heavy, []
    too_few = {
        "how close unrelated junctions come": heavy.chance.pairs < constants.PRIOR_NULL_PAIRS,
        "how alike relatives are": heavy.kinship.pairs < constants.PRIOR_PAIRS,
    }
    if assumed := " or ".join(what for what, lacking in too_few.items() if lacking):
        remarks.append(f"There were too few sequences to learn {assumed}, so priors from human repertoires were used.")
    if heavy.lookalikes >= constants.MANY_LOOKALIKES:
        remarks.append(
            f"About {heavy.lookalikes:.0%} of the unrelated sequences with the same genes and length have nearly the "
            "same junction, so a close junction alone counted for less."
        )
    return tuple(remarks)


def _evidence(model: Model, observed: Observed, linked: Linked, kinds: Categories) -> Evidence:
    items, rows_by_kind = observed.heavy, np.bincount(kinds.codes, minlength=len(LINK_NAMES)).tolist()
    return Evidence(
        used=tuple(compress(KINDS, (True, items.mutations, observed.light and model.light))),
        aligned_share=round(float(items.aligned[items.of_rows].mean()), 4),
        error_rate=model.error_rate,
        links=linked.merged.links,
        expected_chance_links=round(linked.merged.expected_chance_links, 1),
        score_counts=linked.score_counts,
        across_classes={name: rows for name, rows in zip(LINK_NAMES, rows_by_kind, strict=True) if name and rows},
        remarks=remarks_on(model),
    )
