"""Clonal grouping of B-cell receptor sequences, and iterative clustering of expression data."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from clonelink.errors import ClonelinkError as ClonelinkError
from clonelink.errors import DataError as DataError
from clonelink.errors import OptionError as OptionError

__version__ = "0.2.0"

# A thread that waits for another soon sleeps. Its default spinning can starve that other one, which made small jobs
# five times as slow. OpenMP reads this when the kernels are loaded.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")

# Loaded on first use, so that the command line starts without pandas or SciPy.
_EXPORTS = {
    "clonelink.api.annotation": ("annotate",),
    "clonelink.api.clones": (
        "assign_clones",
        "dendrogram",
        "distance_matrix",
        "find_threshold",
        "fit",
        "nearest_distances",
        "read_repertoire",
    ),
    "clonelink.api.describe": ("cell_table", "clone_table", "report", "study_tables"),
    "clonelink.api.search": ("public", "public_table", "search"),
    "clonelink.api.lineages": ("lineages",),
    "clonelink.api.evaluation": ("compare", "evaluate", "simulate"),
    "clonelink.api.expression": ("consensus", "iterate", "pam", "report_page"),
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}

if TYPE_CHECKING:
    from clonelink.api.annotation import *  # noqa: F403
    from clonelink.api.clones import *  # noqa: F403
    from clonelink.api.describe import *  # noqa: F403
    from clonelink.api.evaluation import *  # noqa: F403
    from clonelink.api.expression import *  # noqa: F403
    from clonelink.api.lineages import *  # noqa: F403
    from clonelink.api.search import *  # noqa: F403
else:
    __all__ = ["ClonelinkError", "DataError", "OptionError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'clonelink' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
