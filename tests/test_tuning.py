"""The resampling engine: splits, candidates, metrics, failures, selection and workers."""

import os
import threading
import time
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy import stats
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import FitFailedWarning
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import f1_score, make_scorer, mean_absolute_error, root_mean_squared_error
from sklearn.model_selection import (
    KFold,
    LeaveOneOut,
    ParameterGrid,
    ShuffleSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_caretlike import (
    Method,
    PostResampleScorer,
    StratifiedPartition,
    TrainClassifier,
    TrainControl,
    TrainRegressor,
)
from sklearn_caretlike.methods import Shortcut
from sklearn_caretlike.tuning import _engine, _evaluation, _workers
from sklearn_caretlike.tuning._selection import select

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 3))
y = X @ [1, 2, 3] + 2 * rng.normal(size=40)
labels = np.where(y > 0, "yes", "no")
FOLDS = list(KFold(4).split(X))
ALPHAS = {"alpha": [0.1, 5, 500]}


def tune(method=None, outcome=y, **params):
    params = {"cv": FOLDS, "random_state": 0, **params}
    return TrainRegressor(Ridge() if method is None else method, **params).fit(X, outcome)


@pytest.mark.parametrize(
    ("cv", "n_resamples", "n_held_out"),
    [
        (4, 4, 40),
        ("cv", 10, 40),
        (TrainControl("repeatedcv", 2, repeats=3), 6, 120),
        (TrainControl("LGOCV", 3, p=0.75), 3, 30),
        (TrainControl("timeslice", initial_window=30, horizon=2), 9, 18),
        (StratifiedPartition(p=0.5, n_splits=2), 2, 40),
        (ShuffleSplit(3, test_size=5), 3, 15),
        (FOLDS, 4, 40),
        ([(np.arange(40) < 30, np.arange(40) >= 30)], 1, 10),
    ],
)
def test_every_form_of_cv_gives_lm_the_results_of_plain_fits(cv, n_resamples, n_held_out):
    quick, plain = tune("lm", cv=cv), tune(LinearRegression(), cv=cv)
    assert (len(quick.resamples_), len(quick.predictions_)) == (n_resamples, n_held_out)
    assert_frame_equal(quick.results_, plain.results_)
    assert_frame_equal(quick.predictions_, plain.predictions_)


@pytest.mark.parametrize("cv", ["LOOCV", LeaveOneOut()])
def test_leave_one_out_pools_the_predictions(cv):
    model = tune(cv=cv, tune_grid={"alpha": [1, 50]})
    pooled = [cross_val_predict(Ridge(alpha), X, y, cv=LeaveOneOut()) for alpha in (1, 50)]
    assert_allclose(model.results_["RMSE"], [root_mean_squared_error(y, p) for p in pooled])
    assert "RMSESD" not in model.results_


def test_pooling_holds_for_a_shortcut_that_takes_several_splits():
    shortcut = Shortcut(lambda sample, splits, models: [None] * len(splits), splits_per_call=8)
    method = Method(
        "ridge", "Ridge", regressor=Ridge, parameters={"alpha": "alpha"}, shortcut=shortcut
    )
    params = {"cv": "LOOCV", "tune_grid": {"alpha": [1, 50]}}
    assert_frame_equal(tune(method, **params).results_, tune(**params).results_)


def test_boot632_blends_in_the_score_on_the_training_rows():
    boot, blended = (tune("lm", cv=cv).best_score_ for cv in ("boot", "boot632"))
    apparent = root_mean_squared_error(y, LinearRegression().fit(X, y).predict(X))
    assert blended == pytest.approx((1 - 1 / np.e) * boot + apparent / np.e)


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        ({"alpha": 2}, [{"alpha": 2}]),
        ({"alpha": np.array([2, 1])}, [{"alpha": 2}, {"alpha": 1}]),
        ({"alpha": range(1, 3), "solver": "svd"}, [{"alpha": a, "solver": "svd"} for a in (1, 2)]),
        ([{"alpha": [1]}, {"alpha": [3, 4]}], [{"alpha": a} for a in (1, 3, 4)]),
        *(
            (
                Frame({"alpha": [0.5, 2], "max_iter": [7, 9]}),
                [{"alpha": 0.5, "max_iter": 7}, {"alpha": 2, "max_iter": 9}],
            )
            for Frame in (pd.DataFrame, pl.DataFrame)
        ),
    ],
)
def test_every_form_of_grid(grid, expected):
    results = tune(tune_grid=grid).results_
    assert results[list(expected[0])].to_dict("records") == expected
    assert results["RMSE"].notna().all()


