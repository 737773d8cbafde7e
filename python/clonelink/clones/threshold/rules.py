"""Chooses the threshold: the paper's valley where there is one, and a sound value where there is none.

Each junction's distance to its nearest neighbour is small if it has a relative and large if not, so a good threshold
lies in the valley between two modes. Many samples lack one of the modes. RULES lists what is tried, in order; each rule
gives a value or nothing, and the first value is taken. A value below one mismatch is raised if relatives are evident.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import sqrt
from typing import TYPE_CHECKING, Self

from clonelink.arrays import Floats
from clonelink.clones.options import EstimatorOptions
from clonelink.clones.space import DECIMALS, JunctionSpace
from clonelink.clones.threshold.density import Density, estimate_density, first_valley
from clonelink.clones.threshold.neighbours import Neighbours
from clonelink.errors import DataError
from clonelink.progress import step

if TYPE_CHECKING:
    from clonelink.clones.threshold.mixture import Mixture

# A valley that is not between two clear modes must separate this nearly as well as the best cut does.
_NEARLY_AS_GOOD = 0.02
_FEWEST_FOR_DECOYS = 1000  # junctions; fewer seldom meet by chance, and the estimate is mostly noise
# Chance links are tolerated up to this share of all links or, so that a naive sample keeps a threshold, of the
# junctions.
_CHANCE_SHARE_OF_LINKS, _CHANCE_SHARE_OF_JUNCTIONS = 0.1, 0.005
# Times the usual threshold. Whole repertoires have their valleys below this, and decoys put the chance links there at
# a few percent, even where other V genes come as close. So up to here the paper's answer stands unchecked.
_LATE_VALLEY = 1.5
_ONE_MISMATCH = 1.5  # steps: halfway to two mismatches, so that rounding is safe and shorter junctions get theirs too
# Relatives are evident if chance explains at most this share of the links, and the rest is so many standard errors.
_MOST_CHANCE, _STANDARD_ERRORS = 0.5, 3


@dataclass(frozen=True)
class Found:
    """A rule's value, with the curve behind it."""

    value: float
    density: Density | None = None
    mixture: "Mixture | None" = None


@dataclass(frozen=True)
class Rule:
    name: str  # users see it as threshold_source
    find: Callable[[Neighbours], Found | None]
    explanation: str  # for the message and the report
    methods_sentence: str  # for a paper; {nearest}, {mixture} and {cut} are filled in

    def apply(self, neighbours: Neighbours) -> "Threshold | None":
        """Rounded, so that passing the printed value gives the same clones."""
        found = self.find(neighbours)
        if found is None:
            return None
        return Threshold(round(float(found.value), DECIMALS), self.name, found.density, found.mixture)


class Threshold(float):
    """A number that also tells how it was found. `source` is the name of a rule, or "user"."""

    source: str
    density: Density | None
    mixture: "Mixture | None"

    def __new__(
        cls, value: float, source: str = "user", density: Density | None = None, mixture: "Mixture | None" = None
    ) -> Self:
        if source not in _BY_NAME:
            raise ValueError(f"no rule for a threshold is called {source!r}")
        threshold = super().__new__(cls, value)
        threshold.source, threshold.density, threshold.mixture = source, density, mixture
        return threshold

    @property
    def explanation(self) -> str:
        return _BY_NAME[self.source].explanation

    def describe(self) -> str:
        return f"Threshold {self:g} ({self.source}: {self.explanation})"

    def methods_sentence(self, options: EstimatorOptions) -> str:
        cut = "lay where the components cross"
        if options.cutoff == "optimal":
            cut = "maximised the sum of sensitivity and specificity"
        for name in ("sensitivity", "specificity"):
            if (target := getattr(options, name)) is not None:
                cut = f"gave a {name} of {target:g}"
        nearest = "the distances from each sequence to its nearest neighbour"
        return _BY_NAME[self.source].methods_sentence.format(nearest=nearest, mixture=options.mixture, cut=cut)


@step("Choose the threshold")
def choose_threshold(space: JunctionSpace, nearest: Floats, options: EstimatorOptions) -> Threshold:
    """From each member's nearest distance."""
    neighbours = Neighbours(space, nearest, options)
    for rule in RULES:
        if (threshold := rule.apply(neighbours)) is not None:
            raised = _ONE_MISMATCH_RULE.apply(neighbours) if threshold < neighbours.step else None
            return threshold if raised is None else raised
    name = space.chains.repertoire.name
    raise DataError(f"{name}: too few sequences to find a threshold for --normalize mutations; give --threshold")


def _mixture(neighbours: Neighbours) -> Found | None:
    if neighbours.options.estimator != "gmm":
        return None
    from clonelink.clones.threshold.mixture import fit_mixture  # noqa: PLC0415 (SciPy is slow to import)

    mixture = fit_mixture(neighbours.tally, neighbours.options, neighbours.space.chains.repertoire.name)
    return Found(mixture.threshold, mixture=mixture)


def _capped(neighbours: Neighbours) -> Found | None:
    """A sparse sample has a long empty stretch between its modes, whose lowest point may lie anywhere in it.

    If that is where unrelated sequences already meet, the threshold goes back to where relatives end. It goes no lower
    than the usual one: up to there, close sequences of other V genes are more likely miscalled relatives.
    """
    valley, usual = _valley(neighbours), neighbours.usual_threshold
    if valley is None or usual is None or valley.value <= _LATE_VALLEY * usual:
        return None
    separation = neighbours.separation
    if separation is None or not separation.is_reached_by_unrelated(valley.value):
        return None
    return Found(max(separation.first_good_cut(), usual), valley.density)


