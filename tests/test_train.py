"""Train* beside scikit-learn: the same scores, any estimator, and a place in its tools."""

import pickle
import pickletools
from copy import deepcopy

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import get_scorer, log_loss, root_mean_squared_error
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    cross_val_predict,
    cross_val_score,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from sklearn_caretlike import (
    Method,
    TrainClassifier,
    TrainControl,
    TrainRegressor,
    available_methods,
    register_method,
    train,
)
from sklearn_caretlike.methods import _catalogue

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 3))
y = X @ [1, 2, 3] + 2 * rng.normal(size=60)
labels = np.where(y > 0, "yes", "no")
weights = rng.uniform(0.2, 3, 60)
FOLDS = list(KFold(4, shuffle=True, random_state=0).split(X))
ALPHAS = {"alpha": [0.1, 5, 500]}
NEG_RMSE = "neg_root_mean_squared_error"


@pytest.mark.parametrize("sample_weight", [None, weights], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    ("metric", "scoring", "sign"),
    [
        ("RMSE", NEG_RMSE, -1),
        ("MAE", "neg_mean_absolute_error", -1),
        ("R2", "r2", 1),
        ("Accuracy", "accuracy", 1),
        ("ROC", "roc_auc", 1),
        ("logLoss", "neg_log_loss", -1),
        ("BalancedAccuracy", "balanced_accuracy", 1),
    ],
)
def test_scores_equal_those_of_scikit_learn(metric, scoring, sign, sample_weight):
    if metric in ("RMSE", "MAE", "R2"):
        Train, estimator, name, outcome = TrainRegressor, Ridge(), "alpha", y
    else:
        Train, estimator, name, outcome = TrainClassifier, GaussianNB(), "var_smoothing", labels
    grid = {name: [0.01, 1, 100]}
    expected = np.empty((3, 4))
    for row, value in enumerate(grid[name]):
        for column, (fit, test) in enumerate(FOLDS):
            on_fit, on_test = (
                None if sample_weight is None else sample_weight[rows] for rows in (fit, test)
            )
            fitted = clone(estimator).set_params(**{name: value}).fit(X[fit], outcome[fit], on_fit)
            expected[row, column] = get_scorer(scoring)(
                fitted, X[test], outcome[test], sample_weight=on_test
            )
    for chooser, factor in [(metric, sign), (scoring, 1)]:
        model = Train(estimator, tune_grid=grid, cv=FOLDS, metric=chooser)
        model.fit(X, outcome, sample_weight)
        assert_allclose(factor * model.results_[chooser], expected.mean(axis=1))
        assert_allclose(model.results_[f"{chooser}SD"], expected.std(axis=1, ddof=1), atol=1e-12)
        assert_allclose(factor * model.resamples_[chooser], expected[model.best_index_])


def test_a_pipeline_with_a_column_transformer_is_tuned_as_grid_search_does(penguins):
    table, mass = penguins.drop(columns="body_mass_g"), penguins["body_mass_g"]
    columns = make_column_transformer(
        (OneHotEncoder(), ["species", "sex"]), (StandardScaler(), ["bill_length_mm"])
    )
    pipe, grid = make_pipeline(columns, Ridge()), {"ridge__alpha": [100, 1, 10]}
    cv = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipe, grid, cv=cv, scoring=NEG_RMSE).fit(table, mass)
    whole = TrainRegressor(pipe, tune_grid=grid, cv=cv).fit(table, mass)
    apart = TrainRegressor(Ridge(), preprocess=columns, tune_grid={"alpha": [100, 1, 10]}, cv=cv)
    assert whole.best_params_ == search.best_params_
    for model in (whole, apart.fit(table, mass)):
        assert_allclose(model.results_["RMSE"], -search.cv_results_["mean_test_score"])
        assert_allclose(model.predict(table), search.predict(table))
        assert_allclose(model.best_estimator_.predict(table), search.predict(table))
        assert model.coefficients().index[-1] == "standardscaler__bill_length_mm"


