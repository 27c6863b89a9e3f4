"""Faults that users meet in other libraries, each through the public API."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_caretlike import (
    RecursiveFeatureSelector,
    TrainClassifier,
    TrainRegressor,
    VarImp,
    train,
)
from sklearn_caretlike.preprocessing import DummyCoder
from sklearn_caretlike.tuning import _evaluation

N = 90
rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "noise": rng.normal(size=N),
        "best": rng.normal(size=N),
        "text": list("uvw") * 30,
        "weak": rng.normal(size=N),
    }
)
y = 4 * X["best"] + 6 * (X["text"] == "w") + X["weak"] + rng.normal(0, 0.3, N)
NUMBERS = X.drop(columns="text")
SEEDED = {"cv": 3, "random_state": 0}


@pytest.mark.parametrize(("method", "factor"), [("glmnet", 1e6), ("glmnet", 1e-6), ("ridge", 1e6)])
def test_the_best_predictor_in_other_units_keeps_every_importance(method, factor):
    changed = X.assign(best=X["best"] * factor)
    before, after = (
        VarImp.from_estimator(TrainRegressor(method, **SEEDED).fit(table, y)).importances_
        for table in (X, changed)
    )
    assert after.index.tolist() == ["best", "text", "weak", "noise"]
    assert_allclose(after, before, rtol=1e-6)
    selector = RecursiveFeatureSelector(method, sizes=[1], **SEEDED).fit(changed, y)
    assert selector.ranking_.tolist() == [4, 1, 2, 3]


@pytest.mark.parametrize(
    "settings",
    [
        {"estimator": "rf", "method_params": {"ntree": 30}},
        {"estimator": "knn"},
        {"estimator": "knn", "importance": "permutation"},
        {"estimator": make_pipeline(DummyCoder(), StandardScaler(), Ridge())},
    ],
)
def test_elimination_takes_text_columns_whole_with_any_model(settings):
    selector = RecursiveFeatureSelector(sizes=[2], **SEEDED, **settings).fit(X, y)
    assert selector.results_["Variables"].tolist() == [2, 4]
    assert set(selector.frequencies_.index[:2]) == {"best", "text"}


def test_least_squares_keeps_columns_on_scales_far_apart():
    units = np.array([1e-3, 1, 1e7])
    expected = np.linalg.lstsq(np.column_stack([np.ones(N), NUMBERS]), y, None)[0] / np.r_[1, units]
    model = TrainRegressor("lm", cv="none").fit(NUMBERS * units, y)
    assert_allclose(model.coefficients()["estimate"], expected, rtol=1e-8)


def test_selecting_from_2000_columns_of_noise_scores_at_chance():
    noise, labels = np.random.default_rng(1).normal(size=(50, 2000)), np.arange(50) % 2
    chooser = VarImp(max_features=10)
    honest = TrainClassifier("knn", preprocess=chooser, tune_length=1, **SEEDED).fit(noise, labels)
    leaky = TrainClassifier("knn", tune_length=1, **SEEDED).fit(
        chooser.fit_transform(noise, labels), labels
    )
    assert honest.results_["Accuracy"].item() < 0.7 < leaky.results_["Accuracy"].item()


@pytest.mark.parametrize("limit", [0, 10**9])
def test_a_model_of_100_candidates_keeps_the_predictions_of_one(limit, monkeypatch):
    monkeypatch.setattr(_evaluation, "KEPT_PREDICTIONS_BYTES", limit)
    data = pd.DataFrame(np.random.default_rng(2).normal(size=(2000, 3)), columns=["a", "b", "y"])
    grid = {"alpha": [1], "lambda": np.geomspace(1e-3, 1, 100)}
    model = train("y ~ .", data, "glmnet", tune_grid=grid, **SEEDED)
    assert (len(model.results_), len(model.predictions_)) == (100, 2000)
    all_candidates = 2000 * 100 * 8
    assert len(pickle.dumps(model)) < all_candidates / 5


def test_a_fitted_selector_is_explained_by_its_final_model():
    selector = RecursiveFeatureSelector(sizes=[3], selection="oneSE", **SEEDED).fit(X, y)
    final = TrainRegressor("glm", cv="none").fit(X.drop(columns="noise"), y)
    expected = VarImp.from_estimator(final, scale=False).importances_.to_dict() | {"noise": 0}
    for rows in [(), (X, y)]:
        found = VarImp.from_estimator(selector, *rows, scale=False).importances_
        assert found.to_dict() == pytest.approx(expected)
    with pytest.raises(ValueError, match="task="):
        VarImp.from_estimator(selector, X, y, method="permutation")


def test_coefficients_after_a_scaler_need_no_rows():
    table = NUMBERS.assign(best=NUMBERS["best"] * 1e6, constant=5.0)
    model = make_pipeline(StandardScaler(), Ridge()).fit(table, y)
    found = VarImp.from_estimator(model, scale=False)
    assert_allclose(found.feature_importances_, np.abs(model[-1].coef_), atol=1e-12)
    assert found.importances_.index[0] == "best"
    for unknown in (
        make_pipeline(StandardScaler(with_std=False), Ridge()).fit(NUMBERS, y),
        make_pipeline(DummyCoder(), StandardScaler(), Ridge()).fit(X, y),
    ):
        with pytest.raises(ValueError, match="Pass X and y"):
            VarImp.from_estimator(unknown)


def test_coefficients_are_not_paired_with_the_spread_of_other_columns():
    with pytest.raises(ValueError, match="same order"):
        VarImp.from_estimator(Ridge().fit(NUMBERS, y), NUMBERS.iloc[:, ::-1], y)


def test_integer_column_names_label_the_coefficients():
    table = NUMBERS.set_axis([5, 3, 1], axis=1)
    assert VarImp.from_estimator(Ridge().fit(table, y), table, y).importances_.index[0] == 3


def test_a_selector_among_the_steps_passes_on_its_columns():
    selector = RecursiveFeatureSelector("lm", sizes=[3], selection="oneSE", **SEEDED)
    model = make_pipeline(selector, TrainRegressor("ridge", cv="none")).fit(X, y)
    found = VarImp.from_estimator(model)
    assert found.measure_ == "standardised coefficients"
    assert found.importances_.index.tolist() == ["best", "text", "weak", "noise"]


def test_a_title_above_the_header_is_named_as_the_cause():
    data = pd.read_csv(io.StringIO("Report,,\na,b,y\n1,2,3\n"))
    with pytest.raises(ValueError, match=r"names 'y'.*title above the header"):
        train("y ~ .", data)
