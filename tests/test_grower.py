"""The grower and the pruning agree with brute force, and the kernels stay within their arrays."""

import os
import subprocess
import sys
from importlib import import_module

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import xlogy

from sklearn_caretlike.models import (
    ForestClassifier,
    ForestRegressor,
    TreeClassifier,
    TreeRegressor,
)
from sklearn_caretlike.models._jit import _checksum
from sklearn_caretlike.models._trees.layout import GAIN, RISK
from sklearn_caretlike.models._weights import size_weights

CRITERIA = [("variance", 0), *((name, k) for name in ("gini", "information") for k in (2, 5))]
SEEDS = st.integers(0, 2**32 - 1)


def awkward_data(seed, n_rows, n_classes, missing=0.2):
    """Columns that are distinct, tied, binary, constant and all missing."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 6))
    y = X[:, :4].sum(axis=1) + rng.normal(size=n_rows)
    X[:, 1], X[:, 2], X[:, 3] = X[:, 1].round(1), X[:, 2].round(), X[:, 3] > 0
    X[:, 4], X[:, 5] = 7, np.nan
    X[rng.random(X.shape) < missing] = np.nan
    return X, y.argsort().argsort() * n_classes // n_rows if n_classes else y


def make_tree(criterion, **params):
    if criterion == "variance":
        return TreeRegressor(**params)
    return TreeClassifier(split=criterion, **params)


def impurity(sides, y, weights, criterion):
    """Return the impurity of the rows that each line of ``sides`` marks."""
    held = sides * weights
    total = held.sum(axis=1)
    if criterion == "variance":
        return (held * (y - (held @ y / total)[:, None]) ** 2).sum(axis=1)
    counts = held @ np.eye(y.max() + 1)[y]
    shares = counts / total[:, None]
    return (counts * (1 - shares) if criterion == "gini" else -xlogy(counts, shares)).sum(axis=1)


def gains(lefts, y, weights, criterion):
    whole, left, right = (
        impurity(sides, y, weights, criterion) for sides in (np.ones((1, len(y))), lefts, ~lefts)
    )
    return whole - left - right


def every_split(X, weights, minbucket):
    lefts = []
    for values in X.T:
        below = values <= np.unique(values)[:, None]
        lefts += [below, below | np.isnan(values)]
    lefts = np.vstack(lefts)
    return lefts[np.minimum(lefts @ weights, ~lefts @ weights) >= minbucket - 1e-9]


def splits_of(tree, X):
    """Yield each split node's number, its rows, and which of them go left."""
    rows_of = {0: np.arange(len(X))}
    for number, node in enumerate(tree._nodes):
        rows, left = rows_of.pop(number), int(node["left"])
        if left:
            values = X[rows, node["column"]]
            goes = np.where(np.isnan(values), node["missing"] == left, values <= node["threshold"])
            rows_of[left], rows_of[left + 1] = rows[goes], rows[~goes]
            yield number, rows, goes


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA)
@settings(max_examples=20)
@given(
    seed=SEEDS,
    n_rows=st.sampled_from([10, 32, 33, 64, 65, 150]),
    missing=st.sampled_from([0, 0.2]),
    weighting=st.sampled_from([[1], [0, 1, 1, 3], [0.3, 1.7, 4.1]]),
    minbucket=st.sampled_from([1, 4]),
)
def test_every_split_is_as_good_as_brute_force(
    criterion, n_classes, seed, n_rows, missing, weighting, minbucket
):
    X, y = awkward_data(seed, n_rows, n_classes, missing)
    weights = np.resize(weighting, n_rows).astype(float)
    tree = make_tree(criterion, cp=0, minsplit=2, minbucket=minbucket).fit(X, y, weights)
    weights = size_weights(weights, np.arange(n_rows), n_rows)
    X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    if not n_classes:  # classes may rightly be pruned back to the root
        assert tree.n_leaves_ > 1 or not len(every_split(X, weights, minbucket))
    for number, rows, goes_left in splits_of(tree, X):
        node = y[rows], weights[rows], criterion
        best = gains(every_split(X[rows], weights[rows], minbucket), *node).max()
        assert gains(goes_left[None], *node)[0] == pytest.approx(best, rel=1e-8)
        assert tree._facts[number, GAIN] == pytest.approx(best, rel=1e-8)


