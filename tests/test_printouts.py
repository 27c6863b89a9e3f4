"""What a fitted Train* shows: its report, its summary, their HTML, and the progress bar."""

import io
import sys
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from sklearn_caretlike import TrainRegressor, train
from sklearn_caretlike._display import progress
from sklearn_caretlike._display.numbers import format_column
from sklearn_caretlike._display.report import Grid, to_text

rng = np.random.default_rng(0)
X = rng.normal(size=(40, 3))
y = X @ [1, 2, 3] + rng.normal(size=40)


def words(printable):
    return " ".join(str(printable).split())


def test_without_resampling_it_is_laid_out_as_carets(credit):
    assert str(train("Amount ~ .", credit, cv="none")).splitlines() == [
        "Generalized Linear Model",
        "",
        "4039 samples",
        "  13 predictors",
        "",
        "No pre-processing",
        "Resampling: None",
    ]


def test_a_tuned_model_shows_its_setup_its_table_and_its_choice():
    grid = {"alpha": [0.1, 100]}
    model = TrainRegressor(Ridge(), preprocess=StandardScaler(), tune_grid=grid, cv=4).fit(X, y)
    _, _, setup, table, choice = str(model).split("\n\n")
    assert setup.splitlines() == [
        "Pre-processing: StandardScaler",
        "Resampling: Cross-Validated (4 fold)",
        "Summary of sample sizes: 30, 30, 30, 30",
        "Resampling results across tuning parameters:",
    ]
    shown = pd.read_csv(io.StringIO(table), sep=r"\s+")
    pd.testing.assert_frame_equal(shown, model.results_.iloc[:, :4], rtol=5e-4)
    assert choice.splitlines() == [
        "RMSE was used to select the optimal model using the smallest value.",
        "The final value used for the model was alpha = 0.1.",
        "That is on the edge of the grid (the smallest alpha), so try a wider one.",
    ]
    assert repr(model).startswith("TrainRegressor(")


@pytest.mark.parametrize(("row", "edge"), [(0, "smallest"), (1, "largest"), (2, None)])
def test_only_a_winner_on_the_edge_is_called_so(row, edge):
    model = TrainRegressor(Ridge(), tune_grid={"alpha": [1, 9, 5]}, cv=2, selection=lambda _: row)
    text = words(model.fit(X, y))
    assert f"(the {edge} alpha)" in text if edge else "edge" not in text


def test_a_long_table_is_shortened_around_the_winner():
    grid = {"alpha": range(1000, 1070)}
    model = TrainRegressor(Ridge(), tune_grid=grid, cv=2, selection=lambda _: 35).fit(X, y)
    first_cells = [line.split()[0] for line in str(model).split("\n\n")[3].splitlines()]
    assert {"1000", "1035", "1069"} <= set(first_cells)
    assert first_cells.count("...") == 2


def test_a_classifier_names_its_classes_and_the_positive_one(penguins):
    text = words(train("sex ~ body_mass_g", penguins, metric="ROC", cv=3))
    assert "1 predictor 2 classes: 'female', 'male'" in text
    assert "Positive class: 'female'" in text
    assert "ROC Sens Spec" in text


def test_the_summary_names_the_terms_after_preprocessing():
    table = pd.DataFrame(X, columns=["a", "b c", "d"])
    model = TrainRegressor("lm", preprocess=StandardScaler(), cv="none").fit(table, y)
    assert model.summary().coefficients.index.tolist() == ["(Intercept)", "a", "b c", "d"]
    assert "Estimate Std. Error t value Pr(>|t|)" in words(model.summary())
    with pytest.raises(ValueError, match="Ridge has no summary"):
        TrainRegressor(Ridge(), cv="none").fit(X, y).summary()


def test_html_escapes_names_and_labels():
    table = pd.DataFrame({"<u>": X[:, 0], "y": np.where(y > 0, "<i>", "a&b")})
    model = train("y ~ .", table, cv=2, metric="ROC", random_state=0)
    for html in (model._repr_html_(), model._repr_mimebundle_()["text/html"]):
        assert "&lt;i&gt;" in html
        assert "<i>" not in html
        assert "<u>" not in html
    summary = model.summary()._repr_html_()
    assert "&lt;u&gt;" in summary
    assert "<u>" not in summary
    with config_context(display="text"):
        assert model._repr_mimebundle_() == {"text/plain": str(model)}


def test_an_unfitted_model_prints_as_scikit_learns():
    assert str(TrainRegressor("lm")) == "TrainRegressor(method='lm')"


@given(st.lists(st.floats(-1e20, 1e20, allow_subnormal=False), min_size=1, max_size=5))
def test_a_column_keeps_four_digits_of_every_number(values):
    assert [float(cell) for cell in format_column(values)] == pytest.approx(values, 5.1e-4, 0)


class SlowRidge(Ridge):
    def fit(self, X, y):
        time.sleep(0.06)  # tqdm draws at most every 0.1 seconds
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("place", "is_long", "verbose", "shown"),
    [
        ("terminal", True, None, True),
        ("notebook", True, None, True),
        ("terminal", False, None, False),
        ("file", True, None, False),
        ("terminal", True, 0, False),
        ("file", False, 1, True),
    ],
)
def test_the_bar_shows_only_where_someone_waits(monkeypatch, place, is_long, verbose, shown):
    stream = io.StringIO()
    stream.isatty = lambda: place == "terminal"
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "SECONDS_BEFORE_A_BAR", 0.01 if is_long else 1000)
    if place == "notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", object())
    TrainRegressor(SlowRidge(), cv=2, verbose=verbose).fit(X, y)
    assert "Resampling" in stream.getvalue() if shown else not stream.getvalue()


def test_a_line_break_in_a_name_keeps_the_table_aligned():
    cells = pd.DataFrame({"net\r\npay": ["1", "2"]}, index=["a\nb", "c\td"])
    assert to_text([Grid(cells)]).splitlines() == ["     net pay", "a b        1", "c d        2"]


@pytest.mark.parametrize(
    ("method", "name", "values", "edges"),
    [
        ("glmnet", "alpha", [0, 0.5, 1], [False, False, False]),
        ("glmnet", "alpha", [0.1, 0.5, 0.9], [True, False, True]),
        ("pls", "ncomp", [1, 2, 3], [False, False, False]),
        ("knn", "k", [1, 2, 3], [False, False, True]),
    ],
)
def test_no_wider_grid_is_advised_where_there_is_none(method, name, values, edges):
    X = np.random.default_rng(0).normal(size=(20, 3))
    for value, edge in zip(values, edges, strict=True):
        model = TrainRegressor(method, cv=2, tune_grid={name: values}, random_state=0)
        model.set_params(selection=lambda table, v=value: table[name].tolist().index(v))
        assert ("edge" in str(model.fit(X, X[:, 0] + X[:, 1] ** 2))) == edge
