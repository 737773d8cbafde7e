"""How genes are chosen, trimmed and joined: see data/germline/README.md.

The packaged model is fitted to human junctions. A gene that it lacks, or one of another species, is trimmed like the
average gene of its kind.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from clonelink._core import germline as kernel
from clonelink.arrays import Floats
from clonelink.germline.genes import HUMAN, MOUSE, PACKAGED, USERS, Gene
from clonelink.germline.options import LOCI

Fitted = dict[str, Any]  # one locus, or one gene, of data/germline/recombination.json
# A fitted weight rests on a few donors, so it keeps this share and the average of its kind gets the rest.
OWN_SHARE = 0.7
_MOUSE_INSERTION = 0.85  # what each further inserted base is worth in a mouse, whose insertions are about half as long
_NO_INSERTION = [1.0, 1e-12]
_LIKE = {"IGH": "IGH", "IGK": "IGK", "IGL": "IGL", "TRA": "IGH", "TRB": "IGH", "TRD": "IGH", "TRG": "IGH"}


@cache
def recombination_models() -> dict[str, Any]:
    """How human genes are used and trimmed, by locus."""
    models: dict[str, Any] = json.loads((PACKAGED / "recombination.json").read_bytes())
    return models


def fitted_locus(locus: int) -> Fitted:
    model: Fitted = recombination_models()[_LIKE[LOCI[max(locus, 1) - 1]]]
    return model


@cache
def _fitted_alleles() -> dict[str, Fitted]:
    return {
        name: gene for model in recombination_models().values() for kind in "vdj" for name, gene in model[kind].items()
    }


@cache
def fitted_genes() -> dict[str, Fitted]:
    """By gene, without the allele."""
    return {name.partition("*")[0]: gene for name, gene in _fitted_alleles().items()}


def as_shares(weights: Sequence[float] | Floats, size: int = 0) -> Floats:
    padded = np.zeros(max(size, len(weights)))
    padded[: len(weights)] = weights
    padded /= padded.sum()
    return padded


@cache
def _average_trim(locus: int, kind: str, end: str) -> Floats:
    trims = [gene[end] for gene in fitted_locus(locus)[kind].values()]
    longest = max(map(len, trims))
    average: Floats = np.mean([as_shares(trim, longest) for trim in trims], axis=0)
    return average


@cache
def trim_chances(name: str, locus: int, kind: str, end: str) -> list[float]:
    average = _average_trim(locus, kind, end)
    own = fitted_genes().get(name, {}).get(end)
    mixed = (
        average if own is None else OWN_SHARE * as_shares(own, len(average))[: len(average)] + (1 - OWN_SHARE) * average
    )
    return list(mixed.tolist())


def end_trim(gene: Gene, locus: int) -> list[float]:
    """The chances that a V or J gene loses 0, 1, 2... bases on the junction's side."""
    return trim_chances(_fitted_name(gene), locus, gene.kind.lower(), "trim3" if gene.kind == "V" else "trim5")


def usage(genes: Sequence[Gene], other_alleles: float = 1) -> Floats:
    """The chance of each among these. An allele that the model lacks has this share of its gene's usage."""
    weights = [
        _fitted(gene).get("usage", 0) * (1 if gene.name in _fitted_alleles() else other_alleles) for gene in genes
    ]
    return as_shares(OWN_SHARE * np.array(weights) / (sum(weights) or 1) + (1 - OWN_SHARE) / max(len(genes), 1))


def by_sequence(genes: Sequence[Gene]) -> list[list[Gene]]:
    """The genes in groups that no read can tell apart."""
    groups: dict[str, list[Gene]] = {}
    for gene in genes:
        groups.setdefault(gene.sequence, []).append(gene)
    return list(groups.values())


def joining(
    d_genes: Sequence[Gene], gene_set: int, locus: int, chances: Callable[[Sequence[Gene]], Floats] = usage
) -> kernel.Recombination:
    """What lies between V and J. The kernel has one D gene for each group of `by_sequence`."""
    fitted, distinct = fitted_locus(locus), [group[0] for group in by_sequence(d_genes)]
    genes, without_d = _d_genes(distinct, chances(distinct)) if d_genes and fitted["d"] else ([], 1.0)

    def insertion(name: str) -> list[float]:
        weights = np.array(fitted[name] if len(fitted[name]) > 1 else _NO_INSERTION) + 1e-12
        return list(weights * (_MOUSE_INSERTION if gene_set == MOUSE else 1) ** np.arange(len(weights)))

    base_after = [as_shares(weights).tolist() for weights in fitted["base_after"]]
    return kernel.Recombination(genes, without_d, insertion("insertion1"), insertion("insertion2"), base_after)


def _d_genes(genes: Sequence[Gene], chances: Floats) -> tuple[list[kernel.DGene], float]:
    """Also the chance that trimming leaves nothing of the gene."""
    made, without_d = [], 0.0
    for gene, chance in zip(genes, chances, strict=True):
        name = _fitted_name(gene)
        trim5, trim3 = trim_chances(name, 1, "d", "trim5"), trim_chances(name, 1, "d", "trim3")
        survival = _fitted(gene).get("frame_survival", [1, 1, 1])
        frames = 3 * OWN_SHARE * as_shares(survival) + 1 - OWN_SHARE
        made.append(kernel.DGene(gene.sequence, chance, trim5, trim3, frames.tolist()))
        without_d += chance * np.convolve(trim5, trim3)[len(gene.sequence) :].sum()
    return made, max(without_d, 0.01)


def _fitted_name(gene: Gene) -> str:
    """Empty for a gene that the model lacks."""
    return gene.gene_name if gene.set in (USERS, HUMAN) and gene.gene_name in fitted_genes() else ""


def _fitted(gene: Gene) -> Fitted:
    return fitted_genes().get(_fitted_name(gene), {})
