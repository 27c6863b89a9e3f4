"""The settings under which inner estimators are fitted."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import prod

from joblib import effective_n_jobs
from sklearn import config_context
from threadpoolctl import ThreadpoolController

from .._data.tables import Table

CELLS_WORTH_BLAS_THREADS = 2_000_000


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def inner_fits(table: Table, n_jobs: int | None) -> Iterator[None]:
    """Pass weights and groups by plain keywords, and keep BLAS from crowding the cores.

    NumPy and SciPy each bring a pool of BLAS threads. On a small table, or beside our own workers,
    they cost several times what they gain.
    """
    alone = prod(table.shape) >= CELLS_WORTH_BLAS_THREADS and effective_n_jobs(n_jobs) == 1
    with config_context(enable_metadata_routing=False), _blas().limit(limits=None if alone else 1):
        yield
