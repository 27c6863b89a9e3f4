"""What the engine needs to know about a model, so that it knows none by name."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from .._data.outcomes import Task
from .._data.sample import Predictions, Sample, Split
from .._messages import quoted, suggestion
from .._public import public

Grid: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]]


@public("methods")
@dataclass(frozen=True)
class GridInput:
    """What a method may look at to propose candidates.

    Attributes
    ----------
    sample : Sample
        All the training rows, after preprocessing: ``X`` is a float matrix, ``y`` holds numbers
        or class positions, and there are ``task``, ``labels`` and ``weights``.
    length : int
        The number of values wanted for each parameter or, in a random search, of candidates.
        A grid of length 1 is the method's usual candidate.
    fixed : dict
        The user's ``method_params``.
    rng : numpy.random.Generator
        The seeded source of any randomness.

    Examples
    --------
    >>> from sklearn_caretlike.methods import GridInput
    >>> def grid(given: GridInput):
    ...     return {"k": [5 + 2 * step for step in range(given.length)]}
    """

    sample: Sample
    length: int
    fixed: Mapping[str, Any]
    rng: np.random.Generator

    @property
    def n_features(self) -> int:
        """The number of columns that the model gets."""
        return self.sample.X.shape[1]


@public("methods")
@dataclass(frozen=True)
class Shortcut:
    """A quicker way to the predictions that fitting each candidate alone would give.

    Attributes
    ----------
    predict : callable
        ``predict(prepared, splits, estimators)`` yields, for each split, the predictions of all
        these unfitted estimators, or None to have that split fitted the plain way.
    serves : tuple of str
        The parameters in which the estimators of one call may differ.
    prepare : callable, optional
        ``prepare(sample, estimators)`` does what all splits and candidates share, or returns None
        to decline. It sees held-out rows, so it must learn nothing that changes a result. By
        default, ``prepared`` is the sample.
    splits_per_call : int, default=1
        The most splits that one call gets.

    Examples
    --------
    >>> from sklearn_caretlike.methods import Shortcut
    >>> def decline(sample, splits, estimators):
    ...     return [None for split in splits]
    >>> Shortcut(decline, serves=("k",)).splits_per_call
    1
    """

    predict: Callable[[Any, Sequence[Split], Sequence[Any]], Iterable[Predictions | None]]
    serves: tuple[str, ...] = ()
    prepare: Callable[[Sample, Sequence[Any]], Any] | None = None
    splits_per_call: int = 1


def at_least(**lowest: float) -> Callable[[GridInput], dict[str, tuple[float, float]]]:
    """Return the ``bounds`` of parameters that have a lowest value and no highest."""
    return partial(_open_ended, lowest)


def _open_ended(lowest: Mapping[str, float], given: GridInput) -> dict[str, tuple[float, float]]:
    return {name: (low, np.inf) for name, low in lowest.items()}


@public()
@dataclass(frozen=True)
class Method:
    """A model that ``method=`` can name: how to build it and how to tune it.

    Attributes
    ----------
    name : str
        The name that selects it.
    label : str
        The title of its print-out.
    regressor, classifier : callable, optional
        Builds the unfitted estimator from keywords; often just its class. Leave one out for a
        task that the method cannot do.
    parameters : dict
        Each parameter that users may tune or fix, mapped to the keyword that receives it.
    grid : callable, optional
        Turns a :class:`~sklearn_caretlike.methods.GridInput` into the default grid: a dict of
        values to cross, or a list of such dicts.
    random : callable, optional
        The same for ``search="random"``, but it returns a dict of equally long lists, to be
        read row by row.
    simplest_first : dict
        The order of complexity, most telling parameter first: +1 if a larger value is more
        complex, -1 if it is simpler.
    bounds : callable, optional
        Turns a ``GridInput`` into a dict of parameters' lowest and highest useful values. A winner
        there is not said to be on the edge of the grid.
    shortcut : Shortcut, optional
        How to predict many candidates or resamples at once.
    importance : tuple of (str, callable), optional
        The name of a measure, and ``measure(model, sample)`` with a value for each column. By
        default, the model's ``feature_importances_`` or standardised ``coef_``, else the filter.
    nested_fits : callable, optional
        A shortcut for backward elimination. ``nested_fits(sample, estimator, groups, sizes)``
        returns a function of one split, or None to decline.
    ignores_scale : bool, default=False
        Whether centring and scaling the columns leaves its predictions as they are.
    releases_gil : bool, default=False
        Whether threads can share its work. If not, ``n_jobs`` uses processes.
    wants_table : bool, default=False
        Whether the estimator gets column names in every resample, and not just in the final fit.
    refused : dict
        Parameters that users may expect and that it does not take, each mapped to a sentence
        that says what to use instead.

    Examples
    --------
    >>> from sklearn.linear_model import HuberRegressor
    >>> from sklearn_caretlike import Method
    >>> huber = Method(
    ...     "huber",
    ...     "Huber Regression",
    ...     regressor=HuberRegressor,
    ...     parameters={"lambda": "alpha"},
    ...     grid=lambda given: {"lambda": [10.0**-step for step in range(given.length)]},
    ...     simplest_first={"lambda": -1},
    ... )
    >>> huber.build("regression", {"lambda": 0.1})
    HuberRegressor(alpha=0.1)
    """

    name: str
    label: str
    _: KW_ONLY
    regressor: Callable[..., Any] | None = None
    classifier: Callable[..., Any] | None = None
    parameters: Mapping[str, str] = field(default_factory=dict)
    grid: Callable[[GridInput], Grid] | None = None
    random: Callable[[GridInput], Mapping[str, Any]] | None = None
    simplest_first: Mapping[str, int] = field(default_factory=dict)
    bounds: Callable[[GridInput], Mapping[str, tuple[float, float]]] | None = None
    shortcut: Shortcut | None = None
    importance: tuple[str, Callable[[Any, Any], np.ndarray]] | None = None
    nested_fits: Callable[..., Callable[[Split], Predictions | None] | None] | None = None
    ignores_scale: bool = False
    releases_gil: bool = False
    wants_table: bool = False
    refused: Mapping[str, str] = field(default_factory=dict)

    @property
    def tasks(self) -> list[Task]:
        """The tasks that the method can do."""
        builders: dict[Task, Any] = {
            "regression": self.regressor,
            "classification": self.classifier,
        }
        return [task for task, builder in builders.items() if builder is not None]

    def build(self, task: Task, params: Mapping[str, Any]) -> Any:
        """Build the unfitted estimator of one candidate.

        Parameters
        ----------
        task : {"regression", "classification"}
            The task.
        params : dict
            Values, under the method's parameter names.

        Returns
        -------
        estimator
            A new scikit-learn estimator.
        """
        builder = self.regressor if task == "regression" else self.classifier
        if builder is None:
            fix = "Write factor(y) in a formula, or use TrainClassifier, if the outcome is classes."
            if task == "classification":
                fix = "Choose a method that classifies, such as 'glm'."
            raise ValueError(f"{self.name} cannot do a {task}. {fix}")
        for name in params:
            if name in self.refused:
                raise ValueError(f"{self.name} does not take {name!r}. {self.refused[name]}")
            if name not in self.parameters:
                raise ValueError(
                    f"{self.name} has no parameter {name!r}. It has "
                    f"{quoted(self.parameters, 15) or 'none'}." + suggestion(name, self.parameters)
                )
        return builder(**{self.parameters[name]: value for name, value in params.items()})
