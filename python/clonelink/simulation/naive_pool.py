"""The user's own naive heavy chains, as roots for simulated clones."""

import logging
import re
from collections import Counter

import numpy as np

from clonelink._core.simulation import NaiveChain
from clonelink.airr.columns import Needs
from clonelink.errors import DataError
from clonelink.repertoire.chains import is_unproductive
from clonelink.repertoire.inputs import Inputs
from clonelink.repertoire.notes import Note, add_note, count_notes
from clonelink.repertoire.options import ChainOptions

logger = logging.getLogger(__name__)

MAX_SEQUENCE = 2000
MIN_OUTSIDE_JUNCTION = 100  # or a tree's mutations would crowd into the junction
_OPTIONS = ChainOptions(pool_subjects=True, cells=False)
_SEQUENCE_COLUMNS = ("sequence_alignment", "sequence")
_LETTERS = bytes(ord({"-": "."}.get(c, c) if c in "ACGT.-" else "N") for c in map(chr, range(256)))


def read_naive_pool(inputs: Inputs) -> list[NaiveChain]:
    """The distinct, productive heavy chains whose sequence holds their junction."""
    chains = inputs.read(_OPTIONS, Needs(texts=_SEQUENCE_COLUMNS))
    repertoire = chains.repertoire
    sources = [name for name in _SEQUENCE_COLUMNS if name in repertoire.texts]
    if not sources:
        raise DataError(f"{repertoire.name}: naive sequences need a column {' or '.join(_SEQUENCE_COLUMNS)}")
    # Not by the option productive_only, which refuses a pool that says nothing of productivity.
    notes = chains.notes.copy()
    add_note(notes, is_unproductive(repertoire), Note.NONPRODUCTIVE)
    skipped = Counter(count_notes(notes))
    junctions, *sequences = (repertoire.texts[name].cast("binary").to_pylist() for name in ("junction", *sources))
    v_calls, j_calls = repertoire.label("v_call"), repertoire.label("j_call")
    pool: dict[str, NaiveChain] = {}
    for row in np.flatnonzero(notes == 0).tolist():
        junction = _letters(junctions[row]).replace(".", "")
        candidates = (_letters(column[row]) for column in sequences)
        sequence = next((text for text in candidates if junction in text.replace(".", "")), "")
        bases = sequence.replace(".", "")
        if reason := "repeated" if bases in pool else _fault(sequence, bases, junction):
            skipped[reason] += 1
        else:
            calls = _one_cell(v_calls[row]), _one_cell(j_calls[row])
            pool[bases] = NaiveChain(*calls, sequence, bases.rindex(junction), len(junction))
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in skipped.most_common())
    if not pool:
        raise DataError(f"{repertoire.name}: no usable naive heavy chain ({reasons})")
    logger.info("Using %s naive sequences%s.", f"{len(pool):,}", f"; left out: {reasons}" if reasons else "")
    return list(pool.values())


def _fault(sequence: str, bases: str, junction: str) -> str | None:
    if not sequence or not junction:
        return "junction_not_in_sequence"
    if len(junction) % 3 or re.match("(...)*?(TAA|TAG|TGA)", junction):
        return "nonproductive"
    if len(sequence) > MAX_SEQUENCE:
        return "sequence_too_long"
    return "sequence_too_short" if len(bases) - bases.count("N") - len(junction) < MIN_OUTSIDE_JUNCTION else None


def _letters(cell: bytes | None) -> str:
    return (cell or b"").strip().upper().translate(_LETTERS).decode()


def _one_cell(call: str) -> str:
    return " ".join(call.replace('"', "").split())
