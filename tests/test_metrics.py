from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import metrics as sk

from sklearn_caretlike import post_resample
from sklearn_caretlike.metrics import available_metrics, metric_value

TABLE = available_metrics()
REGRESSION = TABLE.index[TABLE["task"] == "regression"]
CLASSIFICATION = TABLE.index[TABLE["task"] == "classification"]
seeds = st.integers(0, 2**31)


def draw_classes(rng, k, n=40):
    """Return a truth with every class, predictions, and probabilities with ties."""
    counts = rng.integers(1, 5, (n, k))
    truth, predicted = rng.permutation(np.arange(n) % k), rng.integers(k, size=n)
    return truth, predicted, counts / counts.sum(axis=1, keepdims=True)


@given(seeds, st.booleans())
def test_regression_metrics_match_scikit_learn(seed, weighted):
    rng = np.random.default_rng(seed)
    y, predicted = rng.normal(size=(2, 30))
    w = rng.random(30) if weighted else None
    covariance = np.cov(y, predicted, aweights=w)
    expected = {
        "RMSE": sk.root_mean_squared_error(y, predicted, sample_weight=w),
        "MSE": sk.mean_squared_error(y, predicted, sample_weight=w),
        "MAE": sk.mean_absolute_error(y, predicted, sample_weight=w),
        "Rsquared": covariance[0, 1] ** 2 / covariance[0, 0] / covariance[1, 1],
        "R2": sk.r2_score(y, predicted, sample_weight=w),
    }
    found = post_resample(y, predicted, metrics=REGRESSION, sample_weight=w)
    assert found.to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("k", "positive"), [(2, None), (2, 0), (4, None), (4, 2)])
@given(seed=seeds, weighted=st.booleans())
def test_class_metrics_match_scikit_learn(k, positive, seed, weighted):
    rng = np.random.default_rng(seed)
    y, predicted, proba = draw_classes(rng, k)
    w = rng.random(len(y)) if weighted else None
    judged = [positive] if positive is not None else [1] if k == 2 else range(k)

    def against_the_rest(score, columns=predicted[:, None] == np.arange(k)):  # noqa: B008
        return np.mean([score(y == c, columns[:, c], sample_weight=w) for c in judged])

    squares = sk.mean_squared_error(np.eye(k)[y], proba, sample_weight=w)
    expected = {
        "Accuracy": sk.accuracy_score(y, predicted, sample_weight=w),
        "ErrorRate": sk.zero_one_loss(y, predicted, sample_weight=w),
        "Kappa": sk.cohen_kappa_score(y, predicted, sample_weight=w),
        "BalancedAccuracy": sk.balanced_accuracy_score(y, predicted, sample_weight=w),
        "ROC": against_the_rest(sk.roc_auc_score, proba),
        "prAUC": against_the_rest(sk.average_precision_score, proba),
        "logLoss": sk.log_loss(y, proba, sample_weight=w),
        "Brier": squares if k == 2 else squares * k,
        "Sens": against_the_rest(sk.recall_score),
        "Spec": against_the_rest(partial(sk.recall_score, pos_label=False)),
        "Precision": against_the_rest(sk.precision_score),
        "Recall": against_the_rest(sk.recall_score),
        "F1": against_the_rest(sk.f1_score),
    }
    found = post_resample(
        y, predicted, metrics=CLASSIFICATION, y_proba=proba, pos_label=positive, sample_weight=w
    )
    assert found.to_dict() == pytest.approx(expected)


@given(seeds, st.integers(2, 4))
def test_whole_weights_equal_repeated_rows(seed, k):
    rng = np.random.default_rng(seed)
    y, predicted, proba = draw_classes(rng, k)
    w = rng.integers(4, size=len(y))
    rows = np.arange(len(y)).repeat(w)
    for names in (REGRESSION, CLASSIFICATION):
        assert_allclose(
            post_resample(y, predicted, metrics=names, y_proba=proba, sample_weight=w),
            post_resample(y[rows], predicted[rows], metrics=names, y_proba=proba[rows]),
            atol=1e-12,
        )