def test_a_transformer_is_refitted_in_each_resample():
    holed = np.where(np.random.default_rng(1).random(X.shape) < 0.3, np.nan, X)
    model = TrainRegressor("lm", preprocess=SimpleImputer(), cv=FOLDS).fit(holed, y)
    pipe = make_pipeline(SimpleImputer(), LinearRegression())
    held_out = model.predictions_.sort_values("rowIndex")
    assert_allclose(held_out["pred"], cross_val_predict(pipe, holed, y, cv=FOLDS))
    assert_array_equal(held_out["obs"], y)


def test_a_transformer_that_needs_numbers_gets_a_hint(penguins):
    with pytest.raises(ValueError, match="DummyCoder"):
        train("sex ~ .", penguins, preprocess=StandardScaler())


@pytest.mark.parametrize("as_preprocess", [True, False])
def test_selection_on_noise_scores_as_chance(as_preprocess):
    noise, coin = np.random.default_rng(1).normal(size=(50, 2000)), np.arange(50) % 2
    select, knn = SelectKBest(k=20), KNeighborsClassifier()
    leaky = TrainClassifier(knn, cv=5, random_state=0).fit(select.fit_transform(noise, coin), coin)
    method, preprocess = (knn, select) if as_preprocess else (make_pipeline(select, knn), None)
    model = TrainClassifier(method, preprocess=preprocess, cv=5, random_state=0).fit(noise, coin)
    assert model.best_score_ < 0.65
    assert leaky.best_score_ > 0.85


@pytest.mark.parametrize("search", ["ours", "ours in a pipeline", "scikit-learn's"])
def test_an_inner_search_keeps_the_copies_of_a_bootstrap_together(search):
    grid, cv, knn = {"n_neighbors": [1]}, TrainControl("cv", 3), KNeighborsClassifier()
    inner = {
        "ours": TrainClassifier(knn, tune_grid=grid, cv=3),
        "ours in a pipeline": make_pipeline(StandardScaler(), TrainClassifier(knn, tune_grid=grid)),
        "scikit-learn's": GridSearchCV(knn, grid, cv=cv),
    }[search]

    def inner_score(model, X, y):
        return (model[-1] if hasattr(model, "steps") else model).best_score_

    coin = np.random.default_rng(2).permutation(60) % 2
    outer = TrainClassifier(inner, cv=TrainControl("boot", 4), metric=inner_score, random_state=0)
    assert outer.fit(X, coin).best_score_ < 0.62  # a copy as the nearest neighbour gives 0.75


def test_a_search_object_is_a_method():
    search, groups = GridSearchCV(Ridge(), ALPHAS, cv=GroupKFold(3)), np.arange(60) // 3
    model = TrainRegressor(search, cv=GroupKFold(2)).fit(X, y, groups=groups)
    with config_context(enable_metadata_routing=True):
        params = {"groups": groups}
        expected = cross_validate(search, X, y, cv=GroupKFold(2), scoring=NEG_RMSE, params=params)
    assert_allclose(model.resamples_["RMSE"], -expected["test_score"])
    best = search.fit(X, y, groups=groups).best_estimator_
    assert_allclose(model.coefficients()["estimate"], [best.intercept_, *best.coef_])


def test_the_seed_reaches_an_inner_splitter():
    control = TrainControl("cv", 3)
    model = TrainRegressor(GridSearchCV(Ridge(), ALPHAS, cv=control), cv="none", random_state=0)
    assert len({model.fit(X, y).final_model_.best_score_ for _ in range(2)}) == 1
    assert control.random_state is None


def test_out_of_bag_scores_are_the_forests_own():
    forest = RandomForestRegressor(25, random_state=0)
    model = TrainRegressor(forest, tune_grid={"max_features": [1, 3]}, cv="oob").fit(X, y)
    for size, rmse in zip([1, 3], model.results_["RMSE"], strict=True):
        alone = clone(forest).set_params(max_features=size, oob_score=True).fit(X, y)
        assert rmse == pytest.approx(root_mean_squared_error(y, alone.oob_prediction_))
    forest = RandomForestClassifier(25, random_state=0, oob_score=True)
    model = TrainClassifier(forest, cv="oob").fit(X, labels)
    assert model.best_score_ == pytest.approx(forest.fit(X, labels).oob_score_)


