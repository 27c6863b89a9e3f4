import numpy as np
import pandas as pd
import pytest
from fixtures import build_table, each_case, read_recording
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics import mutual_info_score, roc_auc_score

from sklearn_caretlike._data.sample import check_sample
from sklearn_caretlike.metrics._filter_scores import filter_scores, information_gain

RECORDED = read_recording("filter_scores")
each_measure = pytest.mark.parametrize(
    ("measure", "task", "floor"),
    [
        (filter_scores, "classification", 0.5),
        (filter_scores, "regression", 0),
        (information_gain, "classification", 0),
        (information_gain, "regression", 0),
    ],
)


def problem(task, n_rows=600, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=n_rows)
    y = x + random.normal(scale=0.5, size=n_rows)
    X = pd.DataFrame({"x": x, "level": np.array(list("abcd"))[np.digitize(x, [-1, 0, 1])]})
    return X, y if task == "regression" else y > np.median(y), random


def recorded_scores(case, task):
    table = build_table(case["table"])
    sample = check_sample(table[list(case["scores"])], table[case["outcome"]], task)
    return filter_scores(sample), list(case["scores"].values())


@each_case(RECORDED["areas"])
def test_areas_match_caret(case):
    assert_allclose(*recorded_scores(case, "classification"), rtol=1e-10)


@each_case(RECORDED["curves"])
def test_curves_are_close_to_carets_loess(case):
    # caret does not subtract what noise gets, which is about 4 / 167 on the smallest table.
    assert_allclose(*recorded_scores(case, "regression"), atol=0.03)


def test_weighted_area_matches_scikit_learn():
    X, y, random = problem("classification")
    weights, x = random.integers(0, 4, len(y)), X[["x"]].round(1)
    scores = filter_scores(check_sample(-x, y, "classification", weights))
    assert_allclose(scores, roc_auc_score(y, x, sample_weight=weights))


def test_a_shift_in_the_last_of_five_classes_is_found():
    y = np.repeat(np.arange(5), 20)
    x = np.tile(np.arange(20), 5) + 100 * (y == 4)
    assert filter_scores(check_sample(x[:, None], y, "classification")) == pytest.approx([1])


def test_a_category_is_scored_by_its_means():
    X, y, _ = problem("regression")
    means = pd.Series(y).groupby(X["level"]).transform("mean")
    r_squared = filter_scores(check_sample(X, y, "regression"))[1]
    area = filter_scores(check_sample(X, y > 0, "classification"))[1]
    assert r_squared == pytest.approx(means.var() / y.var(ddof=1), abs=0.005)
    assert area == pytest.approx(roc_auc_score(y > 0, means), abs=0.005)


def test_information_is_in_bits():
    X, y, _ = problem("classification", 5000)
    gains = information_gain(check_sample(X.assign(copy=y), y, "classification"))
    deciles = pd.qcut(X["x"], 10, labels=False)
    expected = [mutual_info_score(y, c) / np.log(2) for c in (deciles, X["level"])]
    assert_allclose(gains, [*expected, 1], atol=0.003)


@each_measure
def test_noise_scores_near_the_floor(measure, task, floor):
    X, y, random = problem(task)
    ids = np.arange(len(y))
    X = X.assign(
        gaps=np.where(random.random(len(y)) < 0.8, np.nan, random.normal(size=len(y))),
        three_values=np.where(ids < 3, y, np.nan),
        many_levels=random.integers(100, size=len(y)).astype(str),
        nearly_id=np.maximum(ids, 2).astype(str),
    )
    scores = measure(check_sample(X, y, task)) - floor
    assert scores[:2].min() > 0.3
    assert scores[2:].max() < 0.06


@each_measure
@pytest.mark.parametrize("bootstrap", [False, True])
def test_useless_columns_get_the_floor(measure, task, floor, bootstrap):
    _, y, random = problem(task)
    X = pd.DataFrame({"id": np.arange(len(y)).astype(str), "one": 0.1, "text": "a", "no": np.nan})
    sample = check_sample(X.assign(none=None, never=pd.NaT), y, task)
    if bootstrap:
        sample = sample.take(random.integers(len(y), size=len(y)))
    assert_allclose(measure(sample), floor, atol=1e-12)


@pytest.mark.parametrize("measure", [filter_scores, information_gain])
def test_nothing_explains_a_constant(measure):
    X, y, _ = problem("regression")
    assert_allclose(measure(check_sample(X, np.full_like(y, 0.1), "regression")), 0, atol=1e-12)


@each_measure
@given(seed=st.integers(0, 999), n_rows=st.integers(2, 150), power=st.integers(-30, 30))
def test_units_and_level_order_change_nothing(measure, task, floor, seed, n_rows, power):
    X, y, random = problem(task, n_rows, seed)
    X["x"], weights, unit = X["x"].round(1), random.integers(1, 4, n_rows), 10.0**power
    other = X.assign(x=(X["x"] + 7) * unit, level=pd.Categorical(X["level"], list("cadb")))
    scores = measure(check_sample(X, y, task, weights))
    other_y = y * unit if task == "regression" else y
    assert_allclose(measure(check_sample(other, other_y, task, weights * unit)), scores, atol=1e-5)
    assert (scores >= floor).all()


@each_measure
def test_rows_of_no_weight_do_not_count(measure, task, floor):
    X, y, _ = problem(task)
    weighted = measure(check_sample(X, y, task, np.arange(len(y)) < 200))
    assert_allclose(weighted, measure(check_sample(X[:200], y[:200], task)))


@each_measure
def test_the_container_changes_nothing(measure, task, floor):
    X, y, _ = problem(task)
    days = (X["x"] * 10).round().clip(lower=0).mask(X.index < 20)
    spans = pd.to_timedelta(days, unit="D")
    frame = pd.DataFrame(
        {"int": days.astype("Int64"), "span": spans, "date": pd.Timestamp(0, tz="UTC") + spans}
    )
    array = days.to_numpy()[:, None]
    (expected,) = measure(check_sample(array, y, task))
    assert expected > floor + 0.2
    assert_allclose(measure(check_sample(frame, y, task)), expected)
    assert_allclose(measure(check_sample(sparse.csr_array(array), y, task)), expected)


def test_infinities_are_refused_by_name():
    X, y, _ = problem("regression")
    with pytest.raises(ValueError, match="infinite values in 'far'"):
        filter_scores(check_sample(X.assign(far=np.inf), y, "regression"))
