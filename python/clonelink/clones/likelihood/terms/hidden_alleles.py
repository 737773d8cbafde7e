"""How often strangers seem to share mutations, because they share an allele that the aligner's reference lacks.

A subject's common alleles are recognised and undone beforehand. Those of little-used genes are not, and in mice whole
genes are missing from the reference. So pairs of one subject and V gene that cannot be relatives are weighed as if they
were. The share of them that seems to have an ancestor becomes a part of the null.
"""

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats, Groups, Places
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items
from clonelink.clones.likelihood.terms.kinship import mixture_weights
from clonelink.subsets import Hashes, drawn, mixed

# The weights of FRACTIONS for strangers that share nothing but hot spots.
INDEPENDENT = np.eye(len(constants.FRACTIONS))[0]


def fit_stranger_weights(
    items: Items, mutations: _core.likelihood.SharingModel, counted: Places, hashes: Hashes, owners: Groups
) -> Floats:
    """`counted` has one item of each clone. `hashes` has those clones' hashes, and `owners` their subjects."""
    mutated = np.flatnonzero(items.mutation_counts[counted] > 0)
    mutated = mutated[drawn(hashes[mutated], constants.STRANGER_ITEMS / max(len(mutated), 1))]
    genes = items.v_genes[0][counted[mutated]]
    order = np.lexsort((mixed(hashes[mutated]), genes, owners[mutated]))
    lined_up, genes = mutated[order], genes[order]

    # Each clone is paired with the next of its subject and gene, if that has another J gene or length.
    firsts, seconds = counted[lined_up[:-1]], counted[lined_up[1:]]
    paired = (genes[:-1] == genes[1:]) & (owners[lined_up[:-1]] == owners[lined_up[1:]])
    if items.shape.has_d:
        paired &= items.pools[firsts] != items.pools[seconds]
    by_hash = np.flatnonzero(paired)[np.argsort(hashes[lined_up[:-1]][paired])]  # sums must not depend on row order
    _, sites, ratios = mutations.overlaps(items.sequences, firsts[by_hash], seconds[by_hash])
    ratios = np.minimum(ratios.reshape(-1, len(INDEPENDENT))[sites > 0], constants.MOST_BY_ALLELE)
    start = constants.FIRST_INDEPENDENT * INDEPENDENT + constants.FIRST_WEIGHT
    return mixture_weights(ratios, INDEPENDENT, constants.PRIOR_STRANGERS, start=start)
