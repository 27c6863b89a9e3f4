"""The one resampling engine: splits x candidates -> held-out predictions -> scores."""

import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._data.sample import Predictions, Sample, Split
from .._display.progress import with_progress
from .._messages import warn
from ._judge import Judge
from ._workers import run_tasks

MAX_DISTINCT_WARNINGS = 5

_caught: ContextVar[list[tuple] | None] = ContextVar("caught", default=None)


class Learner(Protocol):
    """A list of candidates, and the means to fit them."""

    sample: Sample
    blocks: Sequence[Sequence[int]]
    """The candidates, grouped into those that are fitted together."""
    splits_per_task: int
    """It never depends on ``n_jobs``, so that rounding errors do not either."""
    releases_gil: bool

    def predict(self, splits: Sequence[Split], block: Sequence[int]) -> Iterable[Predictions]:
        """Yield, for each split, what these candidates predict for its test rows."""


class Outcome(NamedTuple):
    """How one block of candidates did on one split."""

    split: int
    block: Sequence[int]
    scores: np.ndarray | None
    errors: dict[int, Exception]
    predictions: Predictions | None
    detail: Any = None


@dataclass(frozen=True)
class Engine:
    """Runs a learner over splits, in parallel where that pays."""

    learner: Learner
    n_jobs: int | None = None
    verbose: int | None = None

    def run(
        self,
        splits: Sequence[Split],
        blocks: Sequence[Sequence[int]],
        judge: Judge | None,
        *,
        keep: bool,
    ) -> tuple[list[Outcome], Counter]:
        """Predict, score if there is a judge, and ``keep`` the predictions or not.

        Also return in how many splits each warning came.
        """
        shared, size = _Shared(self.learner, judge, keep), self.learner.splits_per_task
        starts = range(0, len(splits), size)
        tasks = (
            (shared, start, batch, block)
            for start, batch in ((start, splits[start : start + size]) for start in starts)
            for block in blocks
        )
        n_tasks = len(starts) * len(blocks)
        results = run_tasks(
            _run_task,
            tasks,
            n_tasks,
            n_cells=prod(self.learner.sample.X.shape),
            threads=self.learner.releases_gil,
            n_jobs=self.n_jobs,
        )
        outcomes: list[Outcome] = []
        warned: dict[tuple, None] = {}
        # Threads share the warning state. Set here as each task sets it, it stays the same in
        # whatever order they end.
        with _catching_warnings() as outside_tasks:
            for done, caught in with_progress(results, n_tasks, self.verbose):
                outcomes += done
                warned |= dict.fromkeys(caught)
        for category, message in dict.fromkeys(outside_tasks):
            warn(message, category)
        return outcomes, Counter(warning for _, warning in warned)


@dataclass(frozen=True, eq=False)
class _Shared:
    """What every task of a run needs."""

    learner: Learner
    judge: Judge | None
    keep: bool

    def __sizeof__(self) -> int:
        # joblib sends an argument that reports more than 1 kB to a Dask cluster once, not per task.
        return 1024 + 8 * prod(self.learner.sample.X.shape)


def _run_task(
    shared: _Shared, start: int, splits: Sequence[Split], block: Sequence[int]
) -> tuple[list[Outcome], list[tuple]]:
    learner, judge, keep = shared.learner, shared.judge, shared.keep
    outcomes, warned = [], []
    with _catching_warnings() as caught:
        for number, predictions in enumerate(learner.predict(splits, block), start):
            scores = (
                None if judge is None else judge.score(splits[number - start].test, predictions)
            )
            errors = {block[row]: error for row, error in predictions.errors.items()}
            kept = predictions if keep else None
            outcomes.append(Outcome(number, block, scores, errors, kept, predictions.detail))
            warned += [(number, warning) for warning in caught]
            caught.clear()
    return outcomes, warned


@contextmanager
def _catching_warnings() -> Iterator[list[tuple]]:
    """Collect this thread's warnings. ``catch_warnings(record=True)`` would mix all threads'."""
    caught: list[tuple] = []
    token = _caught.set(caught)
    try:
        with warnings.catch_warnings(action="always"):
            warnings.showwarning = _note_warning
            yield caught
    finally:
        _caught.reset(token)


def _note_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: Any = None,
    line: str | None = None,
) -> None:
    if (caught := _caught.get()) is None:  # a thread that is not one of ours
        sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))
    else:
        caught.append((category, str(message)))


def repeat_warnings(counts: Counter, n_splits: int) -> None:
    """Give each warning from inside the resamples once, with the number that had it."""
    for (category, message), count in counts.most_common(MAX_DISTINCT_WARNINGS):
        warn(f"{message.rstrip()} (in {count} of {n_splits} resamples)", category)
    if (rest := len(counts) - MAX_DISTINCT_WARNINGS) > 0:
        warn(f"The resamples gave {rest} more kinds of warning.")
