"""Hand tasks to joblib's workers, once it is clear that they will repay their start."""

from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

from joblib import effective_n_jobs
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed

SECONDS_WORTH_THREADS = 0.05
SECONDS_WORTH_PROCESSES = 1.0
CELLS_WORTH_THREADS = 100_000
CELLS_WORTH_PROCESSES = 2_000_000
"""A table this large needs no trial run, during which the other cores would idle."""


def run_tasks(
    function: Callable[..., Any],
    tasks: Iterator[tuple],
    n_tasks: int,
    *,
    n_cells: int,
    threads: bool,
    n_jobs: int | None,
) -> Iterator[Any]:
    """Yield each task's result, in order. Work alone while the rest looks too short to share."""
    if n_tasks == 1 or effective_n_jobs(n_jobs) == 1:
        yield from (function(*task) for task in tasks)
        return
    is_large = n_cells >= (CELLS_WORTH_THREADS if threads else CELLS_WORTH_PROCESSES)
    if not (is_large or _is_on_a_cluster()):
        worth, start = SECONDS_WORTH_THREADS if threads else SECONDS_WORTH_PROCESSES, perf_counter()
        for n_done, task in enumerate(tasks, 1):
            yield function(*task)
            n_left = n_tasks - n_done
            if n_left > 1 and (perf_counter() - start) / n_done * n_left > worth:
                break
        else:
            return
    parallel = Parallel(n_jobs, prefer="threads" if threads else None, return_as="generator")
    yield from parallel(delayed(function)(*task) for task in tasks)


def _is_on_a_cluster() -> bool:
    """Say whether the user chose a backend such as Dask's, whose workers are running already."""
    return type(get_active_backend()[0]).__module__ != "joblib._parallel_backends"
