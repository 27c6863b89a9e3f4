"""A job that cannot fit is refused at once, and the lean paths for large jobs change no result."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor
from sklearn_caretlike.models import GLMRegressor, _neighbours
from sklearn_caretlike.models._basis import orthonormal_basis
from sklearn_caretlike.models._glm_resamples import ResampledGLM
from sklearn_caretlike.tuning._engine import Engine

HUGE = 10**9


def fit(method, rows=60, columns=3, classes=2, **settings):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    y = np.arange(rows) % classes if classes else rng.normal(size=rows)
    trainer = TrainClassifier if classes else TrainRegressor
    defaults = {"cv": TrainControl("boot", 2), "tune_length": 1, "random_state": 0}
    return trainer(method, **defaults | settings).fit(X, y)


@pytest.mark.parametrize(
    ("method", "parameter", "limit"),
    [
        *((name, "ntree", "100,000") for name in ("rf", "randomForest", "extraTrees", "treebag")),
        ("ranger", "num.trees", "100,000"),
        ("extraTrees", "numRandomCuts", "100,000"),
        ("gbm", "n.trees", "100,000"),
        ("xgbTree", "nrounds", "100,000"),
        ("adaboost", "nIter", "100,000"),
        ("randomGLM", "nBags", "100,000"),
        ("randomGLM", "maxInteractionOrder", "20"),
        ("avNNet", "repeats", "100,000"),
        ("nnet", "size", "2,000"),
    ],
)
def test_a_huge_count_is_refused(method, parameter, limit):
    if method == "xgbTree":
        pytest.importorskip("xgboost")
    with pytest.raises(ValueError, match=f"is {HUGE:,}, and the limit is {limit}\\."):
        fit(method, method_params={parameter: HUGE})


@pytest.mark.parametrize(
    ("method", "job", "message"),
    [
        ("svmRadial", {"rows": 100_000}, "two largest classes is 100,000, and the limit is 75,000"),
        ("svmLinear", {"rows": 100_000, "classes": 0}, "rows is 100,000, and the limit is 75,000"),
        ("gaussprRadial", {"rows": 11_000}, "rows is 11,000, and the limit is 10,000"),
        ("lmStepAIC", {"columns": 20_000, "classes": 0}, "is 20,000, and the limit is 3,000"),
        ("glmStepAIC", {"columns": 20_000}, "is 20,000, and the limit is 1,000"),
        ("qda", {"columns": 20_000}, "needs more rows than columns"),
        ("nnet", {"columns": 20_000, "method_params": {"size": 200}}, "limit is 2,000,000"),
        ("multinom", {"rows": 400, "columns": 200, "classes": 100}, "coefficients is 19,899"),
        (
            "nb",
            {"rows": 100, "columns": 20_000, "classes": 50, "method_params": {"usekernel": True}},
            "limit is 500,000",
        ),
    ],
)
def test_a_table_too_large_for_the_method_is_refused(method, job, message):
    with pytest.raises(ValueError, match=message):
        fit(method, **job)


@pytest.mark.parametrize(
    "method",
    ["glm", "glmnet", "glmStepAIC", "multinom", "randomGLM", "svmPoly", "gaussprRadial", "rf"],
)
def test_a_thousand_classes_are_refused_where_they_cannot_fit(method):
    with pytest.raises(ValueError, match=r"(classes|slopes) is [\d,]+, and the limit is"):
        fit(method, rows=5_000, classes=1_000)


@pytest.mark.parametrize(("method", "rows"), [("svmRadial", 76_000), ("gaussprRadial", 10_100)])
def test_rows_that_only_the_final_fit_has_too_many_of_are_refused_first(method, rows, monkeypatch):
    monkeypatch.delattr(Engine, "run")
    with pytest.raises(ValueError, match=f"is {rows:,}, and the limit is"):
        fit(method, rows=rows, cv=10)


def test_a_table_too_large_both_ways_is_refused_before_it_is_copied():
    with pytest.raises(ValueError, match="is 20,000, and the limit is 10,000"):
        orthonormal_basis(np.broadcast_to(1.0, (10**6, 20_000)), None, intercept=True)


@pytest.mark.parametrize("method", ["svmRadial", "rpart2", "multinom", "nnet"])
def test_a_huge_tune_length_is_refused(method):
    with pytest.raises(ValueError, match="the limit is 100,000"):
        fit(method, tune_length=10**6)


@pytest.mark.parametrize("method", ["knn", "pls", "rf", "rpart"])
def test_a_huge_tune_length_stops_at_what_the_data_allows(method):
    assert len(fit(method, tune_length=10**6).results_) < 60


def test_a_long_grid_of_costs_stays_solvable():
    costs = fit("svmRadial", rows=20, tune_length=40).results_["C"]
    assert (len(costs), costs.min(), costs.max()) == (40, 0.25, 2**17)


def test_too_many_resamples_are_refused():
    with pytest.raises(ValueError, match="number is 1,000,000,000, and the limit is 100,000"):
        TrainControl("boot", HUGE)
    with pytest.raises(ValueError, match="resamples is 500,000, and the limit is 100,000"):
        TrainControl("repeatedcv", 10, repeats=50_000).split(np.zeros(20))
    with pytest.raises(ValueError, match="the limit is 500,000,000"):
        TrainControl("boot", 1_000).split(np.zeros(10**6))


@pytest.mark.parametrize("intercept", [True, False])
def test_leave_one_out_comes_from_the_hat_matrix(intercept, monkeypatch):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(40, 4)), rng.normal(size=40), rng.uniform(0.2, 3, 40)
    monkeypatch.delattr(ResampledGLM, "_fit_together")
    model = TrainRegressor("lm", cv="LOOCV", method_params={"intercept": intercept})
    model.fit(X, y, sample_weight=weights)
    peer = LinearRegression(fit_intercept=intercept)
    expected = [peer.fit(X[o], y[o], weights[o]).predict(X[~o])[0] for o in ~np.eye(40, dtype=bool)]
    assert_allclose(model.predictions_["pred"], expected)


def test_leave_one_out_refits_for_a_row_that_alone_has_a_level():
    rng = np.random.default_rng(0)
    X, y = np.column_stack([rng.normal(size=20), np.arange(20) == 0]), rng.normal(size=20)
    predicted = TrainRegressor("lm", cv="LOOCV").fit(X, y).predictions_["pred"]
    assert_allclose(predicted[0], GLMRegressor().fit(X[1:], y[1:]).predict(X[:1])[0])


@pytest.mark.parametrize("most_shared", [0, _neighbours.MOST_SHARED])
def test_many_values_of_k_give_the_same_scores_on_either_path(most_shared, monkeypatch):
    monkeypatch.setattr(_neighbours, "MOST_SHARED", most_shared)
    rng = np.random.default_rng(0)
    X, y, ks = rng.normal(size=(150, 3)), rng.normal(size=150), range(1, 61)
    split = np.arange(100), np.arange(100, 150)
    results = TrainRegressor("knn", cv=[split], tune_grid={"k": ks}).fit(X, y).results_
    errors = [KNeighborsRegressor(k).fit(X[:100], y[:100]).predict(X[100:]) - y[100:] for k in ks]
    assert_allclose(results.sort_values("k")["RMSE"], np.sqrt(np.square(errors).mean(axis=1)))


@pytest.mark.parametrize("aliased", [False, True])
def test_a_tall_table_in_batches_gives_the_least_squares_fit(aliased):
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(30_001, 3)), rng.normal(size=30_001), rng.random(30_001)
    table = np.column_stack([X, X[:, 0]]) if aliased else X
    train, test = np.arange(20_000), np.arange(20_000, 30_001)
    model = TrainRegressor("lm", cv=[(train, test)]).fit(table, y, sample_weight=weights)
    peer = LinearRegression().fit(X[train], y[train], weights[train])
    assert_allclose(model.predictions_["pred"], peer.predict(X[test]), atol=1e-12)
    assert_allclose(model.predict(table), peer.fit(X, y, weights).predict(X), atol=1e-12)
