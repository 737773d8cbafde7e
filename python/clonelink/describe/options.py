"""What a user can set about the tables of a study."""

from dataclasses import dataclass

from clonelink.options import OptionGroup, names, whole


@dataclass(frozen=True, kw_only=True)
class StudyOptions(OptionGroup):
    by: tuple[str, ...] = names(
        (), "Compare the groups that these columns make, such as time points, instead of samples.", metavar="COLUMN..."
    )
    depth: int | None = whole(
        None,
        "Compare diversity as if every group had this count.  [default: that of the smallest group of a useful size]",
        least=1,
    )
