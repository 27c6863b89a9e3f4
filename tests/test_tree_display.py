import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from sklearn_caretlike import train
from sklearn_caretlike.datasets import load_credit
from sklearn_caretlike.models import TreeClassifier


@pytest.fixture(scope="module")
def model():
    return train("Status ~ .", load_credit(), "rpart", tune_grid={"cp": [0.002]}, cv="none")


def meets(values, condition):
    sign, _, operand = condition.removesuffix(" or missing").partition(" ")
    if sign == "is":
        return values.isna() == (operand == "missing")
    if sign in ("=", "!="):
        holds = (values == operand) == (sign == "=")
    else:
        holds = (values <= float(operand)) == (sign == "<=")
    return holds.where(values.notna(), condition.endswith(" or missing"))


def test_the_rules_pick_each_nodes_rows_from_the_raw_table(model):
    loans = load_credit()
    rows, predicted = {1: loans}, pd.Series(model.predict(loans), loans.index)
    for number, node in model.final_model_.nodes().iloc[1:].iterrows():
        parent = rows[number // 2]
        own = rows[number] = parent[meets(parent[node["column"]], node["condition"])]
        assert len(own) == node["n"]
        assert (own["Status"] != node["prediction"]).sum() == node["loss"]
        assert not node["is_leaf"] or (predicted[own.index] == node["prediction"]).all()


def test_levels_print_and_survive_pickling(model):
    text = str(pickle.loads(pickle.dumps(model)).final_model_)
    assert text == str(model.summary())
    assert "Records = yes:" in text
    assert "Job != partime" in text


def test_scaled_dummies_keep_their_thresholds():
    model = train("Status ~ .", load_credit(), "rpart", preprocess="scale", cv="none")
    assert "Records_yes > " in str(model.summary())


def test_names_stay_text():
    X = pd.DataFrame({"<b>$x^$</b>": [1.0, 2, np.nan, np.nan]})
    tree = TreeClassifier(minsplit=2).fit(X, list("aabb"))
    assert "&lt;b&gt;$x^$&lt;/b&gt; is missing" in tree._repr_html_()
    ax = tree.plot(Figure().subplots())
    ax.figure.draw_without_rendering()
    assert "<b>$x^$</b> is missing" in [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("max_depth", [1, 4])
def test_plotted_labels_do_not_overlap(model, max_depth):
    ax = model.final_model_.plot(Figure((12, 6)).subplots(), max_depth)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) > 2 * max_depth
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
