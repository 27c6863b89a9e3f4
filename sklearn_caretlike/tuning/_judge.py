"""Turn held-out predictions into scores."""

from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import check_scoring, get_scorer_names
from sklearn.utils import Tags

from .._compat import response_methods, scorer_name
from .._data.outcomes import Task
from .._data.sample import Predictions, Sample
from .._messages import suggestion
from ..metrics import PostResampleScorer
from ..metrics._definitions import (
    DEFAULT_METRICS,
    METRICS,
    Judged,
    Metric,
    Need,
    compute_metrics,
    get_metric,
)
from ..metrics._pairs import require_pos_label

_REPORTED_WITH = {
    "ROC": ["ROC", "Sens", "Spec"],
    **{name: ["Sens", "Spec", "Accuracy", "Kappa"] for name in ("Sens", "Spec")},
    **{name: ["Precision", "Recall", "F1", "Accuracy"] for name in ("Precision", "Recall", "F1")},
}


@dataclass(frozen=True)
class Judge:
    """The scores of one fit: which are reported, and which one chooses the winner."""

    truth: Sample
    """The outcomes and weights, without the predictors."""
    metrics: list[Metric]
    names: list[str]
    """The scorer's name, if there is one, and then those of the metrics."""
    chooser: str
    greater_is_better: bool
    needs: Need
    positive: int | None = None
    scorer: Any = None

    @property
    def model_scorer(self) -> Any:
        """The scorer, if stored predictions will not do for it and it must see each model."""
        replayable = {"predict", "predict_proba"} & set(response_methods(self.scorer))
        return None if replayable else self.scorer

    def score(self, rows: np.ndarray, predictions: Predictions) -> np.ndarray:
        """Return (candidates, names), with NaN for the candidates that failed.

        A candidate on which the scorer raises is added to ``predictions.errors``.
        """
        truth, weights = self.truth.y[rows], self.truth.weights
        weights = None if weights is None else weights[rows]
        n_classes = len(self.truth.labels)
        judged = Judged(
            truth, predictions.values, weights, predictions.proba, n_classes, self.positive
        )
        scores = compute_metrics(self.metrics, judged)
        if self.scorer is not None:
            verdicts = predictions.scores
            verdicts = self._replay(rows, predictions) if verdicts is None else verdicts
            scores = np.column_stack([verdicts, scores])
        if predictions.errors:
            scores[list(predictions.errors)] = np.nan
        return scores

    def undefined_for(self, rows: np.ndarray) -> np.ndarray:
        """Mark the scores that not even perfect predictions of these rows would have."""
        perfect = Predictions(self.truth.y[None, rows], scores=np.zeros(1))
        if self.truth.classes is not None:
            perfect.proba = np.eye(len(self.truth.classes))[perfect.values]
        return np.isnan(self.score(rows, perfect)[0])

    def _replay(self, rows: np.ndarray, predictions: Predictions) -> np.ndarray:
        test, verdicts = self.truth.take(rows), np.full(len(predictions.values), np.nan)
        for row, values in enumerate(predictions.values):
            proba = None if predictions.proba is None else predictions.proba[row]
            replay = _Replay(test.decode(values), proba, test.labels)
            try:
                verdicts[row] = call_scorer(self.scorer, replay, test.y, test)
            except Exception as error:
                predictions.errors.setdefault(row, error)
        return verdicts


def call_scorer(scorer: Any, model: Any, X: Any, test: Sample) -> float:
    """Call a scikit-learn scorer on held-out rows, with their weights if they have any."""
    weights = {} if test.weights is None else {"sample_weight": test.weights}
    try:
        return float(scorer(model, X, test.decode(test.y), **weights))
    except ValueError:
        # Log loss, for one, refuses rows that lack a class. That is no fault of the candidate.
        if test.classes is not None and len(np.unique(test.y)) < len(test.classes):
            return np.nan
        raise


