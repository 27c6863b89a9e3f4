"""caret's ``varImp`` and ``filterVarImp``."""

from collections.abc import Hashable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from .._data.outcomes import task_of
from .._data.sample import Sample
from .._data.tables import Table, as_table, column_labels, column_names, fitted_names
from .._display.numbers import format_table
from .._display.plots import plot_ranking
from .._display.report import Block, Grid, ReportEstimator
from .._messages import check_choice, check_count, check_method_params, check_number, quoted
from .._public import public
from .._seeds import as_seed
from ..methods._catalogue import get_method
from ..models._importance import Importance, dense_slopes, singletons
from ..tuning._coefficients import flat_steps
from ..tuning._context import inner_fits
from ..tuning._ranking import (
    Ranking,
    as_ranking,
    members_by_origin,
    model_free_importance,
    own_ranking,
    through,
    working_steps,
)
from ._ranker import MEASURES, Ranker, fixed_task, permuted, supervised_sample
from ._supervised import SupervisedSelector

ROWS_PRINTED = 20


@public()
class VarImp(SupervisedSelector, ReportEstimator):
    """Rank columns by importance, with the measure that suits the model.

    Explain a fitted model with `from_estimator`. Or fit it, as a step that keeps the best
    columns. Dummies and other derived columns count towards the column that they come from.

    Parameters
    ----------
    estimator : str or estimator, optional
        The model that `fit` ranks by. A method's name stands for its usual candidate. Without
        one, each column is scored against the outcome alone.
    method : {"auto", "model", "permutation", "filter", "information"}, default="auto"
        - ``"model"``: the model's own measure: the size of t or z for ``lm`` and ``glm``,
          standardised coefficients, or its importances.
        - ``"permutation"``: the loss of shuffling a column, on held-out rows.
        - ``"filter"``: no model; a column's AUC, or the R² of a local regression on it.
        - ``"information"``: no model; its information gain in bits.
        - ``"auto"``: the first of the first three that can be had.
    scale : bool, default=True
        Whether to stretch the values from 0 for the least important column to 100 for the most.
    max_features : int, optional
        `transform` keeps at most this many columns.
    threshold : float, optional
        `transform` keeps the columns whose importance is at least this, on the scale shown.
    task : {"regression", "classification"}, optional
        By default the estimator decides, and else the data.
    method_params : dict, optional
        Fixed parameters of the model, such as ``{"ntree": 100}``.
    random_state : int, RandomState or Generator, optional
        It seeds the permutations and an unseeded estimator.

    Attributes
    ----------
    importances_ : pandas.Series
        By column, largest first. A column that never reaches the model has 0.
    feature_importances_ : ndarray of shape (n_features,)
        The same values in the order of the columns.
    measure_ : str
        What was measured.
    support_ : ndarray of shape (n_features,)
        After `fit`, which columns `transform` keeps.
    dropped_ : list
        After `fit`, the others.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike import VarImp, train
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> model = train("price ~ sqft + beds + type", load_sacramento(), "lm", cv="none")
    >>> VarImp.from_estimator(model).importances_.index.tolist()
    ['sqft', 'beds', 'type']
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        method: str = "auto",
        scale: bool = True,
        max_features: int | None = None,
        threshold: float | None = None,
        task: str | None = None,
        method_params: Mapping[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.scale = scale
        self.max_features = max_features
        self.threshold = threshold
        self.task = task
        self.method_params = method_params
        self.random_state = random_state

    @classmethod
    def from_estimator(
        cls,
        estimator: Any,
        X: Any = None,
        y: Any = None,
        *,
        method: str = "auto",
        scale: bool = True,
        sample_weight: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> Self:
        """Explain a fitted model, also inside Pipelines, searches and ``Train*``.

        After a step that blends columns, such as PCA, the model's own measure ranks the
        components.

        Parameters
        ----------
        estimator : estimator
            A fitted model.
        X : dataframe or array-like of shape (n_samples, n_features), optional
            Raw rows, best held out from training. A ``Train*`` needs none, except for
            ``"permutation"`` and ``"information"``. Nor does a linear model that follows a
            ``StandardScaler``.
        y : array-like of shape (n_samples,), optional
            Their outcomes.
        method : {"auto", "model", "permutation", "filter", "information"}, default="auto"
            The measure.
        scale : bool, default=True
            Whether to stretch the values from 0 to 100.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights of these rows.
        n_jobs : int, optional
            The number of workers for the permutations.
        random_state : int, RandomState or Generator, optional
            It seeds the permutations.

        Returns
        -------
        VarImp
            The importances.
        """
        check_is_fitted(estimator)
        check_choice("method", method, MEASURES)
        steps, sample = working_steps(estimator), None
        labels, listed = _model_columns(estimator)
        if X is not None:
            table = _in_model_order(as_table(X, accept_sparse=True), estimator, labels, listed)
            sample = supervised_sample(table, y, [None, task_of(estimator)], sample_weight, None)
            labels = _labels_like(labels, listed, sample)
        ranking = None
        if method in ("auto", "model") or (method == "filter" and sample is None):
            ranking = _ranking_of(steps, sample, X)
        if ranking and method != "auto" and ranking["model_free"] != (method == "filter"):
            ranking = None
        if sample is not None and method != "model" and (not ranking or ranking["model_free"]):
            if method in ("auto", "permutation"):
                importance = permuted(estimator, sample, as_seed(random_state), n_jobs)
            else:
                columns = singletons(len(listed))
                importance = model_free_importance(sample, columns, information=method != "filter")
            ranking = as_ranking(listed, importance)
        name = getattr(steps[-1], "_setup", {}).get("name", type(steps[-1]).__name__)
        if ranking is None:
            raise ValueError(_why_no_ranking(name, method))
        return cls(method=method, scale=scale)._tabulate(ranking, labels, listed, name)

    def _fit(self, table: Table, y: Any, sample_weight: Any = None, groups: Any = None) -> None:
        check_choice("method", self.method, MEASURES)
        hints = [self.task, fixed_task(self.estimator)]
        sample = supervised_sample(table, y, hints, sample_weight, groups)
        columns, name = list(range(table.shape[1])), "Filter"
        if self.method in ("filter", "information") or self.estimator is None:
            if self.method in ("model", "permutation"):
                raise ValueError(f"method={self.method!r} needs an estimator, such as 'glm'.")
            information = self.method == "information"
            importance = model_free_importance(
                sample, singletons(len(columns)), information=information
            )
            ranking = as_ranking(columns, importance)
        else:
            method, params = get_method(self.estimator), check_method_params(self.method_params)
            ranker = Ranker(method, params, self.method, as_seed(self.random_state), "permutation")
            with inner_fits(table, None):
                coded, members = ranker.code(sample)
                ranking = as_ranking(list(members), ranker.rank(coded, list(members.values())))
            name = method.name
        self._tabulate(ranking, self._labels_in, columns, name)
        self._keep(self._chosen(), "Lower its threshold.")

    def _chosen(self) -> np.ndarray:
        support = np.ones(len(self.feature_importances_), dtype=bool)
        if self.threshold is not None:
            support = self.feature_importances_ >= check_number(
                "threshold", self.threshold, -np.inf
            )
        if self.max_features is not None:
            support[self._order[check_count("max_features", self.max_features) :]] = False
        return support

    def _tabulate(
        self, ranking: Ranking, labels: list[Hashable], listed: list[int], name: str
    ) -> Self:
        """Scale the values, and give the listed columns that have none a 0 and the last places."""
        values = np.asarray(ranking["values"], dtype=np.float64)
        if self.scale and (known := values[~np.isnan(values)]).size:
            span = known.max() - known.min()
            is_level = span <= 1e-12 * np.abs(known).max()
            values = values * 0 + 100 if is_level else (values - known.min()) / span * 100
        by_origin = dict(zip(ranking["origins"], values, strict=True))
        if not any(isinstance(origin, str) for origin in by_origin):
            by_origin = {position: by_origin.get(position, np.nan) for position in listed}
        names = [origin if isinstance(origin, str) else labels[origin] for origin in by_origin]
        values = np.array(list(by_origin.values()))
        self.feature_importances_ = np.nan_to_num(values)
        self._order = np.lexsort((np.isnan(values), -self.feature_importances_))
        index = pd.Index(names, tupleize_cols=False)
        self.importances_ = pd.Series(self.feature_importances_, index, name="Overall").iloc[
            self._order
        ]
        self.measure_, self._name = ranking["measure"], name
        return self

    def plot(self, ax: Any = None, *, top: int | None = ROWS_PRINTED) -> Any:
        """Draw the importances, largest on top.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.
        top : int or None, default=20
            How many columns to show; None for all.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        if not self._has_report():
            check_is_fitted(self)
        return plot_ranking(self.importances_, f"Importance: {self.measure_}", top=top, ax=ax)

    def _described(self) -> str:
        return self.measure_ + ", scaled 0 to 100" * bool(self.scale)

    def _report(self) -> list[Block]:
        shown, lines = self.importances_.head(ROWS_PRINTED), [f"Measure: {self._described()}"]
        if len(shown) < len(self.importances_):
            lines.append(
                f"Only the {len(shown)} most important of {len(self.importances_)} are shown."
            )
        cells = (
            shown.map("{:.3f}".format).to_frame() if self.scale else format_table(shown.to_frame())
        )
        return [f"{self._name} variable importance", "\n".join(lines), Grid(cells)]

    def _takes_nan(self) -> bool:
        return self.method in ("filter", "information") or super()._takes_nan()

    def _has_report(self) -> bool:
        return hasattr(self, "importances_")


