"""Discriminant analysis and naive Bayes."""

from dataclasses import replace
from functools import partial

from ..models._discriminant import (
    LDAClassifier,
    NaiveBayesClassifier,
    QDAClassifier,
    checked_once,
    predict_unchecked,
)
from ._method import Method, Shortcut

_SHORTCUT = Shortcut(predict_unchecked, prepare=checked_once, splits_per_call=32)
_LDA = Method(
    "lda",
    "Linear Discriminant Analysis",
    classifier=LDAClassifier,
    shortcut=_SHORTCUT,
    ignores_scale=True,
    wants_table=True,  # so that a singular covariance is explained by the columns' names
)


def _naive_bayes(name: str, laplace: str) -> Method:
    """Describe the method under the name that one R package gives to the Laplace correction."""
    return Method(
        name,
        "Naive Bayes",
        classifier=NaiveBayesClassifier,
        parameters={laplace: "laplace", "usekernel": "usekernel", "adjust": "adjust"},
        grid=lambda given: {laplace: 0, "usekernel": [False, True][: given.length], "adjust": 1},
        random=lambda given: {
            laplace: given.rng.uniform(0, 2, given.length),
            "usekernel": given.rng.choice([False, True], given.length),
            "adjust": 2 ** given.rng.uniform(-1, 2, given.length),
        },
        simplest_first={"usekernel": 1, "adjust": -1, laplace: -1},
        shortcut=_SHORTCUT,
        ignores_scale=True,
    )


METHODS = [
    _LDA,
    replace(
        _LDA,
        name="qda",
        label="Quadratic Discriminant Analysis",
        classifier=partial(QDAClassifier, singular="raise"),
        parameters={"singular": "singular"},
    ),
    _naive_bayes("naive_bayes", "laplace"),
    _naive_bayes("nb", "fL"),
]
