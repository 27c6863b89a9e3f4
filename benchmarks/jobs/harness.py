"""Time one job's contenders on one problem, in Python and in R."""

import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from time import process_time
from typing import Any, NamedTuple

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.problems import Problem

# A contender does the timed work, then returns the function that is applied to the held-out
# predictors: a model's `predict`, or a filter's `transform`.
Contender = Callable[[Problem], Callable[[pd.DataFrame], Any]]

BUDGET = 2.0
"""Seconds of repeats for each contender."""
LONG_RUN = 5.0


@dataclass(frozen=True)
class Job:
    """One piece of work, the ways to do it, and how many times faster ours should be."""

    problems: Callable[[], Iterable[Problem]]
    score: Callable[[pd.Series, Any], float]
    goal: float | Callable[[Problem], float]
    ours: dict[str, Contender]
    peers: dict[str, Contender]
    r_file: str | None = None
    floors: dict[str, Contender] = field(default_factory=dict)
    """Bare array code, which is no tool for the job but shows how fast one could be."""


class Timing(NamedTuple):
    """A contender's median time, and its output for the held-out rows."""

    seconds: float
    output: Any


def time_in_python(job: Job, problem: Problem) -> dict[str, Timing]:
    """Run the contenders in turns, so that all meet the same load on the machine."""
    contenders = job.ours | job.peers | job.floors
    times: dict[str, list[float]] = {label: [] for label in contenders}
    finishes, waiting = {}, list(contenders)
    while waiting:
        for label in waiting:
            with threadpool_limits(1):  # anew each time, since a run may load another library
                start = process_time()
                finishes[label] = contenders[label](problem)
                times[label].append(process_time() - start)
        waiting = [label for label in waiting if not _is_done(times[label], label in job.ours)]
    held_out = problem.test.drop(columns="y")
    return {
        label: Timing(statistics.median(runs[1:] or runs), finishes[label](held_out))
        for label, runs in times.items()
    }


def _is_done(times: list[float], may_compile: bool) -> bool:
    """Say whether there are enough runs. The first is a warm-up, unless it is a long one."""
    return sum(times[1:]) >= BUDGET or (times[0] > LONG_RUN and not may_compile)


def time_in_r(rscript: str, r_file: str, job_name: str, problem: Problem) -> dict[str, Timing]:
    """Time the job's R peers inside R, so that start-up and file transfer do not count."""
    request = {
        "file": r_file,
        "job": job_name,
        "budget": BUDGET,
        "long_run": LONG_RUN,
        "grid": problem.grid,
        "fixed": problem.fixed,
        "n_train": len(problem.data),
        "train": [(train + 1).tolist() for train, _ in problem.splits],
        "test": [(test + 1).tolist() for _, test in problem.splits],
    }
    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
    with tempfile.TemporaryDirectory() as folder:
        pd.concat([problem.data, problem.test]).to_csv(Path(folder, "data.csv"), index=False)
        Path(folder, "request.json").write_text(json.dumps(request))
        subprocess.run(
            [rscript, "harness.R", folder],
            cwd=Path(__file__).parent,
            env=os.environ | one_thread,
            check=True,
        )
        reply = json.loads(Path(folder, "reply.json").read_text())
    return {name: Timing(**timing) for name, timing in reply.items()}
