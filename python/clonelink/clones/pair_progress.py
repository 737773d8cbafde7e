"""A progress bar for the kernels that compare junctions in pairs, which take long in a very large class."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from clonelink import _core
from clonelink.progress import progress, shows_progress

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def pair_progress(junctions: _core.clones.Junctions) -> Iterator[None]:
    """Each long pass over these junctions gets a bar. The caller waits in the kernel, so a thread draws it."""
    if not shows_progress():
        yield
        return
    finished = threading.Event()
    watcher = threading.Thread(target=_watch, args=(junctions, finished))
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def _watch(junctions: _core.clones.Junctions, finished: threading.Event) -> None:
    while not finished.wait(_SECONDS_BETWEEN_LOOKS):
        shown, planned = junctions.pairs_done, junctions.pairs_planned
        if shown == planned:
            continue
        with progress("Comparing", planned - shown, "pairs") as advance:
            while shown < planned and not finished.wait(_SECONDS_BETWEEN_LOOKS):
                done = min(junctions.pairs_done, planned)
                advance(done - shown)
                shown = done
