"""What a row shows of its cell's history: the isotype, and the load of somatic mutations.

Both are summed over rows and not over their counts, so that the transcripts of a few plasma cells do not speak for a
whole sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Floats, Groups, rows_where
from clonelink.describe.abundance import Census
from clonelink.germline.isotypes import UNSWITCHED
from clonelink.mutations.alignments import PROFILES, alignment_needs
from clonelink.mutations.rows import differences_of, mutation_loads, without_alleles
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import ISOTYPE_NEEDS


def trait_needs(options: ChainOptions, germlines: Sequence[str]) -> Needs:
    return ISOTYPE_NEEDS | alignment_needs(PROFILES, options.sequence_column, germlines)


@dataclass(frozen=True)
class Traits:
    """One value for each row of the census. A trait that no row has is None."""

    isotypes: Categories | None  # a gene such as IGHG1, or a class if the call leaves the subclass open
    mutation_loads: Floats | None  # the share of V and J bases outside the junction that differ; NaN if unknown

    @classmethod
    def measure(cls, census: Census, threads: int) -> Self:
        chains, loads = census.chains, None
        if differences := differences_of(chains, census.rows, threads):
            loads = mutation_loads(without_alleles(differences, chains, census.rows, census.clones, threads))
        isotypes = chains.repertoire.isotypes().at(census.rows)
        return cls(isotypes if isotypes.codes.any() else None, loads)

    def isotype_sizes(self, groups: Groups, size: int, chosen: Groups | slice = slice(None)) -> dict[str, Floats]:
        """For each isotype, its rows in each group. `groups` are those of the `chosen` rows."""
        if self.isotypes is None:
            return {}
        codes, occurs = self.isotypes.codes[chosen], np.bincount(self.isotypes.codes) > 0
        names = ((code, self.isotypes.values[code]) for code in rows_where(occurs))
        return {name: np.bincount(groups[codes == code], minlength=size).astype(float) for code, name in names if name}


def switched_shares(sizes: dict[str, Floats]) -> Floats:
    """From `isotype_sizes`: of the rows with an isotype, those that are neither IgM nor IgD. NaN if there is none."""
    known = np.sum(list(sizes.values()), axis=0)
    switched = known - sum(counts for name, counts in sizes.items() if name.startswith(UNSWITCHED))
    shares: Floats = switched / np.where(known > 0, known, np.nan)
    return shares
