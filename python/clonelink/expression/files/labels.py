"""Reads what is known of the samples from a table that names them, in any order and with or without a header."""

import csv
import io
import logging
from collections import Counter
from collections.abc import Sequence

from clonelink.errors import DataError
from clonelink.expression.files.layout import MATRIX_DELIMITERS, MISSING
from clonelink.expression.values.limits import listed
from clonelink.tables.input_file import InputFile

_log = logging.getLogger(__name__)


def read_labels(source: InputFile, column: str | None, samples: Sequence[str]) -> tuple[str, list[str | None]]:
    """The column's name, and each sample's label or None. The default column is after the names, or else before."""
    known = set(samples)
    rows, key = _table_naming(source, known)
    start = next(place for place, row in enumerate(rows) if row[key : key + 1] and row[key] in known)
    header = next((row for row in reversed(rows[:start]) if any(row)), [])
    wanted = (column or "").lower()
    header = next((row for row in rows[:start] if wanted and wanted in map(str.lower, row)), header)
    matches = [name for name in (column or "", *header) if name in header and name.lower() == wanted]
    if column is not None and not matches:
        raise DataError(f"{source.name}: there is no column {column!r}; there are: {listed(header, 20)}")
    corner = len(header) == len(rows[start]) - 1  # R leaves it out
    beside = key + 1 if any(any(row[key + 1 :]) for row in rows[start:]) or key == 0 else key - 1
    place = beside if column is None else header.index(matches[0]) + corner
    labels: dict[str, str] = {}
    for row in rows[start:]:
        is_labelled = len(row) > max(key, place) and row[key] in known and row[place] not in MISSING
        if is_labelled and labels.setdefault(row[key], row[place]) != row[place]:
            raise DataError(f"{source.name}: sample {row[key]!r} has two different labels")
    if not labels:
        raise DataError(f"{source.name}: found no labels beside the samples' names; give --label-column")
    if unlabelled := [name for name in samples if name not in labels]:
        _log.warning("%s: no label for %s", source.name, listed(unlabelled))
    heading = next(iter(header[place - corner :]), "") or "labels"
    return heading, [labels.get(name) for name in samples]


def _table_naming(source: InputFile, samples: set[str]) -> tuple[list[list[str]], int]:
    """The rows under the delimiter, and the column, in which most samples are found."""
    with source.open() as stream:
        text = stream.read().decode("utf-8-sig", "replace")
    most, found = 0, None
    for delimiter in MATRIX_DELIMITERS:
        try:
            rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text, None), delimiter=delimiter)]
        except csv.Error as error:
            raise DataError(f"{source.name}: not a table of labels ({error})") from error
        named = {(place, cell) for row in rows for place, cell in enumerate(row) if cell in samples}
        for place, count in sorted(Counter(place for place, _ in named).items()):
            if count > most:
                most, found = count, (rows, place)
    if found is None:
        raise DataError(f"{source.name}: none of the matrix's samples is in it, such as {min(samples)!r}")
    return found
