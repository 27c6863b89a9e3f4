"""PreProcess, alone and by name inside Train*."""

import pickle
import pickletools
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from sklearn import config_context
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from sklearn_caretlike import PreProcess, TrainRegressor, train
from sklearn_caretlike.datasets import load_penguins
from sklearn_caretlike.preprocessing import DummyCoder
from sklearn_caretlike.preprocessing._operations import IMPUTERS, NAMES
from sklearn_caretlike.tuning._steps import count_shared, plan_steps

RECORDED = read_recording("preprocess")
MEASURES = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]

cells = st.integers(-1000, 1000).map(lambda value: value / 8)
shapes = st.tuples(st.integers(3, 25), st.integers(1, 4))
matrices = arrays(float, shapes, elements=cells)
holed_matrices = arrays(float, shapes, elements=cells | st.just(np.nan))


def recorded_table(case):
    spec = RECORDED["tables"][case["table"]]
    return build_table(spec).astype(dict.fromkeys(spec.get("added", {}), float))


def replay(case):
    numbers = recorded_table(case).select_dtypes("number")
    steps = PreProcess(**case["params"], rule="caret").fit(numbers.iloc[::2])
    return steps, steps.transform(numbers.iloc[1:24:2])


# caret's numbers


@each_case(RECORDED["transforms"])
def test_new_rows_are_carets(case):
    steps, rows = replay(case)
    expected = pd.DataFrame(case["rows"], index=rows.index, dtype=float)
    if steps.n_components_:  # a component's sign is arbitrary
        rows *= np.sign(rows.iloc[0] * expected.iloc[0])
    pd.testing.assert_frame_equal(rows, expected, rtol=1e-9, atol=1e-12)
    if case["lambdas"]:
        assert steps.statistics_["BoxCox"].dropna().to_dict() == pytest.approx(case["lambdas"])


@each_case(RECORDED["yeo_johnson"])
def test_yeo_johnson_is_carets(case):
    steps, rows = replay(case)
    lambdas = steps.statistics_["YeoJohnson"].dropna()
    # R's optimize stops within 1.2e-4 of the optimum, and a log of up to 14 multiplies that.
    assert lambdas.to_dict() == pytest.approx(case["lambdas"], abs=1.2e-4)
    assert_matches(rows, case["rows"], rtol=2e-3)


@each_case(RECORDED["training"])
def test_train_scores_and_predicts_as_caret(case):
    table = recorded_table(case)
    model = train(case["formula"], table, "lm", preprocess=case["preprocess"], cv=splits_of(case))
    assert_matches(model.results_, case["results"], rtol=1e-8)
    assert_allclose(model.predict(table.head()), case["predictions"], rtol=1e-8)


# Independent references


def test_yeo_johnson_agrees_with_scipy():
    values = np.random.default_rng(0).gamma(2, size=200) - 1.5
    assert_allclose(
        PreProcess("YeoJohnson").fit_transform(values[:, None])[:, 0],
        stats.yeojohnson(values)[0],
        rtol=1e-4,
    )


def test_a_negative_lambda_of_large_values_is_the_exact_optimum(penguins):
    # Rounding in floats moves caret's estimate for this column, so the reference has 28 digits.
    lengths = penguins[["flipper_length_mm"]].iloc[::6]
    shifted = np.array([Decimal(value) + 1 for value in lengths.iloc[:, 0].tolist()])
    mean_log = np.mean([value.ln() for value in shifted])

    def deviance(power):
        return np.var((shifted**power - 1) / power).ln() - 2 * (power - 1) * mean_log

    found, step = Decimal(PreProcess("YeoJohnson").fit(lengths).statistics_.iloc[0, 0]), 2**-15
    assert deviance(found) < min(deviance(found + Decimal(move)) for move in (-step, step))


def test_knn_averages_the_nearest_complete_rows_on_standardised_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3)) * [1, 1000, 0.01]
    X[:8, 0] = X[6:12, 1] = np.nan
    expected, donors = X.copy(), X[12:]
    for row in expected[:12]:
        distances = np.nansum(((donors - row) / np.nanstd(X, axis=0)) ** 2, axis=1)
        row[np.isnan(row)] = donors[np.argsort(distances)[:3]].mean(axis=0)[np.isnan(row)]
    assert_allclose(PreProcess("knnImpute", k=3).fit_transform(X), expected)


