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


def time_in_python(
    contender: Contender, problem: Problem, budget: float, *, warm_up: bool
) -> Timing:
    """Repeat within the budget. A long first run counts, unless it may hold a compile."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < budget:
        with threadpool_limits(1):  # anew each time, since a run may load another library
            start = process_time()
            finish = contender(problem)
            times.append(process_time() - start)
        if times[0] > LONG_RUN and not warm_up:
            break
    output = finish(problem.test.drop(columns="y"))
    return Timing(statistics.median(times[1:] or times), output)


def time_in_r(
    rscript: str, r_file: str, job_name: str, problem: Problem, budget: float
) -> dict[str, Timing]:
    """Time the job's R peers inside R, so that start-up and file transfer do not count."""
    request = {
        "file": r_file,
        "job": job_name,
        "budget": budget,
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
