"""Finds the format of a header, and how each AIRR column is made of its own."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

from clonelink.airr.layouts.advice import looks_annotated
from clonelink.airr.layouts.conversions import junction_around
from clonelink.airr.layouts.formats import AIRR_KIN, COMMON, SHARD_ROW, Converted, Format, Recipe, formats_to_try
from clonelink.airr.layouts.roles import SAMPLE, SUBJECT
from clonelink.tables.delimited import Lacking
from clonelink.tables.table import plain_name

_CORE = ("v_call", "j_call", "junction")
_ROLES = {"subject_id": SUBJECT, "sample_id": SAMPLE}


class Header:
    """A table's columns, as one format and the user's `--column` choices read them."""

    def __init__(self, names: Sequence[str], renames: Mapping[str, str]) -> None:
        self._by_plain_name = {
            plain_name(name): name for at, name in enumerate(names) if plain_name(name) or not (at or name)
        }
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
        is_a_shard = self.has_columns([SHARD_ROW])  # if it had cells, `split` gave it a cell_id
        if name == "cell_id" and is_a_shard:
            own = []
        if name in self._renames:
            column = self._renames[name]
            # A column of the format's own keeps its conversion, such as dropping MiXCR's weaker hits.
            known = (recipe for recipe in own if plain_name(self.columns_of(recipe)[0]) == plain_name(column))
            return next(known, column) if self.has_columns([column]) else None
        if name == "junction" and "cdr3" in self._renames and (genes := self.recipe("v_call")):
            around = Converted(junction_around, (self._renames["cdr3"], self.columns_of(genes)[0]))
            own.insert(0, around)
        is_ruled_out = self.format.columns.get(name) == () or (name == "cell_id" and is_a_shard)
        common = () if is_ruled_out else COMMON.get(name, ())
        if name in _ROLES:
            common = tuple(_ROLES[name].among(self._by_plain_name.values()))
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
    is_annotated = any(map(found.recipe, _CORE)) or any(map(looks_annotated, header))
    return not found.lacking(["sequence"]) and not is_annotated
