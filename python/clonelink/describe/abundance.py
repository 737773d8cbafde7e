"""How much each row weighs, and how much of each clone each group of rows holds.

A cell is one B cell. A bulk row's count is molecules or reads, of which one plasma cell gives thousands. Their sum
would mean nothing, so every row has a unit, and rows of different units are never in one group.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from clonelink.airr.columns import Needs
from clonelink.airr.standard import COUNTS
from clonelink.arrays import (
    Floats,
    Groups,
    Mask,
    Places,
    count_distinct,
    factorize,
    group_numbers,
    group_sizes,
    natural_key,
    rows_where,
)
from clonelink.errors import DataError
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.counts import UNITS, weigh_rows
from clonelink.tables.arrow import as_integers

CENSUS_NEEDS = Needs(labels=COUNTS)


class Census:
    """The rows that make clones, each with its clone, unit and weight. Clones count from 0, in the order of `ids`."""

    def __init__(self, chains: Chains, clone_ids: Groups, names: pa.Array | None = None) -> None:
        """`names` has what each id is called, if not by its number."""
        self.chains, self.row_ids, self._names = chains, clone_ids, names
        self.rows = rows_where((clone_ids > 0) & chains.is_leading)
        if len(self.rows) == 0:
            hint = "; --locus names the chain that made the clones" if clone_ids.any() else ""
            raise DataError(
                f"{chains.repertoire.name}: no {' or '.join(chains.options.locus)} row has a clone_id{hint}"
            )
        self.clones, firsts = factorize(clone_ids[self.rows])
        self.ids = clone_ids[self.rows[firsts]]
        self.sizes = np.bincount(self.clones).astype(np.int32)  # each clone's number of rows, light chains aside
        self.in_cell, shares = self._find_cells()
        self.has_cells_and_bulk = bool(self.in_cell.any() and not self.in_cell.all())
        weights, self.units = weigh_rows(chains.repertoire, self.rows, self.in_cell)
        self.weights = weights * shares

    def names_of(self, ids: Groups) -> pa.Array:
        """As they stand in clone_id."""
        return as_integers(ids) if self._names is None else self._names.take(as_integers(ids))

    @cached_property
    def spans_subjects(self) -> bool:
        return count_distinct(self.clones, self.chains.subjects[self.rows]) > len(self.ids)

    @cached_property
    def cell_counts(self) -> Floats:
        return np.rint(np.bincount(self.clones, self.weights * self.in_cell))

    @cached_property
    def counts(self) -> Floats:
        """Each clone's cells or, if the study has bulk rows, their count alone."""
        if self.in_cell.all():
            return self.cell_counts
        return np.rint(np.bincount(self.clones, self.weights * ~self.in_cell))

    @cached_property
    def votes(self) -> Floats:
        """Each row's say in what stands for its clone. In a clone that has cells, only they have one."""
        return np.where(self.in_cell | (self.cell_counts == 0)[self.clones], self.weights, 0)

    @cached_property
    def ranking(self) -> Places:
        """The clones by falling count, then by id. With both cells and bulk rows, by their larger share of either."""
        standing = self.counts
        if self.has_cells_and_bulk:
            standing = np.maximum(self.counts / self.counts.sum(), self.cell_counts / self.cell_counts.sum())
        return np.lexsort((self.ids, -standing)).astype(np.int32)

    @cached_property
    def by_sample(self) -> "Breakdown":
        return Breakdown(self, ("sample_id",))

    def _find_cells(self) -> tuple[Mask, Floats]:
        """Which rows come from single cells, and the share of its cell that each stands for in its clone."""
        repertoire = self.chains.repertoire
        is_a_cell = self.chains.all.holds_two[self.rows]
        if repertoire.cells is None:
            return is_a_cell, np.ones(len(self.rows))
        cells = repertoire.cells[self.rows]
        return is_a_cell | (cells > 0), np.where(cells > 0, 1 / group_sizes(group_numbers(cells, self.clones)), 1)


@dataclass(frozen=True)
class Group:
    subject: str
    values: tuple[str, ...]  # of the columns that make the groups
    unit: str
    name: str  # tells it from the others of its subject


class Breakdown:
    """The census's rows in groups, each of one subject and one unit, in the order of their names.

    `clones`, `places`, `sizes` and `counts` have an entry for each clone in each group that holds it, by clone and
    then by group. `totals` and `richness` have each group's count and its number of clones.
    """

    def __init__(self, census: Census, by: Sequence[str]) -> None:
        self.census = census
        self.by = tuple(name for name in dict.fromkeys(by) if name != "subject_id")
        self.of_row, self.groups = self._find_groups()
        entries, firsts = factorize(census.clones, self.of_row)
        clones, places = census.clones[firsts], self.of_row[firsts]
        order = np.argsort(clones.astype(np.int64) * len(self.groups) + places, kind="stable")
        self.clones, self.places = clones[order], places[order]
        self.sizes = np.bincount(entries)[order]
        self.counts = np.maximum(np.rint(np.bincount(entries, census.weights)), 1)[order]
        self.totals, self.richness = self.sums(self.counts), self.sums(self.counts > 0)
        self.frequencies = self.counts / self.totals[self.places]

    def sums(self, values: Floats | Mask) -> Floats:
        """For each group, the sum over its entries."""
        return np.bincount(self.places, values, len(self.groups)).astype(float)

    @cached_property
    def labels(self) -> list[str]:
        """Names that tell all groups apart."""
        if len({group.name for group in self.groups}) == len(self.groups):
            return [group.name for group in self.groups]
        return ["/".join(filter(None, (group.subject, group.name))) for group in self.groups]

    @cached_property
    def panels(self) -> dict[str, Places]:
        """The groups that can have clones in common: those of each subject, or all if clones span subjects."""
        places = defaultdict(list)
        for place, group in enumerate(self.groups):
            places["" if self.census.spans_subjects else group.subject].append(place)
        return {name: np.array(listed, np.int32) for name, listed in places.items()}

    @property
    def names_in_panels(self) -> list[str]:
        return self.labels if self.census.spans_subjects else [group.name for group in self.groups]

    def _find_groups(self) -> tuple[Places, list[Group]]:
        census, repertoire = self.census, self.census.chains.repertoire
        columns = [repertoire.samples if name == "sample_id" else repertoire.label(name) for name in self.by]
        codes, firsts = factorize(census.units, *(each.codes[census.rows] for each in (repertoire.subjects, *columns)))
        rows, units = census.rows[firsts], [UNITS[unit] for unit in census.units[firsts]]
        keys = [(repertoire.subjects[row], *(column[row] for column in columns)) for row in rows]
        has_values, uses = any(any(key[1:]) for key in keys), Counter(keys)

        def as_group(key: tuple[str, ...], unit: str) -> Group:
            name = "/".join(value or "unnamed" for value in key[1:]) if has_values else "all"
            return Group(key[0], key[1:], unit, f"{name} ({unit})" if uses[key] > 1 else name)

        order = sorted(range(len(keys)), key=lambda at: ([*map(natural_key, keys[at])], units[at]))
        return np.argsort(order).astype(np.int32)[codes], [as_group(keys[at], units[at]) for at in order]