class _Replay(BaseEstimator):
    """Stands in for a fitted model before a scorer, and answers with stored predictions."""

    def __init__(self, values: np.ndarray, proba: Any, classes: np.ndarray) -> None:
        self.values, self.proba, self.classes_ = values, proba, classes

    def predict(self, X: Any) -> np.ndarray:
        return self.values

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.proba

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if len(self.classes_) else "regressor"
        return tags


def make_judge(metric: Any, sample: Sample, pos_label: Any, *, chooses: bool) -> Judge:
    """Resolve what ``metric=`` accepts. ``chooses`` says if there are several candidates."""
    asked = list(metric) if isinstance(metric, list | tuple) and metric else [metric]
    if isinstance(asked[0], PostResampleScorer):
        pos_label = positive_label(metric, pos_label)
        asked[0] = "auto" if asked[0].metric == "all" else asked[0].metric
    truth, defaults = sample.with_X(None), list(DEFAULT_METRICS[sample.task])
    positive = None if sample.classes is None else sample.classes.positive(pos_label)
    first = defaults[0] if asked[0] in (None, "auto") else asked[0]
    _check_metrics(first, asked[1:], sample)
    is_ours = isinstance(first, str) and first in METRICS
    beside = _REPORTED_WITH.get(first, defaults) if is_ours else defaults
    leading = [first] if is_ours and (first not in beside or len(asked) > 1) else []
    names = list(dict.fromkeys([*leading, *(asked[1:] or beside)]))
    metrics = [get_metric(name, sample.task) for name in names]
    needs = {chosen.needs for chosen in metrics}
    if is_ours:
        chooser = get_metric(first, sample.task)
        if chooses and sample.classes is not None:
            require_pos_label(chooser, sample.classes, pos_label)
        direction = chooser.greater_is_better
        return Judge(truth, metrics, names, first, direction, _strongest(needs), positive)
    scorer = check_scoring(scoring=first)
    if "predict_proba" in (methods := response_methods(scorer)):
        needs.add("ranking" if "decision_function" in methods else "probability")
    name = first if isinstance(first, str) else scorer_name(scorer)
    name += "_" * (name in names)
    return Judge(truth, metrics, [name, *names], name, True, _strongest(needs), positive, scorer)


def positive_label(metric: Any, pos_label: Any) -> Any:
    """Return ``pos_label`` or, without one, that of a scorer of ours that chooses."""
    first = metric[0] if isinstance(metric, list | tuple) and metric else metric
    is_open = pos_label is None and isinstance(first, PostResampleScorer)
    return first.pos_label if is_open else pos_label


def task_of_metric(metric: Any) -> Task | None:
    """Return the task that ``metric=`` implies, if it names any of our metrics."""
    asked = metric if isinstance(metric, list | tuple) else [metric]
    names = (each.metric if isinstance(each, PostResampleScorer) else each for each in asked)
    return next((METRICS[n].task for n in names if isinstance(n, str) and n in METRICS), None)


def _check_metrics(first: Any, others: list[Any], sample: Sample) -> None:
    suited = [name for name, known in METRICS.items() if known.task == sample.task]
    if callable(first):
        weights = {} if sample.weights is None else {"sample_weight": None}
        try:
            signature(first).bind("estimator", "X", "y", **weights)
        except TypeError:
            raise ValueError(
                f"A function as metric must take ({', '.join(['estimator, X, y', *weights])}). "
                "Wrap a function of (y_true, y_pred) in sklearn.metrics.make_scorer."
            ) from None
    elif not (isinstance(first, str) and (first in METRICS or first in get_scorer_names())):
        raise ValueError(
            f"metric must be one of {', '.join(suited)}, or a scikit-learn scorer; got {first!r}."
            + suggestion(first, [*suited, *get_scorer_names()])
        )
    for other in others:
        if not (isinstance(other, str) and other in METRICS):
            raise ValueError(
                f"After its first item, a metric list takes only {', '.join(suited)}; got "
                f"{other!r}.{suggestion(other, suited)}"
            )


def _strongest(needs: set[Need]) -> Need:
    by_strength: tuple[Need, ...] = ("probability", "ranking")
    return next((need for need in by_strength if need in needs), "prediction")
