"""The correlation filter, against caret, pandas and its own promises."""

import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from fixtures import build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from sklearn_caretlike import CorrelationFilter, find_correlation
from sklearn_caretlike.preprocessing import _correlation_rules, _correlation_tiles

CARET = read_recording("filters")
METHODS = ["pearson", "spearman"]
seeds = st.integers(0, 9999)
cutoffs = st.sampled_from([0.31, 0.62, 0.83, 0.94])


def related_columns(seed, n_rows=120, n_columns=40):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(n_rows, n_columns // 3))
    X = factors[:, rng.integers(n_columns // 3, size=n_columns)] * rng.choice([-1, 1], n_columns)
    X += rng.normal(size=X.shape) * rng.uniform(0.05, 1, n_columns)
    return pd.DataFrame(X).add_prefix("x")


def in_small_tiles(step, X):
    """Take the path of a wide table."""
    with patch.object(_correlation_tiles, "TILE", 8), patch.object(_correlation_rules, "TILE", 8):
        return step.fit(X)


@each_case(CARET["correlation"])
def test_matches_caret(case):
    X, cutoff, method = build_table(CARET["tables"][case["table"]]), case["cutoff"], case["method"]
    step = CorrelationFilter(cutoff, method=method, rule="caret").fit(X)
    assert set(step.dropped_) == set(case["dropped"])
    assert (step.reasons_["r"].abs() > cutoff).all()
    matrix = X.corr(method, numeric_only=True)
    assert find_correlation(matrix, cutoff, rule="caret") == step.dropped_
    assert len(find_correlation(X, cutoff, method=method)) <= len(case["dropped"])


def test_a_chain_keeps_every_other_column():
    matrix = 0.8 ** np.abs(np.subtract.outer(range(8), range(8)))
    dropped = find_correlation(matrix, 0.7, precomputed=True)
    assert len(dropped) == 4
    assert all({i - 1, i + 1} - {-1, 8, *dropped} for i in dropped)
    assert len(find_correlation(matrix, 0.7, rule="caret", precomputed=True)) == 6


@pytest.mark.parametrize("order", ["abc", "bca", "cab"])
def test_a_sum_goes_and_its_parts_stay(order):
    u, v = np.random.default_rng(0).normal(size=(2, 500))
    X = pd.DataFrame({"a": u + v, "b": u, "c": v})
    assert find_correlation(X[list(order)], 0.55) == ["a"]


def test_a_tie_keeps_the_lower_mean_correlation_then_the_earlier():
    matrix = np.array([[1, 0.95, 0.3], [0.95, 1, 0.2], [0.3, 0.2, 1]])
    assert find_correlation(matrix, precomputed=True) == [0]
    assert find_correlation(matrix[:2, :2], precomputed=True) == [1]


@pytest.mark.parametrize("rule", ["minimal", "caret"])
@pytest.mark.parametrize("method", METHODS)
def test_an_undefined_correlation_is_no_conflict(method, rule):
    nan = np.nan
    X = pd.DataFrame(
        {
            "constant": 0.1,
            "empty": nan,
            "noise": [0.3, 0.3, 0.3, 0.1 + 0.2, 0.1 + 0.2, 0.1 + 0.2],
            "early": [1, 2, 4, nan, nan, nan],
            "late": [nan, nan, nan, 1, 2, 4],
            "step": [0.1, 0.1, 0.1, 0.7, 0.7, 0.7],
        }
    )
    assert find_correlation(X, 0.01, method=method, rule=rule) == []
    assert find_correlation(X[["constant", "empty"]], method=method, rule=rule) == []
    assert len(find_correlation(X.eval("copy = -early"), method=method, rule=rule)) == 1


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_an_outlier_outside_the_shared_rows_costs_no_digits(container):
    a, noise = np.random.default_rng(0).normal(size=(2, 50))
    X = np.column_stack([a, a + 0.1 * noise])
    X[0] = 1e15, np.nan
    found = CorrelationFilter().fit(container(X)).reasons_["r"]
    assert found.tolist() == pytest.approx([np.corrcoef(X[1:].T)[0, 1]], rel=1e-12)


@pytest.mark.parametrize("n_columns", [2, 600])
def test_the_decision_at_the_cutoff_is_made_in_float64(n_columns):
    X = np.random.default_rng(0).normal(size=(400, n_columns))
    X[:, -1] = X[:, 0] + 0.3 * X[:, -1]
    r = np.corrcoef(X[:, 0], X[:, -1])[0, 1]
    assert len(find_correlation(X, r - 1e-13)) == 1
    assert find_correlation(X, r + 1e-13) == []


def test_cutoff_one_drops_nothing():
    assert find_correlation(np.outer(np.arange(7) / 3, np.arange(1, 40)), 1) == []


@given(seeds, cutoffs, st.sampled_from(METHODS), st.sampled_from([0, 0.1]), st.booleans())
def test_no_conflict_is_left_and_nothing_goes_needlessly(seed, cutoff, method, gaps, is_sparse):
    X = related_columns(seed, n_columns=21)
    X = X.mask(X.abs() < 0.4, 0).round(1).assign(x3=2000 + X["x3"])
    X.iloc[:, :10] = X.iloc[:, :10].mask(np.random.default_rng(seed).random((len(X), 10)) < gaps)
    given = sparse.csr_array(X.to_numpy()) if is_sparse else X
    r = X.corr(method)
    step = CorrelationFilter(cutoff, method=method).fit(given)
    kept, reasons = X.columns[step.support_], step.reasons_
    assert np.triu(r.loc[kept, kept].abs(), 1).max() <= cutoff
    assert reasons["partner"].tolist() == r.loc[step.dropped_, kept].abs().idxmax(axis=1).tolist()
    expected = [r.loc[pair] for pair in reasons["partner"].items()]
    np.testing.assert_allclose(reasons["r"], expected, rtol=1e-10)
    assert (reasons["r"].abs() > cutoff).all()
    tiled = in_small_tiles(CorrelationFilter(cutoff, method=method), given)
    pd.testing.assert_frame_equal(tiled.reasons_, reasons, rtol=1e-10)


@pytest.mark.parametrize("cutoff", [0.5, 0.95])
@pytest.mark.parametrize("rule", ["minimal", "caret"])
def test_a_wide_table_gives_the_answer_of_its_matrix(rule, cutoff):
    X = related_columns(0, n_rows=200, n_columns=1100)
    dropped = find_correlation(X, cutoff, rule=rule)
    assert dropped
    positions = find_correlation(np.corrcoef(X.T), cutoff, rule=rule, precomputed=True)
    assert dropped == X.columns[positions].tolist()


@pytest.mark.parametrize(("rule", "first"), [("minimal", 600), ("caret", 0)])
def test_copies_in_a_wide_table_are_tied_whatever_their_unit(rule, first):
    X = np.random.default_rng(0).normal(size=(100, 600))
    X = np.column_stack([X, 32 + 1.8 * X[:, :20]])
    assert find_correlation(X, rule=rule) == list(range(first, first + 20))


@given(seeds, cutoffs, st.sampled_from(METHODS))
def test_names_order_and_units_change_nothing(seed, cutoff, method):
    X, rng = related_columns(seed), np.random.default_rng(seed)
    units = rng.choice([-1, 1], 40) * 10.0 ** rng.integers(-200, 200, 40)
    order = rng.permutation(40)
    other = ((X + rng.integers(1000, size=40)) * units).to_numpy()[:, order]
    dropped = X.columns[order[find_correlation(other, cutoff, method=method)]]
    assert set(dropped) == set(find_correlation(X, cutoff, method=method))


def test_memory_stays_far_below_the_matrix_when_all_columns_conflict():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 1)) + 0.01 * rng.normal(size=(20, 4000))
    tracemalloc.start()
    dropped = find_correlation(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(dropped) == 3999
    assert peak < 8 * 4000**2 / 5


def test_a_matrix_is_never_guessed():
    matrix = related_columns(0).corr()
    for unnamed in (matrix.to_numpy(), pd.DataFrame(matrix.to_numpy())):
        with pytest.raises(ValueError, match="Pass precomputed=True if it is one"):
            find_correlation(unnamed)
    as_data = CorrelationFilter().fit(matrix).dropped_
    assert find_correlation(matrix, precomputed=False) == as_data != find_correlation(matrix)


def test_a_matrix_may_have_undefined_cells():
    X = related_columns(0).assign(constant=1.0)
    assert find_correlation(X.corr(), 0.6, rule="caret") == find_correlation(X, 0.6, rule="caret")


@pytest.mark.parametrize(
    ("X", "params", "message"),
    [
        (np.ones((3, 2)), {"precomputed": True}, "3 rows and 2 columns"),
        ([[1, 0.5], [0.2, 1]], {"precomputed": True}, "not symmetric"),
        ([[0, 0.5], [0.5, 0]], {"precomputed": True}, "diagonal is not 1"),
        (related_columns(0).cov(), {}, "values outside -1 to 1"),
        (related_columns(0).corr().iloc[::-1], {}, "diagonal is not 1"),
        (np.eye(2), {"precomputed": True, "method": "spearman"}, "cannot change a ready"),
        (np.eye(2), {"precomputed": "no"}, "must be True, False or None"),
    ],
)
def test_a_bad_matrix_is_refused(X, params, message):
    with pytest.raises(ValueError, match=message):
        find_correlation(X, **params)
