import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from fixtures import build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.inspection import permutation_importance
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from sklearn_caretlike import NearZeroVarDropper, TrainClassifier, TrainRegressor, VarImp, train


def simulate(seed=0, n_rows=150):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=["noise", "strong", "weak"])
    X["group"] = rng.choice(["a", "b", "c"], n_rows)
    y = 4 * X["strong"] + X["weak"] + 4 * (X["group"] == "b") + rng.normal(size=n_rows) / 2
    return X, y


TRUE_ORDER = ["strong", "group", "weak", "noise"]


def order(var_imp):
    return var_imp.importances_.index.tolist()


@each_case(read_recording("importance")["var_imp"])
def test_matches_caret(case):
    model = train(case["formula"], build_table(case["table"]), case["method"], cv="none")
    importances = VarImp.from_estimator(model).importances_
    assert_allclose(importances[list(case["overall"])], list(case["overall"].values()), atol=1e-3)


def test_a_category_gets_the_z_of_its_joint_test():
    X, y = simulate()
    y = y - 3.7 * (X["group"] == "b")
    fit = smf.ols("y ~ noise + strong + weak + group", X.assign(y=y)).fit()
    p_value = fit.wald_test("group[T.b] = 0, group[T.c] = 0", use_f=False, scalar=True).pvalue
    importances = VarImp("lm", scale=False).fit(X, y).importances_
    assert_allclose(importances["group"], stats.norm.isf(p_value / 2))
    assert_allclose(importances["weak"], abs(fit.tvalues["weak"]))


@given(
    st.integers(0, 100), st.integers(-6, 6), st.sampled_from([None, "lm", Lasso(0.1), Ridge(50)])
)
def test_units_and_column_order_change_no_importance(seed, exponent, estimator):
    X, y = simulate(seed)
    changed = X.assign(strong=X["strong"] * 10.0**exponent).iloc[:, ::-1]
    before, after = (VarImp(estimator).fit(table, y).importances_ for table in (X, changed))
    assert_allclose(after[before.index], before, atol=0.05)  # the lasso's own tolerance


@pytest.mark.parametrize("estimator", [None, "lm"])
def test_the_order_of_levels_changes_nothing(estimator):
    X, y = simulate()
    reordered = X.assign(group=pd.Categorical(X["group"], ["b", "c", "a"]))
    before, after = (VarImp(estimator).fit(table, y).importances_ for table in (X, reordered))
    pd.testing.assert_series_equal(before, after)


def encoded(model):
    encoder = make_column_transformer((OneHotEncoder(), ["group"]), remainder=StandardScaler())
    return make_pipeline(encoder, model)


@pytest.mark.parametrize(
    ("model", "measure"),
    [
        (encoded(Ridge()), "standardised coefficients"),
        (GridSearchCV(encoded(Ridge()), {"ridge__alpha": [1, 2]}), "standardised coefficients"),
        (encoded(GradientBoostingRegressor(random_state=0)), "own importances"),
        (encoded(KNeighborsRegressor()), "RMSE under permutation"),
        (encoded(TrainRegressor(Ridge(), cv="none")), "standardised coefficients"),
        (TrainRegressor(encoded(Ridge()), cv="none"), "standardised coefficients"),
        (TrainRegressor("lm", preprocess=["center", "scale"], cv="none"), "|t|"),
    ],
)
def test_it_sees_through_wrappers_to_the_original_columns(model, measure):
    X, y = simulate()
    var_imp = VarImp.from_estimator(model.fit(X, y), X, y, random_state=0)
    assert order(var_imp) == TRUE_ORDER
    assert measure in var_imp.measure_
    assert measure in str(var_imp)


def test_standardised_coefficients_follow_their_formula():
    X, y = simulate()
    X = X.drop(columns="group") * [1, 1000, 0.001]
    for rows in (X.to_numpy(), sparse.csr_array(X.to_numpy())):
        model = Ridge(solver="lsqr").fit(rows, y)
        values = VarImp.from_estimator(model, rows, y, scale=False).feature_importances_
        assert_allclose(values, np.abs(model.coef_) * X.std(ddof=0))


