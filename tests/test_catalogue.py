"""Every method, found by discovery, is held to one contract on each task that it claims."""

import pickle
import pickletools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.utils.validation import has_fit_parameter

from sklearn_caretlike import (
    Method,
    TrainClassifier,
    TrainControl,
    TrainRegressor,
    VarImp,
    available_methods,
)
from sklearn_caretlike.methods._catalogue import _CATALOGUE, get_method
from sklearn_caretlike.methods._missing import NEAREST

LISTED = available_methods()
OUTCOMES = {"regression": ["numbers"], "classification": ["two", "three"]}
SMALL = {"ntree": 10, "num.trees": 10, "nBags": 3, "repeats": 2}
ROUNDS = {"nIter", "n.trees", "nrounds"}
BOOTSTRAPS = TrainControl("boot", 2, random_state=0)
FOLDS = TrainControl("cv", 2, random_state=0)

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "signal": rng.normal(size=150),
        "large": rng.normal(500, 100, size=150),
        "noise": rng.uniform(size=150),
        "colour": rng.choice(["red", "green", "blue"], size=150),
    }
)
WEIGHTS = rng.uniform(0.5, 2, size=150)
NUMBERS = 2 * TABLE["signal"] + TABLE["large"] / 200 + rng.normal(size=150)
Y = {
    "numbers": NUMBERS,
    "two": pd.qcut(NUMBERS, 2, ["low", "high"]).astype(str),
    "three": pd.qcut(NUMBERS, 3, ["low", "middle", "high"]).astype(str),
}


def each_method(condition=lambda method: True):
    cases = [
        pytest.param(method, outcome, id=f"{name}-{outcome}")
        for name, method in _CATALOGUE.items()
        for task in method.tasks
        for outcome in OUTCOMES[task]
        if condition(method)
    ]
    return pytest.mark.parametrize(("method", "outcome"), cases)


def tune(method, outcome, X=TABLE, weights=None, **options):
    small = {name: size for name, size in SMALL.items() if name in get_method(method).parameters}
    options = {"cv": FOLDS, "tune_length": 2, "method_params": small, "random_state": 0} | options
    trainer = TrainRegressor if outcome == "numbers" else TrainClassifier
    return trainer(method, **options).fit(X, Y[outcome], weights)


