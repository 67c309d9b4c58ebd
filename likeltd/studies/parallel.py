"""Run many independent evaluations on several processes."""

import gc
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from likeltd import limits
from likeltd._core.threads import WAKING_SECONDS, thread_count
from likeltd.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def _start_worker(*collector_thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends its workers
    gc.set_threshold(*collector_thresholds)


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    """loky's pool, unlike the standard one, needs no `__main__` guard in a user's script.

    Idle workers end by themselves, so none outlives a run that was killed.
    """
    import loky

    pool = loky.ProcessPoolExecutor(
        workers,
        timeout=20,
        env={"OPENBLAS_NUM_THREADS": "1"},
        initializer=_start_worker,
        initargs=gc.get_threshold(),
    )
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def workers_for(seconds: float, workers: int | None) -> int | None:
    """Just one, if work that takes this long would be done before more processes had paid for starting."""
    return workers if seconds > 1.5 else 1


def as_finished(
    work: Callable[[T], R], jobs: Iterable[T], workers: int | None = None, executor: Executor | None = None
) -> Iterator[R]:
    """Each job's result as it finishes. Only a few jobs are waiting at a time, so memory stays flat."""
    workers = thread_count(workers, "workers")
    if executor is None and workers == 1:
        yield from map(work, jobs)
    elif executor is None:
        with processes(workers) as pool:
            yield from as_finished(work, jobs, workers, pool)
    else:
        jobs = iter(jobs)
        running: set[Future[R]] = set()
        while running := running | {executor.submit(work, job) for job in islice(jobs, 3 * workers - len(running))}:
            done, running = wait(running, WAKING_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)


@contextmanager
def dask_cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the Dask scheduler at this address, and how many cases its workers can run at once."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError('A cluster needs Dask. In the clone, run: pip install ".[cluster]"') from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
    with client:
        yield client.get_executor(pure=False), min(max(sum(client.nthreads().values()), 1), limits.THREADS)
