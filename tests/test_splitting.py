import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_validate

from sklearn_caretlike import StratifiedPartition, TrainClassifier, TrainControl, TrainRegressor

seeds = st.integers(0, 2**31)
shares = st.floats(0.01, 0.99)
class_sizes = st.lists(st.integers(2, 30), min_size=1, max_size=6)

RANDOM = [
    StratifiedPartition(n_splits=3, random_state=0),
    TrainControl("boot", 3, random_state=0),
    TrainControl("cv", 3, random_state=0),
    TrainControl("repeatedcv", 3, repeats=2, random_state=0),
    TrainControl("LGOCV", 3, random_state=0),
]
ALL = [*RANDOM, TrainControl("LOOCV"), TrainControl("timeslice", initial_window=2)]


def labels_of(sizes):
    return np.repeat(list("abcdef")[: len(sizes)], sizes)


def one_split(y, p=0.8, seed=0):
    [split] = StratifiedPartition(p, random_state=seed).split(y, y)
    return split


def as_lists(splits):
    return [(train.tolist(), test.tolist()) for train, test in splits]


@pytest.mark.parametrize(("n", "p", "n_train"), [(16, 0.8, 13), (100, 0.55, 55), (2, 0.99, 1)])
def test_training_set_has_the_share_asked_for(n, p, n_train):
    train, test = one_split(np.arange(1, n + 1), p)
    assert (len(train), len(test)) == (n_train, n - n_train)


