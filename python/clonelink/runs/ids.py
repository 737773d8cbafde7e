"""Gives the clones of a new run the ids that they had in an earlier one.

The clones themselves are those of a fresh run. Each asks for the id of the earlier clone that most of its earlier rows
came from. If several ask for one id, as after a split, the one with the most of those rows gets it. Any other clone
gets a number that was never used. An id whose clone merged away or left the data is no longer in the table, so the
table carries the highest id so far in a column of its own, and later runs count on from there.

Rows are recognised by what they hold and not by their place. Only the chains that make clones count: unrelated cells
often have the same light chain.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import (
    Categories,
    Codes,
    Counts,
    Groups,
    Places,
    Rows,
    factorize,
    first_of_each,
    group_numbers,
    rows_where,
)
from clonelink.clones.pipeline import HIGHEST_ID, Grouping
from clonelink.errors import DataError, OptionError
from clonelink.progress import step
from clonelink.repertoire.chains import Chains, needs_for_chains, select_chains
from clonelink.repertoire.given_clones import encode_ids
from clonelink.repertoire.inputs import Inputs, load_repertoire
from clonelink.repertoire.options import ChainOptions
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes, as_integers, as_texts
from clonelink.tables.results import ResultTable

logger = logging.getLogger(__name__)

# The columns that may name a row. An id that was made unique is known by its first value too, which the output keeps.
_ROW_NAMES = ("previous_sequence_id", "contig_id", "sequence_id")
MATCHING_NEEDS = Needs(texts=_ROW_NAMES)
_ID_PATTERN = r"^[1-9]\d{0,8}(\.0)?$"  # pandas writes 12 as 12.0 in a column that has blanks
_CHANGES = ["merged", "split", "new", "no_clone", "absent", "renumbered"]
_MERGED, _SPLIT, _NEW, _NO_CLONE, _ABSENT, _RENUMBERED = range(len(_CHANGES))


class EarlierRun:
    """Read before the grouping, so that a wrong file fails at once."""

    def __init__(self, table: Inputs, options: ChainOptions) -> None:
        reading = replace(options, pool_subjects=True, subject_per_file=False, group_by=(), cells=False)
        ids = ("clone_id", "heavy_clone_id", HIGHEST_ID)
        needs = needs_for_chains(reading) | MATCHING_NEEDS
        needs |= Needs(required=("clone_id",), labels=options.group_by, texts=ids)
        # The new input's own column names need not be those of the earlier one.
        header = replace(table, renames={}).open(["clone_id"])[0].table.header if table.renames else []
        renames = {name: column for name, column in table.renames.items() if column in header and name not in ids}
        sources = replace(table, renames=renames).open(needs.required)
        self._chains = select_chains(load_repertoire(sources, needs, reading, table.threads), reading, table.threads)
        self._ids, heavy_ids, highest = map(self._read_ids, ids)
        self._heavy_ids = np.where(heavy_ids > 0, heavy_ids, self._ids)
        self._highest = int(max(self._ids.max(), heavy_ids.max(), highest.max()))

    @step("Keep the ids")
    def renumber(self, grouping: Grouping) -> tuple[Grouping, ResultTable]:
        """The grouping's chains must have been read with MATCHING_NEEDS. Also returns the table of --id-changes."""
        if any(source.is_shard for source in grouping.chains.repertoire.sources):
            raise OptionError("--keep-ids needs all rows in one run, since merge numbers the clones of shards anew")
        old_rows = rows_where(self._chains.is_leading)
        old_rows = old_rows[self._ids[old_rows] > 0]
        new_rows = _match_rows(self._chains, old_rows, grouping.chains, rows_where(grouping.chains.is_leading))

        def at_old_rows(ids: Groups) -> Groups:
            return np.where(new_rows >= 0, ids[new_rows], 0)

        def inherit(old_ids: Groups, ids: Groups) -> Groups:
            return _inherit(old_ids[old_rows], at_old_rows(ids), ids, self._highest)

        kept, heavy_ids = inherit(self._ids, grouping.clone_ids), grouping.heavy_clone_ids
        heavy = kept if heavy_ids is None or heavy_ids is grouping.clone_ids else inherit(self._heavy_ids, heavy_ids)
        renumbered = replace(
            grouping,
            clone_ids=kept,
            heavy_clone_ids=None if heavy_ids is None else heavy,
            highest_id=int(max(self._highest, kept.max(), heavy.max())),
        )
        before, after = self._ids[old_rows], np.where(new_rows >= 0, at_old_rows(kept), -1)
        self._tell(before, after)
        return renumbered, _list_changes(before, after, self._chains.subjects[old_rows], kept[grouping.chains.members])

    @property
    def _name(self) -> str:
        return self._chains.repertoire.name

    def _read_ids(self, name: str) -> Groups:
        repertoire = self._chains.repertoire
        if name not in repertoire.texts:
            return np.zeros(repertoire.rows, np.int32)
        codes, texts = encode_ids(repertoire.texts[name])
        for odd in rows_where(as_codes(pc.match_substring_regex(texts, _ID_PATTERN)) == 0):
            raise DataError(
                f"{self._name}, row {np.argmax(codes == odd + 1) + 1}: {name} is {texts[odd].as_py()!r}; only ids that "
                "are whole numbers from 1 to 999,999,999 can be kept"
            )
        return np.append(0, as_codes(texts.cast(pa.float64()))).astype(np.int32)[codes]

    def _tell(self, before: Groups, after: Groups) -> None:
        same, found = int((before == after).sum()), int((after >= 0).sum())
        logger.info(f"{same:,} of the {len(before):,} grouped sequences of {self._name} keep their clone_id")
        if found < len(before):
            logger.warning(
                f"{self._name}: {len(before) - found:,} of its sequences are not in the input, or not under the same "
                "subject_id; ids are kept only through rows that both runs have"
            )


