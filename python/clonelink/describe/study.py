"""A census broken down into groups, with all that is measured on them. The tables and the page both read it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import Floats, Places
from clonelink.describe.abundance import CENSUS_NEEDS, Breakdown, Census
from clonelink.describe.choices import quantiles
from clonelink.describe.diversity import ORDERS, Rarefied, rarefy
from clonelink.describe.options import StudyOptions
from clonelink.describe.overlap import Sharing
from clonelink.describe.texts import rounded
from clonelink.describe.traits import Traits
from clonelink.germline.options import GermlineOptions
from clonelink.mutations.alignments import PROFILES, alignment_needs
from clonelink.repertoire.options import ChainOptions
from clonelink.repertoire.subjects import ISOTYPE_NEEDS
from clonelink.spellings import warn_of_spellings
from clonelink.tables.arrow import as_integers, as_numbers
from clonelink.tables.results import ResultTable

_NAMED_ANYWAY = ("subject_id", "sample_id")  # after their files, if by nothing else
_RAREFIED = ("hill", "lower", "upper", "resampled")
TABLES = ("groups", "abundance", "overlap", "diversity")


def study_needs(chains: ChainOptions, options: StudyOptions, germlines: Sequence[str] = ()) -> Needs:
    by = Needs(required=tuple(name for name in options.by if name not in _NAMED_ANYWAY), labels=tuple(options.by))
    return CENSUS_NEEDS | ISOTYPE_NEEDS | alignment_needs(PROFILES, chains.sequence_column, germlines) | by


class Study:
    """The chains must have been read with `study_needs`. Nothing is measured until it is asked for."""

    def __init__(self, census: Census, options: StudyOptions, genes: GermlineOptions, threads: int) -> None:
        self._genes = genes
        self.census, self.options, self.threads = census, options, threads
        for name in options.by:
            if name not in (*_NAMED_ANYWAY, *census.chains.options.group_by):  # those have had their warning
                warn_of_spellings(census.chains.repertoire.label(name).used(), f"Values of {name}")
        self.breakdown = (
            census.by_sample if tuple(options.by) in ((), ("sample_id",)) else Breakdown(census, options.by)
        )

    @cached_property
    def traits(self) -> Traits:
        return Traits(self.census, self._genes, self.threads)

    @cached_property
    def _indices(self) -> tuple[Floats, Floats]:
        """Each group's Shannon and Gini-Simpson index, not rarefied."""
        shares = self.breakdown.frequencies
        return self.breakdown.sums(-shares * np.log(shares)), self.breakdown.sums(shares * (1 - shares))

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
        breakdown, (shannon, gini_simpson), size = self.breakdown, self._indices, len(self.breakdown.groups)
        largest = np.zeros(size)
        np.maximum.at(largest, breakdown.places, breakdown.frequencies)
        columns = {
            "size": as_integers(np.bincount(breakdown.of_row)),
            "count": as_integers(breakdown.totals),
            "clones": as_integers(breakdown.richness),
            "shared_clones": as_integers(self.sharing.in_group),
            "top_clone_frequency": rounded(largest),
            "shannon": rounded(shannon),
            "gini_simpson": rounded(gini_simpson),
        }
        columns |= self.traits.isotype_columns(breakdown.of_row, size)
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
            "frequency": as_numbers(breakdown.frequencies[order]),
        }
        clone_ids = census.names_of(census.ids[breakdown.clones[order]])
        return {"clone_id": clone_ids} | self._named(breakdown.places[order], columns)

    def _overlap(self) -> ResultTable:
        """One row for each pair of groups that can have clones in common."""
        panels = []
        for each in self.sharing.in_panels():
            a, b = np.triu_indices(len(each.places), 1)
            measures = each.shared[a, b], each.jaccard[a, b], each.morisita_horn[a, b]
            panels.append((each.places[a], each.places[b], *measures))
        firsts, seconds, shared, jaccard, morisita_horn = map(np.concatenate, zip(*panels, strict=True))
        columns: ResultTable = {}
        for places, suffix in ((firsts, "_a"), (seconds, "_b")):
            named = self._named(places, {"clones": as_integers(self.breakdown.richness[places])})
            columns |= {name + suffix: values for name, values in named.items()}
        columns["shared_clones"] = as_integers(shared)
        return columns | {"jaccard": rounded(jaccard), "morisita_horn": rounded(morisita_horn)}

    def _hill_numbers(self) -> ResultTable:
        """One row for each group and order."""
        (shannon, gini_simpson), rarefied, size = self._indices, self.rarefied, len(self.breakdown.groups)
        places = np.repeat(np.arange(size, dtype=np.int32), len(ORDERS))
        observed = np.column_stack([self.breakdown.richness, np.exp(shannon), 1 / (1 - gini_simpson)])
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
