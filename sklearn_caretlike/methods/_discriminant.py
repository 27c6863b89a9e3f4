"""Discriminant analysis and naive Bayes."""

from ..models._discriminant import LDAClassifier, NaiveBayesClassifier, QDAClassifier
from ._method import Method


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
        ignores_scale=True,
    )


METHODS = [
    Method("lda", "Linear Discriminant Analysis", classifier=LDAClassifier, ignores_scale=True),
    Method("qda", "Quadratic Discriminant Analysis", classifier=QDAClassifier, ignores_scale=True),
    _naive_bayes("naive_bayes", "laplace"),
    _naive_bayes("nb", "fL"),
]
