"""Run the chosen jobs and print a table for each problem."""

import argparse
import os
import shutil
import warnings

import benchmarks
from benchmarks import linear
from benchmarks.harness import Job, time_in_python, time_in_r
from benchmarks.problems import Problem

JOBS = {**linear.JOBS}


def report(name: str, job: Job, problem: Problem, rscript: str | None, budget: float) -> None:
    timings = {
        label: time_in_python(contender, problem, budget)
        for label, contender in (job.ours | job.peers).items()
    }
    if rscript:
        timings |= time_in_r(rscript, job.r_file, name, problem, budget)
    fastest_peer = min(
        (timing.seconds for label, timing in timings.items() if label not in job.ours),
        default=None,
    )

    print(f"\n{name}: {problem.name}; held-out score: {job.score.__name__}")
    print(f"  {'':32}{'seconds':>9}{'score':>12}{'speed':>9}")
    for label, (seconds, output) in timings.items():
        line = f"  {label:32}{seconds:9.4f}{job.score(problem.test['y'], output):12.6g}"
        if fastest_peer:
            speed = fastest_peer / seconds
            line += f"{speed:8.2f}x"
            if label in job.ours:
                line += f"  goal {job.goal:g}x: {'met' if speed >= job.goal else 'MISSED'}"
        print(line, flush=True)
    if not rscript:
        print("  R peers skipped: Rscript not found (put it on the PATH, or set RSCRIPT)")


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
    options = parser.parse_args()
    if unknown := [name for name in options.jobs if name not in JOBS]:
        parser.error(f"no job named {', '.join(unknown)}; choose from {', '.join(JOBS)}")
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))

    # Printing warnings would be timed too. A peer that stops early shows it in its score.
    warnings.simplefilter("ignore")
    print("Median times on one thread. Speed is the fastest peer's time over the row's time.")
    for name in options.jobs or JOBS:
        for problem in JOBS[name].problems():
            report(name, JOBS[name], problem, rscript, options.budget)


if __name__ == "__main__":
    main()
