"""Each subject's V alleles, and so each chain's germline and mutations. Grouping, tables and lineages read these."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.annotation.genotype import Rearrangements
from clonelink.arrays import Groups, Mask, Places, factorize, group_numbers
from clonelink.germline.options import GermlineOptions
from clonelink.germline.reference import load_germlines
from clonelink.mutations.alignments import GERMLINES, PROFILES, distinct_values, field_of
from clonelink.mutations.rows import Mutations
from clonelink.repertoire.chains import Chains


@dataclass(frozen=True)
class Genotype:
    """For some chains."""

    kernel: _core.mutations.Genotype
    changes: Mutations  # from each chain's allele

    @property
    def orphans(self) -> Mask:
        """The chains whose gene the reference seems to lack. Their changes are not all mutations."""
        return self.kernel.orphans() > 0

    def mutations(self) -> Mutations:
        """What may be counted. An orphan has no alignment here."""
        orphans = self.orphans
        return self.changes.at(np.where(orphans, -1, np.arange(len(orphans), dtype=np.int32)))


def find_genotype(
    chains: Chains,
    places: Places,
    differences: Mutations,
    clones: Groups,
    options: GermlineOptions,
    threads: int,
    *,
    digest: str = PROFILES,
    apart: Sequence[str] = (),
) -> Genotype:
    """For these of all chains, which the other arrays follow. The clones may be rough.

    Subjects keep their own alleles even if their clones are pooled. So do the groups of the columns `apart`.
    """
    every, rows = chains.all, chains.all.rows_of(places)
    germlines, in_germlines = every.indexed(digest, _given_germlines, places, threads)
    if germlines is None:
        return Genotype(_core.mutations.Genotype(), differences)
    groups = (chains.repertoire.label(name).codes[rows] for name in apart)
    own = Rearrangements(
        v=every.plain_calls("v_call").at(places),
        j=every.plain_calls("j_call").at(places),
        junctions=_core.rows.sequence_hashes(every.junctions)[places],
        lengths=every.lengths[places],
        subjects=group_numbers(chains.subjects[rows], *groups),
    )
    codes, texts = germlines[0][in_germlines], germlines[1]
    among_used, firsts = factorize(codes)
    given, genes = (among_used, _core.rows.texts_at(texts, codes[firsts])), load_germlines(options.germlines)
    changes, kernel = own.genotype(differences, given, clones, genes, learns=options.genotype, threads=threads)
    return Genotype(kernel, changes)


def _given_germlines(digests: pa.ChunkedArray, _threads: int) -> tuple[Places, pa.Array]:
    """Each chain's place among the distinct germlines, and those."""
    of_chunks, in_chunks = distinct_values(field_of(digests, GERMLINES))
    among_distinct, texts = _core.mutations.distinct(of_chunks)
    return among_distinct[in_chunks], texts
