"""Support vector machines, Gaussian processes and nearest neighbours."""

import numpy as np
import pytest
from fixtures import build_table, each_case, read_recording, splits_of
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit
from scipy.stats import zscore
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.svm import SVC

from sklearn_caretlike import TrainClassifier, TrainRegressor
from sklearn_caretlike._data.sample import Split, check_sample
from sklearn_caretlike.methods._catalogue import get_method
from sklearn_caretlike.models import (
    GaussianProcessClassifier,
    GaussianProcessRegressor,
    KNNRegressor,
    SVMClassifier,
    SVMRegressor,
)
from sklearn_caretlike.models._kernels import svm

RECORDED = read_recording("kernels")
SEEDS = st.integers(0, 10**6)
quick = settings(max_examples=15, deadline=None, derandomize=True)


def fit_as_recorded(case):
    table = build_table(case["table"])
    X, y, [(train, test)] = table[case["x"]], table[case["y"]], splits_of(case)
    Train = TrainRegressor if case["y"] == "price" else TrainClassifier
    model = Train(case["method"], cv="none", method_params=case["params"])
    return model.fit(X.iloc[train], y.iloc[train]), X.iloc[test]


def classes(n_classes, n_rows=300):
    X, y = make_classification(
        n_rows, 8, n_informative=5, n_classes=n_classes, flip_y=0.1, random_state=0
    )
    return zscore(X, ddof=1), y


@each_case(RECORDED["kernels"])
def test_predictions_are_kernlabs(case):
    """Both SVM solvers stop at a gap of 0.001, so allow 1% of the predictions' spread."""
    model, X = fit_as_recorded(case)
    expected = case["predicted"]
    if case["y"] == "price":
        share = 0.01 if case["method"].startswith("svm") else 1e-9
        assert_allclose(model.predict(X), expected, rtol=0, atol=share * np.std(expected))
    else:
        assert list(model.predict(X)) == expected


