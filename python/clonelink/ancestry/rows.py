"""The columns that each row gains, once its clone is built.

Programs that build trees want one germline for each clone, and every sequence in that germline's columns. So the row's
two alignments are written anew, and those of the input keep their values under previous_NAME.
"""

import logging
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import ReadMore
from clonelink.airr.source import Source
from clonelink.airr.writer import MadeColumn
from clonelink.ancestry.build import REGIONAL_COUNTS, Builder
from clonelink.ancestry.options import MOST_SEQUENCES
from clonelink.ancestry.plan import REASONS, Reason
from clonelink.arrays import Codes, Places, rows_where
from clonelink.germline.options import LOCI
from clonelink.repertoire.notes import as_listed
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_numbers
from clonelink.tables.results import SHARE_DECIMALS

_ROWS_TO_JUDGE = 1000

logger = logging.getLogger(__name__)


class Totals(NamedTuple):
    rows: int
    clones: int
    trees: int
    in_trees: int
    reasons: dict[str, int]  # of the other rows


class RowResults:
    """Arrays here have one value for each row of the input, with or without a clone."""

    def __init__(self, builder: Builder) -> None:
        descendants, plan = builder.descendants, builder.plan
        self._builder, self._kernel, self.genotypes = builder, builder.kernel, builder.genotypes
        self.ids, self.sources = descendants.ids, descendants.repertoire.sources
        numbers = builder.kernel.row_numbers(builder.places[:-1])
        fits = numbers["fits"] > 0
        in_tree = (plan.leaders >= 0) & (numbers["node"][plan.leaders] >= 0)
        one_that_fits = np.full(len(plan.loci), -1, np.int32)
        one_that_fits[plan.chains[fits]] = rows_where(fits)

        reasons = plan.reasons[descendants.clones]
        reasons[(reasons == Reason.NONE) & ~in_tree] = Reason.NO_HEAVY_CHAIN
        reasons[~fits] = Reason.UNLIKE_ITS_CLONE
        reasons[~descendants.is_aligned()] = Reason.NO_ALIGNMENT
        reasons[descendants.is_orphan] = Reason.UNKNOWN_GENE
        reasons[in_tree] = Reason.NONE

        # A cell is in the subgroup of its commonest light chain.
        subgroups = plan.subgroups[plan.chains]
        light = rows_where((plan.leaders >= 0) & (plan.leaders != np.arange(len(fits))))
        of_light = np.full(len(fits), np.iinfo(np.int32).max, np.int32)
        np.minimum.at(of_light, plan.leaders[light], subgroups[light])
        subgroups[plan.leaders[light]] = of_light[plan.leaders[light]]

        def spread(values: Codes, elsewhere: int) -> Codes:
            whole = np.full(len(descendants.chains.all.loci), elsewhere, np.int32)
            whole[descendants.places] = values
            return whole[: descendants.repertoire.rows]

        self.reasons = spread(reasons, Reason.NO_CLONE)
        is_first = plan.chains == plan.first_chains[descendants.clones]
        self.of_first_chain = spread(is_first.astype(np.int32), 0) > 0
        self._clones = spread(descendants.clones, -1)
        self._subgroups = spread(subgroups, 0)
        self._own = spread(np.where(fits, builder.places[:-1], -1), -1)
        self._of_germline = spread(builder.places[one_that_fits[plan.chains]], -1)
        self._of_node = spread(np.where(in_tree, builder.places[plan.leaders], -1), -1)
        # Dowser stops unless all rows of a chain state one length.
        lengths = numbers["junction_length"][one_that_fits[plan.chains]]
        numbers["junction_length"] = np.where(one_that_fits[plan.chains] >= 0, lengths, descendants.lengths)
        self._has_other_lengths = bool((numbers["junction_length"] != descendants.lengths).any())
        numbers |= {"mutations": builder.mutations, "sites": builder.sites}
        self._numbers = {name: spread(values, 0) for name, values in numbers.items()}

    def columns(self) -> dict[str, MadeColumn]:
        descendants, counts = self._builder.descendants, self._numbers
        mutations, silent, sites = counts["mutations"], counts["silent"], counts["sites"]

        def texts(kind: str, places: Places) -> MadeColumn:
            return lambda _, span: self._kernel.row_texts(places[span], kind)

        def numbers(values: Codes, given: Codes = sites) -> MadeColumn:
            return lambda _, span: as_numbers(values[span], given=given[span] > 0)

        def starts(read_more: ReadMore, span: slice) -> pa.Array:
            """1 for a row without an alignment too, since BuildTrees.py stops at an empty one."""
            return as_numbers(self._kernel.row_starts(self._own[span], read_more(["sequence"])[0]))

        def lengths(_: ReadMore, span: slice) -> pa.Array:
            own = descendants.chains.lengths[span]
            return as_numbers(np.where(self._clones[span] >= 0, counts["junction_length"][span], own), given=own > 0)

        made: dict[str, MadeColumn] = {}
        if descendants.renamed:
            made["clone_id"] = lambda _, span: _take(descendants.ids, self._clones[span])
        lacking = partial(_lacks, self.sources)
        if lacking("locus"):
            made["locus"] = lambda _, span: _core.rows.take(["", *LOCI], descendants.chains.loci[span])
        mended: dict[str, MadeColumn] = {"junction_length": lengths} if self._has_other_lengths else {}
        if counts["fits"].any():
            mended |= {name: texts(name, self._own) for name in ("productive", "sequence") if lacking(name)}
            if lacking("rev_comp"):  # R's reader warns of an empty one
                mended["rev_comp"] = lambda _, span: _core.rows.take(["F"], np.zeros_like(self._own[span]))
        # Those that the input lacks come first, which is where a run on this output will keep them.
        made |= {name: mended[name] for name in sorted(mended, key=self.sources[0].has)}
        if counts["fits"].any():
            made["v_sequence_start"] = starts
            made["sequence_alignment"] = lambda _, span: self._alignments(span)
            made["germline_alignment"] = texts("naive", self._of_germline)
        return made | {
            "germline_alignment_d_mask": texts("masked", self._of_germline),
            "mu_count": numbers(mutations),
            "mu_count_r": numbers(mutations - silent),
            "mu_count_s": numbers(silent),
            "mu_freq": numbers(np.round(mutations / np.maximum(sites, 1), SHARE_DECIMALS)),
            **{name: numbers(counts[name]) for name in REGIONAL_COUNTS},
            "changes_aa": texts("changes_aa", self._own),
            "indel_count": numbers(counts["indels"], counts["fits"]),
            "clone_subgroup": numbers(self._subgroups, self._subgroups),
            "node": texts("node", self._of_node),
            "lineage_note": lambda _, span: _core.rows.take(REASONS, self.reasons[span]),
        }

    def _alignments(self, span: slice) -> pa.Array:
        """A row that has none gets N in every column, since BuildTrees.py stops at an empty one."""
        own = self._own[span]
        aligned = self._kernel.row_texts(own, "alignment")
        lacking = (own < 0) & (self.reasons[span] != Reason.NO_CLONE)
        if not lacking.any():
            return aligned
        germlines = self._kernel.row_texts(self._of_germline[span][lacking], "naive").to_pylist()
        unknown = _core.rows.take(
            ["N" * (len(text) or 3) for text in germlines], np.arange(len(germlines), dtype=np.int32)
        )
        return pc.replace_with_mask(aligned, as_numbers(lacking).cast(pa.bool_()), unknown)

    def counts(self) -> Totals:
        rows = np.bincount(self.reasons, minlength=len(REASONS)).tolist()
        reasons = {name: count for name, count in zip(REASONS, rows, strict=True) if name and count}
        return Totals(sum(rows), len(self.ids), len(self._builder.labels), rows[Reason.NONE], reasons)

    def tell(self) -> None:
        counts = self.counts()
        held = f"{counts.in_trees:,} of {counts.rows:,} rows"
        logger.info(f"Clones: {counts.clones:,}; trees: {counts.trees:,}, which hold {held}")
        if counts.reasons:
            logger.info(f"In no tree: {as_listed(counts.reasons)}")

    def warn(self) -> None:
        """Of what the user did not ask for."""
        descendants, plan = self._builder.descendants, self._builder.plan
        for clone in rows_where(plan.reasons == Reason.TOO_MANY_SEQUENCES).tolist():
            logger.warning(
                f"Clone {descendants.ids[clone]} has {plan.sizes[clone]:,} distinct sequences, and a tree may have "
                f"{MOST_SEQUENCES:,}; it gets its germline and mutations, but no tree"
            )
        if orphans := np.count_nonzero(descendants.is_orphan):
            logger.warning(
                f"{descendants.repertoire.name}: the reference seems to lack the V genes of {orphans:,} rows, so "
                "they get no mutation counts; give those genes with --germlines"
            )


def _lacks(sources: Sequence[Source], name: str) -> bool:
    """Whether a column is absent or, to judge by the first rows, is there only because the AIRR format demands it."""
    for source in sources:
        first = next(source.table.parts(1), None) if source.has(name) else None
        if first and _core.rows.Vocabulary([]).encode(source.read(first, [name])[0][:_ROWS_TO_JUDGE]).any():
            return False
    return True


def _take(values: list[str], places: Places) -> pa.Array:
    """Without handing the kernel every value for every part. A place of -1 is empty."""
    used, codes = np.unique(places, return_inverse=True)
    return _core.rows.take([values[place] if place >= 0 else "" for place in used.tolist()], codes.astype(np.int32))
