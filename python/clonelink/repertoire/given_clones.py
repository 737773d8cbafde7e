"""The clones that a table already has, whichever tool made them."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from clonelink import _core
from clonelink.airr.columns import Needs
from clonelink.arrays import (
    MISSING,
    Codes,
    Groups,
    Mask,
    Rows,
    distinct_in_each,
    factorize,
    group_numbers,
    natural_key,
    rows_where,
)
from clonelink.errors import DataError
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.notes import Note
from clonelink.tables import compute as pc
from clonelink.tables.arrow import as_codes, as_integers

logger = logging.getLogger(__name__)

ID_NEEDS = Needs(required=("clone_id",), texts=("clone_id",))
# Aligners miscall genes and junctions gain codons, but seldom both in one clone. Where this share of the clones with
# several rows has both, and at least so many, the ids come from separate runs that each counted from 1.
_SHARE_OF_MIXED_CLONES, _FEWEST_MIXED_CLONES = 0.3, 5
# What other tools write for a row without a clone: a negative number, or words such as No_contig.
_NO_CLONE = r"(?i)^(-\d+(\.0)?|(no|not|un)[-_ ]?(contig|clone|clonotype|chain|bcr|ir|assigned|clustered)s?|none|noise)$"
# Any other stand-in, such as 0, shows by its rows: at least so many, no V family and length in over this share of them.
_FEWEST_STRANGERS, _MOST_ALIKE_STRANGERS = 10, 0.3


@dataclass(frozen=True)
class GivenClones:
    ids: Groups  # for each row, from 1 in the order of the names; 0 for none
    names: pa.Array  # for each of those numbers, the id in the table: whole numbers if all are, otherwise text
    reused: int = 0  # ids that stand for several clones, since `within` took them apart

    def within(self, *scopes: Codes) -> "GivenClones":
        """Equal ids are different clones wherever they differ in a scope, such as the subject."""
        rows = rows_where(self.ids > 0)
        clones, firsts = factorize(self.ids[rows], *(scope[rows] for scope in scopes))
        old = self.ids[rows[firsts]]
        order = np.lexsort([*(scope[rows[firsts]] for scope in scopes), old])
        ids = np.zeros_like(self.ids)
        ids[rows] = np.argsort(order)[clones] + 1
        names = self.names.take(as_integers(np.append(0, old[order])))
        return GivenClones(ids, names, int((np.bincount(old) > 1).sum()))


def encode_ids(column: pa.ChunkedArray) -> tuple[Codes, pa.Array]:
    """A code from 1 for each id, and 0 for a row without one; and the ids of the codes from 1."""
    vocabulary = _core.rows.Vocabulary(list(MISSING))
    codes, names = vocabulary.encode(column), vocabulary.values()[1:]
    real = rows_where(as_codes(pc.match_substring_regex(names, _NO_CLONE)) == 0)
    if len(real) == len(names):
        return codes, names
    recoded = np.zeros(len(names) + 1, np.int32)
    recoded[real + 1] = np.arange(1, len(real) + 1)
    return recoded[codes], names.take(as_integers(real))


def read_ids(column: pa.ChunkedArray) -> GivenClones:
    codes, names = encode_ids(column)
    with suppress(pa.ArrowInvalid):
        # Not through floats, which would take the ids 1.1 and 1.10 for one. Pandas writes 12 as 12.0.
        whole = pc.replace_substring_regex(names, r"^(0|[1-9]\d*)\.0$", r"\1")
        if whole.cast(pa.int64()).cast(whole.type).equals(whole):
            numbers, ranks = np.unique(np.from_dlpack(whole.cast(pa.int64())), return_inverse=True)
            return GivenClones(np.append(0, ranks + 1).astype(np.int32)[codes], as_integers(np.append(0, numbers)))
    texts = [text.decode(errors="backslashreplace") for text in names.view(pa.large_binary()).to_pylist()]
    order = np.array(sorted(range(len(texts)), key=lambda at: natural_key(texts[at])), np.int32)
    ids = np.append(0, np.argsort(order) + 1).astype(np.int32)[codes]
    return GivenClones(ids, _core.rows.take(["", *texts], np.append(0, order + 1).astype(np.int32)))


def real_clones(chains: Chains) -> GivenClones:
    """From chains that were read with ID_NEEDS: the ids of the rows that were observed, and without a stand-in."""
    given = read_ids(chains.repertoire.texts["clone_id"])
    ids = np.where(chains.notes == Note.NOT_OBSERVED, 0, given.ids)
    rows = _largest_clone(chains, ids)
    if len(rows) >= _FEWEST_STRANGERS:
        alike = np.bincount(group_numbers(chains.v.families()[rows], chains.lengths[rows]))
        if alike.max() <= _MOST_ALIKE_STRANGERS * len(rows):
            largest = int(ids[rows[0]])
            logger.warning(
                f"{chains.repertoire.name}: the {len(rows):,} rows with clone_id {given.names[largest]} differ in "
                "V family and junction length as strangers do, so that id is taken to mean no clone"
            )
            ids[ids == largest] = 0
    return given if np.array_equal(ids, given.ids) else replace(given, ids=ids).within()


def _largest_clone(chains: Chains, ids: Groups) -> Rows:
    """Its members. Each subject, file or group may have counted its clones from 1."""
    repertoire, rows = chains.repertoire, chains.members[ids[chains.members] > 0]
    scopes = (repertoire.subjects, repertoire.files, *map(repertoire.label, chains.options.group_by))
    clones = group_numbers(ids[rows], *(scope.codes[rows] for scope in scopes))
    return rows[rows_where(clones == np.argmax(np.bincount(clones, minlength=1)))]


def read_clones(chains: Chains) -> GivenClones:
    """The same. Most tools number each subject's clones from 1."""
    given = real_clones(chains)
    if chains.options.pool_subjects:
        return given
    given = given.within(subject_ranks(chains))
    if given.reused:
        logger.warning(
            f"{chains.repertoire.name}: values of clone_id that occur in several subjects ({given.reused:,}) are taken "
            "for different clones; if the subjects were grouped together, add --pool-subjects"
        )
    return given


def subject_ranks(chains: Chains) -> Codes:
    """Each row's subject, numbered in the order of the names."""
    return chains.repertoire.subjects.ranks(natural_key)


def refuse_mixed_runs(chains: Chains, rows: Rows, clones: Groups) -> None:
    """Stop if these rows' ids come from separate runs, in which one number meant unrelated clones."""

    def varies(values: Codes) -> Mask:
        return distinct_in_each(clones, values[rows]) > 1

    mixed, expanded = (varies(chains.lengths) & varies(chains.v.codes)).sum(), (np.bincount(clones) > 1).sum()
    if mixed >= max(_SHARE_OF_MIXED_CLONES * expanded, _FEWEST_MIXED_CLONES):
        raise DataError(
            f"{chains.repertoire.name}: in {mixed:,} of {expanded:,} clones with several rows, both the V gene and the "
            "junction length differ, so these ids seem to come from separate runs; group all rows in one run"
        )
