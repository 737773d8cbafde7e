"""Calls that look across clones and subjects: for known antibodies, and for public clonotypes."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from clonelink.api.keywords import takes
from clonelink.matching.options import PublicOptions, SearchOptions
from clonelink.options import FilePath
from clonelink.workflows.library.frames import as_frame_columns, inputs_of, with_columns
from clonelink.workflows.matching import find_public, search_repertoires

__all__ = ["public", "public_table", "search"]

_TRUTHS = {"T": True, "F": False}


@takes(SearchOptions)
def search(
    queries: pd.DataFrame | FilePath,
    frame: pd.DataFrame,
    *,
    query_columns: Mapping[str, str] | None = None,
    columns: Mapping[str, str] | None = None,
    threads: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Find the rows of `frame` whose CDR3 resembles that of a known antibody.

    `queries` is a frame, a table or a FASTA file of antibodies, as in docs/search.md. If one of its columns is not
    recognised, name it as in `query_columns={"cdr3_aa": "my column"}`. The result has each matching row once for each
    query that it matches, with new columns such as `query_id`, `identity` and `differences`.

    >>> hits = clonelink.search("antibodies.csv", clones, identity=0.8)
    """
    rows, gained = search_repertoires(queries, inputs_of(frame, columns, threads), options, query_columns=query_columns)
    values = {name: column.to_numpy(zero_copy_only=False) for name, column in gained.at(slice(None)).items()}
    values["same_v_gene"] = pd.array(list(map(_TRUTHS.get, values["same_v_gene"])), "boolean")
    return with_columns(frame.iloc[rows], values)


@takes(PublicOptions)
def public(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Mark the clones that have the same genes and a similar CDR3 in several subjects.

    `frame` needs `clone_id`. The result is a copy in which such clones share a `public_id`. docs/search.md describes
    the other new columns.

    >>> shared = clonelink.public(clones).dropna(subset="public_id")
    """
    result = with_columns(frame, as_frame_columns(find_public(inputs_of(frame, columns, threads), options)[1]))
    result["public_identity"] = pd.to_numeric(result["public_identity"], errors="coerce")
    result["identical_nucleotides"] = result["identical_nucleotides"].map(_TRUTHS).astype("boolean")
    return result


@takes(PublicOptions)
def public_table(
    frame: pd.DataFrame, *, columns: Mapping[str, str] | None = None, threads: int | None = None, **options: Any
) -> pd.DataFrame:
    """Make a frame with one row for each clonotype that `public` finds, the most widely shared first.

    >>> clonotypes = clonelink.public_table(clones)
    """
    table: pd.DataFrame = pa.table(find_public(inputs_of(frame, columns, threads), options)[0].table()).to_pandas()
    if "identical_nucleotides" in table:
        table["identical_nucleotides"] = table["identical_nucleotides"] == "T"
    return table
