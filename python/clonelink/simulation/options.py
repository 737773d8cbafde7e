"""The options of `simulate`."""

from collections.abc import Iterator
from dataclasses import dataclass

from clonelink.clones.options import SeedOption
from clonelink.errors import OptionError
from clonelink.options import OptionGroup, as_flag, choice, flag, number, text, whole

DEFAULT_ROWS = 10_000
DEFAULT_NAIVE_SHARE = 0.4
MOST_ROWS = 2_000_000_000


@dataclass(frozen=True, kw_only=True)
class TreeOption(OptionGroup):
    branch_unit: str = choice(
        "mutation", ("mutation", "site"), "Branch lengths in --trees count mutations, or mutations per site."
    )


@dataclass(frozen=True, kw_only=True)
class Design(TreeOption, SeedOption):
    """What to simulate."""

    rows: int | None = whole(None, f"Total number of rows.  [default: {DEFAULT_ROWS}]", least=1, most=MOST_ROWS)
    subjects: int = whole(1, "Subjects, who share the rows equally.", least=1, most=100_000)
    samples: int = whole(1, "Samples from each subject.", least=1, most=100_000)
    mutation_load: float = number(0.06, "Mean mutations per base in rows that are not naive.", least=0, most=0.3)
    naive_share: float | None = number(
        None,
        f"Share of rows that are unmutated and have no relatives.  [default: {DEFAULT_NAIVE_SHARE}]",
        least=0,
        most=1,
    )
    clone_exponent: float = number(2.75, "Power law of clone sizes; lower gives larger clones.", least=0, most=10)
    max_clone_size: int | None = whole(
        None, "The most cells in a clone.  [default: 1% of a subject's, and at least 50]", least=1, most=1_000_000
    )
    divergence: float = number(
        1.0, "How early a clone's members branch off from each other; 0 makes them identical.", least=0, most=100
    )
    v_gene: str | None = text(None, "Use only this heavy V gene, such as IGHV3-23.", metavar="GENE")
    j_gene: str | None = text(None, "Use only this heavy J gene, such as IGHJ4.", metavar="GENE")
    junction_length: int | None = whole(
        None, "Make only heavy junctions of this length.", least=18, most=105, metavar="NT"
    )
    junction_indels: float = number(
        0.0, "Chance, for each mutation, of an indel in the heavy junction.", least=0, most=0.1
    )
    v_indels: float = number(0.0, "Chance, for each mutation, of an indel in the heavy V gene.", least=0, most=0.1)
    own_alleles: float = number(
        0.0, "Share of a subject's V genes with an allele that the germline lacks.", least=0, most=1
    )
    miscalls: float = number(0.0, "Chance that a heavy V call is wrong; the same for J.", least=0, most=1)
    unknown_bases: float = number(0.0, "Chance that a base is read as N.", least=0, most=1)
    paired: bool = flag(False, "Single cells: a heavy and a light row for each cell_id.")
    narrow: bool = flag(False, "Leave out the sequence and its alignments.")

    def conflicts(self) -> Iterator[str]:
        if self.junction_length is not None and self.junction_length % 3:
            yield f"junction_length must be a multiple of 3, not {self.junction_length}"
        if self.paired and self.rows is not None and self.rows % 2:
            yield f"rows must be even with paired chains, two for each cell, not {self.rows}"

    def refuse_changes(self, names: tuple[str, ...], reason: str) -> None:
        for name in names:
            if getattr(self, name) != getattr(Design, name):
                raise OptionError(f"{as_flag(name)} has no effect {reason}")
