"""The checked rows that the resampling engine works on."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from .._messages import quoted
from .outcomes import (
    Classes,
    Task,
    as_numbers,
    check_groups,
    check_vector,
    check_weights,
    find_classes,
)
from .tables import take_rows


class Split(NamedTuple):
    """Row positions. A bootstrap repeats some in ``train``.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_caretlike.methods import Split
    >>> Split(train=np.array([0, 0, 2]), test=np.array([1])).test
    array([1])
    """

    train: np.ndarray
    test: np.ndarray


@dataclass
class Predictions:
    """What some candidates predict for the held-out rows of one split.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_caretlike.methods import Predictions
    >>> Predictions.from_proba(np.array([[[0.2, 0.8], [0.9, 0.1]]])).values
    array([[1, 0]])
    """

    values: np.ndarray
    """(candidates, rows): numbers, or class positions."""
    proba: np.ndarray | None = None
    """(candidates, rows, classes): probabilities or, from a model with none, decision values."""
    errors: dict[int, Exception] = field(default_factory=dict)
    """Why a candidate, given by its row here, has no predictions."""
    scores: np.ndarray | None = None
    """(candidates,): the verdict of a scorer that has to see the fitted model itself."""
    detail: Any = None
    """Anything else that the learner found in this split, such as its ranking of the columns."""

    @classmethod
    def from_proba(cls, proba: np.ndarray) -> Self:
        """Predict the likeliest class."""
        return cls(proba.argmax(axis=2), proba)


@dataclass(frozen=True)
class Sample:
    """Predictors, outcome, weights and groups, aligned by position.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn_caretlike.methods import Sample
    >>> Sample(np.eye(3), np.arange(3.0)).row_weights(np.array([0, 0, 2]))
    array([2., 0., 1.])
    """

    X: Any
    y: np.ndarray
    """Floats, or positions in ``classes``."""
    classes: Classes | None = None
    weights: np.ndarray | None = None
    groups: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    @property
    def task(self) -> Task:
        """Regression or classification."""
        return "regression" if self.classes is None else "classification"

    @property
    def labels(self) -> np.ndarray:
        """The sorted classes; empty for a regression."""
        return np.array([]) if self.classes is None else self.classes.labels

    def decode(self, values: np.ndarray) -> np.ndarray:
        """Return outcomes or predictions as the user wrote them."""
        return values if self.classes is None else self.classes.labels[values]

    def column(self, values: np.ndarray) -> Any:
        """Return outcomes or predictions as a table's column: classes as a category."""
        if self.classes is None:
            return values
        shown = self.classes.order
        return pd.Categorical.from_codes(
            np.argsort(shown)[values], self.labels[shown], validate=False
        )

    def with_X(self, X: Any) -> Self:
        """Return the same rows with other predictors."""
        return replace(self, X=X)

    def take(self, rows: np.ndarray) -> Self:
        """Select rows. Copies of one row share a group, so that an inner split keeps them whole."""
        if self.groups is not None:
            groups = self.groups[rows]
        else:
            groups = rows if np.bincount(rows).max() > 1 else None
        weights = None if self.weights is None else self.weights[rows]
        X = None if self.X is None else take_rows(self.X, rows)
        return replace(self, X=X, y=self.y[rows], weights=weights, groups=groups)

    def row_weights(self, rows: np.ndarray) -> np.ndarray:
        """Express a selection of rows, with its repeats, as one weight for each of all the rows."""
        counts = np.bincount(rows, minlength=len(self))
        return counts.astype(np.float64) if self.weights is None else counts * self.weights


def check_sample(
    X: Any, y: Any, task: Task, sample_weight: Any = None, groups: Any = None
) -> Sample:
    """Check what ``fit`` got beside ``X``, which has passed the gate already."""
    n_rows = X.shape[0]
    outcome = check_vector(y, "y", n_rows)
    weights, groups = check_weights(sample_weight, n_rows), check_groups(groups, n_rows)
    if task == "regression":
        return Sample(X, as_numbers(outcome), None, weights, groups)
    classes = find_classes(outcome)
    codes = classes.encode(outcome)
    if len(present := np.flatnonzero(np.bincount(codes, weights))) < 2:
        raise ValueError(
            f"y has only one class{'' if weights is None else ' with any weight'}, "
            f"{quoted(classes.labels[present])}, and a classifier needs two or more."
        )
    return Sample(X, codes, classes, weights, groups)
