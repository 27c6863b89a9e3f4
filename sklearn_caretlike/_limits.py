"""Refuse a job that could not fit or would never end. The guide lists every limit."""

from typing import Any

from ._messages import check_count

MAX_REPEATS = 100_000
MAX_MATRIX_SIDE = 10_000
MAX_JOINT_CLASSES = 200


def check_limit(what: str, count: int, limit: int, fix: str) -> None:
    """Refuse a count above its limit, and say what to do instead."""
    if count > limit:
        raise ValueError(f"{what} is {count:,}, and the limit is {limit:,}. {fix}")


def check_repeats(parameter: str, value: Any, minimum: int = 1) -> int:
    """Return a checked number of trees, rounds, bags or resamples."""
    count = check_count(parameter, value, minimum)
    check_limit(parameter, count, MAX_REPEATS, "Ask for fewer.")
    return count


def check_decomposable(shape: tuple[int, ...]) -> None:
    """Refuse a table whose decomposition is too slow: it takes the cube of the shorter side."""
    what = "For this method, the smaller of the numbers of rows and columns"
    check_limit(what, min(shape), MAX_MATRIX_SIDE, "Use 'glmnet' or 'pls'.")


def check_joint_classes(n_classes: int) -> None:
    """Refuse too many classes for a model that solves a logistic equation for each."""
    what = "For a logistic model, the number of classes"
    check_limit(what, n_classes, MAX_JOINT_CLASSES, "Merge rare classes, or use 'lda' or 'knn'.")
