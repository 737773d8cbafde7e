"""Finds the CDR3s and the V genes in a whole antibody chain, given as protein or as DNA.

A CDR3 lies between the cysteine that ends the third framework and the start of the fourth. Both are found by their
likeness to the reference genes, so a leader, a constant region, a tag or a second domain in the chain does no harm.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from clonelink import _core
from clonelink.arrays import Floats
from clonelink.germline.calls import parse_call
from clonelink.germline.genes import Gene
from clonelink.germline.options import LOCI, CallOptions
from clonelink.germline.reference import load_germlines
from clonelink.tables.arrow import as_texts

_LOCI = ("IGH", "IGK", "IGL")
_LETTERS, _UNKNOWN, _CYSTEINE = 27, 0, ord("C") - ord("@")  # codes: A to Z are 1 to 26
_THIRD, _FOURTH = 30, 8  # residues of each framework that are compared
_WHOLE_V = 90  # residues up to the cysteine, which nearly every V gene has
_MUTATED = 0.25  # the share of residues that may be anything, as in the most mutated antibodies
# Natural logarithms of the odds against chance. The second is what a lone tryptophan at the very end gives.
_LEAST_THIRD, _LEAST_FOURTH = 12, 2.5
_OTHER_SPECIES = 5  # residues; mutations alone seldom bring a chain this much closer to a stranger's gene
_LONGEST_CDR3 = 70  # as in cattle
_COMPLEMENT = str.maketrans("ACGT", "TGCA")

Residues = NDArray[np.uint8]


@dataclass(frozen=True)
class Domain:
    is_heavy: bool
    cdr3: str  # by IMGT's definition
    v_region: str  # up to the cysteine


def domains_in(sequence: str) -> list[Domain]:
    """In their order. DNA is read in the first of its six frames that has any."""
    if sequence.strip("ACGTUN"):
        return _domains_in_protein(sequence)
    bases = sequence.replace("U", "T")
    frames = [strand[start:] for strand in (bases, bases.translate(_COMPLEMENT)[::-1]) for start in range(3)]
    return next(filter(None, map(_domains_in_protein, translated(frames))), [])


def translated(sequences: list[str]) -> list[str]:
    """The whole codons of each."""
    codons = [bases[: len(bases) - len(bases) % 3] for bases in sequences]
    proteins: list[str] = _core.rows.translate(as_texts(codons)).to_pylist()
    return proteins


class VGenes:
    """The reference's V genes of the species whose names a repertoire uses most."""

    def __init__(self, used_names: Collection[str]) -> None:
        named = [(gene, parse_call(gene.name, CallOptions())[0]) for gene in _genes("V")]
        sets = sorted({gene.set for gene, _ in named})
        species = max(sets, key=lambda own: len({name for gene, name in named if gene.set == own} & {*used_names}))
        self._names = np.array([name for _, name in named])
        self._is_own = np.array([gene.set == species for gene, _ in named])
        self._proteins = _before_junction([gene for gene, _ in named], _WHOLE_V)

    def closest(self, domain: Domain) -> tuple[str, ...]:
        """All that tie. None if another species fits far better, since species use the same names for other genes."""
        own = _codes(domain.v_region[-_WHOLE_V:])
        matches = (self._proteins[:, _WHOLE_V - len(own) :] == own).sum(axis=1)
        best = matches[self._is_own].max()
        names = np.unique(self._names[self._is_own & (matches == best)])
        return tuple(names.tolist()) if matches.max() - best < _OTHER_SPECIES else ()


@cache
def cdr3_starts(is_light: bool) -> Floats:
    """The chance of each residue at the first two places of a CDR3, which come from the V gene. By place and code."""
    genes = [gene for gene in _genes("V") if (LOCI[gene.locus - 1] != "IGH") == is_light]
    ends = translated([gene.bases[gene.anchor + 3 : gene.anchor + 9] for gene in genes])
    return _chances(np.array([_codes(end.ljust(2, "*")) for end in ends]))


def code_of(residue: str) -> int:
    return int(_codes(residue)[0])


def _domains_in_protein(protein: str) -> list[Domain]:
    thirds, fourths = _frameworks()
    padded = _codes("*" * (_THIRD - 1) + protein + "*" * _FOURTH)
    cysteines = np.flatnonzero(padded == _CYSTEINE)
    windows = padded[cysteines[:, None] + np.arange(1 - _THIRD, 1)]
    scores = thirds[:, np.arange(_THIRD), windows].sum(axis=2)  # by locus and cysteine
    domains = []
    for at in np.flatnonzero(scores.max(axis=0) >= _LEAST_THIRD):
        locus, start = int(scores[:, at].argmax()), int(cysteines[at]) + 1
        ends = np.arange(start + 1, min(start + _LONGEST_CDR3 + 1, len(padded) - _FOURTH))
        fits = fourths[locus, np.arange(_FOURTH), padded[ends[:, None] + np.arange(_FOURTH)]].sum(axis=1)
        if fits.max(initial=0) >= _LEAST_FOURTH:
            first, end = start - _THIRD + 1, int(ends[fits.argmax()]) - _THIRD + 1
            domains.append(Domain(_LOCI[locus] == "IGH", protein[first:end], protein[:first]))
    return domains


@cache
def _frameworks() -> tuple[Floats, Floats]:
    """Scores for the end of the third framework and the start of the fourth: by locus, place and residue."""
    thirds, fourths = [], []
    for number in (LOCI.index(locus) + 1 for locus in _LOCI):
        v, j = ([gene for gene in _genes(kind) if gene.locus == number] for kind in "VJ")
        starts = translated([gene.bases[gene.anchor :] for gene in j])
        thirds.append(_chances(_before_junction(v, _THIRD)))
        fourths.append(_chances(np.array([_codes(start.ljust(_FOURTH, "*")[:_FOURTH]) for start in starts])))
    return np.log(20 * np.array(thirds)), np.log(20 * np.array(fourths))


def _chances(rows: Residues) -> Floats:
    """By place and code. An unknown residue is as likely as any is by chance, so it says nothing."""
    counts = np.array([np.bincount(place, minlength=_LETTERS) for place in rows.T], float)
    counts[:, _UNKNOWN] = 0
    chances: Floats = (1 - _MUTATED) * counts / counts.sum(axis=1, keepdims=True) + _MUTATED / 20
    chances[:, _UNKNOWN] = 1 / 20
    return chances


def _before_junction(genes: list[Gene], residues: int) -> Residues:
    """So many, of which the cysteine is the last."""
    proteins = translated([gene.bases[gene.anchor % 3 : gene.anchor + 3] for gene in genes])
    return _codes("".join(protein[-residues:].rjust(residues, "*") for protein in proteins)).reshape(-1, residues)


def _genes(kind: str) -> list[Gene]:
    return [gene for gene in load_germlines().genes if gene.kind == kind]


def _codes(protein: str) -> Residues:
    """Of capitals and stops."""
    return np.frombuffer(protein.replace("X", "@").replace("*", "@").encode(), np.uint8) - np.uint8(ord("@"))
