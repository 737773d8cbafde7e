"""Looks for inputs and options that would give a wrong result without any error."""

import difflib
import logging
import re
from collections.abc import Iterable, Mapping

import numpy as np

from clonelink import _core
from clonelink.airr.layouts.advice import column_option
from clonelink.airr.layouts.formats import AIRR_COLUMNS, KNOWN_NAMES
from clonelink.airr.standard import TYPES, as_boolean
from clonelink.airr.writer import rows_within
from clonelink.arrays import MISSING, Rows, count_distinct, group_numbers, rows_where
from clonelink.errors import DataError, OptionError
from clonelink.repertoire.chains import Chains
from clonelink.repertoire.notes import Note
from clonelink.spellings import some_of, warn_of_spellings
from clonelink.tables.table import Part, map_parts

logger = logging.getLogger(__name__)

_JUDGED_ROWS = 200  # of each file
# The conserved cysteine or tryptophan. A CDR3 has one of these codons at its ends by chance in about 1 row of 20.
_ANCHORED_BASES, _ANCHORED_RESIDUES = re.compile("^TG[TC]|TGG$"), re.compile("^C|W$")
_FEWEST_TO_WARN = 20
# Even an overloaded run has fewer doublets than this. Each cell is judged by the chains of so many.
_MOST_DOUBLETS, _FEWEST_DOUBLETS, _JUDGED_CELLS = 0.3, 3, 500


def check_renames(renames: Mapping[str, str], needed: Iterable[str]) -> None:
    """A misspelt name in --column would be ignored, and the column with it."""
    known = {*KNOWN_NAMES, *needed}
    for name in renames:
        if name not in known:
            close = difflib.get_close_matches(name.lower(), sorted(known), 1)
            hint = f"did you mean {close[0]}?" if close else "the AIRR name comes first, as in subject_id=donor"
            raise OptionError(f"--column {name}={renames[name]}: nothing reads a column named {name}; {hint}")


def check_chains(chains: Chains) -> None:
    if not any(source.is_shard for source in chains.repertoire.sources):  # a shard may lack what the whole has
        _check_options_matter(chains)
    _check_junction_ends(chains)
    if set(chains.options.locus) <= {"IGK", "IGL"}:
        logger.warning(
            "Light chains alone cannot show clones: they vary so little that unrelated cells often have the same one. "
            "Expect groups of similar light chains, most of whose links are not kinship, whatever any estimate says."
        )
    warn_of_spellings(chains.repertoire.samples.used(), "Samples")
    for name in chains.options.group_by:
        if name not in ("subject_id", "sample_id"):
            warn_of_spellings(chains.repertoire.label(name).used(), f"Values of {name}")
    if not chains.options.pool_subjects:
        warn_of_spellings(chains.repertoire.subjects.used(), "Subjects")
        _warn_of_empty_subjects(chains)


def refuse_hidden_libraries(chains: Chains, threads: int) -> None:
    """Stop if many cells seem to be doublets only because barcodes repeat across a column that we do not know.

    Such a column has few values, and within each of them a barcode is one heavy chain with its light chain.
    """
    cells, doublets = chains.cells, chains.notes == Note.MULTIPLE_HEAVY_CHAINS
    if not cells or _has_given_clones(chains):
        return
    if count_distinct(cells.of_row[doublets]) < max(_MOST_DOUBLETS * cells.count, _FEWEST_DOUBLETS):
        return
    for source, span in chains.repertoire.spans():
        rows = rows_where(doublets[span]) + span.start
        rows = rows[group_numbers(cells.of_row[rows]) < _JUDGED_CELLS]
        known = {*TYPES, *AIRR_COLUMNS, *map(source.origin, AIRR_COLUMNS)}
        positions = [
            at for at, name in enumerate(source.table.header) if name and name.rpartition("previous_")[2] not in known
        ]
        if not (len(rows) and positions):
            continue

        def read(part: Part, rows: Rows = rows, first: int = span.start, wanted: list[int] = positions) -> np.ndarray:
            own = rows_within(rows, first, part)[1]
            return np.array([_core.rows.fingerprints(column)[own] for column in part.columns(wanted)])

        barcodes, is_heavy = group_numbers(cells.of_row[rows]), chains.is_leading[rows]
        for position, texts in zip(positions, np.hstack(list(map_parts(source.table, read, threads))), strict=True):
            values = group_numbers(np.unique(texts, return_inverse=True)[1])
            parts = group_numbers(barcodes, values)
            has_few_values = values.max() < min(4 * np.bincount(barcodes, is_heavy).max(), is_heavy.sum() / 2)
            if has_few_values and np.mean(np.bincount(parts, is_heavy) == 1) > 1 - _MOST_DOUBLETS / 2:
                name = source.table.header[position]
                raise DataError(
                    f"{source.name}: the same cell barcodes occur under several values of {name}, so most cells look "
                    f"like doublets; if each value was sequenced apart, add {column_option('library', name)}"
                )


