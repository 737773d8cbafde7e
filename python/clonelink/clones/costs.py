"""Tables of substitution costs: the packaged ones and users' own."""

from contextlib import suppress
from pathlib import Path

import numpy as np

from clonelink.arrays import Floats
from clonelink.clones.options import COST_TABLES
from clonelink.errors import DataError
from clonelink.tables.numbers import parse_number
from clonelink.tables.open_table import open_table
from clonelink.tables.table import Table, plain_name

_PACKAGED = Path(__file__).parents[1] / "data" / "costs"
_LETTERS = "ACGTN"
_MAX_COST = 1000


def load_costs(name: str) -> Floats:
    """A packaged table by its name, or a file with a row for each base or each 5-mer and columns A, C, G and T.

    `costs[window, base]` is the cost of a 5-mer's centre becoming that base; windows count in base 5 over ACGTN.
    """
    table = open_table(_PACKAGED / f"{name}.tsv" if name in COST_TABLES else name, _lacking)
    rows = _read_rows(table)
    width = len(next(iter(rows), "A"))
    if width not in (1, 5) or any(len(word) != width for word in rows):
        raise DataError(f"{table.name}: the rows must be all single bases or all 5-mers")
    costs = np.full((5,) * width + (4,), np.nan)
    for word, values in rows.items():
        costs[tuple(map(_LETTERS.index, word))] = values
    for absent in np.argwhere(np.isnan(costs[(slice(4),) * width][..., 0])):
        raise DataError(f"{table.name}: there is no row {''.join(_LETTERS[letter] for letter in absent)}")
    if width == 1:
        costs = np.tile(costs[None, None, :, None, None, :], (5, 5, 1, 5, 5, 1))
    for flank in (0, 1, 3, 4):  # an N that the table does not list stands for the mean over the four bases
        by_flank = np.moveaxis(costs, flank, 0)
        by_flank[4] = np.where(np.isnan(by_flank[4]), by_flank[:4].mean(axis=0), by_flank[4])
    costs[:, :, 4] = 0
    return costs.reshape(-1, 4)


def _bases(header: list[str]) -> list[str]:
    return [plain_name(name).removeprefix("to").upper() for name in header]


def _lacking(header: list[str]) -> list[str]:
    return [base for base in "ACGT" if base not in _bases(header)]


def _read_rows(table: Table) -> dict[str, list[float]]:
    bases = _bases(table.header)
    others = [position for position, base in enumerate(bases) if base not in (*_LETTERS, "") or position == 0]
    columns_of_bases = [len(bases) - 1 - bases[::-1].index(base) for base in "ACGT"]
    positions = [next((position for position in others if position not in columns_of_bases), 0), *columns_of_bases]
    rows: dict[str, list[float]] = {}
    for part in table.parts(1):
        columns = (column.to_pylist() for column in part.columns(positions))
        for name, *cells in zip(*columns, strict=True):
            word = (name or "").strip().upper()
            if word in ("-", "."):  # gaps always cost nothing
                continue
            if not word or word.strip(_LETTERS) or word in rows:
                raise DataError(f"{table.name}: the row {word!r} is repeated, or is not a base or a 5-mer")
            rows[word] = [
                0.0 if base == word[len(word) // 2] else _cost(cell or "", f"{table.name}, row {word}, column {base}")
                for base, cell in zip("ACGT", cells, strict=True)
            ]
    return rows


def _cost(cell: str, place: str) -> float:
    with suppress(ValueError):
        if 0 <= (cost := parse_number(cell)) <= _MAX_COST:
            return cost
    raise DataError(f"{place}: {cell!r} is not a number from 0 to {_MAX_COST}")
