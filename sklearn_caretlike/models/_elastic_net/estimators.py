"""The elastic net as estimators."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from ..._data.sample import Sample
from ..._data.tables import fitted_names
from ..._display.path_plot import plot_path
from ..._docs import with_shared_docs
from ..._limits import check_joint_classes
from ..._messages import check_number, warn
from ..._public import public
from .._base import Classifier, Learner, Regressor
from .._families import (
    REGRESSION_FAMILIES,
    Binomial,
    Family,
    Softmax,
    check_class_family,
    regression_family,
)
from .._importance import Groups, Importance, standardised_coefficients
from .design import Design
from .paths import start_of_path
from .solver import Solver

PATH_LENGTH = 16
POLISH = 0.001
"""A fit goes on to this share of ``tol`` if it can, so that the route to it leaves no trace."""

_PARAMETERS = """strength : float, default=0.01
        glmnet's ``lambda``: the weight of the whole penalty.
    l1_ratio : float, default=1
        glmnet's ``alpha``: 1 is the lasso, and 0 ridge.
    tol : float, default=1e-7
        The conditions for a minimum hold to this share of the outcome's standard deviation."""

_ATTRIBUTES = """n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any."""


class BaseGLMNet(Learner):
    """What the two elastic nets share."""

    _accepts_sparse = True
    strength: float
    l1_ratio: float
    tol: float

    def _family(self, sample: Sample) -> Family:
        raise NotImplementedError

    def _check_size(self, sample: Sample) -> None:
        check_joint_classes(len(sample.labels))

    def _penalty(self) -> tuple[float, float]:
        return (
            check_number("lambda (strength)", self.strength, 0, np.finfo(float).max),
            check_number("alpha (l1_ratio)", self.l1_ratio, 0, 1),
        )

    def _estimate(self, sample: Sample) -> np.ndarray:
        """Come down a path to ``strength``, and return each equation's intercept and slopes."""
        (strength, ratio), design = self._penalty(), Design(sample, self._family(sample))
        weights = sample.row_weights(np.arange(len(sample)))
        shares, tolerance = (
            weights[None] / weights.sum(),
            check_number("tol", self.tol, strict=True),
        )
        spreads = design.spreads(shares)[0]
        solver = Solver(design, shares, spreads, np.zeros(1, int), np.array([ratio]), tolerance)
        start = max(start_of_path(design.entry_penalty(weights), ratio), strength)
        strengths = np.geomspace(start, max(strength, 1e-6 * start), PATH_LENGTH)
        strengths[-1], path = strength, []
        for each in strengths:
            [converged] = solver.solve(np.array([each]))
            path.append(solver.beta[0].copy())
        if converged:
            solver.solve(strengths[-1:], POLISH)
            path[-1] = solver.beta[0]
        else:
            warn(
                f"The elastic net did not converge at lambda={strength:g}. A larger lambda helps "
                "where classes are separated or columns outnumber the rows.",
                ConvergenceWarning,
            )
        self._strengths, self._family_name = strengths, design.family.name
        self._path = np.reshape(path, (PATH_LENGTH, len(design.y), -1))[:, :, 1:]
        return design.in_original_units(solver.beta[0])

    def _linear_predictor(self, X: Any) -> np.ndarray:
        return (X @ np.atleast_2d(self.coef_).T + self.intercept_).T

    def path(self) -> pd.DataFrame:
        """Return the standardised slopes on the way from no slopes to the fitted lambda.

        Returns
        -------
        pandas.DataFrame
            A row for each lambda, falling, and a column for each term; with more than two classes,
            for each (class, term).
        """
        check_is_fitted(self)
        columns = pd.Index(fitted_names(self), name="term")
        if self._path.shape[1] > 1:
            columns = pd.MultiIndex.from_product([self.classes_, columns], names=["class", "term"])
        index = pd.Index(self._strengths, name="lambda")
        return pd.DataFrame(self._path.reshape(PATH_LENGTH, -1), index, columns)

    def plot(self, ax: Any = None) -> Any:
        """Draw the coefficient path, with the largest terms named.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw; by default a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes.
        """
        return plot_path(self.path(), ax=ax)

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        if sample is not None:
            return standardised_coefficients(self.coef_, groups, sample)
        return Importance(np.abs(self._path[-1]).max(axis=0), "standardised coefficients").fold(
            groups
        )


