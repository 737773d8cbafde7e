"""Where a text matrix keeps its header, names and numbers, judged from its first lines."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import multimode

from clonelink.arrays import MISSING_WORDS
from clonelink.errors import DataError
from clonelink.expression.values.limits import listed
from clonelink.expression.values.names import is_annotation
from clonelink.tables.input_file import DELIMITERS, InputFile, Line

MATRIX_DELIMITERS = (*DELIMITERS, " ")  # R's write.table uses spaces
COMMENT_MARKS = ("#", "!")  # GEO series matrices use the second
MISSING = ("", *MISSING_WORDS)

_log = logging.getLogger(__name__)
_NUMBER = re.compile(r"[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf)", re.IGNORECASE | re.ASCII)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([.,]\d{3})+")
_DAMAGED_NUMBER = re.compile(r"#.*|[<>+-]?\d[\d\s.,'%]*")  # #DIV/0!, <0.1, 1 234
_NAME_HEADING = re.compile(r"(?i:^(\W?(gene|probe|feature|entrez|index|symbol|name)\D*|sample|cell)$|(^|\W|_)id(\b|_))")
_SUMMARIES = {"total", "totals", "grand total", "sum"}
_SUMMARIES |= {"__no_feature", "__ambiguous", "__too_low_aqual", "__not_aligned", "__alignment_not_unique"}  # HTSeq
_SPARSEST_NUMBERING = 2  # row numbers for each row


@dataclass(frozen=True)
class MatrixLayout:
    header: Line
    delimiter: str
    decimal_mark: str
    width: int  # cells in a row
    row_names: int | None  # their place
    columns: dict[int, str]  # the places that hold numbers, and their names; a blank name must have no values


def is_blank(text: str) -> bool:
    return not text.strip(' \t,;"')


def is_comment(text: str) -> bool:
    return text.lstrip('"').startswith(COMMENT_MARKS)


def is_summary(name: str) -> bool:
    return name.lower() in _SUMMARIES


def is_value(cell: str) -> bool:
    return cell in MISSING or _NUMBER.fullmatch(cell) is not None


def find_layout(source: InputFile) -> MatrixLayout:
    lines = _first_lines(source)
    plain = [line for line in lines if not is_comment(line.text)]
    late = plain[len(plain) // 2 :][-5:]
    numbers = {mark: sum(_count_numbers(line.cells(mark)[:100]) for line in late) for mark in MATRIX_DELIMITERS}
    delimiter = max(numbers, key=numbers.__getitem__)
    if len(plain) < 2 or numbers[delimiter] == 0:
        raise DataError(f"{source.name}: found no header with rows of numbers below it; expected a TSV or CSV matrix")
    width = max(multimode(len(line.cells(delimiter)) for line in late))
    filled = max(len(_trimmed(line.cells(delimiter))) for line in late)
    header = _find_header(lines, delimiter, filled)
    rows = [cells for line in plain if line.number > header.number and len(cells := line.cells(delimiter)) == width]
    names = _trimmed(header.cells(delimiter))
    place = f"{source.name}, line {header.number}"
    if not rows or _are_measurements(names[1:]):
        raise DataError(f"{place}: expected a header with a name for each column")
    if len(names) == filled - 1 and names[0]:  # R leaves out the corner
        names.insert(0, "")
    if len(names) > width:
        raise DataError(f"{place}: the header has {len(names):,} names, but the rows have {width:,} cells")
    names += [""] * (width - len(names))
    key, columns = _sort_columns(source.name, names, rows)
    if not any(columns.values()):
        raise DataError(f"{place}: found no named column of numbers")
    decimal_mark = _decimal_mark(source.name, delimiter, [row[place] for row in rows for place in columns])
    return MatrixLayout(header, delimiter, decimal_mark, width, key, columns)


def _first_lines(source: InputFile) -> list[Line]:
    lines: list[Line] = []
    count = size = 0
    for line in source.head():
        if not is_blank(line.text):
            lines.append(line)
            if not is_comment(line.text):
                count, size = count + 1, size + len(line.text)
        if count >= 100 or (count >= 10 and size > 50_000):
            break
    return lines


def _count_numbers(cells: list[str]) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in cells)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _is_text(cells: list[str]) -> bool:
    return 2 * sum(map(is_value, cells[1:])) < len(cells[1:])


def _are_measurements(cells: list[str]) -> bool:
    """Samples may be named 1, 2, 3, but not 7.597, nor all alike."""
    if not cells or not all(map(is_value, cells)):
        return False
    return len(set(cells)) < len(cells) or any(re.search(r"[.,]\d\d|^-", cell) for cell in cells)


def _find_header(lines: list[Line], delimiter: str, filled: int) -> Line:
    """The first line that is about as wide as the rows; titles are narrower."""
    wide = [(line, cells) for line in lines if 2 * sum(map(bool, cells := line.cells(delimiter))) > filled]
    start = next((place for place, (line, _) in enumerate(wide) if not is_comment(line.text)), None)
    if start is None:
        return lines[0]
    line, cells = wide[start]
    if start > 0 and not _is_text(cells):  # the header itself may begin with a #
        above, names = wide[start - 1]
        if len(names) == len(cells) and _is_text(names) and above.text.startswith("#"):
            return above
    for below, names in wide[start + 1 :]:
        if len(_trimmed(cells)) == filled or not _is_text(_trimmed(names)):
            break
        line, cells = below, names  # that was a title with separators in it
    return line


def _sort_columns(source: str, names: list[str], rows: list[list[str]]) -> tuple[int | None, dict[int, str]]:
    """The column of row names, if any, and the columns of numbers. Descriptions, row numbers and totals are skipped."""
    columns = list(zip(*rows, strict=True))
    described = [place for place, cells in enumerate(columns) if _is_description(cells)]
    numbering = [0] if described and _counts_the_rows(columns[0]) else []
    key = 0 if not numbering and _holds_names(source, names, columns) else next(iter(described), None)
    others = [place for place, name in enumerate(names) if is_summary(name) or is_annotation(name)]
    skipped = {*described, *numbering, *others} - {key}
    if headings := [names[place] for place in sorted(skipped) if names[place]]:
        _log.warning("%s: skipping columns that are not measurements: %s", source, listed(headings))
    return key, {place: name for place, name in enumerate(names) if place != key and place not in skipped}


def _counts_the_rows(cells: Sequence[str]) -> bool:
    """Row numbers, as R and pandas write them. They ascend from the start, with holes where rows were left out."""
    if not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    numbers = list(map(int, cells))
    return numbers == sorted(set(numbers)) and numbers[-1] <= _SPARSEST_NUMBERING * len(numbers)


def _is_description(cells: Sequence[str]) -> bool:
    """Words throughout. A column with a few among its numbers is a damaged sample."""
    filled = [cell for cell in cells if cell not in MISSING]
    return bool(filled) and not any(is_value(cell) or _DAMAGED_NUMBER.fullmatch(cell) for cell in filled[-10:])


def _holds_names(source: str, names: list[str], columns: list[tuple[str, ...]]) -> bool:
    """Whether the first column does. Whole numbers may be gene ids or the first sample's counts."""
    if names[0].lower() in ("", "id") or not all(map(is_value, columns[0])):
        return True
    if not all(cell.isdigit() for cell in columns[0] if cell not in MISSING):
        return False
    if _NAME_HEADING.search(names[0]):
        return True
    if len(set(columns[0])) == len(columns[0]) and not all(map(str.isdigit, columns[len(columns) // 2])):
        return True
    raise DataError(
        f"{source}: the first column, {names[0]!r}, may hold names or counts; "
        "head it 'id' if it holds names, or else put a column of names before it"
    )


def _decimal_mark(source: str, delimiter: str, cells: list[str]) -> str:
    marked = {mark: [cell for cell in cells if mark in cell] for mark in ".,"}
    usual = "," if delimiter == ";" else "."
    mark = max((usual, ".", ","), key=lambda mark: len(marked[mark]))
    may_be_whole = mark == "," or len(marked[mark]) < len(cells)
    if mark != usual and may_be_whole and all(map(_THOUSANDS.fullmatch, marked[mark])):
        raise DataError(
            f"{source}: {marked[mark][0]!r} may have a decimal mark or a thousands separator; "
            "save the file as TSV, with decimal points and no thousands separators"
        )
    return mark
