"""What a run says while it works: progress bars on a terminal, and with --verbose the cost of each step."""

import logging
import resource
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)

_RSS_BYTES = 1 if sys.platform == "darwin" else 1024  # the unit in which the system counts memory


@contextmanager
def step(name: str) -> Iterator[None]:
    """Also a decorator. CPU time is that of all threads, and memory the most that the process has held so far.

    An indented name is that of a part of the next step that has no indent. Such parts may run side by side.
    """
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_BYTES / 1e6
    logger.debug(
        f"[{time.perf_counter() - wall:7.3f} s wall {time.process_time() - cpu:7.3f} s CPU {megabytes:7,.0f} MB] {name}"
    )


def shows_progress() -> bool:
    return logging.getLogger("clonelink").isEnabledFor(logging.INFO) and sys.stderr.isatty()


@contextmanager
def progress(description: str, total: int | None = None, unit: str = "rows") -> Iterator[Callable[[int], object]]:
    """Yield a function that advances the bar by a count."""
    if not shows_progress():
        yield lambda count: None
        return
    from tqdm import tqdm  # noqa: PLC0415 (only a terminal needs it)

    with tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=0.5) as bar:
        yield bar.update
