"""The models of R's nnet: the summed loss, plus ``decay`` times all the squared weights.

scikit-learn's counterparts leave the biases unpenalised and use no reference class, so the same
``decay`` would give another model.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from .._data.sample import Predictions, Sample, Split
from .._limits import check_limit, check_repeats
from .._messages import check_count, check_number, warn
from .._public import public
from ._base import Classifier, Learner, Regressor
from ._basis import with_ones
from ._families import Binomial, class_probabilities
from ._importance import Groups, Importance, column_means, spread
from ._newton import check_model_size
from ._weights import distinct_rows, row_sizes

MOST_NEWTON_STEPS = 200
START_RANGE = 0.7
MAX_UNITS = 2_000
MAX_WEIGHTS = 2_000_000
_LOGISTIC = Binomial()


def _log_probabilities(outputs: np.ndarray, n_classes: int) -> np.ndarray:
    """Return (classes, rows). If an output is missing, the first class is the reference."""
    if len(outputs) < n_classes:
        outputs = np.vstack([np.zeros(outputs.shape[1]), outputs])
    shifted = outputs - outputs.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def _log_loss(
    outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the summed loss against class indicators, and its gradient in the outputs."""
    if len(outputs) == 1:
        errors = _LOGISTIC.mean(outputs) - targets[1]
        return _LOGISTIC.loss(targets[1], outputs) @ weights / 2, errors * weights
    logs = _log_probabilities(outputs, len(targets))
    gradient = (np.exp(logs) - targets)[-len(outputs) :] * weights
    return -(targets * logs).sum(axis=0) @ weights, gradient


