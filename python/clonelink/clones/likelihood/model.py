"""The fitted models of a run, and their JSON file.

It holds counts and rates by gene name and length, and no row, junction or subject's name. Numbers are written in full,
so a model that is read back gives exactly the clones that it gave when it was fitted. A checksum tells if one of them
has changed since.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clonelink import __version__
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.constants import LEAST_ODDS
from clonelink.clones.likelihood.crossings import CrossRates
from clonelink.clones.likelihood.items import Shape
from clonelink.clones.likelihood.light import LightModel
from clonelink.clones.likelihood.terms.sizes import SizePrior
from clonelink.errors import DataError
from clonelink.tables.documents import as_stored, from_stored, read_json, refusing_damage

_FORMAT, _FORMAT_VERSION = "clonelink likelihood model", 2
_KIND = "a model that `clonelink fit` wrote"


@dataclass(frozen=True)
class Model:
    shape: Shape
    heavy: ChainModel
    light: LightModel | None
    sizes: SizePrior
    error_rate: float
    cut: float = LEAST_ODDS  # the odds that a doubtful merge needs, to keep to that rate
    cross_rates: CrossRates = field(default_factory=CrossRates)


@dataclass(frozen=True)
class Models:
    common: Model  # for any subject that has none of its own
    own: Mapping[str, Model] = field(default_factory=dict)  # by subject_key
    borrowers: int = 0  # of several subjects, those that were too small for their own

    def of(self, key: str) -> Model:
        return self.own.get(key, self.common)

    def as_text(self) -> str:
        stored = as_stored(self)
        about = {
            "format": _FORMAT,
            "format_version": _FORMAT_VERSION,
            "version": __version__,
            "checksum": checksum(stored),
        }
        return json.dumps(about | {"model": stored}, separators=(",", ":"), allow_nan=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Models":
        content = read_json(path, _KIND, most_megabytes=1024)
        with refusing_damage(path, _KIND):
            if content["format"] != _FORMAT:
                raise ValueError("its format is another")
            if content["format_version"] > _FORMAT_VERSION:
                raise DataError(
                    f"{path}: clonelink {content['version']} wrote this model; use that version, or fit again"
                )
            if content["checksum"] != checksum(content["model"]):
                raise ValueError("its checksum does not fit its content")
            stored = {"common": content["model"]} if content["format_version"] == 1 else content["model"]
            models: Models = from_stored(cls, stored)
            return models


def subject_key(name: str) -> str:
    """By which a subject finds its model again, without its name standing in the file."""
    return checksum(name)[:16]


def checksum(stored: Any) -> str:
    return hashlib.sha256(json.dumps(stored).encode()).hexdigest()
