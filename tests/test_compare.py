import pickle
from copy import copy

import numpy as np
import pandas as pd
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold

from sklearn_caretlike import Resamples, TrainControl, TrainRegressor, compare, train

X = np.random.default_rng(0).normal(size=(40, 2))
y = X[:, 0] + np.random.default_rng(1).normal(size=40)
LINE_AND_MEAN = {"mean": DummyRegressor(), "line": "lm"}


def fitted(outcome=y, cv=4, random_state=0):
    return TrainRegressor("lm", cv=cv, random_state=random_state).fit(X, outcome)


@each_case(read_recording("resamples")["cases"])
def test_summary_and_plain_differences_match_caret(case):
    data, cv = build_table(case["table"]), splits_of(case)
    result = Resamples({name: train(f, data, cv=cv) for name, f in case["formulas"].items()})
    for metric, recorded in case["summary"].items():
        assert_matches(result.summary().loc[metric], recorded, 1e-7)
        expected = {**case["differences"][metric], "p_adjusted": case["adjusted"][metric]}
        assert_matches(result.diff(metric, test="plain"), expected, 1e-7)


def test_default_test_follows_nadeau_and_bengio():
    result = compare(X, y, LINE_AND_MEAN, cv=KFold(5))
    gaps = result.models_["mean"].resamples_["RMSE"] - result.models_["line"].resamples_["RMSE"]
    error = np.sqrt(gaps.var() * (1 / 5 + 8 / 32))
    row = result.diff("RMSE", level=0.9).iloc[0]
    assert row["p_adjusted"] == pytest.approx(2 * stats.t.sf(abs(gaps.mean()) / error, 4))
    assert (row["lower"], row["upper"]) == pytest.approx(
        stats.t.interval(0.9, 4, gaps.mean(), error)
    )


@pytest.mark.parametrize(
    "control",
    [
        TrainControl("cv", 10, random_state=0),
        TrainControl("repeatedcv", 10, repeats=3, random_state=0),
        TrainControl(random_state=0),
    ],
    ids=["cv", "repeatedcv", "boot"],
)
def test_equally_good_models_are_seldom_told_apart(control):
    # Two lines, each on one of two equally useful predictors. NumPy fits them, for speed, and
    # each simulated data set stands as one more metric of a real model.
    n_sets, rng = 400, np.random.default_rng(0)
    predictors = rng.normal(size=(2, len(y), n_sets))
    outcomes = predictors.sum(axis=0) + rng.normal(size=(len(y), n_sets))
    splits = list(control.split(X, y))
    template, names, models = fitted(cv=splits), [f"set{i}" for i in range(n_sets)], {}
    for name, x in zip("ab", predictors, strict=True):
        scores = []
        for rows, held_out in splits:
            dx, dy = x - x[rows].mean(axis=0), outcomes - outcomes[rows].mean(axis=0)
            slope = (dx * dy)[rows].sum(axis=0) / (dx**2)[rows].sum(axis=0)
            scores.append(np.sqrt(((dy - slope * dx)[held_out] ** 2).mean(axis=0)))
        model = models[name] = copy(template)
        model.resamples_ = pd.DataFrame(scores, columns=names)
        model.results_ = model.resamples_.mean().to_frame().T
        model._setup = {**template._setup, "metrics": names}
    result = Resamples(models)
    limit = 0.05 + 2 * np.sqrt(0.05 * 0.95 / n_sets)
    assert (result.diff()["p_adjusted"] < 0.05).mean() <= limit
    if control.method != "cv":
        assert (result.diff(test="plain")["p_adjusted"] < 0.05).mean() > 0.15


@pytest.mark.parametrize(
    "make_cv",
    [
        lambda: "boot",
        lambda: KFold(3, shuffle=True).split(X),
        lambda: KFold(3, shuffle=True, random_state=np.random.RandomState(0)),
    ],
)
def test_splits_are_shared_without_a_seed(make_cv):
    differences = compare(X, y, {"a": "lm", "b": "lm"}, cv=make_cv()).diff()
    assert (differences["difference"] == 0).all()
    assert (differences["p_adjusted"] == 1).all()