def test_knn_works_with_no_complete_row():
    X = np.array([[1, 1, np.nan], [1, np.nan, 5], [9, 9, np.nan], [9, np.nan, 7]])
    assert_allclose(PreProcess("knnImpute", k=1).fit_transform(X)[:, 2], [5, 5, 7, 7])


@pytest.mark.parametrize("name", ["knnImpute", "bagImpute"])
def test_models_beat_the_median_on_a_column_that_was_complete_in_training(name, penguins):
    seen, new = penguins[MEASURES].iloc[::2], penguins[MEASURES].iloc[1::2]

    def error(method):
        filled = (
            PreProcess(method, random_state=0).fit(seen).transform(new.assign(body_mass_g=None))
        )
        return (filled["body_mass_g"] - new["body_mass_g"]).abs().mean()

    assert error(name) < 0.5 * error("medianImpute")


def test_ica_unmixes_independent_sources():
    rng = np.random.default_rng(0)
    sources = np.column_stack([rng.uniform(size=1000), rng.laplace(size=1000)])
    X = pd.DataFrame(sources @ [[5, 2, 7], [1, -1, 0]], columns=list("abc"))
    steps = PreProcess(["pca", "ica"], random_state=0)
    found = steps.fit_transform(X)
    assert list(found) == ["ICA1", "ICA2"]
    assert_allclose(found.cov(), np.eye(2), atol=1e-9)
    assert np.abs(np.corrcoef(sources.T, found.T)[:2, 2:]).max(axis=1).min() > 0.99
    assert_allclose((X - X.mean()) / X.std() @ steps.loadings_, found, atol=1e-9)


# Properties


@given(holed_matrices)
def test_standardised_columns_have_mean_0_and_sd_1(X):
    before, after = pd.DataFrame(X), pd.DataFrame(PreProcess().fit_transform(X))
    assert_array_equal(after.isna(), before.isna())
    assert_allclose(after.mean().dropna(), 0, atol=1e-9)
    assert_allclose(after.std()[before.nunique() > 1], 1)


@pytest.mark.parametrize("name", ["BoxCox", "YeoJohnson", "range"])
@given(X=holed_matrices, shift=st.sampled_from([0, 126, 1e6]))
def test_order_is_kept(name, X, shift):
    after = PreProcess(name).fit_transform(X + shift)
    assert_array_equal(pd.DataFrame(after).rank(), pd.DataFrame(X).rank())


@pytest.mark.parametrize("name", ["medianImpute", "knnImpute"])
@given(X=holed_matrices)
def test_imputed_values_are_in_range_and_observed_ones_unchanged(name, X):
    original, filled = X.copy(), PreProcess(name).fit_transform(X)
    assert_array_equal(X, original)
    assert_array_equal(filled[~np.isnan(X)], X[~np.isnan(X)])
    table = pd.DataFrame(X)
    assert (filled >= table.min().fillna(0).to_numpy() - 1e-9).all()
    assert (filled <= table.max().fillna(0).to_numpy() + 1e-9).all()


@given(matrices.filter(lambda X: np.ptp(X, axis=0).any()))
def test_all_components_are_uncorrelated_and_hold_all_the_variance(X):
    scores = PreProcess("pca", thresh=1).fit_transform(X)
    covariance = np.atleast_2d(np.cov(scores.T))
    assert_allclose(covariance, np.diag(np.diag(covariance)), atol=1e-9)
    assert np.trace(covariance) == pytest.approx(np.count_nonzero(np.ptp(X, axis=0)))


@given(st.permutations(["zv", "YeoJohnson", "medianImpute", "pca", "spatialSign"]))
def test_the_order_of_the_names_is_immaterial(names):
    X = load_penguins()[MEASURES].head(30)
    one_by_one = ["YeoJohnson", ["center", "scale", "medianImpute", "pca"]]
    scores = make_pipeline(*map(PreProcess, one_by_one)).fit_transform(X).to_numpy()
    expected = scores / np.linalg.norm(scores, axis=1, keepdims=True)
    assert_allclose(PreProcess(names).fit_transform(X), expected)


# Awkward columns