def _match_rows(old: Chains, old_rows: Rows, new: Chains, new_rows: Rows) -> Rows:
    """For each old row, the new row that it is, or -1. Each key pairs up the rows that those before it left over."""
    matches = np.full(len(old_rows), -1, np.int32)
    is_free = np.ones(len(old_rows) + len(new_rows), bool)
    for key in _keys(old, old_rows, new, new_rows):
        free = rows_where(is_free)
        kinds, olds = group_numbers(*(column[free] for column in key)), np.count_nonzero(is_free[: len(old_rows)])
        # Rows that the key cannot tell apart pair up in their order.
        pairs = group_numbers(kinds, np.concatenate([_earlier_equals(kinds[:olds]), _earlier_equals(kinds[olds:])]))
        partners = np.full(len(free), -1, np.int32)
        partners[pairs[olds:]] = free[olds:]
        paired = rows_where(partners[pairs[:olds]] >= 0)
        matches[free[paired]] = new_rows[partners[pairs[paired]] - len(old_rows)]
        is_free[free[paired]] = is_free[partners[pairs[paired]]] = False
        if len(paired) == olds:
            break
    return matches


def _keys(old: Chains, old_rows: Rows, new: Chains, new_rows: Rows) -> Iterator[list[Codes]]:
    """Ways to recognise a row, the strictest first. Each is columns of codes for the old rows and then the new ones.

    A sample's name can change with the files beside it, and a row's id can be just its number, so later keys do
    without them.
    """
    sides = ((old, old_rows), (new, new_rows))

    def labels(before: Categories, after: Categories) -> Codes:
        known = {value: code for code, value in enumerate(dict.fromkeys([*before.values, *after.values]))}
        recoded = [np.array([known[value] for value in each.values], np.int32)[each.codes] for each in (before, after)]
        return np.concatenate([recoded[0][old_rows], recoded[1][new_rows]])

    def texts(*columns: pa.ChunkedArray) -> Codes:
        """0 for an empty text. Two texts with one hash would be confused only if all else of their keys agreed."""
        hashes = [_core.rows.sequence_hashes(column)[rows] for column, (_, rows) in zip(columns, sides, strict=True)]
        empty = _core.rows.sequence_hashes(as_texts([""]))
        return group_numbers(np.concatenate([empty, *hashes]).view(np.int64))[1:]

    before, after = old.repertoire, new.repertoire
    common = [texts(old.junctions, new.junctions)]
    common += [labels(before.label(name), after.label(name)) for name in new.options.group_by if name in before.labels]
    both_name_subjects = old.subjects.any() and new.subjects.any()
    if both_name_subjects:
        common.append(labels(before.subjects, after.subjects))
    samples = labels(before.samples, after.samples)
    names = [
        texts(before.texts[old_name], after.texts[new_name])
        for old_name in _ROW_NAMES
        for new_name in _ROW_NAMES
        if old_name in before.texts and new_name in after.texts
    ]
    # A row without a name is not recognised by lacking one.
    names = [np.where(codes > 0, codes, codes.max(initial=0) + 1 + np.arange(len(codes))) for codes in names]
    yield from ([*common, samples, name] for name in names)
    yield from ([*common, name] for name in names)
    # Without subjects on both sides, the same junction could be another person's.
    if both_name_subjects or all(len(np.unique(chains.subjects[rows])) < 2 for chains, rows in sides):
        common += [labels(old.v.spelled(), new.v.spelled()), labels(old.j.spelled(), new.j.spelled())]
        yield [*common, samples]
        yield common


