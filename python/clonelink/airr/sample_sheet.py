"""A table that gives each file its subject, its sample and any other column."""

from dataclasses import dataclass, field
from pathlib import Path

from clonelink.airr.layouts.roles import SAMPLE, SUBJECT
from clonelink.errors import DataError
from clonelink.tables.open_table import open_table, read_columns
from clonelink.tables.table import plain_name

_FILE_COLUMNS = ("file", "filename", "path", "filepath")


@dataclass(frozen=True)
class Input:
    path: Path
    constants: dict[str, str] = field(default_factory=dict)


def read_sample_sheet(sheet: Path) -> list[Input]:
    """The listed files; a relative path starts at the sheet's folder."""
    files, columns = read_listing(sheet)
    inputs = []
    for row, listed in enumerate(files):
        path = sheet.parent / listed
        if not path.exists() or path.is_dir():
            raise DataError(f"{sheet}, row {row + 1}: there is no file {listed!r}")
        inputs.append(Input(path, {name: values[row] for name, values in columns.items() if values[row]}))
    return inputs


def read_listing(sheet: Path) -> tuple[list[str], dict[str, list[str]]]:
    """The files as the sheet spells them, without looking for them, and its other columns."""
    table = open_table(sheet, lambda cells: [] if set(map(plain_name, cells)) & set(_FILE_COLUMNS) else ["file"])
    names = [name for name in table.header if name]
    file_column = next(name for name in names if plain_name(name) in _FILE_COLUMNS)
    found = read_columns(table, names)
    columns = {name: [(value or "").strip() for value in values.to_pylist()] for name, values in found.items()}
    columns = _with_airr_names(sheet, columns)
    files = columns.pop(file_column)
    if not files:
        raise DataError(f"{sheet}: the sample sheet lists no files")
    return files, columns


def _with_airr_names(sheet: Path, columns: dict[str, list[str]]) -> dict[str, list[str]]:
    """The columns of subjects and of samples under AIRR's names."""
    filled = [name for name, values in columns.items() if any(values)]
    renamed: dict[str, str] = {}
    for airr_name, role in (("subject_id", SUBJECT), ("sample_id", SAMPLE)):
        names = role.among(filled)
        for other in names[1:] if airr_name == "subject_id" else ():
            pairs = {pair for pair in zip(columns[names[0]], columns[other], strict=True) if all(pair)}
            if len(pairs) > len(dict(pairs)) or (names[0] != airr_name and len(pairs) > len({b for _, b in pairs})):
                raise DataError(f"{sheet}: columns {names[0]} and {other} disagree about the subjects; rename one")
        renamed |= dict.fromkeys(names[:1], airr_name)
    return {
        renamed.get(name, name): values
        for name, values in columns.items()
        if any(values) or name not in renamed.values()
    }
