"""What ``TrainRegressor`` and ``TrainClassifier`` share: the course of a fit."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from time import perf_counter
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from .._data.libraries import is_frame
from .._data.outcomes import Task
from .._data.sample import Sample, check_sample
from .._data.tables import check_table, require_fit
from .._display.plots import plot_profile
from .._display.report import Block, PrintableEstimator
from .._messages import check_count, check_method_params
from .._seeds import as_seed, seeded
from ..methods import GridInput, Method
from ..methods._catalogue import get_method
from ..metrics._pairs import check_model_serves
from ..models import GLMSummary, TreeSummary
from ..models._base import Learner
from ..resampling._plan import Plan, make_plan
from ..resampling._sampling import make_sampling
from ._candidates import Candidates, list_candidates
from ._coefficients import coefficients_of, flat_steps
from ._context import inner_fits
from ._engine import Engine
from ._evaluation import Evaluation, check_selection
from ._fitting import (
    check_reads_tables,
    codes_text_itself,
    fit_model,
    fit_params,
    for_scoring,
    has_steps,
    may_handle_nan,
    may_read_names,
)
from ._judge import Judge, make_judge
from ._learner import as_matrix, make_learner
from ._predicting import ask_final_model
from ._preparation import Preparation, prepare
from ._printout import describe_choice, describe_setup, train_report
from ._ranking import Ranking, training_ranking
from ._steps import is_transformer, plan_steps


class BaseTrain(PrintableEstimator):
    """Tune a method by resampling, then fit the winner to all the rows."""

    _task: ClassVar[Task]
    _codes_text = True
    _notes: list[str]

    def __init__(
        self,
        method: Any = "glm",
        *,
        formula: str | None = None,
        preprocess: Any = None,
        cv: Any = "boot",
        tune_grid: Any = None,
        tune_length: int = 3,
        search: str = "grid",
        method_params: Mapping[str, Any] | None = None,
        metric: Any = None,
        selection: Any = "best",
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int | None = None,
    ) -> None:
        self.method = method
        self.formula = formula
        self.preprocess = preprocess
        self.cv = cv
        self.tune_grid = tune_grid
        self.tune_length = tune_length
        self.search = search
        self.method_params = method_params
        self.metric = metric
        self.selection = selection
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Resample every candidate, pick one, and fit it to all the rows.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            The predictors. Text and category columns are welcome.
        y : array-like of shape (n_samples,)
            The outcome, matched to ``X`` by position.
        sample_weight : array-like of shape (n_samples,), optional
            Case weights, for the fits and for the scores.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are never on both sides of a split.

        Returns
        -------
        self
            The fitted estimator.
        """
        self.__dict__.pop("best_estimator_", None)  # a failed fit must not leave a mixed state
        method = get_method(self.method)
        example = self._example(method)
        check_reads_tables(example)
        table = check_table(self, X, reset=True, accept_sparse=True)
        sample = check_sample(table, y, self._task, sample_weight, groups)
        self._has_own_steps_only = not (
            is_transformer(self.preprocess) or (method.wants_table and has_steps(example))
        )
        if not is_frame(X) and isinstance(table, pd.DataFrame):
            sample = sample.with_X(table.to_numpy())
        elif is_frame(X) and not self._has_own_steps_only:  # the user's steps get their own library
            sample = sample.with_X(X)
        start = perf_counter()
        with inner_fits(table, self.n_jobs):
            self._fit(sample, method, example, as_seed(self.random_state))
        self.fit_time_ = perf_counter() - start
        return self

    def _fit(self, sample: Sample, method: Method, example: Any, seed: int) -> None:
        check_selection(self.selection)
        fit_params(example, sample)  # refuses weights that the model cannot use
        plan = make_plan(self.cv, sample, seed)
        self._needs_complete_rows = not may_handle_nan(example)
        rows = self._prepare(sample, method, example, plan, seed)
        candidates = self._candidates(method, rows.training, plan, seed)
        estimators = [method.build(self._task, {**candidates.fixed, **p}) for p in candidates.tuned]
        if not isinstance(example, Learner) or hasattr(example, "random_state"):
            estimators = [seeded(estimator, seed) for estimator in estimators]
        judge = make_judge(
            self.metric, sample, getattr(self, "pos_label", None), chooses=len(candidates) > 1
        )
        self._record(sample, judge)
        self._setup = describe_setup(method, sample, rows, plan, judge)
        if plan.splits:
            for estimator in estimators:  # a grid may swap one model for another
                check_model_serves(estimator, judge.chooser, judge.needs)
                if isinstance(estimator, Learner):
                    estimator._check_size(rows.training)
            learner = make_learner(method, estimators, candidates, rows, judge, plan)
            engine = Engine(learner, self.n_jobs, self.verbose)
            self._choose(Evaluation(engine, plan, judge), candidates, estimators)
            del learner, engine  # the final fit needs their memory
        else:
            self.results_ = pd.DataFrame(candidates.columns(), index=[0])
            self.resamples_, self.predictions_ = pd.DataFrame(), pd.DataFrame()
            self.best_index_, self.best_score_, self._notes = 0, np.nan, []

        self.best_params_ = dict(candidates.tuned[self.best_index_])
        self._varying = candidates.varying()
        self._fit_final(estimators[self.best_index_], method, rows)

    def _prepare(
        self, sample: Sample, method: Method, example: Any, plan: Plan, seed: int
    ) -> Preparation:
        """Run the steps and the sampling on all the rows, and refuse what the model cannot take."""
        sampling = make_sampling(getattr(self, "sampling", None), seed)
        if sampling.description and plan.method == "oob":
            raise ValueError(
                "cv='oob' cannot judge a model with sampling: its out-of-bag rows would be sampled "
                "too, and may have copies in the bag. Use cv='cv' or 'boot'."
            )
        ignores_scale = method.ignores_scale and getattr(example, "fit_intercept", True)
        steps = plan_steps(
            self.formula,
            self.preprocess,
            code_dummies=not (method.wants_table and codes_text_itself(example)),
            seed=seed,
            ignores_scale=ignores_scale and sampling.sampler is None,  # it may measure distances
        )
        rows = prepare(sample, steps, sampling, needs_complete_rows=self._needs_complete_rows)
        if (
            sample.groups is not None
            and rows.training.groups is None
            and fit_params(example, sample)
        ):
            raise sampling.cannot_carry("groups")
        if sparse.issparse(rows.ready.X) and not (
            method.wants_table or get_tags(example).input_tags.sparse
        ):
            raise TypeError(f"{method.name} does not take sparse input. Pass X.toarray().")
        return rows

    def _fit_final(self, winner: Any, method: Method, rows: Preparation) -> None:
        if method.releases_gil and getattr(winner, "n_jobs", 1) is None:
            winner.n_jobs = self.n_jobs
        if rows.sampling.direction == "up" or rows.sampling.sampler is not None:
            winner = for_scoring(winner)  # with copies in the bag, noise would look important
        steps, training, X = rows.fitted_steps, rows.training, rows.ready.X
        own_rows = training
        if not isinstance(winner, Learner):  # another library's model may work in place
            own_rows = training.with_X(deepcopy(training.X))
        self.final_model_ = fit_model(winner, own_rows)
        self._reads_numbers_only = self._has_own_steps_only and not dict(steps)["dummies"].levels_
        # A wrapper whose inner model is left at None builds one, which may have seen the names.
        is_wrapper = not {"estimator", "regressor"}.isdisjoint(winner.get_params(deep=False))
        self._model_reads_names = is_wrapper or may_read_names(winner)
        # After any later step, or a sampler, a dummy may no longer be 0 or 1.
        ends_in_dummies = steps and steps[-1][0] == "dummies" and rows.sampling.sampler is None
        if ends_in_dummies and hasattr(winner, "_name_levels"):
            self.final_model_._name_levels(steps[-1][1])
        if "dummies" not in dict(steps):  # it may be the user's own table, which may change
            training_X, X = deepcopy((training.X, X))
            training = training.with_X(training_X)
        # For a model such as kNN, fitted values and importances cost as much as the tuning. So
        # they wait, with the rows that they need, until they are asked for or pickled.
        self._pending = (X, training, method)
        self._derived: dict[str, Any] = {}
        self.best_estimator_ = Pipeline([*steps, ("model", self.final_model_)])

    def _example(self, method: Method) -> Any:
        """Build an estimator that shows what the method's candidates can do."""
        return method.build(self._task, check_method_params(self.method_params))

    def _candidates(self, method: Method, ready: Sample, plan: Plan, seed: int) -> Candidates:
        length = check_count("tune_length", self.tune_length) if plan.splits else 1
        sample = ready if method.wants_table else as_matrix(ready)
        given = GridInput(sample, length, self.method_params or {}, np.random.default_rng(seed))
        candidates = list_candidates(method, given, self.tune_grid, self.search)
        if len(candidates) > 1 and not plan.splits:
            raise ValueError(
                f"cv='none' fits one candidate, but tune_grid holds {len(candidates)}. Give each "
                "parameter one value, or resample in order to choose among them."
            )
        return candidates

    def _choose(
        self, evaluation: Evaluation, candidates: Candidates, estimators: list[Any]
    ) -> None:
        self.results_ = evaluation.table(candidates.columns())
        winner = self.best_index_ = evaluation.choose(
            self.selection, self.results_, candidates.order()
        )
        self.best_score_ = float(self.results_[self.metric_].iloc[winner])
        plan = evaluation.plan
        self._splits = {
            "method": plan.method,
            "fingerprint": plan.fingerprint(),
            "held_out_ratio": plan.held_out_ratio(),
        }
        self.resamples_, self._errors = evaluation.resamples(winner), evaluation.standard_errors()
        has_proba = hasattr(estimators[winner], "predict_proba")
        self.predictions_ = evaluation.held_out(winner, with_proba=has_proba)
        self._notes = [
            *describe_choice(candidates, winner, self.selection, evaluation.judge),
            *evaluation.notes(candidates.labels()),
        ]

    def _record(self, sample: Sample, judge: Judge) -> None:
        """Store what is known before any model is fitted."""
        self.metric_ = judge.chooser

    @property
    def fitted_values_(self) -> np.ndarray:
        """The final model's predictions for the rows given to `fit`, one for each."""
        check_is_fitted(self)
        if "fitted_values" not in self._derived:
            self._derived["fitted_values"] = self.final_model_.predict(deepcopy(self._pending[0]))
        return self._derived["fitted_values"]

    def _ranking(self) -> Ranking | None:
        """Return the importance of the columns, as the training rows show it."""
        if "ranking" not in self._derived:
            self._derived["ranking"] = training_ranking(self.best_estimator_, *self._pending[1:])
        return self._derived["ranking"]

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if state.pop("_pending", None) and self.__sklearn_is_fitted__():
            state["_derived"] = {"fitted_values": self.fitted_values_, "ranking": None}
            with suppress(Exception):  # a model whose columns cannot be ranked must still be saved
                state["_derived"]["ranking"] = self._ranking()
        return state

    def _ask(self, X: Any, response: str) -> np.ndarray:
        require_fit(self)
        return ask_final_model(self, X, response)

    def predict(self, X: Any) -> np.ndarray:
        """Predict with the final model.

        Parameters
        ----------
        X : dataframe or array-like of shape (n_samples, n_features)
            Raw rows. With a formula, columns are found by name and others are ignored.

        Returns
        -------
        ndarray of shape (n_samples,)
            One prediction for each row.
        """
        return self._ask(X, "predict")

    def coefficients(self) -> pd.DataFrame:
        """Return the coefficients of a linear final model.

        Returns
        -------
        pandas.DataFrame
            By term: ``estimate`` and, where defined, ``std_error``, ``statistic``, ``p_value``
            and ``odds_ratio``. They apply to the columns after preprocessing. For two classes
            they model ``classes_[1]``; for more, the index is (class, term).
        """
        check_is_fitted(self)
        return coefficients_of(self.best_estimator_)

    def summary(self) -> GLMSummary | TreeSummary:
        """Summarise the final model, as R's ``summary`` does.

        Returns
        -------
        GLMSummary or TreeSummary
            The coefficient table, the sums of squares or deviances, AIC and BIC; or a tree's
            rules and cp table.
        """
        check_is_fitted(self)
        model = flat_steps(self.final_model_)[-1]
        if not hasattr(model, "summary"):
            raise ValueError(
                f"{type(model).__name__} has no summary of tests, as 'lm' and 'glm' have. Print "
                "this model for its resampling results, or look at its final_model_."
            )
        summary = model.summary()
        if isinstance(summary, TreeSummary):
            return summary
        return replace(summary, coefficients=self.coefficients())

    def plot(self, ax: Any = None) -> Any:
        """Draw the resampled score of each candidate, with standard errors and the winner marked.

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
        if self.resamples_.empty:
            raise ValueError("With cv='none' there are no resampled scores to plot.")
        label = f"{self.metric_}, {self._setup['plan']}"
        return plot_profile(
            self.results_, self._varying, self.metric_, self._errors, self.best_index_, label, ax=ax
        )

    def _report(self) -> list[Block]:
        aliased = getattr(self.final_model_, "aliased_", [])
        return train_report(self._setup, self.results_, self.best_index_, self._notes, aliased)

    def _model_has(self, attribute: str) -> bool:
        if self.__sklearn_is_fitted__():
            return hasattr(self.final_model_, attribute)
        with suppress(ValueError):  # fit reports a bad method
            return hasattr(self._example(get_method(self.method)), attribute)
        return False

    def __sklearn_is_fitted__(self) -> bool:
        return "best_estimator_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(ValueError):  # fit reports a bad method
            fitted = self.__sklearn_is_fitted__()
            model = self.final_model_ if fitted else self._example(get_method(self.method))
            accepts = get_tags(model).input_tags
            tags.input_tags.sparse = accepts.sparse
            tags.input_tags.allow_nan = accepts.allow_nan or self.preprocess is not None
        return tags