def _earlier_equals(kinds: Groups) -> Counts:
    """For each element, how many before it are equal to it."""
    order, sizes = np.argsort(kinds, kind="stable"), np.bincount(kinds)
    counts = np.empty(len(kinds), np.int32)
    counts[order] = np.arange(len(kinds)) - (np.cumsum(sizes) - sizes)[kinds[order]]
    return counts


def _inherit(before: Groups, after: Groups, ids: Groups, highest: int) -> Groups:
    """`before` and `after` have each old row's id in the two runs, and `ids` those of the whole new run."""
    before, after = before[after > 0], after[after > 0]
    pairs, firsts = factorize(before, after)
    old_ids, clones = before[firsts], after[firsts]
    # Of equals the lower id wins, and then the clone with the earlier row of the old table.
    ranked: Places = np.lexsort((old_ids, -np.bincount(pairs))).astype(np.int32)
    claims = ranked[first_of_each(clones[ranked])]
    granted = claims[first_of_each(old_ids[claims])]
    new_ids = np.zeros(ids.max() + 1, np.int32)
    new_ids[clones[granted]] = old_ids[granted]
    unnamed = rows_where(new_ids == 0)[1:]
    new_ids[unnamed] = highest + 1 + np.arange(len(unnamed))
    return new_ids[ids]


def _list_changes(before: Groups, after: Groups, subjects: Codes, member_ids: Groups) -> ResultTable:
    """A line for each way that old rows went to another id, and for each clone without an old row.

    `after` is 0 for an old row that has no clone now, and -1 for one that the input lacks.
    """
    moved = rows_where(before != after)
    pairs, firsts = factorize(before[moved], after[moved] + 1)
    old_ids, new_ids, rows = before[moved[firsts]], after[moved[firsts]], np.bincount(pairs)
    order = np.lexsort((new_ids, old_ids))
    old_ids, new_ids, rows = old_ids[order], new_ids[order], rows[order]
    # Rows that joined the clone of another old id have merged with it. Rows under an unused id have split off.
    joins_an_old_id = np.isin(new_ids, before)
    signs = [new_ids < 0, new_ids == 0, joins_an_old_id, np.isin(new_ids, _successors(before, after, subjects, moved))]
    kinds = np.select(signs, [_ABSENT, _NO_CLONE, _MERGED, _RENUMBERED], _SPLIT)
    clones, sizes = np.unique(member_ids, return_counts=True)
    is_new = ~np.isin(clones, after)
    none = np.zeros(is_new.sum(), np.int32)
    return {
        "change": _core.rows.take(_CHANGES, np.concatenate([kinds, none + _NEW]).astype(np.int32)),
        "old_clone_id": _core.rows.format_ids(np.concatenate([old_ids, none])),
        "clone_id": _core.rows.format_ids(np.concatenate([np.maximum(new_ids, 0), clones[is_new]])),
        "rows": as_integers(np.concatenate([rows, sizes[is_new]])),
    }


def _successors(before: Groups, after: Groups, subjects: Codes, moved: Places) -> Groups:
    """For each old clone that a row has left, the id of most of its rows.

    Most tools number each subject's clones from 1. Ours are unique, so all but one of such namesakes need a new id.
    """
    rows = rows_where(np.isin(before, before[moved]) & (after > 0))
    old_clones = group_numbers(before[rows], subjects[rows])
    parts, firsts = factorize(old_clones, after[rows])
    by_size = firsts[np.argsort(-np.bincount(parts), kind="stable")]
    return after[rows[by_size[first_of_each(old_clones[by_size])]]]
