"""What to say of a file that is not the table which a job needs: what it is, or which of its columns to name.

Advice goes by the values and not only by the names, since a column called CDR3 may hold the junction or not, as bases
or as amino acids, and the wrong option would give a wrong result.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from clonelink.airr.layouts.formats import WRONG_FILES, WRONG_TABLES
from clonelink.airr.standard import as_number
from clonelink.arrays import MISSING
from clonelink.errors import DataError
from clonelink.tables.input_file import InputFile
from clonelink.tables.table import HeaderError, plain_name

# What the plain name of a column looks like if it may hold this.
_LOOKS_LIKE = {
    "v_call": r"v(h|gene|call|seg|name|hit|allele)|^(igh|heavy)?v$",
    "j_call": r"j(h|gene|call|seg|name|hit|allele)|^(igh|heavy)?j$",
    "junction": r"junc|cdr[hl]?3",
}
# What most of its values then look like, by the name to read it as. A junction has the conserved ends, and a CDR3 not.
_VALUES = {
    "v_call": {"v_call": r"(?![A-Z]{30}).+"},  # a column called VH may be the whole domain
    "j_call": {"j_call": r".+"},
    "junction": {
        "junction": r"TG[TC][ACGTN]{3,200}(TGG|TT[TC])",
        "cdr3": r"(?!TG[TC])[ACGTN]{9,200}(?<!TGG)",
        "junction_aa": r"(?![ACGTN]+$)C[A-Z*_]{2,70}[WF]",
        "cdr3_aa": r"(?![ACGTN]+$|C)[A-Z*_]{2,70}(?<!W)",
    },
}
_MATRIX_SHARE = 0.75  # of an expression matrix's columns, at least this many are numbers


def refuse_wrong_table(name: str, header: Sequence[str]) -> None:
    present = set(map(plain_name, header))
    if plain_name("clone_note") in present:  # our own result, which an earlier release may have made of anything
        return
    for columns, advice in WRONG_TABLES.items():
        if all(plain_name(column) in present for column in columns):
            raise DataError(f"{name}: this is {advice}")


def refuse_page(file: InputFile) -> None:
    """Before any header is sought, since some line of a long page passes for one."""
    if not file.members and file.magic.lower().startswith((b"<!doctyp", b"<html", b"<?xml", b"<svg")):
        raise DataError(f"{file.name}: this is a page or a figure, for a browser; give the table that it was made from")


def refuse_wrong_file(error: HeaderError, name: str) -> None:
    """For any reader of sequences."""
    if any(map(looks_annotated, error.header)) and len(error.header) > 1 and not error.start.startswith(("{", "[")):
        return
    for pattern, advice in WRONG_FILES.items():
        if re.match(pattern, error.start.lstrip(), re.IGNORECASE):
            raise DataError(f"{name}: this is {advice}")
    numeric = [column for column, values in error.values.items() if _mostly(list(map(bool, map(as_number, values))))]
    if len(numeric) >= max(_MATRIX_SHARE * len(error.header), 2):
        raise DataError(
            f"{name}: this is a matrix of numbers, not of sequences; `clonelink iterate` clusters expression"
        )


def with_advice(error: HeaderError, name: str) -> DataError:
    refuse_wrong_table(name, error.header)
    refuse_wrong_file(error, name)
    if len(error.header) < 2:
        return error
    if list(error.missing) == ["clone_id"]:
        return DataError(
            f"{error}, so these rows are not grouped yet; run `clonelink clones` on them first or, if another tool "
            "has grouped them, name its column with --column clone_id=COLUMN"
        )
    if guesses := " ".join(_guesses(error.values, error.missing)):
        return DataError(f"{error}; perhaps you mean {guesses}")
    listed = ", ".join(column[:30] for column in error.header[:20]) + (", ..." if len(error.header) > 20 else "")
    return DataError(f"{error}; --column NAME=COLUMN reads a name from one of yours: {listed}")


def looks_annotated(column: str) -> bool:
    """Whether this may be the name of a call or a junction."""
    return any(_is_named_like(name, column) for name in _LOOKS_LIKE)


def column_option(name: str, column: str) -> str:
    """As it would be typed."""
    word = f"{name}={column}"
    return "--column " + (word if re.fullmatch(r"[\w.=-]+", word) else "'" + word.replace("'", "'\\''") + "'")


def residue_options(column: str, values: Sequence[str]) -> str:
    """What to type to compare the amino acids in this column."""
    name = "junction_aa" if _fit(values, _VALUES["junction"]["junction_aa"]) else "cdr3_aa"
    return f"{'' if column == name else column_option(name, column) + ' '}--sequence-column {name}"


def _guesses(columns: Mapping[str, Sequence[str]], missing: Sequence[str]) -> Iterator[str]:
    for lacking in missing:
        wants_residues = lacking in ("junction_aa", "cdr3_aa")
        kind = "junction" if wants_residues else lacking
        found = [
            (name, column)
            for name, pattern in _VALUES.get(kind, {}).items()
            for column, values in columns.items()
            # Only a junction's values are enough to tell it.
            if (_is_named_like(kind, column) or name.startswith("junction")) and _fit(values, pattern)
        ]
        if wants_residues:
            found = [(name, column) for name, column in found if name.endswith("_aa")]
        if found:
            name, column = min(found, key=lambda pair: _is_light(pair[1]))
            is_compared_anyway = name == lacking or not name.endswith("_aa")
            yield column_option(name, column) if is_compared_anyway else residue_options(column, columns[column])


def _is_named_like(name: str, column: str) -> bool:
    plain = plain_name(column)
    return bool(re.search(_LOOKS_LIKE[name], plain)) and not re.search("len|start|end|score|qual", plain)


def _is_light(column: str) -> bool:
    return re.search("light|cdrl|lcdr|kappa|lambda|chain2|^v[lk]|^ig[lk]", plain_name(column)) is not None


def _fit(values: Sequence[str], pattern: str) -> bool:
    return _mostly([bool(re.fullmatch(pattern, value.upper())) for value in values if value and value not in MISSING])


def _mostly(truths: Sequence[bool]) -> bool:
    return 2 * sum(truths) > len(truths)
