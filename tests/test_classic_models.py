"""Component regressions, discriminants, naive Bayes, multinom and the networks."""

from dataclasses import replace

import numpy as np
import pytest
from fixtures import build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor, VarImp, models, train
from sklearn_caretlike.methods._catalogue import get_method

SEEDS = st.integers(0, 10_000)
# R iterates to these answers, and kernel densities are read from a grid.
TOLERANCES = {"multinom": 1e-4}
RECORDED = read_recording("classic_models")
UNIT_FREE = [
    models.LDAClassifier(),
    models.QDAClassifier(),
    models.NaiveBayesClassifier(),
    models.NaiveBayesClassifier(usekernel=True),
]


def three_classes(seed):
    rng = np.random.default_rng(seed)
    y = np.arange(60) % 3
    return rng, rng.normal(size=(60, 4)) + y[:, None] * [1, 0, -0.5, 0], y


@each_case(RECORDED["cases"])
def test_predictions_match_r(case):
    table, params = build_table(case["table"]), case["params"] or {}
    formula = f"{case['y']} ~ {' + '.join(case['x'])}"
    model = train(formula, table, case["method"], method_params=params, cv="none", random_state=0)
    expected = np.squeeze(case["every_tenth"])
    tolerance = 1e-3 if params.get("usekernel") else TOLERANCES.get(case["method"], 1e-7)
    if expected.ndim == 1:
        assert_allclose(model.predict(table[::10]), expected, rtol=tolerance)
    else:
        assert_allclose(model.predict_proba(table[::10]), expected, rtol=0, atol=tolerance)


@each_case(RECORDED["networks"])
def test_some_start_finds_the_optimum_that_r_found(case):
    # The biases are penalised, so each choice of signs for the units has its own optimum.
    table, expected = build_table(case["table"]), np.squeeze(case["every_tenth"])
    formula, gaps = f"{case['y']} ~ {' + '.join(case['x'])}", []
    for seed in range(12):
        model = train(
            formula, table, "nnet", method_params=case["params"], cv="none", random_state=seed
        )
        if expected.ndim == 1:
            gaps.append(np.abs(model.predict(table[::10]) / expected - 1).max())
        else:
            gaps.append(np.abs(model.predict_proba(table[::10]) - expected).max())
    assert min(gaps) < 1e-3


@pytest.mark.parametrize(
    ("trainer", "name", "metric"),
    [
        (TrainRegressor, "pls", "RMSE"),
        (TrainRegressor, "pcr", "RMSE"),
        (TrainClassifier, "pls", "logLoss"),
    ],
)
def test_one_decomposition_equals_separate_fits(trainer, name, metric):
    rng, X, y = three_classes(0)
    X = np.column_stack([X, X[:, 0] - X[:, 1], np.full(60, 0.1)])
    weights, method = rng.uniform(0.5, 2, 60), get_method(name)
    quick, plain = (
        trainer(m, cv=TrainControl("boot", 4), tune_length=6, metric=metric, random_state=0)
        .fit(X, y, sample_weight=weights)
        .results_[metric]
        for m in (method, replace(method, shortcut=None))
    )
    assert len(quick) == 6
    assert_allclose(quick, plain, rtol=1e-9)


@pytest.mark.parametrize("cls", [models.PLSRegressor, models.PCRRegressor])
@given(seed=SEEDS)
def test_all_components_give_least_squares(cls, seed):
    rng, X, y = three_classes(seed)
    X = np.column_stack([X * [1e4, 1, 1e-2, 1], X[:, 1] + X[:, 3], np.full(60, 0.1)])
    weights = rng.uniform(0.5, 2, 60)
    model = cls(ncomp=10).fit(X, y, weights)
    assert model.ncomp_ == 4
    assert_allclose(
        model.predict(X), models.GLMRegressor().fit(X, y, weights).predict(X), atol=1e-7
    )


@pytest.mark.parametrize("model", UNIT_FREE, ids=repr)
@given(seed=SEEDS)
def test_units_and_constant_columns_change_nothing(model, seed):
    rng, X, y = three_classes(seed)
    X[:, 3] = np.arange(60) % 2
    expected = model.fit(X, y).predict_proba(X)
    other = np.column_stack([(X + 50) * 10 ** rng.uniform(-8, 8, 4), np.full(60, 0.1)])
    assert_allclose(model.fit(other, y).predict_proba(other), expected, atol=1e-7)


@pytest.mark.parametrize("cls", [models.LDAClassifier, models.QDAClassifier])
def test_an_aliased_column_changes_no_discriminant(cls):
    _, X, y = three_classes(0)
    wider = np.column_stack([X, X[:, 0] + X[:, 1]])
    assert_allclose(cls().fit(wider, y).predict_proba(wider), cls().fit(X, y).predict_proba(X))


