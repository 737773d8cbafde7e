"""Public clonotypes: clones of several subjects that have the same V and J genes and nearly the same CDR3.

A clone enters with its commonest genes and CDR3. The clone that is close to those of the most subjects becomes the
first centre and gathers all that are close to it; then the same is done with those that are left. So each member is
within the limit of its centre, however dense the data, where linking near neighbours would chain unrelated CDR3s.

Separate rearrangements seldom agree in every base of the junction. Where two subjects' rows do, material has more
likely leaked from one library into the other.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.arrays import (
    Categories,
    Codes,
    Counts,
    Floats,
    Groups,
    Mask,
    Places,
    distinct_in_each,
    factorize,
    first_of_each,
    group_numbers,
    rows_where,
)
from clonelink.describe.abundance import Census
from clonelink.describe.choices import heaviest_texts
from clonelink.describe.texts import alphabetical_ranks, as_flags, listed_names, sequences_at, text_codes, texts_at
from clonelink.errors import DataError
from clonelink.germline.calls import Calls, gene_pairs
from clonelink.matching.pairs import close_pairs
from clonelink.progress import step
from clonelink.tables.arrow import as_integers, as_numbers, lengths_of, spelled_out
from clonelink.tables.results import ResultTable


@dataclass(frozen=True)
class Clonotypes:
    """Each array has a value for each clone of the census, except the last two: one for each clonotype."""

    census: Census
    subjects: Categories
    v: Calls
    j: Calls
    cdr3s: pa.Array
    public_ids: Groups  # from 1, the most widely shared first; 0 for a private clone
    identities: Floats  # to the centre
    identical: Mask | None  # whether another subject has one of its junctions, base for base; None without bases
    centres: Places
    subject_counts: Counts

    def table(self) -> ResultTable:
        """One row for each clonotype."""
        members = rows_where(self.public_ids > 0)
        places, size = self.public_ids[members] - 1, len(self.centres)
        lowest = np.ones(size)
        np.minimum.at(lowest, places, self.identities[members])
        columns = {
            "public_id": as_integers(np.arange(1, size + 1)),
            "v_call": spelled_out(self.v.spelled().at(self.centres)),
            "j_call": spelled_out(self.j.spelled().at(self.centres)),
            "centre_cdr3_aa": texts_at(self.cdr3s, self.centres),
            "subjects": as_integers(self.subject_counts),
            "subject_ids": listed_names(self.subjects.at(members), places, size),
            "clones": as_integers(np.bincount(places, minlength=size)),
            "size": as_integers(np.bincount(places, self.census.sizes[members], size)),
            "lowest_identity": as_numbers(lowest.round(4)),
        }
        if self.identical is not None:
            columns["identical_nucleotides"] = as_flags(np.bincount(places, self.identical[members], size) > 0)
        return columns


@step("Find public clonotypes")
def find_clonotypes(census: Census, identity: float, threads: int) -> Clonotypes:
    """No clone of the census may span subjects."""
    chains, rows, count = census.chains, census.rows, len(census.ids)
    subjects = np.zeros(count, np.int32)
    subjects[census.clones] = chains.repertoire.subjects.codes[rows]
    if subjects.min() == subjects.max():
        raise DataError(
            f"{chains.repertoire.name}: the clones are of one subject, and public clonotypes need several; "
            "name them in subject_id, with --subject-per-file or in a sample sheet"
        )
    junctions = sequences_at(chains.junctions, rows)
    alphabet, trim = ("residues", 1) if chains.options.compares_residues else ("codons", 3)
    if chains.options.sequence_column.lower().startswith("cdr3"):
        trim = 0
    row_cdr3s = _core.matching.residues(junctions, _core.clones.Reading(alphabet, trim=trim), threads=threads)
    weights = census.votes * (lengths_of(row_cdr3s) > 0)
    cdr3s = texts_at(row_cdr3s, heaviest_texts(row_cdr3s, census.clones, weights).places)
    v, j = (calls.at(rows).commonest(census.clones, count) for calls in (chains.v, chains.j))
    # Clones with the same genes and CDR3 fare alike, and are compared once. A cohort can have thousands of one kind.
    kinds, examples = factorize(text_codes(cdr3s), v.codes, j.codes)
    holders = first_of_each(kinds, subjects)
    ranked, centre_of, to_centre = _gather(
        texts_at(cdr3s, examples),
        v.at(examples),
        j.at(examples),
        kinds,
        (kinds[holders], subjects[holders]),
        identity,
        threads,
    )

    members = rows_where(centre_of[kinds] >= 0)
    of_members = centre_of[kinds[members]]
    shared_by = np.bincount(of_members[first_of_each(of_members, subjects[members])], minlength=len(examples))
    centres = ranked[np.argsort(-shared_by[ranked], kind="stable")]
    id_of_centre = np.zeros(len(examples) + 1, np.int32)  # the last is for -1
    id_of_centre[centres] = np.arange(1, len(centres) + 1)
    public_ids = id_of_centre[centre_of[kinds]]
    identical = None if chains.options.compares_residues else _shares_a_junction(census, junctions, subjects)
    named, subject_counts = Categories(subjects, chains.repertoire.subjects.values), shared_by[centres].astype(np.int32)
    return Clonotypes(
        census, named, v, j, cdr3s, public_ids, to_centre[kinds], identical, examples[centres], subject_counts
    )


def _gather(
    cdr3s: pa.Array, v: Calls, j: Calls, kinds: Groups, held: tuple[Places, Codes], identity: float, threads: int
) -> tuple[Places, Places, Floats]:
    """The centres, in their order among equals; and for each kind, its centre or -1, and its identity to that.

    `kinds` has each clone's, and `held` lists each kind with each of its subjects.
    """
    count = len(cdr3s)
    items, neighbours, identities = _close_kinds(cdr3s, v, j, identity, threads)
    candidates = rows_where(np.bincount(items, np.bincount(held[0])[neighbours], count) > 1)
    # Of two that reach as many subjects, the more central goes first, and then the first in the alphabet.
    closeness = np.bincount(items, np.rint(identities * 1000) * np.bincount(kinds)[neighbours], count)
    by_name = [
        *(calls.spelled().ranks()[candidates] for calls in (j, v)),
        alphabetical_ranks(texts_at(cdr3s, candidates)),
    ]
    candidates = candidates[np.lexsort(np.vstack([*by_name, -closeness[candidates]]))]
    centre_of = _core.matching.centres(
        count, candidates=candidates, items=items, neighbours=neighbours, holders=held[0], subjects=held[1]
    )
    to_centre = np.full(count, np.nan)
    is_to_centre = centre_of[neighbours] == items
    to_centre[neighbours[is_to_centre]] = identities[is_to_centre]
    return candidates[centre_of[candidates] == candidates], centre_of, to_centre


def _close_kinds(cdr3s: pa.Array, v: Calls, j: Calls, identity: float, threads: int) -> tuple[Places, Places, Floats]:
    """Each pair that share a V and a J gene and are alike, in both orders, and its identity."""
    owners, v_genes, j_genes = gene_pairs(v, j, np.arange(len(cdr3s), dtype=np.int32))
    texts, classes = texts_at(cdr3s, owners), group_numbers(v_genes, j_genes, lengths_of(cdr3s)[owners])
    a, b, equal = close_pairs(texts, texts, identity, threads, classes)
    once = first_of_each(owners[a], owners[b])  # two ambiguous calls can meet under several genes
    items, neighbours = owners[a[once]], owners[b[once]]
    return items, neighbours, equal[once] / lengths_of(cdr3s)[items]


def _shares_a_junction(census: Census, junctions: pa.Array, subjects: Codes) -> Mask:
    """For each clone, whether a row of another subject has the genes and every junction base of one of its rows."""
    chains, codes = census.chains, text_codes(junctions)
    known = rows_where(chains.lengths[census.rows] > 0)
    places, v_genes, j_genes = gene_pairs(chains.v, chains.j, census.rows[known])
    kinds, clones = group_numbers(codes[known[places]], v_genes, j_genes), census.clones[known[places]]
    is_shared = distinct_in_each(kinds, subjects[clones]) > 1
    return np.bincount(clones[is_shared[kinds]], minlength=len(subjects)) > 0
