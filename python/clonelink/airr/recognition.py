"""Finds the format of a header, and says what to do about one that fits none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from clonelink.airr.formats import (
    AIRR_KIN,
    COMMON,
    SHARD_ROW,
    WRONG_TABLES,
    Converted,
    Format,
    Recipe,
    formats_to_try,
)
from clonelink.errors import DataError
from clonelink.tables.delimited import Lacking
from clonelink.tables.table import HeaderError, plain_name

_CORE = ("v_call", "j_call", "junction")
# What the plain name of a column looks like if it may hold this.
_LOOKS_LIKE = {
    "v_call": r"v(h|gene|call|seg|name|hit|allele)|^(igh|heavy)?v$",
    "j_call": r"j(h|gene|call|seg|name|hit|allele)|^(igh|heavy)?j$",
    "junction": r"junc|cdr[hl]?3",
}


class Header:
    """A table's columns, as one format and the user's `--column` choices read them."""

    def __init__(self, names: Sequence[str], renames: Mapping[str, str]) -> None:
        self._by_plain_name = {plain_name(name): name for name in names}
        self._renames = renames
        self.recipe = cache(self._find_recipe)
        candidates = [format for format in formats_to_try(list(names)) if self.has_columns(format.marks)]
        # The user's choices play no part in this, so that naming one column keeps the rest of the format.
        self.format = max(candidates, key=self._fit)

    def has_columns(self, columns: Sequence[str]) -> bool:
        return all(plain_name(column) in self._by_plain_name for column in columns)

    def _find_recipe(self, name: str) -> Recipe | None:
        """How the column with this AIRR name is made, if it can be."""
        own = self._own_recipes(self.format, name)
        if name in self._renames:
            column = self._renames[name]
            # A column of the format's own keeps its conversion, such as dropping MiXCR's weaker hits.
            known = (recipe for recipe in own if plain_name(self.columns_of(recipe)[0]) == plain_name(column))
            return next(known, column) if self.has_columns([column]) else None
        is_ruled_out = self.format.columns.get(name) == () or (name == "cell_id" and self.has_columns([SHARD_ROW]))
        common = () if is_ruled_out else COMMON.get(name, ())  # if a shard had cells, `split` gave it a cell_id
        return next((recipe for recipe in (name, *own, *common) if self._can_make(recipe)), None)

    def columns_of(self, recipe: Recipe) -> tuple[str, ...]:
        if not isinstance(recipe, Converted):
            return (recipe,)
        more = (name for plain, name in self._by_plain_name.items() if recipe.more and re.fullmatch(recipe.more, plain))
        return (*recipe.columns, *more)

    def lacking(self, required: Sequence[str]) -> list[str]:
        needed = dict.fromkeys([*required, *self._renames])
        return [self._renames.get(name, name) for name in needed if self.recipe(name) is None]

    def _fit(self, format: Format) -> tuple[int, int]:
        """First by the columns that make a repertoire, then by how many of its own the table has."""
        core = sum(self.has_columns([name]) or bool(self._own_recipes(format, name)) for name in _CORE)
        if self.has_columns(["v_call", "j_call"]):  # AIRR or its kin, which come first among equals
            return (core, 0) if format in AIRR_KIN else (0, 0)
        own = sum(bool(self._own_recipes(format, name)) for name in format.columns)
        return (core, own) if format in AIRR_KIN or core > 1 or own > 2 else (0, 0)  # one name may fit by chance

    def _own_recipes(self, format: Format, name: str) -> list[Recipe]:
        return [recipe for recipe in format.columns.get(name, ()) if self._can_make(recipe)]

    def _can_make(self, recipe: Recipe) -> bool:
        columns = self.columns_of(recipe)
        return bool(columns) and self.has_columns(columns)


def recognising(required: Sequence[str], renames: Mapping[str, str]) -> Lacking:
    """Recognise the header of any format that can supply the required AIRR columns."""
    return lambda cells: Header(cells, renames).lacking(required)


def has_only_sequences(header: Sequence[str], renames: Mapping[str, str]) -> bool:
    """Whether this is a table of reads: nothing in it is, or looks like, a call or a junction."""
    found = Header(header, renames)
    is_annotated = any(map(found.recipe, _CORE)) or any(_guesses(header, _CORE))
    return not found.lacking(["sequence"]) and not is_annotated


def refuse_wrong_table(name: str, header: Sequence[str]) -> None:
    present = set(map(plain_name, header))
    for columns, advice in WRONG_TABLES.items():
        if all(plain_name(column) in present for column in columns):
            raise DataError(f"{name}: this is {advice}")


def with_advice(error: HeaderError, name: str) -> DataError:
    """The refusal, with the columns that look right."""
    refuse_wrong_table(name, error.header)
    if len(error.header) < 2:
        return error
    guesses = " ".join(_guesses(error.header, error.missing))
    if not guesses:
        listed = ", ".join(column[:30] for column in error.header[:20]) + (", ..." if len(error.header) > 20 else "")
        return DataError(f"{error}; --column NAME=COLUMN reads a name from one of yours: {listed}")
    return DataError(f"{error}; perhaps you mean {guesses}")


def _guesses(header: Sequence[str], missing: Sequence[str]) -> Iterator[str]:
    for name in missing:
        pattern = _LOOKS_LIKE.get(name.removesuffix("_aa"))
        found = [column for column in header if pattern and re.search(pattern, plain_name(column))]
        found = [column for column in found if not re.search("len|start|end|score|qual", plain_name(column))]
        if not found:
            continue
        column = min(found, key=lambda column: (_holds_residues(column) != name.endswith("_aa"), _is_light(column)))
        if name == "junction" and _holds_residues(column):
            yield residue_options(column)
        else:
            yield column_option(name, column)


def column_option(name: str, column: str) -> str:
    """As it would be typed."""
    return f"--column {name}={column}" if re.fullmatch(r"[\w.-]+", column) else f"--column '{name}={column}'"


def residue_options(column: str) -> str:
    """What to type to compare the amino acids in this column."""
    renaming = "" if column == "junction_aa" else f"{column_option('junction_aa', column)} "
    return f"{renaming}--sequence-column junction_aa"


def _holds_residues(column: str) -> bool:
    return re.search("aa|amino|pep|translation", plain_name(column)) is not None


def _is_light(column: str) -> bool:
    return re.search("light|cdrl|kappa|lambda", plain_name(column)) is not None
