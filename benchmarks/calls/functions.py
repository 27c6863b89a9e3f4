"""The splitters, scores and reports, each beside the nearest scikit-learn code."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn import metrics, model_selection
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge

import sklearn_caretlike as caret
from benchmarks.calls.estimators import FOLDS, LOGISTIC

Calls = tuple[Callable, Callable]


def _post_resample(X: Any, y: Any) -> Calls:
    guess = np.asarray(y)[::-1] + 0.5
    scores = [metrics.root_mean_squared_error, metrics.r2_score, metrics.mean_absolute_error]
    return partial(caret.post_resample, y, guess), lambda: [score(y, guess) for score in scores]


def _scorer(X: Any, y: Any) -> Calls:
    model = Ridge().fit(X, y)
    theirs = metrics.get_scorer("neg_root_mean_squared_error")
    return partial(caret.PostResampleScorer("RMSE"), model, X, y), partial(theirs, model, X, y)


def _report_of_predictions(X: Any, y: Any) -> Calls:
    guess = np.asarray(y)[::-1]
    ours = partial(caret.ConfusionReport.from_predictions, y, guess)
    return ours, partial(metrics.classification_report, y, guess)


def _report_of_folds(X: Any, y: Any) -> Calls:
    def by_hand() -> None:
        metrics.classification_report(y, model_selection.cross_val_predict(LOGISTIC, X, y))
        clone(LOGISTIC).fit(X, y)

    return lambda: caret.ConfusionReport().fit(X, y), by_hand


def _partition(X: Any, y: Any) -> Calls:
    ours = partial(caret.StratifiedPartition().partition, X, y)
    return ours, partial(model_selection.train_test_split, X, train_size=0.8, stratify=y)


def _control(X: Any, y: Any) -> Calls:
    ours = caret.TrainControl("repeatedcv", 10, repeats=3)
    theirs = model_selection.RepeatedStratifiedKFold(n_splits=10, n_repeats=3)
    return lambda: list(ours.split(X, y)), lambda: list(theirs.split(X, y))


def _compare(X: Any, y: Any) -> Calls:
    def by_hand() -> None:
        scoring = ["neg_root_mean_squared_error", "r2", "neg_mean_absolute_error"]
        for model in (LinearRegression(), Ridge()):
            model_selection.cross_validate(model, X, y, cv=FOLDS, scoring=scoring)
            model.fit(X, y)

    return partial(caret.compare, X, y, ["lm", Ridge()], cv=FOLDS, task="regression"), by_hand


def _roc(X: Any, y: Any) -> Calls:
    model = caret.TrainClassifier(cv=FOLDS).fit(X, y)

    def by_hand() -> None:
        held_out = model.predictions_["obs"], model.predictions_["prob_1"]
        metrics.roc_curve(*held_out)
        metrics.roc_auc_score(*held_out)

    return partial(caret.held_out_roc, model), by_hand


FUNCTIONS = {
    "post_resample": ("regression", _post_resample),
    "PostResampleScorer": ("regression", _scorer),
    "ConfusionReport": ("classification", _report_of_predictions),
    "ConfusionReport-fit": ("classification", _report_of_folds),
    "StratifiedPartition": ("classification", _partition),
    "TrainControl": ("classification", _control),
    "compare": ("regression", _compare),
    "held_out_roc": ("classification", _roc),
}
