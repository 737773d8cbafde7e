"""Looks for inputs and options that would give a wrong result without any error."""

import difflib
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from clonelink.airr.formats import KNOWN_NAMES
from clonelink.arrays import Categories, Rows
from clonelink.errors import DataError, OptionError
from clonelink.repertoire.chains import Chains

logger = logging.getLogger(__name__)

_JUDGED_ROWS = 200  # of each file
# The conserved cysteine or tryptophan. A CDR3 has one of these codons at its ends by chance in about 1 row of 20.
_ANCHORED_BASES, _ANCHORED_RESIDUES = re.compile("^TG[TC]|TGG$"), re.compile("^C|W$")
_FEWEST_TO_WARN = 20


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
    _warn_of_spellings(chains.repertoire.samples, "Samples")
    if not chains.options.pool_subjects:
        _warn_of_spellings(chains.repertoire.subjects, "Subjects")
        _warn_of_empty_subjects(chains)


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


def _warn_of_spellings(column: Categories, noun: str) -> None:
    spellings = defaultdict(list)
    for code in np.flatnonzero(np.bincount(column.codes)).tolist() if len(column.values) > 2 else ():
        spellings[_skeleton(column.values[code])].append(repr(column.values[code]))
    if alike := [" and ".join(names) for skeleton, names in spellings.items() if skeleton and len(names) > 1]:
        logger.warning(f"{noun} that differ only in case or punctuation are kept apart: {_some(alike)}")


def _skeleton(name: str) -> str:
    """Signs stay, and so do the breaks between numbers: CD27+ is not CD27-, nor 1_12 the same as 11_2."""
    return re.sub(r"(?<!\d)[\s_.]|[\s_.](?!\d)|(?<=[^\W\d])-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def _warn_of_empty_subjects(chains: Chains) -> None:
    subjects = chains.repertoire.subjects
    present = np.flatnonzero(np.bincount(subjects.codes))
    grouped = np.bincount(subjects.codes[chains.members], minlength=len(subjects.values)) > 0
    empty = [subjects.values[code] for code in present if code and not grouped[code]]
    if empty and not chains.repertoire.sources[0].is_shard:
        logger.warning(f"Subjects without a usable row, and so without a clone: {_some(empty)}")


def _some(names: list[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