@pytest.mark.parametrize(
    ("method", "preprocess", "message"),
    [
        (Ridge(), None, "needs a bagged model"),
        (RandomForestRegressor(2), StandardScaler(), "refit the preprocessing"),
        (RandomForestRegressor(2), None, "never out of bag"),
    ],
)
def test_out_of_bag_refuses_what_it_cannot_score(method, preprocess, message):
    with pytest.raises(ValueError, match=message):
        TrainRegressor(method, preprocess=preprocess, cv="oob", random_state=0).fit(X, y)


@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_sparse_input_stays_sparse(container):
    def is_sparse(model, X, y):
        return sparse.issparse(X)

    model = TrainRegressor(KNeighborsRegressor(), preprocess=MaxAbsScaler(), cv=FOLDS)
    dense = clone(model).fit(X, y)
    model.set_params(metric=is_sparse).fit(container(X), y)
    assert model.best_score_ == 1
    assert_allclose(model.results_["RMSE"], dense.results_["RMSE"])
    assert_allclose(model.predict(container(X)), dense.predict(X))
    with pytest.raises(TypeError, match="toarray"):
        TrainRegressor("lm").fit(container(X), y)


def test_a_level_seen_only_in_held_out_rows_loses_no_resample():
    table = pd.DataFrame({"x": X[:, 0], "kind": ["rare", *["a", "b"] * 29, "a"]})
    for method in ("lm", Ridge()):
        model = TrainRegressor(method, cv=FOLDS).fit(table, y)
        assert np.isfinite(model.resamples_["RMSE"]).sum() == 4
        assert sorted(model.predictions_["rowIndex"]) == list(range(60))


def test_probabilities_stay_bound_to_labels_when_a_resample_lacks_a_class():
    outcome = pd.Categorical(["a", "a", *labels[2:]], ["yes", "a", "no"])
    fit, test = np.arange(20, 60), np.arange(20)
    model = TrainClassifier(LogisticRegression(), cv=[(fit, test)], metric="logLoss")
    held_out = model.fit(X, outcome).predictions_
    alone = LogisticRegression().fit(X[fit], labels[fit]).predict_proba(X[test])
    expected = np.column_stack([np.zeros(20), alone])
    assert model.classes_.tolist() == ["a", "no", "yes"]
    assert_allclose(held_out[["prob_a", "prob_no", "prob_yes"]], expected)
    assert_array_equal(held_out["obs"], outcome[test])
    model.set_params(cv=[(fit, test[2:])]).fit(X, outcome)
    assert model.best_score_ == pytest.approx(log_loss(labels[2:20], alone[2:]))


@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("a b", "1")])
def test_labels_come_back_as_given(pair):
    outcome = np.array(pair)[(y > 0).astype(int)]
    model = TrainClassifier(LogisticRegression(), cv=FOLDS).fit(X, outcome)
    assert_array_equal(model.predict(X), LogisticRegression().fit(X, outcome).predict(X))
    assert model.predict(X).dtype.kind in outcome.dtype.kind + "O"
    assert set(model.predictions_["pred"]) == set(pair)


def test_every_candidate_must_give_what_the_metric_needs():
    grid = {"logisticregression": [LogisticRegression(), SVC()]}
    model = TrainClassifier(make_pipeline(LogisticRegression()), tune_grid=grid, cv=FOLDS)
    with pytest.raises(ValueError, match="logLoss needs class probabilities"):
        model.set_params(metric="logLoss").fit(X, labels)
    svc = cross_val_score(SVC(), X, labels, cv=FOLDS, scoring="roc_auc").mean()
    assert model.set_params(metric="ROC").fit(X, labels).results_["ROC"][1] == pytest.approx(svc)


def test_weights_that_a_model_cannot_use_are_refused():
    with pytest.raises(ValueError, match="KNeighborsRegressor cannot use case weights"):
        TrainRegressor(KNeighborsRegressor()).fit(X, y, weights)


