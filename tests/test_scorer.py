import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn import metrics as sk
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from sklearn_caretlike import (
    ConfusionReport,
    PostResampleScorer,
    StratifiedPartition,
    TrainClassifier,
    TrainControl,
)
from sklearn_caretlike.metrics import metric_value

rng = np.random.default_rng(0)
X = rng.normal(size=(90, 2))
NUMBERS = X[:, 0] + rng.normal(size=90)
TWO = np.where(NUMBERS > 0.3, "yes", "no")
THREE = np.array(["low", "mid", "high"])[np.digitize(NUMBERS, [-0.5, 0.5])]
WEIGHTS = rng.random(90)
GROUPS = np.arange(90) % 15
FOLDS = TrainControl("cv", 3, random_state=0)


def scores_of(scoring, y, model=None):
    model = model or LogisticRegression()
    return cross_val_score(model, X, y, cv=FOLDS, scoring=scoring, error_score="raise")


@pytest.mark.parametrize(
    ("metric", "reference", "y", "model"),
    [
        ("auto", "neg_root_mean_squared_error", NUMBERS, Ridge()),
        ("auto", "neg_root_mean_squared_error", (TWO == "yes") * 1, Ridge()),
        ("R2", "r2", NUMBERS, Ridge()),
        ("auto", "accuracy", np.unique(THREE, return_inverse=True)[1], None),
        ("F1", "f1", TWO == "yes", None),
        ("F1", "f1_macro", THREE, None),
        ("prAUC", "average_precision", (TWO == "yes") * 1, None),
        ("ROC", "roc_auc", TWO, None),
        ("ROC", "roc_auc", TWO, RidgeClassifier()),
        ("ROC", "roc_auc_ovr", THREE, None),
        ("logLoss", "neg_log_loss", THREE, None),
        ("Brier", "neg_brier_score", (TWO == "yes") * 1, None),
    ],
)
def test_scorer_matches_scikit_learn(metric, reference, y, model):
    assert_allclose(scores_of(PostResampleScorer(metric), y, model), scores_of(reference, y, model))


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("cv", [FOLDS, StratifiedPartition(n_splits=2, random_state=0)], ids=repr)
@pytest.mark.parametrize(
    ("scoring", "name"),
    [
        (PostResampleScorer("MAE"), "score"),
        (PostResampleScorer("all"), "MAE"),
        ({"MAE": PostResampleScorer("MAE"), "RMSE": PostResampleScorer("RMSE")}, "MAE"),
    ],
)
def test_weights_and_groups_reach_the_scorer(scoring, name, cv, routing):
    # Without routing, the searches of scikit-learn 1.6 give no scorer the weights.
    is_weighted = routing or not sklearn.__version__.startswith("1.6.")
    expected = []
    for train, test in cv.split(X, NUMBERS, GROUPS):
        model = Ridge().fit(X[train], NUMBERS[train], WEIGHTS[train])
        errors = np.abs(model.predict(X[test]) - NUMBERS[test])
        expected.append(-np.average(errors, weights=WEIGHTS[test] if is_weighted else None))
    params = {"sample_weight": WEIGHTS, "groups": GROUPS}
    with config_context(enable_metadata_routing=routing):
        model = Ridge().set_fit_request(sample_weight=True) if routing else Ridge()
        search = GridSearchCV(model, {"alpha": [1e4, 1]}, scoring=scoring, cv=cv, refit=name)
        search.fit(X, NUMBERS, **params)
        assert search.best_params_ == {"alpha": 1}
        assert search.best_score_ == pytest.approx(np.mean(expected))
        if routing:  # without it, cross_validate gives no scorer the weights
            result = cross_validate(model, X, NUMBERS, scoring=scoring, cv=cv, params=params)
            assert_allclose(result[f"test_{name}"], expected)


def test_all_gives_several_metrics_in_cross_validate():
    scoring = PostResampleScorer("all")
    result = cross_validate(LogisticRegression(), X, THREE, cv=FOLDS, scoring=scoring)
    assert_allclose(result["test_Accuracy"], scores_of("accuracy", THREE))
    assert_allclose(result["test_Kappa"], scores_of(sk.make_scorer(sk.cohen_kappa_score), THREE))


@pytest.mark.parametrize(
    "y",
    [
        pl.Series(TWO),
        pd.Series(TWO, dtype="string"),
        pd.Series(pd.Categorical(TWO, categories=["yes", "no"])),
        pd.Series(pd.Categorical(TWO, categories=["yes", "unused", "no"])),
    ],
)
def test_score_does_not_depend_on_the_container(y):
    model = LogisticRegression().fit(X, TWO)
    brier = sk.brier_score_loss(TWO == "yes", model.predict_proba(X)[:, 1])
    assert PostResampleScorer("Brier")(model, X, y) == pytest.approx(-brier)
    with pytest.raises(ValueError, match="Pass pos_label, as one of 'no', 'yes'"):
        PostResampleScorer("F1")(model, X, y)
    f1 = sk.f1_score(TWO, model.predict(X), pos_label="yes")
    assert PostResampleScorer("F1", pos_label="yes")(model, X, y) == pytest.approx(f1)


