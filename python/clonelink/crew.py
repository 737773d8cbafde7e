"""Runs jobs side by side, so that their steps in NumPy use several CPUs too, and not only their kernels."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from threading import Lock
from typing import TypeVar

from clonelink import _core

Result = TypeVar("Result")


def side_by_side(jobs: Sequence[Callable[[], Result]], threads: int) -> list[Result]:
    """Jobs start in their order. Each may give its kernels all `threads`: they take only the CPUs that have no job."""
    if threads == 1 or len(jobs) < 2:
        return [job() for job in jobs]
    crew, waiting, results = _core.Crew(threads), deque(enumerate(jobs)), {}

    def next_job() -> tuple[int, Callable[[], Result]] | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def work() -> None:
        with crew:
            for place, job in iter(next_job, None):
                results[place] = job()

    with ThreadPoolExecutor(threads) as pool:
        try:
            for worker in as_completed([pool.submit(work) for _ in jobs[:threads]]):
                worker.result()
        finally:  # after an error or Ctrl-C, the other jobs stop in their next kernel
            waiting.clear()
            crew.cancel()
    return [results[place] for place in range(len(jobs))]


def once(make: Callable[[], Result]) -> Callable[[], Result]:
    """For a value that several jobs need: the first to ask makes it, and the others wait."""
    lock, remembered = Lock(), cache(make)

    def value() -> Result:
        with lock:
            return remembered()

    return value
