"""Every public estimator treats an odd table as it treats the clean one, and leaves it alone."""

import warnings
from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

from sklearn_caretlike import (
    ConfusionReport,
    CorrelationFilter,
    LinearComboFilter,
    NearZeroVarDropper,
    PreProcess,
    RecursiveFeatureSelector,
    TrainClassifier,
    TrainRegressor,
    VarImp,
    compare,
)
from sklearn_caretlike.preprocessing import DummyCoder, FormulaTerms

N = 36
NUMBERS = ["float32", "Float64", "Int16", "int16", "object", "int64[pyarrow]", "float[pyarrow]"]
TYPES = {
    "a": NUMBERS,
    "g": ["object", "string", "category", "string[pyarrow]"],
    "b": NUMBERS,
    "t": ["bool", "boolean", "object", "bool[pyarrow]"],
}
INDEXES = [[0] * N, range(N, 0, -1), [np.nan] * N, pd.MultiIndex.from_arrays([["i"] * N] * 2)]
NAMES = [
    [3, 2, 1, 0],
    ["a b", 0, "1/0", "<b>"],
    ["y", "class", "größe", "c(d)"],
    ["^a.*$", "*", "", "x0"],
]
SEEDED = {"cv": 2, "random_state": 0}

rng = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "a": rng.permutation(N),
        "g": list("uvw") * 12,
        "b": rng.permutation(N),
        "t": rng.random(N) < 0.5,
    }
).astype({"a": float, "b": float})
GAPS = CLEAN.assign(a=CLEAN["a"].mask(CLEAN.index % 7 == 0), g=CLEAN["g"].mask(CLEAN.index == 4))
Y = CLEAN["a"].to_numpy() / 9 + rng.normal(size=N)
LABELS = np.where(Y + rng.normal(size=N) > 2, "high", "low")


def cells(table):
    """Return the numbers of an output table of any library, with its levels numbered."""
    rows = table.rows() if isinstance(table, pl.DataFrame) else np.asarray(table, dtype=object)
    codes = {"u": 0, "v": 1, "w": 2}
    return np.array(
        [[np.nan if pd.isna(v) else codes.get(v, v) for v in row] for row in rows], float
    )


def transformed(step):
    return lambda X: cells(step.fit(X, Y[: len(X)]).transform(X))


def regression(method, **params):
    model = TrainRegressor(method, tune_length=2, **SEEDED, **params)
    return lambda X: np.r_[model.fit(X, Y[: len(X)]).predict(X), model.results_["RMSE"]]


def classification(method, **params):
    model = TrainClassifier(method, tune_length=2, **SEEDED, **params)
    return lambda X: model.fit(X, LABELS[: len(X)]).predict_proba(X)


def ranking(*method, **params):
    step = VarImp(*method, random_state=0, **params)
    return lambda X: step.fit(X, Y[: len(X)]).feature_importances_


def explained(X):
    y = Y[: len(X)]
    model = TrainRegressor("lm", cv="none").fit(X, y)
    return VarImp.from_estimator(
        model, X, y, method="permutation", random_state=0
    ).feature_importances_


TAKE_MISSING = {
    "DummyCoder": transformed(DummyCoder()),
    "FormulaTerms": transformed(FormulaTerms()),
    "CorrelationFilter": transformed(CorrelationFilter(0.01)),
    "NearZeroVarDropper": transformed(NearZeroVarDropper()),
    "PreProcess": transformed(PreProcess(["knnImpute", "YeoJohnson", "center", "scale"])),
    "PreProcess-pca": transformed(PreProcess(["medianImpute", "pca"])),
    "VarImp": ranking(),
    "VarImp-information": ranking(method="information"),
    "rpart": regression("rpart"),
    "knn": classification("knn", preprocess=["medianImpute", "center", "scale"]),
}
USES = TAKE_MISSING | {
    "LinearComboFilter": transformed(LinearComboFilter()),
    "VarImp-ridge": ranking("ridge"),
    "VarImp-selects": transformed(VarImp(max_features=2)),
    "VarImp-explains": explained,
    "RecursiveFeatureSelector": transformed(RecursiveFeatureSelector("lm", sizes=[2], **SEEDED)),
    "ConfusionReport": lambda X: ConfusionReport("lda", **SEEDED).fit(X, LABELS[: len(X)]).table_,
    "compare": lambda X: compare(X, Y[: len(X)], ["lm", "pls"], **SEEDED).summary().to_numpy(float),
    "glmnet": regression("glmnet"),
    "svmRadial": regression("svmRadial"),
    "rf": classification("rf", method_params={"ntree": 5}),
}


@st.composite
def odd_tables(draw, clean, library):
    """Draw the clean table in other dtypes, under other names and with another index."""
    whole = "int16" if clean.notna().all(axis=None) else "Int16"
    dtypes = {name: draw(st.sampled_from(types)) for name, types in TYPES.items()}
    odd = clean.astype(
        {name: whole if dtype == "int16" else dtype for name, dtype in dtypes.items()}
    )
    odd = odd.set_axis(draw(st.sampled_from(NAMES)), axis=1)
    if library == "polars":
        return pl.from_pandas(odd.rename(columns=str))
    return odd.set_axis(draw(st.sampled_from(INDEXES)))


@cache
def expected(use, has_gaps):
    return USES[use](GAPS if has_gaps else CLEAN)


def check_same(use, odd, has_gaps):
    before = odd.clone() if isinstance(odd, pl.DataFrame) else odd.copy(deep=True)
    assert_allclose(USES[use](odd), expected(use, has_gaps), rtol=1e-9, atol=1e-9)
    assert odd.equals(before)


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("use", USES)
@settings(max_examples=3)
@given(data=st.data())
def test_dtypes_names_and_indexes_change_nothing(use, library, data):
    check_same(use, data.draw(odd_tables(CLEAN, library)), has_gaps=False)


@pytest.mark.parametrize("library", ["pandas", "polars"])
@pytest.mark.parametrize("use", TAKE_MISSING)
@settings(max_examples=3)
@given(data=st.data())
def test_every_spelling_of_missing_is_alike(use, library, data):
    check_same(use, data.draw(odd_tables(GAPS, library)), has_gaps=True)


@pytest.mark.parametrize("use", USES)
def test_a_read_only_array_is_as_good_as_a_table(use):
    numbers = CLEAN[["a", "b"]]
    array = numbers.to_numpy(np.int16)[::-1].copy()[::-1]
    array.flags.writeable = False
    assert_allclose(USES[use](array), USES[use](numbers), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("n_rows", [1, 3])
@pytest.mark.parametrize("use", USES)
def test_very_few_rows_work_or_are_explained(use, n_rows):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            outcome = USES[use](CLEAN.head(n_rows))
        except ValueError as error:
            outcome = error
    if isinstance(outcome, ValueError):
        assert any(word in str(outcome) for word in ("row", "sample", "class", "would drop"))
    else:
        assert np.size(outcome)
        assert not np.isinf(np.asarray(outcome, dtype=float)).any()


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_blocks_of_numbers_keep_their_order_types_and_digits(library):
    columns = {
        "big": [2**60 + 1, 3],
        "x": [0.5, None],
        "g": ["u", "v"],
        "^.*$": [1, None],
        "*": [1.5, 2.5],
    }
    table = FormulaTerms().set_output(transform="pandas").fit_transform(library(columns))
    assert_frame_equal(table, pd.DataFrame(columns), check_column_type=False)


def test_a_polars_table_without_columns_is_called_empty():
    with pytest.raises(ValueError, match="table is empty"):
        DummyCoder().fit(pl.DataFrame())
