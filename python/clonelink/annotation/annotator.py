"""Sets up the kernel with the genes of one species, or the user's."""

from collections.abc import Sequence
from functools import lru_cache

from clonelink._core.annotator import Annotator
from clonelink.arrays import Floats
from clonelink.germline.genes import USERS, Gene
from clonelink.germline.options import HEAVY_LOCI, LOCI
from clonelink.germline.recombination import as_shares, by_sequence, end_trim, joining, usage
from clonelink.germline.reference import Germlines
from clonelink.germline.s5f import mutation_rates

# People use genes very differently, so the packaged usage should do little more than order genes that fit a read
# equally. It is flattened by this power, and an allele that it lacks has this share of its gene's.
_USAGE_POWER, _OTHER_ALLELES = 0.25, 0.3
_Places = list[int]  # in `Germlines.genes`


@lru_cache(maxsize=8)  # the files of a study, and a library's calls, then share one and what it remembers
def annotator_of(germlines: Germlines, sets: tuple[int, ...]) -> Annotator:
    """Each kind of gene of each locus comes from the first of these sets that has any. One must have V genes."""
    places: dict[tuple[str, int, int], _Places] = {}
    for place, gene in enumerate(germlines.genes):
        if gene.set in sets:
            places.setdefault((gene.kind, germlines.kernel.locus(place), gene.set), []).append(place)

    def chosen(kind: str, locus: int) -> _Places:
        return next(filter(None, (places.get((kind, locus, gene_set)) for gene_set in sets)), [])

    def others(genes: Sequence[Gene], locus: int) -> list[Gene]:
        """D or constant genes, which serve every locus if their names do not say."""
        of_sets = ([gene for gene in genes if gene.set == own and gene.locus in (locus, 0)] for own in sets)
        return next(filter(None, of_sets), [])

    def segments(own: _Places, locus: int) -> list[tuple[int, float, list[float]]]:
        genes = [germlines.genes[place] for place in own]
        return list(zip(own, _chances(genes).tolist(), (end_trim(gene, locus) for gene in genes), strict=True))

    loci = []
    for locus in sorted({locus for kind, locus, _ in places if kind == "V"}):
        # A J gene that resembles no known one may go with any V gene.
        v_places, j_places = chosen("V", locus), sorted({*chosen("J", locus), *places.get(("J", 0, USERS), ())})
        has_d = locus == 0 or LOCI[locus - 1] in HEAVY_LOCI
        d_genes = others(germlines.d_genes, locus) if has_d else []
        d_names = [",".join(gene.name for gene in group) for group in by_sequence(d_genes)]
        constant = [(gene.name, gene.bases) for gene in others(germlines.c_genes, locus)]
        model = joining(d_genes, sets[-1], locus, _chances)
        loci.append((segments(v_places, locus), segments(j_places, locus), d_names, model, constant))
    return Annotator(germlines.kernel, loci, mutation_rates())


def _chances(genes: Sequence[Gene]) -> Floats:
    return as_shares(usage(genes, _OTHER_ALLELES) ** _USAGE_POWER)
