"""Changes that many unrelated lineages share say little about kinship, whether hot spots, selection or an allele that
the genotype could not prove have made them. The grouping leaves them out. They are still mutations everywhere else."""

import math

from clonelink.arrays import Groups, Places, group_numbers, rows_where
from clonelink.mutations.rows import Mutations
from clonelink.repertoire.chains import Chains
from clonelink.subsets import Hashes, representatives

# A change recurs if this many of a subject's lineages of the gene carry it, and one of these shares of them.
_FEWEST_CARRIERS = 5
_SHARE_OF_CLASSES = 0.3  # below the half that one of two alleles gives
_SHARE_OF_QUIET_CLONES, _QUIET_MUTATIONS = 0.1, 8  # among rows with so few mutations even a hot spot is rare


def without_recurrent(
    mutations: Mutations, chains: Chains, places: Places, clones: Groups, families: Groups, hashes: Hashes, threads: int
) -> Mutations:
    """For these of all chains. Changes are judged within each of the `families`, so that every shard judges alike.

    The rough `clones` may leave a large, mutated clone in pieces, whose common mutations must stay. So lineages are
    told apart by J gene and length and, only among chains with few mutations, by clone. Each counts once, by the chain
    with the lowest hash.
    """
    every = chains.all
    v, j = (every.plain_calls(name).codes[places] for name in ("v_call", "j_call"))
    genes = group_numbers(chains.subjects[every.rows_of(places)], v, families)
    classes, aligned = group_numbers(j, every.lengths[places]), rows_where(mutations.sites() > 0)
    passes = ((classes, math.inf, _SHARE_OF_CLASSES), (clones, _QUIET_MUTATIONS, _SHARE_OF_QUIET_CLONES))
    for lineages, most_mutations, share in passes:
        counted = aligned[representatives(group_numbers(genes[aligned], lineages[aligned]), hashes[aligned])]
        counted = counted[mutations.counts()[counted] <= most_mutations]
        mutations = mutations.without_common(genes, counted, _FEWEST_CARRIERS, share, threads)
    return mutations
