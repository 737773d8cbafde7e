"""What a row shows of its cell's history: the isotype, and the load of somatic mutations.

Both are summed over rows and not over their counts, so that the transcripts of a few plasma cells do not speak for a
whole sample.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

import numpy as np

from clonelink.airr.columns import Needs
from clonelink.arrays import Categories, Floats, Groups, natural_key
from clonelink.describe.abundance import Census
from clonelink.mutations.rows import alignment_digest, load_mutations
from clonelink.repertoire.options import ChainOptions

CLASSES = ("IGHM", "IGHD", "IGHG", "IGHA", "IGHE")
_UNSWITCHED = CLASSES[:2]  # a naive cell makes both from one transcript
_CONSTANT_GENE = re.compile(r"\bIG[H-]?([MDGAE](?:\d[A-C]?)?)(?![A-Z0-9]|-\d)")  # IGHG1*01, IgG2c, IGHM_CH1


def trait_needs(options: ChainOptions, germlines: Sequence[str]) -> Needs:
    return Needs(labels=("c_call",), digests=(alignment_digest(options.sequence_column, germlines=germlines),))


@dataclass(frozen=True)
class Traits:
    """One value for each row of the census. A trait that no row has is None."""

    isotypes: Categories | None  # a gene such as IGHG1, or a class if the call leaves the subclass open
    mutation_loads: Floats | None  # the share of V and J bases outside the junction that differ; NaN if unknown

    @classmethod
    def measure(cls, census: Census, threads: int) -> Self:
        repertoire, loads = census.chains.repertoire, None
        if mutations := load_mutations(repertoire, census.rows, threads):
            loads = mutations.counts() / np.where(mutations.sites() > 0, mutations.sites(), np.nan)
        calls = repertoire.label("c_call")
        codes = calls.codes[census.rows]
        used = np.bincount(codes, minlength=len(calls.values)) > 0
        found = [_isotype(call) if is_used else "" for call, is_used in zip(calls.values, used, strict=True)]
        names = ["", *sorted(set(found) - {""}, key=lambda name: (CLASSES.index(name[:4]), natural_key(name)))]
        isotypes = Categories(np.array([names.index(name) for name in found], np.int32)[codes], names)
        return cls(isotypes if len(names) > 1 else None, loads)

    def isotype_sizes(self, groups: Groups, size: int, chosen: Groups | slice = slice(None)) -> dict[str, Floats]:
        """For each isotype, its rows in each group. `groups` are those of the `chosen` rows."""
        if self.isotypes is None:
            return {}
        codes = self.isotypes.codes[chosen]
        names = enumerate(self.isotypes.values)
        return {name: np.bincount(groups[codes == code], minlength=size).astype(float) for code, name in names if name}


def switched_shares(sizes: dict[str, Floats]) -> Floats:
    """From `isotype_sizes`: of the rows with an isotype, those that are neither IgM nor IgD. NaN if there is none."""
    known = np.sum(list(sizes.values()), axis=0)
    switched = known - sum(counts for name, counts in sizes.items() if name.startswith(_UNSWITCHED))
    shares: Floats = switched / np.where(known > 0, known, np.nan)
    return shares


def _isotype(call: str) -> str:
    """What all the genes of a call have in common, if that is at least their class."""
    by_position = zip(*_CONSTANT_GENE.findall(call.upper()), strict=False)
    common = "".join(letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, by_position))
    return f"IGH{common}" if common else ""
