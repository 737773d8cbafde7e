"""The options that say which rows make clones, and which of them may be compared."""

from collections.abc import Iterator
from dataclasses import dataclass

from clonelink.germline.options import LOCI, CallOptions
from clonelink.options import OptionGroup, flag, names, text, whole

ANY_NUMBER = 2**31 - 1  # of ambiguous letters


@dataclass(frozen=True, kw_only=True)
class SubjectOptions(OptionGroup):
    pool_subjects: bool = flag(False, "Let clones span subjects and files.")
    subject_per_file: bool = flag(False, "Each file is a subject of its own.")

    def conflicts(self) -> Iterator[str]:
        yield from super().conflicts()
        if self.pool_subjects and self.subject_per_file:
            yield "choose one of --pool-subjects and --subject-per-file"


@dataclass(frozen=True, kw_only=True)
class ScopeOptions(SubjectOptions):
    group_by: tuple[str, ...] = names((), "More columns that a clone never spans.", metavar="COLUMN...")


@dataclass(frozen=True, kw_only=True)
class ClassOptions(CallOptions, ScopeOptions):
    same_length_in: tuple[str, ...] = ()  # more columns of bases whose length parts classes


@dataclass(frozen=True, kw_only=True)
class RowOptions(OptionGroup):
    locus: tuple[str, ...] = names(("IGH",), "The chains that make clones. Repeatable.", metavar="LOCUS", among=LOCI)
    sequence_column: str = text(
        "junction", "The column to compare; one that ends in _aa holds amino acids.", metavar="COLUMN"
    )
    cdr3: bool = flag(False, "Compare it without its first and last codon.")
    max_ambiguous: int | None = whole(
        None, "Bases other than ACGT that a junction may have.  [default: 5 under likelihood, else 0]"
    )
    productive_only: bool = flag(False, "Give no clone to rows marked unproductive.")
    cells: bool = flag(True, "Pair the chains of single cells by cell_id.")

    keep_mixed_loci: bool = False  # group a row even if its V and J genes are of different loci

    @property
    def compares_residues(self) -> bool:
        """Whether the compared column holds amino acids already."""
        return self.sequence_column.lower().endswith("_aa")

    @property
    def compared(self) -> str:
        """The compared column, in the words of a methods section."""
        if self.sequence_column in ("junction", "junction_aa"):
            return "CDR3" if self.cdr3 else "junction"
        return f"{'trimmed ' if self.cdr3 else ''}{self.sequence_column} sequence"


@dataclass(frozen=True, kw_only=True)
class ChainOptions(RowOptions, ClassOptions):
    """Both, which every job on a repertoire takes."""
