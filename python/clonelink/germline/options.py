"""The options that say how gene calls are read, and which reference genes are used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from clonelink.options import OptionGroup, choice, flag, names

LOCI = ("IGH", "IGK", "IGL", "TRA", "TRB", "TRD", "TRG")
HEAVY_LOCI = ("IGH", "TRB", "TRD")  # those with D genes
T_CELL_LOCI = ("TRA", "TRB", "TRD", "TRG")
SPECIES = ("human", "mouse", "macaque")
GENE_LEVELS = ("gene", "allele")
FASTA_ENDINGS = tuple(ending + packed for ending in (".fasta", ".fa", ".fna", ".fas") for packed in ("", ".gz"))


@dataclass(frozen=True, kw_only=True)
class CallOptions(OptionGroup):
    gene_calls: str = choice("all", ("all", "first"), "Use all of a row's V and J calls, or only the first.")
    gene_level: str = choice("gene", GENE_LEVELS, "Make classes by gene or by allele.")
    fold_duplicates: bool = flag(True, "Count known duplicate genes, such as IGHV1-69D, as one.")

    imgt_names_only: bool = False  # any other name is no call


@dataclass(frozen=True, kw_only=True)
class GermlineOptions(OptionGroup):
    germlines: tuple[str, ...] = names(
        (),
        "Reference genes, as files or folders, for reads and rows without a germline.  [default: the packaged ones]",
        metavar="FASTA...",
    )

    genotype: bool = flag(True, "Learn each subject's V alleles from its rows, new ones too.")

    def conflicts(self) -> Iterator[str]:
        yield from super().conflicts()
        for name in self.germlines:
            if not fasta_files([name]):
                yield f"--germlines {name}: there is no such file, nor a folder with .fasta files"

    def paths(self) -> list[Path]:
        """The files that these options name, which no output may replace."""
        return fasta_files(self.germlines)


def fasta_files(places: Sequence[str]) -> list[Path]:
    """Those of these files that exist, and the FASTA files in those that are folders."""
    found: list[Path] = []
    for path in map(Path, places):
        if path.is_dir():
            found += sorted(inner for inner in path.iterdir() if inner.name.lower().endswith(FASTA_ENDINGS))
        elif path.exists():
            found.append(path)
    return found
