"""The way from what the caller holds to the values that are clustered.

A `Dataset` is the input: a matrix, perhaps an embedding of its samples, and what is known about them. `prepare` turns
it into the matrix that is clustered, and settles the options that were left to the data.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clonelink.errors import DataError, OptionError
from clonelink.expression.group import Settings
from clonelink.expression.options import CommonOptions, MatrixOptions
from clonelink.expression.values import batches
from clonelink.expression.values.arrays import serial_blas
from clonelink.expression.values.distances import check_distances_exist
from clonelink.expression.values.limits import listed
from clonelink.expression.values.matrix import Matrix, checked_matrix
from clonelink.expression.values.names import is_annotation
from clonelink.expression.values.preparation import VARIABLE_FEATURES, transformed

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    matrix: Matrix
    embedding: Matrix | None = None  # to cluster in its place; also the matrix, if the input has no other
    annotations: pd.DataFrame = field(default_factory=pd.DataFrame)  # a row for each sample, in their order
    chosen: MatrixOptions = field(default_factory=MatrixOptions)  # how it was taken from the input


@dataclass(repr=False)
class Prepared:
    """What is clustered, and how. Each job's result adds its clusters to this."""

    matrix: Matrix  # as clustered
    measured: Matrix  # the features after any transform, for markers; the same matrix, unless that is an embedding
    settings: Settings
    options: dict[str, Any]  # as they came out, once the data had settled those that were left open


def as_dataset(data: Any, options: MatrixOptions) -> Dataset:
    """From an AnnData, a DataFrame, an array or a sparse matrix. Only an AnnData has samples in rows by default."""
    if hasattr(data, "obs_names"):
        return _from_anndata(data, options)
    if options.layer is not None or options.use_rep is not None:
        raise OptionError("only h5ad files and AnnData objects have layers and embeddings")
    if not (hasattr(data, "iloc") and data.ndim == 2):
        return Dataset(checked_matrix(data, None, None, options.samples_in, "the matrix"), chosen=options)
    if text := [str(name) for name, kind in data.dtypes.items() if kind.kind not in "biuf"]:
        raise DataError(f"the DataFrame has columns that are not numbers: {listed(text)}; put names in its index")
    if options.samples_in != "rows" and (skipped := [name for name in data.columns if is_annotation(str(name))]):
        _log.warning("the DataFrame: skipping columns that are not measurements: %s", listed(skipped))
        data = data.drop(columns=skipped)
    values = data.to_numpy(dtype=float, na_value=np.nan)
    return Dataset(
        checked_matrix(values, data.index, data.columns, options.samples_in, "the DataFrame"), chosen=options
    )


def embedding_in(
    obsm: Mapping[str, Any], wanted: str | None, samples: Sequence[Any], source: str, read: Callable[[Any], Any]
) -> Matrix | None:
    """The entry that is wanted, if any, with its axes named after it. As in scanpy's plots, "pca" means "X_pca"."""
    if wanted is None:
        return None
    key = wanted if wanted in list(obsm) else f"X_{wanted}"
    if key not in list(obsm):
        raise DataError(f"{source}: obsm has no {wanted!r}; --use-rep can be: {listed(list(obsm)) or 'nothing'}")
    values = read(obsm[key])
    axes = [f"{key}_{number + 1}" for number in range(values.shape[-1])]
    return checked_matrix(values, samples, axes, "rows", f"{source}, obsm {key!r}")


def annotation(dataset: Dataset, column: str) -> "pd.Series[Any]":
    """A column of what is known about the samples, as text, with None where nothing is."""
    known = dataset.annotations
    matches = [name for name in (column, *known.columns) if name in known and str(name).lower() == column.lower()]
    if not matches:
        there = listed([str(name) for name in known.columns], 20)
        advice = f"there are: {there}" if there else "give a table of them as --labels"
        raise DataError(f"the samples have no annotation {column!r}; {advice}")
    values = known[matches[0]].astype(object)
    return values.map(str).where(values.notna(), None)


def with_annotation(dataset: Dataset, name: str, values: Any) -> Dataset:
    """`values` has one for each sample, in their order, or is a Series indexed by their names."""
    samples = dataset.matrix.samples
    if isinstance(values, pd.Series) and values.index.is_unique and set(samples) <= set(values.index.map(str)):
        values = values.rename(str)[list(samples)]
    if len(values) != len(samples):
        raise OptionError(f"there are {len(samples):,} samples, but {name} has {len(values):,} values")
    annotations = dataset.annotations.reset_index(drop=True).reindex(range(len(samples)))
    return replace(dataset, annotations=annotations.assign(**{name: np.asarray(values, dtype=object)}))


def prepare(
    dataset: Dataset, options: CommonOptions, sample_above: int, threads: int, choose_features: bool = True
) -> Prepared:
    """Without `choose_features`, the number of features is left to a rule that chooses its own."""
    if dataset.matrix is dataset.embedding:
        measured, transform = dataset.matrix, "none"
    else:
        measured, transform = transformed(dataset.matrix, options.transform or "auto")
    matrix, top_features = dataset.embedding or measured, options.top_features
    if options.batch is not None:
        if dataset.embedding is None:
            with serial_blas():
                matrix = batches.as_components(measured, top_features or VARIABLE_FEATURES, options.seed, threads)
        matrix = batches.corrected(matrix, annotation(dataset, options.batch), options.seed, threads)
    is_embedding = dataset.embedding is not None or options.batch is not None
    was_recognised = transform != "none" and options.transform in (None, "auto")
    if choose_features and was_recognised and not is_embedding and not top_features:
        top_features = VARIABLE_FEATURES if len(matrix.features) > VARIABLE_FEATURES else None
        if top_features:
            _log.info(f"Using the {top_features:,} most variable of the {len(matrix.features):,} features.")

    # The axes of an embedding have arbitrary signs, so a correlation across them means nothing.
    distance = options.distance or ("euclidean" if is_embedding else "pearson")
    check_distances_exist(matrix, distance)
    settled = replace(options, distance=distance, transform=transform, top_features=top_features)
    settings = Settings(distance, sample_above, options.seed, threads)
    return Prepared(matrix, measured, settings, settled.as_dict() | dataset.chosen.as_dict())


def _from_anndata(data: Any, options: MatrixOptions) -> Dataset:
    source, layer = "the AnnData", options.layer
    if options.samples_in == "columns":
        raise OptionError("an AnnData has its samples in rows; leave samples_in out")
    embedding = embedding_in(data.obsm, options.use_rep, data.obs_names, source, read=lambda entry: entry)
    if layer == "raw" and layer not in data.layers and data.raw is not None:
        values, features = data.raw.X, data.raw.var_names
    elif layer is not None and layer not in data.layers:
        raise DataError(f"the AnnData has no layer {layer!r}; it has: {listed(list(data.layers)) or 'none'}")
    else:
        values, features = data.X if layer is None else data.layers[layer], data.var_names
    if embedding and (values is None or len(features) == 0):
        return Dataset(embedding, embedding, data.obs, options)
    values = values.to_memory() if hasattr(values, "to_memory") else values
    return Dataset(checked_matrix(values, data.obs_names, features, "rows", source), embedding, data.obs, options)
