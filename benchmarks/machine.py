"""What starting costs, and what a second core gives. These are times on the clock."""

import os
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from timeit import timeit
from typing import Any

from joblib.externals.loky import get_reusable_executor
from sklearn.ensemble import RandomForestRegressor

from benchmarks.problems import simulate
from sklearn_caretlike import train

REPEATS = 5
SCIKIT_LEARN = "import sklearn.linear_model, sklearn.model_selection, sklearn.pipeline"
WITH_DATA = (
    "from sklearn_caretlike import datasets, train; data = datasets.load_penguins(dropna=True)"
)


def seconds_in_new_process(setup: str, statement: str, **variables: str) -> float:
    program = f"import timeit; print(timeit.timeit({statement!r}, {setup!r}, number=1))"
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | variables)
    return float(output)


def _import() -> tuple[str, str]:
    once = partial(seconds_in_new_process, SCIKIT_LEARN, "import sklearn_caretlike")
    return f"{statistics.median(once() for _ in range(REPEATS)):.2f} s", "0.2 s"


def _compile(method: str) -> tuple[str, str]:
    fit = f"train('sex ~ .', data, {method!r}, cv=2, tune_length=1).predict(data)"
    with tempfile.TemporaryDirectory() as cache:
        once = partial(seconds_in_new_process, WITH_DATA, fit, NUMBA_CACHE_DIR=cache)
        return f"{once():.1f} s, then {once():.1f} s", "10 s"


def _two_cores(method: Any, shape: tuple[int, int], goal: str, **settings: Any) -> tuple[str, str]:
    fit = partial(
        train, "y ~ .", simulate(*shape, "regression"), method, random_state=0, **settings
    )
    get_reusable_executor().shutdown()  # so that the first call has to start its processes
    fit(cv=2)  # loads any kernels
    runs = [
        [timeit(partial(fit, n_jobs=n_jobs), number=1) for n_jobs in (1, 2)] for _ in range(REPEATS)
    ]
    alone, shared = (statistics.median(times) for times in zip(*runs, strict=True))
    first = f"{alone / runs[0][1]:.2f} in the first call"
    return f"{alone / shared:.2f} times as fast ({first}), from {alone:.3g} s", goal


MEASURES = {
    "import": _import,
    **{f"compile-{m}": partial(_compile, m) for m in ("rf", "gbm", "glmnet", "svmRadial")},
    "two-cores-rf": partial(_two_cores, "rf", (500, 20), "1.7", cv=10),
    "two-cores-svmRadial": partial(_two_cores, "svmRadial", (3_000, 20), "1.7"),
    "two-cores-gbm": partial(_two_cores, "gbm", (5_000, 20), "1.7"),
    "two-cores-estimator": partial(_two_cores, RandomForestRegressor(20), (1_000, 20), "1.7"),
    "two-cores-small-job": partial(_two_cores, "lm", (500, 20), "1"),
}
NAMES = list(MEASURES)


def run(name: str) -> list[dict[str, str]]:
    result, goal = MEASURES[name]()
    return [{"measure": name, "result": result, "goal": goal}]
