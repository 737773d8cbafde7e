"""Finds the relatives of known antibodies: every chain whose CDR3 is alike, and whose genes and light chain fit."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clonelink import _core
from clonelink.airr.layouts.advice import column_option
from clonelink.arrays import Counts, Floats, Mask, Places, count_distinct, factorize, rows_where
from clonelink.describe.texts import texts_at
from clonelink.errors import OptionError
from clonelink.germline.calls import Calls
from clonelink.matching.forms import IMGT, JUNCTION, KABAT, Form, Loops
from clonelink.matching.headings import Heading
from clonelink.matching.pairs import ROUNDING, close_pairs
from clonelink.matching.queries import Query
from clonelink.matching.query_table import Genes
from clonelink.matching.targets import Targets
from clonelink.progress import step
from clonelink.tables.arrow import as_texts

logger = logging.getLogger(__name__)

# Logarithms of odds. A convention gets a trial down to the first, and beats a rival with other hits by the second.
_POSSIBLE, _CLEAR = -math.log(1000), math.log(10)
_TRIAL_IDENTITY, _TRIAL_QUERIES = 0.8, 1000
_CHOICES = {JUNCTION: "junction_aa", IMGT: "imgt_cdr3", KABAT: "kabat_cdr3"}


@dataclass(frozen=True)
class Hits:
    """One entry for each pair, by row and then by query."""

    chains: Places  # among the targets
    queries: Places
    equal: Counts  # residues
    light_identities: Floats | None = None  # NaN where no two light CDR3s were compared

    def where(self, kept: Mask | Places) -> "Hits":
        lights = None if self.light_identities is None else self.light_identities[kept]
        return Hits(self.chains[kept], self.queries[kept], self.equal[kept], lights)


def choose_form(name: str, heading: Heading, loops: Loops, targets: Targets) -> Form:
    """The convention of a column. Where its few values leave that open, the one under which they have relatives."""
    odds = {form: odds for form, odds in loops.forms().items() if odds > _POSSIBLE}
    readings: dict[tuple[tuple[str, int], ...], Form] = {}
    for form in odds:
        readings.setdefault(tuple(loops.cut(form)), form)
    if len(readings) == 1:
        return next(iter(odds))
    trials = {form: _alike([*cdr3s][:_TRIAL_QUERIES], targets, _TRIAL_IDENTITY) for cdr3s, form in readings.items()}
    # Dropping the W or the first residues of a right reading still finds its rows, so only other rows are a dispute.
    best, *rivals = [form for form, hits in trials.items() if len(hits.chains)] or [next(iter(odds))]
    for rival in rivals:
        if odds[best] - odds[rival] < _CLEAR and not np.array_equal(trials[best].chains, trials[rival].chains):
            suffix = "_light" * heading.is_light
            choices = (column_option(_CHOICES[form] + suffix, heading.column) for form in _CHOICES if form in odds)
            raise OptionError(
                f"{name}: {heading.column} could hold {best} or {rival}, and each has its own hits; say what it holds "
                f"with {' or '.join(choices).replace('--column', '--query-column')}"
            )
    return best


@step("Search")
def find_hits(queries: Sequence[Query], targets: Targets, identity: float) -> Hits:
    hits = _alike([(query.sought.cdr3, query.sought.lacks) for query in queries], targets, identity)
    for name in ("v", "j"):
        if any(genes := [getattr(query.sought, name) for query in queries]):
            calls = getattr(targets, name)
            _warn_of_absent_genes(genes, calls, f"{name}_call", targets.repertoire.name)
            hits = hits.where(genes_fit(genes, hits.queries, calls, hits.chains))
    return _with_fitting_lights(hits, queries, targets, identity) if any(query.light for query in queries) else hits


def genes_fit(wanted: Sequence[Genes], queries: Places, calls: Calls, chains: Places) -> Mask:
    """For each pair, whether the query leaves the gene open or names one that the chain may have."""
    kinds = {genes: kind for kind, genes in enumerate(dict.fromkeys(wanted))}
    of_queries = np.array([kinds[genes] for genes in wanted], np.int32)
    combinations, firsts = factorize(of_queries[queries], calls.codes[chains])
    offered = [_with_families(genes) for genes in calls.sets]
    fits = [
        not wanted[query] or not offered[code].isdisjoint(wanted[query])
        for query, code in zip(queries[firsts].tolist(), calls.codes[chains[firsts]].tolist(), strict=True)
    ]
    return np.array(fits, bool)[combinations]


def _alike(cdr3s: list[tuple[str, int]], targets: Targets, identity: float) -> Hits:
    """Each CDR3 comes with the residues that it lacks at its start, which the targets then lose too."""
    found = []
    for lacking in sorted({lacks for _, lacks in cdr3s}):
        sought = as_texts([cdr3 if lacks == lacking else "" for cdr3, lacks in cdr3s])
        found.append(close_pairs(sought, targets.without_start(lacking), identity, targets.threads))
    queries, chains, equal = found[0] if len(found) == 1 else map(np.concatenate, zip(*found, strict=True))
    hits = Hits(chains, queries, equal)
    if len(found) == 1 and chains.max(initial=0) < targets.repertoire.rows:
        return hits
    return hits.where(np.lexsort((queries, targets.rows_of(chains))).astype(np.int32))


def _with_fitting_lights(hits: Hits, queries: Sequence[Query], targets: Targets, identity: float) -> Hits:
    """Without the hits in cells whose light chains all differ from the query's. A row without any is kept."""
    lights = [query.light for query in queries]
    judged = rows_where(np.array([light is not None for light in lights])[hits.queries])
    places, chains = targets.lights_beside(hits.chains[judged])
    places = judged[places]
    own = hits.queries[places]
    fits = genes_fit([light.v if light else () for light in lights], own, targets.v, chains)
    fits &= genes_fit([light.j if light else () for light in lights], own, targets.j, chains)
    sought = texts_at(as_texts([light.cdr3 if light else "" for light in lights]), own)
    identities = _core.matching.identities(sought, texts_at(targets.cdr3s, chains))
    fits &= ~(identities < identity - ROUNDING)

    best = np.full(len(hits.chains), np.nan)
    np.fmax.at(best, places[fits], identities[fits])
    is_kept = np.ones(len(hits.chains), bool)
    is_kept[places] = False
    is_kept[places[fits]] = True
    if not is_kept.all():
        logger.info(
            f"Matching heavy chains that are left out, as their cell has another light chain: "
            f"{count_distinct(hits.chains[~is_kept]):,}; --heavy-only keeps them"
        )
    return Hits(hits.chains, hits.queries, hits.equal, best).where(is_kept)


def _with_families(genes: Sequence[str]) -> set[str]:
    """A query may name just the family: IGHV3 for IGHV3-53."""
    return {*genes, *(gene.partition("-")[0] for gene in genes)}


def _warn_of_absent_genes(wanted: Sequence[Genes], calls: Calls, column: str, name: str) -> None:
    """A gene that is spelled in another way would otherwise look like an antibody without relatives."""
    present = _with_families(calls.names)
    if absent := [genes for genes in wanted if genes and present.isdisjoint(genes)]:
        logger.warning(
            f"{name}: queries that cannot have a hit, as no row has their {column}: {len(absent):,}, "
            f"such as {','.join(absent[0])}"
        )
