"""Cuts a data set into shards that no clone spans, and marks how each was then grouped."""

import hashlib
import json
import logging
from pathlib import Path

import numpy as np

from clonelink.airr.formats import SHARD_CUT, SHARD_ROW, SHARD_SETTINGS
from clonelink.arrays import Categories, Groups, group_numbers
from clonelink.clones.likelihood.model_file import model_digest
from clonelink.clones.pipeline import Grouping
from clonelink.clones.settings import Settings
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.classes import find_classes, find_territories, scope_of

logger = logging.getLogger(__name__)

_PAIRS_PER_ROW = 300_000  # a row costs as much as this many pairs of its subject and length, most in other classes


def assign_shards(chains: Chains, count: int, *, by_length: bool) -> Groups:
    """A shard from 0 for each row. Every shard has rows that make clones, so there may be fewer than `count`.

    Cutting `by_length` gives more and evener pieces, but suits only the methods that keep lengths apart.
    """
    pieces = group_numbers(*scope_of(chains)) if by_length else find_territories(chains, find_classes(chains))
    sizes = np.bincount(pieces).astype(float)
    costs = sizes + sizes**2 / _PAIRS_PER_ROW
    # A later step may allow no ambiguous letters, so a piece that has only such rows cannot be a shard by itself.
    has_clear_rows = np.bincount(pieces, chains.ambiguous[chains.members] == 0) > 0
    loads = np.zeros(np.clip(np.count_nonzero(has_clear_rows), 1, count))
    shard_of_piece = np.empty(len(sizes), np.int32)
    for piece in np.lexsort((-costs, ~has_clear_rows)):
        shard_of_piece[piece] = loads.argmin()
        loads[shard_of_piece[piece]] += costs[piece]

    # Rows without a clone are dealt round; the chains of a cell stay together, with its heavy chain if it has one.
    units = chains.cells.of_row if chains.cells else np.arange(chains.repertoire.rows, dtype=np.int32)
    shard_of_unit = np.arange(units.max() + 1, dtype=np.int32) % np.int32(len(loads))
    shard_of_unit[units[chains.members]] = shard_of_piece[pieces]
    return shard_of_unit[units]


def stamp_for_shard(grouping: Grouping) -> dict[str, Categories]:
    """If the input is a shard, a column by which `merge` can tell that all shards were grouped alike."""
    repertoire = grouping.chains.repertoire
    headers = [source.table.header for source in repertoire.sources]
    if not all(SHARD_ROW in header for header in headers):
        return {}
    if grouping.model and not all(SHARD_CUT in header for header in headers):
        logger.warning("This shard was cut by junction length, so no clone in it can span lengths; split it again.")
    # What the options led to counts, and not how a file was called on this machine.
    settings = Settings(grouping.chains.options, grouping.method).as_dict()
    settings |= {
        "threshold": grouping.basis.threshold,
        "model": grouping.model and model_digest(grouping.model),
        "distance": Path(settings["distance"]).name,
        "germlines": [Path(path).name for path in settings["germlines"]],
    }
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:12]
    return {SHARD_SETTINGS: Categories.of_one(repertoire.rows, digest)}
