"""caret's ``rfe``."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._data.outcomes import Task, check_task
from .._data.sample import Sample
from .._data.tables import Table, take_columns
from .._display.numbers import format_table
from .._display.plots import plot_profile
from .._display.report import Block, Grid, PrintableEstimator
from .._messages import check_choice, check_count, check_method_params
from .._public import public
from .._seeds import as_seed
from ..methods._catalogue import get_method
from ..metrics._pairs import check_model_serves
from ..resampling._plan import Plan, make_plan
from ..tuning import TrainClassifier, TrainRegressor
from ..tuning._context import inner_fits
from ..tuning._engine import Engine
from ..tuning._evaluation import Evaluation, check_selection
from ..tuning._judge import make_judge, positive_label, task_of_metric
from ._elimination import EliminationLearner, consensus
from ._ranker import MEASURES, Ranker, fixed_task, supervised_sample
from ._supervised import SupervisedSelector

EVERY_SIZE_UP_TO = 10
NAMES_PRINTED = 5


@public()
class RecursiveFeatureSelector(SupervisedSelector, PrintableEstimator):
    """Choose how many columns to keep, and which, by resampled backward elimination.

    In each resample the columns are ranked on the training rows, and the best subset of each
    size is scored on the held-out rows. The size is chosen by those scores, and the columns by
    their mean importance. A text or category column stays or goes as a whole.

    It is a transformer. It also predicts, if ``task``, ``estimator`` or ``metric`` fixes the task.

    Parameters
    ----------
    estimator : str or estimator, default="glm"
        The model. A method's name stands for its usual candidate.
    sizes : list of int, optional
        The subset sizes to try. All the columns are always tried, and larger sizes are ignored.
        By default every size up to 10 columns, and else the powers of two.
    cv : TrainControl, str, int, splitter or list of (train, test), default="boot"
        How to resample.
    metric : str, list of str or scorer, optional
        What chooses the size; by default RMSE or Accuracy.
    selection : {"best", "oneSE", "tolerance"} or callable, default="best"
        The best size, or the smallest within one standard error or 1.5% of it.
    importance : str or callable, default="auto"
        A ``method`` of :class:`VarImp`. ``"auto"`` is the model's own measure or, if it has none,
        the filter. A callable gets the fitted model, X and y, and returns a value per column.
    rerank : bool, default=False
        Whether to rank the survivors again at each size.
    task : {"regression", "classification"}, optional
        By default the estimator decides, then the metric, then the data.
    method_params : dict, optional
        Fixed parameters of the model, such as ``{"ntree": 100}``.
    pos_label : label, optional
        The positive class, for one-sided metrics.
    n_jobs : int, optional
        The number of workers.
    random_state : int, RandomState or Generator, optional
        It seeds the splits and an unseeded estimator.
    verbose : int, optional
        By default a progress bar shows on long work. 0 hides it, and 1 always shows it.

    Attributes
    ----------
    results_ : pandas.DataFrame
        For each size, ``Variables``, then each metric's mean and standard deviation.
    n_features_ : int
        The chosen size.
    selected_ : list
        The chosen columns, best first.
    dropped_ : list
        The others.
    support_ : ndarray of shape (n_features,)
        Which columns are chosen.
    ranking_ : ndarray of shape (n_features,)
        Each column's place; 1 is the most important.
    frequencies_ : pandas.Series
        For each column, best first, the share of the resamples that chose it at the chosen size.
    measure_ : str
        The importance that ranked them.
    metric_ : str
        The column of ``results_`` that chose the size.
    estimator_ : TrainRegressor or TrainClassifier
        The model, fitted to the chosen columns of all the rows.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike import RecursiveFeatureSelector
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> penguins = load_penguins(dropna=True)
    >>> X, y = penguins.drop(columns="body_mass_g"), penguins["body_mass_g"]
    >>> selector = RecursiveFeatureSelector("lm", sizes=[2, 3], random_state=0)
    >>> selector.fit(X, y).selected_[:2]
    ['species', 'sex']
    """

    def __init__(
        self,
        estimator: Any = "glm",
        *,
        sizes: Any = None,
        cv: Any = "boot",
        metric: Any = None,
        selection: Any = "best",
        importance: Any = "auto",
        rerank: bool = False,
        task: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        pos_label: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.sizes = sizes
        self.cv = cv
        self.metric = metric
        self.selection = selection
        self.importance = importance
        self.rerank = rerank
        self.task = task
        self.method_params = method_params
        self.pos_label = pos_label
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _fit(self, table: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> None:
        check_selection(self.selection)
        if not callable(self.importance):
            check_choice("importance", self.importance, MEASURES)
        seed, params = as_seed(self.random_state), check_method_params(self.method_params)
        ranker = Ranker(get_method(self.estimator), params, self.importance, seed, "filter")
        sample = supervised_sample(table, y, [self._fixed_task()], sample_weight, groups)
        plan = make_plan(self.cv, sample, seed)
        if plan.method in ("none", "oob"):
            raise ValueError(
                f"cv={plan.method!r} holds no rows out from the ranking, so it cannot compare "
                "subsets. Use 'cv' or 'boot'."
            )
        with inner_fits(table, self.n_jobs):
            self._select(ranker, sample, plan)
            trainer = TrainRegressor if sample.classes is None else TrainClassifier
            model = trainer(self.estimator, cv="none", method_params=params, random_state=seed)
            if sample.classes is not None:
                model.set_params(pos_label=positive_label(self.metric, self.pos_label))
            self.estimator_ = model.fit(self._transform(table), y, sample_weight, groups)

    def _select(self, ranker: Ranker, sample: Sample, plan: Plan) -> None:
        coded, members = ranker.code(sample)
        sizes = self._sizes(len(members))
        judge = make_judge(self.metric, sample, self.pos_label, chooses=len(sizes) > 1)
        check_model_serves(
            ranker.method.build(sample.task, ranker.params), judge.chooser, judge.needs
        )
        learner = EliminationLearner(
            ranker, coded, list(members.values()), sizes, self.rerank, judge
        )
        evaluation = Evaluation(Engine(learner, self.n_jobs, self.verbose), plan, judge)
        self.results_, self.metric_ = evaluation.table({"Variables": sizes}), judge.chooser
        winner = evaluation.choose(self.selection, self.results_, range(len(sizes)))
        self.n_features_ = sizes[winner]

        rankings = [o.detail for o in evaluation.outcomes if o.detail is not None]
        if not rankings:
            raise ValueError("No resample has two classes in its training rows to rank columns by.")
        order, places = consensus(rankings)
        columns = np.array(list(members))[order]
        # A text column with a single level never reaches the model, and comes last.
        columns = np.append(columns, np.setdiff1d(np.arange(sample.X.shape[1]), columns))
        shares = np.zeros(len(columns))
        shares[: len(order)] = (places < self.n_features_).mean(axis=0)[order]
        labels = [self._labels_in[column] for column in columns]
        self.ranking_, self.selected_ = np.argsort(columns) + 1, labels[: self.n_features_]
        self.frequencies_ = pd.Series(
            shares, pd.Index(labels, tupleize_cols=False), name="frequency"
        )
        self.measure_ = " or ".join(dict.fromkeys(ranking.measure for ranking in rankings))
        self._keep(self.ranking_ <= self.n_features_, "")
        self._resampling, self._errors = plan.description, evaluation.standard_errors()
        self._notes = evaluation.notes([f"The size {size}" for size in sizes])

    def _sizes(self, n_columns: int) -> list[int]:
        if self.sizes is None:
            powers = [2**power for power in range(n_columns.bit_length())]
            asked: Any = range(1, n_columns) if n_columns <= EVERY_SIZE_UP_TO else powers
        else:
            asked = self.sizes if isinstance(self.sizes, Iterable) else [self.sizes]
        sizes = {check_count("Each of sizes", size) for size in asked}
        return sorted({size for size in sizes if size < n_columns} | {n_columns})

    def _fixed_task(self) -> Task | None:
        return check_task(self.task) or fixed_task(self.estimator) or task_of_metric(self.metric)

    def _declared_task(self) -> Task | None:
        with suppress(ValueError):  # fit reports a bad parameter
            return self._fixed_task()
        return None

    def _predicts(self, how: str = "predict") -> bool:
        if self._declared_task() is None:
            raise AttributeError("To predict with the selector, say what its task is with task=.")
        if how == "predict":
            return True
        model = getattr(self, "estimator_", TrainClassifier(self.estimator))
        return self._declared_task() == "classification" and hasattr(model, how)

    def _selected_of(self, X: Any) -> Table:
        return take_columns(self._check(X, reset=False), np.flatnonzero(self.support_))

    @property
    def classes_(self) -> np.ndarray:
        """The sorted labels of a classification."""
        return self.estimator_.classes_

    @property
    def pos_label_(self) -> Any:
        """The positive class of a classification, which a `ConfusionReport` takes over."""
        return self.estimator_.pos_label_

    @available_if(lambda self: self._predicts())
    def predict(self, X: Any) -> np.ndarray:
        """Predict from the chosen columns.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Rows with all the columns seen in `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            One prediction for each row.
        """
        selected = self._selected_of(X)
        return self.estimator_.predict(selected)

    @available_if(lambda self: self._predicts("predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        """Return class probabilities from the chosen columns.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Rows with all the columns seen in `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            In the order of ``classes_``.
        """
        selected = self._selected_of(X)
        return self.estimator_.predict_proba(selected)

    @available_if(lambda self: self._predicts())
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R², or accuracy.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Rows with all the columns seen in `fit`.
        y : array-like of shape (n_samples,)
            Their outcomes.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights.

        Returns
        -------
        float
            The score.
        """
        selected = self._selected_of(X)
        return self.estimator_.score(selected, y, sample_weight)

    def plot(self, ax: Any = None) -> Any:
        """Draw the resampled score against the size, with standard errors and the choice marked.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        check_is_fitted(self)
        winner = self.results_["Variables"].tolist().index(self.n_features_)
        label = f"{self.metric_}, {self._resampling}"
        return plot_profile(
            self.results_, ["Variables"], self.metric_, self._errors, winner, label, ax=ax
        )

    def _report(self) -> list[Block]:
        cells = format_table(self.results_)
        cells["Selected"] = np.where(self.results_["Variables"] == self.n_features_, "*", "")
        top = self.frequencies_.head(min(NAMES_PRINTED, self.n_features_))
        names = ", ".join(f"{label} ({share:.0%})" for label, share in top.items())
        return [
            "Recursive feature selection",
            f"Outer resampling method: {self._resampling}\nRanked by: {self.measure_}",
            "Resampling performance over subset size:",
            Grid(cells, index=False, shorten=False),
            f"The top {len(top)} variables (out of {self.n_features_}), and how often the "
            f"resamples chose them:\n   {names}",
            *self._notes,
        ]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimator_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if (task := self._declared_task()) == "regression":
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        elif task == "classification":
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
