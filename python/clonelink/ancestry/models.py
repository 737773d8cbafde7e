"""What is known of B cells beforehand, as the kernel takes it: how genes recombine, and how bases mutate."""

from collections.abc import Sequence
from functools import cache

from clonelink._core import ancestry as kernel
from clonelink._core.germline import Recombination
from clonelink.germline.genes import HUMAN, USERS
from clonelink.germline.recombination import end_trim, joining
from clonelink.germline.reference import Germlines
from clonelink.germline.s5f import mutation_rates


def gene_knowledge(germlines: Germlines, loci: Sequence[int]) -> kernel.GeneKnowledge:
    """For the chains of these loci, numbered as in LOCI."""
    sets = {kernel.UNKNOWN_SET, *(gene.set for gene in germlines.genes)}
    models = {(gene_set, locus): _recombination(germlines, gene_set, locus) for gene_set in sets for locus in loci}
    return kernel.GeneKnowledge(germlines.kernel, [end_trim(gene, gene.locus) for gene in germlines.genes], models)


@cache
def mutation_model() -> kernel.S5FModel:
    return kernel.S5FModel(mutation_rates())


def _recombination(germlines: Germlines, gene_set: int, locus: int) -> Recombination:
    d_genes = [gene for gene in germlines.d_genes if gene.set == gene_set and gene.locus in (locus, 0)]
    if gene_set == USERS and not d_genes:  # a file of V genes alone is most often a person's own alleles
        d_genes = [gene for gene in germlines.d_genes if gene.set == HUMAN and gene.locus == locus]
    return joining(d_genes, gene_set, locus)
