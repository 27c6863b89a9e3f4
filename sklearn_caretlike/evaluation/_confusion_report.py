"""caret's ``confusionMatrix``."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._data.outcomes import Classes, check_vector, check_weights, task_of
from .._data.tables import check_table
from .._display.heat_map import plot_heat_map
from .._display.report import Block, ReportEstimator
from .._messages import check_number, quoted
from .._public import public
from ..metrics._confusion import class_intervals, class_statistics, count_pairs, overall_statistics
from ..metrics._pairs import own_pos_label, shared_classes
from ..tuning import TrainClassifier
from ._confusion_printout import confusion_report


@public()
class ConfusionReport(ClassifierMixin, ReportEstimator):
    """A confusion table with its statistics, as caret's ``confusionMatrix`` gives them.

    Build it with `from_predictions`, `from_estimator` or `from_resamples`. Or fit it: it then
    reports the out-of-fold predictions of ``estimator``, refits that to all the rows, and predicts
    with it.

    Parameters
    ----------
    estimator : str or classifier, default="glm"
        What `fit` cross-validates. A method's name stands for its usual candidate.
    cv : TrainControl, str, int, splitter or list of (train, test), default=5
        How `fit` resamples. A row that is held out several times still counts once in all.
    pos_label : label, optional
        Of two classes, the positive one: by default the larger number or the first text level.
    prevalence : float or dict, optional
        The share of the positive class, or of each class by label, in the population. It
        replaces the table's own share in the predictive values.
    n_jobs : int, optional
        The number of workers in `fit`.
    random_state : int, RandomState or Generator, optional
        It seeds the splits and an unseeded estimator.

    Attributes
    ----------
    table_ : pandas.DataFrame
        The counts, with predictions in rows and the truth in columns.
    overall_ : pandas.Series
        ``Accuracy``, ``Kappa``, the exact 95% interval ``AccuracyLower`` to ``AccuracyUpper``,
        the largest class's share ``AccuracyNull``, the one-sided ``AccuracyPValue`` against it,
        and ``McnemarPValue``, which is Bowker's test beyond two classes.
    by_class_ : pandas.DataFrame
        ``Sensitivity``, ``Specificity``, ``Pos Pred Value`` and the rest, for each class against
        the others. With two classes, one row: the positive class.
    intervals_ : pandas.DataFrame
        By (class, statistic): the ``Estimate`` of sensitivity, specificity and the predictive
        values, and its exact 95% interval ``Lower`` to ``Upper``. A given ``prevalence`` counts as
        known, and the predictive values' intervals are then conservative.
    pos_label_ : label or None
        The positive class; None for more than two classes, unless one was named.
    estimator_ : TrainClassifier
        After `fit`, the model fitted to all the rows.
    classes_ : ndarray of shape (n_classes,)
        After `fit`, the sorted labels.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Notes
    -----
    Whole-number weights count as repeated rows. With other weights, the intervals and the tests
    rest on Kish's effective number of rows.

    Examples
    --------
    >>> from sklearn_caretlike import ConfusionReport
    >>> report = ConfusionReport.from_predictions(
    ...     ["no", "no", "yes", "yes", "yes"], ["no", "yes", "yes", "yes", "no"], pos_label="yes"
    ... )
    >>> report.table_
    Reference   no  yes
    Prediction
    no           1    1
    yes          1    2
    >>> print(report.overall_["Accuracy"], report.by_class_.loc["yes", "Specificity"])
    0.6 0.5
    """

    _codes_text = True

    def __init__(
        self,
        estimator: Any = "glm",
        *,
        cv: Any = 5,
        pos_label: Any = None,
        prevalence: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.cv = cv
        self.pos_label = pos_label
        self.prevalence = prevalence
        self.n_jobs = n_jobs
        self.random_state = random_state

    @classmethod
    def from_predictions(
        cls,
        y_true: Any,
        y_pred: Any,
        *,
        pos_label: Any = None,
        prevalence: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """Report on predicted classes.

        Parameters
        ----------
        y_true : array-like of shape (n_samples,)
            The observed classes. They come first, as in scikit-learn.
        y_pred : array-like of shape (n_samples,)
            The predicted classes, matched by position.
        pos_label : label, optional
            The positive class.
        prevalence : float or dict, optional
            Its share, or each class's, in the population.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        ConfusionReport
            The report.
        """
        report = cls(pos_label=pos_label, prevalence=prevalence)
        return report._tabulate(y_true, y_pred, sample_weight)

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any,
        y: Any,
        *,
        pos_label: Any = None,
        prevalence: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """Report on what a fitted classifier predicts for these rows.

        Parameters
        ----------
        estimator : classifier
            A fitted model.
        X : dataframe or array-like of shape (n_samples, n_features)
            The rows to predict.
        y : array-like of shape (n_samples,)
            Their observed classes.
        pos_label : label, optional
            The positive class; by default the model's own, if it has one.
        prevalence : float or dict, optional
            Its share, or each class's, in the population.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        ConfusionReport
            The report.
        """
        if task_of(estimator) == "regression":
            raise ValueError(
                f"{type(estimator).__name__} predicts numbers, not classes. Judge it with "
                "post_resample or, if the outcome is classes, fit it as factor(y)."
            )
        pos_label = own_pos_label(estimator, allow_guess=True) if pos_label is None else pos_label
        report = cls(pos_label=pos_label, prevalence=prevalence)
        known = getattr(estimator, "classes_", None)
        return report._tabulate(y, estimator.predict(X), sample_weight, known=known)

    @classmethod
    def from_resamples(
        cls, model: TrainClassifier, *, pos_label: Any = None, prevalence: Any = None
    ) -> Self:
        """Report on the held-out predictions of a tuned classifier. Nothing is fitted again.

        Parameters
        ----------
        model : TrainClassifier
            A fitted model. A row that it held out several times counts once in all.
        pos_label : label, optional
            The positive class; by default the model's own.
        prevalence : float or dict, optional
            Its share, or each class's, in the population.

        Returns
        -------
        ConfusionReport
            The report.
        """
        if not isinstance(model, TrainClassifier):
            raise ValueError(
                "from_resamples needs a TrainClassifier, which train returns for an outcome of "
                f"classes; got {type(model).__name__}. To cross-validate any other classifier, "
                "use ConfusionReport(classifier).fit(X, y)."
            )
        check_is_fitted(model)
        pos_label = model.pos_label_ if pos_label is None else pos_label
        return cls(pos_label=pos_label, prevalence=prevalence)._tabulate_held_out(model)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Report on out-of-fold predictions, then fit the estimator to all the rows.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The predictors.
        y : array-like of shape (n_samples,)
            The classes.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights, for the fits and for the table.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are never on both sides of a split.

        Returns
        -------
        self
            The report, which can now predict.
        """
        check_table(self, X, reset=True, accept_sparse=True)
        model = self._trainer().fit(X, y, sample_weight=sample_weight, groups=groups)
        self._tabulate_held_out(model)
        self.estimator_, self.classes_ = model, model.classes_
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Predict with the estimator that `fit` refitted.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples,)
            The labels.
        """
        check_is_fitted(self)
        return self.estimator_.predict(X)

    @available_if(lambda self: hasattr(self._trainer(), "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the class probabilities of the estimator that `fit` refitted.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        check_is_fitted(self)
        return self.estimator_.predict_proba(X)

    def plot(self, ax: Any = None) -> Any:
        """Draw the table as a heat map, shaded by each cell's share of its true class.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        if not self._has_report():
            check_is_fitted(self)
        return plot_heat_map(self.table_, ax)

    def _trainer(self) -> TrainClassifier:
        return TrainClassifier(
            self.estimator,
            cv=self.cv,
            tune_length=1,
            pos_label=self.pos_label,
            n_jobs=self.n_jobs,
            random_state=self.random_state,
        )

    def _tabulate_held_out(self, model: TrainClassifier) -> Self:
        held_out, n_rows = model.predictions_, model._setup["n_rows"]
        if held_out.empty:
            raise ValueError("With cv='none' there are no held-out predictions to report on.")
        rows = held_out["rowIndex"].to_numpy()
        weights, shares = held_out.get("weight"), 1 / np.bincount(rows)[rows]
        self._tabulate(held_out["obs"], held_out["pred"], weights, shares=shares)
        self._source = f"Held-out predictions: {model._setup['plan']}"
        if (n_held_out := len(np.unique(rows))) < n_rows:
            self._source += f", for {n_held_out} of {n_rows} rows"
        return self

    def _tabulate(
        self, y_true: Any, y_pred: Any, sample_weight: Any, known: Any = None, shares: Any = 1.0
    ) -> Self:
        """Fill in the results. ``shares`` is how much of a row each prediction stands for."""
        truth = check_vector(y_true, "y_true")
        predicted = check_vector(y_pred, "y_pred", len(truth))
        weights = check_weights(sample_weight, len(truth))
        weights = np.ones(len(truth)) if weights is None else weights
        known = None if known is None else check_vector(known)
        classes = shared_classes(truth, predicted, known, self.pos_label)
        positive = classes.positive(self.pos_label)
        pairs = classes.encode(truth), classes.encode(predicted)[None], len(classes)
        [counts] = count_pairs(*pairs, weights * shares)
        n_independent, squares = counts.sum(), counts
        if (weights != np.round(weights)).any():
            [squares] = count_pairs(*pairs, weights**2 * shares)
            n_independent = counts.sum() ** 2 / squares.sum()

        self.overall_ = pd.Series(overall_statistics(counts, n_independent))
        prevalences = self._prevalences(classes, positive)
        statistics = class_statistics(counts, prevalences)
        shown = classes.order if len(classes) > 2 else [positive]
        self.by_class_ = pd.DataFrame(statistics, pd.Index(classes.labels, name="Class")).iloc[
            shown
        ]
        ends = class_intervals(counts, squares, prevalences)
        self.intervals_ = pd.DataFrame(
            [(statistics[name][code], *ends[name][code]) for code in shown for name in ends],
            pd.MultiIndex.from_product(
                [self.by_class_.index, list(ends)], names=["Class", "Statistic"]
            ),
            ["Estimate", "Lower", "Upper"],
        )
        labels = pd.Index(classes.labels[classes.order])
        counts = counts[np.ix_(classes.order, classes.order)]
        counts = counts.astype(np.int64) if (counts == np.round(counts)).all() else counts
        self.table_ = pd.DataFrame(counts, labels.rename("Prediction"), labels.rename("Reference"))
        self.pos_label_ = None if positive is None else classes.labels.tolist()[positive]
        self._source = ""
        return self

    def _prevalences(self, classes: Classes, positive: int | None) -> np.ndarray | None:
        given, labels = self.prevalence, classes.labels.tolist()
        if given is None:
            return None
        if isinstance(given, Mapping | pd.Series) and set(given.keys()) == set(labels):
            return np.array([check_number("prevalence", given[label], 0, 1) for label in labels])
        if len(labels) > 2 or isinstance(given, Mapping | pd.Series):
            raise ValueError(
                f"prevalence must map each class to its share: {quoted(labels)}; got {given!r}."
            )
        share = check_number("prevalence", given, 0, 1)
        return np.where(np.arange(len(labels)) == positive, share, 1 - share)

    def _report(self) -> list[Block]:
        return confusion_report(
            self.table_,
            self.overall_,
            self.by_class_,
            self.intervals_,
            self.pos_label_,
            self._source,
        )

    def _has_report(self) -> bool:
        return hasattr(self, "table_")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self._trainer()).input_tags
        return tags
