"""caret's ``trainControl``."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._data.outcomes import check_groups
from .._data.sample import Split
from .._limits import MAX_REPEATS, check_limit, check_repeats
from .._messages import check_choice, check_count, check_number
from .._public import public
from .._seeds import as_seed
from ._draws import draw_bootstraps, draw_folds, draw_shares
from ._given import check_pairs
from ._strata import Units, count_rows, find_units

METHODS = ("boot", "boot632", "cv", "repeatedcv", "LGOCV", "LOOCV", "timeslice", "oob", "none")
ENGINE_ONLY = ("boot632", "oob", "none")
MAX_DRAWN_ROWS = 500_000_000
N_BINS = 5
MIN_BIN_SIZE = 10


class LazySplits(Sequence[Split]):
    """Splits that are made on demand, because together they would take n² memory."""

    def __init__(self, places: range, make: Callable[[int], Split]) -> None:
        self._places, self._make = places, make

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self._make(place) for place in self._places[index]]
        return self._make(self._places[index])


@public()
class TrainControl(BaseCrossValidator):
    """Say how to resample, as caret's ``trainControl`` does.

    It is a splitter, for anyone's ``cv=``. The random methods shuffle, and stratify by class or
    by quintile of a numeric outcome. With ``groups``, every method moves whole groups.

    Parameters
    ----------
    method : str, default="boot"
        - ``"boot"``: bootstrap samples, judged on the rows left out.
        - ``"boot632"``: the same, blended with the fit to the training rows.
        - ``"cv"``, ``"repeatedcv"``: k-fold cross-validation, once or ``repeats`` times.
        - ``"LGOCV"``: repeated splits that train on the share ``p``.
        - ``"LOOCV"``: leave one row out at a time. ``Train*`` pools the predictions.
        - ``"timeslice"``: a window that rolls over the rows in their order.
        - ``"oob"``: the out-of-bag predictions of a forest.
        - ``"none"``: fit one candidate, and do not resample.

        ``"boot632"``, ``"oob"`` and ``"none"`` are more than a list of splits, so they work in
        this package's estimators only.
    number : int, optional
        The number of folds (10 by default) or of resamples (25).
    repeats : int, default=1
        How often ``"repeatedcv"`` deals the folds.
    p : float, default=0.75
        The training share of ``"LGOCV"``.
    initial_window : int, optional
        The training rows of the first time slice. Required for ``"timeslice"``.
    horizon : int, default=1
        The test rows of each time slice.
    fixed_window : bool, default=True
        Whether the training window slides, or else grows from the first row.
    skip : int, default=0
        The number of time slices passed over after each one that is used.
    index : list of (train, test), optional
        Row positions to use in place of drawn splits.
    random_state : int, RandomState or Generator, optional
        Pass an int for the same splits on every call. If left out, the ``random_state`` of the
        ``Train*`` that uses this control applies.

    Examples
    --------
    >>> from sklearn_caretlike import TrainControl
    >>> TrainControl("repeatedcv", number=10, repeats=3).get_n_splits()
    30
    >>> for train, test in TrainControl("timeslice", initial_window=3).split(range(5)):
    ...     print(train, test)
    [0 1 2] [3]
    [1 2 3] [4]
    """

    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}

    def __init__(
        self,
        method: str = "boot",
        number: int | None = None,
        *,
        repeats: int = 1,
        p: float = 0.75,
        initial_window: int | None = None,
        horizon: int = 1,
        fixed_window: bool = True,
        skip: int = 0,
        index: Sequence[tuple[Any, Any]] | None = None,
        random_state: Any = None,
    ) -> None:
        self.method = check_choice("The resampling method", method, METHODS)
        has_folds = method in ("cv", "repeatedcv")
        usual = 10 if has_folds else 25
        self.number = check_repeats("number", usual if number is None else number, 1 + has_folds)
        self.repeats = check_repeats("repeats", repeats)
        if repeats > 1 and method != "repeatedcv":
            raise ValueError(f"repeats={repeats} needs method='repeatedcv'; got {method!r}.")
        self.p = check_number("p", p, 0, 1, strict=True)
        if method == "timeslice" and index is None:
            if initial_window is None:
                raise ValueError("Time slices need TrainControl('timeslice', initial_window=...).")
            initial_window = check_count("initial_window", initial_window)
        self.initial_window = initial_window
        self.horizon = check_count("horizon", horizon)
        self.fixed_window = fixed_window
        self.skip = check_count("skip", skip, 0)
        self.index = None if index is None else list(index)
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Draw the splits.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Only its length is used.
        y : array-like of shape (n_samples,), optional
            The outcome. Without it, the splits are not stratified.
        groups : array-like of shape (n_samples,), optional
            Rows of one group stay together. Time slices count groups, in order of appearance.

        Returns
        -------
        iterator of (train, test)
            Sorted row positions. A bootstrap repeats some in ``train``.
        """
        self._check_is_plain()
        return iter(self._draw(X, y, groups, self.random_state))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Return the number of splits.

        Parameters
        ----------
        X, y, groups : array-like, optional
            ``"LOOCV"`` and ``"timeslice"`` need ``X``, and ``groups`` if `split` gets them.

        Returns
        -------
        int
            The number of splits.
        """
        self._check_is_plain()
        if self.index is not None:
            return len(self.index)
        if self.method not in ("LOOCV", "timeslice"):
            return self.number * self.repeats
        if X is None:
            raise ValueError(f"The number of {self.method!r} splits depends on X. Pass it.")
        return len(self._in_order(X, groups))

    def _check_is_plain(self) -> None:
        if self.method in ENGINE_ONLY:
            raise ValueError(
                f"{self.method!r} is more than a list of splits, so it works only as the cv of "
                "train, TrainRegressor or TrainClassifier. Here, use 'boot' or 'cv'."
            )

    def _draw(
        self, X: Any, y: Any, groups: Any, random_state: Any, *, is_regression: bool = False
    ) -> Sequence[Split]:
        if self.index is not None:
            return check_pairs(self.index, count_rows(X), check_groups(groups, count_rows(X)))
        if self.method in ("LOOCV", "timeslice"):
            return self._in_order(X, groups)
        n_splits, fix = self.number * self.repeats, "Ask for fewer resamples."
        check_limit("The number of resamples", n_splits, MAX_REPEATS, fix)
        check_limit("Rows times resamples", count_rows(X) * n_splits, MAX_DRAWN_ROWS, fix)
        units = find_units(X, y, groups, N_BINS, MIN_BIN_SIZE, is_regression=is_regression)
        rng = np.random.default_rng(as_seed(random_state))
        if self.method == "LGOCV":
            return list(draw_shares(units, self.p, self.number, rng))
        if self.method in ("boot", "boot632"):
            return list(draw_bootstraps(units, self.number, rng))
        return [split for _ in range(self.repeats) for split in draw_folds(units, self.number, rng)]

    def _in_order(self, X: Any, groups: Any) -> LazySplits:
        units = find_units(X, None, groups, N_BINS, MIN_BIN_SIZE)
        place = units.to_rows(np.arange(len(units)))
        if self.method == "timeslice":
            return self._time_slices(units, place)
        if len(units) < 2:
            raise ValueError(f"Cannot leave one out of {units.describe()}.")
        return LazySplits(
            range(len(units)),
            lambda i: Split(np.flatnonzero(place != i), np.flatnonzero(place == i)),
        )

    def _time_slices(self, units: Units, time: np.ndarray) -> LazySplits:
        window = check_count("initial_window", self.initial_window)
        if window + self.horizon > len(units):
            raise ValueError(
                f"initial_window={window} and horizon={self.horizon} do not fit in "
                f"{units.describe()}."
            )

        def between(start: int, stop: int) -> np.ndarray:
            return np.flatnonzero((start <= time) & (time < stop))

        def slice_at(origin: int) -> Split:
            start = origin - window if self.fixed_window else 0
            return Split(between(start, origin), between(origin, origin + self.horizon))

        return LazySplits(range(window, len(units) - self.horizon + 1, self.skip + 1), slice_at)

    def __repr__(self) -> str:
        settings = {
            "repeatedcv": ["number", "repeats"],
            "LGOCV": ["number", "p"],
            "timeslice": ["initial_window", "horizon", "fixed_window", "skip"],
            **dict.fromkeys(["boot", "boot632", "cv"], ("number",)),
        }.get(self.method, ())
        shown = [f"{name}={getattr(self, name)!r}" for name in settings]
        if self.index is not None:
            shown = [f"index=<{len(self.index)} splits>"]
        if self.random_state is not None:
            shown.append(f"random_state={self.random_state!r}")
        return f"TrainControl({', '.join([repr(self.method), *shown])})"
