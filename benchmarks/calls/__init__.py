"""Every way to call the package, beside the scikit-learn code that it replaces."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from operator import methodcaller
from time import process_time
from timeit import timeit
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.calls.estimators import PREDICTORS, TRANSFORMERS, Pair, search
from benchmarks.calls.functions import FUNCTIONS
from benchmarks.calls.inputs import Input, inputs
from sklearn_caretlike import train

NAMES = [*PREDICTORS, *TRANSFORMERS, *FUNCTIONS]
IMPUTERS = ("PreProcess-median", "PreProcess-knn")
BUDGET = 0.1
"""Seconds of repeats for each pair of calls."""
LONG_RUN = 0.5


class Case(NamedTuple):
    """One call through one interface, done our way and the peer's."""

    interface: str
    call: str
    ours: Callable
    peer: Callable


def refit(estimator: Any, X: Any, y: Any) -> Any:
    return clone(estimator).fit(X, y)


def _uses(interface: str, fits: list[Callable], verb: str, X: Any) -> Iterator[Case]:
    applied = [getattr(fit(), verb) for fit in fits]  # first, so that it loads any kernels
    yield Case(interface, "fit", *fits)
    yield Case(interface, "all rows", *(partial(call, X) for call in applied))
    yield Case(interface, "one row", *(partial(call, X[:1]) for call in applied))


def _nested(pipelines: list[Any], data: Input) -> Iterator[Case]:
    fits = [partial(refit, pipeline, data.X, data.y) for pipeline in pipelines]
    yield from _uses("Pipeline", fits, "predict", data.X)
    if len(data.X) < 1000:  # it adds fixed costs alone, which large fits would hide
        yield Case(
            "GridSearchCV", "fit", *(partial(refit, search(p), *data[1:]) for p in pipelines)
        )


def _predictor_cases(pair: Pair, data: Input, task: str) -> Iterator[Case]:
    if data.is_mixed:
        coder = OneHotEncoder(drop="first", sparse_output=False)
        coding = make_column_transformer(("passthrough", data.numeric), remainder=coder)
        pair = Pair(pair.ours, make_pipeline(coding, pair.peer))
    for library, (X, y) in data.by_library().items():
        yield from _uses(library, [partial(refit, each, X, y) for each in pair], "predict", X)
    settings = {k: v for k, v in pair.ours.get_params(deep=False).items() if k != "formula"}
    formula = "y ~ ." if task == "regression" else "factor(y) ~ ."
    with_formula = partial(train, formula, data.X.assign(y=data.y), **settings)
    fits = [with_formula, partial(refit, pair.peer, data.X, data.y)]
    yield from _uses("formula", fits, "predict", data.X)
    if not data.is_mixed:
        yield from _nested([make_pipeline(StandardScaler(), each) for each in pair], data)


def _transformer_cases(pair: Pair, data: Input) -> Iterator[Case]:
    is_pandas_only = type(pair.peer).__module__.startswith("feature_engine")
    if data.is_mixed and not is_pandas_only:
        around = make_column_transformer((pair.peer, data.numeric), remainder="passthrough")
        pair = Pair(pair.ours, around)
    for library, (X, y) in data.by_library().items():
        peer = clone(pair.peer)
        if library == "polars" and is_pandas_only:
            peer = make_pipeline(FunctionTransformer(methodcaller("to_pandas")), peer)
        elif library != "numpy" and not is_pandas_only:  # as ours do, it returns the same kind
            peer.set_output(transform=library)
        fits = [partial(refit, each, X, y) for each in (pair.ours, peer)]
        yield from _uses(library, fits, "transform", X)
    if not data.is_mixed:
        yield from _nested([make_pipeline(each, Ridge()) for each in pair], data)


def cases(name: str) -> Iterator[tuple[Input, Case]]:
    if name in FUNCTIONS:
        task, build = FUNCTIONS[name]
        for data in (data for data in inputs(task) if not data.is_mixed):
            for library, given in data.by_library().items():
                yield data, Case(library, "call", *build(*given))
        return
    for task, pair in (PREDICTORS | TRANSFORMERS)[name].items():
        for data in inputs(task):
            if name in IMPUTERS:
                gaps = np.random.default_rng(0).random(len(data.X)) < 0.1
                X = data.X.assign(**{data.numeric[0]: data.X[data.numeric[0]].mask(gaps)})
                data = data._replace(X=X)
            if name in PREDICTORS:
                yield from ((data, case) for case in _predictor_cases(pair, data, task))
            else:
                yield from ((data, case) for case in _transformer_cases(pair, data))


def least_seconds(*calls: Callable) -> np.ndarray:
    """Run the calls in turns, and return the least CPU time of each."""
    times: list[list[float]] = []
    while (len(times) < 3 and np.sum(times) < LONG_RUN) or np.sum(times) < BUDGET:
        times.append([timeit(call, timer=process_time, number=1) for call in calls])
    return np.min(times, axis=0)


def peak_megabytes(call: Callable) -> float:
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run(name: str) -> list[dict[str, str]]:
    """Print every call's time, and return the range of the ratios."""
    rows, peaks = [], []
    with threadpool_limits(1):
        for data, (interface, call, ours, peer) in cases(name):
            own, other = least_seconds(ours, peer)
            rows.append([name, data.name, interface, call, own * 1e3, other * 1e3, other / own])
            if interface == "pandas" and call in ("fit", "call") and data.X.size > 100_000:
                peaks.append([peak_megabytes(ours), peak_megabytes(peer)])
    columns = ["subject", "data", "interface", "call", "ms", "peer's", "ratio"]
    table = pd.DataFrame(rows, columns=columns)
    print(f"\n{table.round(2).to_string(index=False)}")
    ratios = table.groupby(table["call"].replace("call", "fit"))["ratio"]
    ranges = ratios.agg(lambda r: f"{r.median():.1f} ({r.min():.1f})")
    worst = table.loc[table["ratio"].idxmin()]
    return [
        {
            "subject": name,
            "fit or call": ranges["fit"],
            "all rows": ranges.get("all rows", ""),
            "one row": ranges.get("one row", ""),
            "worst case": f"{worst['interface']}, {worst['data']}",
            "its ms / peer's": "{:.3g} / {:.3g}".format(*worst[["ms", "peer's"]]),
            "peak MB / peer's": "{:.1f} / {:.1f}".format(*np.max(peaks, axis=0)),
        }
    ]
