"""Run the chosen jobs and print a table for each problem."""

import argparse
import os
import shutil
import warnings
from pathlib import Path

import pandas as pd

import benchmarks
from benchmarks import (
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
from benchmarks.harness import Job, time_in_python, time_in_r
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
    preprocess,
    stepwise,
    classic_models,
]
JOBS = {name: job for family in FAMILIES for name, job in family.JOBS.items()}


def report(
    name: str, job: Job, problem: Problem, rscript: str | None, budget: float
) -> dict[str, str]:
    """Print every contender's time, and return our slowest interface beside the fastest peer."""
    timings = {
        label: time_in_python(contender, problem, budget, warm_up=label in job.ours)
        for label, contender in (job.ours | job.peers | job.floors).items()
    }
    if rscript and job.r_file:
        timings |= time_in_r(rscript, job.r_file, name, problem, budget)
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


def save(rows: list[dict[str, str]], path: Path) -> None:
    """Replace these jobs' rows in a CSV file, and keep the others."""
    table = pd.DataFrame(rows)
    if path.exists():
        table = pd.concat([pd.read_csv(path, dtype=str).query("job not in @table.job"), table])
    place = {name: number for number, name in enumerate(JOBS)}
    table.sort_values("job", key=lambda job: job.map(place), kind="stable").to_csv(
        path, index=False
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m benchmarks",
        description=benchmarks.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"{', '.join(JOBS)} (default: all)")
    parser.add_argument(
        "--budget", type=float, default=2.0, help="seconds of repeats per contender (default: 2)"
    )
    parser.add_argument("--save", type=Path, help="a CSV file to update with the results")
    options = parser.parse_args()
    if unknown := [name for name in options.jobs if name not in JOBS]:
        parser.error(f"no job named {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))

    # Printing warnings would be timed too. A peer that stops early shows it in its score.
    warnings.simplefilter("ignore")
    print("Median CPU times on one thread. Speed is the fastest peer's time over the row's time.")
    for name in options.jobs or JOBS:
        job = JOBS[name]
        rows = [report(name, job, problem, rscript, options.budget) for problem in job.problems()]
        if options.save:
            save(rows, options.save)


if __name__ == "__main__":
    main()
