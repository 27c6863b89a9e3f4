import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from sklearn import metrics as sk
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import cross_val_predict

from sklearn_caretlike import ConfusionReport, TrainClassifier, TrainControl, train

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 2))
Y = np.where(X[:, 0] + rng.normal(size=60) > 0, "yes", "no")

tables = st.integers(2, 4).flatmap(
    lambda k: st.lists(st.integers(1, 40), min_size=k * k, max_size=k * k).map(
        lambda cells: np.reshape(cells, (k, k))
    )
)


def rows_of(table):
    """Return the truth and the predictions behind a table with predictions in rows."""
    predicted, truth = np.indices(np.shape(table)).reshape(2, -1).repeat(np.ravel(table), axis=1)
    return truth, predicted


def report_of(table, **options):
    return ConfusionReport.from_predictions(*rows_of(table), **options)


@given(tables)
def test_statistics_match_scipy_and_scikit_learn(table):
    truth, predicted = rows_of(table)
    report, n, right = report_of(table), table.sum(), np.trace(table)
    null = table.sum(axis=0).max() / n
    expected = [
        right / n,
        sk.cohen_kappa_score(truth, predicted),
        *stats.binomtest(right, n).proportion_ci(),
        null,
        stats.binomtest(right, n, null, alternative="greater").pvalue,
    ]
    assert_array_equal(report.table_, table)
    assert_allclose(report.overall_.iloc[:6], expected, atol=1e-10)
    for label, row in report.by_class_.iterrows():
        precision, recall, f1, _ = sk.precision_recall_fscore_support(
            truth == label, predicted == label, average=None
        )
        names = ["Neg Pred Value", "Pos Pred Value", "Specificity", "Sensitivity", "F1"]
        assert_allclose(row[names], [*precision, *recall, f1[1]])


@given(tables)
def test_whole_weights_equal_repeated_rows(table):
    weighted = report_of(np.ones_like(table), sample_weight=table.ravel())
    assert str(weighted) == str(report_of(table))
    assert_allclose(weighted.overall_, report_of(table).overall_)


def test_equal_fractional_weights_change_no_statistic():
    table = [[20, 9], [3, 12]]
    weighted = report_of(table, sample_weight=np.full(44, 0.01))
    assert_allclose(weighted.overall_, report_of(table).overall_)


@pytest.mark.parametrize(
    ("table", "statistic", "df"),
    [
        ([[20, 9], [3, 12]], 25 / 12, 1),
        ([[20, 4], [4, 12]], 0, 1),
        ([[9, 5, 0], [1, 9, 2], [0, 6, 9]], 16 / 6 + 16 / 8, 2),  # one pair is never confused
    ],
)
def test_mcnemar_and_bowker(table, statistic, df):
    assert report_of(table).overall_["McnemarPValue"] == pytest.approx(stats.chi2.sf(statistic, df))


def test_large_counts_do_not_overflow():
    assert report_of([[60000, 10000], [10000, 60000]]).overall_["Kappa"] == pytest.approx(5 / 7)


def test_label_that_only_the_predictions_have_is_counted():
    report = ConfusionReport.from_predictions(list("bbcc"), list("abcc"))
    assert report.table_.to_numpy().tolist() == [[0, 1, 0], [0, 1, 0], [0, 0, 2]]
    assert report.overall_["Accuracy"] == 0.75


@pytest.mark.parametrize(
    ("y", "labels", "positive"),
    [
        (pd.Categorical(["no", "no"], categories=["yes", "no"]), ["yes", "no"], "yes"),
        (pl.Series(["no", "no"], dtype=pl.Enum(["yes", "no"])), ["yes", "no"], "yes"),
        ([0, 0], [0, 1], 1),
        ([False, False], [False, True], True),
    ],
)
def test_one_class_present_keeps_the_declared_levels(y, labels, positive):
    report = ConfusionReport.from_predictions(y, y)
    assert report.table_.index.tolist() == report.table_.columns.tolist() == labels
    assert f"'Positive' Class : {positive}" in str(report)


def test_binned_outcome_keeps_its_intervals():
    y = pd.cut([1, 7, 12, 30], [0, 5, 10, 50])
    report = ConfusionReport.from_predictions(y, y)
    assert np.diag(report.table_).tolist() == [1, 1, 2]
    assert "Class: (5, 10]" in str(report)