def test_rows_are_matched_by_position_in_any_library():
    table = pd.DataFrame(X, columns=["a", "b", "c"])
    model = TrainRegressor(Ridge(), cv=FOLDS)
    expected = clone(model).fit(X, y).results_
    for given in (table, pl.from_pandas(table)):
        assert_frame_equal(model.fit(given, pd.Series(y, range(60, 0, -1))).results_, expected)


class Wiper(TransformerMixin, BaseEstimator):
    """Passes its input on, and overwrites the original."""

    def fit(self, X, y):
        y[:] = 0
        return self

    def transform(self, X):
        output = np.array(X)
        (X.iloc if isinstance(X, pd.DataFrame) else X)[:] = 0.0
        return output


class InPlaceRidge(Ridge):
    def fit(self, X, y):
        super().fit(np.array(X), y)
        (X.iloc if isinstance(X, pd.DataFrame) else X)[:], y[:] = 0.0, 0
        return self

    def predict(self, X):
        return super().predict(Wiper().transform(X))


@pytest.mark.parametrize("container", [np.array, pd.DataFrame])
@pytest.mark.parametrize("preprocess", [None, Wiper()])
@pytest.mark.parametrize("registered", [False, True])
def test_work_in_place_changes_neither_the_data_nor_the_results(container, preprocess, registered):
    def r2(model, X, y):
        return model.score(X, y)

    method = InPlaceRidge()
    if registered:
        method = Method("wipe", "Wipe", regressor=InPlaceRidge, parameters={"alpha": "alpha"})
    given, outcome = container(X.copy()), y.copy()
    shared = {"tune_grid": ALPHAS, "cv": FOLDS, "metric": r2}
    model = TrainRegressor(method, preprocess=preprocess, **shared).fit(given, outcome)
    expected = TrainRegressor(Ridge(), **shared).fit(X, y)
    assert_frame_equal(model.results_, expected.results_)
    assert_allclose(model.predict(given), expected.predict(X))
    assert_allclose(model.fitted_values_, expected.predict(X))
    assert_array_equal(given, X)
    assert_array_equal(outcome, y)


@pytest.mark.parametrize("routing", [False, True])
def test_it_is_a_pipeline_step_that_gets_weights_and_groups(routing):
    groups = np.arange(60) // 3
    model = TrainRegressor(make_pipeline(Ridge()), cv=3, random_state=0)
    expected = clone(model).fit(StandardScaler().fit_transform(X), y, weights, groups)
    params = {"sample_weight": weights, "groups": groups}
    with config_context(enable_metadata_routing=routing):
        scaler = StandardScaler()
        if routing:
            scaler.set_fit_request(sample_weight=False)
            model.set_fit_request(sample_weight=True, groups=True)
        else:
            params = {f"trainregressor__{name}": value for name, value in params.items()}
        pipe = make_pipeline(scaler, model).fit(X, y, **params)
        assert_allclose(pipe.predict(X), expected.fitted_values_)
    assert_frame_equal(pipe[-1].results_, expected.results_)
    held_out = pipe[-1].predictions_
    assert (held_out.groupby(groups[held_out["rowIndex"]])["Resample"].nunique() == 1).all()


@pytest.mark.parametrize("routing", [False, True])
def test_it_works_inside_scikit_learns_own_resampling(routing):
    model = TrainClassifier(LogisticRegression(), cv=2, random_state=0)
    with config_context(enable_metadata_routing=routing):
        expected = GridSearchCV(LogisticRegression(), {"tol": [10, 1e-4]}, scoring="roc_auc")
        search = GridSearchCV(model, {"method__tol": [10, 1e-4]}, scoring="roc_auc").fit(X, labels)
        scores = cross_val_score(model, X, labels)
    assert_allclose(
        search.cv_results_["mean_test_score"],
        expected.fit(X, labels).cv_results_["mean_test_score"],
    )
    assert_allclose(scores, cross_val_score(LogisticRegression(), X, labels))


