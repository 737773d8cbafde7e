"""A census broken down into groups, with all that is measured on them. The tables and the page both read it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import Floats, Places
from clonelink.describe.abundance import CENSUS_NEEDS, Census, needs_to_break_down
from clonelink.describe.choices import quantiles
from clonelink.describe.diversity import ORDERS, Diversity, Rarefied, measure_diversity, rarefy
from clonelink.describe.options import StudyOptions
from clonelink.describe.overlap import Sharing
from clonelink.describe.traits import Traits, switched_shares, trait_needs
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.arrow import as_floats, as_integers
from clonelink.tables.results import SHARE_DECIMALS, ResultTable

_RAREFIED = ("hill", "lower", "upper", "resampled")
TABLES = ("groups", "abundance", "overlap", "diversity")


def study_needs(chains: ChainOptions, options: StudyOptions, germlines: Sequence[str] = ()) -> Needs:
    return CENSUS_NEEDS | trait_needs(chains, germlines) | needs_to_break_down(options.by)


class Study:
    """The chains must have been read with `study_needs`. Nothing is measured until it is asked for."""

    def __init__(self, census: Census, options: StudyOptions, threads: int) -> None:
        self.census, self.options, self.threads = census, options, threads
        self.breakdown = census.break_down(options.by)

    @cached_property
    def traits(self) -> Traits:
        return Traits.measure(self.census, self.threads)

    @cached_property
    def diversity(self) -> Diversity:
        return measure_diversity(self.breakdown)

    @cached_property
    def rarefied(self) -> Rarefied:
        return rarefy(self.breakdown, self.options.depth)

    @cached_property
    def sharing(self) -> Sharing:
        return Sharing(self.breakdown)

    def table(self, name: str) -> ResultTable:
        makers = {"abundance": self._abundance, "overlap": self._overlap, "diversity": self._hill_numbers}
        return self.groups if name == "groups" else makers[name]()

    @cached_property
    def groups(self) -> ResultTable:
        """One row for each group."""
        breakdown, diversity, size = self.breakdown, self.diversity, len(self.breakdown.groups)
        columns = {
            "size": as_integers(np.bincount(breakdown.of_row)),
            "count": as_integers(breakdown.totals),
            "clones": as_integers(diversity.richness),
            "shared_clones": as_integers(self.sharing.in_group),
            "top_clone_frequency": rounded(diversity.largest),
            "shannon": rounded(diversity.shannon),
            "gini_simpson": rounded(diversity.gini_simpson),
        }
        if isotypes := self.traits.isotype_sizes(breakdown.of_row, size):
            columns |= {f"isotype_{name}": as_integers(sizes) for name, sizes in isotypes.items()}
            columns["switched_share"] = rounded(switched_shares(isotypes))
        if (loads := self.traits.mutation_loads) is not None:
            aligned = np.bincount(breakdown.of_row, ~np.isnan(loads))
            columns["aligned"] = as_integers(aligned)
            quartiles = quantiles(loads, breakdown.of_row, size, 0.25, 0.5, 0.75)
            names = ("lower_quartile", "median", "upper_quartile")
            columns |= {f"{name}_mu_freq": rounded(values) for name, values in zip(names, quartiles, strict=True)}
            unmutated = np.bincount(breakdown.of_row, loads == 0)
            columns["unmutated_share"] = rounded(unmutated / np.where(aligned > 0, aligned, np.nan))
        return self._named(np.arange(size, dtype=np.int32), columns)

    def _abundance(self) -> ResultTable:
        """One row for each clone in each group that holds it, in the order of the table of clones."""
        census, breakdown = self.census, self.breakdown
        order = np.argsort(np.argsort(census.ranking)[breakdown.clones], kind="stable")
        columns = {
            "size": as_integers(breakdown.sizes[order]),
            "count": as_integers(breakdown.counts[order]),
            "frequency": as_floats(breakdown.frequencies[order]),
        }
        clone_ids = census.names_of(census.ids[breakdown.clones[order]])
        return {"clone_id": clone_ids} | self._named(breakdown.places[order], columns)

    def _overlap(self) -> ResultTable:
        """One row for each pair of groups that can have clones in common."""
        overlaps = self.sharing.in_panels()
        pairs = [np.triu_indices(len(overlap.places), 1) for overlap in overlaps]

        def gathered(measure: str) -> Floats:
            return np.concatenate([getattr(each, measure)[pair] for each, pair in zip(overlaps, pairs, strict=True)])

        columns: ResultTable = {}
        for side, suffix in enumerate(("_a", "_b")):
            places = np.concatenate([each.places[pair[side]] for each, pair in zip(overlaps, pairs, strict=True)])
            named = self._named(places, {"clones": as_integers(self.diversity.richness[places])})
            columns |= {name + suffix: values for name, values in named.items()}
        columns["shared_clones"] = as_integers(gathered("shared"))
        return columns | {name: rounded(gathered(name)) for name in ("jaccard", "morisita_horn")}

    def _hill_numbers(self) -> ResultTable:
        """One row for each group and order."""
        diversity, rarefied, size = self.diversity, self.rarefied, len(self.breakdown.groups)
        places = np.repeat(np.arange(size, dtype=np.int32), len(ORDERS))
        observed = np.column_stack([diversity.richness, np.exp(diversity.shannon), 1 / (1 - diversity.gini_simpson)])
        columns = {
            "count": as_integers(self.breakdown.totals[places]),
            "q": as_integers(np.tile(ORDERS, size)),
            "observed": rounded(observed.ravel()),
            "depth": as_integers(rarefied.depths[places]),
        }
        return self._named(places, columns | {name: rounded(getattr(rarefied, name).ravel()) for name in _RAREFIED})

    def _named(self, places: Places, columns: ResultTable) -> ResultTable:
        """The columns that say which group each row is of, followed by these."""
        groups = self.breakdown.groups

        def spread(values: Sequence[str]) -> pa.Array:
            return _core.rows.take(list(values), places)

        own = {"group": spread([group.name for group in groups]), "unit": spread([group.unit for group in groups])}
        own |= columns
        named = {"subject_id": spread([group.subject for group in groups])} if any(g.subject for g in groups) else {}
        for at, name in enumerate(self.breakdown.by):
            if not any(group.values[at] for group in groups):
                continue
            # "group" is a common name for a study's own column.
            named[f"by_{name}" if name in (*own, "clone_id") else name] = spread([group.values[at] for group in groups])
        return named | own


def rounded(numbers: Floats) -> pa.Array:
    return as_floats(numbers.round(SHARE_DECIMALS) + 0)  # the sum turns -0 into 0