def test_splits_are_exact_among_more_than_65536_values():
    """Nodes of 25 to 500 rows take the sparse path through the bitmap here."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(70_000, 2))
    y = (X[:, 0] > 1.9) * 5 + X[:, 1] + rng.normal(size=len(X))
    tree = TreeRegressor(0, minsplit=100, minbucket=1, maxdepth=9).fit(X, y)
    sizes = []
    for number, rows, goes_left in splits_of(tree, X):
        centred, on_left = y[rows] - y[rows].mean(), np.arange(1, len(rows))[:, None]
        sums = centred[X[rows].argsort(axis=0)].cumsum(axis=0)[:-1]
        best = (sums**2 * len(rows) / (on_left * (len(rows) - on_left))).max()
        assert gains(goes_left[None], centred, 1.0, "variance")[0] == pytest.approx(best)
        assert tree._facts[number, GAIN] == pytest.approx(best)
        sizes.append(len(rows))
    assert min(sizes) < 500


@pytest.mark.parametrize(("criterion", "n_classes"), CRITERIA[:3])
@given(seed=SEEDS, cp=st.floats(0.001, 0.2))
def test_pruning_keeps_the_best_of_all_subtrees(criterion, n_classes, seed, cp):
    X, y = awkward_data(seed, 80, n_classes)
    full, pruned = (make_tree(criterion, cp=c, minsplit=2, maxdepth=4).fit(X, y) for c in (0, cp))
    risks = full._facts[:, RISK] / full._facts[0, RISK]

    def subtrees(node):
        left = full._nodes["left"][node]
        yield risks[node], 0
        for left_risk, left_splits in subtrees(left) if left else ():
            for risk, splits in subtrees(left + 1):
                yield left_risk + risk, left_splits + splits + 1

    _, size, error = min((round(r + cp * n, 10), n, r) for r, n in subtrees(0))
    predicted = pruned.predict(X)
    if n_classes:
        actual = np.sum(predicted != y) / (len(y) - np.bincount(y).max())
    else:
        actual = np.mean((predicted - y) ** 2) / y.var()
    assert (pruned.n_leaves_ - 1, actual) == pytest.approx((size, error))
    assert pruned.cp_table_.iloc[-1].tolist() == pytest.approx([cp, size, error])


@pytest.mark.parametrize("pair", [(1, np.nextafter(1, 2)), (1e308, 1.7e308), (0, 5e-324)])
def test_a_threshold_separates_extreme_neighbours(pair):
    X = np.array(pair)[:, None]
    assert TreeRegressor(minsplit=2).fit(X, [0.0, 1.0]).predict(X).tolist() == [0, 1]


def run_every_path():
    for criterion, n_classes in CRITERIA:
        forest = ForestClassifier if n_classes else ForestRegressor
        for n_rows in (2 if n_classes else 1, 3, 25, 64, 6000):
            X, y = awkward_data(0, n_rows, n_classes)
            for columns in (X, X[:, :1], X[:, 5:]):
                for model in (
                    make_tree(criterion, cp=0, minsplit=2, maxdepth=None if n_rows < 99 else 4),
                    forest(2, splitrule=criterion, nodesize=1),
                    forest(2, splitrule="extratrees", n_random_cuts=7, replace=False),
                    forest(2, splitrule="extratrees", sample_fraction=0.01),
                ):
                    if "random_state" in model.get_params():
                        model.set_params(random_state=0)
                    assert np.isfinite(model.fit(columns, y).predict(columns)).all()


@settings(max_examples=10)
@given(seed=SEEDS, n_classes=st.sampled_from([0, 2, 3]))
def test_skipping_constant_dummies_changes_no_forest(seed, n_classes):
    """Over 63 rare dummies must share flags. One lower row takes every column's own flag away."""
    rng = np.random.default_rng(seed)
    X = (rng.random((80, 70)) < 0.05).astype(float)
    y = rng.integers(n_classes, size=80) if n_classes else rng.normal(size=80)
    forest = (ForestClassifier if n_classes else ForestRegressor)(5, random_state=seed)
    flagged = forest.fit(X, y)._predict(X)
    forest.fit(np.vstack([X, -np.ones(70)]), np.append(y, y[0]), np.append(np.ones(80), 0))
    np.testing.assert_allclose(forest._predict(X), flagged, atol=1e-12)


def run_python(arguments, **environment):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_kernels_stay_in_bounds(tmp_path):
    """Optimising is off only because it takes most of the compile time."""
    run_python([__file__], NUMBA_BOUNDSCHECK="1", NUMBA_OPT="0", NUMBA_CACHE_DIR=str(tmp_path))


def test_a_second_process_does_not_compile_the_grower():
    TreeRegressor().fit([[0.0], [1.0]], [0.0, 1.0])
    script = """
from sklearn_caretlike.models import TreeRegressor
from sklearn_caretlike.models._trees.tree_kernels import grow_trees

TreeRegressor().fit([[0.0], [1.0]], [0.0, 1.0])
print(len(grow_trees.stats.cache_hits), len(grow_trees.stats.cache_misses))
"""
    assert run_python(["-c", script]).split() == ["1", "0"]


def test_a_change_to_a_called_kernel_renews_the_callers_cache(tmp_path, monkeypatch):
    header = "from sklearn_caretlike.models._jit import kernel\n"
    caller = "from callee import number\n@kernel\ndef successor():\n    return number() + 1"
    (tmp_path / "caller.py").write_text(header + caller)
    monkeypatch.syspath_prepend(tmp_path)
    for value in (1, 10):
        (tmp_path / "callee.py").write_text(f"{header}@kernel\ndef number():\n    return {value}")
        _checksum.cache_clear()  # as in a new process
        assert import_module("caller").successor() == value + 1
        del sys.modules["caller"], sys.modules["callee"]


def test_a_kernel_compiles_where_nothing_can_be_cached():
    """numba probes each cache folder with a temporary file, which is refused here."""
    script = """
import tempfile
import numpy as np

def refuse(*args, **kwargs):
    raise PermissionError

tempfile.TemporaryFile = refuse
from sklearn_caretlike.models._jit import uniform
print(0 < uniform(np.zeros(1, np.uint64)) < 1, uniform.stats.cache_path)
"""
    assert run_python(["-c", script]).split() == ["True", "None"]


def test_filters_and_metrics_do_not_import_numba():
    script = """
import sys
import numpy as np
import sklearn_caretlike as caret

X = np.random.default_rng(0).normal(size=(30, 3))
for step in caret.NearZeroVarDropper, caret.CorrelationFilter, caret.LinearComboFilter:
    step().fit_transform(X)
caret.VarImp(method="filter").fit(X, X[:, 0])
caret.post_resample(X[:, 0], X[:, 1])
caret.ConfusionReport.from_predictions(X[:, 0] > 0, X[:, 1] > 0)
print("numba" in sys.modules)
"""
    assert run_python(["-c", script]).split() == ["False"]


if __name__ == "__main__":
    run_every_path()
