"""The whole fitted model, and its JSON file.

It holds counts and rates by gene name and length, and no row, junction or subject's name. Numbers are written in full,
so a model that is read back gives exactly the clones that it gave when it was fitted. A checksum tells if one of them
has changed since.
"""

import hashlib
import json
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

_FORMAT, _FORMAT_VERSION = "clonelink likelihood model", 1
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
    def read(cls, path: Path) -> "Model":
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
            model: Model = from_stored(cls, content["model"])
            return model


def checksum(stored: Any) -> str:
    return hashlib.sha256(json.dumps(stored).encode()).hexdigest()
