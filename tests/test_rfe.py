import numpy as np
import pandas as pd
import polars as pl
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.base import is_classifier, is_regressor
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from sklearn_caretlike import (
    ConfusionReport,
    CorrelationFilter,
    NearZeroVarDropper,
    PostResampleScorer,
    RecursiveFeatureSelector,
    StratifiedPartition,
    TrainClassifier,
    TrainControl,
)
from sklearn_caretlike.models import GLMRegressor


def simulate(seed=0, n_rows=120):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 5)), columns=["n1", "strong", "n2", "weak", "n3"])
    X["group"] = rng.choice(["a", "b", "c"], n_rows)
    y = 4 * X["strong"] + 1.5 * X["weak"] + 5 * (X["group"] == "b") + rng.normal(size=n_rows) / 2
    return X, y


@each_case(read_recording("importance")["rfe"])
def test_matches_caret(case):
    table = build_table(case["table"])
    selector = RecursiveFeatureSelector(
        "lm", sizes=case["sizes"], cv=splits_of(case), rerank=case["rerank"]
    ).fit(table[case["columns"]], table[case["outcome"]])
    assert_matches(selector.results_, case["results"], 1e-9)
    assert set(selector.selected_) == set(case["selected"])


@given(st.integers(0, 10**6), st.sampled_from(["boot", "cv"]), st.booleans())
def test_the_least_squares_shortcut_equals_refitting(seed, resampling, weighted):
    X, y = simulate(seed, n_rows=50)
    weights = np.random.default_rng(seed).integers(0, 4, len(y)) if weighted else None
    quick, plain = (
        RecursiveFeatureSelector(estimator, cv=TrainControl(resampling, 3), random_state=seed).fit(
            X, y, sample_weight=weights
        )
        for estimator in ("lm", GLMRegressor())
    )
    assert_allclose(quick.results_, plain.results_, rtol=1e-7, atol=1e-10)
    assert quick.ranking_.tolist() == plain.ranking_.tolist()


ENCODER = make_column_transformer(
    (OneHotEncoder(), make_column_selector(dtype_exclude="number")), remainder="passthrough"
)


@pytest.mark.parametrize(
    "settings",
    [
        {"estimator": "lm"},
        {"estimator": "lm", "rerank": True},
        {"estimator": Ridge()},
        {"estimator": make_pipeline(StandardScaler(), Ridge())},
        {"estimator": make_pipeline(ENCODER, Ridge())},
        {"estimator": KNeighborsRegressor()},
        {"estimator": KNeighborsRegressor(), "importance": "permutation"},
        {"estimator": "lm", "importance": "information"},
        {"estimator": Ridge(), "importance": lambda model, X, y: np.abs(model.coef_)},
        {"estimator": "lm", "metric": "neg_median_absolute_error"},
    ],
)
def test_original_columns_are_eliminated(settings):
    X, y = simulate(n_rows=300)
    selector = RecursiveFeatureSelector(sizes=[1, 3], cv=3, selection="oneSE", random_state=0)
    selector.set_params(**settings).fit(X, y)
    assert selector.results_["Variables"].tolist() == [1, 3, 6]
    assert set(selector.selected_) == {"strong", "group", "weak"}
    pd.testing.assert_frame_equal(selector.transform(X), X[["strong", "weak", "group"]])
    assert X.columns[np.argsort(selector.ranking_)].tolist() == selector.frequencies_.index.tolist()
    assert selector.frequencies_.sum() == pytest.approx(3)
    assert selector.score(X, y) > 0.9


@pytest.mark.parametrize("estimator", ["lm", Ridge()])
def test_units_do_not_drop_the_best_predictor(estimator):
    X, y = simulate()
    for factor in (1e-6, 1e6):
        selector = RecursiveFeatureSelector(estimator, cv=3, random_state=0)
        assert selector.fit(X.assign(strong=X["strong"] * factor), y).selected_[0] == "strong"


def test_with_more_columns_than_rows_the_last_can_rank_first():
    X = np.random.default_rng(0).normal(size=(20, 30))
    selector = RecursiveFeatureSelector("lm", random_state=0).fit(X, 5 * X[:, -1])
    assert selector.selected_ == ["x29"]
    assert selector.results_["Variables"].tolist() == [1, 2, 4, 8, 16, 30]


@pytest.mark.parametrize("outer", [5, TrainControl("boot", 8)])
def test_selecting_from_noise_scores_at_chance(outer):
    X, y = np.random.default_rng(0).normal(size=(50, 2000)), np.arange(50) % 2
    selector = RecursiveFeatureSelector(LogisticRegression(), sizes=[5, 20], cv=3)
    model = TrainClassifier(make_pipeline(selector, LogisticRegression()), cv=outer, random_state=0)
    assert model.fit(X, y).best_score_ < 0.65
    assert model.final_model_[0].results_["Accuracy"].max() < 0.7


