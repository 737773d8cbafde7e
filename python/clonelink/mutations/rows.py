"""Where each chain differs outside the junction from the germline that it was aligned to.

A row's two alignments take 700 bytes, and all that is needed of them is which sites it covers and which have changed,
so they shrink to that digest as the file is read. Sites are counted outwards from the junction, which makes them agree
between rows whatever their gaps and missing ends. The germline inside the junction is only an aligner's guess, and is
never read. genotype.py turns these differences into mutations.
"""

import numpy as np
import pyarrow as pa

from clonelink._core.mutations import Mutations as Mutations
from clonelink.arrays import Floats, Places
from clonelink.mutations.alignments import PROFILES, ROWS, distinct_values, field_of
from clonelink.repertoire.chains import Chains


def differences_of(chains: Chains, places: Places, threads: int) -> Mutations | None:
    """For these of all chains. None if none has a usable alignment."""
    every, places = chains.all.indexed(PROFILES, _of_all_chains, places, threads)
    found = every and every.at(places)
    return found if found and np.any(found.sites()) else None


def mutation_loads(mutations: Mutations) -> Floats:
    """The share of each chain's sites that are mutated; NaN without an alignment."""
    sites = mutations.sites()
    return mutations.counts() / np.where(sites > 0, sites, np.nan)


def _of_all_chains(digests: pa.ChunkedArray, threads: int) -> Mutations:
    return Mutations(*distinct_values(field_of(digests, ROWS)), threads)
