"""Unpenalised linear and generalised linear models, with R's inference."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._data.sample import Sample
from .._data.tables import fitted_names
from .._limits import check_decomposable
from .._messages import warn
from .._public import public
from ._base import Classifier, Learner, Regressor
from ._basis import orthonormal_basis
from ._families import (
    REGRESSION_FAMILIES,
    Family,
    check_class_family,
    class_probabilities,
    family_of_classes,
    regression_family,
)
from ._glm_summary import GLMSummary, coefficient_table, fit_statistics
from ._importance import Groups, Importance, needed, ridge_importance, wald_statistics
from ._newton import maximise_likelihood

EXACT_FIT = 1e-20


class _BaseGLM(Learner):
    fit_intercept: bool

    def _family(self, sample: Sample) -> Family:
        raise NotImplementedError

    def _check_size(self, sample: Sample) -> None:
        check_decomposable(sample.X.shape)

    def _estimate(self, sample: Sample) -> np.ndarray:
        """Fit, and return the intercept and the slopes of each equation."""
        family = self._family(sample)
        if sample.weights is not None and not sample.weights.all():
            sample = sample.take(np.flatnonzero(sample.weights))
        y = family.response(sample.y)
        weights = np.ones(len(sample)) if sample.weights is None else sample.weights
        basis = orthonormal_basis(sample.X, sample.weights, self.fit_intercept)
        solution = maximise_likelihood(basis.Z, y, weights, family, self.fit_intercept)

        self.family_, self.n_iter_, self.separated_ = (
            family.name,
            solution.n_steps,
            solution.separated,
        )
        names = fitted_names(self)
        self.aliased_ = [names[position] for position in np.flatnonzero(~basis.kept[1:])]
        self._statistics = fit_statistics(solution, family, y, weights, self.fit_intercept)
        root = lapack.dtrtri(solution.factor)[0].reshape(len(y), basis.Z.shape[1], -1)
        self._covariance_root = basis.to_coefficients @ root * self._statistics.get("sigma", 1)
        estimates = solution.coefficients @ basis.to_coefficients.T
        self._estimates = np.where(basis.kept, estimates, np.nan)
        if self.separated_:
            warn(
                "The predictors separate the outcome perfectly, in all rows or in some. The "
                "predictions are usable, but some coefficients have no finite estimate, and their "
                "standard errors mean nothing. A penalised model has neither fault.",
                ConvergenceWarning,
            )
        return estimates

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        fit = self._statistics
        is_exact = fit["df_residual"] <= 0 or fit["deviance"] <= EXACT_FIT * fit["null_deviance"]
        if self.separated_ or is_exact:  # the standard errors mean nothing
            return ridge_importance(groups, needed(sample, self))
        values = wald_statistics(self._estimates[:, 1:], self._covariance_root[:, 1:], groups)
        return Importance(values, "|t|" if self.family_ == "gaussian" else "|z|")

    def _linear_predictor(self, X: np.ndarray) -> np.ndarray:
        return np.atleast_2d(self.coef_) @ X.T + np.reshape(self.intercept_, (-1, 1))

    def coefficients(self) -> pd.DataFrame:
        """Return the coefficient table.

        Returns
        -------
        pandas.DataFrame
            By term: ``estimate``, ``std_error``, ``statistic`` (t for least squares, else z),
            ``p_value`` and, for classes, ``odds_ratio``. Aliased terms are NaN. With more than
            two classes the index is (class, term), each class against ``classes_[0]``.
        """
        check_is_fitted(self)
        terms = ["(Intercept)", *fitted_names(self)]
        first = 0 if self.fit_intercept else 1
        index = pd.Index(terms[first:], name="term")
        if self.family_ == "multinomial":
            index = pd.MultiIndex.from_product([self.classes_[1:], index], names=["class", "term"])
        errors = (
            np.linalg.norm(self._covariance_root, axis=2) + 0 * self._estimates
        )  # NaN if aliased
        estimates, errors = self._estimates[:, first:].ravel(), errors[:, first:].ravel()
        return coefficient_table(index, estimates, errors, self.family_, self._statistics)

    def summary(self) -> GLMSummary:
        """Return the coefficient table and the measures of fit, as R's ``summary`` does.

        Returns
        -------
        GLMSummary
            It prints, and holds its numbers as ``coefficients`` and ``statistics``.
        """
        table, classes = self.coefficients(), getattr(self, "classes_", np.array([])).tolist()
        statistics = pd.Series(self._statistics, dtype=float)
        return GLMSummary(table, statistics, self.family_, classes, self.separated_)


@public("models")
class GLMRegressor(Regressor, _BaseGLM):
    """Least squares, Poisson or binomial regression, without a penalty: R's ``lm`` and ``glm``.

    It minimises the weighted deviance. The result does not depend on the units of the columns.
    A column that earlier ones explain, to one part in 10 million of its spread, is aliased: it is
    left out of the fit and named in ``aliased_``. As in R, the degrees of freedom count rows,
    not weights.

    Parameters
    ----------
    family : {"gaussian", "poisson", "binomial"}, default="gaussian"
        With the identity, log and logit link. ``"binomial"`` takes proportions, with their
        numbers of trials as weights.
    fit_intercept : bool, default=True
        Whether the model has an intercept.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The slopes; 0 for aliased columns.
    intercept_ : float
        The intercept.
    aliased_ : list of str
        The columns that were left out.
    separated_ : bool
        Whether some coefficients have no finite estimate.
    family_ : str
        The family that was fitted.
    n_iter_ : int
        The number of Newton steps.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> from sklearn_caretlike.models import GLMRegressor
    >>> homes = load_sacramento()
    >>> model = GLMRegressor().fit(homes[["sqft", "beds"]], homes["price"])
    >>> model.coefficients()[["estimate", "std_error"]].round(1)
                 estimate  std_error
    term
    (Intercept)   60850.5    10424.5
    sqft            161.3        5.3
    beds         -26035.1     4366.6
    """

    def __init__(self, family: str = "gaussian", *, fit_intercept: bool = True) -> None:
        self.family = family
        self.fit_intercept = fit_intercept

    def _fit(self, sample: Sample) -> None:
        [estimates] = self._estimate(sample)
        self.intercept_, self.coef_ = float(estimates[0]), estimates[1:]

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return REGRESSION_FAMILIES[self.family_].mean(self._linear_predictor(X))[0]

    def _family(self, sample: Sample) -> Family:
        return regression_family(self.family, sample.y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = self.family != "gaussian"
        return tags


@public("models")
class GLMClassifier(Classifier, _BaseGLM):
    """Logistic regression without a penalty, for two or more classes: R's ``glm``.

    It minimises the weighted log loss. Each equation gives the log-odds of one class against
    ``classes_[0]``. Aliased columns are handled as in :class:`GLMRegressor`. If the classes are
    separated, it warns and stops at coefficients that are large but finite.

    Parameters
    ----------
    family : {"auto", "binomial", "multinomial"}, default="auto"
        The number of classes decides. ``"binomial"`` insists on two.
    fit_intercept : bool, default=True
        Whether the model has an intercept.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The slopes. With more than two classes, the first row is 0.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.
    aliased_ : list of str
        The columns that were left out.
    separated_ : bool
        Whether some coefficients have no finite estimate.
    family_ : str
        The family that was fitted.
    n_iter_ : int
        The number of Newton steps.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_credit
    >>> from sklearn_caretlike.models import GLMClassifier
    >>> loans = load_credit()
    >>> model = GLMClassifier().fit(loans[["Seniority"]], loans["Status"])
    >>> print(model.coefficients().loc["Seniority", "odds_ratio"].round(2))
    1.1
    """

    def __init__(self, family: str = "auto", *, fit_intercept: bool = True) -> None:
        self.family = family
        self.fit_intercept = fit_intercept

    def _fit(self, sample: Sample) -> None:
        estimates = self._estimate(sample)
        if len(estimates) > 1:
            estimates = np.vstack([np.zeros(estimates.shape[1]), estimates])
        self.intercept_, self.coef_ = estimates[:, 0], estimates[:, 1:]

    def decision_function(self, X: Any) -> np.ndarray:
        """Return log-odds against ``classes_[0]``.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.

        Returns
        -------
        ndarray of shape (n_samples,) or (n_samples, n_classes)
            For two classes, those of ``classes_[1]``.
        """
        eta = self._linear_predictor(self._numbers(X))
        return eta[0] if len(eta) == 1 else eta.T

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return class_probabilities(self._linear_predictor(X)[1 - len(self.classes_) :])

    def _family(self, sample: Sample) -> Family:
        check_class_family(self.family, len(sample.labels))
        return family_of_classes(len(sample.labels))
