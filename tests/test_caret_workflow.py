"""The core workflow gives the answers that fixtures/workflow.R recorded from R and caret."""

import numpy as np
import pandas as pd
import pytest
from fixtures import assert_matches, build_table, each_case, read_recording, splits_of

from sklearn_caretlike import ConfusionReport, TrainControl, post_resample, train
from sklearn_caretlike.tuning._selection import select

RECORDED = read_recording("workflow")

# Closed forms agree to rounding, which the nearly collinear cases magnify. R's multinom climbs by
# BFGS and stops when the likelihood stops changing, so it knows only the first digits.
EXACT = 1e-10
FITTED = 1e-6
MULTINOM = 1e-4


def table_of(case):
    return build_table(RECORDED["tables"][case["table"]])


def fit_model(case):
    params = {"method_params": {"family": "poisson"}} if case["family"] == "poisson" else {}
    method = "lm" if case["family"] == "gaussian" else "glm"
    return train(
        case["formula"], table_of(case), method, cv="none", weights=case["weights"], **params
    )


def model_tolerance(case):
    return MULTINOM if case["family"] == "multinomial" else FITTED


@each_case(RECORDED["models"])
def test_coefficients(case):
    expected = pd.DataFrame(case["coefficients"])
    expected = expected.set_index([key for key in ("class", "term") if key in expected])
    actual = fit_model(case).coefficients()
    assert sorted(actual.index) == sorted(expected.index)
    actual = actual.loc[expected.index]
    # A p-value of 1e-200 magnifies the error of its statistic a thousandfold; its log does not.
    for table in (actual, expected):
        table["p_value"] = 1 - np.log(table["p_value"].clip(lower=1e-300))
    assert_matches(actual, expected, model_tolerance(case))


@each_case(RECORDED["models"])
def test_summary_statistics(case):
    assert_matches(fit_model(case).summary().statistics, case["statistics"], FITTED)


@each_case(RECORDED["models"])
def test_a_few_rows_are_predicted_as_in_the_fit(case):
    """Levels and polynomial bases come from the training rows, not from the new ones."""
    model, rows = fit_model(case), table_of(case).head(len(case["first_fitted"]))
    if case["family"] == "multinomial":
        predicted = model.predict_proba(rows)
    elif case["family"] == "binomial":
        predicted = np.asarray(model.predict_proba(rows))[:, 1]
    else:
        predicted = model.predict(rows)
    np.testing.assert_allclose(predicted, case["first_fitted"], rtol=model_tolerance(case))


def resampling_of(case):
    if case["resampling"] == "LOOCV":
        return "LOOCV"
    if case["resampling"] == "boot632":
        return TrainControl("boot632", index=splits_of(case))
    return splits_of(case)


@each_case(RECORDED["trained"])
def test_resampled_scores(case):
    is_multinom = case["method"] == "multinom"
    model = train(
        case["formula"],
        table_of(case),
        "glm" if is_multinom else case["method"],
        cv=resampling_of(case),
        **({"metric": case["metric"]} if case["metric"] else {}),
    )
    assert len(model.results_) == 1
    beside = ["Accuracy", "Kappa", "AccuracySD", "KappaSD"] if model.metric_ == "logLoss" else []
    assert list(model.results_.columns.drop(beside)) == list(case["results"])
    assert_matches(model.results_.iloc[0], case["results"], MULTINOM if is_multinom else FITTED)


@each_case(RECORDED["time_slices"])
def test_time_slices(case):
    splits = TrainControl("timeslice", **case["control"]).split(np.zeros((case["n"], 1)))
    assert [[list(rows) for rows in split] for split in splits] == case["splits"]


@each_case(RECORDED["selections"])
@pytest.mark.parametrize("rule", ["best", "oneSE", "tolerance"])
def test_selection_rules(case, rule):
    k = np.array(case["k"])
    standard_errors = np.array(case["sds"]) / np.sqrt(case["n_resamples"])
    simplest_first = np.argsort(-k)
    position = select(
        rule, np.array(case["scores"]), standard_errors, case["greater_is_better"], simplest_first
    )
    assert k[position] == case["chosen_k"][rule]


@each_case(RECORDED["post_resample"])
def test_post_resample(case):
    scores = post_resample(case["y_true"], case["y_pred"])
    assert list(scores.index) == list(case["scores"])
    assert_matches(scores, case["scores"], EXACT)


@each_case(RECORDED["confusion"])
def test_confusion_report(case):
    labels, counts = case["labels"], np.ravel(case["counts"])
    y_pred = np.repeat(labels, len(labels)).repeat(counts)
    y_true = np.tile(labels, len(labels)).repeat(counts)
    report = ConfusionReport.from_predictions(
        y_true, y_pred, pos_label=case["pos_label"], prevalence=case["prevalence"]
    )
    assert report.pos_label_ == case["reported_pos_label"]
    np.testing.assert_array_equal(report.table_, case["counts"])
    assert_matches(report.overall_, case["overall"], EXACT)
    assert_matches(report.by_class_, case["by_class"], EXACT)
