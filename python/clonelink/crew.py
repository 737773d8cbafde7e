"""Runs jobs side by side, so that their steps in NumPy use several CPUs too, and not only their kernels."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import nullcontext
from functools import cache, cached_property
from threading import Lock
from typing import Any, TypeVar

from clonelink import _core

Result = TypeVar("Result")

# NumPy lets go of the GIL for every operation, and on small arrays handing it over costs more than the operation. So
# jobs with less than this load take turns at their Python, and overlap only in kernels. On two cores that made
# subjects of 5,000 rows a fifth faster, and those of 50,000 a quarter slower.
_SMALL_LOAD = 0.02


def side_by_side(jobs: Sequence[Callable[[], Result]], threads: int, loads: Sequence[float] = ()) -> list[Result]:
    """Each job may give its kernels all `threads`: they take only the CPUs that have no job.

    Jobs start in their order. But one is passed over for as long as the running ones' `loads`, with its own, would add
    up to more than 1, which is about a million rows.
    """
    if threads == 1 or len(jobs) < 2:
        return [job() for job in jobs]
    crew, waiting, loads = _core.Crew(threads), list(range(len(jobs))), loads or [0] * len(jobs)
    running: dict[Future[Result], int] = {}
    results = {}

    def run(place: int) -> Result:
        crew.start_job(takes_turns=loads[place] < _SMALL_LOAD)
        try:
            return jobs[place]()
        finally:
            crew.end_job()

    with ThreadPoolExecutor(threads) as pool:
        try:
            while waiting or running:
                room = 1 - sum(loads[place] for place in running.values())
                fitting = next((place for place in waiting if loads[place] <= room or not running), None)
                if fitting is not None and len(running) < threads:
                    waiting.remove(fitting)
                    running[pool.submit(run, fitting)] = fitting
                else:
                    for done in wait(running, return_when=FIRST_COMPLETED).done:
                        results[running.pop(done)] = done.result()
        finally:  # after an error or Ctrl-C, the other jobs stop in their next kernel
            crew.cancel()
    return [results[place] for place in range(len(jobs))]


def once(make: Callable[[], Result]) -> Callable[[], Result]:
    """For a value that several jobs need: the first to ask makes it, and the others wait."""
    lock, remembered = Lock(), cache(make)

    def value() -> Result:
        with lock:
            return remembered()

    return value


class cached_in_job(cached_property[Result]):
    """For an object that one job has to itself. Before Python 3.12, all objects of a class would share one lock."""

    def __init__(self, make: Callable[[Any], Result]) -> None:
        super().__init__(make)
        self.lock = nullcontext()
