"""What a user can set about each method. The methods themselves inherit these groups; see `method.py`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clonelink.germline.options import GermlineOptions
from clonelink.options import OptionGroup, choice, flag, share, text, whole
from clonelink.repertoire.options import ChainOptions, RowOptions

COST_TABLES = ("hh_s1f", "hh_s5f", "mk_rs1nf", "mk_rs5nf", "hs1f_compat", "m1n_compat")
DISTANCES = ("ham", "aa", *COST_TABLES)
LINKAGES = ("single", "average", "complete")
SYMMETRIES = ("avg", "min")
_MIXTURES = ("gamma-gamma", "gamma-norm", "norm-gamma", "norm-norm")


def _as_threshold(value: Any) -> float | str:
    if value == "auto":
        return "auto"
    if not 0 <= float(value) < math.inf:
        raise ValueError
    return float(value)


@dataclass(frozen=True, kw_only=True)
class DistanceOptions(OptionGroup):
    distance: str = text(
        "ham",
        f"One of {', '.join(DISTANCES)}, or a cost table's file.",
        metavar="NAME|FILE",
    )
    normalize: str = choice("length", ("length", "none", "mutations"), "What to divide a distance by.")
    symmetry: str = choice("avg", SYMMETRIES, "How a cost table's two directions combine.")

    pad_codons: bool = False  # translate a partial last codon, filled with N, instead of dropping it

    @property
    def is_weighted(self) -> bool:
        return self.distance not in ("ham", "aa")

    @property
    def alphabet(self) -> str:
        """What the kernels make of a junction's bases."""
        return "bases" if self.distance != "aa" else "padded_codons" if self.pad_codons else "codons"

    def letters(self, chains: RowOptions) -> str:
        """What is compared, as an adjective."""
        return "amino-acid" if self.distance == "aa" or chains.compares_residues else "nucleotide"

    def distance_conflicts(self, chains: ChainOptions) -> Iterator[str]:
        """Checked only before a run, since a stored run's cost table need not be here any more."""
        if not all(path.exists() for path in self.paths()):
            yield f"distance must be a cost table's file or one of {', '.join(DISTANCES)}, not {self.distance!r}"
        if chains.compares_residues and self.is_weighted:
            yield f"{chains.sequence_column} holds amino acids, which a cost table cannot compare"

    def paths(self) -> list[Path]:
        """The files that these options name, which no output may replace."""
        return [] if self.distance in DISTANCES else [Path(self.distance)]


@dataclass(frozen=True, kw_only=True)
class SeedOption(OptionGroup):
    seed: int = whole(0, "Random seed.", most=2**63 - 1)


@dataclass(frozen=True, kw_only=True)
class EstimatorOptions(SeedOption):
    estimator: str = choice(
        "density", ("density", "gmm"), "How to find the threshold: a density's valley, or a mixture."
    )
    mixture: str = choice(_MIXTURES[0], _MIXTURES, "gmm: the families of the two components.")
    cutoff: str = choice(
        "optimal", ("optimal", "intersect"), "gmm: best sensitivity plus specificity, or where the components cross."
    )
    sensitivity: float | None = share(None, "gmm: cut at this sensitivity instead.")
    specificity: float | None = share(None, "gmm: cut at this specificity instead.")

    def conflicts(self) -> Iterator[str]:
        yield from super().conflicts()
        cuts = (self.sensitivity is not None) + (self.specificity is not None) + (self.cutoff != "optimal")
        if cuts > 1:
            yield "choose one of --cutoff, --sensitivity and --specificity"
        if (cuts or self.mixture != EstimatorOptions.mixture) and self.estimator != "gmm":
            yield "--mixture, --cutoff, --sensitivity and --specificity need --estimator gmm"


@dataclass(frozen=True, kw_only=True)
class MethodOptions(SeedOption):
    """What every method takes."""

    light_split: bool = flag(True, "Split clones whose cells differ in light chain.")


@dataclass(frozen=True, kw_only=True)
class LinkageOption(OptionGroup):
    linkage: str = choice("single", LINKAGES, "The distance between two clusters.")


@dataclass(frozen=True, kw_only=True)
class HierarchicalOptions(LinkageOption, EstimatorOptions, DistanceOptions, MethodOptions):
    threshold: float | str = text(
        "auto",
        "Junctions this close or closer join.",
        metavar="auto|NUMBER",
        rule="auto or a number from 0",
        convert=_as_threshold,
    )


@dataclass(frozen=True, kw_only=True)
class IdenticalOptions(DistanceOptions, MethodOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class FitOptions(GermlineOptions, MethodOptions):
    error_rate: float = share(0.05, "likelihood: the share of links that may be chance, at most.")
    cross_classes: bool = flag(True, "likelihood: let a clone span V calls, J calls and junction lengths.")


@dataclass(frozen=True, kw_only=True)
class LikelihoodOptions(FitOptions):
    model: str | None = text(None, "likelihood: apply this model, from `fit`, instead of fitting one.", metavar="FILE")

    def conflicts(self) -> Iterator[str]:
        yield from super().conflicts()
        if self.model and self.error_rate != FitOptions.error_rate:
            yield "a model has its own error rate; give --error-rate to `fit`"


@dataclass(frozen=True, kw_only=True)
class MethodChoice(OptionGroup):
    method: str | None = choice(
        None,
        ("likelihood", "hierarchical", "identical"),
        "Weigh junctions, shared mutations and light chains; cluster by distance, as Gupta et al. 2017 did; or join "
        "identical junctions only.  [default: likelihood; hierarchical with any of its options, such as --threshold]",
    )


# All that a grouping takes, in the order in which help lists it.
GROUPING_OPTIONS = (MethodChoice, LikelihoodOptions, HierarchicalOptions, ChainOptions)
