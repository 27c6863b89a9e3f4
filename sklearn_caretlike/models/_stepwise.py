"""Generalised linear models whose columns are chosen by AIC or BIC."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._data.sample import Sample
from .._data.tables import fitted_names
from .._display.report import Block
from .._limits import check_limit
from .._messages import check_choice, check_number, quoted
from .._public import public
from ._basis import orthonormal_basis
from ._families import weighted_gram
from ._glm import GLMClassifier, GLMRegressor, _BaseGLM
from ._glm_summary import GLMSummary
from ._importance import Groups, Importance, standardised
from ._steps import LeastSquaresSteps, LikelihoodSteps, descend

MAX_LEAST_SQUARES_SLOPES = 3_000
MAX_LIKELIHOOD_SLOPES = 1_000


@public("models")
@dataclass(frozen=True, repr=False, eq=False)
class StepwiseSummary(GLMSummary):
    """The :class:`GLMSummary` of a stepwise model, which also says what was dropped.

    Attributes
    ----------
    dropped : list of str
        The columns that the model does without.

    Examples
    --------
    >>> from sklearn_caretlike import train
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> homes = load_sacramento()
    >>> train("price ~ sqft + beds + baths", homes, method="lmStepAIC", cv="none").summary().dropped
    ['baths']
    """

    dropped: list[str]

    def _report(self) -> list[Block]:
        dropped = quoted(self.dropped, 40) or "nothing"
        return [*super()._report(), f"The stepwise search dropped {dropped}."]


class _Stepwise(_BaseGLM):
    fit_intercept = True
    k: float | str
    direction: str

    def _estimate(self, sample: Sample) -> np.ndarray:
        if sample.weights is not None:
            sample = sample.take(np.flatnonzero(sample.weights))
        direction = check_choice("direction", self.direction, ("backward", "both", "forward"))
        steps, names = self._steps(sample), fitted_names(self)
        if direction != "forward":
            independent = orthonormal_basis(sample.X, sample.weights, intercept=True).kept[1:]
            for column in np.flatnonzero(independent).tolist():
                steps.toggle(column)
        taken = [
            (names[column], "add" if entered else "drop", change)
            for column, entered, change in descend(steps, direction)
        ]
        self.steps_ = pd.DataFrame(taken, columns=["term", "action", "change"])
        self._selected = steps.inside
        # The fit leaves out a column of zeros, and every other keeps its position.
        estimates = super()._estimate(sample.with_X(sample.X * self._selected))
        self.dropped_, self.aliased_ = self.aliased_, []
        return estimates

    def _steps(self, sample: Sample) -> LeastSquaresSteps | LikelihoodSteps:
        if isinstance(self.k, str):
            check_choice("k, if it is not a number,", self.k.lower(), ("bic",))
            penalty = np.log(len(sample))
        else:
            penalty = check_number("k", self.k)
        family = self._family(sample)
        weights = np.ones(len(sample)) if sample.weights is None else sample.weights
        what, fix = f"For a stepwise {family.name} model, the number of slopes", "Use 'glmnet'."
        limit = MAX_LEAST_SQUARES_SLOPES if family.name == "gaussian" else MAX_LIKELIHOOD_SLOPES
        check_limit(what, sample.X.shape[1] * max(len(sample.labels) - 1, 1), limit, fix)
        if family.name != "gaussian":
            return LikelihoodSteps(sample.X, sample.y, weights, family, penalty)
        both = standardised(sample.with_X(np.column_stack([sample.X, sample.y]))).X
        return LeastSquaresSteps(weighted_gram(both, weights / weights.sum()), len(sample), penalty)

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        selected = None if sample is None else replace(sample, X=sample.X * self._selected)
        return super()._importance(groups, selected)

    def coefficients(self) -> pd.DataFrame:
        """Return the coefficient table of the terms that were kept.

        Returns
        -------
        pandas.DataFrame
            As from :meth:`GLMRegressor.coefficients`. ``dropped_`` names the other terms.
        """
        return super().coefficients().dropna(subset="estimate")

    def summary(self) -> StepwiseSummary:
        """Return the summary of the chosen model, with the columns that were dropped.

        Returns
        -------
        StepwiseSummary
            It prints, and holds ``coefficients``, ``statistics`` and ``dropped``.
        """
        return StepwiseSummary(**vars(super().summary()), dropped=self.dropped_)


@public("models")
class StepwiseRegressor(_Stepwise, GLMRegressor):
    """A :class:`GLMRegressor` on the columns that a stepwise search keeps: R's ``stepAIC``.

    Each column is a term of its own, dummies included, and the intercept always stays. A model
    that fits exactly, as with more columns than rows, loses only the columns that it does not
    need. The p-values take no account of the search, so they are too small.

    Parameters
    ----------
    family : {"gaussian", "poisson", "binomial"}, default="gaussian"
        As in :class:`GLMRegressor`.
    k : float or "bic", default=2
        The penalty for each coefficient. 2 gives AIC, and ``"bic"`` is the log of the row count.
    direction : {"backward", "both", "forward"}, default="backward"
        ``"backward"`` drops columns from the full model, and ``"both"`` may also take them back.
        ``"forward"`` adds columns to the intercept.

    Attributes
    ----------
    dropped_ : list of str
        The columns that the model does without.
    steps_ : pandas.DataFrame
        Each step's ``term``, its ``action`` and the ``change`` in the criterion.
    coef_, intercept_
        As in :class:`GLMRegressor`, with 0 for dropped columns.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import StepwiseRegressor
    >>> penguins = load_penguins(dropna=True)
    >>> X = penguins[["bill_length_mm", "bill_depth_mm", "flipper_length_mm"]]
    >>> StepwiseRegressor().fit(X, penguins["body_mass_g"]).dropped_
    ['bill_length_mm']
    """

    def __init__(
        self, family: str = "gaussian", *, k: float | str = 2, direction: str = "backward"
    ) -> None:
        self.family = family
        self.k = k
        self.direction = direction


@public("models")
class StepwiseClassifier(_Stepwise, GLMClassifier):
    """A :class:`GLMClassifier` on the columns that a stepwise search keeps: R's ``stepAIC``.

    Each column is a term of its own, dummies included, and the intercept always stays. A model
    that fits exactly, as with more columns than rows, loses only the columns that it does not
    need. The p-values take no account of the search, so they are too small.

    Parameters
    ----------
    family : {"auto", "binomial", "multinomial"}, default="auto"
        As in :class:`GLMClassifier`.
    k : float or "bic", default=2
        The penalty for each coefficient. 2 gives AIC, and ``"bic"`` is the log of the row count.
    direction : {"backward", "both", "forward"}, default="backward"
        ``"backward"`` drops columns from the full model, and ``"both"`` may also take them back.
        ``"forward"`` adds columns to the intercept.

    Attributes
    ----------
    dropped_ : list of str
        The columns that the model does without.
    steps_ : pandas.DataFrame
        Each step's ``term``, its ``action`` and the ``change`` in the criterion.
    coef_, intercept_
        As in :class:`GLMClassifier`, with 0 for dropped columns.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import StepwiseClassifier
    >>> penguins = load_penguins(dropna=True)
    >>> X = penguins[["bill_depth_mm", "flipper_length_mm", "body_mass_g"]]
    >>> StepwiseClassifier(k="bic").fit(X, penguins["sex"]).dropped_
    ['flipper_length_mm']
    """

    def __init__(
        self, family: str = "auto", *, k: float | str = 2, direction: str = "backward"
    ) -> None:
        self.family = family
        self.k = k
        self.direction = direction
