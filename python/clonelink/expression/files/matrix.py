"""Chooses the reader for an expression matrix by what the file holds, not by its name."""

from pathlib import Path

from clonelink.errors import OptionError
from clonelink.expression.dataset import Dataset
from clonelink.expression.files import h5ad, tenx
from clonelink.expression.files.text import read_text_matrix
from clonelink.expression.options import MatrixOptions
from clonelink.options import as_flag
from clonelink.progress import step
from clonelink.tables.input_file import InputFile


def open_matrix(path: Path) -> InputFile:
    return InputFile(tenx.matrix_in(path) if path.is_dir() else path)


def is_h5ad(source: InputFile) -> bool:
    if not h5ad.is_hdf5(source):
        return False
    with h5ad.opened(source) as file:
        return not tenx.is_10x(file)


@step("Read the matrix")
def read_dataset(source: InputFile, options: MatrixOptions, threads: int) -> Dataset:
    if is_h5ad(source):
        with h5ad.opened(source) as file:
            return h5ad.read_h5ad(file, options, source.name)
    for name in ("layer", "use_rep"):
        if getattr(options, name) is not None:
            raise OptionError(f"{as_flag(name)} is for h5ad files, and {source.name} is not one")
    if not h5ad.is_hdf5(source) and source.magic != tenx.MATRIX_MARKET:
        return Dataset(read_text_matrix(source, options.samples_in, threads), chosen=options)
    if options.samples_in == "rows":
        raise OptionError("a 10x matrix has its cells in columns; leave --samples-in out")
    if not h5ad.is_hdf5(source):
        return Dataset(tenx.read_matrix_market(source), chosen=options)
    with h5ad.opened(source) as file:
        return Dataset(tenx.read_10x_h5(file, source.name), chosen=options)
