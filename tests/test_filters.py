"""What the three filters share, then near-zero variance and linear combinations."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from sklearn_caretlike import (
    CorrelationFilter,
    LinearComboFilter,
    NearZeroVarDropper,
    find_correlation,
    find_linear_combos,
    near_zero_var,
)

CARET = read_recording("filters")
FILTERS = [
    (NearZeroVarDropper, near_zero_var, "rare"),
    (CorrelationFilter, find_correlation, "twice"),
    (LinearComboFilter, find_linear_combos, "twice"),
]
each_filter = pytest.mark.parametrize(("cls", "function", "dropped"), FILTERS)


@pytest.fixture
def mixed():
    a = np.random.default_rng(0).normal(size=60)
    return pd.DataFrame(
        {
            "text": ["x", "y", None] * 20,
            "a": a,
            "day": pd.date_range("2020-01-01", periods=60).to_numpy(),
            "twice": 2 * a,
            "rare": np.arange(60) == 0,
            "count": pd.array([1, 5, None, 2] * 15, dtype="Int8"),
            "level": pd.Categorical(["u", "v"] * 30),
            "lists": [[i] for i in range(60)],
        },
        index=np.arange(60)[::-1],
    )


@each_filter
def test_pandas_keeps_names_dtypes_and_index(cls, function, dropped, mixed):
    before = mixed.copy()
    fitted = pickle.loads(pickle.dumps(cls().fit(mixed)))
    assert fitted.dropped_ == function(mixed) == [dropped]
    pd.testing.assert_frame_equal(fitted.transform(mixed), before.drop(columns=dropped))
    pd.testing.assert_frame_equal(mixed, before)


@each_filter
def test_polars_keeps_names_and_dtypes(cls, function, dropped, mixed):
    X = pl.from_pandas(mixed)
    output = cls().fit_transform(X)
    assert output.equals(X.drop(dropped))
    assert output.schema == X.drop(dropped).schema
    assert function(X) == [dropped]


@each_filter
@pytest.mark.parametrize("order", "CF")
def test_arrays_are_answered_by_position(cls, function, dropped, order, mixed):
    names = ["a", "twice", "rare"]
    X, position = np.array(mixed[names], dtype=float, order=order), names.index(dropped)
    X.flags.writeable = False
    assert function(X) == [position]
    assert cls().fit(X).dropped_ == [f"x{position}"]
    np.testing.assert_array_equal(cls().fit_transform(X), np.delete(X, position, axis=1))


@pytest.mark.parametrize("cls", [NearZeroVarDropper, CorrelationFilter])
def test_a_sparse_table_too_large_to_densify(cls):
    n_rows, n_columns = 2_000_000, 600  # 9.6 GB if dense
    rows = np.append(np.arange(n_columns - 1), 0)
    X = sparse.csr_array((np.ones(n_columns), (rows, np.arange(n_columns))), (n_rows, n_columns))
    X = sparse.hstack([X, sparse.csr_array(np.arange(n_rows)[:, None] % 10 == 9)], format="csr")
    output = cls().fit_transform(X)
    assert sparse.issparse(output)
    assert output.shape == (n_rows, 1 if cls is NearZeroVarDropper else n_columns)


@pytest.mark.parametrize(
    ("cls", "line"),
    [
        (NearZeroVarDropper, "rare 59 3.333 False"),
        (CorrelationFilter, "twice a 1"),
        (LinearComboFilter, "twice = 2 * a"),
    ],
)
def test_the_printout_says_what_went_and_why(cls, line, mixed):
    assert str(cls()) == f"{cls.__name__}()"
    fitted = cls().fit(mixed)
    lines = [" ".join(text.split()) for text in str(fitted).splitlines()]
    assert (lines[0], lines[-1]) == (f"{cls.__name__} dropped 1 of 8 columns", line)
    assert lines[0] in fitted._repr_html_()
    assert "dropped 0 of 2 columns" in str(cls().fit(mixed[["text", "level"]]))


@pytest.mark.parametrize(("cls", "function", "_"), [FILTERS[0], FILTERS[2]])
def test_dropping_every_column_names_the_step(cls, function, _):
    X = pd.DataFrame({"a": [1, 1, 1], "b": 0.0})
    with pytest.raises(ValueError, match=f"{cls.__name__} would drop all 2"):
        make_pipeline(cls(), Ridge()).fit(X, [1, 2, 3])
    assert function(X) == ["a", "b"]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (NearZeroVarDropper(freq_cut=0.95), "freq_cut must be a number in"),
        (NearZeroVarDropper(unique_cut=101), "unique_cut must be a number in"),
        (CorrelationFilter(cutoff=90), "cutoff must be a number in"),
        (CorrelationFilter(method="spearmann"), "Did you mean 'spearman'"),
        (CorrelationFilter(rule="carret"), "Did you mean 'caret'"),
        (LinearComboFilter(tol=0), "tol must be a number in"),
    ],
)
def test_bad_parameters(step, message, mixed):
    with pytest.raises(ValueError, match=message):
        step.fit(mixed)


@pytest.mark.parametrize("cls", [CorrelationFilter, LinearComboFilter])
def test_an_infinite_value_is_named(cls, mixed):
    with pytest.raises(ValueError, match="infinite values in 'ratio'"):
        cls().fit(mixed.assign(ratio=[np.inf, np.nan, 1] * 20))


@each_case(CARET["near_zero_var"])
def test_near_zero_var_matches_caret(case):
    X = build_table(CARET["tables"][case["table"]])
    assert_matches(NearZeroVarDropper(case["freq_cut"]).fit(X).metrics_, case["metrics"], 1e-12)


def test_each_column_is_judged_in_its_own_dtype():
    steps = np.arange(100)
    X = pd.DataFrame({"fine": 1 + steps * 1e-9, "id": 2**60 + steps, "text": ["a", "b"] * 50})
    assert NearZeroVarDropper().fit(X).metrics_["percent_unique"].tolist() == [100, 100, 2]


@pytest.mark.parametrize(
    "column",
    [
        ["k", "k", None, "k"],
        [None] * 4,
        [np.nan] * 4,
        [0.0, -0.0, np.nan, 0.0],
        pd.Categorical(["k"] * 4, categories=["j", "k"]),
        pd.array([True, None, True, True], dtype="boolean"),
        pd.to_datetime(["2020-01-01", None, None, "2020-01-01"]),
    ],
)
def test_zero_variance(column):
    dropper = NearZeroVarDropper(np.inf).fit(pd.DataFrame({"a": column, "b": range(4)}))
    assert dropper.metrics_["zero_var"].tolist() == [True, False]
    assert dropper.dropped_ == ["a"]


@pytest.mark.parametrize(
    ("common", "others", "dropped"), [(19, 1, []), (20, 1, [0]), (36, 3, []), (37, 3, [0])]
)
def test_the_ratio_must_exceed_its_cut_but_the_share_may_equal_it(common, others, dropped):
    assert near_zero_var(np.append(np.zeros(common), 1 + np.arange(others))[:, None]) == dropped


@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=12),
        elements=st.sampled_from([0, 1, -2, 0.5, np.inf, np.nan]),
    ),
    st.sampled_from([np.asarray, sparse.csr_array, lambda X: pd.DataFrame(X, dtype="category")]),
)
def test_metrics_agree_with_value_counts(X, container):
    X = np.column_stack([X, np.arange(len(X))])
    metrics = NearZeroVarDropper().fit(container(X)).metrics_
    for column, found in zip(X.T, metrics.itertuples(), strict=True):
        counts = pd.Series(column).value_counts().tolist()
        assert found.freq_ratio == (counts[0] / counts[1] if len(counts) > 1 else 0)
        assert found.percent_unique == 100 * len(counts) / len(X)


@each_case(CARET["linear_combos"])
def test_linear_combos_match_caret(case):
    reasons = LinearComboFilter().fit(build_table(CARET["tables"][case["table"]])).reasons_
    assert reasons["depends_on"].to_dict() == {first: rest for first, *rest in case["combos"]}


def test_dummies_shifts_and_constants_are_combinations():
    a = np.random.default_rng(0).normal(size=30)
    X = pd.get_dummies(list("uvw") * 10).assign(
        a=a, shifted=a + 1, zero=0, noise=[0.3, 0.1 + 0.2] * 15, negative=-a, clock=1.7e9 + a**2
    )
    assert LinearComboFilter().fit(X).reasons_["equals"].to_dict() == {
        "w": "1 - u - v",
        "shifted": "1 + a",
        "zero": "0",
        "noise": "0.3",
        "negative": "-a",
    }


@pytest.mark.parametrize(("tol", "dropped"), [(1e-7, []), (1e-4, []), (1e-2, [1])])
def test_tol_is_a_share_of_the_spread(tol, dropped):
    a, noise = np.random.default_rng(0).normal(size=(2, 200))
    assert find_linear_combos(np.column_stack([a, 1e6 + a + 1e-3 * noise]), tol) == dropped


def test_a_wide_table_runs_out_of_rows():
    fitted = LinearComboFilter().fit(np.random.default_rng(0).normal(size=(12, 90)))
    assert fitted.support_.tolist() == [True] * 11 + [False] * 79
    assert "3 more terms" in fitted.reasons_["equals"].iloc[0]
    assert "too few rows" in str(fitted)


@given(st.integers(0, 999), st.integers(4, 20), st.integers(1, 6))
def test_a_column_stays_if_it_raises_the_rank_whatever_its_unit(seed, n_rows, rank):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, rank)) @ rng.integers(-1, 2, (rank, 8)) + rng.integers(3, size=8)
    design = np.column_stack([np.ones(n_rows), X])
    ranks = [np.linalg.matrix_rank(design[:, :k], tol=1e-9) for k in range(1, 10)]
    expected = np.flatnonzero(np.diff(ranks) == 0).tolist()
    assert find_linear_combos(X) == expected
    assert find_linear_combos(X * 10.0 ** rng.integers(-200, 200, 8)) == expected
