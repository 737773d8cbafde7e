"""Which genes a file's reads are compared with, and whether those fit them."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Self

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink._core.annotator import COLUMNS, LONGEST_READ, NOTES, Annotations, Annotator
from clonelink.annotation.annotator import annotator_of
from clonelink.annotation.options import AnnotationOptions
from clonelink.arrays import Counts, Floats
from clonelink.errors import DataError
from clonelink.germline.genes import HUMAN, USERS
from clonelink.germline.options import SPECIES
from clonelink.germline.reference import Germlines
from clonelink.progress import step

logger = logging.getLogger(__name__)

_JUDGED_READS = 400
# Only their own species has genes that are so close to this share of the reads, over some 200 bases or more.
_CLOSE_IDENTITY, _CLOSE_SHARE, _CLOSE_SCORE = 0.99, 0.25, 800
# Reads of different clones share few of their mutations, but all the differences between their gene and a stranger's.
# So genes do not fit if such reads share this much of the bases, and of their differences.
_SHARED_BASES, _SHARED_DIFFERENCES = 0.05, 0.5
_FEWEST_PAIRS = 5
_BASES = np.frombuffer(b"ACGT", "S1")
_READ_COLUMNS = ("locus", "v_call", "junction_length", "v_score", "v_alignment_end")
_ALIGNMENTS = ("sequence_alignment", "germline_alignment")

_NO_ANTIBODY = {
    "empty_sequence": "the sequences are empty",
    "not_dna": "the sequences are not DNA; proteins cannot be annotated",
    "too_long": f"the sequences are longer than {LONGEST_READ:,} bases; give reads or contigs, not a genome",
    "no_v_gene": (
        "no reference fits: no read has the V gene of an antibody. For T-cell receptors or a distant species, give "
        "their V, D and J genes to `clonelink annotate --germlines`"
    ),
}


@step("Choose the genes")
def choose_genes(name: str, reads: pa.ChunkedArray, germlines: Germlines, options: AnnotationOptions) -> Annotator:
    """For the file of this name, from a sample of its reads. Says what was chosen."""
    users = (USERS,) if options.germlines else ()
    if options.species:
        logger.info(f"{name}: compared with {_described(users, options.species)}")
        return annotator_of(germlines, (*users, HUMAN + SPECIES.index(options.species)))

    judged = _antibodies(name, reads, annotator_of(germlines, (*users, HUMAN)))
    species, trial = _closest_species(germlines, judged)
    own_set = HUMAN + SPECIES.index(species)
    if users:
        # A stranger's genes would only lend wrong names to what the user's file lacks.
        is_whole = {"V", "J"} <= {gene.kind for gene in germlines.genes if gene.set == USERS}
        is_alone = is_whole and (not trial.scores.any() or trial.misfit() is not None)
        species = "" if is_alone else species
        trial = _Trial.of(annotator_of(germlines, users if is_alone else (*users, own_set)), judged)
    if misfit := trial.misfit():
        raise DataError(
            f"{name}: no reference fits. The closest is {_described(users, species)}, but {misfit}. Give the V, D "
            "and J genes of the reads' species to `clonelink annotate --germlines`, or insist there with --species"
        )
    logger.info(f"{name}: compared with {_described(users, species)}")
    return trial.annotator


def _described(users: tuple[int, ...], species: str) -> str:
    if not users:
        return f"the {species} genes"
    return f"the genes of --germlines{f', and {species} ones for the rest' if species else ''}"


def _antibodies(name: str, reads: pa.ChunkedArray, annotator: Annotator) -> pa.Array:
    """Some distinct reads that have a V gene, drawn by hash. Any mammal's antibodies are close enough to human ones."""
    whole = reads.combine_chunks()
    order = np.unique(_core.rows.fingerprints(whole), return_index=True)[1].astype(np.int32)
    chosen: list[int] = []
    counts = np.zeros(len(NOTES), int)
    for start in range(0, len(order), _JUDGED_READS):
        places = order[start : start + _JUDGED_READS]
        outcomes = Annotations(annotator, _core.rows.texts_at(whole, places)).outcomes()
        counts += np.bincount(outcomes["notes"], minlength=len(NOTES))
        chosen += places[outcomes["identities"] > 0].tolist()
        if len(chosen) >= _JUDGED_READS // 2:
            break
    if not chosen:
        raise DataError(f"{name}: {_NO_ANTIBODY[NOTES[counts.argmax()]] if counts.any() else 'there are no reads'}")
    return _core.rows.texts_at(whole, np.array(chosen, np.int32))


