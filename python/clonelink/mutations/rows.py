"""Each chain's mutations: where it differs outside the junction from its germline, which has its subject's alleles.

Grouping, tables, pages and lineages all read these. A row's two alignments take 700 bytes, and all that is needed of
them is which sites it covers and which have changed, so they shrink to that digest as the file is read. Sites are
counted outwards from the junction, which makes them agree between rows whatever their gaps and missing ends. The
germline inside the junction is only an aligner's guess, and is never read.
"""

import math
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink._core.mutations import Mutations as Mutations
from clonelink.arrays import Floats, Groups, Places, group_numbers, rows_where
from clonelink.mutations.alignments import PROFILES
from clonelink.repertoire.chains import Chains
from clonelink.subsets import Hashes, mixed, representatives
from clonelink.tables import compute as pc

# A change is a subject's own allele if this many of its lineages of the gene carry it, and one of these shares of them.
_FEWEST_CARRIERS = 5
_SHARE_OF_CLASSES = 0.3  # below the half that one of two alleles gives, and above the hottest spot
_SHARE_OF_QUIET_CLONES, _QUIET_MUTATIONS = 0.1, 8  # among rows with so few mutations even a hot spot is rare


def differences_of(chains: Chains, places: Places, threads: int) -> Mutations | None:
    """For these of all chains, before any allele is known. None if none has a usable alignment."""
    digests = chains.all.texts(PROFILES)
    if digests is None:
        return None
    distinct = [chunk.dictionary for chunk in digests.chunks]
    starts = accumulate(map(len, distinct), initial=0)
    of_chunks = [np.from_dlpack(chunk.indices) + start for chunk, start in zip(digests.chunks, starts, strict=False)]
    found = Mutations(pa.chunked_array(distinct), np.concatenate(of_chunks, dtype=np.int32)[places], threads)
    return found if np.any(found.sites()) else None


@dataclass(frozen=True)
class FirstGuess:
    """What the grouping has for each chain while its clones are still rough."""

    families: Groups  # alleles are judged within each, so that every shard judges alike
    hashes: Hashes  # of the chain's content


def without_alleles(
    differences: Mutations,
    chains: Chains,
    places: Places,
    clones: Groups,
    threads: int,
    guess: FirstGuess | None = None,
) -> Mutations:
    """The mutations of these of all chains: their differences, less the alleles that the aligner's reference lacks.

    A change that many unrelated lineages of one subject and V gene carry is an allele. `clones` may leave a large,
    mutated clone in pieces, whose common mutations must stay. So lineages are told apart by J gene and length and,
    only among chains with few mutations, by clone. Each counts once, by the chain with the lowest hash. A finished
    clone has inherited an allele only if most of its chains have it.
    """
    every = chains.all
    v, j = (every.plain_calls(name).codes[places] for name in ("v_call", "j_call"))
    genes, classes = group_numbers(chains.subjects[every.rows_of(places)], v), group_numbers(j, every.lengths[places])
    if guess:
        genes = group_numbers(genes, guess.families)
        hashes, heirs = guess.hashes, np.arange(len(places), dtype=np.int32)
    else:
        junctions = _core.rows.fingerprints(pc.ascii_upper(every.junctions))[places]
        hashes, heirs = mixed(junctions.view(np.uint64) ^ differences.hashes()), clones
    mutations, aligned = differences, rows_where(differences.sites() > 0)
    passes = ((classes, math.inf, _SHARE_OF_CLASSES), (clones, _QUIET_MUTATIONS, _SHARE_OF_QUIET_CLONES))
    for lineages, most_mutations, share in passes:
        counted = aligned[representatives(group_numbers(genes[aligned], lineages[aligned]), hashes[aligned])]
        counted = counted[mutations.counts()[counted] <= most_mutations]
        mutations = mutations.without_common(genes, heirs, counted, _FEWEST_CARRIERS, share, threads)
    return mutations


def mutation_loads(mutations: Mutations) -> Floats:
    """The share of each chain's sites that are mutated; NaN without an alignment."""
    sites = mutations.sites()
    return mutations.counts() / np.where(sites > 0, sites, np.nan)
