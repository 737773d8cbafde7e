"""Finds the relatives of known antibodies: every row whose CDR3 is alike, and whose genes fit the query's."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import Counts, Floats, Mask, Places, Rows, factorize
from clonelink.germline.calls import Calls
from clonelink.germline.options import CallOptions
from clonelink.matching.queries import Queries
from clonelink.progress import step
from clonelink.repertoire.subjects import Repertoire
from clonelink.tables.arrow import as_texts, lengths_of

logger = logging.getLogger(__name__)

# Where a row's CDR3 may come from, in order of preference. A junction has a conserved residue more at each end.
_READINGS = {
    "junction_aa": _core.clones.Reading("residues", trim=1),
    "junction": _core.clones.Reading("codons", trim=3),
    "cdr3_aa": _core.clones.Reading("residues"),
}
SEARCH_NEEDS = Needs(labels=("v_call", "j_call"), texts=tuple(_READINGS))


@dataclass(frozen=True)
class Hits:
    """One entry for each pair, by row and then by query."""

    rows: Rows
    queries: Places
    identities: Floats
    mismatches: Counts


@step("Search")
def find_hits(queries: Queries, repertoire: Repertoire, identity: float, threads: int) -> Hits:
    sources = [(repertoire.texts[name], reading) for name, reading in _READINGS.items() if name in repertoire.texts]
    cdr3s: pa.Array = _core.matching.residues(sources, threads=threads)
    sought = as_texts(queries.cdr3s)
    places, rows, equal = _core.matching.close_pairs(sought, cdr3s, identity=identity, threads=threads)
    for name, genes in (("v_call", queries.v), ("j_call", queries.j)):
        if any(genes):
            calls = Calls.parse(repertoire.label(name), CallOptions())
            _warn_of_absent_genes(genes, calls, name, repertoire.name)
            fits = _genes_fit(genes, places, calls, rows)
            places, rows, equal = places[fits], rows[fits], equal[fits]
    lengths = lengths_of(sought)[places]
    return Hits(rows, places, equal / lengths, lengths - equal)


def _genes_fit(wanted: Sequence[tuple[str, ...]], places: Places, calls: Calls, rows: Rows) -> Mask:
    """For each pair, whether the query leaves the gene open or names one that the row may have."""
    kinds = {genes: kind for kind, genes in enumerate(dict.fromkeys(wanted))}
    combinations, firsts = factorize(np.array([kinds[genes] for genes in wanted])[places], calls.codes[rows])
    offered = [_with_families(genes) for genes in calls.sets]
    fits = [
        not wanted[place] or not offered[code].isdisjoint(wanted[place])
        for place, code in zip(places[firsts].tolist(), calls.codes[rows[firsts]].tolist(), strict=True)
    ]
    return np.array(fits, bool)[combinations]


def _with_families(genes: Sequence[str]) -> set[str]:
    """A query may name just the family: IGHV3 for IGHV3-53."""
    return {*genes, *(gene.partition("-")[0] for gene in genes)}


def _warn_of_absent_genes(wanted: Sequence[tuple[str, ...]], calls: Calls, column: str, name: str) -> None:
    """A gene that is spelled in another way would otherwise look like an antibody without relatives."""
    present = _with_families(calls.names)
    if absent := [genes for genes in wanted if genes and present.isdisjoint(genes)]:
        logger.warning(
            f"{name}: queries that cannot have a hit, as no row has their {column}: {len(absent):,}, "
            f"such as {','.join(absent[0])}"
        )
