"""The limits on a matrix, checked before any long work starts."""

from collections.abc import Sequence

from clonelink.errors import DataError
from clonelink.resources import memory_bytes

MAX_SAMPLES = 2_000_000
MAX_FEATURES = 2_000_000
MAX_CONSENSUS_SAMPLES = 20_000
MAX_FULL_MATRIX_SAMPLES = 32_000
MAX_DRAWS = 10_000
MAX_ITERATIONS = 100


def check_shape(source: str, samples: int, features: int) -> None:
    for count, most, what in ((samples, MAX_SAMPLES, "samples"), (features, MAX_FEATURES, "features")):
        if count > most:
            raise DataError(f"{source}: {count:,} {what}, but the limit is {most:,}")


def check_memory(needed: float, what: str, advice: str) -> None:
    """Refuse before starting what cannot fit."""
    if needed > (available := memory_bytes()):
        raise DataError(f"{what} needs {needed / 1e9:.1f} GB of memory, but there are {available / 1e9:.1f}; {advice}")


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(repr(name) for name in names[:most]) + more