def test_a_forest_in_a_grid_is_one_value():
    forest = RandomForestRegressor(2)
    model = tune(make_pipeline(Ridge()), tune_grid={"ridge": forest})
    assert len(model.final_model_[-1].estimators_) == 2
    assert forest.random_state is None


def test_random_search_draws_seeded_candidates():
    params = {"search": "random", "tune_length": 4, "tune_grid": {"alpha": stats.uniform(1, 1)}}
    first, again, other = (tune(**params, random_state=s).results_["alpha"] for s in (0, 0, 1))
    assert first[first.between(1, 2)].nunique() == 4
    assert first.tolist() == again.tolist() != other.tolist()
    from_list = tune(search="random", tune_length=9, tune_grid=ALPHAS).results_["alpha"]
    assert sorted(from_list) == ALPHAS["alpha"]


def neg_mae(model, X, y):
    return -mean_absolute_error(y, model.predict(X))


@pytest.mark.parametrize(
    ("metric", "name", "sign"),
    [
        ("MAE", "MAE", -1),
        (["MAE", "R2"], "MAE", -1),
        (PostResampleScorer("MAE"), "MAE", -1),
        ([PostResampleScorer("MAE"), "R2"], "MAE", -1),
        ("neg_mean_absolute_error", "neg_mean_absolute_error", 1),
        (make_scorer(mean_absolute_error, greater_is_better=False), "neg_mean_absolute_error", 1),
        (neg_mae, "neg_mae", 1),
        ([neg_mae, "R2"], "neg_mae", 1),
    ],
)
def test_every_form_of_metric(metric, name, sign):
    model = tune(tune_grid=ALPHAS, metric=metric)
    expected = [
        cross_val_score(Ridge(alpha), X, y, cv=FOLDS, scoring=neg_mae).mean()
        for alpha in ALPHAS["alpha"]
    ]
    assert model.metric_ == name
    assert_allclose(sign * model.results_[name], expected)
    assert model.best_index_ == np.argmax(expected)
    assert ("R2" in model.results_) == isinstance(metric, list)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"metric": "rmse"}, "Did you mean 'RMSE'"),
        ({"metric": "Accuracy"}, "judges a classification"),
        ({"metric": {"a": "r2"}}, "metric must be one of"),
        ({"metric": ["RMSE", "r2"]}, "After its first item.*Did you mean 'R2'"),
        ({"metric": lambda y_true, y_pred: 0}, "make_scorer"),
        ({"tune_grid": {"alpah": [1]}}, "Did you mean 'alpha'"),
        ({"tune_grid": {"alpha": []}}, "no candidates"),
        ({"tune_grid": [1, 2]}, "tune_grid must be a dict"),
        ({"tune_grid": {"alpha": stats.uniform()}}, "needs search='random'"),
        ({"tune_grid": ALPHAS, "method_params": {"alpha": 1}}, "Both tune_grid and method_params"),
        ({"tune_grid": ALPHAS, "cv": "none"}, "fits one candidate"),
        ({"tune_grid": ALPHAS, "cv": FOLDS[:1], "selection": "oneSE"}, "two or more resamples"),
        ({"search": "random"}, "needs ranges"),
        ({"selection": "onese"}, "Did you mean 'oneSE'"),
        ({"selection": lambda results: 7}, "number of a row"),
    ],
)
def test_bad_settings_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        tune(**params)


def test_a_scorer_function_must_take_the_weights():
    with pytest.raises(ValueError, match=r"\(estimator, X, y, sample_weight\)"):
        TrainRegressor(Ridge(), metric=neg_mae).fit(X, y, np.ones(40))