@each_case(RECORDED["neighbours"])
def test_neighbours_and_their_ties_are_carets(case):
    model, X = fit_as_recorded(case)
    predict = model.predict if case["y"] == "price" else model.predict_proba
    assert_allclose(predict(X), case["predicted"], rtol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_likeliest_class_is_libsvms_own(n_classes):
    X, y = classes(n_classes)
    new = np.random.default_rng(0).normal(size=(500, 8))
    proba = SVMClassifier(sigma=0.1).fit(X, y).predict_proba(new)
    # Two solvers agree only within their tolerance, which can tip a row on a boundary.
    assert np.mean(proba.argmax(axis=1) == SVC(gamma=0.1).fit(X, y).predict(new)) > 0.995
    assert_allclose(proba.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("kernel", "cost"), [("radial", 0.05), ("radial", 1), ("radial", 100), ("linear", 1)]
)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_are_about_as_good_as_cross_validated_ones(n_classes, kernel, cost):
    X, y = classes(n_classes, 1500)
    peer = CalibratedClassifierCV(
        SVC(kernel=kernel.replace("radial", "rbf"), C=cost, gamma=0.1), ensemble=False
    )
    ours, theirs = (
        log_loss(y[500:], model.fit(X[:500], y[:500]).predict_proba(X[500:]))
        for model in (SVMClassifier(kernel, C=cost, sigma=0.1), peer)
    )
    assert ours < 1.1 * theirs


@pytest.mark.parametrize("kernel", ["linear", "radial", "poly"])
def test_the_lean_path_gives_the_same_model(kernel, monkeypatch):
    X, y = classes(3, 90)
    model = SVMClassifier(kernel, scale=0.1)
    expected = model.fit(X, y).predict_proba(X)
    monkeypatch.setattr(svm, "MOST_ROWS_IN_MATRIX", 10)
    assert_allclose(model.fit(X, y).predict_proba(X), expected, atol=5e-3)


def test_default_sigma_comes_from_the_quantiles_of_distances():
    X, y = classes(2)
    expected = np.mean(1 / np.quantile(pdist(X, "sqeuclidean"), [0.1, 0.9]))
    tuned = TrainClassifier("svmRadial", cv="none", random_state=0).fit(X * 100, y)
    assert tuned.best_params_["sigma"] == pytest.approx(expected, rel=0.1)
    assert SVMClassifier().fit(X, y).kernel_["gamma"] == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("weight", [1, 1000])
def test_the_process_classifier_is_at_the_posterior_mode(weight):
    X, y = classes(2, 80)
    counts = np.append(1, np.full(79, weight))
    model = GaussianProcessClassifier(0.2).fit(X, y, counts)
    proba = model.predict_proba(X)[:, 1]
    Z = X / np.sqrt(np.cov(X.T, fweights=counts).diagonal())
    kernel = np.exp(-0.2 * cdist(Z, Z, "sqeuclidean"))
    assert_allclose(expit(kernel @ (counts * (y - proba))), proba, atol=1e-6)


@quick
@given(SEEDS, st.sampled_from([SVMRegressor, GaussianProcessRegressor, KNNRegressor]))
def test_row_order_and_constant_columns_change_nothing(seed, Model):
    rng = np.random.default_rng(seed)
    X, y, order = rng.integers(4, size=(40, 3)) / 10, rng.normal(size=40), rng.permutation(40)
    wider = np.column_stack([X, np.full(40, 0.1)])
    expected = Model().fit(X, y).predict(X)
    assert_allclose(Model().fit(wider[order], y[order]).predict(wider), expected, atol=1e-9)


@quick
@given(SEEDS, st.integers(1, 30), st.sampled_from([1, 3, 20]), st.sampled_from([0, 1e9]))
def test_neighbours_match_a_full_table_of_distances(seed, k, n_columns, far):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(2, size=(80, n_columns)).astype(float), rng.normal(size=80)
    X[:40, 0] += far
    distances = cdist(X, X, "sqeuclidean")
    near = distances <= np.sort(distances)[:, [k - 1]]
    assert_allclose(KNNRegressor(k).fit(X, y).predict(X), near @ y / near.sum(axis=1), atol=1e-12)


@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize("name", ["svmLinear", "svmRadial", "svmPoly", "gaussprRadial", "knn"])
@settings(quick, max_examples=5)
@given(SEEDS, st.booleans())
def test_shortcuts_equal_fitting_alone(name, task, seed, weighted):
    rng, method = np.random.default_rng(seed), get_method(name)
    X, y = rng.integers(3, size=(70, 3)).astype(float), np.append(0, rng.integers(1, 4, 69))
    weights = rng.choice([0, 0.5, 1, 2.5], 70) if weighted else None
    sample = check_sample(X, y, task, weights)
    grid = {"knn": [{"k": 1}, {"k": 9}], "gaussprRadial": [{}]}.get(name, [{"C": 0.2}, {"C": 2}])
    models = [method.build(task, params) for params in grid]
    draws = rng.integers(1, 70, size=(2, 70))  # never the only row of class 0
    splits = [Split(rows, np.setdiff1d(np.arange(70), rows)) for rows in draws]
    for split, quickly in zip(splits, method.shortcut.predict(sample, splits, models), strict=True):
        train, test = sample.take(split.train), X[split.test]
        for row, model in enumerate(models):
            model.fit(train.X, train.y, train.weights)
            assert_allclose(quickly.values[row], model.predict(test), atol=1e-9)
            if task == "classification":
                assert_allclose(quickly.proba[row, :, 1:], model.predict_proba(test), atol=1e-9)
                assert_array_equal(quickly.proba[row, :, 0], 0)


@pytest.mark.parametrize(
    ("model", "n_rows", "message"),
    [
        (GaussianProcessRegressor(), 10_001, "rows is 10,001, and the limit is 10,000"),
        (KNNRegressor(11), 10, "k=11 is more than the training rows"),
        (KNNRegressor(2.5), 10, "k must be a whole number"),
        (SVMRegressor(C=0), 10, "C must be a number"),
        (SVMRegressor(sigma=-1), 10, "sigma must be a number"),
        (SVMRegressor("poly", degree=90), 10, "overflow. Lower degree"),
    ],
)
def test_bad_settings_name_the_cause(model, n_rows, message):
    with pytest.raises(ValueError, match=message):
        model.fit(np.arange(n_rows)[:, None], np.arange(n_rows))
