"""Whole jobs, beside the fastest of R's and Python's tools.

Every contender gets the same rows, splits and candidates, and one thread. A time covers tuning and
the final fit. To add a job, put a ``Job`` in the ``JOBS`` of its family's Python file, and its R
peers under the same name in the ``peers`` of the R file beside it.
"""

import os
import shutil

from benchmarks.jobs import (
    any_estimator,
    boosting,
    classic_models,
    filters,
    kernels,
    linear,
    penalised,
    preprocess,
    selection,
    stepwise,
    trees,
)
from benchmarks.jobs.harness import time_in_python, time_in_r
from benchmarks.problems import Problem
from sklearn_caretlike._display.numbers import format_number

FAMILIES = [
    linear,
    penalised,
    trees,
    boosting,
    kernels,
    selection,
    filters,
    any_estimator,
    preprocess,
    stepwise,
    classic_models,
]
JOBS = {name: job for family in FAMILIES for name, job in family.JOBS.items()}
NAMES = list(JOBS)


def run(name: str) -> list[dict[str, str]]:
    return [report(name, problem) for problem in JOBS[name].problems()]


def report(name: str, problem: Problem) -> dict[str, str]:
    """Print every contender's time, and return our slowest interface beside the fastest peer."""
    job, rscript = JOBS[name], shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    timings = time_in_python(job, problem)
    if rscript and job.r_file:
        timings |= time_in_r(rscript, job.r_file, name, problem)
    seconds = {label: timing.seconds for label, timing in timings.items()}
    scores = {label: job.score(problem.test["y"], t.output) for label, t in timings.items()}
    ours = max(job.ours, key=seconds.get)
    peer = min(seconds.keys() - job.ours.keys() - job.floors.keys(), key=seconds.get, default=ours)
    goal = job.goal(problem) if callable(job.goal) else job.goal

    print(f"\n{name}: {problem.name}; held-out score: {job.score.__name__}")
    print(f"  {'':32}{'seconds':>9}{'score':>12}{'speed':>9}")
    for label in timings:
        speed = seconds[peer] / seconds[label]
        verdict = f"  goal {goal:g}x: {'met' if speed >= goal else 'MISSED'}" * (label in job.ours)
        print(f"  {label:32}{seconds[label]:9.4f}{scores[label]:12.6g}{speed:8.2f}x{verdict}")
    if job.r_file and not rscript:
        print("  R peers skipped: Rscript not found (put it on the PATH, or set RSCRIPT)")
    return {
        "job": name,
        "data": problem.name,
        "seconds": f"{seconds[ours]:.3g}",
        "fastest peer": peer,
        "its seconds": f"{seconds[peer]:.3g}",
        "ratio": f"{seconds[peer] / seconds[ours]:.1f}",
        "goal": f"{goal:g}",
        "score / peer's": f"{format_number(scores[ours])} / {format_number(scores[peer])}",
        "bare NumPy": "".join(f"{seconds[label]:.3g}" for label in job.floors),
    }
