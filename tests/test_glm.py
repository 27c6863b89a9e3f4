"""The linear models against statsmodels, and their shortcut against fitting each resample."""

import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning

from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor, train
from sklearn_caretlike.models import GLMClassifier, GLMRegressor
from sklearn_caretlike.models._glm_resamples import ResampledGLM

SM_FAMILIES = {
    "gaussian": sm.families.Gaussian,
    "poisson": sm.families.Poisson,
    "binomial": sm.families.Binomial,
}


def simulate(seed, family, n_rows=120, n_columns=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_columns))
    eta = 0.3 + X @ rng.uniform(-0.5, 0.5, n_columns)
    y = {
        "gaussian": eta + rng.normal(size=n_rows),
        "poisson": rng.poisson(np.exp(eta)),
        "binomial": rng.binomial(1, 1 / (1 + np.exp(-eta))),
        "multinomial": np.digitize(eta + rng.normal(size=n_rows), [-0.2, 0.8]),
    }[family]
    return X, y, rng


@given(st.integers(0, 10**6), st.sampled_from(list(SM_FAMILIES)), st.booleans())
def test_inference_matches_statsmodels(seed, family, intercept):
    X, y, rng = simulate(seed, family)
    weights = rng.uniform(0.5, 2, len(y))
    model = GLMRegressor(family, fit_intercept=intercept).fit(X, y, sample_weight=weights)
    design = sm.add_constant(X) if intercept else X
    expected = sm.GLM(y, design, SM_FAMILIES[family](), var_weights=weights).fit(tol=1e-13)
    assert_allclose(model.coefficients()["estimate"], expected.params, atol=1e-8)
    assert_allclose(model.coefficients()["std_error"], expected.bse, rtol=1e-6)
    assert_allclose(model.summary().statistics["deviance"], expected.deviance)
    assert_allclose(model.predict(X), expected.fittedvalues, atol=1e-8)


def test_multinomial_matches_statsmodels():
    X, y, _ = simulate(0, "multinomial", n_rows=300)
    model, expected = GLMClassifier().fit(X, y), sm.MNLogit(y, sm.add_constant(X)).fit(disp=False)
    assert_allclose(model.coefficients()["estimate"], expected.params.T.ravel(), atol=1e-8)
    assert_allclose(model.coefficients()["std_error"], expected.bse.T.ravel(), rtol=1e-7)
    assert_allclose(model.predict_proba(X), expected.predict(), atol=1e-9)
    assert_allclose(model.summary().statistics["AIC"], expected.aic)


def test_proportions_with_trials_match_statsmodels():
    X, _, rng = simulate(1, "binomial")
    trials = rng.integers(5, 20, len(X))
    wins = rng.binomial(trials, 1 / (1 + np.exp(-X[:, 0])))
    model = GLMRegressor("binomial").fit(X, wins / trials, sample_weight=trials)
    counts = np.column_stack([wins, trials - wins])
    expected = sm.GLM(counts, sm.add_constant(X), sm.families.Binomial()).fit()
    assert_allclose(
        model.summary().statistics[["deviance", "AIC"]], [expected.deviance, expected.aic]
    )


@given(st.integers(0, 10**6), st.lists(st.integers(-12, 12), min_size=4, max_size=4))
def test_units_change_no_test_statistic(seed, exponents):
    X, y, _ = simulate(seed, "gaussian")
    scaled = GLMRegressor().fit((X + 100) * 10.0 ** np.array(exponents), y).coefficients()
    assert_allclose(
        scaled["statistic"][1:], GLMRegressor().fit(X, y).coefficients()["statistic"][1:]
    )


def test_aliased_terms_are_the_later_ones_and_are_named():
    X, y, _ = simulate(2, "gaussian")
    a, b, c, _ = X.T
    table = pd.DataFrame(
        {
            "a": a,
            "flat": [0.3, 0.1 + 0.2] * 60,
            "b": b,
            "sum": a + b + 1,
            "zero": 0.0,
            "c": c,
            "y": y,
        }
    )
    model = train("y ~ .", table, "lm", cv="none")
    estimates = model.coefficients()["estimate"]
    assert model.final_model_.aliased_ == ["flat", "sum", "zero"]
    assert_allclose(estimates.dropna(), sm.OLS(y, sm.add_constant(X[:, :3])).fit().params)
    assert "left out: 'flat', 'sum', 'zero'" in str(model)
    assert "left out: 'flat', 'sum', 'zero'" in str(model.summary())


