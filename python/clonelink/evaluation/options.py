"""The options of `evaluate` and `compare`."""

from dataclasses import dataclass

from clonelink.clones.options import SeedOption
from clonelink.options import OptionGroup, choice, flag, text, whole
from clonelink.simulation.options import MOST_ROWS, Design, TreeOption

TRUTH_COLUMN = "true_clone"
COMPARED_ROWS = 30_000
SHORT_JUNCTION = 30  # the paper calls a junction of fewer bases short


@dataclass(frozen=True, kw_only=True)
class _TruthOption(OptionGroup):
    truth_column: str | None = text(
        None, f"The column of true clones.  [default: {TRUTH_COLUMN}, if there is one]", metavar="COLUMN"
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(_TruthOption):
    clone_column: str = text("clone_id", "The column of clone ids to score.", metavar="COLUMN")
    id_scope: str = choice(
        "auto",
        ("auto", "all", "subject"),
        "all: one id is one clone throughout the table. subject: the ids start anew in each subject. auto is like all, "
        "but stops if the ids seem to start anew.",
    )
    subject_column: str | None = text(None, "The column of subjects.  [default: subject_id]", metavar="COLUMN")
    same_length: bool = flag(False, "Count only the pairs with one junction length, as Gupta et al. 2017 did.")


@dataclass(frozen=True, kw_only=True)
class CompareOptions(TreeOption, SeedOption, _TruthOption):
    subject_per_file: bool = flag(False, "Each file is a subject of its own.")
    rows: int | None = whole(None, f"Rows in each simulation.  [default: {COMPARED_ROWS}]", least=1, most=MOST_ROWS)
    repeats: int = whole(10, "Simulations of each kind of repertoire.", least=1, most=1000)


# The kinds of repertoire that `compare` simulates. The first three follow real donors: see docs/simulation.md.
KINDS = {
    "blood": Design(),
    "memory": Design(naive_share=0, clone_exponent=2.65, divergence=2),
    "infection": Design(naive_share=0, clone_exponent=2.2, divergence=0.3, mutation_load=0.065),
    "mutated": Design(naive_share=0, clone_exponent=2.65, divergence=2, mutation_load=0.1),
}
