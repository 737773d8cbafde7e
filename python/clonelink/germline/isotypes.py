"""Isotypes: from any tool's constant-gene call to a name, and their order along the locus."""

import re

import numpy as np

from clonelink.arrays import Categories, Codes

_ISOTYPE = re.compile(r"\bIGH?([MDGAE])(\d[ABC]?)?")
# A switch deletes the genes before it. This order holds in humans and in mice; a cell makes IgM and IgD side by side.
_PLACES = {"M": 1, "D": 1, "G3": 2, "G": 3, "G1": 3, "A1": 4, "G2": 5, "G4": 6, "E": 7, "A2": 8, "A": 8}


def isotypes_of(calls: Categories) -> Categories:
    """Names such as IgM and IgG1. A call of several subclasses gives their class, and of several classes nothing."""
    known = {"": 0}
    codes = [known.setdefault(_name(call), len(known)) for call in calls.values]
    return Categories(np.array(codes, np.int32)[calls.codes], list(known))


def switch_order(isotypes: Categories) -> Codes:
    """For each row, the place of its isotype along the locus, from 1; 0 if it has none."""
    places = [_PLACES.get(name[2:4].upper()) or _PLACES.get(name[2:3], 0) for name in isotypes.values]
    return np.array(places, np.int32)[isotypes.codes]


def _name(call: str) -> str:
    found = set(_ISOTYPE.findall(call.upper()))
    if len({kind for kind, _ in found}) != 1:
        return ""
    kind, subclass = found.pop()
    return f"Ig{kind}{'' if found else subclass.lower()}"
