"""The options of `lineages`."""

from dataclasses import dataclass
from typing import Any

from clonelink.germline.options import GermlineOptions
from clonelink.options import Option, names, text, whole
from clonelink.repertoire.options import SubjectOptions

MOST_SEQUENCES = 50_000  # distinct ones in a tree, which is built on one thread and held whole
MOST_FASTA_FILES, MOST_DRAWN = 1000, 12  # of the largest trees, unless --top or --clone choose them
PLOT_FORMATS = ("svg", "pdf", "png")


def _as_ids(value: Any) -> tuple[str, ...]:
    """Ids are text, though a frame may hold them as numbers."""
    listed = value if hasattr(value, "__iter__") and not isinstance(value, str) else [] if value is None else [value]
    return tuple(str(each).strip() for each in listed)


@dataclass(frozen=True, kw_only=True)
class LineageOptions(SubjectOptions, GermlineOptions):
    min_size: int = whole(2, "Build a tree for each clone with at least N distinct sequences.", least=1)
    top: int | None = whole(None, "Build trees only for the N clones with the most distinct sequences.", least=1)
    clone: tuple[str, ...] = Option(
        "names", (), "Build trees only for these clones, whatever their size.", "ids", _as_ids, metavar="ID..."
    ).as_field()
    mask_start: int = whole(0, "Take the first N aligned bases of each read for a primer, and ignore them.", least=0)
    mask_end: int = whole(0, "The same for the last N, up to the junction.", least=0)
    colour_by: str | None = text(None, "Colour the drawn trees by this column.  [default: isotype]", metavar="COLUMN")
    group_by: tuple[str, ...] = names(
        (), "The clone ids start anew for each value of these columns, such as sample_id.", metavar="COLUMN..."
    )

    @property
    def chooses_clones(self) -> bool:
        return bool(self.top or self.clone)