def test_rows_that_lack_a_class_keep_the_model_s_columns():
    model, rows = LogisticRegression().fit(X, THREE), THREE != "high"
    loss = sk.log_loss(THREE[rows], model.predict_proba(X[rows]), labels=model.classes_)
    assert PostResampleScorer("logLoss")(model, X[rows], THREE[rows]) == pytest.approx(-loss)


def test_fitted_scorer_gives_the_baseline():
    with pytest.raises(NotFittedError):
        PostResampleScorer().score(X, NUMBERS)
    with pytest.raises(ValueError, match="needs a numeric y"):
        PostResampleScorer("RMSE").fit(X, TWO)
    assert PostResampleScorer().fit(X, NUMBERS).score(X, NUMBERS) == pytest.approx(-NUMBERS.std())
    assert PostResampleScorer().fit(X, TWO).score(X, TWO) == (TWO == "no").mean()
    assert PostResampleScorer("ROC").fit(X, TWO).score(X, TWO) == 0.5


@pytest.mark.parametrize(
    ("metric", "model", "y", "message"),
    [
        ("rmse", Ridge(), NUMBERS, "Did you mean 'RMSE'"),
        ("ROC", Ridge(), NUMBERS, "this is a regression"),
        ("RMSE", RidgeClassifier(), TWO, "this is a classification"),
        ("logLoss", RidgeClassifier(), TWO, "RidgeClassifier has no predict_proba"),
    ],
)
def test_unsuited_metric_is_explained(metric, model, y, message):
    with pytest.raises(ValueError, match=message):
        scores_of(PostResampleScorer(metric), y, model)


@pytest.mark.parametrize(
    ("y", "pos_label"), [(TWO, "no"), (TWO, "yes"), (TWO == "yes", None), (THREE, None)]
)
@pytest.mark.parametrize("metric", ["Kappa", "F1", "ROC", "prAUC", "logLoss", "Brier"])
def test_metric_value_in_make_scorer(metric, y, pos_label):
    scorer = sk.make_scorer(
        metric_value,
        metric=metric,
        pos_label=pos_label,
        response_method="predict" if metric in ("Kappa", "F1") else "predict_proba",
        greater_is_better=metric not in ("logLoss", "Brier"),
    )
    expected = scores_of(PostResampleScorer(metric, pos_label=pos_label), y)
    assert_allclose(scores_of(scorer, y), expected)


@pytest.mark.parametrize(("metric", "response"), [("F1", "predict"), ("ROC", "predict_proba")])
def test_metric_value_does_not_guess_the_positive_text_label(metric, response):
    with pytest.raises(ValueError, match="pos_label"):
        scores_of(sk.make_scorer(metric_value, metric=metric, response_method=response), TWO)


@pytest.mark.parametrize(("y", "label"), [((TWO == "yes") * 1, 0), (TWO, "yes"), (THREE, "mid")])
def test_the_positive_class_that_a_model_was_given_is_scored(y, label):
    model = TrainClassifier(cv="none", pos_label=label)
    pipeline = make_pipeline(StandardScaler(), model)
    search = GridSearchCV(pipeline, {}, cv=2, scoring=PostResampleScorer("F1"), error_score="raise")
    for fitted in (model.fit(X, y), search.fit(X, y)):
        predicted = fitted.predict(X)
        expected = sk.f1_score(y == label, predicted == label)
        assert PostResampleScorer("F1")(fitted, X, y) == pytest.approx(expected)
        assert ConfusionReport.from_estimator(fitted, X, y).pos_label_ == label
    other = y[y != label][0]
    expected = sk.f1_score(y == other, predicted == other)
    assert PostResampleScorer("F1", pos_label=other)(search, X, y) == pytest.approx(expected)


def test_a_model_s_guess_of_the_positive_text_label_is_not_taken():
    with pytest.raises(ValueError, match="Pass pos_label"):
        PostResampleScorer("F1")(TrainClassifier(cv="none").fit(X, TWO), X, TWO)


def test_probabilities_for_other_rows_are_refused():
    with pytest.raises(ValueError, match="y has 90 values for 50 rows"):
        PostResampleScorer("ROC")(LogisticRegression().fit(X, TWO), X[:50], TWO)
