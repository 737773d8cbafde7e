"""What the results of `iterate`, `pam` and `consensus` share: named tables, a summary, and columns for an AnnData."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from clonelink import __version__
from clonelink.errors import DataError, OptionError
from clonelink.expression.dataset import Prepared

UNS_KEY = "clonelink"


@dataclass(repr=False)
class Result(Prepared):
    command: ClassVar[str]
    table_names: ClassVar[tuple[str, ...]]  # each is made by the method `_NAME_table`

    def table(self, name: str) -> pd.DataFrame:
        """One of the tables that the command writes."""
        if name not in self.table_names:
            raise OptionError(f"there is no table {name!r}; there are: {', '.join(self.table_names)}")
        table: pd.DataFrame = getattr(self, f"_{name}_table")()
        return table

    @property
    def samples(self) -> pd.DataFrame:
        """Every sample's clusters, in input order and indexed like the input."""
        return self.table("samples").drop(columns="sample").set_axis(self.matrix.index)

    def partitions(self) -> dict[str, list[Any]]:
        """The columns of `samples` that hold clusters. None stands for a sample that is in no cluster."""
        table = self.table("samples").filter(regex=r"(cluster|\d)$").astype(object)
        return {name: table[name].where(table[name].notna(), None).tolist() for name in table.columns}

    def obs_columns(self) -> dict[str, Any]:
        """The columns of `samples` for an AnnData's obs: named for the command, with clusters as categories."""
        return {
            f"{self.command}_{name}": column.to_numpy() if column.dtype.kind == "f" else _as_categories(column)
            for name, column in self.samples.items()
        }

    def is_obs_column(self, name: object) -> bool:
        """Whether some run of this command writes that column, so that an earlier, deeper run leaves none behind."""
        own = r"iteration_\d+|k\d+|cluster|major_cluster|note|silhouette"
        return re.fullmatch(f"{self.command}_({own})", str(name)) is not None

    def uns_entry(self) -> dict[str, Any]:
        """The summary, without the options that have no value, which an h5ad file cannot hold."""
        return self.summary() | {"options": {name: value for name, value in self.options.items() if value is not None}}

    def annotate(self, adata: Any) -> Any:
        """A copy of `adata` with the clusters in its obs, and the options in its uns."""
        if list(adata.obs_names) != list(self.matrix.samples):
            raise DataError("this AnnData does not have the samples that were clustered, in their order")
        annotated = adata.to_memory() if adata.isbacked else adata.copy()
        earlier = list(filter(self.is_obs_column, annotated.obs))
        annotated.obs = annotated.obs.drop(columns=earlier).assign(**self.obs_columns())
        annotated.uns[UNS_KEY] = {**annotated.uns.get(UNS_KEY, {}), self.command: self.uns_entry()}
        return annotated

    def mapped_features(self) -> int | None:
        """How many of the most variable features a map should use to show what was clustered. None is all."""
        count: int | None = self.options["top_features"]
        return count

    def summary(self) -> dict[str, Any]:
        return {
            "schema_version": 1,
            "version": __version__,
            "options": self.options,
            "samples": len(self.matrix.samples),
            "features": len(self.measured.features),
        }

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.matrix.samples):,} samples; tables: {', '.join(self.table_names)}>"


def in_natural_order(names: Iterable[str]) -> list[str]:
    """C2 before C10."""
    return sorted(
        names, key=lambda name: [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
    )


def _as_categories(column: "pd.Series[Any]") -> pd.Categorical:
    labels = column.map(str, na_action="ignore")
    return pd.Categorical(labels, pd.Index(in_natural_order(labels.dropna().unique()), dtype=object))