def _has_given_clones(chains: Chains) -> bool:
    """A job that only describes clones must open any stored result, however its rows were read then."""
    return "clone_id" in chains.repertoire.texts


def _check_options_matter(chains: Chains) -> None:
    repertoire, options = chains.repertoire, chains.options
    if options.productive_only:
        stated = repertoire.says("productive", "T") | repertoire.says("productive", "F")
        for source, span in repertoire.spans():
            if source.rows and not stated[span].any():
                raise OptionError(
                    f"{source.name}: --productive-only can do nothing, since no row says whether it is productive; "
                    "leave it out, or give --column productive=COLUMN"
                )
        for value in () if _has_given_clones(chains) else repertoire.label("productive").at(chains.members).used():
            if not as_boolean(value) and value.partition("(")[0].strip() not in MISSING:
                raise DataError(f"{repertoire.name}: productive is {value[:50]!r} in some rows; write T or F there")
    genes = (gene for calls in (chains.v, chains.j) for genes in calls.sets for gene in genes)
    if options.gene_level == "allele" and not any("*" in gene for gene in genes):
        raise OptionError(f"{repertoire.name}: --gene-level allele can do nothing, since no call names an allele")


def _check_junction_ends(chains: Chains) -> None:
    """A CDR3 is six bases shorter than its junction, so it would never meet its relatives from another file."""
    if chains.options.sequence_column not in ("junction", "junction_aa"):
        return
    bare, whole = [], []
    for source, span in chains.repertoire.spans():
        first, stop = np.searchsorted(chains.members, [span.start, span.stop])
        rows = chains.members[first:stop]
        if len(rows) and (share := _anchored_share(chains, rows)) < 0.25:
            bare.append((source.name, len(rows)))
        elif len(rows) and share > 0.75:
            whole.append(source.name)
    for name, size in bare:
        finding = f"{name}: its junctions lack their conserved first and last codon, as CDR3s do"
        if whole:
            raise DataError(f"{finding}, while those of {whole[0]} have them; give the junctions, or group it alone")
        if size >= _FEWEST_TO_WARN:
            logger.warning(f"{finding}; they cannot be compared with other data's junctions")


def _anchored_share(chains: Chains, rows: Rows) -> float:
    anchored = _ANCHORED_RESIDUES if chains.options.compares_residues else _ANCHORED_BASES
    spread, junctions = rows[:: -(-len(rows) // _JUDGED_ROWS)].tolist(), chains.junctions
    return sum(anchored.search(junctions[row].as_py().strip().upper()) is not None for row in spread) / len(spread)


def _warn_of_empty_subjects(chains: Chains) -> None:
    subjects = chains.repertoire.subjects
    present = np.flatnonzero(np.bincount(subjects.codes))
    grouped = np.bincount(subjects.codes[chains.members], minlength=len(subjects.values)) > 0
    empty = [subjects.values[code] for code in present if code and not grouped[code]]
    if empty and not chains.repertoire.sources[0].is_shard:
        logger.warning(f"Subjects without a usable row, and so without a clone: {some_of(empty)}")
