"""Formulas mean what they mean in R, and never evaluate anything but what was typed."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from sklearn_caretlike import TrainClassifier, TrainRegressor, train
from sklearn_caretlike.preprocessing import FormulaTerms

SMALL = pd.DataFrame(
    {
        "a": [1, 2, 4, 7, 8, 12],
        "b": [3, 1, 4, 1, 5, 9],
        "g": list("uvwuvw"),
        "h": list("pqpqpq"),
        "t": [True, False, True, True, False, False],
    }
)


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 5, (36, 3)), columns=["a", "b", "y"])
    return table.assign(g=list("uvw") * 12, k=np.repeat([1, 2, 10], 12))


def fit(formula, data, **params):
    return train(formula, data, "lm", cv="none", **params)


def terms(formula, data, **params):
    return fit(formula, data, **params).coefficients().index.tolist()[1:]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [  # The columns of R's model.matrix.
        ("a * g", "a g_v g_w a:g_v a:g_w"),
        ("a:g", "a:g_u a:g_v a:g_w"),
        ("g / a", "g_v g_w g_u:a g_v:a g_w:a"),
        ("a + a:b + b:g", "a a:b b:g_v b:g_w"),
        ("(. - g - k)^2", "a b a:b"),
        ("a:b + b + a + a", "b a a:b"),
        ("factor(k)", "factor(k)_2 factor(k)_10"),
    ],
)
def test_terms_expand_as_in_r(data, formula, expected):
    assert terms(f"y ~ {formula}", data) == expected.split()


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("I(a > 2 & b > 2)", [0, 0, 1, 0, 1, 1]),
        ("I(a == 7 & t | b == 9)", [0, 0, 0, 1, 0, 1]),
        ("I(!t)", [0, 1, 0, 0, 1, 1]),
        ("I(!a > 2)", [1, 1, 0, 0, 0, 0]),
        ("I(g != 'u')", [0, 1, 1, 0, 1, 1]),
        ("I(g == 'a and b')", [0] * 6),
        ("I(t + (a > 2))", [1, 0, 2, 2, 1, 1]),
        ("I(-a^2)", [-1, -4, -16, -49, -64, -144]),
        ("pmax(a, b, 5)", [5, 5, 5, 7, 8, 12]),
        ("pmin(a, 3, b)", [1, 1, 3, 1, 3, 3]),
        ("round(a / 3, digits=2 - 1)", [0.3, 0.7, 1.3, 2.3, 2.7, 4]),
        ("ifelse(g == 'u', a, b)", [1, 1, 4, 7, 5, 9]),
        ("log(a, 2)", np.log2(SMALL["a"])),
    ],
)
def test_expressions_have_rs_values_and_keep_their_spelling(term, expected):
    result = FormulaTerms(term).fit_transform(SMALL)
    assert_allclose(result[term].astype(float), expected)


def test_small_integers_do_not_overflow():
    result = FormulaTerms("I(a^3)").fit_transform(SMALL.astype({"a": "int8"}))
    assert result.iloc[-1, 0] == 12**3


@pytest.mark.parametrize(
    ("term", "value", "expected"),
    [  # R's predict(poly(a, 2), value), and likewise for bs.
        ("poly(a, 2)", 3, [-0.288675134595, -0.11621429112]),
        ("poly(a, 2)", 20, [1.551628848447, 5.61574979130]),
        ("bs(a, df=4)", 3, [0.6367150744255, 0.1771247831854, 0.01469237832874, 0]),
        ("bs(a, df=4)", 0, [-0.8927206974345, 0.0687684930109, -0.00183654729109, 0]),
        ("bs(a, df=4)", 14, [-0.0101716465353, 0.2053890165778, -1.43144859443945, 2.2362312244]),
        ("scale(a)", 20, [(20 - SMALL["a"].mean()) / SMALL["a"].std(ddof=1)]),
        ("I(2 * center(a))", 20, [2 * (20 - SMALL["a"].mean())]),
    ],
)
def test_learning_functions_reuse_their_training_state(term, value, expected):
    fitted = pickle.loads(pickle.dumps(FormulaTerms(term).fit(SMALL)))
    assert_allclose(fitted.transform(pd.DataFrame({"a": [value]})), [expected], atol=1e-9)


def test_a_spline_survives_resampling(data):
    # Without inner knots, bs spans the cubics.
    spline, cubic = (train(f"y ~ {x}", data, cv=4, random_state=0) for x in ("bs(a)", "poly(a, 3)"))
    assert_allclose(spline.resamples_["RMSE"], cubic.resamples_["RMSE"])


def test_missing_values_lose_no_row():
    holed = SMALL.assign(a=SMALL["a"].where(SMALL["a"] != 4)).set_axis([5] * 6)
    result = FormulaTerms("log(a) + poly(a, 2) + I(a > 2) + a:g").fit_transform(holed)
    assert result.index.equals(holed.index)
    assert (result.isna().to_numpy() == holed[["a"]].isna().to_numpy()).all()


@pytest.mark.parametrize(
    "name",
    [
        "a b",
        "Grad.Rate",
        "c(d)",
        "class",
        "größe",
        0,
        "1/0",
        "<b>",
        "Intercept",
        "_c1_",
        "x~z",
        ".",
    ],
)
def test_odd_names_are_kept(data, name):
    renamed = data.rename(columns={"a": name})
    assert terms("y ~ .", renamed)[0] == str(name)
    assert terms(f"y ~ . - `{name}`", renamed) == ["b", "g_v", "g_w", "k"]
    assert_allclose(
        fit(f"y ~ `{name}` * b + log(`{name}`)", renamed).predict(renamed),
        fit("y ~ a * b + log(a)", data).predict(data),
    )


@given(st.text(min_size=1).filter(lambda name: name not in SMALL))
def test_any_name_passes_through_a_dot(name):
    table = SMALL[["a", "b", "t"]].rename(columns={"a": name})
    result = FormulaTerms("(. - t)^2").fit_transform(table)
    assert result.columns.tolist() == [name, "b", f"{name}:b"]
    assert_allclose(result.iloc[:, 2], SMALL["a"] * SMALL["b"])


@pytest.mark.parametrize("formula", ["y ~ .", "log(y) ~ .", "y ~ . - y", "I(y / 2) ~ . + a"])
def test_the_outcome_stays_out_of_the_dot(data, formula):
    assert terms(formula, data) == ["a", "b", "g_v", "g_w", "k"]


def test_every_column_of_the_outcome_stays_out_of_interactions(data):
    assert terms("I(y / k) ~ (. - g)^2", data) == ["a", "b", "a:b"]


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [("k", TrainRegressor), ("factor(k)", TrainClassifier), ("I(y > 3)", TrainClassifier)],
)
def test_the_outcome_picks_the_task(data, outcome, kind):
    assert type(train(f"{outcome} ~ a", data, cv="none")) is kind


def test_a_numeric_zero_one_outcome_warns(data):
    with pytest.warns(UserWarning, match=r"write factor\(y\)"):
        fit("y ~ a", data.assign(y=[0, 1] * 18))


def test_weights_name_a_column(data):
    named = fit("y ~ .", data, weights="k").coefficients()
    repeated = fit("y ~ . - k", data.loc[data.index.repeat(data["k"])]).coefficients()
    pd.testing.assert_series_equal(named["estimate"], repeated["estimate"])
    assert "k" in terms("y ~ . + k", data, weights="k")


def test_groups_name_a_column(data):
    named = train("y ~ .", data, cv=3, groups="g", random_state=0)
    passed = train("y ~ a + b + k", data, cv=3, groups=data["g"].tolist(), random_state=0)
    pd.testing.assert_frame_equal(named.resamples_, passed.resamples_)


@pytest.mark.parametrize("fit_on", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize("predict_on", [pd.DataFrame, pl.from_pandas])
def test_predict_finds_columns_by_name_on_one_row(data, fit_on, predict_on):
    formula = "y ~ poly(a, 2) + factor(k) + g * a"
    row = data.loc[[20], ["k", "g", "a"]].assign(note="new")
    predicted = fit(formula, fit_on(data)).predict(predict_on(row))
    assert_allclose(predicted, fit(formula, data).fitted_values_[[20]])


def test_predict_names_an_absent_column(data):
    with pytest.raises(ValueError, match=r"needs 'a'.*Did you mean 'A'"):
        fit("y ~ .", data).predict(data.rename(columns={"a": "A"}))


def test_a_wide_table():
    wide = pd.DataFrame(np.random.default_rng(0).random((8, 5000))).add_prefix("v")
    model = fit("y ~ . - id", wide.assign(id=list("abcdefgh"), y=np.arange(8.0)))
    assert model.coefficients().index[1:].tolist() == wide.columns.tolist()
    with pytest.raises(ValueError, match="more than 50,000 terms"):
        fit("v0 ~ .^2", wide)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("a + b", "outcome ~ predictors"),
        ("y ~ A", "names 'A'.*Did you mean 'a'"),
        ("y ~ . - id", "names 'id'"),
        ("y ~ a +", "Cannot read the formula"),
        ("y ~ a | g", "only inside a function"),
        ("y ~ a b", "between `a` and `b`"),
        ("y ~ a %in% g", "a:b for nesting"),
        ("y ~ a - 1", "removes the intercept"),
        ("y ~ 1", "no predictors"),
        ("y ~ a + log(y)", "'y' is also among the predictors"),
        ("y ~ lg(a)", "Did you mean 'log'"),
        ("y ~ log(k - 1)", "undefined in 12 rows"),
        ("y ~ log(g)", "'g' is .*to_numeric"),
        ("y ~ I(g * 2)", "'g' is .*to_numeric"),
        ("y + a ~ b", "one outcome"),
        ("scale(y) ~ b", "fixed function"),
    ],
)
def test_a_bad_formula_is_explained(data, formula, message):
    with pytest.raises(ValueError, match=message):
        fit(formula, data)
