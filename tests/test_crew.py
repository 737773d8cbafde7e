import threading
import time

import numpy as np
import pytest

from clonelink import _core
from clonelink.crew import once, side_by_side
from clonelink.tables.arrow import as_texts


@pytest.mark.parametrize("threads", [1, 2, 9])
def test_results_come_in_the_order_of_the_jobs_and_a_shared_value_is_made_once(threads):
    made = []
    shared = once(lambda: made.append(time.sleep(0.01)) or 100)
    assert side_by_side([lambda job=job: shared() + job for job in range(6)], threads) == list(range(100, 106))
    assert len(made) == 1


def test_an_error_stops_the_kernels_of_other_jobs_and_starts_no_more():
    junctions, places = as_texts(["TGTTGG"] * 2), np.arange(2, dtype=np.int32)
    has_started, started = threading.Event(), []

    def endless():
        while True:
            _core.clones.Junctions(junctions, places, places, None, _core.clones.Reading("bases"), 2)
            has_started.set()

    def failing():
        has_started.wait()
        raise KeyError("first")

    with pytest.raises(KeyError, match="first"):
        side_by_side([endless, failing, lambda: started.append(1)], 2)
    assert not started


def test_jobs_run_together_only_while_their_loads_fit():
    loads, running, seen = [0.7, 0.6, 0.3, 2, 0.1], set(), []

    def job(place):
        running.add(place)
        time.sleep(0.02)
        seen.append(running.copy())
        running.remove(place)

    side_by_side([lambda place=place: job(place) for place in range(len(loads))], 4, loads)
    assert len(seen) == len(loads)
    assert all(len(together) == 1 or sum(loads[place] for place in together) <= 1 for together in seen)


def test_small_jobs_take_turns_outside_kernels_and_one_that_waits_for_another_is_not_stuck():
    inside, overlaps = [], []

    def job():
        inside.append(1)
        time.sleep(0.001)
        overlaps.append(len(inside))
        inside.pop()

    side_by_side([job] * 20, 2, [0.001] * 20)
    assert overlaps.count(1) > 15  # a wait may run out on a busy computer
    meeting = threading.Barrier(2, timeout=30)
    assert sorted(side_by_side([meeting.wait] * 2, 2, [0.001] * 2)) == [0, 1]
