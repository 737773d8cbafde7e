"""How often each change arises in each V gene.

Two sequences that share a mutation may have inherited it, or may each have hit the same hot spot. The rates come from
the data, with each clone counted once: so a hot spot says little, and a large clone's own mutations still say much.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from clonelink import _core
from clonelink.arrays import Floats, Places
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.items import Items
from clonelink.subsets import drawn

_CHANGES = 4 * _core.likelihood.SITES
_EVEN_RATE = 1 / 3  # of a change, if all sites mutate alike and to each other base alike
_PRIOR = constants.PRIOR_MUTATIONS / _core.likelihood.STANDARD_SITES  # as an exposure


@dataclass(frozen=True)
class HotSpots:
    """A wait is one over a change's chance, for a sequence with one mutation for each site."""

    waits: Mapping[str, Floats]  # by V gene, then site and new base
    other_waits: Floats  # for any other gene

    @classmethod
    def even(cls) -> Self:
        """What `fit` would give any change that was seen once, in a gene that is otherwise unknown."""
        return cls({}, np.full(_CHANGES, round(_PRIOR / (1 + _PRIOR * _EVEN_RATE), constants.WAIT_DECIMALS)))

    @classmethod
    def fit(cls, items: Items, counted: Places) -> Self:
        """`counted` has one item of each clone."""
        counted = counted[items.mutation_counts[counted] > 0]
        if items.mutations is None or len(counted) < constants.FEWEST_CLONES_OF_A_GENE:
            return cls.even()
        counted = counted[drawn(items.hashes[counted], constants.MOST_MUTATED_CLONES / len(counted))]
        genes, names = items.v_genes
        clones = np.bincount(genes[counted], minlength=len(names))
        kept = np.argsort(-clones, kind="stable")[: constants.MOST_GENES]
        kept = kept[clones[kept] >= constants.FEWEST_CLONES_OF_A_GENE]
        row_of_gene = np.zeros(len(names), np.int32)  # row 0 collects the other genes
        row_of_gene[kept] = np.arange(1, len(kept) + 1)
        counts, exposure_units = items.mutations.count_changes(
            items.places[counted], row_of_gene[genes[counted]], gene_count=len(kept) + 1, threads=items.threads
        )
        changes = counts.reshape(len(kept) + 1, -1, 4)
        exposure = exposure_units.reshape(len(kept) + 1, -1, 1) / _core.likelihood.EXPOSURE_UNIT

        # Counted from the junction, many sites are homologous between genes, so each gene borrows from all.
        of_all_genes = (np.maximum(changes.sum(axis=0), 1) + _PRIOR * _EVEN_RATE) / (exposure.sum(axis=0) + _PRIOR)
        borrowed = (of_all_genes + _EVEN_RATE) / 2
        # A change is looked up only when a sequence has it, so it has been seen once at least.
        waits = (exposure + _PRIOR) / (np.maximum(changes, 1) + _PRIOR * borrowed)
        waits[0] = _PRIOR / (1 + _PRIOR * borrowed)
        waits = waits.reshape(len(waits), -1).round(constants.WAIT_DECIMALS)
        return cls({names[gene]: row for gene, row in zip(kept, waits[1:], strict=True)}, waits[0])

    def kernel(self, items: Items) -> _core.likelihood.SharingModel:
        row_of_name = {name: row for row, name in enumerate(self.waits, 1)}
        return _core.likelihood.SharingModel(
            waits=np.array([self.other_waits, *self.waits.values()], np.float32),
            rows=np.array([row_of_name.get(name, 0) for name in items.v_genes[1]], np.int32),
            fractions=constants.FRACTIONS,
        )
