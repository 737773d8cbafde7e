"""How genes are chosen, trimmed and joined: see data/germline/README.md.

The packaged model is fitted to human junctions. A gene that it lacks, or one of another species, is trimmed like the
average gene of its kind.
"""

import json
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from clonelink.arrays import Floats
from clonelink.germline.options import LOCI
from clonelink.germline.reference import PACKAGED

Fitted = dict[str, Any]  # one locus, or one gene, of data/germline/recombination.json
# A fitted weight rests on a few donors, so it keeps this share and the average of its kind gets the rest.
OWN_SHARE = 0.7
_LIKE = {"IGH": "IGH", "IGK": "IGK", "IGL": "IGL", "TRA": "IGH", "TRB": "IGH", "TRD": "IGH", "TRG": "IGH"}


@cache
def recombination_models() -> dict[str, Any]:
    """How human genes are used and trimmed, by locus."""
    models: dict[str, Any] = json.loads((PACKAGED / "recombination.json").read_bytes())
    return models


def fitted_locus(locus: int) -> Fitted:
    model: Fitted = recombination_models()[_LIKE[LOCI[max(locus, 1) - 1]]]
    return model


@cache
def fitted_genes() -> dict[str, Fitted]:
    """By gene, without the allele."""
    kinds = (model[kind] for model in recombination_models().values() for kind in "vdj")
    return {name.partition("*")[0]: gene for genes in kinds for name, gene in genes.items()}


def as_shares(weights: Sequence[float], size: int = 0) -> Floats:
    padded = np.zeros(max(size, len(weights)))
    padded[: len(weights)] = weights
    padded /= padded.sum()
    return padded


@cache
def _average_trim(locus: int, kind: str, end: str) -> Floats:
    trims = [gene[end] for gene in fitted_locus(locus)[kind].values()]
    longest = max(map(len, trims))
    average: Floats = np.mean([as_shares(trim, longest) for trim in trims], axis=0)
    return average


def trim_chances(name: str, locus: int, kind: str, end: str) -> list[float]:
    average = _average_trim(locus, kind, end)
    own = fitted_genes().get(name, {}).get(end)
    mixed = (
        average if own is None else OWN_SHARE * as_shares(own, len(average))[: len(average)] + (1 - OWN_SHARE) * average
    )
    return list(mixed.tolist())
