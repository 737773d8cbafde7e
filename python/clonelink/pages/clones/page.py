"""What the report says about some clones. Its numbers are those of the tables, which `describe` makes."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from clonelink.arrays import Categories, Floats, Mask
from clonelink.clones.hierarchical import Hierarchical
from clonelink.clones.likelihood.evidence import Evidence
from clonelink.clones.options import DistanceOptions
from clonelink.clones.space import JunctionSpace
from clonelink.clones.threshold.decoys import ChanceLinks, estimate_chance_links, nearest_across_subjects
from clonelink.clones.threshold.rules import Threshold
from clonelink.describe.cell_table import CellCensus
from clonelink.describe.clone_table import CloneTable
from clonelink.describe.spread import measure_spreads
from clonelink.describe.study import Study
from clonelink.pages.clones import plots, study_plots
from clonelink.pages.clones.groups import GroupViews, as_records
from clonelink.pages.clones.methods import counting_rule, methods_paragraph
from clonelink.pages.figures import figure_bytes, image_url
from clonelink.pages.page import render_page
from clonelink.repertoire.subjects import short_names
from clonelink.runs.known import Run

_LARGEST_CLONES = 20
_HIGH_CHANCE_SHARE, _FEW_CHANCE_LINKS = 0.05, 5

REASONS = {
    "not_a_cell": "The input marks the barcode as not a cell.",
    "other_locus": "Not of the locus that was grouped, and not paired with it in a cell.",
    "mixed_loci": "The V and J genes belong to different loci.",
    "no_v_call": "No V gene.",
    "no_j_call": "No J gene.",
    "too_many_calls": "Too many V or J genes in one call.",
    "no_junction": "No junction.",
    "invalid_junction": "The junction has characters that are no part of a sequence.",
    "junction_too_long": "The junction is too long to be one.",
    "ambiguous_bases": "More ambiguous bases in the junction than --max-ambiguous allows.",
    "nonproductive": "Marked as unproductive.",
    "no_subject": "No subject_id, while other rows have one.",
    "no_group_value": "No value in a --group-by column.",
    "multiple_heavy_chains": "The cell has several productive heavy chains: a likely doublet.",
    "extra_heavy_chain": "The cell has a better heavy chain than this one.",
    "extra_light_chain": "The cell has a far stronger light chain than this one.",
    "low_confidence": "The input marks the contig as of low confidence.",
    "not_observed": "The input marks the row as an ancestor that was inferred.",
    "no_heavy_chain": "The cell has no usable heavy chain.",
}


class Findings:
    """Measures each thing once, for the page and the saved plots alike."""

    def __init__(self, study: Study, notes: Categories, run: Run | None) -> None:
        self._study, self._census, self._notes, self._run = study, study.census, notes, run
        self._chains = study.census.chains
        self._views = GroupViews(study)
        self._subjects = len({group.subject for group in study.breakdown.groups})
        basis = run and run.record.basis
        self._threshold = basis if isinstance(basis, Threshold) else None
        self._evidence = basis if isinstance(basis, Evidence) else None
        # Distances are worth a look whatever made the clones, but only the run's own are on its threshold's scale.
        self._space = (run and run.space) or JunctionSpace(self._chains, DistanceOptions(), study.threads)
        self._cut = self._threshold if run and run.space else None
        self._drawn: dict[tuple[str, str], bytes] = {}

    def plot(self, name: str, file_format: str) -> bytes:
        if (name, file_format) not in self._drawn:
            self._drawn[name, file_format] = figure_bytes(self._figure(name), file_format)
        return self._drawn[name, file_format]

    def page(self) -> str:
        census, chance = self._census, self._chance_links()
        return render_page(
            "clones.html",
            study=self._study,
            run=self._run,
            inputs=short_names(self._chains.repertoire.files.values[1:]),
            options=self._chains.options,
            facts=self._facts(),
            cells=self._cells(),
            row_reasons=_count_reasons(self._notes, census.row_ids == 0),
            reasons=REASONS,
            threshold=self._threshold,
            cut=self._cut,
            evidence=self._evidence,
            chance=chance,
            chance_is_high=chance and chance.chance >= max(_HIGH_CHANCE_SHARE * chance.links, _FEW_CHANCE_LINKS),
            has_distances=bool((self._nearest > 0).any()),
            has_across=self._across is not None,
            members=study_plots.members_of(census),
            mixed=census.has_cells_and_bulk,
            weighted=bool((census.weights > 1).any()),
            counting=counting_rule(census),
            views=self._views,
            largest=self._largest_clones(),
            methods=methods_paragraph(self._study, self._run),
            plot=lambda name: image_url(self.plot(name, "svg"), "svg"),
        )

    def _figure(self, name: str) -> Figure:
        return {
            "evidence": lambda: plots.plot_evidence(self._evidence),
            "distances": lambda: plots.plot_distances(self._nearest, self._cut, self._space, self._across),
            "clone_sizes": lambda: study_plots.plot_clone_sizes(self._census),
            "rank_abundance": lambda: study_plots.plot_rank_abundance(self._study, self._views.curve_panels),
            "diversity": lambda: study_plots.plot_diversity(self._study, self._views.plotted_groups),
            "shared_clones": lambda: study_plots.plot_sharing(self._views.sharing),
        }[name]()

    def _facts(self) -> dict[str, int]:
        census, sizes = self._census, self._census.sizes
        facts = {
            "rows": len(census.row_ids),
            "assigned": np.count_nonzero(census.row_ids),
            "grouped": len(census.rows),
            "clones": len(sizes),
            "expanded": (sizes > 1).sum(),
            "in_expanded": sizes[sizes > 1].sum(),
            "largest": sizes.max(),
            "subjects": self._subjects,
            "samples": len({(group.subject, group.values) for group in census.by_sample.groups}),
            "heavy_clones": self._run.record.counts.get("heavy_clones", 0) if self._run else 0,
        }
        return {name: int(value) for name, value in facts.items()}

    def _cells(self) -> dict[str, Any] | None:
        if not self._census.in_cell.any():
            return None
        cells = CellCensus(self._census, self._notes)
        return {
            "count": cells.count,
            "assigned": int(np.count_nonzero(cells.ids)),
            "doublets": int(cells.doublets.sum()),
            "reasons": _count_reasons(cells.reasons, cells.ids == 0),
        }

    @cached_property
    def _nearest(self) -> Floats:
        return self._space.nearest if len(self._chains.members) else np.zeros(0)

    @cached_property
    def _across(self) -> tuple[Floats, float] | None:
        if self._subjects < 2 or len(self._chains.members) == 0:
            return None
        distances, weight = nearest_across_subjects(self._space)
        return (distances, weight) if (distances > 0).any() else None

    def _chance_links(self) -> ChanceLinks | None:
        if self._evidence:
            return ChanceLinks(self._evidence.links, self._evidence.expected_chance_links)
        if self._run is None or self._cut is None or self._run.heavy_ids is None:
            return None
        method = self._run.settings.method
        # A cost per mismatch says nothing of how alike two junctions are.
        if not isinstance(method, Hierarchical) or method.linkage != "single" or method.normalize == "mutations":
            return None
        return estimate_chance_links(self._space, self._cut, self._run.heavy_ids[self._chains.members], method.seed)

    def _largest_clones(self) -> list[dict[str, Any]]:
        """A clone that was seen once is in no way large."""
        census = self._census
        clones = census.ranking[((census.sizes > 1) | (census.counts > 1))[census.ranking]][:_LARGEST_CLONES]
        if len(clones) == 0:
            return []
        records = as_records(CloneTable(self._study, clones).outline(), self._chains.options)
        members = [census.rows[census.clones == clone] for clone in clones]
        spreads = measure_spreads(self._space, members, self._cut)
        return [record | {"spread": spread} for record, spread in zip(records, spreads, strict=True)]


def _count_reasons(notes: Categories, counted: Mask) -> list[tuple[str, int]]:
    """The commonest first."""
    counts = np.bincount(notes.codes[counted], minlength=len(notes.values)).tolist()
    found = [(note, count) for note, count in zip(notes.values, counts, strict=True) if count]
    return sorted(found, key=lambda pair: (-pair[1], pair[0]))