def _model_columns(estimator: Any) -> tuple[list[Hashable], list[int]]:
    """Return the labels of the columns that a model was fitted on, and those that it may use."""
    first = flat_steps(estimator)[0]
    labels: list[Any] = getattr(first, "_labels_in", None) or fitted_names(first)
    if getattr(first, "_by_name", False):
        return labels, sorted({source for sources in first.sources_ for source in sources})
    return labels, list(range(len(labels)))


def _in_model_order(
    table: Table, estimator: Any, labels: list[Hashable], listed: list[int]
) -> Table:
    """Of a table that may hold more, take the columns that a formula names."""
    first = flat_steps(estimator)[0]
    if getattr(first, "_by_name", False) and isinstance(table, pd.DataFrame):
        return table.iloc[:, first._locate(table, listed)]
    if table.shape[1] != len(labels):
        raise ValueError(f"X has {table.shape[1]} columns, but the model had {len(labels)}.")
    is_named = isinstance(table, pd.DataFrame) and hasattr(first, "feature_names_in_")
    if is_named and column_names(table) != fitted_names(first):
        raise ValueError(
            f"X has the columns {quoted(column_labels(table))}, but the model had "
            f"{quoted(labels)}. Pass the same ones, in the same order."
        )
    return table


def _labels_like(labels: list[Hashable], listed: list[int], sample: Sample) -> list[Hashable]:
    """Take the table's own labels, which also name the columns of a model that saw none."""
    given = dict(zip(listed, column_labels(sample.X), strict=True))
    is_frame = isinstance(sample.X, pd.DataFrame)
    return [given.get(i, label) if is_frame else label for i, label in enumerate(labels)]


