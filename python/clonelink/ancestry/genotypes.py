"""The table of each subject's V alleles, as the ancestors of its clones have them."""

from collections import Counter

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.arrays import Categories, Mask, Places, factorize, natural_key
from clonelink.germline.alleles import Allele, name_allele
from clonelink.germline.reference import Germlines
from clonelink.mutations.genotype import Genotype
from clonelink.tables.arrow import as_integers, as_texts
from clonelink.tables.results import ResultTable


class GenotypeTable:
    def __init__(self, genotype: Genotype, germlines: Germlines) -> None:
        self._found, self._germlines = genotype.kernel.alleles(), germlines
        self._named: dict[tuple[int, str], Allele] = {}
        self._clones: Counter[tuple[str, Allele]] = Counter()  # by subject and allele
        self._unmutated: Counter[tuple[str, Allele]] = Counter()

    def add(self, alleles: Places, calls: Categories, subjects: Categories, is_unmutated: Mask) -> pa.Array:
        """Counts some chains, whose alleles are places in the genotype or -1. Returns the alleles' names."""
        kinds, firsts = factorize(alleles + 1, calls.codes, subjects.codes)
        names = []
        for first, clones, unmutated in zip(firsts, np.bincount(kinds), np.bincount(kinds, is_unmutated), strict=True):
            allele = self._name(int(alleles[first]), calls[first]) if alleles[first] >= 0 else None
            names.append(allele.name if allele else "")
            if allele:
                self._clones[subjects[first], allele] += int(clones)
                self._unmutated[subjects[first], allele] += int(unmutated)
        return _core.rows.take(names, kinds)

    def columns(self) -> ResultTable:
        keys = sorted(self._clones, key=lambda key: (natural_key(key[0]), natural_key(key[1].name), key[1]))
        alleles = [allele for _, allele in keys]
        return {
            "subject_id": as_texts([subject for subject, _ in keys]),
            "allele": as_texts([allele.name for allele in alleles]),
            "closest_allele": as_texts([allele.closest for allele in alleles]),
            "changes": as_texts([allele.changes for allele in alleles]),
            "source": as_texts([allele.source for allele in alleles]),
            "clones": as_integers(np.array([self._clones[key] for key in keys], np.int64)),
            "unmutated_clones": as_integers(np.array([self._unmutated[key] for key in keys], np.int64)),
            "sequence": as_texts([allele.sequence for allele in alleles]),
        }

    def as_fasta(self) -> str:
        """Those of all subjects that reach their cysteine."""
        genes = {allele.name: allele.sequence for _, allele in sorted(self._clones) if allele.closest}
        return "".join(f">{name}\n{genes[name]}\n" for name in sorted(genes, key=natural_key))

    def _name(self, place: int, call: str) -> Allele:
        if (place, call) not in self._named:
            self._named[place, call] = name_allele(*self._found[place], call, self._germlines)
        return self._named[place, call]