def test_a_singular_covariance_names_its_cause():
    _, X, y = three_classes(0)
    with pytest.raises(ValueError, match="class 0 is singular: it has 3 samples for 4"):
        models.QDAClassifier("raise").fit(X[:9], y[:9])
    X[y == 1, 2] = X[y == 1, 0]
    with pytest.raises(ValueError, match=r"class 1 .* 'x2' is a combination"):
        models.QDAClassifier("raise").fit(X, y)
    X[y == 1, 2] = 0.1
    with pytest.raises(ValueError, match=r"class 1 .* 'x2' is constant"):
        models.QDAClassifier("raise").fit(X, y)
    X[:, 2] = y
    with pytest.raises(ValueError, match="within every class, 'x2' is constant"):
        models.LDAClassifier().fit(X, y)


@pytest.mark.parametrize("model", [UNIT_FREE[0], *UNIT_FREE[2:]], ids=repr)
def test_a_class_of_one_row_is_learned(model):
    _, X, y = three_classes(0)
    X[0], y[0] = 6, 3
    assert model.fit(X, y).predict(X[:1]) == [3]


@given(seed=SEEDS, decay=st.sampled_from([1e-5, 0.1, 10]))
def test_multinom_reaches_its_optimum(seed, decay):
    rng, X, y = three_classes(seed)
    X, weights = X * [1000, 1, 1, 0.01], rng.uniform(0, 2, 60)
    weights /= weights.mean()
    model = models.MultinomClassifier(decay).fit(X, y, weights)
    residuals = (np.eye(3)[y] - model.predict_proba(X)).T * weights
    assert_allclose((residuals @ X)[1:], 2 * decay * model.coef_[1:], atol=1e-4)
    assert_allclose(residuals.sum(axis=1)[1:], 2 * decay * model.intercept_[1:], atol=1e-6)


@pytest.mark.parametrize(("name", "params"), [("nnet", {}), ("avNNet", {"bag": True})])
def test_networks_learn_a_raw_table(name, params, sacramento):
    formula = "price ~ sqft + beds + latitude + longitude + type"
    settings = {"cv": 3, "tune_length": 1, "random_state": 0}
    model = train(formula, sacramento, name, method_params=params, **settings)
    linear = train(formula, sacramento, "lm", **settings)
    assert model.results_["RMSE"].min() < 1.05 * linear.results_["RMSE"].min()
    assert len(model.final_model_.networks_) == (5 if name == "avNNet" else 1)
    assert "sqft" in VarImp.from_estimator(model).importances_.index[:3]


@pytest.mark.parametrize(
    "model",
    [
        models.PLSClassifier(ncomp=0),
        models.MultinomClassifier(decay=-1),
        models.NetworkClassifier(size=1.5),
        models.NetworkClassifier(bag="no"),
        models.NaiveBayesClassifier(usekernel="no"),
        models.NaiveBayesClassifier(usekernel=True, adjust=0),
    ],
    ids=repr,
)
def test_bad_parameters_are_refused(model):
    with pytest.raises(ValueError, match=r"must be .*; got"):
        model.fit(*three_classes(0)[1:])


@pytest.mark.parametrize("preprocess", [None, ["pca"]])
@pytest.mark.parametrize("name", ["lda", "qda", "nb"])
def test_skipping_the_checks_changes_no_score(name, preprocess, penguins):
    method = get_method(name)
    settings = {"cv": TrainControl("boot", 3), "metric": "logLoss", "random_state": 0}
    quick, plain = (
        train("species ~ . - island", penguins, m, preprocess=preprocess, **settings).results_
        for m in (method, replace(method, shortcut=None))
    )
    assert_allclose(quick["logLoss"], plain["logLoss"], rtol=1e-9)


def test_train_names_the_column_that_makes_qda_fail(penguins):
    with pytest.raises(ValueError, match=r"class 'Chinstrap' .* 'island_Dream'"):
        train("species ~ .", penguins, "qda", cv=3)


def test_lda_refuses_weights(penguins):
    with pytest.raises(ValueError, match="cannot use case weights"):
        train("species ~ .", penguins, "lda", weights="body_mass_g", cv=3)


def test_a_singular_class_can_be_shrunk():
    X = np.random.default_rng(0).normal(size=(23, 4))
    y, Z = np.arange(23) < 3, (X - X.mean(axis=0)) / X.std(axis=0)
    with pytest.warns(UserWarning, match="class True is singular.*shrunk"):
        proba = models.QDAClassifier().fit(X, y).predict_proba(X)
    few = multivariate_normal(Z[y].mean(axis=0), (2 * np.cov(Z[y].T) + np.eye(4)) / 3).pdf(Z) * 3
    many = multivariate_normal(Z[~y].mean(axis=0), np.cov(Z[~y].T)).pdf(Z) * 20
    np.testing.assert_allclose(proba[:, 1], few / (few + many))
