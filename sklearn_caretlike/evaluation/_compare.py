"""``compare``: tune several methods on the same splits."""

from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from typing import Any

from sklearn.exceptions import FitFailedWarning

from .._data.outcomes import check_vector, infer_task, task_of
from .._messages import quoted, warn
from .._public import public
from .._seeds import as_seed
from ..methods._catalogue import get_method
from ..tuning._judge import task_of_metric
from ..tuning._train import Problem, read_formula
from ._resamples import Resamples

_SHARED = ("cv", "random_state", "metric", "pos_label", "weights", "groups")
"""Scores are comparable only if these are the same for all the methods."""

Entries = dict[str, tuple[Any, Mapping[str, Any]]]


@public()
def compare(
    formula: Any,
    data: Any,
    methods: Any,
    *,
    weights: Any = None,
    groups: Any = None,
    task: str | None = None,
    **params: Any,
) -> Resamples:
    """Tune several methods on the same splits, and rank them.

    Call it as ``compare(formula, data, methods)`` or as ``compare(X, y, methods)``. A method that
    fails is reported in a warning, in the print-out and in ``failures_``, and the others go on.

    Parameters
    ----------
    formula : str, dataframe or array-like
        A formula, as for :func:`train`; or the predictors, ``X``.
    data : dataframe or array-like
        The table for the formula; or the outcome, ``y``.
    methods : list or dict
        Names from :func:`available_methods`, or scikit-learn estimators. A dict gives them labels.
        A pair such as ``("knn", {"tune_length": 8})`` gives one method its own keywords.
    weights, groups : column name or array-like of shape (n_samples,), optional
        As for :func:`train`. Column names need a formula.
    task : {"regression", "classification"}, optional
        What ``y`` is, where the estimators, the metric or the values should not decide. A formula
        says so itself, with ``factor(y)``.
    **params : dict
        Keywords of :func:`train` for all the methods, such as ``cv``, ``metric``, ``preprocess``
        and ``random_state``. The splits are shared with or without a ``random_state``.

    Returns
    -------
    Resamples
        The leaderboard, the fitted models and their resampled scores.

    Examples
    --------
    >>> from sklearn_caretlike import compare
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> methods = {"line": "lm", "nearest": ("knn", {"tune_grid": {"k": [1]}})}
    >>> compare("price ~ sqft", load_sacramento(), methods, cv=5, random_state=1).best_name_
    'line'
    """
    entries = _read_methods(methods)
    cv = params.pop("cv", "boot")
    if isinstance(cv, Iterator):
        cv = list(cv)
    if isinstance(method := getattr(cv, "method", cv), str) and method == "none":
        raise ValueError("cv='none' gives no scores to compare. Use cv='cv'.")
    params["random_state"] = as_seed(params.get("random_state"))
    if not isinstance(formula, str):
        y = check_vector(data, "y")
        decided = infer_task(y, task, *_task_hints(entries, params.get("metric")))
        problem = Problem(formula, y, decided, None, weights, groups)
    elif task is None:
        problem = read_formula(formula, data, weights, groups)
    else:
        raise ValueError("task is for compare(X, y, ...). In a formula, factor(y) means classes.")

    models, errors = {}, {}
    for label, (method, own) in entries.items():
        try:
            # A splitter may hold a random generator, which each use would move on.
            splitter = deepcopy(cv) if hasattr(cv, "split") else cv
            models[label] = problem.fit(method, {**params, **own, "cv": splitter})
        except Exception as error:
            errors[label] = error
    failures = {label: f"{type(error).__name__}: {error}" for label, error in errors.items()}
    lines = [f"{label!r} failed. {failure}" for label, failure in failures.items()]
    if not models:
        first = next(iter(errors.values()))
        first.add_note("\n".join(["Every method failed.", *lines]))
        raise first
    if failures:
        warn("\n".join(lines), FitFailedWarning)
    result = Resamples(models)
    result.failures_ = failures
    return result


def _read_methods(methods: Any) -> Entries:
    """Label each method, and refuse a misspelt one before any time is spent on the others."""
    is_collection = isinstance(methods, Iterable) and not isinstance(methods, str)
    if not is_collection or hasattr(methods, "fit"):
        raise ValueError(f"methods must be a list or a dict, as in ['glm', 'rf']; got {methods!r}.")
    labelled = methods.items() if isinstance(methods, Mapping) else ((None, m) for m in methods)
    entries: Entries = {}
    for label, entry in labelled:
        has_own = isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Mapping)
        method, own = entry if has_own else (entry, {})
        name = get_method(method).name
        if label is None:
            label = method if isinstance(method, str) else name
        if str(label) in entries:
            raise ValueError(f"{label!r} is among the methods twice. Label them in a dict.")
        if shared := [key for key in own if key in _SHARED]:
            raise ValueError(
                f"{label!r} cannot have its own {quoted(shared)}, or the scores would not be "
                "comparable. Pass that to compare() itself."
            )
        entries[str(label)] = (method, own)
    if not entries:
        raise ValueError("methods is empty. Name some, as in ['glm', 'rf'].")
    return entries


def _task_hints(entries: Entries, metric: Any) -> list[Any]:
    """Return the task of the estimators, if they agree on one, and then that of the metric."""
    tasks = {task_of(method) for method, _ in entries.values()} - {None}
    return [tasks.pop() if len(tasks) == 1 else None, task_of_metric(metric)]