def test_leaderboard_follows_the_direction_of_the_metric():
    for metric in ("RMSE", "R2", "neg_mean_absolute_error"):
        result = compare(X, y, LINE_AND_MEAN, cv=KFold(4), metric=metric)
        assert list(result.leaderboard_.index) == ["line", "mean"]
        assert result.leaderboard_.loc["line", metric] == result.best_model_.best_score_
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_formula_with_own_settings(penguins):
    methods = ["glm", ("knn", {"tune_grid": {"k": [7]}})]
    result = compare("sex ~ body_mass_g", penguins, methods, cv=3, metric="ROC", random_state=1)
    alone = train("sex ~ body_mass_g", penguins, cv=3, metric="ROC", random_state=1)
    assert result.models_["knn"].best_params_ == {"k": 7}
    pd.testing.assert_frame_equal(result.models_["glm"].resamples_, alone.resamples_)


def test_estimators_or_task_decide_what_the_outcome_is():
    codes = np.arange(40) % 3
    assert compare(X, codes, [Ridge(), "lm"], cv=2).metric_ == "RMSE"
    assert compare(X, codes, ["lda"], cv=2, task="classification").metric_ == "Accuracy"


def test_a_failure_is_reported_and_the_others_go_on():
    with pytest.warns(FitFailedWarning, match="'lda' failed"):
        result = compare(X, y, ["lda", "lm"], cv=3)
    assert (list(result.failures_), list(result.models_)) == (["lda"], ["lm"])
    assert "'lda' failed" in repr(result)
    with pytest.raises(ValueError, match="Every method failed"):
        compare(X, y, ["lda", LogisticRegression()], task="regression")


def test_undefined_scores_are_counted_and_never_win():
    result = compare(X, y, LINE_AND_MEAN, cv=KFold(4))
    assert result.summary().loc[("Rsquared", "mean"), "NA's"] == 4
    assert Resamples(result.models_, metric="Rsquared").best_name_ == "line"
    with pytest.warns(UserWarning, match="no test for"):
        row = result.diff("Rsquared").iloc[0]
    assert row["n"] == 0
    assert np.isnan(row["p_adjusted"])


def test_diff_refuses_scores_that_are_not_pairs():
    with pytest.raises(ValueError, match=r"different splits.*random_state"):
        Resamples({"a": fitted(), "b": fitted(random_state=1)}).diff()
    with pytest.warns(UserWarning, match="different outcomes"):
        result = Resamples({"a": fitted(cv=KFold(4)), "b": fitted(2 * y, cv=KFold(4))})
    with pytest.raises(ValueError, match="different outcomes"):
        result.diff()
    with pytest.raises(ValueError, match="only one score"):
        compare(X, y, LINE_AND_MEAN, cv="LOOCV").diff()
    with pytest.raises(ValueError, match="cv='none'"):
        Resamples({"a": fitted(cv="none")})


@pytest.mark.parametrize(
    ("methods", "params", "message"),
    [
        ("lm", {}, "list or a dict"),
        ([], {}, "empty"),
        (["lm", "lm"], {}, "twice"),
        (["lm", "rpatr"], {}, "rpart"),
        ([("lm", {"cv": 3})], {}, "its own 'cv'"),
        (["lm"], {"cv": "none"}, "no scores"),
    ],
)
def test_bad_input(methods, params, message):
    with pytest.raises(ValueError, match=message):
        compare(X, y, methods, **params)


@pytest.mark.parametrize("kind", ["box", "dot"])
def test_names_stay_text_and_the_best_is_on_top(kind):
    name = r"<b>$\x$</b>"
    result = compare(X, y, {"mean": DummyRegressor(), name: "lm"}, cv=KFold(4))
    ax = result.plot(kind=kind)
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == [name, "mean"]
    assert ax.yaxis_inverted()
    assert "<b>" not in result._repr_html_()
    pyplot.close(ax.figure)


@settings(max_examples=8)
@given(seed=st.integers(0, 1000), folds=st.integers(2, 6))
def test_swapping_the_models_mirrors_the_difference(seed, folds):
    result = compare(X, y, LINE_AND_MEAN, cv=folds, random_state=seed)
    row = result.diff("RMSE").iloc[0]
    swapped = Resamples(dict(reversed(result.models_.items()))).diff("RMSE").iloc[0]
    assert (swapped["lower"], swapped["p_value"]) == pytest.approx((-row["upper"], row["p_value"]))
    assert (row["p_adjusted"] < 0.05) == (row["lower"] * row["upper"] > 0)
