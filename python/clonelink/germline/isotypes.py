"""Isotypes: from any tool's constant-gene call to a name, and their order along the locus."""

import os
import re

import numpy as np

from clonelink.arrays import Categories, Codes, natural_key

CLASSES = ("IGHM", "IGHD", "IGHG", "IGHA", "IGHE")
UNSWITCHED = CLASSES[:2]  # a naive cell makes both from one transcript
# IGHG1*01, IgG2c or IGHM_CH1, but neither the pseudogene IGHGP nor the D gene IGHD3-10.
_CONSTANT_GENE = re.compile(r"\bIG[H-]?([MDGAE](?:\d[A-C]?)?)(?![A-Z0-9]|-\d)")
# A switch deletes the genes before it. This order holds in humans and in mice; a cell makes IgM and IgD side by side.
_PLACES = {"M": 1, "D": 1, "G3": 2, "G": 3, "G1": 3, "A1": 4, "G2": 5, "G4": 6, "E": 7, "A2": 8, "A": 8}


def isotype_of(call: str) -> str:
    """What all the genes of a call have in common, such as IGHG1 or IGHG, if that is at least their class."""
    common = os.path.commonprefix(_CONSTANT_GENE.findall(call.upper()))  # noqa: RUF071 (letter by letter is meant)
    return f"IGH{common}" if common else ""


def first_isotypes(*calls: Categories) -> Categories:
    """For each row, that of the first column that gives one. The names are in the order of CLASSES."""
    found = [list(map(isotype_of, column.values)) for column in calls]
    known = {name for names in found for name in names if name}
    names = ["", *sorted(known, key=lambda name: (CLASSES.index(name[:4]), natural_key(name)))]
    codes = np.zeros_like(calls[0].codes)
    for column, of_values in zip(calls, found, strict=True):
        codes = np.where(codes > 0, codes, np.array(list(map(names.index, of_values)), np.int32)[column.codes])
    return Categories(codes, names)


def switch_order(isotypes: Categories) -> Codes:
    """For each row, the place of its isotype along the locus, from 1; 0 if it has none."""
    places = [_PLACES.get(name[3:5]) or _PLACES.get(name[3:4], 0) for name in isotypes.values]
    return np.array(places, np.int32)[isotypes.codes]
