"""Any sound table gives the same model; any other, a message that names the column."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.linear_model import Ridge

from sklearn_caretlike import (
    PreProcess,
    RecursiveFeatureSelector,
    TrainClassifier,
    TrainRegressor,
    train,
)
from sklearn_caretlike.preprocessing import DummyCoder, FormulaTerms

N = 24
NUMBER_TYPES = ["float32", "float64", "Float64", "Int8", "object", "int64[pyarrow]"]
TEXT_TYPES = ["object", "string", "category", "string[pyarrow]"]
BOOL_TYPES = ["bool", "boolean", "object", "bool[pyarrow]"]


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"a": rng.random(N), "g": list("uvww") * 6, "y": rng.random(N)})


def fit(table, formula="y ~ ."):
    return train(formula, table, cv="none")


def least_squares(data):
    design = np.column_stack([np.ones(N), data["a"], data["g"] == "v", data["g"] == "w"])
    return np.linalg.lstsq(design, data["y"], rcond=None)[0]


@st.composite
def tables(draw):
    """Draw a table in plain dtypes, and the same in other dtypes with an odd index."""
    row = st.tuples(st.integers(-99, 99), st.sampled_from("uvw"), st.booleans())
    plain = pd.DataFrame(draw(st.lists(row, min_size=1, max_size=8)), columns=["a", "g", "t"])
    choices = {"a": NUMBER_TYPES, "g": TEXT_TYPES, "t": BOOL_TYPES}
    odd = plain.astype({name: draw(st.sampled_from(types)) for name, types in choices.items()})
    n = len(plain)
    indexes = [[0] * n, range(n, 0, -1), [np.nan] * n, pd.MultiIndex.from_arrays([["i"] * n] * 2)]
    return plain, odd.set_axis(draw(st.sampled_from(indexes)))


@given(tables())
def test_dummies_match_pandas_in_any_dtype(pair):
    plain, odd = pair
    coded = DummyCoder().fit_transform(odd)
    expected = pd.get_dummies(plain, columns=["g"], drop_first=True, dtype=float).astype(float)
    assert_frame_equal(coded, expected.set_axis(odd.index)[coded.columns], check_column_type=False)
    assert set(coded) == set(expected)


@given(tables())
def test_dtypes_and_indexes_change_no_model_and_no_data(pair):
    plain, odd = (table.assign(y=np.sin(np.arange(len(table)) + 1)) for table in pair)
    before = odd.copy(deep=True)
    formula = "y ~ . + I(a^2) + a:g + I(t & a > 0)"
    assert_allclose(fit(odd, formula).predict(odd), fit(plain, formula).predict(plain))
    assert_frame_equal(odd, before)


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("a", dtype) for dtype in NUMBER_TYPES]
    + [("g", dtype) for dtype in TEXT_TYPES]
    + [("t", dtype) for dtype in BOOL_TYPES[1:]],
)
def test_a_missing_value_stays_missing_in_any_dtype(name, dtype):
    values = {"a": [1, None, 2], "g": ["u", None, "v"], "t": [True, None, False]}[name]
    table = pd.DataFrame({name: pd.Series(values, dtype=dtype), "b": [1, 2, 3]})
    derived = FormulaTerms(f"{name} * b + I({name} == 1)").fit_transform(table)
    coded = DummyCoder().fit_transform(derived).drop(columns="b")
    assert (coded.isna().to_numpy().T == [False, True, False]).all()
    with pytest.raises(ValueError, match=rf"missing values \(NaN\) in '{name}'.*Impute"):
        fit(table, "b ~ .")


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        pl.from_pandas,
        lambda X: X.to_numpy(dtype=object),
        lambda X: X.to_numpy(dtype=object).tolist(),
        lambda X: DummyCoder().fit_transform(X).to_numpy(),
        lambda X: X.set_axis([0, "g"], axis=1),
        lambda X: X.set_axis([np.nan, "g"], axis=1),
    ],
)
def test_every_container_gives_the_same_model(data, convert):
    X = convert(data[["a", "g"]])
    model = TrainRegressor("lm", cv=3, random_state=0).fit(X, data["y"].tolist())
    reference = train("y ~ .", data, "lm", cv=3, random_state=0)
    assert_allclose(model.coefficients()["estimate"], least_squares(data))
    assert_allclose(model.results_["RMSE"], reference.results_["RMSE"])
    assert_allclose(model.predict(X), reference.predict(data))


def test_arrays_are_neither_written_to_nor_shared():
    values = np.random.default_rng(0).random((N, 3))
    values.flags.writeable = False
    X, y = values[:, :2], values[:, 2]
    model = TrainRegressor(formula="scale(x0) + x1", cv=3).fit(X, y, sample_weight=y)
    assert model.predict(X).shape == (N,)
    for step in (DummyCoder(), FormulaTerms()):
        assert not np.shares_memory(step.fit_transform(X), values)


def test_rows_are_matched_by_position(data):
    y = data["y"].set_axis(data.index[::-1])
    model = TrainRegressor(cv=3).fit(data[["a", "g"]], y)
    assert_allclose(model.coefficients()["estimate"], least_squares(data))


@pytest.mark.parametrize("labels", [[0, 1], [False, True], ["a b", "c"], ["1", "2"]])
def test_labels_come_back_as_given(data, labels):
    y = labels * (N // 2)
    direct = TrainClassifier(cv="none").fit(data[["a"]], y)
    for model in (direct, fit(data.assign(y=y), "factor(y) ~ a")):
        assert model.classes_.tolist() == labels
        assert {type(label) for label in model.predict(data[["a"]]).tolist()} == {type(labels[0])}


def test_an_unseen_level_is_the_training_average(data):
    coder = pickle.loads(pickle.dumps(DummyCoder().fit(data[["g"]])))
    with pytest.warns(UserWarning, match="'g' has levels that training did not see: 'z'"):
        coded = coder.transform(pd.DataFrame({"g": ["z", "w"]}))
    assert_array_equal(coded, [[0.25, 0.5], [0, 1]])


def test_a_level_in_one_row_loses_no_resample(data):
    data.loc[0, "g"] = "rare"
    assert train("y ~ .", data, cv=4).resamples_["RMSE"].notna().sum() == 4


def test_categories_set_the_reference_and_dummies_take_no_name(data):
    table = data.assign(g=pd.Categorical(data["g"], ["w", "unused", "v", "u"]), g_v=1)
    assert DummyCoder().fit_transform(table).columns.tolist() == ["a", "g_v_", "g_u", "y", "g_v"]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([f"row{i}" for i in range(N)], "'z' has 24 levels.*looks like an id"),
        (pd.date_range("2024-01-01", periods=N), "'z' holds dates"),
        (["2024-01-31", "2024-02-01"] * 12, "'z' holds dates"),
        (["1,5", "2,25", "?"] * 8, r"'z' holds numbers saved as text.*'\?'"),
        (["$1,200", "$900"] * 12, "'z' holds numbers saved as text"),
        (["u", "u ", "v"] * 8, "'z' has the levels 'u' and 'u '"),
        ([1, np.inf] * 12, "infinite values in 'z'"),
    ],
)
def test_an_unusable_column_is_named_and_can_be_left_out(data, values, message):
    with pytest.raises(ValueError, match=message):
        fit(data.assign(z=values))
    model = fit(data.assign(z=values), "y ~ . - z")
    assert_allclose(model.coefficients()["estimate"], least_squares(data))


@pytest.mark.parametrize("names", [["a", "a", "y"], [0, "0", "y"]])
def test_duplicate_names_are_refused(data, names):
    with pytest.raises(ValueError, match=f"Several columns are named '{names[0]}'"):
        fit(data.set_axis(names, axis=1))


def test_a_column_of_ticks_and_blanks_does_not_vanish_in_silence(data):
    with pytest.warns(UserWarning, match="'z' holds only 'x', None.*fillna"):
        fit(data.assign(z=["x", None] * 12))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.assign(a="3"), "'a' held numbers in training"),
        (lambda table: table.assign(g=None), r"missing values \(NaN\) in 'g'"),
        (lambda table: table.iloc[0], r"got a Series.*iloc\[\[0\]\]"),
        (lambda table: table.head(0), "0 rows"),
    ],
)
def test_predict_explains_bad_rows(data, spoil, message):
    with pytest.raises(ValueError, match=message):
        fit(data).predict(spoil(data))


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda table: table.to_csv(index=False, sep=";"), "right separator"),
        (lambda table: table.to_csv(index=False).replace(",y", ", y"), "padded with spaces"),
        (lambda table: table.to_csv(index=False) + ",,\n", "'y' is missing .* in 1 of 25 rows"),
        (lambda table: table.head(8).to_csv(index=False, decimal=","), "'y' holds numbers saved"),
    ],
)
def test_a_misread_file_is_explained(data, save, message):
    with pytest.raises(ValueError, match=message):
        fit(pd.read_csv(io.StringIO(save(data))))


@pytest.mark.parametrize(("read", "name"), [(pd.read_csv, "Unnamed: 0"), (pl.read_csv, "")])
def test_saved_row_numbers_warn_until_left_out(data, read, name):
    table = read(io.StringIO(data.to_csv()))
    with pytest.warns(UserWarning, match=f"{name!r}, which looks like saved row numbers"):
        fit(table)
    for formula in (f"y ~ . - `{name}`", "y ~ a + g"):
        assert_allclose(fit(table, formula).coefficients()["estimate"], least_squares(data))


def test_a_totals_row_warns(data):
    data.loc[N] = [data["a"].sum(), "Total", data["y"].sum()]
    with pytest.warns(UserWarning, match="sum of all the others"):
        fit(data)


@pytest.mark.parametrize("twin", ["Café", "café.", "cafe\u0301"])
def test_levels_that_nearly_agree_warn(twin):
    with pytest.warns(UserWarning, match="'g' has the levels .* differ only in case"):
        DummyCoder().fit(pd.DataFrame({"g": ["café", twin, "bar"]}))


@pytest.mark.parametrize("step", [DummyCoder(), FormulaTerms()])
@pytest.mark.parametrize("last", [4.0, None])
def test_a_square_polars_table_of_floats_comes_back_as_it_was(step, last):
    X = pl.DataFrame({"*": [1.0, 2.0], "^a$": [3.0, last]})
    assert step.fit_transform(X).equals(X)


@pytest.mark.parametrize(
    "dtypes",
    [
        (pl.Float64, pl.Float64),
        (pl.Int64, pl.UInt64),
        (pl.Int32, pl.Float32),
        (pl.UInt8, pl.Boolean),
    ],
)
@pytest.mark.parametrize("method", ["lm", Ridge()])
def test_polars_numbers_of_any_types_predict_as_their_values(dtypes, method):
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.integers(200, size=N), rng.integers(2, size=N)])
    table = pl.DataFrame(values, schema=["a", "b"]).cast(dict(zip("ab", dtypes, strict=True)))
    y = rng.normal(size=N)
    expected = TrainRegressor(method, cv="none").fit(values, y).predict(values)
    assert_allclose(TrainRegressor(method, cv="none").fit(table, y).predict(table), expected)
    assert_allclose(PreProcess().fit(table).transform(table), zscore(values, ddof=1))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda table: table.select("b", "a"), "same order"),
        (lambda table: table.with_columns(b=pl.lit(np.inf)), "infinite values in 'b'"),
        (lambda table: table.with_columns(b=pl.lit(None, pl.Int64)), "missing values .* 'b'"),
        (lambda table: table.clear(), "empty"),
    ],
)
@pytest.mark.parametrize("estimator", [TrainRegressor("lm"), RecursiveFeatureSelector("lm")])
def test_bad_new_polars_rows_are_refused_by_name(estimator, spoil, message):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(N, 2)), schema=["a", "b"])
    fitted = clone(estimator).set_params(cv=2).fit(table, rng.normal(size=N))
    with pytest.raises(ValueError, match=message):
        getattr(fitted, "transform" if hasattr(fitted, "transform") else "predict")(spoil(table))


def test_naming_the_axes_of_an_output_leaves_the_input_alone():
    X = pd.DataFrame({"a": [1.0, 2.0, 4.0], "b": [3.0, 1.0, 2.0]})
    output = DummyCoder().fit_transform(X)
    output.index.name, output.columns.name = "row", "term"
    assert (X.index.name, X.columns.name) == (None, None)


def test_integers_that_numpy_lacks_are_read_as_floats():
    a = pl.Series("a", range(20)).cast(pl.Int128)
    model = TrainRegressor("lm", cv=2).fit(a.to_frame(), a + a)
    assert_allclose(model.predict(a.to_frame()), 2 * np.arange(20), atol=1e-9)