def _squared_loss(
    outputs: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    errors = outputs - targets
    return errors[0] ** 2 @ weights, 2 * errors * weights


def _penalised_logit(
    Z: np.ndarray, targets: np.ndarray, weights: np.ndarray, decay: float, coef: np.ndarray
) -> np.ndarray:
    """Move (classes - 1, columns) coefficients to the minimum, by Newton steps with halving."""

    def objective(coef: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = _log_loss(coef @ Z, targets, weights)
        return loss + decay * (coef**2).sum(), gradient @ Z.T + 2 * decay * coef

    loss, gradient = objective(coef)
    for _ in range(MOST_NEWTON_STEPS):
        shares = np.exp(_log_probabilities(coef @ Z, len(targets)))[1:]
        hessian = np.zeros(coef.shape * 2)
        for i, j in zip(*np.triu_indices(len(coef)), strict=True):
            hessian[i, :, j] = Z * (weights * shares[i] * ((i == j) - shares[j])) @ Z.T
        upper = hessian.reshape(coef.size, -1)
        # The relative part keeps rounding error from making the matrix indefinite.
        np.fill_diagonal(upper, upper.diagonal() * (1 + 1e-12) + 2 * decay)
        step = cho_solve(cho_factor(upper), gradient.ravel()).reshape(coef.shape)
        if (gradient * step).sum() <= 1e-12 * loss:
            return coef - step
        while (trial := objective(coef - step))[0] > loss:
            step /= 2
        if trial[0] == loss:
            return coef
        coef, (loss, gradient) = coef - step, trial
    warn("The multinomial model did not converge. Use a larger decay.", ConvergenceWarning)
    return coef


@public("models")
class MultinomClassifier(Classifier):
    """Penalised logistic regression for two or more classes: ``multinom`` in R's nnet.

    It minimises the summed log loss plus ``decay`` times the squared slopes and intercepts, on
    the columns as they come. Each equation sets one class against ``classes_[0]``.

    Parameters
    ----------
    decay : float, default=0.01
        The penalty, above 0. For none, use :class:`GLMClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (1, n_features) or (n_classes, n_features)
        The slopes. With more than two classes, the first row is 0.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The intercepts.

    Examples
    --------
    >>> from sklearn_caretlike.models import MultinomClassifier
    >>> MultinomClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[4]]).tolist()
    ['b']
    """

    def __init__(self, decay: float = 0.01) -> None:
        self.decay = decay

    def _fit(self, sample: Sample) -> None:
        [coef] = _fit_decays(sample, [self])
        if len(coef) > 1:
            coef = np.vstack([np.zeros(coef.shape[1]), coef])
        self.intercept_, self.coef_ = coef[:, 0], coef[:, 1:]

    def _predict(self, X: np.ndarray) -> np.ndarray:
        outputs = self.coef_ @ X.T + self.intercept_[:, None]
        return np.exp(_log_probabilities(outputs, len(self.classes_))).T


def _fit_decays(sample: Sample, models: Sequence[MultinomClassifier]) -> list[np.ndarray]:
    """Return each model's coefficients. Each fit starts from that of the next larger decay."""
    decays = [check_number("decay", model.decay, strict=True) for model in models]
    check_model_size(len(sample.labels) - 1, min(len(sample), 1 + sample.X.shape[1]))
    # A rotation leaves the penalty as it is, and gives at most as many columns as rows.
    Z = with_ones(sample.X)
    axes = np.linalg.eigh(Z @ Z.T)[1] if len(Z) < len(sample) else np.linalg.qr(Z)[0]
    rows = (axes.T @ Z, np.eye(len(sample.labels))[:, sample.y], row_sizes(sample))
    coef, fits = np.zeros((len(sample.labels) - 1, axes.shape[1])), {}
    for decay in sorted(set(decays), reverse=True):
        coef = fits[decay] = _penalised_logit(*rows, decay, coef)
    return [fits[decay] @ axes.T for decay in decays]


def predict_decays(
    sample: Sample, splits: Sequence[Split], models: Sequence[Any]
) -> Iterator[Predictions | None]:
    """Predict each split for multinomial models that differ in their decay."""
    are_penalised = all(isinstance(model, MultinomClassifier) for model in models)
    for split in splits:
        train, Z = sample.take(split.train), with_ones(sample.X[split.test])
        if not (are_penalised and np.bincount(train.y, train.weights, len(train.labels)).all()):
            yield None
            continue
        yield Predictions.from_proba(class_probabilities(np.array(_fit_decays(train, models)) @ Z))


def _forward(hidden: np.ndarray, output: np.ndarray, Z: np.ndarray) -> tuple[np.ndarray, ...]:
    units = _LOGISTIC.mean(hidden @ Z)
    return units, output[:, 1:] @ units + output[:, :1]


class _Network(Learner):
    def __init__(
        self,
        size: int = 5,
        decay: float = 0.1,
        *,
        maxit: int = 100,
        repeats: int = 1,
        bag: bool = False,
        random_state: Any = None,
    ) -> None:
        self.size = size
        self.decay = decay
        self.maxit = maxit
        self.repeats = repeats
        self.bag = bag
        self.random_state = random_state

    def _fit(self, sample: Sample) -> None:
        if self.bag not in (True, False):
            raise ValueError(f"bag must be True or False; got {self.bag!r}.")
        rng = check_random_state(self.random_state)
        if sample.weights is not None:
            sample = sample.take(np.flatnonzero(sample.weights))
        given = row_sizes(sample)
        # Merging copies saves a third of a bootstrap's work, and makes a weight equal a repeat.
        table, position = distinct_rows(np.column_stack([sample.X, sample.y]))
        weights = np.bincount(position, given)
        mean, deviation = column_means(table, weights), spread(table, weights)
        factor = np.divide(1, deviation, out=np.zeros_like(deviation), where=deviation > 0)
        self._mean, self._factor = mean[:-1], factor[:-1]
        if sample.classes is None:
            self._y_mean, self._y_scale = mean[-1], deviation[-1]
            targets = (table[None, :, -1] - mean[-1]) * factor[-1]
        else:
            targets = np.eye(len(sample.labels))[:, table[:, -1].astype(int)]
        Z, self.networks_ = self._inputs(table[:, :-1]), []
        for _ in range(check_repeats("repeats", self.repeats)):
            if self.bag:
                drawn = rng.randint(len(sample), size=len(sample))
                weights = np.bincount(position[drawn], given[drawn], len(table))
            self.networks_.append(self._train(Z, np.ascontiguousarray(targets), weights, rng))

    def _inputs(self, X: np.ndarray) -> np.ndarray:
        return with_ones((X - self._mean) * self._factor)

    def _train(
        self, Z: np.ndarray, targets: np.ndarray, weights: np.ndarray, rng: np.random.RandomState
    ) -> tuple[np.ndarray, np.ndarray]:
        size, decay = check_count("size", self.size), check_number("decay", self.decay)
        loss_of = _squared_loss if self._task == "regression" else _log_loss
        n_hidden, n_outputs = size * len(Z), len(targets) if len(targets) > 2 else 1
        n_weights = n_hidden + n_outputs * (size + 1)
        check_limit("size", size, MAX_UNITS, "Ask for fewer hidden units.")
        check_limit("The number of weights", n_weights, MAX_WEIGHTS, "Lower size, or drop columns.")

        def layers(flat: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return flat[:n_hidden].reshape(size, -1), flat[n_hidden:].reshape(n_outputs, -1)

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            hidden, output = layers(flat)
            units, outputs = _forward(hidden, output, Z)
            loss, errors = loss_of(outputs, targets, weights)
            to_hidden = (output[:, 1:].T @ errors * units * (1 - units)) @ Z.T
            to_output = np.column_stack([errors.sum(axis=1), errors @ units.T])
            return loss + decay * flat @ flat, np.append(to_hidden, to_output) + 2 * decay * flat

        start = rng.uniform(-START_RANGE, START_RANGE, n_weights)
        # However many columns there are, the units start where they still respond.
        layers(start)[0][:, 1:] *= (self._factor > 0) / np.sqrt(len(Z))
        options = {"maxiter": check_count("maxit", self.maxit)}
        return layers(minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x)

    def _predict(self, X: np.ndarray) -> np.ndarray:
        Z = self._inputs(X)
        outputs = [_forward(*network, Z)[1] for network in self.networks_]
        if self._task == "regression":
            return np.mean(outputs, axis=0)[0] * self._y_scale + self._y_mean
        logs = [_log_probabilities(output, len(self.classes_)) for output in outputs]
        return np.exp(logs).mean(axis=0).T

    def _importance(self, groups: Groups, sample: Sample | None) -> Importance:
        paths = [
            np.abs(output[:, 1:]).sum(axis=0) @ np.abs(hidden[:, 1:])
            for hidden, output in self.networks_
        ]
        # Adding dummies up would favour a column for its number of levels.
        return Importance(np.mean(paths, axis=0), "absolute connection weights").fold(groups)


@public("models")
class NetworkRegressor(Regressor, _Network):
    """A network with one layer of logistic units, or the mean of several: R's ``nnet``.

    It standardises the columns and the outcome, and minimises the summed squared error of a
    linear output plus the penalty.

    Parameters
    ----------
    size : int, default=5
        The number of hidden units.
    decay : float, default=0.1
        The penalty on the squared weights, biases included.
    maxit : int, default=100
        The most L-BFGS steps. Stopping there is usual, and gives no warning.
    repeats : int, default=1
        The number of networks to average, each from its own random start.
    bag : bool, default=False
        Whether each network gets its own bootstrap sample.
    random_state : int or RandomState, optional
        The seed of the starts and the samples.

    Attributes
    ----------
    networks_ : list of (ndarray, ndarray)
        The weights into the hidden units and into the outputs: a row for each, bias first.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import NetworkRegressor
    >>> birds = load_penguins(dropna=True)
    >>> X, y = birds[["bill_length_mm", "flipper_length_mm"]], birds["body_mass_g"]
    >>> NetworkRegressor(random_state=0).fit(X, y).score(X, y) > 0.75
    True
    """


@public("models")
class NetworkClassifier(Classifier, _Network):
    """A network with one layer of logistic units, or the mean of several: R's ``nnet``.

    It standardises the columns, and minimises the summed log loss plus the penalty. Two classes
    share one logistic output; more get a softmax.

    Parameters
    ----------
    size : int, default=5
        The number of hidden units.
    decay : float, default=0.1
        The penalty on the squared weights, biases included.
    maxit : int, default=100
        The most L-BFGS steps. Stopping there is usual, and gives no warning.
    repeats : int, default=1
        The number of networks to average, each from its own random start.
    bag : bool, default=False
        Whether each network gets its own bootstrap sample.
    random_state : int or RandomState, optional
        The seed of the starts and the samples.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    networks_ : list of (ndarray, ndarray)
        The weights into the hidden units and into the outputs: a row for each, bias first.

    Examples
    --------
    >>> from sklearn_caretlike.datasets import load_penguins
    >>> from sklearn_caretlike.models import NetworkClassifier
    >>> birds = load_penguins(dropna=True)
    >>> X, y = birds[["bill_length_mm", "flipper_length_mm"]], birds["species"]
    >>> NetworkClassifier(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """
