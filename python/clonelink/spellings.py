"""Labels that were probably meant to be one, such as Blood and blood."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

logger = logging.getLogger(__name__)

_MOST_LISTED = 10


def warn_of_spellings(labels: Iterable[str], noun: str) -> None:
    """`labels` are distinct. They stay apart, since only the user knows whether they are the same."""
    spellings = defaultdict(list)
    for label in labels:
        spellings[_skeleton(label)].append(repr(label))
    if alike := [" and ".join(names) for skeleton, names in spellings.items() if skeleton and len(names) > 1]:
        logger.warning(f"{noun} that differ only in case or punctuation are kept apart: {some_of(alike)}")


def some_of(names: list[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _skeleton(name: str) -> str:
    """Signs stay, and so do the breaks between numbers: CD27+ is not CD27-, nor 1_12 11_2. But 07 is 7.0."""
    plain = re.sub(r"(?<![\d.])0+(?=\d)|(?<=\d)\.0+$", "", unicodedata.normalize("NFKC", name).casefold())
    return re.sub(r"(?<!\d)[\s_.]|[\s_.](?!\d)|(?<=[^\W\d])-(?=\w)", "", plain)
