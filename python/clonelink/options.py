"""Options as typed groups, each option declared once.

A group is a frozen dataclass whose fields are made by `flag`, `choice`, `whole` and their like. From that one
declaration come the check of a value, the command-line option (`cli.options.options_of`) and the library's keyword
(`api.keywords.takes`). This module and the groups import no NumPy, so that `--help` stays instant.
"""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, Self

from clonelink.errors import OptionError

FilePath = str | os.PathLike[str]
Kind = Literal["flag", "choice", "whole", "number", "text", "names"]


@dataclass(frozen=True)
class Option:
    """What is known of one option besides its name."""

    kind: Kind
    default: Any  # None leaves the value to the data or to other options, and is then allowed as a value too
    help: str
    rule: str  # what a value must be, in words that follow "must be"
    convert: Callable[[Any], Any]  # to the stored form; raises ValueError or TypeError on a wrong value
    choices: tuple[str, ...] = ()
    metavar: str | None = None

    def checked(self, name: str, value: object) -> Any:
        if value is None and self.default is None:
            return None
        try:
            return self.convert(value)
        except (TypeError, ValueError):
            raise OptionError(f"{name} must be {self.rule}, not {value!r}") from None

    def as_field(self) -> Any:
        return field(default=self.default, metadata={Option: self})


@dataclass(frozen=True, kw_only=True)
class OptionGroup:
    """Checks its options when it is made. A plain field is a setting for our own code, which users cannot give."""

    def __post_init__(self) -> None:
        for name, option in self.declared().items():
            object.__setattr__(self, name, option.checked(name, getattr(self, name)))
        for conflict in self.conflicts():
            raise OptionError(conflict)

    def conflicts(self) -> Iterable[str]:
        """A message for each combination of values that makes no sense."""
        return ()

    @classmethod
    def declared(cls) -> dict[str, Option]:
        return {each.name: each.metadata[Option] for each in fields(cls) if Option in each.metadata}

    @classmethod
    def pick(cls, keywords: Mapping[str, Any]) -> Self:
        """The group from those of the keywords that belong to it."""
        return cls(**{name: keywords[name] for name in cls.declared() if name in keywords})

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}


def flag(default: bool, help: str) -> Any:
    def convert(value: object) -> bool:
        _require(value in (True, False))  # which 0, 1 and NumPy's booleans are, and the text "false" is not
        return bool(value)

    return Option("flag", default, help, "True or False", convert).as_field()


def choice(default: str | None, choices: Sequence[str], help: str) -> Any:
    def convert(value: object) -> object:
        _require(value in choices)
        return value

    return Option("choice", default, help, f"one of {', '.join(choices)}", convert, tuple(choices)).as_field()


def whole(default: int | None, help: str, *, least: int = 0, most: int | None = None, metavar: str = "N") -> Any:
    def convert(value: Any) -> int:
        _require(isinstance(value, Integral) and not isinstance(value, bool))
        _require(least <= value and (most is None or value <= most))
        return int(value)

    rule = f"a whole number from {least:,}" + ("" if most is None else f" to {most:,}")
    return Option("whole", default, help, rule, convert, metavar=metavar).as_field()


def number(default: float | None, help: str, *, least: float, most: float, metavar: str = "NUMBER") -> Any:
    def convert(value: Any) -> float:
        _require(isinstance(value, Real) and not isinstance(value, bool) and least <= float(value) <= most)
        return float(value)

    rule = f"a number from {least:g}" + ("" if most == math.inf else f" to {most:g}")
    return Option("number", default, help, rule, convert, metavar=metavar).as_field()


def share(default: float | None, help: str) -> Any:
    """A number between 0 and 1, and neither of them."""

    def convert(value: Any) -> float:
        _require(isinstance(value, Real) and 0 < float(value) < 1)
        return float(value)

    return Option("number", default, help, "a number between 0 and 1", convert, metavar="SHARE").as_field()


def text(
    default: str | None, help: str, *, metavar: str, rule: str = "text", convert: Callable[[Any], Any] = os.fspath
) -> Any:
    """A name or a path or, with `convert`, anything that is typed as one word."""
    return Option("text", default, help, rule, convert, metavar=metavar).as_field()


def names(default: tuple[str, ...], help: str, *, metavar: str, among: Sequence[str] = ()) -> Any:
    """One name, several or none, stored as a tuple. With `among`, at least one of those, in any case."""

    def convert(value: Any) -> tuple[str, ...]:
        several = (value,) if isinstance(value, str | os.PathLike) else value or ()
        listed = tuple(os.fspath(name) for name in several)
        if among:
            listed = tuple(name.upper() for name in listed)
            _require(bool(listed) and set(listed) <= set(among))
        return listed

    rule = f"among {', '.join(among)}" if among else "a name or a list of names"
    return Option("names", default, help, rule, convert, tuple(among), metavar).as_field()


def as_flag(name: str) -> str:
    """An option's name on the command line."""
    return "--" + name.replace("_", "-")


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError
