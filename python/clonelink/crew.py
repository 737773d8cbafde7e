"""Runs jobs side by side, so that their steps in NumPy use several CPUs too, and not only their kernels."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import cache
from threading import Lock
from typing import TypeVar

from clonelink import _core

Result = TypeVar("Result")


def side_by_side(jobs: Sequence[Callable[[], Result]], threads: int, loads: Sequence[float] = ()) -> list[Result]:
    """Each job may give its kernels all `threads`: they take only the CPUs that have no job.

    Jobs start in their order. But one is passed over for as long as the running ones' `loads`, with its own, would add
    up to more than 1.
    """
    if threads == 1 or len(jobs) < 2:
        return [job() for job in jobs]
    crew, waiting, loads = _core.Crew(threads), list(range(len(jobs))), loads or [0] * len(jobs)
    running: dict[Future[Result], int] = {}
    results = {}

    def run(place: int) -> Result:
        with crew:
            return jobs[place]()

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
