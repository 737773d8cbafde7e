"""The S5F model of somatic mutation (Yaari et al. 2013, Front Immunol 4:358)."""

from functools import cache
from pathlib import Path

import numpy as np

from clonelink.arrays import Floats

# The model is packaged once, as the costs that the paper's method compares junctions by: see data/costs/README.md.
_COSTS = Path(__file__).parents[1] / "data" / "costs" / "hh_s5f.tsv"
_MEAN_COST = 3.654402  # a cost times this is minus the log10 of a rate
# The five-mer model keeps this share, since selection and each gene's own hot spots flatten it.
_CONTEXT_SHARE = 0.7


@cache
def s5f_rates() -> Floats:
    """For each 5-mer of ACGTN, the relative rate at which its middle base becomes A, C, G and T."""
    costs = np.loadtxt(_COSTS, skiprows=1, usecols=range(1, 5))
    return np.where(costs > 0, 10 ** (-costs * _MEAN_COST), 0)


@cache
def mutation_rates() -> Floats:
    """The rates that we infer with, scaled so that the average base has rate 1."""
    rates = s5f_rates()
    average = rates.reshape(5, 5, 5, 5, 5, 4)[:4, :4, :4, :4, :4].sum(axis=-1).mean()
    mixed: Floats = _CONTEXT_SHARE * rates / average + (1 - _CONTEXT_SHARE) / 3
    return mixed
