import sys

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose
from sklearn.model_selection import ParameterGrid

from sklearn_caretlike._display.diagnostic_plots import plot_curves, plot_thresholds
from sklearn_caretlike._display.plots import plot_profile, plot_ranking
from sklearn_caretlike._display.style import PALETTE, shorten

# The first is not valid mathtext, so drawing fails if it is parsed.
NAMES = [r"<b>$\x$</b>", "_größe", "a very long name " * 6]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def profile(grid, winner=0, **options):
    table = pd.DataFrame(list(ParameterGrid(grid))) if isinstance(grid, dict) else grid
    results = table.assign(score=np.arange(len(table), dtype=float))
    errors = np.full(len(table), 0.5)
    return plot_profile(results, list(table), "score", errors, winner, "Score", **options)


def texts(artists):
    return [artist.get_text() for artist in artists]


def assert_fits(ax):
    ax.figure.canvas.draw()
    drawn, page = ax.get_tightbbox(), ax.figure.bbox.padded(1)
    assert page.contains(*drawn.min)
    assert page.contains(*drawn.max)
    assert ax.get_position().width > 0.4


def test_ranking_puts_the_largest_on_top():
    ax = plot_ranking(pd.Series({"a": 1, "b": 5, "c": -2}), "Importance")
    assert texts(ax.get_yticklabels()) == ["b", "a", "c"]
    assert ax.yaxis_inverted()
    assert_allclose(ax.lines[0].get_xydata(), [[5, 0], [1, 1], [-2, 2]])
    assert (ax.get_xlabel(), ax.get_title("right")) == ("Importance", "")


@pytest.mark.parametrize(("top", "count", "note"), [(20, 20, "Top 20 of 60"), (None, 60, "")])
def test_ranking_of_many_long_names(top, count, note):
    names = NAMES + [f"{'left' * 9}{i}{'right' * 9}" for i in range(57)]
    ax = plot_ranking(pd.Series(-np.arange(60), names), NAMES[0], top=top)
    assert len(set(texts(ax.get_yticklabels()))) == count
    assert ax.get_title("right") == note
    assert_fits(ax)


def test_top_is_checked():
    with pytest.raises(ValueError, match="top must be a whole number"):
        plot_ranking(pd.Series([1]), "Importance", top=0)


def test_profile_draws_scores_bars_and_the_winner():
    ax = profile({"k": [9, 5, 7]}, winner=2)
    line, ring = ax.lines
    assert_allclose(line.get_xydata(), [[5, 1], [7, 2], [9, 0]])
    assert_allclose(ring.get_xydata(), [[7, 2]])
    assert_allclose(ax.collections[0].get_segments()[0], [[9, -0.5], [9, 0.5]])


def test_three_parameters_get_axis_colour_and_marker():
    ax = profile({"fixed": [1], "kind": list("abcde"), "n": [1, 2, 3], "on": [True, False]})
    assert ax.get_xlabel() == "n"
    assert texts(ax.get_legend().texts) == ["Selected", "kind", *"abcde", "on", "True", "False"]
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines[:-1]}) == 10


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([0.01, 0.1, 1], "log"),
        ([0, 1e-4, 0.1], "symlog"),
        (range(1, 300), "linear"),
        ([-1, 0.01, 10], "linear"),
    ],
)
def test_scale(values, scale):
    assert profile({"x": list(values)}).get_xscale() == scale


def test_none_follows_the_numbers():
    assert texts(profile({"depth": [None, 8, 2]}).get_xticklabels()) == ["2", "8", "None"]


def test_a_random_search_is_not_joined():
    ax = profile(pd.DataFrame(np.random.default_rng(0).random((30, 3)), columns=list("abc")))
    assert {line.get_linestyle() for line in ax.lines} == {"None"}
    assert sum(len(line.get_xdata()) for line in ax.lines[:-1]) == 30
    assert ax.get_title("right") == "Also varied: c"


def test_missing_scores_are_counted():
    results = pd.DataFrame({"k": [1, 2, 3], "score": [1, np.nan, np.inf]})
    ax = plot_profile(results, ["k"], "score", None, 0, "Score")
    assert ax.get_title("right") == "No score for 2 candidates"


@pytest.mark.parametrize(
    "grid",
    [
        {},
        {"k": [5]},
        {NAMES[0]: NAMES, NAMES[1]: NAMES, NAMES[2]: NAMES},
        {"layers": [(5,), (5, 5)], "weights": [None, {"a": 1}, [1, 2]]},
        {name: [1, 2, 3] for name in "abcde"},
        {"a": range(17), "b": range(10), "c": range(6)},
    ],
)
def test_nothing_is_cut_off(grid):
    assert_fits(profile(grid))


def test_names_reach_the_legend_as_written():
    ax = profile({"k": [1, 2], "_kind": NAMES[:2]})
    assert texts(ax.get_legend().texts)[1:] == ["_kind", *NAMES[:2]]


def test_the_users_settings_and_axes_are_used():
    before = dict(matplotlib.rcParams)
    assert profile({"k": [1, 2]}).lines[0].get_color() == PALETTE[0]
    assert dict(matplotlib.rcParams) == before
    own = {"axes.prop_cycle": matplotlib.cycler(color=["red"]), "text.color": "white"}
    with matplotlib.rc_context(own):
        ax = pyplot.subplots()[1]
        assert profile({"k": [1, 2]}, ax=ax) is ax
    assert [line.get_color() for line in ax.lines] == ["red", "white"]


def test_missing_matplotlib_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"pip install 'sklearn-caretlike\[plot\]'"):
        plot_ranking(pd.Series([1]), "Importance")


def test_wide_characters_count_twice_when_a_name_is_shortened():
    assert shorten("abcdefghij", 10) == "abcdefghij"
    assert shorten("abcdefghijk", 10) == "abcde…hijk"
    assert shorten("一二三四五六七八九十", 10) == "一二…九十"


def test_the_legend_of_many_curves_fits():
    table = pd.DataFrame({"class": np.arange(20) // 2, "tested": [0, 1] * 10, "found": [0, 1] * 10})
    assert_fits(plot_curves("Lift", table, pd.Series(np.ones(10), name="Lift"), "glm", None))


def test_the_thresholds_of_many_classes_fit_and_cycle_through_the_colours():
    table = pd.DataFrame({"class": range(8), "prob_threshold": 0.5, "J": 0.1, "F1": 0.2})
    ax = plot_thresholds(table, ["J", "F1"], "glm", None)
    assert [line.get_color() for line in ax.lines[::3]] == [*PALETTE, *PALETTE[:2]]
    assert_fits(ax)
