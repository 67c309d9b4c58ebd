"""Running kernels on several threads, and ending them promptly.

Python delivers Ctrl-C to the main thread alone, and only while that thread runs Python.
"""

import os
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

from likeltd import limits
from likeltd._values import whole_number

T = TypeVar("T")
R = TypeVar("R")

WAKING_SECONDS = 0.1
"""On Windows, Ctrl-C does not break into a wait, so no wait is longer than this."""

_ENTRIES_FOR_A_THREAD = 2_500
"""A kernel of this size takes about as long as the optimiser's step, which only one thread can take at a time."""
_thread = threading.local()


def check_wanted() -> None:
    """Raises if this thread's work is no longer wanted. In the main thread, the call itself lets Ctrl-C in."""
    if (unwanted := getattr(_thread, "unwanted", None)) and unwanted.is_set():
        raise CancelledError


def map_on_threads(work: Callable[[T], R], jobs: Iterable[T], threads: int) -> Generator[R]:
    """The results in order. If the caller stops early, each thread ends at its next `check_wanted`."""
    unwanted = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=setattr, initargs=(_thread, "unwanted", unwanted))
    try:
        for future in [pool.submit(work, job) for job in jobs]:
            while not future.done():
                wait([future], WAKING_SECONDS)
            yield future.result()
    finally:
        unwanted.set()
        pool.shutdown(cancel_futures=True)


def available_threads() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None, what: str = "threads") -> int:
    if threads is None:
        return available_threads()
    limits.check(whole_number(threads, what, 1), limits.THREADS, what)
    return threads


def useful_threads(entries: int, table_bytes: int) -> int:
    """How many threads pay for themselves and fit in memory, if each has tables of this size."""
    return min(1 + entries // _ENTRIES_FOR_A_THREAD, limits.TABLE_BYTES // max(table_bytes, 1))
