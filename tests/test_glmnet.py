"""The elastic net against glmnet, and against the conditions that define its solution."""

from dataclasses import replace

import numpy as np
import pytest
from fixtures import build_table, each_case, read_recording
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit, softmax

from sklearn_caretlike import TrainClassifier, TrainControl, TrainRegressor, VarImp, train
from sklearn_caretlike.methods._catalogue import get_method
from sklearn_caretlike.models import GLMNetClassifier, GLMNetRegressor, GLMRegressor

FAMILIES = ["gaussian", "poisson", "binomial", "multinomial"]


@each_case(read_recording("glmnet")["nets"])
def test_matches_glmnet(case):
    table = build_table(case["table"])
    params = {name: case[name] for name in ("family", "alpha", "lambda")}
    weights = table[case["weights"]] if case["weights"] else None
    model = train(
        case["formula"], table, "glmnet", method_params=params, weights=weights, cv="none"
    )
    if hasattr(model, "predict_proba"):
        response = model.predict_proba(table[:10]).T[int(case["family"] == "binomial") :].ravel()
    else:
        response = model.predict(table[:10])
    assert_allclose(response, case["response"], rtol=1e-5)


def simulate(seed, family, shape, correlation=0.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) * (1 - correlation) + correlation * rng.normal(size=(shape[0], 1))
    eta = X[:, 0] - X[:, 1] / 2 + rng.normal(size=len(X)) / 2
    X[np.abs(X) < 0.3] = 0
    X[:, 2] = 0  # a constant column
    classes = np.argsort(np.argsort(eta)) * (2 if family == "binomial" else 3) // len(X)
    y = {"gaussian": 50 * eta, "poisson": rng.poisson(np.exp(eta))}.get(family, classes)
    return X * 10.0 ** rng.integers(-3, 4, shape[1]), y, rng.uniform(0.2, 2, len(X))


@settings(max_examples=80)
@given(
    st.integers(0, 10**6),
    st.sampled_from(FAMILIES),
    st.sampled_from([(60, 6), (25, 70)]),
    st.sampled_from([0, 0.9, 0.99]),
    st.sampled_from([0, 0.1, 0.5, 1]),
    st.sampled_from([1e-3, 0.03, 0.5]),
    st.booleans(),
)
def test_solutions_satisfy_the_optimality_conditions(
    seed, family, shape, correlation, alpha, strength, is_sparse
):
    X, y, weights = simulate(seed, family, shape, correlation)
    shares = weights / weights.sum()
    sd_x, sd_y = (np.sqrt(shares @ (v - shares @ v) ** 2) for v in (X, y))
    unit = sd_y if family == "gaussian" else 1
    build = GLMNetRegressor if family in ("gaussian", "poisson") else GLMNetClassifier
    model = build(strength * unit, l1_ratio=alpha, family=family)
    model.fit(sparse.csr_array(X) if is_sparse else X, y, weights)

    coef = np.atleast_2d(model.coef_)
    eta = X @ coef.T + model.intercept_
    mean = {"gaussian": lambda e: e, "poisson": np.exp, "binomial": expit}.get(
        family, lambda e: softmax(e, axis=1)
    )(eta)
    residuals = (np.eye(3)[y] if family == "multinomial" else y[:, None]) - mean
    varies = sd_x > 0
    beta = (coef * sd_x)[:, varies]
    pull = (residuals.T * shares) @ X[:, varies] / sd_x[varies] - strength * (1 - alpha) * beta
    l1, slack = strength * unit * alpha, 1e-6 * sd_y
    assert_allclose(shares @ residuals, 0, atol=slack)
    assert_allclose(pull[beta != 0], l1 * np.sign(beta[beta != 0]), atol=slack, rtol=0)
    assert (np.abs(pull[beta == 0]) <= l1 + slack).all()
    assert not coef[:, ~varies].any()


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_all_paths_at_once_equal_each_fit_alone_on_wide_data(family, container):
    X, y, weights = simulate(0, family, (40, 60))
    trainer = TrainRegressor if family in ("gaussian", "poisson") else TrainClassifier
    quick, plain = (
        trainer(
            method,
            tune_grid={"alpha": [0, 0.7], "lambda": [0.3, 0.05]},
            method_params={"family": family},
            metric="RMSE" if trainer is TrainRegressor else "logLoss",
            cv=TrainControl("boot", 2),
            random_state=0,
        ).fit(container(X), y, weights)
        for method in ("glmnet", replace(get_method("glmnet"), shortcut=None))
    )
    assert_allclose(quick.results_[quick.metric_], plain.results_[plain.metric_], rtol=1e-3)


@pytest.mark.parametrize("unit", [1e-50, 1e50])
def test_wide_fits_follow_units_beyond_single_precision(unit):
    X, y, weights = simulate(0, "gaussian", (25, 70))
    plain, scaled = (GLMNetRegressor(0.03 * u).fit(X, y * u, weights) for u in (1, unit))
    assert plain.coef_.any()
    assert_allclose(scaled.predict(X) / unit, plain.predict(X), atol=1e-5 * y.std())


def test_no_penalty_is_least_squares():
    X, y, _ = simulate(1, "gaussian", (60, 6), 0.9)
    assert_allclose(
        GLMNetRegressor(0).fit(X, y).predict(X), GLMRegressor().fit(X, y).predict(X), atol=1e-3
    )


@pytest.mark.parametrize("method", ["glmnet", "lasso", "ridge"])
def test_default_grids_and_importance_follow_no_units(method, sacramento):
    formula = "price ~ beds + sqft + type + latitude"
    changed = sacramento.assign(sqft=sacramento["sqft"] * 1e6, price=sacramento["price"] / 1e3)
    one, other = (
        train(formula, table, method, cv=3, random_state=0) for table in (sacramento, changed)
    )
    assert_allclose(one.results_["Rsquared"], other.results_["Rsquared"], rtol=1e-4)
    assert VarImp.from_estimator(other).importances_.index[0] == "sqft"


def test_the_path_ends_at_the_fit_and_is_plotted_by_name(sacramento):
    net = train(
        "price ~ sqft + type", sacramento, "lasso", tune_grid={"lambda": 1000}, cv="none"
    ).final_model_
    path = net.path()
    assert not path.iloc[0].any()
    assert path.index[-1] == 1000
    assert_allclose(path["sqft"].iloc[-1], net.coef_[0] * sacramento["sqft"].std(ddof=0))
    assert net.plot().get_legend().get_texts()[0].get_text() == "sqft"


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"fraction": 0.5}, "Use glmnet's 'lambda'"),
        ({"lambda": -1}, r"lambda \(strength\) must be"),
    ],
)
def test_bad_parameters_are_explained(grid, message, sacramento):
    with pytest.raises(ValueError, match=message):
        train("price ~ sqft", sacramento, "lasso", tune_grid=grid)