@given(st.lists(st.floats(-1e6, 1e6), min_size=11, max_size=80, unique=True), shares, seeds)
def test_partition_of_numbers_uses_each_row_once(y, p, seed):
    train, test = one_split(y, p, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert abs(len(train) - p * len(y)) < 1
    assert min(len(train), len(test)) > 0


@given(class_sizes, shares, seeds)
def test_every_class_is_on_both_sides(sizes, p, seed):
    y = labels_of(sizes)
    train, test = one_split(y, p, seed)
    assert sorted([*train, *test]) == list(range(len(y)))
    assert set(y[train]) == set(y[test]) == set(y)


@pytest.mark.parametrize("y", [labels_of([96, 4]), np.repeat([0, 1], [38, 2])])
def test_rare_class_is_tested(y):
    train, test = one_split(y)
    assert set(y[train]) == set(y[test]) == set(y)
    assert len(train) == 0.8 * len(y)


def test_class_with_one_row_goes_to_training():
    with pytest.warns(UserWarning, match="one row has the class 'c'"):
        train, _ = one_split(labels_of([10, 10, 1]), p=0.2)
    assert 20 in train


@pytest.mark.parametrize("rest", [np.ones(10), np.linspace(0.5, 5, 10), np.zeros(10)])
@given(seed=seeds)
def test_outcome_of_mostly_zeros_is_stratified(rest, seed):
    y = np.r_[np.zeros(90), rest]
    _, test = one_split(y, seed=seed)
    assert len(test) == 20
    assert np.count_nonzero(y[test]) == np.count_nonzero(rest) / 5


@given(seeds)
def test_numbers_are_stratified_by_quantile(seed):
    y = np.exp(np.arange(100) / 7)
    assert np.bincount(one_split(y, seed=seed).test // 25).tolist() == [5] * 4
    for _, test in TrainControl("cv", 5, random_state=seed).split(y, y):
        assert np.bincount(test // 20).tolist() == [4] * 5


@given(class_sizes, st.integers(2, 10), seeds)
def test_folds_are_even_in_size_and_in_each_class(sizes, k, seed):
    y = labels_of(sizes)
    k = min(k, len(y))
    splits = list(TrainControl("cv", k, random_state=seed).split(y, y))
    assert len(splits) == k
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in splits)
    counts = np.array([[(y[test] == label).sum() for label in set(y)] for _, test in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_few_rows_or_groups_still_fill_ten_folds():
    control = TrainControl("cv", 10, random_state=0)
    y = labels_of([9, 8])
    assert sorted(len(test) for _, test in control.split(y, y)) == [1] * 3 + [2] * 7
    groups = np.repeat(np.arange(10), np.arange(1, 11))
    held_out = [set(groups[test]) for _, test in control.split(groups, groups % 3, groups)]
    assert sorted(map(list, held_out)) == [[group] for group in range(10)]


@given(class_sizes, seeds)
def test_bootstrap_keeps_class_counts_and_tests_the_rest(sizes, seed):
    y = labels_of(sizes)
    for train, test in TrainControl("boot", 3, random_state=seed).split(y, y):
        assert_array_equal(np.sort(y[train]), y)
        assert len(test)
        assert_array_equal(test, np.setdiff1d(np.arange(len(y)), train))


@pytest.mark.parametrize("splitter", ALL, ids=repr)
@given(sizes=st.lists(st.integers(1, 9), min_size=3, max_size=25), seed=seeds, text=st.booleans())
def test_no_group_is_on_both_sides(splitter, sizes, seed, text):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat([f"g{i}" for i in range(len(sizes))], sizes))
    y = rng.choice(list("abc"), len(groups)) if text else rng.normal(size=len(groups))
    splits = list(splitter.split(y, y, groups))
    assert len(splits) == splitter.get_n_splits(y, y, groups)
    for train, test in splits:
        assert min(len(train), len(test)) > 0
        assert set(groups[train]).isdisjoint(groups[test])
        assert_array_equal(test, np.flatnonzero(np.isin(groups, groups[test])))


@pytest.mark.parametrize("splitter", RANDOM, ids=repr)
@pytest.mark.parametrize(
    "y",
    [
        [1.5, np.nan, 2.5, np.nan, 3.5],
        ["a", None, "b", np.nan, "a"],
        pd.array([1, None, 0, None, 1], dtype="Int64"),
        pl.Series(["a", None, "b", None, "a"], dtype=pl.Categorical),
    ],
)
def test_missing_outcomes_are_counted_in_one_error(splitter, y):
    with pytest.raises(ValueError, match=r"y is missing .* 2 of 5 rows"):
        list(splitter.split(np.zeros((5, 1)), y))


def test_number_of_folds_is_shuffled_and_stratified():
    X, y = np.random.default_rng(0).normal(size=(50, 1)), labels_of([25, 25])
    held_out = TrainClassifier(cv=5, random_state=0).fit(X, y).predictions_
    assert (pd.crosstab(held_out["Resample"], held_out["obs"]) == 5).all(axis=None)
    assert (held_out.groupby(["Resample", "obs"], observed=True)["rowIndex"].agg(np.ptp) > 4).all()


def test_regression_on_counts_holds_out_its_one_large_value():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 1)), np.r_[rng.poisson(1, 59), 9]
    assert TrainRegressor(cv="boot", random_state=0).fit(X, y).predictions_["obs"].max() == 9


def test_splitter_that_ignores_groups_is_made_to_respect_them():
    rng = np.random.default_rng(0)
    groups = np.tile(np.arange(12), 4)
    model = TrainRegressor(cv=KFold(3)).fit(
        rng.normal(size=(48, 1)), rng.normal(size=48), groups=groups
    )
    held_out = model.predictions_
    assert len(held_out) == 48
    assert (held_out.groupby(groups[held_out["rowIndex"]])["Resample"].nunique() == 1).all()


@pytest.mark.parametrize("splitter", RANDOM, ids=repr)
def test_splits_do_not_depend_on_the_container(splitter):
    y = labels_of([12, 9, 6])
    X = np.zeros((27, 2))
    expected = as_lists(splitter.split(X, y))
    for table, outcome in [
        (X.tolist(), y.tolist()),
        (sparse.csr_array(X), pd.Categorical(y, categories=list("abcz"))),
        (pd.DataFrame(X), pd.Series(y, index=range(27, 0, -1), dtype="string")),
        (pl.DataFrame(X), pl.Series(y, dtype=pl.Enum(list("abc")))),
        (X, pd.Series(np.repeat([0, 1, 2], [12, 9, 6]), dtype="Int64")),
    ]:
        assert as_lists(splitter.split(table, outcome)) == expected


def test_partition_returns_tables_like_the_input(penguins):
    splitter = StratifiedPartition(random_state=1)
    train, test = splitter.partition(penguins, "species")
    pd.testing.assert_frame_equal(pd.concat([train, test]).sort_index(), penguins)
    table = pl.from_pandas(penguins)
    assert splitter.partition(table, "species")[1].equals(pl.from_pandas(test))
    train, test = splitter.partition(table, "body_mass_g", groups="island")
    assert set(train["island"]).isdisjoint(test["island"])
    with pytest.raises(ValueError, match="Did you mean 'species'"):
        splitter.partition(penguins, "specis")


def test_fit_stores_what_split_draws():
    X, y = np.zeros((20, 1)), labels_of([12, 8])
    splitter = StratifiedPartition(n_splits=2, random_state=0).fit(X, y)
    first, second = as_lists(splitter.splits_)
    assert [first, second] == as_lists(splitter.split(X, y))
    assert first != second
    assert splitter.strata_.tolist() == [0] * 12 + [1] * 8


def test_growing_time_slices():
    control = TrainControl("timeslice", initial_window=2, horizon=2, fixed_window=False, skip=1)
    assert as_lists(control.split(range(7))) == [([0, 1], [2, 3]), ([0, 1, 2, 3], [4, 5])]


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("splitter", ALL, ids=repr)
def test_scikit_learn_hands_over_the_groups(splitter, routing):
    rng = np.random.default_rng(0)
    X, y, groups = rng.normal(size=(30, 2)), rng.normal(size=30), np.tile(np.arange(6), 5)
    passed = {"params": {"groups": groups}} if routing else {"groups": groups}
    with config_context(enable_metadata_routing=routing):
        result = cross_validate(Ridge(), X, y, cv=splitter, return_indices=True, **passed)
        search = GridSearchCV(Ridge(), {"alpha": [1]}, cv=splitter).fit(X, y, groups=groups)
    used = zip(result["indices"]["train"], result["indices"]["test"], strict=True)
    assert as_lists(used) == as_lists(splitter.split(X, y, groups))
    assert search.best_score_ == pytest.approx(result["test_score"].mean())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: StratifiedPartition(80), r"p must be a number in \(0, 1\); got 80"),
        (lambda: TrainControl("loocv"), "Did you mean 'LOOCV'"),
        (lambda: TrainControl("cv", 1), "number must be a whole number, 2 or more"),
        (lambda: TrainControl("cv", repeats=3), "needs method='repeatedcv'"),
        (lambda: TrainControl("cv"), "Cannot make 10 folds from n_samples=6"),
        (lambda: TrainControl("timeslice"), r"initial_window=\.\.\."),
        (lambda: TrainControl("timeslice", initial_window=6), "do not fit"),
        (lambda: TrainControl("boot632"), "more than a list of splits"),
        (lambda: TrainControl(index=[[0, 1, 2]]), r"\(train, test\) pair"),
        (lambda: TrainControl(index=[([1, 2], [6])]), "positions from 0 to 5"),
    ],
)
def test_bad_settings_are_explained(make, message):
    with pytest.raises(ValueError, match=message):
        list(make().split(np.zeros((6, 1))))


@pytest.mark.parametrize("method", ["boot", "LGOCV"])
@pytest.mark.parametrize("outlier", [-7.5, 7.5])
def test_a_lone_outlier_among_tied_numbers_is_held_out_too(method, outlier):
    y = np.append(outlier, np.zeros(59))
    model = TrainRegressor(cv=method, random_state=0).fit(np.arange(60.0)[:, None], y)
    assert 0 in model.predictions_["rowIndex"].to_numpy()


def test_a_splitter_class_in_place_of_an_instance_is_explained():
    with pytest.raises(ValueError, match=r"Write KFold\(\)"):
        TrainRegressor(cv=KFold).fit(np.eye(6), np.arange(6.0))
