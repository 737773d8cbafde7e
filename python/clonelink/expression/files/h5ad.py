"""Reads the parts of an h5ad file that are clustered, and writes a copy with the results in obs and uns."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from clonelink.errors import ClonelinkError, DataError, OptionError
from clonelink.expression.dataset import Dataset, embedding_in
from clonelink.expression.options import MatrixOptions
from clonelink.expression.result import UNS_KEY, Result
from clonelink.expression.values.limits import check_memory, check_shape, listed
from clonelink.expression.values.matrix import checked_matrix
from clonelink.tables.input_file import InputFile
from clonelink.tables.outputs import OutputFile


def is_hdf5(source: InputFile) -> bool:
    return source.magic.startswith(b"\x89HDF")


@contextmanager
def opened(source: InputFile) -> Iterator[Any]:
    """The HDF5 file. A fault in it becomes a DataError."""
    h5py = _extra("h5py")
    with source.open_binary() as stream:
        try:
            with h5py.File(stream) as file:
                yield file
        except ClonelinkError:
            raise
        except (OSError, KeyError, ValueError) as error:
            raise DataError(f"{source.name}: not an h5ad or 10x file, or a damaged one ({error})") from error


def read_h5ad(file: Any, options: MatrixOptions, source: str) -> Dataset:
    if options.samples_in == "columns":
        raise OptionError("an h5ad file has its samples in rows; leave --samples-in out")
    read = _extra("anndata.io").read_elem
    obs = read(file["obs"])
    embedding = embedding_in(file.get("obsm", {}), options.use_rep, obs.index, source, read)

    layers = ({"raw": "raw/X"} if "raw/X" in file else {}) | {name: f"layers/{name}" for name in file.get("layers", ())}
    key = "X" if options.layer is None else layers.get(options.layer)
    var = file["raw/var" if key == "raw/X" else "var"]
    features = read(var[var.attrs["_index"]])
    if embedding and key == "X" and (key not in file or len(features) == 0):
        return Dataset(embedding, embedding, obs, options)
    if key is None or key not in file:
        wanted = "X" if options.layer is None else f"layer {options.layer!r}"
        raise DataError(f"{source}: there is no {wanted}; --layer can be: {listed(list(layers)) or 'nothing'}")
    check_shape(source, len(obs), len(features))
    stored = file[key]["data"] if "shape" in file[key].attrs else file[key]  # sparse or dense
    check_memory(16 * stored.size, f"{source}: clustering this matrix", "use fewer samples or features")
    return Dataset(checked_matrix(read(file[key]), obs.index, features, "rows", source), embedding, obs, options)


def write_annotated(output: OutputFile, source: InputFile, result: Result) -> None:
    """Copies the file's bytes, so that whatever else it holds comes through unread and unchanged."""
    write = _extra("anndata.io").write_elem
    with tempfile.TemporaryFile() as copy:
        with source.open_binary() as stream:
            shutil.copyfileobj(stream, copy, 1 << 20)
        with _extra("h5py").File(copy, "r+") as file:
            obs, columns = file["obs"], result.obs_columns()
            order = list(obs.attrs["column-order"])
            for name in filter(result.is_obs_column, order):
                del obs[name]
            for name, values in columns.items():
                write(obs, name, values)
            obs.attrs["column-order"] = [*(name for name in order if not result.is_obs_column(name)), *columns]
            for key in ("uns", f"uns/{UNS_KEY}"):
                if key not in file:
                    write(file, key, {})
            write(file["uns"][UNS_KEY], result.command, result.uns_entry())
        copy.seek(0)
        while piece := copy.read(1 << 20):
            output.write(piece)


def _extra(name: str) -> Any:
    """A module of the optional extra, loaded on first use: anndata takes a second, and text files do not need it."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise DataError("reading h5ad and .h5 files needs anndata: pip install 'clonelink[h5ad]'") from error