def test_it_predicts_only_where_the_task_is_fixed():
    assert not hasattr(RecursiveFeatureSelector(), "predict")
    assert is_regressor(RecursiveFeatureSelector("lm"))
    assert is_classifier(RecursiveFeatureSelector(metric="ROC"))
    X, y = simulate()
    selector = RecursiveFeatureSelector(task="classification", cv=3, random_state=0)
    noisy = y + 6 * np.random.default_rng(1).normal(size=len(y)) > 2
    assert cross_val_score(selector, X, noisy, scoring="roc_auc", cv=3).mean() > 0.7


@pytest.mark.filterwarnings("ignore:The predictors separate", "ignore:Only one row has")
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_as_a_predictor_it_keeps_the_contract(task):
    check_estimator(RecursiveFeatureSelector(task=task, cv=3, sizes=[1]))


@pytest.mark.parametrize("container", [pd.DataFrame, pl.from_pandas, np.asarray])
def test_the_steps_sit_in_a_pipeline_under_grid_search(container):
    X, y = simulate()
    X = X.drop(columns="group").assign(flat=0.0, twin=X["n1"] + X["n2"] / 100)
    selector = RecursiveFeatureSelector(Ridge(), sizes=[2], cv=3, selection="oneSE", random_state=0)
    search = GridSearchCV(
        make_pipeline(NearZeroVarDropper(), CorrelationFilter(), selector, Ridge()),
        {"correlationfilter__cutoff": [0.75, 0.9]},
        scoring=PostResampleScorer("RMSE"),
        cv=StratifiedPartition(n_splits=2, random_state=0),
    ).fit(container(X), y)
    steps = search.best_estimator_[:-1]
    names = ["x1", "x3"] if container is np.asarray else ["strong", "weak"]
    assert steps.get_feature_names_out().tolist() == names
    assert type(steps.transform(container(X))) is type(container(X))
    for library, kind in (("pandas", pd.DataFrame), ("polars", pl.DataFrame)):
        output = steps.set_output(transform=library).fit_transform(container(X), y)
        assert (type(output), list(output.columns)) == (kind, names)


def test_the_print_out_and_plot_mark_the_choice():
    X, y = simulate()
    selector = RecursiveFeatureSelector("lm", sizes=[1, 3, 99], selection="oneSE", random_state=0)
    text = str(selector.fit(X, y))
    assert "Outer resampling method: Bootstrapped (25 reps)" in text
    assert [line.split()[0] for line in text.splitlines() if line.endswith("*")] == ["3"]
    assert "strong (100%)" in text
    assert selector.plot().get_xlabel() == "Variables"


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sizes": [0.5]}, "whole number"),
        ({"cv": "none"}, "holds no rows out"),
        ({"importance": "permutaton"}, "Did you mean 'permutation'"),
        ({"estimator": KNeighborsRegressor(), "importance": "model"}, "no importances of its own"),
        ({"importance": lambda model, X, y: [1]}, "a number for each"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(ValueError, match=message):
        RecursiveFeatureSelector(**settings).fit(*simulate())


@pytest.mark.parametrize(
    "params",
    [
        {"pos_label": "male", "task": "classification"},
        {"metric": PostResampleScorer("F1", pos_label="male")},
    ],
)
def test_a_report_keeps_the_selectors_positive_class(penguins, params):
    X, y = penguins[["bill_depth_mm", "body_mass_g"]], penguins["sex"]
    selector = RecursiveFeatureSelector(cv=2, random_state=0, **params).fit(X, y)
    assert ConfusionReport.from_estimator(selector, X, y).pos_label_ == "male"


@pytest.mark.parametrize("metric", ["MAE", ["MAE", "RMSE"], PostResampleScorer("MAE")])
def test_any_form_of_a_metric_decides_the_task(penguins, metric):
    X, y = penguins[["bill_depth_mm", "body_mass_g"]], (penguins["sex"] == "male") * 1
    selector = RecursiveFeatureSelector(metric=metric, cv=2, random_state=0)
    assert is_regressor(selector)
    assert selector.fit(X, y).metric_ == "MAE"


@pytest.mark.parametrize("parameter", ["importance", "method_params"])
def test_a_bad_value_is_refused_by_its_parameters_name(penguins, parameter):
    selector = RecursiveFeatureSelector(**{parameter: "perm"})
    with pytest.raises(ValueError, match=f"^{parameter} must be"):
        selector.fit(penguins[["bill_depth_mm"]], penguins["body_mass_g"])
