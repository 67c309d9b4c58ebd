"""Ending long work promptly. Python delivers Ctrl-C to the main thread alone, and only between kernel calls."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

WAKING_SECONDS = 0.1
"""On Windows, Ctrl-C does not break into a wait, so no wait is longer than this."""

_thread = threading.local()


def check() -> None:
    """Raises if this thread's work is no longer wanted. In the main thread, the call itself lets Ctrl-C in."""
    if (unwanted := getattr(_thread, "unwanted", None)) and unwanted.is_set():
        raise CancelledError


def map_on_threads(work: Callable[[T], R], jobs: Iterable[T], threads: int) -> Generator[R]:
    """The results in order. If the caller stops early, each thread ends at its next `check`."""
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
