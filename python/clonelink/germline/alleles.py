"""Names for the V alleles of a genotype."""

import re
import zlib
from dataclasses import dataclass

from clonelink.germline.reference import Germlines

_MOST_NAMED_CHANGES = 10


@dataclass(frozen=True, order=True)
class Allele:
    name: str
    closest: str  # in the reference; empty if nothing there is close
    changes: str  # from that one, as G123A in IMGT's columns
    source: str  # what vouches for it
    sequence: str  # with IMGT's gaps; it ends before the cysteine unless there is a closest allele


def name_allele(flank: str, place: int, source: str, call: str, germlines: Germlines) -> Allele:
    """`flank` is the allele up to its cysteine, and `place` that of its closest gene, or -1.

    Known alleles may differ only inside the junction. A row's `call` then says which it is.
    """
    own_name = f"{re.split(r'[^A-Za-z0-9*/._-]', call)[0]}_{zlib.crc32(flank.encode()):08x}"
    if place < 0:
        return Allele(own_name, "", "", source, flank)
    known = germlines.kernel.gapped_flank(place)
    twins = (other for other in germlines.called(call) if germlines.genes[other].kind == "V")
    gene = germlines.genes[next((other for other in twins if germlines.kernel.gapped_flank(other) == known), place)]
    columns = [(column, base) for column, base in enumerate(flank, 1) if base != "."]
    outwards = zip(reversed(columns), reversed(known.replace(".", "")), strict=False)
    changes = [f"{original}{column}{base}" for (column, base), original in outwards if base not in (original, "N")][
        ::-1
    ]
    is_named = len(changes) <= _MOST_NAMED_CHANGES and (source == "reference" or changes)
    name = "_".join([gene.name, *changes]) if is_named else own_name
    return Allele(name, gene.name, ",".join(changes), source, flank + gene.bases[gene.anchor :])
