"""Trees and forests agree with what fixtures/trees.R recorded, and work in the whole workflow."""

import numpy as np
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.inspection import partial_dependence, permutation_importance

from sklearn_caretlike import RecursiveFeatureSelector, TrainClassifier, TrainRegressor, VarImp
from sklearn_caretlike.models import (
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)

RECORDED = read_recording("trees")

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 6))
y = 3 * X[:, 0] + 2 * X[:, 1] + rng.normal(size=150)
labels = np.array(["low", "mid", "top"])[np.digitize(y, [-1.5, 1.5])]
each_task = pytest.mark.parametrize(
    ("Train", "outcome"), [(TrainRegressor, y), (TrainClassifier, labels)], ids=["y", "labels"]
)


def data_of(case):
    table = build_table(case["table"])
    return table[case["x"]], table[case["y"]], case["y"] == "price"


@each_case(RECORDED["trees"])
def test_trees_are_rparts(case):
    X, y, is_number = data_of(case)
    tree = (TreeRegressor if is_number else TreeClassifier)(**case["params"]).fit(X, y)
    assert_matches(tree.cp_table_, case["cp_table"], 1e-9)
    assert_allclose(
        (tree.predict if is_number else tree.predict_proba)(X[::10]), case["every_tenth"]
    )


@each_case(RECORDED["tuning"])
def test_tuning_is_carets(case):
    X, y, is_number = data_of(case)
    Train = TrainRegressor if is_number else TrainClassifier
    model = Train(case["method"], cv=splits_of(case), tune_grid=case["grid"]).fit(X, y)
    assert_matches(model.results_, case["results"], 1e-9)


@each_case(RECORDED["forests"])
def test_forests_match_rs_in_error_and_importance(case):
    """The draws differ, so allow 3% of a squared error, or three more misclassified rows."""
    X, y, is_number = data_of(case)
    Forest = ForestRegressor if is_number else ForestClassifier
    forest = Forest(1000, random_state=0).fit(X, y)
    extra = Forest(1000, splitrule="extratrees", random_state=0).fit(X, y)
    assert forest.mtry_ == case["mtry"]
    for model, peer in (forest, "randomForest"), (forest, "ranger"), (extra, "extratrees"):
        assert model.oob_error_ <= case[peer] + (0.03 * case[peer] if is_number else 3 / len(y))
    forest.set_params(mtry=2).fit(X, y)
    assert_allclose(forest.impurity_importances_, case["impurity"], rtol=0.15)
    assert_allclose(forest.permutation_importances_, case["permutation"], rtol=0.15)


@each_task
@pytest.mark.parametrize("weights", [None, rng.uniform(0.2, 3, 150)], ids=["plain", "weighted"])
@pytest.mark.parametrize(
    ("method", "grid"),
    [
        ("rpart", {"cp": [0, 0.02, 0.2], "maxdepth": [1, 3, 30]}),
        ("rf", {"mtry": [1, 4], "ntree": [1, 4, 9]}),
        ("extraTrees", {"mtry": [2], "numRandomCuts": [2], "ntree": [3, 8]}),
    ],
)
def test_shortcuts_equal_fitting_each_candidate(Train, outcome, weights, method, grid):
    holed = np.where(np.random.default_rng(1).random(X.shape) < 0.1, np.nan, X)
    drawn = np.random.default_rng(2).integers(0, 100, 100)
    splits = [(drawn, np.arange(100, 150))]
    params = {"cv": splits, "random_state": 0}
    together = Train(method, tune_grid=grid, **params).fit(holed, outcome, sample_weight=weights)
    for row in together.results_.to_dict("records"):
        alone = Train(method, tune_grid={name: row[name] for name in grid}, **params)
        model = alone.fit(holed, outcome, sample_weight=weights).final_model_
        model.fit(holed[drawn], outcome[drawn], None if weights is None else weights[drawn])
        predicted, held_out = model.predict(holed[100:]), None if weights is None else weights[100:]
        if Train is TrainRegressor:
            name, scores = "MAE", abs(predicted - outcome[100:])
        else:
            name, scores = "Accuracy", predicted == outcome[100:]
        assert row[name] == pytest.approx(np.average(scores, weights=held_out))


