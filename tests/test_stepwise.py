"""Stepwise models against caret and a search by refits; randomGLM against its definition."""

import numpy as np
import pytest
import statsmodels.api as sm
from fixtures import assert_matches, build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from sklearn_caretlike import train
from sklearn_caretlike.models import (
    GLMRegressor,
    RandomGLMClassifier,
    RandomGLMRegressor,
    StepwiseRegressor,
)


@each_case(read_recording("stepwise")["cases"])
def test_terms_and_coefficients_are_carets(case):
    model = train(
        case["formula"],
        build_table(case["table"]),
        method=case["method"],
        method_params=dict(case["params"]),
        weights=case["weights"],
        cv="none",
    )
    table = model.coefficients()
    assert ["".join(filter(str.isalnum, term)) for term in table.index] == [
        "".join(filter(str.isalnum, term)) for term in case["terms"]
    ]
    assert_matches(table, {"estimate": case["estimate"]}, rtol=1e-6)
    # R's standard errors come from the weights of its last step but one.
    assert_matches(table, {"std_error": case["std_error"]}, rtol=1e-3)
    dropped = model.final_model_.dropped_
    assert len(dropped) + len(table) - 1 == model.final_model_.n_features_in_
    assert f"dropped {dropped[0]!r}" in str(model.summary())


@given(
    st.integers(0, 10**6),
    st.sampled_from(["backward", "both", "forward"]),
    st.sampled_from(["gaussian", "poisson"]),
)
def test_the_search_equals_refitting_every_neighbour(seed, direction, family):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(40, 5)) + 2 * rng.normal(size=(40, 1))
    y = rng.poisson(np.exp(1 + 0.3 * (X[:, 0] - X[:, 1])))

    def aic(inside):
        return GLMRegressor(family).fit(X * inside, y).summary().statistics["AIC"]

    inside = np.full(5, direction != "forward")
    while True:
        movable = {"backward": inside, "forward": ~inside, "both": np.ones(5, bool)}[direction]
        best = min([inside, *(inside ^ np.eye(5, dtype=bool)[movable])], key=aic)
        if best is inside:
            break
        inside = best
    model = StepwiseRegressor(family, direction=direction).fit(X, y)
    np.testing.assert_allclose(model.coef_, GLMRegressor(family).fit(X * inside, y).coef_)


@pytest.mark.parametrize("params", [{"k": -1}, {"k": "cp"}, {"direction": "up"}])
def test_bad_settings_are_named(params):
    with pytest.raises(ValueError, match=f"^{next(iter(params))}.* must be"):
        StepwiseRegressor(**params).fit(np.eye(4), np.arange(4.0))


def test_random_glm_finds_a_product_only_at_its_order():
    X = np.random.default_rng(0).normal(size=(400, 4))
    y = 1 + X[:, 0] * X[:, 1]
    first, second = (
        RandomGLMRegressor(order, n_bags=10, random_state=0).fit(X[:200], y[:200])
        for order in (1, 2)
    )
    assert first.score(X[200:], y[200:]) < 0.1
    np.testing.assert_allclose(second.predict(X[200:]), y[200:], atol=1e-6)
    assert second.feature_importances_[:2].min() > second.feature_importances_[2:].max()


def test_random_glm_of_strong_columns_nears_the_plain_fit():
    rng = np.random.default_rng(0)
    X = rng.normal(5, 1, size=(2000, 2))
    y = X[:, 0] - X[:, 1] + rng.logistic(size=2000)
    numbers = RandomGLMRegressor(random_state=0).fit(X, y).predict(X)
    np.testing.assert_allclose(numbers, LinearRegression().fit(X, y).predict(X), atol=0.05)
    proba = RandomGLMClassifier(random_state=0).fit(X, y > 0).predict_proba(X)
    plain = sm.Logit(y > 0, sm.add_constant(X)).fit(disp=False).predict()
    np.testing.assert_allclose(proba, np.c_[1 - plain, plain], atol=0.01)
