"""Which V alleles some annotated chains come from, and what that says of the same subject's other reads.

The rules are in cpp/mutations/genotype.cpp and haplotypes.cpp.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink._core.annotator import COLUMNS, AlleleOdds, Annotations, Annotator
from clonelink._core.mutations import Genotype, Mutations
from clonelink.arrays import Categories, Counts, Floats, Groups, Places, first_of_each, group_numbers, rows_where
from clonelink.germline.calls import Calls
from clonelink.germline.options import CallOptions
from clonelink.germline.reference import Germlines
from clonelink.subsets import Hashes, mixed
from clonelink.tables.arrow import lengths_of

_FEWEST_READS = 20  # the kernel learns nothing from fewer
_GRANTED_CALLS = 0.5  # to each allele, before the calls of alleles that differ only inside the junction are counted


@dataclass(frozen=True)
class Rearrangements:
    """Some chains, apart from their mutations."""

    v: Calls
    j: Calls
    junctions: Hashes
    lengths: Counts  # of the junctions
    subjects: Groups

    def shapes(self) -> Groups:
        """All members of a clone have one, even if an error in a read shifts its frame."""
        return group_numbers(self.j.codes, (self.lengths + 1) // 3)

    def genotype(
        self,
        differences: Mutations,
        given: tuple[Places, pa.Array],
        clones: Groups,
        germlines: Germlines,
        *,
        learns: bool,
        threads: int,
    ) -> tuple[Mutations, Genotype]:
        """`differences` are from the `given` germlines: each chain's place among their distinct digests, and those.

        Returns the differences from each chain's allele too. The clones may be rough. Each subject's V families are
        judged apart, so that a shard finds what the whole table would.
        """
        return _core.mutations.genotype_of(
            differences,
            germlines.kernel,
            texts=given[1],
            germlines=given[0],
            scopes=group_numbers(self.subjects, self.v.families()),
            clones=clones,
            shapes=self.shapes(),
            calls=self.v.codes,
            hashes=mixed(self.junctions) ^ self.j.hashes(),
            learns=learns,
            threads=threads,
        )


def learn_allele_odds(annotator: Annotator, germlines: Germlines, reads: pa.Array) -> AlleleOdds:
    """From a first annotation of some of one subject's reads."""
    if len(reads) < _FEWEST_READS:
        return AlleleOdds()
    names = ("v_call", "j_call", "junction", "sequence_alignment", "germline_alignment")
    v_calls, j_calls, junctions, aligned, given = Annotations(annotator, reads).columns(
        reads, pa.nulls(len(reads), pa.string()), list(map(COLUMNS.index, names))
    )
    (profiles, digests), _, _ = _core.annotation.read_aligned(
        aligned, [given], junctions, germlines.kernel, whole=False, masks=(0, 0)
    )
    alleles, every = Categories.of(v_calls), np.arange(len(reads), dtype=np.int32)
    chains = Rearrangements(
        v=Calls.parse(alleles, CallOptions(gene_calls="first")),
        j=Calls.parse(Categories.of(j_calls), CallOptions(gene_calls="first")),
        junctions=_core.rows.sequence_hashes(junctions),
        lengths=lengths_of(junctions),
        subjects=np.zeros(len(reads), np.int32),
    )
    clones = group_numbers(chains.v.codes, chains.shapes())
    differences = Mutations(pa.chunked_array([profiles]), every, threads=1)
    _, genotype = chains.genotype(
        differences, _core.mutations.distinct(digests), clones, germlines, learns=True, threads=1
    )
    with_alignment = rows_where(differences.sites() > 0)
    ranked = with_alignment[np.argsort(differences.counts()[with_alignment], kind="stable")]
    calls = _calls_of_genes(alleles.at(ranked[first_of_each(clones[ranked])]), germlines)
    return AlleleOdds(germlines.kernel, _odds_of_genes(genotype, calls, germlines))


def _calls_of_genes(calls: Categories, germlines: Germlines) -> Floats:
    """How often each gene of the reference is called. A call that lists several is shared out."""
    counts, of_calls = np.zeros(len(germlines.genes)), np.bincount(calls.codes)
    for code in np.flatnonzero(of_calls):
        genes = germlines.called(calls.values[code])
        counts[genes] += of_calls[code] / max(len(genes), 1)
    return counts


def _odds_of_genes(genotype: Genotype, calls: Floats, germlines: Germlines) -> Floats:
    """A new allele speaks for its closest gene. The genotype ends at the cysteine, so the calls decide between genes
    that are equal that far."""
    of_flanks: dict[str, float] = defaultdict(float)
    for (_, closest, _), odds in zip(genotype.alleles(), genotype.odds(), strict=True):
        if closest >= 0:
            of_flanks[germlines.kernel.gapped_flank(closest)] += odds - 1
    of_genes = np.ones(len(germlines.genes))
    for flank, odds in of_flanks.items():
        twins = germlines.by_flank[flank]
        shares = (calls[twins] + _GRANTED_CALLS) / (calls[twins].max() + _GRANTED_CALLS)
        of_genes[twins] += odds * shares
    return of_genes