@pytest.mark.parametrize("name", [["center", "scale"], *NAMES])
def test_a_constant_column_gives_small_finite_values(name):
    X = np.column_stack([[0.3, 0.1 + 0.2] * 50, np.full(100, 0.1), np.linspace(1, 2, 100)])
    assert np.abs(PreProcess(name).fit(X).transform(X + 0.5)).max() < 10


@pytest.mark.parametrize(("start", "unit"), [(0, 1e-20), (0, 1e-200), (0, 1e200), (1, 1e-9)])
def test_any_unit_scales(start, unit):
    scaled = PreProcess().fit_transform(start + np.arange(100.0)[:, None] * unit)
    assert_allclose(scaled[:, 0], stats.zscore(np.arange(100), ddof=1), atol=1e-7)


@pytest.mark.parametrize(
    "years", [[2003, 1990, 1997, 2000, 2006, 2006, 2005, 1999, 2004], range(1990, 2007)]
)
def test_yeo_johnson_on_years_is_bounded_and_passes_nan_on(years):
    table = pd.DataFrame({"year": [*years, np.nan]})
    steps = PreProcess("YeoJohnson")
    after = steps.fit_transform(table)
    assert not abs(steps.statistics_.loc["year", "YeoJohnson"]) > 5
    assert after["year"].max() < 2007
    pd.testing.assert_frame_equal(after.rank(), table.rank())


def test_a_power_that_would_merge_distinct_values_is_not_applied():
    X = 1e9 / np.sqrt(np.linspace(1, 9, 50))[:, None] ** 0.9
    X[-1] = 1e11
    assert_array_equal(PreProcess("BoxCox").fit_transform(X), X)


def test_box_cox_meets_a_new_zero(sacramento):
    steps = PreProcess("BoxCox").fit(sacramento[["price"]])
    with pytest.warns(UserWarning, match="'price'.*smallest training value"):
        after = steps.transform(pd.DataFrame({"price": [0, -1]}))
    assert_allclose(after, np.log(sacramento["price"].min()))


@pytest.mark.parametrize("name", ["knnImpute", "bagImpute"])
def test_a_row_with_no_values_gets_the_training_centre(name):
    X = load_penguins()[MEASURES].to_numpy(dtype=float, na_value=np.nan)
    X[:100, 0] = np.nan
    steps = PreProcess(name, random_state=0).fit(X)
    assert_allclose(steps.transform(np.full((1, 4), np.nan))[0], np.nanmean(X, axis=0))
    assert_array_equal(steps.transform(X)[~np.isnan(X)], X[~np.isnan(X)])


@pytest.mark.parametrize("name", IMPUTERS)
def test_an_empty_column_keeps_its_place(name):
    table = pd.DataFrame({"a": [1.0, 2, 4], "empty": np.nan, "b": [3.0, 5, 4]})
    steps = PreProcess(name).fit(table)
    pd.testing.assert_frame_equal(steps.transform(table), table.fillna(0))
    assert steps.transform(table.fillna(7))["empty"].tolist() == [7, 7, 7]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"method": "centre"}, "Did you mean 'center'"),
        ({"method": None}, "method must be one of"),
        ({"method": ["knnImpute", "medianImpute"]}, "several ways to impute"),
        ({"method": ["range", "scale"]}, "would undo"),
        ({"thresh": 95}, "thresh must be"),
        ({"n_components": 0}, "n_components must be"),
        ({"k": 1.5}, "k must be"),
        ({"method": "corr", "cutoff": 90}, "cutoff must be"),
        ({"method": "pca"}, "missing values.*'a'.*medianImpute"),
    ],
)
def test_bad_requests_are_explained(params, message):
    with pytest.raises(ValueError, match=message):
        PreProcess(**params).fit(pd.DataFrame({"a": [1, 2, None], "b": [1, 3, 2]}))


@pytest.mark.parametrize("name", ["zv", "nzv", "pca"])
def test_a_step_that_leaves_nothing_is_named(name):
    with pytest.raises(ValueError, match=f"'{name}'"):
        PreProcess([name, "center"]).fit(np.ones((5, 2)))


@pytest.mark.parametrize(
    ("value", "message"), [(np.inf, "infinite.*'a'"), ("x", "'a' held numbers")]
)
def test_bad_new_values_are_named(value, message):
    steps = PreProcess().fit(pd.DataFrame({"a": [1, 2]}))
    with pytest.raises(ValueError, match=message):
        steps.transform(pd.DataFrame({"a": [value]}))


