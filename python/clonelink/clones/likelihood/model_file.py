"""A model as a JSON file.

It holds counts and rates by gene name and length, and no row, junction or subject's name. Numbers are written in
full, so a model that is read back gives exactly the clones that it gave when it was fitted. A checksum tells
if one of them has changed since.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from clonelink import __version__, _core
from clonelink.arrays import Floats
from clonelink.clones.likelihood import constants
from clonelink.clones.likelihood.chain import ChainModel
from clonelink.clones.likelihood.crossings import CrossRates
from clonelink.clones.likelihood.items import LOADS, Shape
from clonelink.clones.likelihood.light import LightModel
from clonelink.clones.likelihood.model import Model
from clonelink.clones.likelihood.terms import sizes
from clonelink.clones.likelihood.terms.chance import Chance
from clonelink.clones.likelihood.terms.hot_spots import HotSpots
from clonelink.clones.likelihood.terms.kinship import Kinship
from clonelink.clones.likelihood.terms.rarity import Rarity
from clonelink.errors import DataError
from clonelink.tables.documents import read_document

FORMAT, FORMAT_VERSION = "clonelink likelihood model", 1
_KERNELS = _core.likelihood
_LETTERS = {letters.name: letters for letters in (constants.BASES, constants.RESIDUES)}
_KIND = "a model that `clonelink fit` wrote"
_TINY, _HUGE = 1e-30, 1e30  # the kernels' tables have single precision


def model_text(model: Model) -> str:
    stored = _plain(model)
    about = {"format": FORMAT, "format_version": FORMAT_VERSION, "version": __version__, "checksum": checksum(stored)}
    return json.dumps(about | {"model": stored}, separators=(",", ":"), allow_nan=False) + "\n"


def model_digest(model: Model) -> str:
    return checksum(_plain(model))


def checksum(stored: Any) -> str:
    return hashlib.sha256(json.dumps(stored).encode()).hexdigest()


def read_model(path: Path) -> Model:
    text = read_document(path, kind=_KIND, first_letter="{", most_megabytes=1024)
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise ValueError("its format is another")
        if content["format_version"] != FORMAT_VERSION:
            raise DataError(f"{path}: clonelink {content['version']} wrote this model; use that version, or fit again")
        if content["checksum"] != checksum(content["model"]):
            raise ValueError("its checksum does not fit its content")
        return _model(content["model"])
    except DataError:
        raise
    except (KeyError, OverflowError, RecursionError, TypeError, ValueError) as error:
        raise DataError(f"{path}: not {_KIND}, or a damaged one ({error})") from error


def _plain(value: Any) -> Any:
    """As JSON's types. A table becomes a list of rows, each with its key and then its value."""
    if isinstance(value, constants.Letters):
        return value.name
    if is_dataclass(value):
        return {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
    if isinstance(value, Mapping):
        return [[*(key if isinstance(key, tuple) else (key,)), _plain(entry)] for key, entry in value.items()]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _numbers(stored: Any, *shape: int, least: float = 0, most: float = _HUGE) -> Floats:
    numbers = np.array(stored, float)
    if numbers.shape != shape or not ((least <= numbers) & (numbers <= most)).all():
        raise ValueError("a table has the wrong size, or a number is out of range")
    return numbers


def _number(stored: Any, least: float = 0, most: float = _HUGE) -> float:
    return float(_numbers(stored, least=least, most=most))


def _model(stored: Any) -> Model:
    shape, light, rates = stored["shape"], stored["light"], stored["cross_rates"]
    light_model = None
    if light is not None:
        clones = {(str(gene), int(length)): int(_number(count)) for gene, length, count in light["clones"]}
        light_model = LightModel(_chain(light["chain"]), _number(light["discordance"], most=1), clones)
    return Model(
        shape=Shape(_LETTERS[shape["letters"]], bool(shape["has_d"]), bool(shape["trimmed"])),
        heavy=_chain(stored["heavy"]),
        light=light_model,
        sizes=sizes.SizePrior(_numbers(stored["sizes"]["log_shares"], sizes.BINS, least=-300, most=0)),
        error_rate=_number(stored["error_rate"], least=1e-300, most=1),
        cut=_number(stored["cut"], least=1, most=1e300),
        cross_rates=CrossRates(
            j_call=_number(rates["j_call"], most=1),
            gap=_number(rates["gap"], most=1),
            gap_luck=_number(rates["gap_luck"], least=1),
            v_calls={(str(first), str(second)): _number(rate, most=1) for first, second, rate in rates["v_calls"]},
            v_call=_number(rates["v_call"], most=1),
        ),
    )


def _chain(stored: Any) -> ChainModel:
    chance, spots, changes = stored["chance"], stored["hot_spots"], 4 * _KERNELS.SITES
    by_pool = {
        (str(gene), int(length)): _numbers(row, _KERNELS.MISMATCHES, least=_TINY, most=1)
        for gene, length, row in chance["by_pool"]
    }
    gains = _numbers(chance["gains"], len(constants.DEPTH_EDGES) + 1, 2 * _KERNELS.RARITIES - 1)
    waits = {str(gene): _numbers(row, changes) for gene, row in spots["waits"]}
    stranger_weights = _numbers(stored["stranger_weights"], len(constants.FRACTIONS), most=1)
    _number(stranger_weights[0], least=_TINY)
    return ChainModel(
        rarity=None if stored["rarity"] is None else _rarity(stored["rarity"]),
        chance=Chance(by_pool, _number(chance["scale"], most=100), gains, int(_number(chance["pairs"]))),
        lookalikes=_number(stored["lookalikes"], most=1),
        hot_spots=HotSpots(waits, _numbers(spots["other_waits"], changes)),
        stranger_weights=stranger_weights,
        kinship=_kinship(stored["kinship"]),
    )


def _rarity(stored: Any) -> Rarity:
    return Rarity(
        word_costs=_numbers(stored["word_costs"], _KERNELS.WORDS, most=1e6).astype(np.int32),
        usual_costs={(str(gene), int(length)): _number(cost) for gene, length, cost in stored["usual_costs"]},
        cost_per_base=_number(stored["cost_per_base"]),
        spread=_number(stored["spread"], least=1),
    )


def _kinship(stored: Any) -> Kinship:
    return Kinship(
        rate=_number(stored["rate"], least=_TINY, most=1e6),
        dispersion=_number(stored["dispersion"], most=1),
        identical=_number(stored["identical"], most=1),
        divergences=_numbers(stored["divergences"], len(constants.DIVERGENCES), most=1),
        weights=_numbers(stored["weights"], len(constants.FRACTIONS), most=1),
        loads=_numbers(stored["loads"], LOADS, LOADS),
        pairs=int(_number(stored["pairs"])),
    )
