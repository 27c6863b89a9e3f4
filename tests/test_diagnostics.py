"""Curves, thresholds and residuals from held-out predictions."""

import pickle

import numpy as np
import pandas as pd
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import pyplot
from sklearn.calibration import calibration_curve
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import average_precision_score, recall_score, roc_auc_score

from sklearn_caretlike import (
    TrainClassifier,
    TrainRegressor,
    error_decomposition,
    held_out_calibration,
    held_out_lift,
    held_out_precision_recall,
    held_out_residuals,
    held_out_roc,
    thresholder,
    train,
)
from sklearn_caretlike.models import TreeRegressor

FOR_CLASSES = [
    held_out_roc,
    held_out_precision_recall,
    held_out_calibration,
    held_out_lift,
    thresholder,
]
ODD = "_<b>$x^$</b>"


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def classifier(labels=("a", "b"), weights=None, seed=0, **params):
    rng = np.random.default_rng(seed)
    codes = np.arange(60) % len(labels)
    X = (codes + rng.normal(size=60))[:, None]
    model = TrainClassifier(**{"cv": 3, "random_state": 0, **params})
    return model.fit(X, np.array(labels)[codes], sample_weight=weights)


@each_case(read_recording("thresholds")["cases"])
def test_thresholds_match_caret(case):
    grid = case["grid"][0] if case.get("grid") else None
    data = build_table(case["table"])
    model = train(case["formula"], data, case["method"], cv=splits_of(case), tune_grid=grid)
    table, expected = thresholder(model, case["thresholds"]).table, dict(case["statistics"])
    # Where nothing is predicted positive, F1 is 0 here and missing in caret.
    assert_matches(table[1:4], {"F1": expected.pop("F1")[1:4]}, rtol=1e-9)
    assert_matches(table, expected, rtol=1e-9)


@pytest.mark.parametrize("labels", [("a", "b"), (0, 1), (False, True), ("a", "b", "c"), (5, 1, 3)])
def test_weighted_scores_of_each_class(labels):
    model = classifier(labels, np.linspace(0.1, 3, 60))
    rows = model.predictions_
    roc, precision = held_out_roc(model).scores, held_out_precision_recall(model).scores
    assert list(roc.index) == ([model.pos_label_] if len(labels) == 2 else sorted(labels))
    for label in roc.index:
        pair, weights = (rows["obs"] == label, rows[f"prob_{label}"]), rows["weight"]
        assert roc.loc[label] == pytest.approx(roc_auc_score(*pair, sample_weight=weights))
        expected = average_precision_score(*pair, sample_weight=weights)
        assert precision.loc[label] == pytest.approx(expected)
    assert len(held_out_roc(model).plot().get_legend().get_texts()) == len(roc)


@given(st.integers(0, 1000))
def test_weights_count_as_repeated_rows(seed):
    model = classifier(weights=np.random.default_rng(seed).integers(1, 4, 60), seed=seed)
    rows = model.predictions_
    rows = rows.loc[rows.index.repeat(rows["weight"].astype(int))]
    is_class, prob = rows["obs"] == "a", rows["prob_a"]
    table = held_out_calibration(model, 5).table
    expected = calibration_curve(is_class, prob, n_bins=5, strategy="uniform")
    np.testing.assert_allclose([table["observed"], table["predicted"]], expected)
    point = held_out_lift(model).table.iloc[10]
    tested = prob >= point["threshold"]
    assert point["tested"] == pytest.approx(tested.mean())
    assert point["lift"] == pytest.approx(is_class[tested].mean() / is_class.mean())
    found = (prob > 0.4)[is_class].groupby(rows["Resample"][is_class], observed=True).mean()
    assert thresholder(model, 0.4).table["Sensitivity"][0] == pytest.approx(found.mean())


def test_leave_one_out_is_pooled():
    model = classifier(cv="LOOCV", pos_label="b")
    rows, scores = model.predictions_, thresholder(model, 0.5).table.iloc[0]
    expected = recall_score(rows["obs"], rows["pred"], average="macro")
    assert scores["class"] == "b"
    assert scores["J"] == pytest.approx(2 * expected - 1)


def test_error_parts_by_hand():
    # The mean model predicts 2, then 6, for rows 0 and 1. Row 2 is held out once only.
    model = TrainRegressor(DummyRegressor(), cv=[([2], [0, 1]), ([3], [0, 1, 2])], metric="MSE")
    model.fit(np.eye(4), [0.0, 1.0, 2.0, 6.0], sample_weight=[3, 1, 1, 1])
    assert held_out_residuals(model).table["residual"].tolist() == [-2, -1, -6, -5, -4]
    total = (3 * (4 + 36) / 2 + (1 + 25) / 2) / 4
    np.testing.assert_allclose(error_decomposition(model).table["MSE"], [8, total - 8, total])


@pytest.mark.parametrize("diagnose", [*FOR_CLASSES, held_out_residuals, error_decomposition])
def test_models_share_axes_and_names_stay_text(diagnose, sacramento):
    if diagnose in FOR_CLASSES:
        result = diagnose(classifier((ODD, "z")))
        assert f"Positive class: {ODD}" in str(result)
        assert "<b>" not in result._repr_html_()
    else:
        result = diagnose(train("price ~ sqft", sacramento, random_state=0))
    ax = result.plot()
    assert result.plot(ax, name=ODD) is ax
    ax.figure.canvas.draw()
    texts = [text.get_text() for text in (*ax.get_legend().get_texts(), *ax.get_yticklabels())]
    assert {"glm", ODD} <= {text.split("\n")[0] for text in texts}
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(result)).table, result.table)


def test_refusals(sacramento):
    regression = train("price ~ sqft", sacramento, cv=3)
    for diagnose, model, message in [
        (held_out_roc, classifier(cv="none"), "cv='none'"),
        (thresholder, classifier(method=RidgeClassifier()), "no held-out class probabilities"),
        (held_out_lift, regression, "TrainClassifier"),
        (held_out_residuals, classifier(), "TrainRegressor"),
        (held_out_roc, TrainClassifier(), "not fitted"),
        (error_decomposition, regression, "cv='boot'"),
    ]:
        with pytest.raises(ValueError, match=message):
            diagnose(model)
    with pytest.raises(ValueError, match="got 50"):
        thresholder(classifier(), [0.5, 50])


def test_huge_trees_print_their_top_levels():
    y = np.arange(256.0)
    summary = TreeRegressor(cp=0, minsplit=2, minbucket=1).fit(y[:, None], y).summary()
    assert "and 384 deeper nodes" in str(summary)
    assert "<pre" in summary._repr_html_()
