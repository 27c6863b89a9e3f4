"""gbm against R and scikit-learn, adaboost against its formula, and xgbTree against xgboost."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xgboost
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier

from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor, VarImp, train
from sklearn_caretlike.methods._catalogue import get_method
from sklearn_caretlike.models import (
    GBMClassifier,
    GBMRegressor,
    XGBTreeClassifier,
    XGBTreeRegressor,
)
from sklearn_caretlike.models._boosting.bins import MAX_BINS, MISSING, Bins

R = read_recording("boosting")
ROUNDS = {"gbm": "n.trees", "adaboost": "nIter", "xgbTree": "nrounds"}


def simulate(n_classes=0, n_rows=150, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    y = 2 * X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(size=n_rows)
    return X, np.array(list("abc"))[pd.qcut(y, n_classes, labels=False)] if n_classes else y


@each_case(R["fits"])
def test_gbm_fits_as_r_does(case):
    table = build_table(case["table"])
    X, y = table[case["x"]], table[case["y"]]
    if case["y"] == "sex":
        model = GBMClassifier(**case["params"]).fit(X, y)
        predicted = model.predict_proba(X[::10])[:, 1]
    else:
        model = GBMRegressor(**case["params"]).fit(X, y, case["weights"])
        predicted = model.predict(X[::10])
    assert_allclose(predicted, case["every_tenth"], rtol=1e-9)
    assert_allclose(model.feature_importances_, case["shares"], rtol=1e-9)


@each_case(R["tuning"])
def test_gbm_tunes_as_caret_does(case):
    table = build_table(case["table"])
    model = (TrainClassifier if case["y"] == "sex" else TrainRegressor)(
        "gbm",
        cv=splits_of(case),
        tune_grid=pd.DataFrame(case["grid"]),
        method_params={"bag.fraction": 1},
    ).fit(table[case["x"]], table[case["y"]])
    results = model.results_.sort_values(["n.trees", "interaction.depth"])
    assert_matches(results, case["results"], rtol=1e-9)


def test_three_classes_agree_with_scikit_learn():
    X, y = simulate(3)
    ours = GBMClassifier(20, interaction_depth=2).fit(X, y)
    # scikit-learn shortens each step by (classes - 1) / classes.
    theirs = GradientBoostingClassifier(
        n_estimators=20, learning_rate=0.15, max_leaf_nodes=3, min_samples_leaf=10, random_state=0
    ).fit(X, y)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), rtol=1e-9)


def test_missing_values_go_where_scikit_learn_sends_them():
    X, y = simulate()
    X[y > 2, 3] = X[::5, 0] = np.nan
    ours = GBMRegressor(20, interaction_depth=3).fit(X, y)
    theirs = HistGradientBoostingRegressor(max_iter=20, max_leaf_nodes=4, min_samples_leaf=10)
    assert_allclose(ours.predict(X), theirs.fit(X, y).predict(X), atol=1e-6)  # single precision


@given(st.integers(0, 1000), st.integers(1, 900), st.floats(0, 1))
def test_bins_hold_their_values_in_order(seed, n_rows, share_of_zeros):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n_rows) * (rng.random(n_rows) > share_of_zeros)
    x[rng.random(n_rows) < 0.1] = np.nan
    bins, known = Bins.of(x[:, None], rng.uniform(0.5, 2, n_rows)), ~np.isnan(x)
    codes, lows, highs, count = bins.codes[0], bins.lows[0], bins.highs[0], bins.counts[0]
    assert_array_equal(codes == MISSING, ~known)
    assert ((lows[codes[known]] <= x[known]) & (x[known] <= highs[codes[known]])).all()
    assert (highs[:count][:-1] < lows[:count][1:]).all()
    assert count == len(set(x[known])) or len(set(x[known])) > MAX_BINS >= count


@given(st.integers(0, 1000), st.integers(1, 6))
def test_a_weight_acts_as_repeated_rows(seed, depth):
    X, y = simulate(n_rows=400, seed=seed)
    counts = np.random.default_rng(seed).integers(0, 4, len(y))
    model = GBMRegressor(5, interaction_depth=depth)
    weighted = model.fit(X, y, counts).predict(X)
    assert_allclose(model.fit(X.repeat(counts, 0), y.repeat(counts)).predict(X), weighted)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_depth_counts_splits_and_influence_is_the_error_removed(seed, depth):
    X, y = simulate(n_rows=400, seed=seed)
    model = GBMRegressor(1, interaction_depth=depth, shrinkage=1).fit(X, y)
    sizes = np.unique(fitted := model.predict(X), return_counts=True)[1]
    assert len(sizes) == depth + 1
    assert sizes.min() >= 10
    assert_allclose(model.relative_influence_.sum(), len(y) * (y.var() - (y - fitted).var()))


def test_a_round_learns_from_its_share_of_the_rows():
    X = np.arange(40.0)[:, None]
    model = GBMRegressor(1, interaction_depth=99, shrinkage=1, n_minobsinnode=1, bag_fraction=0.25)
    fits = [model.set_params(random_state=s).fit(X, X[:, 0]).predict(X) for s in (0, 0, 1)]
    assert len(set(fits[0])) == 10
    assert_array_equal(fits[0], fits[1])
    assert (fits[0] != fits[2]).any()


def test_adaboost_is_freund_and_schapires_vote():
    X, y = simulate(2)
    signs, weights, votes = np.where(y == "b", 1, -1), np.ones(len(y)), []
    for _ in range(8):
        guess = DecisionTreeClassifier(max_depth=1).fit(X, signs, weights).predict(X)
        error = np.average(guess != signs, weights=weights)
        votes.append(guess * np.log((1 - error) / error))
        weights[guess != signs] *= (1 - error) / error
    model = TrainClassifier("adaboost", cv="none", method_params={"nIter": 8, "maxdepth": 1})
    shares = np.maximum(votes, 0).sum(axis=0) / np.abs(votes).sum(axis=0)
    assert_allclose(model.fit(X, y).predict_proba(X)[:, 1], shares)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("subsample", [1, 0.7])
def test_xgbtree_is_xgboost(n_classes, subsample):
    X, y = simulate(n_classes)
    X[::7, 0], weights = np.nan, np.linspace(0.4, 1.6, len(y))
    shared = {"max_depth": 2, "gamma": 0.1, "min_child_weight": 3, "reg_lambda": 2}
    shared |= {"reg_alpha": 0.1, "subsample": subsample, "random_state": 1, "n_jobs": 1}
    ours = (XGBTreeClassifier if n_classes else XGBTreeRegressor)(10, eta=0.2, **shared)
    theirs = (xgboost.XGBClassifier if n_classes else xgboost.XGBRegressor)(
        n_estimators=10, learning_rate=0.2, importance_type="total_gain", **shared
    )
    ours.fit(X, y, weights)
    theirs.fit(X, np.unique(y, return_inverse=True)[1] if n_classes else y, sample_weight=weights)
    ask = "predict_proba" if n_classes else "predict"
    assert_allclose(getattr(ours, ask)(X), getattr(theirs, ask)(X), atol=1e-5)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-5)


def test_without_xgboost_the_catalogue_works_and_fitting_says_what_to_install():
    code = """