# Containers


@pytest.fixture
def mixed():
    return pd.DataFrame(
        {
            "a": pd.array([1, 2, None, 5], dtype="Int64"),
            "kind": pd.Categorical(["x", "y", None, "x"]),
            "same": 1,
            "b": [4.0, 1, 3, 0],
            "day": pd.date_range("2020-01-01", periods=4),
            "PC1": ["p", "q", "p", "q"],
        }
    ).set_axis([7, 7, 3, 1])


@pytest.mark.parametrize(
    ("method", "names"),
    [
        (["zv", "range"], ["a", "kind", "b", "day", "PC1"]),
        (["zv"], ["a", "kind", "b", "day", "PC1"]),
        (["medianImpute", "pca"], ["kind", "day", "PC1", "PC1_", "PC2"]),
    ],
)
def test_other_columns_pass_through_in_pandas_and_polars(method, names, mixed):
    others, steps = ["kind", "day", "PC1"], PreProcess(method)
    after = steps.fit_transform(mixed)
    assert list(after) == list(steps.get_feature_names_out()) == names
    assert steps.ignored_ == others
    pd.testing.assert_frame_equal(after[others], mixed[others])

    frame = pl.from_pandas(mixed).with_columns(pl.col("day").cast(pl.Date))
    in_polars = steps.fit_transform(frame)
    assert in_polars.columns == names
    assert in_polars[others].equals(frame[others])
    numbers = after.drop(columns=others)
    assert_allclose(in_polars.drop(others).to_numpy(), numbers.to_numpy(float, na_value=np.nan))


def test_a_table_without_numbers_passes(mixed):
    pd.testing.assert_frame_equal(PreProcess("pca").fit_transform(mixed[["kind"]]), mixed[["kind"]])


def test_arrays_are_named_on_request():
    X = np.array([[1, 0, 5], [2, 0, np.nan], [3, 0, 1]])
    steps = PreProcess(["zv", "knnImpute"], k=2)
    assert isinstance(steps.fit_transform(X), np.ndarray)
    assert steps.get_feature_names_out(["a", "b", "c"]).tolist() == ["a", "c"]
    with config_context(transform_output="pandas"):
        assert steps.fit_transform(X).to_dict("list") == {"x0": [1, 2, 3], "x2": [5, 3, 1]}
    assert steps.set_output(transform="polars").transform(X).columns == ["x0", "x2"]


@pytest.mark.parametrize("container", [sparse.csr_array, sparse.csc_matrix])
def test_sparse_input_stays_sparse(container):
    X = np.random.default_rng(0).poisson(0.8, (40, 5)).astype(float)
    X[:, 1], X[:, 3], X[:4, 0] = 0, 2 * X[:, 2] + (np.arange(40) == 0), np.nan
    steps, given = PreProcess(["zv", "corr", "scale", "medianImpute"]), container(X)
    after = steps.fit_transform(given)
    assert after.shape == (40, 3)
    assert_allclose(after.toarray(), steps.fit_transform(X))
    assert_array_equal(given.toarray(), X)
    with pytest.raises(ValueError, match=r"Sparse input cannot go through 'center'.*toarray"):
        PreProcess().fit(X).transform(given)


@pytest.mark.parametrize("method", [["scale", "medianImpute"], ["YeoJohnson", "pca"]])
def test_other_steps_keep_the_scikit_learn_contract(method):
    results = check_estimator(PreProcess(method), on_fail=None, on_skip=None)
    assert {r["check_name"]: r["exception"] for r in results if r["status"] != "passed"} == {}


@pytest.mark.parametrize("name", NAMES)
def test_every_step_is_seeded_and_pickles_plainly(name, penguins):
    saved = pickle.dumps(PreProcess(name, random_state=1).fit(penguins))
    again = PreProcess(name, random_state=1).fit_transform(penguins)
    pd.testing.assert_frame_equal(pickle.loads(saved).transform(penguins), again)
    named = {text for _, text, _ in pickletools.genops(saved) if "caretlike" in str(text)}
    assert named == {"sklearn_caretlike"}


