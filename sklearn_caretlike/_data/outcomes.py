"""Outcomes, class labels, weights and groups, and the rule that picks the task."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

import numpy as np
import pandas as pd
from sklearn.utils import get_tags
from sklearn.utils.validation import column_or_1d

from .._messages import check_choice, counted, quoted, suggestion, warn
from .columns import check_spelling, column_kind, factorize, to_floats
from .libraries import is_frame, series_values, to_pandas

Task: TypeAlias = Literal["regression", "classification"]
Vector: TypeAlias = np.ndarray | pd.Categorical
"""A checked outcome: an array of numbers or bools, or a Categorical of any other labels."""

MAX_CLASSES = 1000
MAX_CLASS_CODES = 10


def check_vector(values: Any, name: str = "y", n_rows: int | None = None) -> Vector:
    """Check an outcome or a prediction: one value for each row, with none missing."""
    if values is None:
        raise ValueError(f"This requires {name} to be passed, but the target {name} is None.")
    values = _one_dimensional(values, name)
    if n_rows is not None and len(values) != n_rows:
        raise ValueError(
            f"{name} has {counted(len(values), 'value')} for {counted(n_rows, 'row')}: "
            "inconsistent numbers of samples. They are matched by position."
        )
    if not len(values):
        raise ValueError(f"{name} is empty.")
    if n_missing := np.count_nonzero(pd.isna(values)):
        raise ValueError(
            f"{name} is missing (NaN) in {n_missing} of {len(values)} rows. Drop those rows first."
        )
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        values = _numbers_or_labels(pd.Series(values, name=name, copy=False))
    if values.dtype.kind == "f" and (n_infinite := np.count_nonzero(np.isinf(values))):
        raise ValueError(f"{name} is infinite in {n_infinite} of {len(values)} rows.")
    return values


def _one_dimensional(values: Any, name: str) -> Any:
    values = series_values(values)
    if isinstance(values, pd.Series | pd.Index):
        return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return values
    if is_frame(values) and values.shape[1] == 1:
        return _one_dimensional(to_pandas(values).iloc[:, 0], name)
    array = np.asarray(values)
    if array.dtype.kind == "U":  # in a list of text, NumPy would spell NaN as "nan"
        array = np.asarray(values, dtype=object)
    if array.ndim == 2 and array.shape[1] == 1:
        return column_or_1d(array, warn=True)
    if array.ndim != 1:
        got = repr(values) if array.ndim == 0 else f"shape {array.shape}"
        raise ValueError(f"{name} should be a 1d array, with one value for each row; got {got}.")
    return array


def _numbers_or_labels(column: pd.Series) -> Vector:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    kind = column_kind(column)
    if kind == "number":
        numbers = np.array(column.tolist())
        return numbers if numbers.dtype.kind in "biuf" else to_floats(column)
    if kind != "level":
        raise ValueError(
            f"Unknown label type: {column.name} must hold numbers, text or categories; got "
            f"{column.iloc[0]!r}."
        )
    codes, levels = factorize(column)
    if len({isinstance(level, str) for level in levels}) > 1:
        raise ValueError(
            f"{column.name} mixes numbers and text, such as {quoted([levels[0], levels[-1]])}. "
            "Convert it to one or the other."
        )
    check_spelling(column.name, levels)
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object), validate=False)


def as_numbers(y: Vector, name: str = "y") -> np.ndarray:
    """Return the outcome of a regression as floats."""
    if isinstance(y, pd.Categorical):
        raise ValueError(
            f"A regression needs a numeric {name}; got the labels {quoted(y.categories)}. Use a "
            "classifier, or convert them to numbers."
        )
    return y.astype(np.float64, copy=False)


def is_fractional(y: Vector) -> bool:
    """Say whether any value lies between whole numbers."""
    return isinstance(y, np.ndarray) and y.dtype.kind == "f" and bool((y != np.floor(y)).any())


@dataclass(frozen=True)
class Classes:
    """The one list of classes of a fit or a report. Everything inside works on its positions."""

    labels: np.ndarray
    """Sorted, as scikit-learn's ``classes_``."""
    order: np.ndarray
    """Positions in the order that reports show: the category's, or else sorted."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def are_text(self) -> bool:
        """Whether the labels are something other than numbers or bools."""
        return self.labels.dtype.kind not in "biuf"

    def positive(self, pos_label: Any) -> int | None:
        """Return the position of the positive class; of more than two, only a named one."""
        labels = self.labels.tolist()
        if pos_label is None:
            if len(labels) > 2:
                return None
            return int(self.order[0]) if self.are_text else len(labels) - 1
        if pos_label not in labels:
            raise ValueError(
                f"pos_label={pos_label!r} is not among the classes {quoted(labels)}."
                + suggestion(pos_label, labels)
            )
        return labels.index(pos_label)

    def encode(self, values: Any) -> np.ndarray:
        """Return the position of each label."""
        if not self.are_text and isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            codes = np.minimum(np.searchsorted(self.labels, values), len(self) - 1)
            if (self.labels[codes] == values).all():
                return codes
        codes, found = pd.factorize(values)
        position = {label: i for i, label in enumerate(self.labels.tolist())}
        if unknown := [label for label in found.tolist() if label not in position]:
            raise ValueError(f"Got {quoted(unknown)}, but the classes are {quoted(self.labels)}.")
        return np.array([position[label] for label in found.tolist()])[codes]


def find_classes(*vectors: Vector, keep_unused: bool = False) -> Classes:
    """List the classes of one or more checked vectors. The first sets the order of levels."""
    levels: dict[Any, None] = {}
    for vector in vectors:
        if is_fractional(vector):
            raise ValueError(
                "Unknown label type: continuous. Classes must be text, categories, bools or whole "
                "numbers; fractions call for a regression."
            )
        if isinstance(vector, pd.Categorical):
            used = keep_unused | (np.bincount(vector.codes, minlength=len(vector.categories)) > 0)
            levels |= dict.fromkeys(vector.categories[used].tolist())
        else:
            levels |= dict.fromkeys(np.unique(vector).tolist())
    if len(levels) > MAX_CLASSES:
        raise ValueError(
            f"The outcome has {len(levels)} classes, and the limit is {MAX_CLASSES}. Is it an id, "
            "or a number?"
        )
    are_text = {isinstance(level, str) for level in levels}
    if len(are_text) > 1:
        raise ValueError(
            f"The labels mix numbers and text: {quoted(levels)}. Use one or the other."
        )
    shown = np.array(list(levels), dtype=object if True in are_text else None)
    if isinstance(vectors[0], np.ndarray) and len(vectors) == 1:
        shown = shown.astype(vectors[0].dtype)
    # Sorted levels stay sorted, so that the positive class does not depend on which side has it.
    if isinstance(vectors[0], np.ndarray) or vectors[0].categories.is_monotonic_increasing:
        shown.sort()
    by_label = np.argsort(shown)
    return Classes(shown[by_label], np.argsort(by_label))


def check_task(task: Any) -> Task | None:
    """Check a ``task`` parameter, which may be left open."""
    if task is None:
        return None
    return cast(Task, check_choice("task", task, ("regression", "classification")))


def task_of(estimator: Any) -> Task | None:
    """Return the task that an estimator declares, if it declares one."""
    kind = get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
    tasks: dict[Any, Task] = {"regressor": "regression", "classifier": "classification"}
    return tasks.get(kind)


def infer_task(y: Vector, task: Any = None, *hints: Task | None, y_pred: Any = None) -> Task:
    """Decide the task: by ``task``, else by the first hint that is set, else by the data."""
    if decided := next(filter(None, [check_task(task), *hints]), None):
        return decided
    if isinstance(y, pd.Categorical):
        return "classification"
    if is_fractional(y) or is_fractional(y_pred):
        return "regression"
    values = np.unique(y)
    if y.dtype.kind == "b" or len(values) == 2:
        return "classification"
    are_codes = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    if not are_codes or len(values) > MAX_CLASS_CODES:
        return "regression"
    if len(values) > 2:
        warn(
            f"The outcome holds the whole numbers {values[0]:g} to {values[-1]:g}, which are taken "
            "as classes. Pass task='classification' or task='regression' to say what they are."
        )
    return "classification"


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    """Return case weights as floats, or None if there are none."""
    if sample_weight is None:
        return None
    if isinstance(sample_weight, int | float):
        sample_weight = np.full(n_rows, sample_weight)
    weights = check_vector(sample_weight, "sample_weight", n_rows)
    if isinstance(weights, pd.Categorical):
        raise ValueError(f"sample_weight must hold numbers; got {quoted(weights.categories)}.")
    if n_negative := int(np.count_nonzero(weights < 0)):
        raise ValueError(f"sample_weight is negative in {counted(n_negative, 'row')}.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row. Some weight must be above zero.")
    return weights.astype(np.float64)


def check_groups(groups: Any, n_rows: int) -> np.ndarray | None:
    """Return groups as codes 0, 1, ... in order of first appearance, or None if there are none."""
    if groups is None:
        return None
    codes = pd.factorize(_one_dimensional(groups, "groups"))[0]
    check_vector(np.where(codes < 0, np.nan, codes), "groups", n_rows)
    return codes
