"""What is known of B cells beforehand, as the kernel takes it: how genes recombine, and how bases mutate."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from clonelink._core import ancestry as kernel
from clonelink.germline.recombination import (
    OWN_SHARE,
    as_shares,
    fitted_genes,
    fitted_locus,
    trim_chances,
)
from clonelink.germline.reference import HUMAN, MOUSE, USERS, Gene, Germlines
from clonelink.germline.s5f import s5f_rates

# The five-mer model keeps this share, since selection and each gene's own hot spots flatten it.
_CONTEXT_SHARE = 0.7
_MOUSE_INSERTION = 0.85  # what each further inserted base is worth in a mouse, whose insertions are about half as long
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
def mutation_model() -> kernel.S5FModel:
    """Scaled so that the average base has rate 1."""
    rates = s5f_rates()
    average = rates.reshape(5, 5, 5, 5, 5, 4)[:4, :4, :4, :4, :4].sum(axis=-1).mean()
    return kernel.S5FModel(_CONTEXT_SHARE * rates / average + (1 - _CONTEXT_SHARE) / 3)


@cache
def _gene_trim(name: str, kind: str, locus: int) -> list[float]:
    return trim_chances(name, locus, kind.lower(), "trim3" if kind == "V" else "trim5")


def _recombination(germlines: Germlines, gene_set: int, locus: int) -> kernel.Recombination:
    fitted = fitted_locus(locus)
    d_genes = [gene for gene in germlines.d_genes if gene.set == gene_set and gene.locus in (locus, 0)]
    if gene_set == USERS and not d_genes:  # a file of V genes alone is most often a person's own alleles
        d_genes = [gene for gene in germlines.d_genes if gene.set == HUMAN and gene.locus == locus]
    genes, without_d = _d_genes(d_genes) if d_genes and fitted["d"] else ([], 1.0)

    def insertion(name: str) -> list[float]:
        weights = np.array(fitted[name] if len(fitted[name]) > 1 else _NO_INSERTION) + 1e-12
        return list(weights * (_MOUSE_INSERTION if gene_set == MOUSE else 1) ** np.arange(len(weights)))

    base_after = [as_shares(weights).tolist() for weights in fitted["base_after"]]
    return kernel.Recombination(genes, without_d, insertion("insertion1"), insertion("insertion2"), base_after)


def _d_genes(genes: Sequence[Gene]) -> tuple[list[kernel.DGene], float]:
    """Each distinct sequence once; and the chance that trimming leaves nothing of the gene."""
    names = {gene.sequence: gene.name.partition("*")[0] for gene in reversed(genes)}
    fitted = [fitted_genes().get(name, {}) for name in names.values()]
    usage = np.array([gene.get("usage", 0) for gene in fitted])
    chances = OWN_SHARE * usage / (usage.sum() or 1) + (1 - OWN_SHARE) / len(usage)
    made, without_d = [], 0.0
    for (bases, name), gene, chance in zip(names.items(), fitted, chances / chances.sum(), strict=True):
        trim5, trim3 = trim_chances(name, 1, "d", "trim5"), trim_chances(name, 1, "d", "trim3")
        frames = 3 * OWN_SHARE * as_shares(gene.get("frame_survival", [1, 1, 1])) + 1 - OWN_SHARE
        made.append(kernel.DGene(bases, chance, trim5, trim3, frames.tolist()))
        without_d += chance * np.convolve(trim5, trim3)[len(bases) :].sum()
    return made, max(without_d, 0.01)