def test_a_one_sided_metric_chooses_only_for_a_named_class():
    grid = {"fit_intercept": [True, False]}
    model = TrainClassifier(LogisticRegression(), tune_grid=grid, cv=FOLDS, metric="F1")
    with pytest.raises(ValueError, match="Pass pos_label"):
        model.fit(X, labels)
    f1 = make_scorer(f1_score, pos_label="yes")
    expected = cross_val_score(LogisticRegression(), X, labels, cv=FOLDS, scoring=f1).mean()
    results = model.set_params(pos_label="yes").fit(X, labels).results_
    assert results["F1"][0] == pytest.approx(expected)


class Fragile(RegressorMixin, BaseEstimator):
    """Predicts well, but fails if it is not trained on one row."""

    def __init__(self, needs=None, offset=0):
        self.needs, self.offset = needs, offset

    def fit(self, X, outcome):
        if self.needs is not None and y[self.needs] not in outcome:
            raise RuntimeError(f"row {self.needs} is absent")
        self.fitted_ = True
        return self

    def predict(self, X):
        return X @ [1, 2, 3] + self.offset


@pytest.mark.parametrize("preprocess", [None, StandardScaler(with_mean=False, with_std=False)])
def test_a_candidate_that_fails_once_cannot_win(preprocess):
    grid = [{"needs": [0]}, {"offset": [np.nan, 50]}]
    with pytest.warns(FitFailedWarning, match="failed in 1 of 4 resamples.*row 0 is absent"):
        model = tune(Fragile(), tune_grid=grid, preprocess=preprocess)
    assert model.best_params_ == {"offset": 50}
    assert model.results_["RMSE"].isna().tolist() == [True, True, False]
    assert "RuntimeError" in str(model)


def test_if_all_candidates_fail_the_first_error_is_raised():
    with pytest.raises(RuntimeError, match="row 39 is absent"):
        tune(Fragile(), tune_grid={"needs": [39, 0]})


@pytest.mark.parametrize("cv", [FOLDS, "LOOCV"])
def test_a_candidate_that_the_scorer_refuses_cannot_win(cv):
    params = {"tune_grid": {"offset": [0, 50]}, "metric": "neg_mean_poisson_deviance", "cv": cv}
    with pytest.warns(FitFailedWarning, match="offset = 0 failed.*strictly positive"):
        assert tune(Fragile(), np.abs(y), **params).best_params_ == {"offset": 50}


@pytest.mark.parametrize(
    ("metric", "scoring"), [("ROC", "roc_auc"), ("neg_log_loss", "neg_log_loss")]
)
def test_an_undefined_score_is_left_out_for_all_candidates(metric, scoring):
    rare = np.isin(np.arange(40), [0, 10]).astype(int)
    grid = {"fit_intercept": [True, False]}
    model = TrainClassifier(LogisticRegression(), tune_grid=grid, cv=FOLDS, metric=metric)
    expected = [
        cross_val_score(LogisticRegression(**params), X, rare, cv=FOLDS[:2], scoring=scoring).mean()
        for params in ParameterGrid(grid)
    ]
    assert_allclose(model.fit(X, rare).results_[metric], expected)
    assert f"{metric} is undefined in 2 of 4 resamples" in str(model)
    with pytest.raises(ValueError, match=f"{metric} is undefined for every candidate"):
        model.set_params(cv=FOLDS[2:]).fit(X, rare)


def test_tolerance_is_a_share_of_the_size_of_the_best_score():
    errors = np.zeros(3)
    assert select("tolerance", np.array([-100, -2, -1]), errors, True, range(3)) == 2
    assert select("tolerance", np.array([-100, -1.01, -1]), errors, True, range(3)) == 1
    assert select("tolerance", np.array([100, 1.01, 1]), errors, False, range(3)) == 1


@given(
    st.lists(st.integers(-50, 50) | st.just(np.nan), max_size=6),
    st.sampled_from(["best", "oneSE", "tolerance"]),
    st.integers(0, 20),
)
def test_a_rule_picks_a_defined_score_no_later_than_the_best(scores, rule, error):
    scores = np.array([*scores, 0.0])
    errors, order = np.full(len(scores), error), range(len(scores))
    winner = select(rule, scores, errors, True, order)
    assert winner <= np.nanargmax(scores)
    assert not np.isnan(scores[winner])
    assert winner == select(rule, -scores, errors, False, order)