def test_the_printout(sacramento):
    steps = PreProcess(["pca", "zv", "BoxCox"])
    assert str(steps) == repr(steps)
    steps.fit(sacramento[["type", "sqft", "price", "longitude"]].assign(state=6))
    *lines, last = str(steps).splitlines()
    assert lines == [
        "Created from 932 samples and 5 variables",
        "",
        "Pre-processing:",
        "  - removed (1)",
        "  - Box-Cox transformation (2)",
        "  - centered (3)",
        "  - scaled (3)",
        "  - principal component signal extraction (3)",
        "  - ignored (1)",
        "",
        "Removed by zv: 'state'",
        "",
        "Lambda estimates for Box-Cox transformation:",
        "sqft -0.4, price 0.1",
        "",
    ]
    assert last == "PCA kept 3 components, with 100 percent of the variance"
    assert "centered (3)" in steps._repr_html_()


# Inside Train*


def test_names_run_after_dummy_coding_and_an_instance_before(penguins):
    named = train("body_mass_g ~ .", penguins, "lm", preprocess=["scale", "center"], cv=3)
    assert "Pre-processing: centered (8), scaled (8)\n" in str(named)
    assert "sex_male" in named.coefficients().index
    own = train("body_mass_g ~ .", penguins, "lm", preprocess=PreProcess(), cv=3)
    assert list(own.best_estimator_.named_steps)[-3:] == ["preprocess", "dummies", "model"]


@pytest.mark.parametrize("name", ["scale", "pca", "ica", "range"])
def test_named_steps_are_seeded_and_refitted_in_each_resample(name, penguins):
    X, y = penguins.drop(columns="body_mass_g"), penguins["body_mass_g"]
    knn, shared = KNeighborsRegressor(p=1), {"cv": 3, "random_state": 4}
    by_hand = make_pipeline(DummyCoder(), PreProcess(name, random_state=4), knn)
    pd.testing.assert_frame_equal(
        TrainRegressor(knn, preprocess=name, **shared).fit(X, y).resamples_,
        TrainRegressor(by_hand, **shared).fit(X, y).resamples_,
    )


@pytest.mark.parametrize(
    ("names", "ignores_scale", "n_shared"),
    [(["center", "scale"], True, 2), ("range", False, 1), (["scale", "pca"], True, 1)],
)
def test_only_a_harmless_change_of_units_is_shared(names, ignores_scale, n_shared):
    steps = plan_steps(None, names, code_dummies=True, seed=0, ignores_scale=ignores_scale)
    assert count_shared(steps) == n_shared


@pytest.mark.parametrize("name", IMPUTERS)
def test_missing_levels_are_imputed(name):
    data = load_penguins().dropna(subset="body_mass_g")
    model = train("body_mass_g ~ sex + species", data, "lm", preprocess=name, cv=2, random_state=0)
    female, male, unknown = model.predict(
        pd.DataFrame({"sex": ["female", "male", None], "species": "Adelie"})
    )
    assert female <= unknown <= male


def test_a_column_that_is_empty_in_one_resample_stays_aligned():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"rare": [1, 2] + [np.nan] * 28, "x": rng.normal(size=30)})
    splits = [(np.arange(10, 30), np.arange(10))]
    model = TrainRegressor("lm", preprocess="medianImpute", cv=splits).fit(X, 3 * X["x"])
    assert model.best_score_ == pytest.approx(0, abs=1e-9)
    assert model.coefficients().loc["x", "estimate"] == pytest.approx(3)


@pytest.mark.parametrize(("container", "name"), [(pd.DataFrame, "'sex'"), (np.array, "'x2'")])
def test_missing_values_that_are_left_are_traced_to_their_column(container, name):
    X = pd.DataFrame({"same": 1, "age": [3, 5, 4, 9], "sex": ["f", "m", None, "m"]})
    with pytest.raises(ValueError, match=f"missing values .* in {name},"):
        TrainRegressor("lm", preprocess="zv", cv="none").fit(container(X), [1.5, 2, 3, 4])


@pytest.mark.parametrize(
    ("preprocess", "message"),
    [("PCA", "preprocess must be one of.*Did you mean 'pca'"), ([PreProcess()], "make_pipeline")],
)
def test_a_bad_preprocess_is_explained(preprocess, message, penguins):
    with pytest.raises(ValueError, match=message):
        train("body_mass_g ~ .", penguins, preprocess=preprocess)