def test_permutation_matches_scikit_learn_and_finds_columns_by_name():
    X, y = simulate()
    model = train("y ~ strong + group", X.assign(y=y), cv="none")
    found = VarImp.from_estimator(
        model, X.iloc[:, ::-1], y, method="permutation", scale=False, random_state=1
    )
    expected = permutation_importance(
        model, X[["strong", "group"]], y, scoring="neg_root_mean_squared_error", random_state=1
    )
    assert order(found) == ["strong", "group"]
    assert_allclose(found.feature_importances_, expected.importances_mean)


def test_a_trained_model_needs_no_data_even_after_pickling():
    X, y = simulate()
    model = TrainRegressor(KNeighborsRegressor(), cv="none").fit(X, y)
    for version in (pickle.loads(pickle.dumps(model)), model):
        var_imp = VarImp.from_estimator(version)
        pd.testing.assert_series_equal(var_imp.importances_, VarImp().fit(X, y).importances_)
    with pytest.raises(ValueError, match="Pass X and y"):
        VarImp.from_estimator(model, method="permutation")


def test_after_pca_it_ranks_the_components():
    X, y = simulate()
    model = TrainRegressor("lm", preprocess="pca", cv="none").fit(X, y)
    assert set(order(VarImp.from_estimator(model))) == set(model.coefficients().index[1:])
    assert order(VarImp.from_estimator(model))[0].startswith("PC")
    numbers = X.drop(columns="group")
    selector = VarImp(make_pipeline(PCA(), Ridge()), random_state=0).fit(numbers, y)
    assert order(selector) == ["strong", "weak", "noise"]


def test_a_dropped_or_aliased_column_gets_zero_and_the_last_place():
    X, y = simulate()
    X = X.assign(flat=1.0, copy=X["strong"])[["flat", *X, "copy"]]
    model = make_pipeline(NearZeroVarDropper(), TrainRegressor("lm", cv="none")).fit(X, y)
    importances = VarImp.from_estimator(model).importances_
    assert importances.index.tolist() == [*TRUE_ORDER, "flat", "copy"]
    assert importances.tolist()[-2:] == [0, 0]


def test_a_perfect_predictor_ranks_first():
    X, _ = simulate()
    with pytest.warns(ConvergenceWarning):
        model = TrainClassifier(cv="none").fit(X, X["weak"] > 0)
    assert order(VarImp.from_estimator(model))[0] == "weak"


def test_one_predictor_or_equal_ones_get_100():
    X, y = simulate()
    assert VarImp("lm").fit(X[["weak"]], y).importances_.tolist() == [100]
    assert VarImp().fit(X[["weak"]].assign(twin=X["weak"]), y).importances_.tolist() == [100, 100]


@pytest.mark.parametrize("method", ["auto", "permutation", "filter", "information"])
def test_as_a_selector_it_keeps_columns_as_they_came(method):
    X, y = simulate(n_rows=400)
    selector = VarImp("lm", method=method, max_features=2, random_state=0)
    pd.testing.assert_frame_equal(selector.fit_transform(X, y), X[["strong", "group"]])
    assert selector.fit_transform(pl.from_pandas(X), y).equals(
        pl.from_pandas(X[["strong", "group"]])
    )


def test_threshold_is_on_the_scale_shown():
    X, y = simulate()
    assert VarImp("lm", threshold=1).fit(X, y).dropped_ == ["noise"]
    with pytest.raises(ValueError, match="VarImp would drop all"):
        VarImp("lm", threshold=101).fit(X, y)


def test_errors_say_what_is_missing():
    X, y = simulate()
    X = X.drop(columns="group")
    with pytest.raises(NotFittedError):
        VarImp.from_estimator(Ridge())
    with pytest.raises(ValueError, match=r"units of the columns.*Pass X and y"):
        VarImp.from_estimator(Ridge().fit(X, y))
    with pytest.raises(ValueError, match="no importances of its own"):
        VarImp.from_estimator(KNeighborsRegressor().fit(X, y), X, y, method="model")
    with pytest.raises(ValueError, match="needs an estimator"):
        VarImp(method="permutation").fit(X, y)


def test_names_stay_text_in_html_and_plots():
    X, y = simulate()
    var_imp = VarImp().fit(X.rename(columns={"strong": "<b>$x$</b>"}), y)
    assert "&lt;b&gt;$x$" in var_imp._repr_html_()
    ax = var_imp.plot()
    assert "<b>$x$</b>" in [label.get_text() for label in ax.get_yticklabels()]