def test_more_columns_than_rows_interpolates():
    X, y, _ = simulate(3, "gaussian", n_rows=10, n_columns=30)
    model = GLMRegressor().fit(X, y)
    assert model.aliased_ == [f"x{position}" for position in range(9, 30)]
    assert_allclose(model.predict(X), y, atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 3])
@given(seed=st.integers(0, 10**6))
@example(seed=4)  # the Hessian of the last step is all but singular
def test_separation_warns_and_still_predicts(n_classes, seed):
    X, _, _ = simulate(seed, "gaussian")
    y = np.digitize(X[:, 0], [0, 1][: n_classes - 1])
    with pytest.warns(ConvergenceWarning, match="separate the outcome"):
        model = GLMClassifier().fit(X, y)
    assert (model.predict(X) == y).all()
    assert np.isfinite(model.predict_proba(100 * X)).all()
    assert "separated" in str(model.summary())


@given(st.integers(0, 10**6))
def test_separated_noise_never_breaks_the_fit(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.uniform(size=(56, 10)), np.arange(56) % 4
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = TrainClassifier(cv=TrainControl("boot", 5), random_state=seed).fit(X, y)
    assert model.predictions_.filter(like="prob").sum(axis=1).between(0.999, 1.001).all()


def test_a_strong_predictor_is_not_called_separation():
    rng = np.random.default_rng(5)
    x = rng.normal(size=(2000, 1))
    assert not GLMClassifier().fit(x, 30 * x[:, 0] + rng.logistic(size=2000) > 0).separated_


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        (GLMRegressor("poisson"), [1, -1, 2], "0 or more"),
        (GLMRegressor("binomial"), [0, 1, 2], r"in \[0, 1\]"),
        (GLMRegressor("poison"), [0, 1, 2], "Did you mean 'poisson'"),
        (GLMClassifier("binomial"), [0, 1, 2], "two classes"),
    ],
)
def test_an_outcome_outside_the_family_is_refused(model, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit([[1], [2], [4]], y)


@given(
    st.integers(0, 10**6),
    st.sampled_from(["gaussian", "poisson", "binomial", "multinomial"]),
    st.sampled_from(["boot", "cv"]),
    st.sampled_from(["plain", "weights", "rare", "outlier", "aliased"]),
)
def test_all_resamples_at_once_equal_each_alone(seed, family, resampling, twist):
    X, y, rng = simulate(seed, family)
    weights = rng.integers(0, 4, len(y)) if twist == "weights" else None
    if twist == "rare":  # a dummy that some resamples lack, and that separates others
        X[:, 0] = np.arange(len(y)) < 2
    X[0, 1] *= 1e6 if twist == "outlier" else 1
    X[:, 3] = X[:, 1] - X[:, 2] if twist == "aliased" else X[:, 3]
    classifies = family in ("binomial", "multinomial")
    trainer, alone = (
        (TrainClassifier, GLMClassifier()) if classifies else (TrainRegressor, GLMRegressor(family))
    )
    settings = {"cv": TrainControl(resampling, 5), "random_state": seed}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", RuntimeWarning)  # the outlier's squared error overflows
        quick = trainer("glm", method_params={"family": family}, **settings).fit(X, y, weights)
        plain = trainer(alone, **settings).fit(X, y, weights)
    column = "prob_1" if classifies else "pred"
    rows = quick.predictions_["rowIndex"] > 0  # far out, the outlier magnifies rounding errors
    assert_allclose(quick.predictions_[column][rows], plain.predictions_[column][rows], atol=1e-6)


@pytest.mark.parametrize("family", ["gaussian", "poisson"])
@pytest.mark.parametrize("intercept", [True, False])
def test_a_resample_that_lacks_levels_is_fitted_with_the_others(family, intercept, monkeypatch):
    X, y, _ = simulate(0, family)
    X, y = np.column_stack([np.eye(len(y))[:, :3], X]), y + 1
    X[:, 0] -= 0.5 * intercept  # as if centred
    kept, held = np.arange(2, 100), np.r_[:2, 100 : len(y)]
    monkeypatch.delattr(ResampledGLM, "_fit_alone")
    settings = {"family": family, "intercept": intercept}
    quick = TrainRegressor("glm", cv=[(kept, held)], method_params=settings).fit(X, y)
    design = sm.add_constant(X[:, 2:]) if intercept else X[:, 2:]
    expected = sm.GLM(y[kept], design[kept], SM_FAMILIES[family]()).fit().predict(design[held])
    assert_allclose(quick.predictions_["pred"], expected, rtol=1e-6)
