"""What is known of B cells beforehand, as the kernel takes it: how genes recombine, and how bases mutate.

The packaged recombination model is fitted to human junctions. A gene that it lacks, or one of another species, is
trimmed like the average gene of its kind.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from clonelink._core import ancestry as kernel
from clonelink.arrays import Floats
from clonelink.clones.costs import S5F_MEAN_COST, s5f_costs
from clonelink.germline.options import LOCI
from clonelink.germline.reference import HUMAN, MOUSE, USERS, Gene, Germlines, recombination_models

_Fitted = dict[str, Any]  # one locus, or one gene, of data/germline/recombination.json

# A fitted weight rests on a few donors, so it keeps this share and the average of its kind gets the rest.
_OWN_SHARE = 0.7
# The same for the five-mer model: selection and the unmodelled hot spots of each gene flatten it.
_CONTEXT_SHARE = 0.7
_MOUSE_INSERTION = 0.85  # what each further inserted base is worth in a mouse, whose insertions are about half as long
_LIKE = {"IGH": "IGH", "IGK": "IGK", "IGL": "IGL", "TRA": "IGH", "TRB": "IGH", "TRD": "IGH", "TRG": "IGH"}
_NO_INSERTION = [1.0, 1e-12]


def gene_knowledge(germlines: Germlines, loci: Sequence[int]) -> kernel.GeneKnowledge:
    """For the chains of these loci, numbered as in LOCI."""
    trims = [
        _gene_trim(gene.name.partition("*")[0] if gene.set != MOUSE else "", gene.kind, gene.locus)
        for gene in germlines.genes
    ]
    sets = {kernel.UNKNOWN_SET, *(gene.set for gene in germlines.genes)}
    models = {(gene_set, locus): _recombination(germlines, gene_set, locus) for gene_set in sets for locus in loci}
    return kernel.GeneKnowledge(germlines.kernel, trims, models)


@cache
def mutation_model() -> kernel.MutationModel:
    """The S5F model of Yaari et al. 2013, scaled so that the average base has rate 1."""
    costs = s5f_costs()
    rates = np.where(costs > 0, 10 ** (-costs * S5F_MEAN_COST), 0)
    average = rates.reshape(5, 5, 5, 5, 5, 4)[:4, :4, :4, :4, :4].sum(axis=-1).mean()
    return kernel.MutationModel(_CONTEXT_SHARE * rates / average + (1 - _CONTEXT_SHARE) / 3)


def _fitted(locus: int) -> _Fitted:
    model: _Fitted = recombination_models()[_LIKE[LOCI[max(locus, 1) - 1]]]
    return model


@cache
def _fitted_genes() -> dict[str, _Fitted]:
    """By gene, without the allele."""
    kinds = (model[kind] for model in recombination_models().values() for kind in "vdj")
    return {name.partition("*")[0]: gene for genes in kinds for name, gene in genes.items()}


def _shares(weights: Sequence[float], size: int = 0) -> Floats:
    padded = np.zeros(max(size, len(weights)))
    padded[: len(weights)] = weights
    padded /= padded.sum()
    return padded


@cache
def _average_trim(locus: int, kind: str, end: str) -> Floats:
    trims = [gene[end] for gene in _fitted(locus)[kind].values()]
    longest = max(map(len, trims))
    average: Floats = np.mean([_shares(trim, longest) for trim in trims], axis=0)
    return average


def _trim(name: str, locus: int, kind: str, end: str) -> list[float]:
    average = _average_trim(locus, kind, end)
    own = _fitted_genes().get(name, {}).get(end)
    mixed = (
        average if own is None else _OWN_SHARE * _shares(own, len(average))[: len(average)] + (1 - _OWN_SHARE) * average
    )
    return list(mixed.tolist())


@cache
def _gene_trim(name: str, kind: str, locus: int) -> list[float]:
    return _trim(name, locus, kind.lower(), "trim3" if kind == "V" else "trim5")


def _recombination(germlines: Germlines, gene_set: int, locus: int) -> kernel.Recombination:
    fitted = _fitted(locus)
    d_genes = [gene for gene in germlines.d_genes if gene.set == gene_set and gene.locus in (locus, 0)]
    if gene_set == USERS and not d_genes:  # a file of V genes alone is most often a person's own alleles
        d_genes = [gene for gene in germlines.d_genes if gene.set == HUMAN and gene.locus == locus]
    genes, without_d = _d_genes(d_genes) if d_genes and fitted["d"] else ([], 1.0)

    def insertion(name: str) -> list[float]:
        weights = np.array(fitted[name] if len(fitted[name]) > 1 else _NO_INSERTION) + 1e-12
        return list(weights * (_MOUSE_INSERTION if gene_set == MOUSE else 1) ** np.arange(len(weights)))

    base_after = [_shares(weights).tolist() for weights in fitted["base_after"]]
    return kernel.Recombination(genes, without_d, insertion("insertion1"), insertion("insertion2"), base_after)


def _d_genes(genes: Sequence[Gene]) -> tuple[list[kernel.DGene], float]:
    """Each distinct sequence once; and the chance that trimming leaves nothing of the gene."""
    names = {gene.sequence: gene.name.partition("*")[0] for gene in reversed(genes)}
    fitted = [_fitted_genes().get(name, {}) for name in names.values()]
    usage = np.array([gene.get("usage", 0) for gene in fitted])
    chances = _OWN_SHARE * usage / (usage.sum() or 1) + (1 - _OWN_SHARE) / len(usage)
    made, without_d = [], 0.0
    for (bases, name), gene, chance in zip(names.items(), fitted, chances / chances.sum(), strict=True):
        trim5, trim3 = _trim(name, 1, "d", "trim5"), _trim(name, 1, "d", "trim3")
        frames = 3 * _OWN_SHARE * _shares(gene.get("frame_survival", [1, 1, 1])) + 1 - _OWN_SHARE
        made.append(kernel.DGene(bases, chance, trim5, trim3, frames.tolist()))
        without_d += chance * np.convolve(trim5, trim3)[len(bases) :].sum()
    return made, max(without_d, 0.01)