def test_prevalence_follows_bayes_rule():
    row = report_of([[90, 20], [10, 80]], prevalence=0.01).by_class_.loc[1]
    assert row["Pos Pred Value"] == pytest.approx(0.008 / (0.008 + 0.099))
    assert row["Neg Pred Value"] == pytest.approx(0.891 / (0.891 + 0.002))
    with pytest.raises(ValueError, match="must map each class"):
        report_of(np.eye(3, dtype=int), prevalence=0.1)


def test_printout_is_laid_out_as_caret_s():
    report = ConfusionReport.from_predictions(["no"] * 353 + ["yes"] * 647, ["yes"] * 1000)
    assert [" ".join(line.split()) for line in str(report).splitlines() if line] == [
        "Confusion Matrix and Statistics",
        "Reference",
        "Prediction no yes",
        "no 0 0",
        "yes 353 647",
        "Accuracy : 0.647",
        "95% CI : (0.616, 0.677)",
        "No Information Rate : 0.647",
        "P-Value [Acc > NIR] : 0.514",
        "Kappa : 0",
        "Mcnemar's Test P-Value : <2e-16",
        "Sensitivity : 0.000",
        "Specificity : 1.000",
        "Pos Pred Value : NaN",
        "Neg Pred Value : 0.647",
        "Precision : NaN",
        "F1 : 0.000",
        "Prevalence : 0.353",
        "Detection Rate : 0.000",
        "Detection Prevalence : 0.000",
        "Balanced Accuracy : 0.500",
        "'Positive' Class : no",
        "95% CI:",
        "Sensitivity : (0.000, 0.010)",
        "Specificity : (0.994, 1.000)",
        "Pos Pred Value : (NaN, NaN)",
        "Neg Pred Value : (0.616, 0.677)",
    ]
    assert repr(report) == str(pickle.loads(pickle.dumps(report))) == str(report)


@pytest.mark.parametrize("labels", [["<x-y>", "a&b"], ["<x-y>", "a&b", "c"]])
def test_html_escapes_labels(labels):
    y = np.resize(labels, len(X))
    fitted = ConfusionReport(pos_label="<x-y>", random_state=0).fit(X, y)
    for report in (ConfusionReport.from_predictions(y, y), fitted):
        html = report._repr_html_()
        assert "<x-y>" not in html
        assert "&lt;x-y&gt;" in html
        assert "a&amp;b" in html


@pytest.mark.parametrize("weights", [None, rng.integers(1, 4, 60)])
def test_fit_reports_out_of_fold_predictions_and_refits(weights):
    cv, model = TrainControl("cv", 3, random_state=0), LogisticRegression()
    groups, params = np.arange(60) % 12, {"sample_weight": weights}
    report = ConfusionReport(model, cv=cv).fit(X, Y, groups=groups, **params)
    held_out = cross_val_predict(model, X, Y, cv=cv, groups=groups, params=params)
    assert_array_equal(report.table_.T, sk.confusion_matrix(Y, held_out, **params))
    assert_array_equal(report.predict(X), model.fit(X, Y, **params).predict(X))
    assert_allclose(report.predict_proba(X), model.predict_proba(X))
    assert "Cross-Validated (3 fold)" in str(report)


def test_repeated_folds_count_each_row_once():
    report = ConfusionReport(cv=TrainControl("repeatedcv", 3, repeats=3), random_state=0).fit(X, Y)
    assert_allclose(report.table_.sum(), np.unique(Y, return_counts=True)[1])


def test_printout_says_when_some_rows_were_never_held_out():
    report = ConfusionReport(cv=TrainControl("LGOCV", 1, p=0.8), random_state=0).fit(X, Y)
    assert "for 12 of 60 rows" in " ".join(str(report).split())


def test_fit_keeps_the_order_of_levels():
    levels = ["yes", "no"]
    for table, y in [
        (pd.DataFrame(X).astype("Float64"), pd.Categorical(Y, categories=levels)),
        (pl.DataFrame(X), pl.Series(Y, dtype=pl.Enum(levels))),
    ]:
        report = ConfusionReport(random_state=0).fit(table, y)
        assert report.table_.columns.tolist() == levels
        assert report.pos_label_ == "yes"
        assert report.classes_.tolist() == ["no", "yes"]


def test_from_estimator_takes_the_model_s_positive_class(penguins):
    model = train("sex ~ body_mass_g", penguins, cv="none", pos_label="male")
    report = ConfusionReport.from_estimator(model, penguins, penguins["sex"])
    assert report.pos_label_ == "male"
    assert_array_equal(
        report.table_.T, sk.confusion_matrix(penguins["sex"], model.predict(penguins))
    )


