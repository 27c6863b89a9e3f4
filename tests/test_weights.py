"""Case weights that are not counts mean the same in any unit."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sklearn_caretlike import TrainClassifier

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 3))
Y = X[:, 0] + rng.normal(size=90) > 0
WEIGHTS = rng.uniform(0.5, 2, 90)


@pytest.mark.parametrize("unit", [2**-7, 2**11], ids=["shares", "thousands"])
@pytest.mark.parametrize(
    "method", ["knn", "svmLinear", "svmRadial", "gaussprRadial", "multinom", "nnet", "xgbTree"]
)
def test_the_unit_of_the_weights_changes_nothing(method, unit):
    if method == "xgbTree":
        pytest.importorskip("xgboost")
    plain, scaled = (
        TrainClassifier(method, cv=3, tune_length=1, random_state=0).fit(X, Y, weights)
        for weights in (WEIGHTS, WEIGHTS * unit)
    )
    assert_allclose(scaled.resamples_["Accuracy"], plain.resamples_["Accuracy"])
    assert_allclose(scaled.predict_proba(X), plain.predict_proba(X))
