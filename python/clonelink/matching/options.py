"""What a user can set about a search and the public clonotypes."""

from collections.abc import Iterator
from dataclasses import dataclass

from clonelink.options import OptionGroup, flag, number
from clonelink.repertoire.options import ChainOptions


@dataclass(frozen=True, kw_only=True)
class IdentityOption(OptionGroup):
    identity: float = number(
        0.8,
        "The share of positions at which two CDR3s must have the same amino acid.",
        least=0,
        most=1,
        metavar="SHARE",
    )

    def conflicts(self) -> Iterator[str]:
        yield from super().conflicts()
        if self.identity == 0:
            yield "identity must be above 0, or any two CDR3s of one length would match"


@dataclass(frozen=True, kw_only=True)
class SearchOptions(IdentityOption):
    heavy_only: bool = flag(False, "Disregard the queries' light chains, which otherwise a paired cell must share.")


@dataclass(frozen=True, kw_only=True)
class PublicOptions(IdentityOption):
    subject_per_file: bool = ChainOptions.declared()["subject_per_file"].as_field()
    locus: tuple[str, ...] = ChainOptions.declared()["locus"].as_field()
    sequence_column: str = ChainOptions.declared()["sequence_column"].as_field()