import sys
import sklearn_caretlike as caret
assert "xgboost" not in sys.modules
sys.modules["xgboost"] = None
assert "xgbTree" in caret.available_methods().index
caret.TrainRegressor("xgbTree", cv=2).fit([[x] for x in range(20)], range(20))
"""
    errors = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    assert errors.splitlines()[-1].endswith("pip install 'sklearn-caretlike[xgboost]'")


@pytest.mark.parametrize(
    ("name", "n_classes", "fixed"),
    [
        *[("gbm", n_classes, {}) for n_classes in (0, 2, 3)],
        *[("xgbTree", n_classes, {"subsample": 0.7}) for n_classes in (0, 2, 3)],
        *[("adaboost", 3, {"maxdepth": depth}) for depth in (2, 30)],  # 30 stops at once
        ("adaboost", 2, {}),
    ],
)
def test_stages_equal_separate_fits(name, n_classes, fixed):
    X, y = simulate(n_classes)
    method = get_method(name)
    staged, alone = (
        (TrainClassifier if n_classes else TrainRegressor)(
            each,
            cv=TrainControl("boot", 2),
            tune_grid={ROUNDS[name]: [7, 1, 4.0]},
            method_params=fixed,
            metric="logLoss" if n_classes else "RMSE",
            random_state=0,
        ).fit(X, y, sample_weight=np.linspace(0, 2, len(y)))
        for each in (method, replace(method, shortcut=None))
    )
    pd.testing.assert_frame_equal(staged.results_, alone.results_, rtol=1e-12)


@pytest.mark.filterwarnings("ignore:Only one row has the class")
@pytest.mark.parametrize("name", ROUNDS)
def test_a_class_may_be_absent_from_a_resample(name):
    X, y = simulate(2)
    y[0], rows = "0", np.arange(len(y))
    model = TrainClassifier(name, cv=[(rows[50:], rows[:50])], tune_grid={ROUNDS[name]: [10, 20]})
    assert model.set_params(random_state=0).fit(X, y).results_["Accuracy"].min() > 0.65


@pytest.mark.parametrize("search", ["grid", "random"])
@pytest.mark.parametrize("name", ROUNDS)
def test_default_candidates_learn_a_mixed_table(name, search, penguins):
    model = train("species ~ .", penguins, name, cv=2, tune_length=1, search=search, random_state=0)
    assert model.results_["Accuracy"].max() > 0.9
    assert set(VarImp.from_estimator(model).importances_.index) == set(penguins) - {"species"}


@pytest.mark.parametrize("name", ROUNDS)
def test_importance_runs_from_the_signal_to_a_constant(name):
    X, y = simulate(2)
    table = pd.DataFrame(X, columns=["signal", "a", "b", "noise"]).assign(constant=1, y=y)
    model = train("y ~ .", table, name, cv="none", random_state=0)
    importances = VarImp.from_estimator(model).importances_
    assert importances[["signal", "constant"]].tolist() == [100, 0]


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("gbm", "n.trees", 0),
        ("gbm", "interaction.depth", 1.5),
        ("gbm", "bag.fraction", 0),
        ("gbm", "shrinkage", -1),
        ("adaboost", "method", "Real adaboost"),
        ("xgbTree", "subsample", 2),
    ],
)
def test_a_bad_value_is_named(name, parameter, value):
    with pytest.raises(ValueError, match=f"{parameter} must be"):
        TrainClassifier(name, cv="none", method_params={parameter: value}).fit(*simulate(2))