def test_losses_are_the_metrics_to_make_small():
    losses = set(TABLE.index[~TABLE["greater_is_better"]])
    assert losses == {"RMSE", "MSE", "MAE", "ErrorRate", "logLoss", "Brier"}


def test_constant_predictions_lose_rsquared_alone():
    scores = post_resample([1.5, 2, 4], [0.1] * 3, metrics=REGRESSION)
    assert scores.index[scores.isna()].tolist() == ["Rsquared"]


def test_row_without_weight_does_not_hide_a_constant():
    scores = post_resample(
        [0, 0.1, 0.1, 0.1], [1, 2, 3, 5], metrics=["Rsquared", "R2"], sample_weight=[0, 1, 1, 1]
    )
    assert scores.isna().all()


def test_label_that_only_the_predictions_have_is_wrong():
    assert post_resample(list("aabb"), list("aabc"))["Accuracy"] == 0.75


def test_f1_is_zero_without_true_positives():
    assert metric_value([0, 0, 1], [0, 0, 0], metric="F1") == 0


def test_small_integers_do_not_overflow():
    y = np.array([0, 200, 100], dtype=np.uint8)
    assert post_resample(y, y[[1, 0, 2]])["MAE"] == pytest.approx(400 / 3)


@pytest.mark.parametrize(
    ("y_true", "y_pred", "options", "first"),
    [
        ([0.5, 1, 1], [1, 1, 1], {}, "RMSE"),
        ([0, 1, 1], [0.2, 0.9, 0.6], {}, "RMSE"),
        ([2, 5, 9], [2, 5, 5], {}, "RMSE"),
        (range(11), range(11), {}, "RMSE"),
        ([3, 7, 7], [3, 3, 7], {}, "Accuracy"),
        ([0.0, 1.0], [1.0, 1.0], {}, "Accuracy"),
        ([True, True], [True, False], {}, "Accuracy"),
        (pd.Categorical([2, 5, 9]), [2, 5, 5], {}, "Accuracy"),
        ([0, 1, 2], [0, 1, 1], {"task": "regression"}, "RMSE"),
        ([2, 5, 9], [2, 5, 5], {"task": "classification"}, "Accuracy"),
        ([0, 1, 2], [0, 1, 1], {"metrics": "MAE"}, "MAE"),
    ],
)
def test_task_rule(y_true, y_pred, options, first):
    assert post_resample(y_true, y_pred, **options).index[0] == first


@pytest.mark.parametrize("codes", [[0, 1, 2], list(range(1, 11))])
def test_class_codes_are_classes_with_a_warning(codes):
    with pytest.warns(UserWarning, match="task="):
        assert post_resample(codes, codes)["Accuracy"] == 1


@pytest.mark.parametrize(
    ("positive", "other", "container"),
    [
        (7, 3, list),
        (True, False, list),
        (1, 0, partial(pd.Series, dtype="Int64")),
        (True, False, partial(pd.Series, dtype="boolean")),
        (1, 0, partial(pd.Categorical, categories=[0, 1])),
        (1, 0, partial(pd.Categorical, categories=[1, 0])),
        (True, False, partial(pd.Series, dtype="category")),
        ("no", "yes", np.array),
        ("Z", "a", partial(pd.Series, dtype="string")),
        ("yes", "no", partial(pd.Categorical, categories=["yes", "no"])),
        ("no", "yes", pl.Series),
        ("no", "yes", partial(pl.Series, dtype=pl.Categorical)),
        ("yes", "no", partial(pl.Series, dtype=pl.Enum(["yes", "no"]))),
    ],
)
def test_positive_class_rule(positive, other, container):
    truth = container([other, other, positive, positive])
    predicted = container([other, positive, positive, positive])
    assert post_resample(truth, predicted, metrics=["Sens", "Spec"]).tolist() == [1, 0.5]


def test_positive_class_is_the_same_when_the_truth_lacks_it():
    assert post_resample(["yes"] * 4, ["no", "yes", "yes", "yes"], metrics="Spec").item() == 0.75