@dataclass(frozen=True)
class _Trial:
    """What one choice of genes makes of the judged reads."""

    annotator: Annotator
    identities: Floats
    columns: dict[str, list[str]]

    @classmethod
    def of(cls, annotator: Annotator, reads: pa.Array) -> Self:
        found, names = Annotations(annotator, reads), (*_READ_COLUMNS, *_ALIGNMENTS)
        made = found.columns(reads, pa.nulls(len(reads), pa.string()), list(map(COLUMNS.index, names)))
        columns = {name: column.to_pylist() for name, column in zip(names, made, strict=True)}
        return cls(annotator, found.outcomes()["identities"], columns)

    @property
    def scores(self) -> Counts:
        return np.array([int(score or 0) for score in self.columns["v_score"]], np.int32)

    def misfit(self) -> str | None:
        """Why these are not the reads' genes, if they are not."""
        of_loci = defaultdict(list)
        for locus, shared, of_differences in self._unrelated_pairs():
            of_loci[locus].append((shared, of_differences))
        for locus, pairs in sorted(of_loci.items()):
            shared, of_differences = map(median, zip(*pairs, strict=True))
            if len(pairs) >= _FEWEST_PAIRS and shared > _SHARED_BASES and of_differences > _SHARED_DIFFERENCES:
                return f"unrelated {locus} reads differ from it in the same {shared:.0%} of their V gene"
        return None

    def _unrelated_pairs(self) -> Iterator[tuple[str, float, float]]:
        """Of reads with one V gene and junctions of other lengths: the differences from the gene that both have,
        as a share of their bases and of their differences."""
        by_gene: dict[tuple[str, str], dict[str, tuple[str, str]]] = defaultdict(dict)
        for locus, call, length, _, end, read, germline in zip(*self.columns.values(), strict=True):
            if length and "-" not in germline:  # an insertion shifts the columns
                by_gene[locus, call.partition(",")[0]][length] = read[: int(end)], germline
        for (locus, _), by_length in by_gene.items():
            for (one, germline), (other, _) in pairwise(by_length.values()):
                size = min(len(one), len(other))
                a, b, original = (np.frombuffer(text[:size].encode(), "S1") for text in (one, other, germline))
                compared = np.isin(a, _BASES) & np.isin(b, _BASES)
                in_a, in_b = compared & (a != original), compared & (b != original)
                shared = np.count_nonzero(in_a & (a == b))
                yield locus, shared / max(compared.sum(), 1), 2 * shared / max(in_a.sum() + in_b.sum(), 1)


def _closest_species(germlines: Germlines, reads: pa.Array) -> tuple[str, _Trial]:
    """The one whose V genes are the closest to most reads."""
    trials = {}
    for gene_set, species in enumerate(SPECIES, HUMAN):
        trial = trials[species] = _Trial.of(annotator_of(germlines, (gene_set,)), reads)
        if np.mean((trial.identities >= _CLOSE_IDENTITY) & (trial.scores >= _CLOSE_SCORE)) >= _CLOSE_SHARE:
            return species, trial
    winners = np.argmax([trial.scores for trial in trials.values()], axis=0)
    species = SPECIES[np.bincount(winners).argmax()]
    return species, trials[species]