def test_a_registered_method_is_tuned_by_name(monkeypatch):
    monkeypatch.setattr(_catalogue, "_CATALOGUE", dict(_catalogue._CATALOGUE))
    method = Method(
        "shrink",
        "Shrunken Regression",
        regressor=Ridge,
        parameters={"lambda": "alpha"},
        grid=lambda given: {"lambda": [10.0**step for step in range(given.length)]},
        random=lambda given: {"lambda": given.rng.uniform(1, 2, given.length)},
    )
    register_method(method)
    assert available_methods().loc["shrink", "tuned"] == "lambda"
    model = TrainRegressor("shrink", cv=FOLDS, random_state=0).fit(X, y)
    expected = TrainRegressor(Ridge(), tune_grid={"alpha": [1.0, 10, 100]}, cv=FOLDS).fit(X, y)
    assert_allclose(model.results_, expected.results_)
    drawn = model.set_params(search="random", tune_length=4).fit(X, y).results_["lambda"]
    assert drawn[drawn.between(1, 2)].nunique() == 4
    with pytest.raises(ValueError, match="replace=True"):
        register_method(method)
    with pytest.raises(ValueError, match="Did you mean 'shrink'"):
        TrainRegressor("shrnk").fit(X, y)
    with pytest.raises(ValueError, match="cannot do a classification"):
        TrainClassifier("shrink").fit(X, labels)


@pytest.mark.parametrize("method", ["lm", Ridge()])
def test_a_pickle_holds_public_names_and_no_training_rows(method):
    table = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=labels, y=y)
    model = train("y ~ .", table, method, cv=TrainControl("cv", 3))
    saved = pickle.dumps(model)
    assert not any(cell.tobytes() in saved for cell in X.ravel())
    texts = [text for _, text, _ in pickletools.genops(saved) if isinstance(text, str)]
    modules = [text for text in texts if text.startswith("sklearn_caretlike")]
    assert modules
    assert not any("._" in module for module in modules)
    for restored in (pickle.loads(saved), deepcopy(model)):
        assert_allclose(restored.predict(table), model.predict(table))
        assert_allclose(restored.fitted_values_, model.predict(table))
        assert str(restored) == str(model)


@pytest.mark.parametrize("method", ["lm", Ridge(alpha=1e-9)])
def test_a_column_named_intercept_has_its_own_coefficient(method):
    X = pd.DataFrame({"(Intercept)": [0.0, 1, 2, 3]})
    estimates = TrainRegressor(method, cv="none").fit(X, [2, 2, 4, 8]).coefficients()["estimate"]
    assert estimates.to_dict() == pytest.approx({"(Intercept)": 1, "(Intercept)_": 2})


def test_a_text_vectoriser_is_pointed_to_a_column_transformer():
    texts, y = ["good day", "bad night"] * 5, [0, 1] * 5
    with pytest.raises(ValueError, match="make_column_transformer"):
        TrainClassifier(make_pipeline(TfidfVectorizer(), LogisticRegression())).fit(texts, y)
    words = make_column_transformer((TfidfVectorizer(), "text"))
    model = TrainClassifier(make_pipeline(words, LogisticRegression()), cv="none")
    X = pd.DataFrame({"text": texts})
    assert model.fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    "estimator",
    [
        LogisticRegression(),
        LogisticRegression(class_weight={"b": 5, "a": 1}),
        DummyClassifier(strategy="constant", constant="b"),
    ],
)
def test_a_parameter_may_name_a_text_class(estimator):
    X = np.random.default_rng(0).normal(size=(60, 2))
    y = np.where(X[:, 0] + X[::-1, 1] > 0, "b", "a")
    model = TrainClassifier(estimator, cv=KFold(3)).fit(X, y)
    expected = [
        clone(estimator).fit(X[kept], y[kept]).predict_proba(X[held])
        for kept, held in KFold(3).split(X)
    ]
    assert_allclose(model.predictions_[["prob_a", "prob_b"]], np.vstack(expected))


def test_a_wrapper_that_builds_its_own_model_gets_the_column_names():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"])
    model = TrainRegressor(TransformedTargetRegressor(), cv=3).fit(X, X["a"] - X["b"])
    assert_allclose(model.predict(X), X["a"] - X["b"])  # and a warning would be an error
