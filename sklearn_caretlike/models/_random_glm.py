"""Bagged linear models, each chosen by forward selection among random columns."""

from typing import Any, Self

import numpy as np

from .._data.sample import Sample
from .._limits import check_joint_classes, check_limit, check_repeats
from .._messages import check_count
from .._public import public
from .._seeds import as_seed
from ._base import Classifier, Learner, Regressor
from ._basis import with_ones
from ._families import Binomial, Family, weighted_gram
from ._importance import spread
from ._newton import maximise_likelihood
from ._steps import UNEXPLAINED, LeastSquaresSteps, descend

MAX_ORDER = 20
PRODUCTS_PER_BAG = 200
AIC_PENALTY = 2


class _RandomGLM(Learner):
    """A term is a row of positions in `_factors`, where position 0 is the constant 1."""

    _family: Family

    def __init__(
        self,
        max_interaction_order: int = 1,
        *,
        n_bags: int = 100,
        n_features_in_bag: int | None = None,
        n_candidates: int = 50,
        random_state: Any = None,
    ) -> None:
        self.max_interaction_order = max_interaction_order
        self.n_bags = n_bags
        self.n_features_in_bag = n_features_in_bag
        self.n_candidates = n_candidates
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.
        y : array-like of shape (n_samples,)
            The outcome.

        Returns
        -------
        self
            The fitted model.
        """
        return super().fit(X, y)

    def _fit_outcomes(self, X: np.ndarray, outcomes: np.ndarray) -> None:
        """Fit a model to each row of ``outcomes``, in each bag."""
        order = check_count("max_interaction_order", self.max_interaction_order)
        n_bags = check_repeats("n_bags", self.n_bags)
        check_limit("max_interaction_order", order, MAX_ORDER, "Ask for less; 3 is seldom beaten.")
        check_joint_classes(len(outcomes))
        n_rows, n_columns = X.shape
        size, rng = self._bag_size(n_columns), np.random.default_rng(as_seed(self.random_state))
        deviation = spread(X, None)
        self._center, self._scale = X.mean(axis=0), np.where(deviation > 0, deviation, np.inf)
        factors, uses = self._factors(X), np.zeros(1 + n_columns)
        self._models: list[list[tuple[np.ndarray, np.ndarray, float]]] = [[] for _ in outcomes]
        for _ in range(n_bags):
            counts = np.bincount(rng.integers(n_rows, size=n_rows))
            rows = np.flatnonzero(counts)
            terms = _draw_terms(1 + rng.permutation(n_columns)[:size], order, rng)
            values = _products(factors.take(rows, axis=1), terms)
            for models, y in zip(self._models, outcomes, strict=True):
                chosen, slopes, intercept = self._fit_bag(values, y[rows], counts[rows])
                models.append((terms[chosen], slopes, intercept))
                np.add.at(uses, [c for term in terms[chosen].tolist() for c in set(term)], 1)
        self.feature_importances_ = uses[1:] / (n_bags * len(outcomes))

    def _bag_size(self, n_columns: int) -> int:
        if self.n_features_in_bag is None:
            return int(np.ceil(n_columns * np.interp(n_columns, [10, 300], [1, 0.2])))
        return min(check_count("n_features_in_bag", self.n_features_in_bag), n_columns)

    def _fit_bag(
        self, values: np.ndarray, y: np.ndarray, counts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Select among the terms, one in each row of ``values``, and fit those."""
        shares = counts / counts.sum()
        both = np.vstack([values, y])
        center = both @ shares
        both -= center[:, None]
        variance = np.einsum("ij,ij,j->i", both, both, shares)
        scale = np.where(variance > (UNEXPLAINED * center) ** 2, np.sqrt(variance), np.inf)
        both /= scale[:, None]
        # With a term for each distinct row, selection would end in an exact fit.
        most = min(check_count("n_candidates", self.n_candidates), len(y) // 2)
        strength = np.abs(both[:-1] @ (both[-1] * shares)).round(10)
        candidates = np.sort(np.argsort(-strength, kind="stable")[:most])
        gram = weighted_gram(both[np.append(candidates, -1)].T, shares)
        steps = LeastSquaresSteps(gram, counts.sum(), AIC_PENALTY)
        descend(steps, "forward")
        chosen = candidates[steps.inside]
        Z = np.column_stack([np.ones(len(y)), both[chosen].T])
        [estimates] = maximise_likelihood(Z, y[None], counts, self._family, True).coefficients
        slopes = estimates[1:] / scale[chosen]
        return chosen, slopes, float(estimates[0] - slopes @ center[chosen])

    def _factors(self, X: np.ndarray) -> np.ndarray:
        return with_ones((X - self._center) / self._scale)

    def _means(self, X: np.ndarray) -> np.ndarray:
        """Return (outcomes, rows): the mean prediction of the bags."""
        factors, total = self._factors(X), np.zeros((len(self._models), len(X)))
        for row, models in zip(total, self._models, strict=True):
            for terms, slopes, intercept in models:
                row += self._family.mean(slopes @ _products(factors, terms) + intercept)
        return total / len(self._models[0])


def _draw_terms(columns: np.ndarray, order: int, rng: np.random.Generator) -> np.ndarray:
    """List each column alone, and then some distinct products of up to ``order`` of them."""
    alone = np.pad(columns[:, None], [(0, 0), (order - 1, 0)])
    if order == 1:
        return alone
    drawn = np.sort(rng.choice(np.append(0, columns), (PRODUCTS_PER_BAG, order)), axis=1)
    drawn = drawn[np.lexsort(drawn.T)]
    is_new = np.diff(drawn, axis=0, prepend=-1).any(axis=1)
    return np.vstack([alone, drawn[is_new & (drawn[:, -2] > 0)]])


def _products(factors: np.ndarray, terms: np.ndarray) -> np.ndarray:
    products = factors[terms[:, 0]]
    for positions in terms.T[1:]:
        products *= factors[positions]
    return products


@public("models")
class RandomGLMRegressor(_RandomGLM, Regressor):
    """The mean of linear models, each forward-selected by AIC on random rows and columns.

    Parameters
    ----------
    max_interaction_order : int, default=1
        The most columns in one term. Above 1, each bag also tries up to 200 random products of
        its standardised columns, powers included.
    n_bags : int, default=100
        The number of bootstrap samples.
    n_features_in_bag : int, optional
        The columns drawn for each. By default all of 10 or fewer, falling to a fifth of 300 or
        more.
    n_candidates : int, default=50
        How many terms, the most correlated with the outcome, enter a bag's forward selection.
    random_state : int, RandomState or Generator, optional
        It seeds the draws.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features,)
        The mean number of selected terms that hold each column.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import RandomGLMRegressor
    >>> penguins = load_penguins(dropna=True)
    >>> X, y = penguins[["bill_length_mm", "flipper_length_mm"]], penguins["body_mass_g"]
    >>> RandomGLMRegressor(n_bags=10, random_state=0).fit(X, y).score(X, y) > 0.7
    True
    """

    _family = Family()

    def _fit(self, sample: Sample) -> None:
        self._fit_outcomes(sample.X, sample.y[None])

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self._means(X)[0]


@public("models")
class RandomGLMClassifier(_RandomGLM, Classifier):
    """The mean of logistic models, each forward-selected on random rows and columns.

    A bag selects its terms by the AIC of least squares on the class indicator, which needs no
    refits, and then fits a logistic regression to them. With more than two classes, each is
    modelled against the rest, and the probabilities are scaled to add up to 1.

    Parameters
    ----------
    max_interaction_order : int, default=1
        The most columns in one term. Above 1, each bag also tries up to 200 random products of
        its standardised columns, powers included.
    n_bags : int, default=100
        The number of bootstrap samples.
    n_features_in_bag : int, optional
        The columns drawn for each. By default all of 10 or fewer, falling to a fifth of 300 or
        more.
    n_candidates : int, default=50
        How many terms, the most correlated with the outcome, enter a bag's forward selection.
    random_state : int, RandomState or Generator, optional
        It seeds the draws.

    Attributes
    ----------
    feature_importances_ : ndarray of shape (n_features,)
        The mean number of selected terms that hold each column.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import RandomGLMClassifier
    >>> penguins = load_penguins(dropna=True)
    >>> X, y = penguins[["bill_length_mm", "flipper_length_mm"]], penguins["species"]
    >>> RandomGLMClassifier(n_bags=10, random_state=0).fit(X, y).score(X, y) > 0.7
    True
    """

    _family = Binomial()

    def _fit(self, sample: Sample) -> None:
        indicators = np.eye(len(sample.labels))[:, sample.y]
        self._fit_outcomes(sample.X, indicators[1:] if len(indicators) == 2 else indicators)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        means = self._means(X).T
        if means.shape[1] == 1:
            return np.hstack([1 - means, means])
        means += np.finfo(float).tiny  # far from the data, every class may be ruled out
        return means / means.sum(axis=1, keepdims=True)