def finest_prediction(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@each_method()
def test_the_whole_workflow(method, outcome):
    model = tune(method.name, outcome)
    saved = pickle.dumps(model)
    assert np.isfinite(model.results_[model.metric_]).all()
    assert bool(model.best_params_) == (method.grid is not None)
    varying = {name for name in model.best_params_ if model.results_[name].nunique() > 1}
    assert varying <= set(LISTED.loc[method.name, "tuned"].split(", "))
    assert method.label in str(model)
    assert method.label in model._repr_html_()

    predicted = model.predict(TABLE)
    if outcome == "numbers":
        assert np.corrcoef(predicted, NUMBERS)[0, 1] > 0.3
    else:
        assert (predicted == Y[outcome]).mean() > 1 / Y[outcome].nunique() + 0.05
        proba = model.predict_proba(TABLE)
        assert proba.shape == (len(TABLE), Y[outcome].nunique())
        assert proba.min() >= 0
        np.testing.assert_allclose(proba.sum(axis=1), 1, rtol=1e-6)

    importances = VarImp.from_estimator(model).importances_
    assert sorted(importances.index) == sorted(TABLE)
    assert importances["signal"] >= importances["noise"]
    assert importances.max() == pytest.approx(100)

    texts = [arg for _, arg, _ in pickletools.genops(saved) if isinstance(arg, str)]
    assert not [text for text in texts if text.startswith("sklearn_caretlike") and "._" in text]
    loaded = pickle.loads(saved)
    np.testing.assert_array_equal(loaded.predict(TABLE), predicted)
    pd.testing.assert_series_equal(VarImp.from_estimator(loaded).importances_, importances)
    assert str(loaded) == str(model)


@each_method()
def test_one_candidate_without_resampling(method, outcome):
    model = tune(method, outcome, cv="none")
    assert len(model.results_) == 1
    assert np.isfinite(finest_prediction(model, TABLE)).all()


@each_method(lambda method: method.grid is not None)
def test_random_search(method, outcome):
    def capped(given):
        drawn = method.random(given)
        return {n: np.minimum(v, 5) if n in ROUNDS else v for n, v in drawn.items()}

    model = tune(replace(method, random=capped), outcome, search="random")
    assert len(model.results_) <= 2
    assert model.best_params_
    assert np.isfinite(model.results_[model.metric_]).all()


@pytest.mark.parametrize(
    ("cv", "weighted", "preprocess"),
    [(BOOTSTRAPS, False, None), (FOLDS, True, None), (BOOTSTRAPS, True, "YeoJohnson")],
    ids=["bootstraps", "weighted folds", "weighted bootstraps with a learned step"],
)
@each_method(lambda method: method.shortcut is not None)
def test_a_shortcut_equals_fitting_each_candidate(method, outcome, cv, weighted, preprocess):
    served = []

    def watched(*arguments):
        answers = list(method.shortcut.predict(*arguments))
        served.extend(answer is not None for answer in answers)
        return answers

    example = method.build("regression" if outcome == "numbers" else "classification", {})
    weights = WEIGHTS if weighted and has_fit_parameter(example, "sample_weight") else None
    options = {"cv": cv, "preprocess": preprocess, "weights": weights}
    if outcome != "numbers" and not weighted:
        options["metric"] = "logLoss"  # so that the probabilities are compared as well
    if "nIter" in method.parameters:  # the default grid of AdaBoost takes seconds
        options["tune_grid"] = {"nIter": [3, 6]}
    spied = replace(method, shortcut=replace(method.shortcut, predict=watched))
    quick = tune(spied, outcome, **options)
    plain = tune(replace(method, shortcut=None), outcome, **options)
    pd.testing.assert_frame_equal(quick.results_, plain.results_, rtol=1e-5, atol=1e-6)
    if quick.best_index_ == plain.best_index_:  # rounding may break a tie either way
        pd.testing.assert_frame_equal(quick.predictions_, plain.predictions_, rtol=1e-5, atol=1e-6)
    assert any(served)


@each_method(lambda method: method.ignores_scale)
def test_a_claim_to_ignore_scale_is_true(method, outcome):
    rescaled = TABLE.assign(signal=TABLE["signal"] * 64 + 100, large=TABLE["large"] / 128 - 4)
    original, changed = (
        finest_prediction(tune(method, outcome, X, cv="none"), X) for X in (TABLE, rescaled)
    )
    np.testing.assert_allclose(changed, original, rtol=1e-5, atol=1e-6)


def test_the_table_tells_tuned_parameters_from_the_others():
    table = available_methods()
    assert set(table.index) == set(_CATALOGUE)
    assert table.loc["lm"].tolist() == ["Linear Regression", True, False, "", "intercept"]
    assert table.loc["ranger", "tuned"] == "mtry, splitrule"
    assert "min.node.size" in table.loc["ranger", "others"]


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("cforest", "nearest in kind is 'rf'"),
        ("c5.0", "nearest in kind is 'gbm'"),
        ("rlm", "nearest in kind is 'lm'"),
        ("rnager", "Did you mean 'ranger'"),
        ("lmstepaic", "Did you mean 'lmStepAIC'"),
    ],
)
def test_a_missing_name_gets_the_nearest(name, hint):
    with pytest.raises(ValueError, match=f"{hint}.*scikit-learn estimator works too"):
        get_method(name)


def test_stand_ins_exist_and_stand_in_for_what_is_missing():
    assert set(NEAREST.values()) <= set(_CATALOGUE)
    assert set(NEAREST).isdisjoint(_CATALOGUE)


def test_a_refused_parameter_is_explained():
    method = Method("shrink", "Shrink", regressor=Ridge, refused={"fraction": "Use lambda."})
    with pytest.raises(ValueError, match=r"shrink does not take 'fraction'\. Use lambda"):
        tune(method, "numbers", tune_grid={"fraction": [0.1, 0.5]})
