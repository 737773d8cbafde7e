"""What a row shows of its cell's history: the isotype, and the load of somatic mutations.

Both are summed over rows and not over their counts, so that the transcripts of a few plasma cells do not speak for a
whole sample.
"""

import numpy as np

from clonelink.arrays import Floats, Groups, rows_where
from clonelink.describe.abundance import Census
from clonelink.describe.texts import rounded
from clonelink.germline.isotypes import UNSWITCHED
from clonelink.germline.options import GermlineOptions
from clonelink.mutations.genotype import find_genotype
from clonelink.mutations.rows import differences_of, mutation_loads
from clonelink.tables.arrow import as_integers
from clonelink.tables.results import ResultTable


class Traits:
    """One value for each row of the census."""

    def __init__(self, census: Census, genes: GermlineOptions, threads: int) -> None:
        chains = census.chains
        # A gene such as IGHG1, or a class if the call leaves the subclass open.
        self._isotypes = chains.repertoire.isotypes().at(census.rows)
        # The share of V and J bases outside the junction that differ; NaN if unknown, and None if no row has one.
        self.mutation_loads: Floats | None = None
        if differences := differences_of(chains, census.rows, threads):
            genotype = find_genotype(chains, census.rows, differences, census.clones, genes, threads)
            loads = mutation_loads(genotype.mutations())
            self.mutation_loads = None if np.isnan(loads).all() else loads

    def isotype_columns(self, groups: Groups, size: int, chosen: Groups | slice = slice(None)) -> ResultTable:
        """Each group's rows of each isotype, and the share of them that are neither IgM nor IgD.

        `groups` are those of the `chosen` rows.
        """
        codes, names = self._isotypes.codes[chosen], self._isotypes.values
        present = [code for code in rows_where(np.bincount(self._isotypes.codes) > 0) if names[code]]
        sizes = {names[code]: np.bincount(groups[codes == code], minlength=size) for code in present}
        if not sizes:
            return {}
        known = np.sum(list(sizes.values()), axis=0)
        switched = known - sum(counts for name, counts in sizes.items() if name.startswith(UNSWITCHED))
        columns = {f"isotype_{name}": as_integers(counts) for name, counts in sizes.items()}
        return columns | {"switched_share": rounded(switched / np.where(known > 0, known, np.nan))}
