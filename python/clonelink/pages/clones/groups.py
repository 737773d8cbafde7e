"""The page's tables of groups: which samples or groups of --by fit on it, and their numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from clonelink.arrays import Floats, Places, rows_where
from clonelink.describe.choices import best_places
from clonelink.describe.clone_table import CloneTable
from clonelink.describe.overlap import Overlap
from clonelink.describe.study import Study
from clonelink.germline.isotypes import CLASSES
from clonelink.repertoire.options import ChainOptions
from clonelink.tables.results import ResultTable

# What a page can show and stay readable. It says so wherever it leaves something out; --tables has everything.
_MOST_TABLE_ROWS, _MOST_PLOTTED_GROUPS = 300, 60
_MOST_PANELS, _MOST_CURVE_PANELS, _MOST_IN_A_PANEL = 60, 12, 16
_TRACKED_CLONES = 10


@dataclass(frozen=True)
class Panel:
    """The groups of one subject."""

    subject: str
    places: Places  # those that are shown, the largest
    names: list[str]
    groups: int  # all that it has


class GroupViews:
    def __init__(self, study: Study) -> None:
        self._study, self._breakdown = study, study.breakdown
        by = self._breakdown.by
        self.noun = "sample" if by == ("sample_id",) else "group"
        self.heading = "Sample" if by == ("sample_id",) else " / ".join(by) or "Group"
        self.count = len(self._breakdown.groups)
        self.has_subjects = any(group.subject for group in self._breakdown.groups)
        self._places = np.arange(self.count, dtype=np.int32)
        self.plotted_groups = self._largest(self._places, _MOST_PLOTTED_GROUPS)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The table of groups, with each one's rarefied diversity and its isotypes by class."""
        table, rarefied, rows = pa.table(self._study.groups).to_pylist(), self._study.rarefied, []
        for place in self._largest(self._places, _MOST_TABLE_ROWS):
            hill = zip(rarefied.hill[place], rarefied.lower[place], rarefied.upper[place], strict=True)
            row = table[place] | {"depth": int(rarefied.depths[place])}
            row["hill"] = [] if np.isnan(rarefied.hill[place, 0]) else list(hill)
            classes = {name: sum(n for key, n in row.items() if key.startswith(f"isotype_{name}")) for name in CLASSES}
            rows.append(row | {"classes": classes, "with_isotype": sum(classes.values())})
        return rows

    @cached_property
    def classes(self) -> list[str]:
        return [name for name in CLASSES if any(row["classes"][name] for row in self.rows)]

    @cached_property
    def panels(self) -> list[Panel]:
        names, panels = self._breakdown.names_in_panels, []
        for subject, places in self._breakdown.panels.items():
            shown = self._largest(places, _MOST_IN_A_PANEL)
            panels.append(Panel(subject, shown, [names[place] for place in shown], len(places)))
        return panels

    @cached_property
    def curve_panels(self) -> list[Panel]:
        """Subjects that have one group each share a panel, so that their curves can be compared."""
        if self.comparable:
            return self.panels[:_MOST_CURVE_PANELS]
        shown = self._largest(self._places, _MOST_IN_A_PANEL)
        groups = [self._breakdown.groups[place] for place in shown]
        return [Panel("", shown, [group.subject or group.name for group in groups], self.count)]

    @cached_property
    def comparable(self) -> list[Panel]:
        return [panel for panel in self.panels if panel.groups > 1]

    @cached_property
    def sharing(self) -> list[tuple[Panel, Overlap]]:
        return [(panel, self._study.sharing.between(panel.places)) for panel in self.comparable[:_MOST_PANELS]]

    @cached_property
    def tracks(self) -> list[tuple[Panel, list[dict[str, Any]], Floats]]:
        """For each subject, the clones that reach the highest frequency in any of its groups.

        The frequencies have a row for each clone and a column for each group of the panel.
        """
        chosen = [(panel, *self._track(panel)) for panel in self.comparable[:_MOST_PANELS]]
        chosen = [(panel, clones, frequencies) for panel, clones, frequencies in chosen if len(clones)]
        if not chosen:
            return []
        table = CloneTable(self._study, np.concatenate([clones for _, clones, _ in chosen])).outline()
        records = iter(as_records(table, self._study.census.chains.options))
        return [(panel, [next(records) for _ in clones], frequencies) for panel, clones, frequencies in chosen]

    def _track(self, panel: Panel) -> tuple[Places, Floats]:
        breakdown, census = self._breakdown, self._study.census
        entries = rows_where(np.isin(breakdown.places, panel.places))
        # In a shallow group one sighting is a high frequency, and yet no sign of a large clone.
        repeated = entries[breakdown.counts[entries] > 1]
        peaks = best_places(breakdown.clones[repeated], len(census.ids), breakdown.frequencies[repeated])
        clones = rows_where(peaks >= 0)
        heights = breakdown.frequencies[repeated[peaks[clones]]]
        clones = clones[np.lexsort((census.ids[clones], -heights))[:_TRACKED_CLONES]]
        frequencies = np.zeros((len(clones), len(panel.places)))
        for at, clone in enumerate(clones):
            own = entries[breakdown.clones[entries] == clone]
            frequencies[at, np.searchsorted(panel.places, breakdown.places[own])] = breakdown.frequencies[own]
        return clones, frequencies

    def _largest(self, places: Places, most: int) -> Places:
        """In their own order."""
        return np.sort(places[np.argsort(-self._breakdown.totals[places], kind="stable")[:most]])


def as_records(clones: ResultTable, options: ChainOptions) -> list[dict[str, Any]]:
    """Rows of the table of clones, with the compared sequence's amino acids as `residues`."""
    compared = options.sequence_column
    residues = clones[compared if options.compares_residues else f"{compared}_aa"]
    records: list[dict[str, Any]] = pa.table(clones | {"residues": residues, "compared": clones[compared]}).to_pylist()
    return records