@pytest.mark.parametrize(("Forest", "outcome"), [(ForestRegressor, y), (ForestClassifier, labels)])
def test_a_forest_does_not_depend_on_its_threads(Forest, outcome):
    one, two = (Forest(120, n_jobs=n, random_state=0).fit(X, outcome) for n in (1, 2))
    many = np.random.default_rng(1).normal(size=(5000, 6))
    assert_array_equal(one.predict(many), two.predict(many))
    assert_array_equal(one.predict(many)[-3:], one.predict(many[-3:]))
    for name in "oob_error_", "permutation_importances_", "impurity_importances_":
        assert_array_equal(getattr(one, name), getattr(two, name))


@each_task
def test_tuning_does_not_depend_on_its_threads(Train, outcome):
    params = {"cv": 3, "method_params": {"ntree": 20}, "random_state": 0}
    one, two = (Train("rf", n_jobs=n, **params).fit(X, outcome) for n in (1, 2))
    assert_frame_equal(one.results_, two.results_, check_exact=True)


@each_task
def test_oob_resampling_reports_the_forests_own_error(Train, outcome):
    model = Train("rf", cv="oob", method_params={"ntree": 60}, random_state=0).fit(X, outcome)
    error = model.best_score_**2 if Train is TrainRegressor else 1 - model.best_score_
    assert error == pytest.approx(model.final_model_.oob_error_)
    with pytest.raises(ValueError, match="bagged"):
        Train("rpart", cv="oob").fit(X, outcome)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("rpart2", {"maxdepth": [1, 2, 3]}),
        ("rf", {"mtry": [2, 4, 6]}),
        ("ranger", {"mtry": [2, 4, 6], "splitrule": ["extratrees", "gini"], "min.node.size": [1]}),
        ("extraTrees", {"mtry": [2, 4, 6], "numRandomCuts": [1, 2, 3]}),
    ],
)
def test_default_grids(method, expected):
    results = TrainClassifier(method, cv=2, random_state=0).fit(X[:40], labels[:40]).results_
    assert {name: sorted(set(results[name])) for name in expected} == expected


@pytest.mark.parametrize("length", [2, 3, 8])
def test_the_default_cps_are_distinct_values_of_the_cp_table(length):
    cps = TrainRegressor("rpart", cv=2, tune_length=length, random_state=0).fit(X, y).results_["cp"]
    assert cps.nunique() == length
    assert set(cps) <= set(TreeRegressor(0).fit(X, y).cp_table_["CP"])


@each_task
@pytest.mark.parametrize("method", ["rpart", "rpart2", "rf", "ranger", "extraTrees", "treebag"])
def test_random_search_finds_a_model_that_learns(Train, outcome, method):
    search = "grid" if method == "treebag" else "random"
    model = Train(method, cv=2, search=search, tune_length=2, random_state=0).fit(X, outcome)
    assert model.best_score_ < y.std() if Train is TrainRegressor else model.best_score_ > 0.45


def test_importance_is_by_permutation_which_many_values_do_not_fool():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(300, 2)), rng.integers(0, 2, 300)])
    y = X[:, 2] + rng.normal(size=300)
    params = {"method_params": {"ntree": 60}, "random_state": 0}
    assert ForestRegressor(60, random_state=0).fit(X, y).impurity_importances_.argmin() == 2
    ranked = VarImp("rf", **params).fit(X, y)
    selector = RecursiveFeatureSelector("rf", sizes=[1], cv=3, **params).fit(X, y)
    assert ranked.feature_importances_.argmax() == selector.ranking_.argmin() == 2
    assert "permutation" in ranked.measure_
    assert "permutation" in selector.measure_


@pytest.mark.parametrize(
    ("model", "outcome"),
    [
        (TreeRegressor(), y),
        (TreeClassifier(), y > 0),
        (ForestRegressor(30, random_state=0), y),
        (ForestClassifier(30, random_state=0), y > 0),
    ],
)
def test_scikit_learns_inspection_tools(model, outcome):
    model.fit(X, outcome)
    drops = permutation_importance(model, X, outcome, n_repeats=2, random_state=0)
    assert drops.importances_mean.argsort()[-2:].tolist() == [1, 0]
    low, _, high = partial_dependence(model, X, [0], grid_resolution=3)["average"][0]
    assert high > low + outcome.std()