def _ranking_of(steps: list[Any], sample: Sample | None, X: Any) -> Ranking | None:
    """Return the model's own ranking or, for a ``Train*``, the one that it recorded."""
    needs_rows = hasattr(steps[-1], "coef_")
    if needs_rows and sample is not None:
        return own_ranking(steps, through(steps[:-1], sample.with_X(X)))
    return (needs_rows and _scaled_coefficients(steps)) or own_ranking(steps, None)


def _scaled_coefficients(steps: list[Any]) -> Ranking | None:
    """Rank a linear model's columns without rows, if a scaler has just given them one unit."""
    scaler, model = steps[-2] if len(steps) > 1 else None, steps[-1]
    if not (isinstance(scaler, StandardScaler) and scaler.with_std) or hasattr(
        model, "_importance"
    ):
        return None
    members = members_by_origin(steps)
    if any(len(columns) > 1 for columns in members.values()):  # their covariance is unknown
        return None
    slopes = dense_slopes(model.coef_)
    spread = np.sqrt(scaler.var_) / scaler.scale_  # 1, or 0 for a constant
    importance = Importance(np.abs(slopes).max(axis=0) * spread, "standardised coefficients")
    return as_ranking(list(members), importance.fold(list(members.values())))


def _why_no_ranking(name: str, method: str) -> str:
    if method == "model":
        return f"{name} has no importances of its own. Use method='permutation', with X and y."
    if method == "auto":
        return f"{name} has no importances of its own. Pass held-out X and y, to permute them."
    return f"method={method!r} needs rows to work on. Pass X and y."