@given(st.permutations([0.1, 1, 10, 1000]))
def test_one_se_picks_the_simplest_whatever_the_order_of_the_grid(alphas):
    known = Method(
        "r", "R", regressor=Ridge, parameters={"alpha": "alpha"}, simplest_first={"alpha": -1}
    )
    model = tune(known, tune_grid={"alpha": alphas}, selection="oneSE")
    results = model.results_
    best = results.loc[results["RMSE"].idxmin()]
    near = results.loc[results["RMSE"] <= best["RMSE"] + best["RMSESD"] / 2, "alpha"]
    assert 1 < len(near) < 4
    assert model.best_params_ == {"alpha": near.max()}


def test_one_se_follows_the_grid_where_the_order_is_unknown():
    for alphas in ([0.1, 0.2], [0.2, 0.1]):
        model = tune(tune_grid={"alpha": alphas}, selection="oneSE")
        assert model.best_index_ == 0
        assert "the grid's own order" in str(model)


def test_a_function_selects_from_the_results():
    model = tune(tune_grid=ALPHAS, selection=lambda results: results["RMSE"].idxmax())
    assert model.final_model_.alpha == 500
    assert model.best_score_ == model.results_["RMSE"].max()


def test_past_the_memory_limit_only_the_winners_predictions_are_made_again(monkeypatch):
    params = {"tune_grid": {"max_depth": [1, 4]}, "cv": 3}
    expected = tune(RandomForestRegressor(3), **params)
    monkeypatch.setattr(_evaluation, "KEPT_PREDICTIONS_BYTES", 0)
    kept_blocks, run = [], _engine.Engine.run

    def spy(self, splits, blocks, judge, *, keep):
        kept_blocks.extend(blocks * keep)
        return run(self, splits, blocks, judge, keep=keep)

    monkeypatch.setattr(_engine.Engine, "run", spy)
    assert_frame_equal(tune(RandomForestRegressor(3), **params).predictions_, expected.predictions_)
    assert kept_blocks == [[expected.best_index_]]


@pytest.fixture
def eager_workers(monkeypatch):
    monkeypatch.setattr(_workers, "SECONDS_WORTH_THREADS", 0)
    monkeypatch.setattr(_workers, "SECONDS_WORTH_PROCESSES", 0)


@pytest.mark.usefixtures("eager_workers")
@pytest.mark.parametrize("threads", [False, True])
def test_the_same_seed_gives_the_same_result_with_workers(threads):
    home = (os.getpid(), threading.get_ident())

    def away(model, X, y):
        return (os.getpid(), threading.get_ident()) != home

    method = Method(
        "forest",
        "Forest",
        regressor=lambda **params: RandomForestRegressor(3, **params),
        parameters={"mtry": "max_features"},
        releases_gil=threads,
    )
    params = {"tune_grid": {"mtry": [1, 2]}, "cv": TrainControl("boot", 4), "metric": away}
    params["selection"] = lambda results: results["RMSE"].idxmin()
    alone, shared = (tune(method, n_jobs=n_jobs, **params) for n_jobs in (1, 2))
    assert alone.results_["away"].max() == 0 < shared.results_["away"].min()
    scores = ["RMSE", "RMSESD"]
    assert_frame_equal(alone.results_[scores], shared.results_[scores], check_exact=True)
    assert_frame_equal(alone.predictions_, shared.predictions_, check_exact=True)


@pytest.mark.usefixtures("eager_workers")
@pytest.mark.parametrize("n_jobs", [1, 4])
def test_a_warning_comes_once_with_its_count_also_from_threads(n_jobs):
    class Noisy(Fragile):
        def fit(self, X, outcome):
            time.sleep(0.002)  # lets the threads overlap
            if len(X) < len(y):
                warnings.warn("odd", stacklevel=1)
            return self

    method = Method("noisy", "Noisy", regressor=Noisy, releases_gil=True)
    with pytest.warns(UserWarning, match="odd") as caught:
        tune(method, cv=20, n_jobs=n_jobs)
    assert [str(warning.message) for warning in caught] == ["odd (in 20 of 20 resamples)"]
