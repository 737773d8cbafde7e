"""The whole fitted model. It is keyed by gene names and lengths, and refers to no row of the data that taught it."""

from dataclasses import dataclass, field

from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.constants import LEAST_ODDS
from clonelink.clones.likelihood.crossings import CrossRates
from clonelink.clones.likelihood.items import Shape
from clonelink.clones.likelihood.light import LightModel
from clonelink.clones.likelihood.terms.sizes import SizePrior


@dataclass(frozen=True)
class Model:
    shape: Shape
    heavy: ChainModel
    light: LightModel | None
    sizes: SizePrior
    error_rate: float
    cut: float = LEAST_ODDS  # the odds that a doubtful merge needs, to keep to that rate
    cross_rates: CrossRates = field(default_factory=CrossRates)
