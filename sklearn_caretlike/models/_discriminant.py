"""Classifiers that model the predictors within each class, and then apply Bayes' rule."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import clone

from .._data.sample import Predictions, Sample, Split
from .._data.tables import fitted_names
from .._limits import check_decomposable, check_limit
from .._messages import check_choice, check_number, counted, quoted, warn
from .._public import public
from ._base import Classifier
from ._basis import orthonormal_basis
from ._importance import spread

SINGULAR = 1e-7
COLLINEAR = 1e-4  # the default tol of MASS's lda
UNSEEN_SHARE = 1e-3
LEAST_DENSITY = 1e-6
GRID_POINTS = 512
MAX_KERNELS = 500_000


class _Generative(Classifier):
    """Gives a subclass the rows of each class, in the columns that vary, standardised."""

    def _fit_classes(self, Z: np.ndarray, y: np.ndarray) -> None:
        raise NotImplementedError

    def _log_likelihood(self, Z: np.ndarray) -> np.ndarray:
        """Return (rows, classes) log densities, up to a constant for each row."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any) -> Self:  # type: ignore[override]
        """Fit the model, which takes no case weights.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numeric predictors.
        y : array-like of shape (n_samples,)
            The classes.

        Returns
        -------
        self
            The fitted model.
        """
        return super().fit(X, y)

    def _fit(self, sample: Sample) -> None:
        deviation = spread(sample.X, None)
        self._columns = np.flatnonzero(deviation)
        self._mean, self._scale = sample.X.mean(axis=0)[self._columns], deviation[self._columns]
        self.priors_ = np.bincount(sample.y) / len(sample)
        if len(self._columns):
            self._fit_classes(self._standardised(sample.X), sample.y)

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        Z = (X if len(self._columns) == X.shape[1] else X[:, self._columns]) - self._mean
        return np.multiply(Z, 1 / self._scale, out=Z)

    def _by_class(self, Z: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
        return [Z[y == code] for code in range(len(self.classes_))]

    def _names(self, chosen: np.ndarray) -> str:
        names = fitted_names(self)
        listed = quoted(names[position] for position in self._columns[chosen])
        return listed if chosen.sum() == 1 else f"each of {listed}"

    def _predict(self, X: np.ndarray) -> np.ndarray:
        if not len(self._columns):
            return np.tile(self.priors_, (len(X), 1))
        logs = self._log_likelihood(self._standardised(X)) + np.log(self.priors_)
        return softmax(np.asfortranarray(logs), axis=1)  # NumPy is slow along short rows


def checked_once(sample: Sample, models: Sequence[Any]) -> Sample | None:
    """Pass all the rows through the gate. Weights are left for the plain fit to refuse."""
    if sample.weights is not None:
        return None
    return sample.with_X(clone(models[0])._numbers(sample.X, reset=True))


def predict_unchecked(
    sample: Sample, splits: Sequence[Split], models: Sequence[Any]
) -> Iterator[Predictions | None]:
    """Fit each split without checking its rows again, which costs as much as these fits do."""
    for split in splits:
        train, proba = sample.take(split.train), []
        if not np.bincount(train.y, minlength=len(sample.labels)).all():
            yield None
            continue
        for model in map(clone, models):
            model.classes_, model.n_features_in_ = sample.labels, sample.X.shape[1]
            model._fit(train)
            proba.append(model._predict(sample.X[split.test]))
        yield Predictions.from_proba(np.stack(proba))


@public("models")
class LDAClassifier(_Generative):
    """Linear discriminant analysis, with the numbers of ``lda`` in R's MASS.

    The classes are normal, with one covariance. Units do not matter, and constant or aliased
    columns do no harm.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    priors_ : ndarray of shape (n_classes,)
        Their shares of the training rows.

    Examples
    --------
    >>> from sklearn_caretlike.models import LDAClassifier
    >>> LDAClassifier().fit([[0], [1], [4], [5]], list("aabb")).predict([[3]]).tolist()
    ['b']
    """

    def _check_size(self, sample: Sample) -> None:
        check_decomposable(sample.X.shape)

    def _fit_classes(self, Z: np.ndarray, y: np.ndarray) -> None:
        # scikit-learn's LDA divides by n and not by n - classes, and ignores a flat column.
        means = np.array([rows.mean(axis=0) for rows in self._by_class(Z, y)])
        residuals = (Z - means[y]) / np.sqrt(max(len(Z) - len(means), 1))
        within = np.linalg.norm(residuals, axis=0)
        if (is_flat := within < SINGULAR).any():
            raise ValueError(
                f"The pooled covariance is singular: within every class, {self._names(is_flat)} "
                "is constant. Such a column gives the outcome away. Leave it out, or use "
                "'multinom'."
            )
        _, lengths, axes = np.linalg.svd(residuals / within, full_matrices=False)
        whiten = axes[lengths > COLLINEAR] / within / lengths[lengths > COLLINEAR, None]
        centres = means @ whiten.T
        self._slopes, self._offsets = centres @ whiten, -(centres**2).sum(axis=1) / 2

    def _log_likelihood(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self._slopes.T + self._offsets


@public("models")
class QDAClassifier(_Generative):
    """Quadratic discriminant analysis, with the numbers of ``qda`` in R's MASS.

    Each class is normal, with its own covariance (over n - 1). Units do not matter. Columns that
    are constant or aliased in all the rows are left out.

    Parameters
    ----------
    singular : {"shrink", "raise"}, default="shrink"
        What to do about a class whose covariance is singular. ``"shrink"`` adds one row's worth of
        each column's overall variance to it, with a warning. ``"raise"`` stops, as MASS does, and
        is the default of ``method="qda"``.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    priors_ : ndarray of shape (n_classes,)
        Their shares of the training rows.

    Examples
    --------
    >>> from sklearn_caretlike.models import QDAClassifier
    >>> model = QDAClassifier().fit([[-1], [1], [-9], [9]], ["near", "near", "far", "far"])
    >>> model.predict([[0], [7]]).tolist()
    ['near', 'far']
    """

    def __init__(self, singular: str = "shrink") -> None:
        self.singular = singular

    def _check_size(self, sample: Sample) -> None:
        check_decomposable(sample.X.shape)

    def _fit_classes(self, Z: np.ndarray, y: np.ndarray) -> None:
        check_choice("singular", self.singular, ("shrink", "raise"))
        kept = orthonormal_basis(Z, None, True).kept[1:]
        self._columns, self._mean, self._scale = (
            values[kept] for values in (self._columns, self._mean, self._scale)
        )
        self._normals = [
            self._normal(rows, quoted([label]))
            for rows, label in zip(self._by_class(Z[:, kept], y), self.classes_, strict=True)
        ]

    def _normal(self, rows: np.ndarray, label: str) -> tuple[np.ndarray, np.ndarray, float]:
        """Return the mean, the matrix that whitens, and half the covariance's log determinant."""
        mean = rows.mean(axis=0)
        triangle = np.linalg.qr((rows - mean) / np.sqrt(max(len(rows) - 1, 1)), mode="r")
        if cause := self._why_singular(rows, triangle):
            problem = f"The covariance of class {label} is singular: {cause}"
            if self.singular == "raise":
                raise ValueError(f"{problem}, or use 'lda' or the parameter singular='shrink'.")
            warn(f"{problem}. For now it is shrunk towards the overall variances.")
            padded = np.vstack([rows - mean, np.eye(rows.shape[1])])
            triangle = np.linalg.qr(padded / np.sqrt(len(rows)), mode="r")
        return mean, np.linalg.inv(triangle), np.log(np.abs(np.diag(triangle))).sum()

    def _why_singular(self, rows: np.ndarray, triangle: Any) -> str | None:
        n_rows, n_columns = rows.shape
        if n_rows <= n_columns:
            return (
                f"it has {counted(n_rows, 'sample')} for {n_columns} feature(s), and needs more "
                "rows than columns. Use fewer columns"
            )
        if (is_flat := rows.std(axis=0) < SINGULAR).any():
            return f"in that class, {self._names(is_flat)} is constant. Leave it out"
        if (is_aliased := np.abs(np.diag(triangle)) < SINGULAR).any():
            names = self._names(is_aliased)
            return f"in that class, {names} is a combination of other columns. Leave it out"
        return None

    def _log_likelihood(self, Z: np.ndarray) -> np.ndarray:
        return np.column_stack(
            [
                -(((Z - mean) @ whiten) ** 2).sum(axis=1) / 2 - log_volume
                for mean, whiten, log_volume in self._normals
            ]
        )


def _class_deviation(rows: np.ndarray) -> np.ndarray:
    """Return the SD of standardised columns, or a tenth of the overall one if there is none."""
    deviation = rows.std(axis=0, ddof=min(len(rows) - 1, 1))
    return np.where(deviation > SINGULAR, deviation, 0.1)


def _kernel_density(values: np.ndarray, adjust: float) -> tuple[float, float, np.ndarray]:
    """Return the ends of an even grid and the density on it, with Silverman's bandwidth."""
    from scipy.ndimage import gaussian_filter1d

    deviation = float(_class_deviation(values))
    lower, upper = np.quantile(values, [0.25, 0.75])
    width = min(deviation, (upper - lower) / 1.34) if upper - lower > SINGULAR else deviation
    bandwidth = adjust * 0.9 * width * len(values) ** -0.2
    start, end = values.min() - 5 * bandwidth, values.max() + 5 * bandwidth
    step = (end - start) / (GRID_POINTS - 1)
    part, cell = np.modf((values - start) / step)
    cells = np.append(cell, np.minimum(cell + 1, GRID_POINTS - 1)).astype(int)
    counts = np.bincount(cells, np.append(1 - part, part), GRID_POINTS)
    smooth = gaussian_filter1d(counts, bandwidth / step, mode="constant", truncate=6)
    return start, end, smooth / (len(values) * step)


@public("models")
class NaiveBayesClassifier(_Generative):
    """Naive Bayes: within a class, the columns are taken as independent.

    A column with two values, such as a dummy, is modelled by their shares; a share of 0 counts
    as 0.001. Any other has a normal density (variance over n - 1) or a kernel estimate. Where it
    is constant in a class, it gets a tenth of its overall standard deviation there.

    Parameters
    ----------
    laplace : float, default=0
        What is added to both counts of a two-valued column in each class.
    usekernel : bool, default=False
        Whether to use Gaussian kernel estimates in place of normal densities.
    adjust : float, default=1
        The multiple of Silverman's bandwidth (R's ``bw.nrd0``) for the kernels.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    priors_ : ndarray of shape (n_classes,)
        Their shares of the training rows.

    Examples
    --------
    >>> from sklearn_caretlike.models import NaiveBayesClassifier
    >>> model = NaiveBayesClassifier(laplace=1).fit([[0], [0], [1], [1]], list("aabb"))
    >>> model.predict_proba([[1]]).round(2)
    array([[0.25, 0.75]])
    """

    def __init__(self, laplace: float = 0, *, usekernel: bool = False, adjust: float = 1) -> None:
        self.laplace = laplace
        self.usekernel = usekernel
        self.adjust = adjust

    def _fit_classes(self, Z: np.ndarray, y: np.ndarray) -> None:
        laplace = check_number("laplace", self.laplace)
        if self.usekernel not in (True, False):
            raise ValueError(f"usekernel must be True or False; got {self.usekernel!r}.")
        low, high = Z.min(axis=0), Z.max(axis=0)
        binary = self._is_binary = ((low == Z) | (high == Z)).all(axis=0)
        self._low, self._range = low[binary], (high - low)[binary]
        highs = np.array([rows.sum(axis=0) for rows in self._by_class(self._dummies(Z), y)])
        sizes = np.bincount(y)[:, None]
        shares = (np.stack([sizes - highs, highs]) + laplace) / (sizes + 2 * laplace)
        self._log_shares = np.log(np.where(shares > 0, shares, UNSEEN_SHARE))

        classes = self._by_class(Z[:, ~binary], y)
        self._normals = [(rows.mean(axis=0), _class_deviation(rows)) for rows in classes]
        self._kernels = None
        if self.usekernel:
            adjust = check_number("adjust", self.adjust, strict=True)
            what, fix = "With usekernel, classes times columns", "Set usekernel to False."
            check_limit(what, len(classes) * classes[0].shape[1], MAX_KERNELS, fix)
            self._kernels = [[_kernel_density(x, adjust) for x in rows.T] for rows in classes]

    def _dummies(self, Z: np.ndarray) -> np.ndarray:
        return np.clip((Z[:, self._is_binary] - self._low) / self._range, 0, 1)

    def _log_likelihood(self, Z: np.ndarray) -> np.ndarray:
        dummies, numbers = self._dummies(Z), Z[:, ~self._is_binary]
        total = (1 - dummies) @ self._log_shares[0].T + dummies @ self._log_shares[1].T
        if self._kernels is None:
            for code, (mean, deviation) in enumerate(self._normals):
                gaps = numbers - mean
                distances = np.square(gaps, out=gaps) @ deviation**-2
                total[:, code] -= distances / 2 + np.log(deviation).sum()
            return total
        for code, kernels in enumerate(self._kernels):
            for values, (start, end, heights) in zip(numbers.T, kernels, strict=True):
                density = np.interp(values, np.linspace(start, end, GRID_POINTS), heights, 0, 0)
                total[:, code] += np.log(np.maximum(density, LEAST_DENSITY))
        return total