def test_probabilities_are_bound_to_their_labels():
    y = pd.Categorical(["yes", "no", "no", "yes"], categories=["yes", "no"])
    yes = np.array([0.9, 0.2, 0.6, 0.5])
    named = pd.DataFrame({"yes": yes, "no": 1 - yes})
    expected = [0.75, -np.log([0.9, 0.8, 0.4, 0.5]).mean()]
    judge = partial(post_resample, y, metrics=["ROC", "logLoss"])
    for proba in (np.c_[1 - yes, yes], named, named.astype("Float64"), pl.from_pandas(named)):
        assert_allclose(judge(proba), expected)
    assert_allclose(judge(yes, pos_label="yes"), expected)
    assert_allclose(judge(1 - yes, pos_label="no"), expected)


def test_named_probabilities_may_cover_a_class_that_the_rows_lack():
    proba = pd.DataFrame({"c": [0.1, 0.3], "a": [0.7, 0.2], "b": [0.2, 0.5]})
    found = metric_value(["a", "b"], proba, metric="logLoss")
    assert found == pytest.approx(-np.log([0.7, 0.5]).mean())


@pytest.mark.parametrize(
    ("y_true", "y_pred", "options", "message"),
    [
        ([1, 2, 3], [1, 2, np.nan], {}, "y_pred is missing .* 1 of 3"),
        ([1, 2, 3], [1, 2, np.inf], {}, "y_pred is infinite"),
        ([1, 2], [1, 2, 1, 2], {}, "4 values for 2 rows"),
        ([], [], {}, "y_true is empty"),
        (["Yes", "No"], ["yes", "no"], {}, "share nothing"),
        (["Yes", "No"], [1, 0], {}, "share nothing"),
        (["a", "b"], [0.2, 0.7], {}, "not probabilities"),
        (["a", "b"], ["a", "b"], {"metrics": "RMSE"}, "needs a numeric y_true"),
        ([0, 1], [0, 1], {"metrics": "rmse"}, "Did you mean 'RMSE'"),
        ([0, 1], [0, 1], {"metrics": ["RMSE", "F1"]}, "F1 judges a classification"),
        ([0, 1], [0, 1], {"metrics": "ROC"}, "Pass them as y_proba"),
        ([0, 1], np.full((2, 2), 0.8), {"metrics": "logLoss"}, "must sum to 1"),
        ([0, 1], [0.5, 1.5], {"metrics": "Brier"}, r"lie in \[0, 1\]"),
        (["a", "b"], [0.2, 0.7], {"metrics": "ROC"}, "pos_label"),
        (["a", "b"], np.eye(3)[:2], {"metrics": "ROC"}, "3 columns .* 'a', 'b'. .* named by class"),
        (["no", "yes"], ["no", "no"], {"pos_label": "Yes"}, "Did you mean 'yes'"),
        ([0, 1], [0, 1], {"sample_weight": [1, -1]}, "negative in 1 row"),
        ([0, 1], [0, 1], {"sample_weight": [0, 0]}, "zero in every row"),
    ],
)
def test_bad_input_is_explained(y_true, y_pred, options, message):
    with pytest.raises(ValueError, match=message):
        post_resample(y_true, y_pred, **options)


def test_probability_columns_named_1_and_0_are_read_by_name():
    p = np.array([0.1, 0.3, 0.6, 0.9])
    table = pd.DataFrame(np.column_stack([p, 1 - p]), columns=pd.RangeIndex(1, -1, -1))
    assert metric_value([0, 0, 1, 1], table, metric="ROC") == 1


@pytest.mark.parametrize("names", [["b"], ["b", "b"], ["a", "b", "b"]])
def test_a_class_without_its_one_probability_column_is_refused(names):
    table = pd.DataFrame(dict(enumerate([[0.1, 0.9]] * len(names)))).set_axis(names, axis=1)
    with pytest.raises(ValueError, match="one for each of the classes 'a', 'b'"):
        metric_value(["a", "b"], table, metric="ROC")


def test_a_class_that_the_model_never_saw_has_no_probability():
    table = pd.DataFrame({"a": [0.8, 0.4, 0.5], "b": [0.2, 0.6, 0.5]})
    expected = sk.mean_squared_error(np.eye(3), table.assign(c=0)) * 3
    assert metric_value(["a", "b", "c"], table, metric="Brier") == pytest.approx(expected)
