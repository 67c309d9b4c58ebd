"""Run many independent evaluations on several processes."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from likeltd.inference.fitting import thread_count

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def processes(workers: int) -> Iterator[Executor]:
    """loky's pool, unlike the standard one, needs no `__main__` guard in a user's script."""
    import loky

    pool = loky.ProcessPoolExecutor(workers, env={"OPENBLAS_NUM_THREADS": "1"})
    try:
        yield pool
    finally:
        pool.shutdown(kill_workers=True)


def as_finished(
    work: Callable[[T], R], jobs: Iterable[T], workers: int | None = None, executor: Executor | None = None
) -> Iterator[R]:
    """Each job's result as it finishes. Only a few jobs are waiting at a time, so memory stays flat."""
    workers = thread_count(workers)
    if executor is None and workers == 1:
        yield from map(work, jobs)
    elif executor is None:
        with processes(workers) as pool:
            yield from as_finished(work, jobs, workers, pool)
    else:
        jobs = iter(jobs)
        running: set[Future[R]] = set()
        while running := running | {executor.submit(work, job) for job in islice(jobs, 3 * workers - len(running))}:
            done, running = wait(running, return_when=FIRST_COMPLETED)
            yield from (future.result() for future in done)
