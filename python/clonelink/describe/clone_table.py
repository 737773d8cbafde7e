"""One row for each clone: what it is made of, where it was found, and one real member to stand for it.

A clone's commonest heavy chain and its commonest light chain may never have met in one cell. An antibody is therefore
ordered from the representative, whose chains did.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Places, commonest, distinct_in_each, group_numbers, group_sizes, rows_where
from clonelink.describe.abundance import Breakdown
from clonelink.describe.choices import best_places, heaviest_texts, quantiles
from clonelink.describe.picked_rows import Picked, fetch_chains
from clonelink.describe.study import Study
from clonelink.describe.texts import listed_counts, listed_names, rounded, sequences_at, text_codes, texts_at
from clonelink.germline.calls import Calls
from clonelink.repertoire.counts import chain_strengths
from clonelink.tables.arrow import as_integers, spelled_out
from clonelink.tables.results import ResultTable

CLONE_TABLE_NEEDS = Needs(texts=("sequence_id",))
MOST_COUNT_COLUMNS = 50
_CLONES_AT_ONCE = 1 << 16
_WHOLE_SEQUENCES = ("sequence", "sequence_alignment")  # in order of preference


class CloneTable:
    """For some clones of a study, in their order."""

    def __init__(self, study: Study, clones: Places) -> None:
        census = study.census
        self._study, self._census, self._chains = study, census, census.chains
        self._clones, self._size = clones, len(clones)
        self._place_of_clone = np.full(len(census.ids), -1, np.int32)
        self._place_of_clone[clones] = np.arange(len(clones))
        # The census's entries that belong to these clones, with the row, the clone's place and the say of each.
        self._chosen = rows_where(self._place_of_clone[census.clones] >= 0)
        self._rows, self._places = census.rows[self._chosen], self._place_of_clone[census.clones[self._chosen]]
        self._votes = census.votes[self._chosen]
        self._junctions = sequences_at(self._chains.junctions, self._rows)
        self._commonest = heaviest_texts(self._junctions, self._places, self._votes)
        self._all = self._chains.all

    def parts(self) -> Iterator[ResultTable]:
        """The whole table, some clones at a time. Reads the inputs once more, for the representatives."""
        breakdown = self._study.breakdown
        prefix = f"count_{'_'.join(breakdown.by)}_"
        by_group = {} if breakdown is self._census.by_sample else self._count_columns(breakdown, prefix)
        columns = self.outline() | by_group | self._representatives()
        for start in range(0, self._size, _CLONES_AT_ONCE):
            part = {name: column[start : start + _CLONES_AT_ONCE] for name, column in columns.items()}
            yield {name: column.gathered() if isinstance(column, Picked) else column for name, column in part.items()}

    def outline(self) -> ResultTable:
        census, clones = self._census, self._clones
        columns = {"clone_id": census.names_of(census.ids[clones])} | self._scope() | self._heavy_chains()
        columns |= self._light_genes()
        columns["size"] = as_integers(census.sizes[clones])
        columns["distinct_junctions"] = as_integers(self._commonest.distinct)
        columns["count"] = as_integers(census.counts[clones])
        if census.has_cells_and_bulk:
            columns["cells"] = as_integers(census.cell_counts[clones])
        return columns | self._counts_by_sample() | self._traits()

    def _scope(self) -> ResultTable:
        repertoire, columns = self._chains.repertoire, {}
        if repertoire.subjects.codes.any():
            named = repertoire.subjects.codes[self._rows] > 0
            subjects = repertoire.subjects.at(self._rows[named])
            columns["subject_id"] = listed_names(subjects, self._places[named], self._size)
        for name in self._chains.options.group_by:
            if name not in ("subject_id", "v_call", "j_call"):
                columns[name] = self._commonest_of(repertoire.label(name).at(self._rows), self._places)
        return columns

    def _heavy_chains(self) -> ResultTable:
        chains, options = self._chains, self._chains.options
        calls = {"v_call": chains.v, "j_call": chains.j}
        if "c_call" in chains.repertoire.labels:
            calls["c_call"] = Calls.parse(chains.repertoire.labels["c_call"], options)
        columns = {name: self._commonest_of(c.spelled().at(self._rows), self._places) for name, c in calls.items()}
        junctions = texts_at(self._junctions, self._commonest.places)
        return columns | self._with_translation(options.sequence_column, junctions)

    def _light_genes(self) -> ResultTable:
        lights, entries = self._lights
        calls = {"v_call_light": self._all.v, "j_call_light": self._all.j} if len(self._all.lights) else {}
        return {name: self._commonest_of(c.spelled().at(lights), self._places[entries]) for name, c in calls.items()}

    def _traits(self) -> ResultTable:
        traits = self._study.traits
        columns = traits.isotype_columns(self._places, self._size, self._chosen)
        if traits.mutation_loads is not None:
            (medians,) = quantiles(traits.mutation_loads[self._chosen], self._places, self._size, 0.5)
            columns["median_mu_freq"] = rounded(medians)
        return columns

    def _counts_by_sample(self) -> ResultTable:
        breakdown, entries = self._census.by_sample, self._entries_of(self._census.by_sample)
        places, groups = self._place_of_clone[breakdown.clones[entries]], breakdown.places[entries]
        # The cells and the bulk rows of one sample are two groups.
        known: dict[object, int] = {}
        samples = np.array([known.setdefault((each.subject, each.values), len(known)) for each in breakdown.groups])
        return {
            "samples": as_integers(distinct_in_each(places, samples[groups])),
            "sample_counts": listed_counts(
                self._names(breakdown), groups, breakdown.counts[entries], places, self._size
            ),
        } | self._count_columns(breakdown, "count_")

    def _names(self, breakdown: Breakdown) -> list[str]:
        """A clone keeps to its subject, so namesakes from other subjects can share a column."""
        return breakdown.labels if self._chains.options.pool_subjects else breakdown.names_in_panels

    def _count_columns(self, breakdown: Breakdown, prefix: str) -> ResultTable:
        names = [prefix + name for name in self._names(breakdown)]
        headings = {name: at for at, name in enumerate(dict.fromkeys(names))}
        if not 1 < len(headings) <= MOST_COUNT_COLUMNS:
            return {}
        entries = self._entries_of(breakdown)
        wide = np.zeros((len(headings), self._size), np.int64)
        columns = np.array([headings[name] for name in names])[breakdown.places[entries]]
        wide[columns, self._place_of_clone[breakdown.clones[entries]]] = breakdown.counts[entries]
        return {name: as_integers(wide[at]) for name, at in headings.items()}

    def _entries_of(self, breakdown: Breakdown) -> Places:
        """Those of these clones, by the clone's place."""
        entries = rows_where(self._place_of_clone[breakdown.clones] >= 0)
        return entries[np.argsort(self._place_of_clone[breakdown.clones[entries]], kind="stable")]

    def _representatives(self) -> dict[str, pa.Array | Picked]:
        repertoire, (best, lights) = self._chains.repertoire, self._choose_representatives()
        rows = self._rows[best]
        wanted = rows if lights is None else np.concatenate([rows, lights])
        names = ["sequence_id", "cell_id", *_WHOLE_SEQUENCES]
        fetched = fetch_chains(self._all, names, wanted, self._study.threads, _with_whole_sequences)
        columns: ResultTable = {}
        chosen: dict[str, pa.Array | Picked] = {}
        if (samples := repertoire.samples.at(rows)).codes.any():
            chosen["sample_id"] = spelled_out(samples)
        chosen |= _filled({name: fetched[name][: self._size] for name in ("cell_id", "sequence_id", "sequence")})
        if lights is not None:
            columns = self._with_translation("junction_light", sequences_at(self._all.junctions, lights))
            chosen[self._chains.options.sequence_column] = texts_at(self._junctions, best)
            chosen |= _filled({f"{name}_light": fetched[name][self._size :] for name in ("sequence_id", "sequence")})
        return columns | {f"representative_{name}": column for name, column in chosen.items()}

    def _choose_representatives(self) -> tuple[Places, Places | None]:
        """Each clone's entry, and that entry's light chain or -1.

        It is a cell with a light chain if the clone has one, then a row with the commonest junction, then one with
        the light junction that most of those have, then the one with the most molecules.
        """
        repertoire, has_commonest = self._chains.repertoire, self._commonest.has_it
        scores = [self._census.in_cell[self._chosen], has_commonest, chain_strengths(repertoire, self._rows)]
        lights = self._strongest_lights() if len(self._all.lights) else None
        if lights is not None:
            junctions = text_codes(sequences_at(self._all.junctions, lights))
            alike = group_sizes(group_numbers(self._places, has_commonest, junctions))
            scores = [lights >= 0, *scores[:2], alike, scores[2]]
        scores.append(-repertoire.samples.at(self._rows).ranks())
        names = texts_at(repertoire.texts["sequence_id"], self._rows) if "sequence_id" in repertoire.texts else None
        best = best_places(self._places, self._size, *scores, names=names)
        return best, None if lights is None else lights[best]

    def _strongest_lights(self) -> Places:
        """For each entry, its cell's or -1."""
        lights, entries = self._lights
        strengths = chain_strengths(self._chains.repertoire, self._all.rows_of(lights))
        best = best_places(entries, len(self._rows), strengths, names=sequences_at(self._all.junctions, lights))
        return np.append(lights, -1).astype(np.int32)[best]

    @cached_property
    def _lights(self) -> tuple[Places, Places]:
        """The light chains that belong to these clones, and the entry of each one's heavy chain."""
        entry_of_row = np.full(self._chains.repertoire.rows, -1, np.int32)
        entry_of_row[self._rows] = np.arange(len(self._rows))
        entries = entry_of_row[self._all.heavy_rows]
        return self._all.lights[entries >= 0], entries[entries >= 0]

    def _commonest_of(self, column: Categories, places: Places) -> pa.Array:
        return _core.rows.take(column.values, commonest(column, places, self._size))

    def _with_translation(self, name: str, junctions: pa.Array) -> ResultTable:
        if self._chains.options.compares_residues:
            return {name if name.lower().endswith("_aa") else f"{name}_aa": junctions}
        return {name: junctions, f"{name}_aa": _core.rows.translate(junctions)}


def _with_whole_sequences(columns: ResultTable) -> ResultTable:
    """`sequence` becomes the read where the input has it, and otherwise its aligned stretch, without gaps."""
    choices = [columns[name] for name in _WHOLE_SEQUENCES]
    return {name: columns[name] for name in ("sequence_id", "cell_id")} | {"sequence": _core.rows.ungapped(choices)}


def _filled(columns: dict[str, Picked]) -> dict[str, Picked]:
    return {name: column for name, column in columns.items() if column.has_text()}
