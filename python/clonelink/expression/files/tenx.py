"""Reads the count matrices of 10x Genomics' Cell Ranger, as a folder of three files or as one .h5 file.

Only gene expression is kept. Antibody and guide counts are on another scale, and would swamp a cell's total.
"""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import mmread
from scipy.sparse import csc_array

from clonelink.errors import DataError
from clonelink.expression.values.arrays import Values
from clonelink.expression.values.limits import check_memory, check_shape, listed
from clonelink.expression.values.matrix import Matrix, checked_matrix
from clonelink.tables.input_file import InputFile

_log = logging.getLogger(__name__)
_GENE_EXPRESSION = "Gene Expression"
_MATRIX_NAME = re.compile(r"(.*)matrix\.mtx(\.\w+)?")  # GEO puts a sample's name before all three files' names
_RESULT_FOLDERS = ("", "filtered_feature_bc_matrix", "outs/filtered_feature_bc_matrix")
MATRIX_MARKET = b"%%Matrix"


def matrix_in(folder: Path) -> Path:
    """The matrix file of a 10x folder, or of the filtered one in Cell Ranger's output."""
    for inner in _RESULT_FOLDERS:
        found = sorted(path for path in (folder / inner).glob("[!.]*") if _MATRIX_NAME.fullmatch(path.name))
        if len({path.name.partition("matrix.mtx")[0] for path in found}) > 1:
            raise DataError(f"{folder}: holds several matrices; name one of {listed([path.name for path in found])}")
        if found:
            return found[0]
    raise DataError(f"{folder}: a folder must hold 10x's matrix.mtx, barcodes.tsv and features.tsv, gzipped or not")


def read_matrix_market(source: InputFile) -> Matrix:
    """The matrix, named by the two files beside it."""
    barcodes, features = _beside(source, "barcodes"), _beside(source, "features", "genes")
    check_shape(source.name, len(barcodes), len(features))
    with source.open() as stream:
        try:
            values = mmread(stream)
        except (ValueError, OverflowError) as error:
            raise DataError(f"{source.name}: the matrix is cut off or damaged ({error})") from error
    if values.shape != (len(features), len(barcodes)):
        raise DataError(
            f"{source.name}: {values.shape[0]:,} rows and {values.shape[1]:,} columns, "
            f"but the files beside it name {len(features):,} features and {len(barcodes):,} barcodes"
        )
    ids, names = [row[0] for row in features], [row[:2][-1] for row in features]
    kinds = [row[2] if len(row) > 2 else _GENE_EXPRESSION for row in features]
    return _gene_expression(values, [row[0] for row in barcodes], ids, names, kinds, source.name)


def is_10x(file: Any) -> bool:
    """Whether an open HDF5 file is Cell Ranger's."""
    return any(hasattr(group, "keys") and "barcodes" in group and "indptr" in group for group in file.values())


def read_10x_h5(file: Any, source: str) -> Matrix:
    """Since version 3, everything is under "matrix". Before, there was a group for each genome."""
    if "matrix" not in file and len(file) > 1:
        raise DataError(f"{source}: holds several genomes ({listed(list(file))}); give one's folder of .mtx files")
    group = file["matrix"] if "matrix" in file else next(iter(file.values()))
    rows, columns = group["shape"][:]
    check_shape(source, columns, rows)
    check_memory(16 * group["data"].size, f"{source}: clustering this matrix", "use the filtered matrix")
    values = csc_array((group["data"][:], group["indices"][:], group["indptr"][:]), shape=(rows, columns))
    values.check_format(full_check=True)

    def texts(key: str) -> list[str]:
        return list(group[key].asstr("utf-8")[:])

    if "features" in group:
        ids, names, kinds = (texts(f"features/{key}") for key in ("id", "name", "feature_type"))
    else:
        ids, names, kinds = texts("genes"), texts("gene_names"), [_GENE_EXPRESSION] * rows
    return _gene_expression(values, texts("barcodes"), ids, names, kinds, source)


def _beside(matrix: InputFile, *stems: str) -> list[list[str]]:
    name = _MATRIX_NAME.fullmatch(matrix.path.name)
    starts = tuple(f"{name[1] if name else ''}{stem}.tsv" for stem in stems)
    found = sorted(path for path in matrix.path.parent.iterdir() if path.name.startswith(starts))
    if not found:
        raise DataError(f"{matrix.name}: there is no {' or '.join(starts)} beside it, gzipped or not")
    with InputFile(found[0]).open() as stream:
        text = stream.read().decode("utf-8-sig")
    return [row for row in csv.reader(io.StringIO(text, None), delimiter="\t", quoting=csv.QUOTE_NONE) if row]


def _gene_expression(
    values: Values, barcodes: list[str], ids: list[str], names: list[str], kinds: Sequence[str], source: str
) -> Matrix:
    copies = Counter(names)
    names = [name if copies[name] == 1 else f"{name} ({gene_id})" for name, gene_id in zip(names, ids, strict=True)]
    values = csc_array(values, dtype=np.float32)  # which holds any count exactly, in half the memory
    if _GENE_EXPRESSION in kinds and (others := sorted(set(kinds) - {_GENE_EXPRESSION})):
        _log.info(f"{source}: using gene expression, and not {listed(others)}.")
        kept = np.flatnonzero(np.array(kinds) == _GENE_EXPRESSION)
        values, names = values[kept], [names[row] for row in kept]
    if empty := int((np.diff(values.indptr) == 0).sum()):
        raise DataError(
            f"{source}: {empty:,} of {len(barcodes):,} barcodes have no counts, as in a raw matrix; use a filtered one"
        )
    return checked_matrix(values, names, barcodes, "columns", source)