@public("models")
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class GLMNetRegressor(Regressor, BaseGLMNet):
    """The elastic net for a number or a count, with the objective of R's glmnet.

    On predictors scaled to unit variance (over n), it minimises::

        mean loss + strength * (l1_ratio * |b|_1 + (1 - l1_ratio) * |b|_2^2 / 2)

    The loss is half the deviance. For least squares, the last term is also divided by the standard
    deviation of y. The intercept is not penalised. Sparse input stays sparse.

    Parameters
    ----------
    {parameters}
    family : {"gaussian", "poisson", "binomial"}, default="gaussian"
        As in :class:`GLMRegressor`.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The slopes, in the units of the columns.
    intercept_ : float
        The intercept.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn_caretlike.models import GLMNetRegressor
    >>> X, y = load_diabetes(return_X_y=True)
    >>> GLMNetRegressor(strength=20).fit(X, y).coef_.nonzero()[0].tolist()
    [2, 3, 8]
    """

    def __init__(
        self,
        strength: float = 0.01,
        *,
        l1_ratio: float = 1.0,
        tol: float = 1e-7,
        family: str = "gaussian",
    ) -> None:
        self.strength = strength
        self.l1_ratio = l1_ratio
        self.tol = tol
        self.family = family

    def _family(self, sample: Sample) -> Family:
        return regression_family(self.family, sample.y)

    def _fit(self, sample: Sample) -> None:
        [estimates] = self._estimate(sample)
        self.intercept_, self.coef_ = float(estimates[0]), estimates[1:]

    def _predict(self, X: Any) -> np.ndarray:
        return REGRESSION_FAMILIES[self._family_name].mean(self._linear_predictor(X))[0]


@public("models")
@with_shared_docs(parameters=_PARAMETERS, attributes=_ATTRIBUTES)
class GLMNetClassifier(Classifier, BaseGLMNet):
    """The logistic or multinomial elastic net, with the objective of R's glmnet.

    It is :class:`GLMNetRegressor` with the log loss. Two classes have one equation, for
    ``classes_[1]``. More have one each, and all are penalised alike.

    Parameters
    ----------
    {parameters}
    family : {"auto", "binomial", "multinomial"}, default="auto"
        The number of classes decides. ``"binomial"`` insists on two.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The slopes, in the units of the columns.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.
    {attributes}

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from sklearn_caretlike.models import GLMNetClassifier
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> int((GLMNetClassifier(strength=0.1).fit(X, y).coef_ != 0).sum())
    4
    """

    def __init__(
        self,
        strength: float = 0.01,
        *,
        l1_ratio: float = 1.0,
        tol: float = 1e-7,
        family: str = "auto",
    ) -> None:
        self.strength = strength
        self.l1_ratio = l1_ratio
        self.tol = tol
        self.family = family

    def _family(self, sample: Sample) -> Family:
        check_class_family(self.family, len(sample.labels))
        return _penalised_family(len(sample.labels))

    def _fit(self, sample: Sample) -> None:
        estimates = self._estimate(sample)
        self.intercept_, self.coef_ = estimates[:, 0], estimates[:, 1:]
        if len(estimates) > 1:  # only their differences matter
            self.intercept_ = self.intercept_ - self.intercept_.mean()

    def _predict(self, X: Any) -> np.ndarray:
        return _penalised_family(len(self.classes_)).probabilities(self._linear_predictor(X))


def _penalised_family(n_classes: int) -> Family:
    return Binomial() if n_classes == 2 else Softmax(n_classes)