def _valley(neighbours: Neighbours) -> Found | None:
    """The paper's rule."""
    return _true_valley(neighbours.density, neighbours) if neighbours.density else None


def _unrelated(neighbours: Neighbours) -> Found | None:
    return Found(neighbours.separation.best_cut(), neighbours.density) if neighbours.separation else None


def _narrow_valley(neighbours: Neighbours) -> Found | None:
    """A sample of one length has few distinct distances, for which cross-validation smooths a valley away."""
    if neighbours.density is None:
        return None
    return _true_valley(estimate_density(neighbours.tally, neighbours.narrow_bandwidth), neighbours)


def _decoys(neighbours: Neighbours) -> Found | None:
    """A deep sample of one V gene has no others to compare with, so decoys made from its own junctions stand in."""
    junctions, usual = neighbours.space.junctions, neighbours.usual_threshold
    if usual is None or junctions.count < _FEWEST_FOR_DECOYS:
        return None
    threshold = usual
    while threshold > neighbours.step:
        found = neighbours.chance_links(threshold)
        if found.chance <= max(_CHANCE_SHARE_OF_LINKS * found.links, _CHANCE_SHARE_OF_JUNCTIONS * junctions.count):
            break
        threshold -= neighbours.step
    return Found(threshold, neighbours.density) if threshold < usual else None


def _default(neighbours: Neighbours) -> Found | None:
    usual = neighbours.usual_threshold
    return None if usual is None else Found(usual, neighbours.density)


def _one_mismatch(neighbours: Neighbours) -> Found | None:
    """Short junctions of other V genes can be one mismatch apart so often that they hide true relatives.

    A lower threshold would join only identical junctions, which is right for a naive sample alone. Decoys tell the two
    cases apart. A mixture is left as it is, since the user asked for its cut.
    """
    if neighbours.usual_threshold is None or neighbours.options.estimator == "gmm":
        return None
    threshold = _ONE_MISMATCH * neighbours.step
    found = neighbours.chance_links(threshold)
    is_significant = found.links - found.chance > _STANDARD_ERRORS * sqrt(found.links)
    are_relatives_evident = is_significant and found.chance <= _MOST_CHANCE * found.links
    return Found(threshold, neighbours.density) if are_relatives_evident else None


def _true_valley(density: Density, neighbours: Neighbours) -> Found | None:
    """Relatives pile up near 0. Any other first mode has to prove itself against unrelated sequences."""
    valley = first_valley(density)
    if valley is None:
        return None
    if not (valley.between_modes and valley.follows_mode_near_zero):
        separation = neighbours.separation
        if separation is None or valley.position > separation.cuts[-1]:
            return None
        best = separation.scores.max()
        needed = best / 2 if valley.between_modes else best - _NEARLY_AS_GOOD
        if separation.at(valley.position) < max(needed, _NEARLY_AS_GOOD):
            return None
    return Found(valley.position, density)


_VALLEY_WORDS = (
    "the valley between the modes of the nearest distances",
    "This threshold was the first valley in a kernel density estimate of {nearest}.",
)
RULES = (
    Rule(
        "gmm",
        _mixture,
        "from a mixture fitted to the nearest distances",
        "This threshold {cut} in a {mixture} mixture fitted to {nearest}.",
    ),
    Rule(
        "capped",
        _capped,
        "unrelated sequences already reach the valley in the nearest distances, so lower than that",
        "As sequences of different V genes or subjects came as close as the first valley in {nearest}, this threshold "
        "was lowered from that valley to where relatives end, but not below the program's default.",
    ),
    Rule("density", _valley, *_VALLEY_WORDS),
    Rule(
        "unrelated",
        _unrelated,
        "no valley in the nearest distances, so from how close unrelated sequences come",
        "As {nearest} showed no valley, this threshold was set to best separate them from the distances between "
        "sequences of different V genes or subjects.",
    ),
    Rule("density", _narrow_valley, *_VALLEY_WORDS),
    Rule(
        "decoys",
        _decoys,
        "no valley, so the fixed default, lowered until few shuffled junctions link by chance",
        "As {nearest} showed no valley, the program's default threshold was lowered until decoys, made by shuffling "
        "parts of the junctions, showed few links to be made by chance.",
    ),
    Rule(
        "default",
        _default,
        "no valley, and too few unrelated sequences to measure, so the fixed default",
        "As {nearest} showed no valley, this threshold was the program's default.",
    ),
)
_ONE_MISMATCH_RULE = Rule(
    "one_mismatch",
    _one_mismatch,
    "chance brings junctions very close, but most of those one mismatch apart are relatives",
    "As unrelated junctions came very close, this threshold was set to allow one mismatch at the median length, where "
    "decoys, made by shuffling parts of the junctions, put the links made by chance at half or less.",
)
_GIVEN = Rule("user", lambda _: None, "as given", "")
_BY_NAME = {rule.name: rule for rule in (*RULES, _ONE_MISMATCH_RULE, _GIVEN)}