def test_from_estimator_lists_the_classes_of_the_model():
    model, rows = LogisticRegression().fit(X, Y), X[:, 0] > 1
    report = ConfusionReport.from_estimator(model, X[rows], ["yes"] * rows.sum())
    assert report.table_.columns.tolist() == ["no", "yes"]
    assert report.pos_label_ == "no"
    declared = pd.Categorical(Y, categories=["unused", "yes", "no"])
    report = ConfusionReport.from_estimator(model, X, declared)
    assert report.table_.columns.tolist() == ["yes", "no"]


def test_misuse_is_explained():
    with pytest.raises(ValueError, match="Ridge predicts numbers"):
        ConfusionReport.from_estimator(Ridge().fit(X, X[:, 0]), X, Y)
    with pytest.raises(ValueError, match="no held-out predictions"):
        ConfusionReport(cv="none").fit(X, Y)
    with pytest.raises(ValueError, match="share nothing"):
        ConfusionReport.from_predictions(["Yes", "No"], [1, 0])
    with pytest.raises(NotFittedError):
        ConfusionReport.from_predictions(Y, Y).predict(X)


def exact(successes, trials, level=0.95):
    return np.array(stats.binomtest(successes, trials).proportion_ci(level))


@given(tables)
def test_intervals_are_scipy_s_exact_ones(table):
    report = ConfusionReport.from_predictions(*rows_of(table))
    for label in report.by_class_.index:
        counts = report.table_
        hits, true, called = counts.loc[label, label], counts[label].sum(), counts.loc[label].sum()
        total = table.sum()
        cleared = total - true - called + hits
        rates = [(hits, true), (cleared, total - true), (hits, called), (cleared, total - called)]
        expected = [(k / n, *exact(k, n)) for k, n in rates]
        assert_allclose(report.intervals_.loc[label], expected, atol=1e-9)


def test_intervals_at_a_given_prevalence_cover_the_true_predictive_values():
    true, covered = np.array([0.08 / (0.08 + 0.09), 0.81 / (0.81 + 0.02)]), np.zeros(2)
    truth = np.repeat([1, 0], 10)
    for hits, cleared in np.ndindex(11, 11):
        predicted = np.repeat([1, 0, 0, 1], [hits, 10 - hits, cleared, 10 - cleared])
        ends = ConfusionReport.from_predictions(truth, predicted, prevalence=0.1).intervals_[2:]
        chance = stats.binom.pmf(hits, 10, 0.8) * stats.binom.pmf(cleared, 10, 0.9)
        covered += chance * ((ends["Lower"] <= true) & (true <= ends["Upper"])).to_numpy()
    assert (covered >= 0.95).all()
    ends = ConfusionReport.from_predictions(truth, truth, prevalence=0.1).intervals_
    low = exact(10, 10, 0.95**0.5)[0]
    assert_allclose(ends["Lower"].iloc[2], 0.1 * low / (0.1 * low + 0.9 * (1 - low)))


def test_weighting_a_class_does_not_narrow_its_interval():
    predicted, weights = np.roll(Y, 1), np.where(Y == "no", 7.5, 1)
    plain = ConfusionReport.from_predictions(Y, predicted)
    weighted = ConfusionReport.from_predictions(Y, predicted, sample_weight=weights)
    assert_allclose(weighted.intervals_[:2], plain.intervals_[:2])


def test_from_resamples_reports_held_out_predictions_without_a_fit(monkeypatch):
    cv = TrainControl("cv", 3, random_state=0)
    model = TrainClassifier(LogisticRegression(), cv=cv, pos_label="yes").fit(X, Y)
    held_out = cross_val_predict(LogisticRegression(), X, Y, cv=cv)
    monkeypatch.delattr(LogisticRegression, "fit")
    report = ConfusionReport.from_resamples(model)
    assert_array_equal(report.table_.T, sk.confusion_matrix(Y, held_out))
    assert report.pos_label_ == "yes"
    with pytest.raises(ValueError, match="needs a TrainClassifier"):
        ConfusionReport.from_resamples(Ridge())
    with pytest.raises(NotFittedError):
        ConfusionReport.from_resamples(TrainClassifier())


def test_heat_map_shows_counts_shares_and_plain_labels():
    a, b = "$\\no_such$", "b"
    report = ConfusionReport.from_predictions([a, a, a, a, b], [a, a, a, b, b])
    ax = report.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in ax.texts] == ["3", "0", "1", "1"]
    assert_allclose(ax.images[0].get_array(), [[0.75, 0], [0.25, 1]])
    assert [label.get_text() for label in ax.get_xticklabels()] == [a, b]
    with pytest.raises(NotFittedError):
        ConfusionReport().plot()
