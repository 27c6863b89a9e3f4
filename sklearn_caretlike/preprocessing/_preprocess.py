"""caret's ``preProcess``: named steps in a fixed order."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._data.dummies import distinct_names, trained_numbers
from .._data.tables import (
    Table,
    check_finite,
    column_at,
    float_matrix,
    known_numbers,
    numeric_mask,
    take_columns,
)
from .._data.transformer import TableTransformer
from .._display.numbers import format_number
from .._display.report import Block, PrintableEstimator
from .._messages import check_count, check_number, counted, quoted
from .._public import public
from ._correlation import CorrelationFilter
from ._near_zero_var import NearZeroVarDropper
from ._operations import (
    COMPONENT_PREFIXES,
    FILTERS,
    IMPUTERS,
    KEEP_SPARSE,
    OPERATIONS,
    POWERS,
    Settings,
    resolve_names,
)
from ._scaling import flatten_rounding

LAMBDAS_SHOWN = 10


@public()
class PreProcess(TableTransformer, PrintableEstimator):
    """Filter, transform, scale, impute and compress a table, as caret's ``preProcess`` does.

    The steps run in the order of the list below, however they are given. Text, category and date
    columns pass through, unless ``"zv"`` or ``"nzv"`` drops them. A missing value stays missing
    unless a step imputes it. Columns keep their names and places; components come last.

    Parameters
    ----------
    method : str or list of str, default=("center", "scale")
        The steps:

        - ``"zv"``, ``"nzv"``, ``"corr"``: drop constant, nearly constant or correlated columns.
        - ``"BoxCox"`` (for positive columns), ``"YeoJohnson"``: make columns more symmetric.
        - ``"center"``, ``"scale"``: subtract the mean; divide by the SD, with n - 1.
        - ``"range"``, in place of those two: map the training range to [0, 1].
        - One of ``"medianImpute"``, ``"knnImpute"`` and ``"bagImpute"``: fill in missing numbers.
        - ``"pca"``, ``"ica"``: replace the numeric columns by ``PC1, ...`` or ``ICA1, ...``.
        - ``"spatialSign"``: give each row the length 1.

        The last three imply ``"center"`` and ``"scale"``, unless ``"range"`` is given. Sparse
        input stays sparse, and takes the filters, ``"scale"`` and ``"medianImpute"``.
    thresh : float, default=0.95
        The share of the variance that the components must capture. At least two are kept.
    n_components : int, optional
        The number of components, in place of ``thresh``. No more are kept than the data have.
    k : int, default=5
        The number of neighbours for ``"knnImpute"``.
    cutoff : float, default=0.9
        The largest absolute correlation that ``"corr"`` leaves.
    rule : {"minimal", "caret"}, default="minimal"
        How ``"corr"`` chooses what to drop; see `CorrelationFilter`.
    freq_cut : float, default=19
        For ``"nzv"``; see `NearZeroVarDropper`.
    unique_cut : float, default=10
        For ``"nzv"``; see `NearZeroVarDropper`.
    random_state : int or random generator, optional
        The seed for ``"bagImpute"`` and ``"ica"``.

    Attributes
    ----------
    columns_ : dict
        For each step, implied ones too and in running order, the columns that it changes or drops.
    dropped_ : list
        The columns that the filters dropped.
    ignored_ : list
        The columns that pass through because they hold no numbers.
    n_components_ : int
        The number of components; 0 without ``"pca"`` and ``"ica"``.
    sources_ : ndarray of shape (n_features_out,)
        For each output column, the position of its input column; -1 for a component.
    n_features_in_ : int
        The number of columns seen in `fit`.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn_caretlike import PreProcess
    >>> table = pd.DataFrame({"age": [20, 30, 40, None], "sex": ["f", "m", "m", "f"]})
    >>> steps = PreProcess(["center", "scale", "medianImpute"])
    >>> steps.fit_transform(table)
       age sex
    0 -1.0   f
    1  0.0   m
    2  1.0   m
    3  0.0   f
    >>> steps.statistics_
         mean    sd  median
    age  30.0  10.0     0.0
    """

    _accepts_sparse = True

    def __init__(
        self,
        method: str | Sequence[str] = ("center", "scale"),
        *,
        thresh: float = 0.95,
        n_components: int | None = None,
        k: int = 5,
        cutoff: float = 0.9,
        rule: str = "minimal",
        freq_cut: float = 19,
        unique_cut: float = 10,
        random_state: Any = None,
    ) -> None:
        self.method = method
        self.thresh = thresh
        self.n_components = n_components
        self.k = k
        self.cutoff = cutoff
        self.rule = rule
        self.freq_cut = freq_cut
        self.unique_cut = unique_cut
        self.random_state = random_state

    def _check(self, X: Any, *, reset: bool) -> Table:
        changes_all = not reset and self.__sklearn_is_fitted__() and self._changed.all()
        values = known_numbers(self, X) if changes_all else None
        return super()._check(X, reset=reset) if values is None else values

    def _fit(self, table: Table, y: Any) -> None:
        self.__dict__.pop("sources_", None)  # a failed fit must not leave a mixed state
        names = resolve_names(self.method)
        _check_sparse(table, names)
        self._n_rows = table.shape[0]
        self.columns_: dict[str, list[Hashable]] = {}
        kept = self._filter(table, [name for name in names if name in FILTERS])
        numeric = numeric_mask(table)
        operations = [name for name in names if name in OPERATIONS]
        self.dropped_, self.ignored_ = self._labels(~kept), self._labels(kept & ~numeric)
        self._changed = kept & numeric & bool(operations)
        self._learn_operations(table, operations)
        sources = np.flatnonzero(kept & ~self._changed if self.n_components_ else kept)
        self.sources_ = np.append(sources, np.full(self.n_components_, -1))

    def _labels(self, mask: np.ndarray) -> list[Hashable]:
        return [self._labels_in[position] for position in np.flatnonzero(mask).tolist()]

    def _filter(self, table: Table, names: list[str]) -> np.ndarray:
        """Run the filters in turn, and mark the columns that are left."""
        kept = np.ones(table.shape[1], dtype=bool)
        for name in names:
            selector = {
                "zv": NearZeroVarDropper(unique_cut=0),  # only the zero-variance rule is left
                "nzv": NearZeroVarDropper(freq_cut=self.freq_cut, unique_cut=self.unique_cut),
                "corr": CorrelationFilter(cutoff=self.cutoff, rule=self.rule),
            }[name]
            before = kept.copy()
            try:
                kept[before] = selector.fit(take_columns(table, np.flatnonzero(before))).support_
            except ValueError as error:
                raise ValueError(f"In the preprocessing step {name!r}: {error}") from error
            self.columns_[name] = self._labels(before & ~kept)
        return kept

    def _learn_operations(self, table: Table, names: list[str]) -> None:
        """Fit each step to the output of the one before."""
        labels = self._labels(self._changed)
        settings = Settings(
            labels,
            check_number("thresh", self.thresh, 0, 1),
            None if self.n_components is None else check_count("n_components", self.n_components),
            check_count("k", self.k),
            self.random_state,
        )
        self._states: dict[str, Any] = {}
        self._component_names: list[Any] = []
        self.columns_ |= {name: [] for name in names}
        values = flatten_rounding(self._numbers(table)) if labels else None
        for name in names if labels else []:
            state = self._states[name] = OPERATIONS[name].learn(values, settings)
            self.columns_[name] = self._component_names or labels
            if name in POWERS:
                self.columns_[name] = [
                    labels[i] for i in np.flatnonzero(~np.isnan(state["powers"]))
                ]
            if prefix := COMPONENT_PREFIXES.get(name):
                self._component_names = [f"{prefix}{i + 1}" for i in range(len(state["sds"]))]
            if name != names[-1]:
                values = OPERATIONS[name].apply(values, state)
        self.n_components_ = len(self._component_names)

    def _numbers(self, table: Table) -> Any:
        """Return the columns that the steps change, as a float matrix of our own."""
        for position in np.flatnonzero(self._changed & ~numeric_mask(table)).tolist():
            trained_numbers(column_at(table, position))
        values = float_matrix(table, self._changed)
        check_finite(values, table, allow_nan=True, columns=self._changed)
        if not sparse.issparse(values):
            return values.copy("F")
        values = values.copy()
        values.sum_duplicates()
        return values

    def _transform(self, table: Table) -> Table:
        _check_sparse(table, list(self._states))
        if not self._states:
            return take_columns(table, self.sources_)
        values = self._numbers(table)
        for name, state in self._states.items():
            values = OPERATIONS[name].apply(values, state)
        passed = self._passed()
        if not passed.any():
            return values
        others = pd.DataFrame(take_columns(table, self.sources_[passed])).reset_index(drop=True)
        both = pd.concat([others, pd.DataFrame(values, copy=False)], axis=1)
        places = np.append(np.flatnonzero(passed), np.flatnonzero(~passed))
        return take_columns(both, np.argsort(places))

    def _passed(self) -> np.ndarray:
        """Mark the output columns that are inputs as they came."""
        return (self.sources_ >= 0) & ~self._changed[self.sources_]

    def _untouched(self) -> dict[int, Hashable]:
        return {i: self._labels_out[i] for i in np.flatnonzero(self._passed()).tolist()}

    def _names_out(self, names_in: list[Any]) -> list[Any]:
        own = [names_in[source] for source in self.sources_.tolist() if source >= 0]
        return distinct_names(own + self._component_names, (self.sources_ >= 0).tolist())

    @property
    def statistics_(self) -> pd.DataFrame:
        """What each numeric column's steps learned, each from the output of the step before.

        The columns are those that apply of ``BoxCox`` and ``YeoJohnson`` (the lambdas; NaN for a
        column that is left as it is), ``mean``, ``sd``, ``low``, ``width`` and ``median``.
        """
        check_is_fitted(self)
        learned = {}
        for name, state in self._states.items():
            if name in POWERS:
                learned[name] = state["powers"]
            elif name == "range":
                learned |= state
            elif heading := {"center": "mean", "scale": "sd", "medianImpute": "median"}.get(name):
                learned[heading] = state
        return pd.DataFrame(learned, index=self._labels(self._changed))

    @property
    def loadings_(self) -> pd.DataFrame:
        """The weight of each scaled column (in rows) in each component (in columns)."""
        check_is_fitted(self)
        found = [self._states[name] for name in COMPONENT_PREFIXES if name in self._states]
        return pd.DataFrame(
            found[0]["rotation"] if found else None,
            index=self._labels(self._changed),
            columns=self._labels_out[len(self.sources_) - self.n_components_ :],
            copy=True,
        )

    def _actions(self) -> list[str]:
        """Say what is done to how many columns: ``centered (8)``."""
        counts = {"removed": self.dropped_} if self.columns_.keys() & FILTERS else {}
        counts |= {OPERATIONS[n].label: c for n, c in self.columns_.items() if n in OPERATIONS}
        if self.ignored_:
            counts["ignored"] = self.ignored_
        return [f"{action} ({len(columns)})" for action, columns in counts.items()]

    def _report(self) -> list[Block]:
        size = f"{counted(self._n_rows, 'sample')} and {counted(self.n_features_in_, 'variable')}"
        actions = "".join(f"\n  - {action}" for action in self._actions())
        notes = (self._note(name) for name, columns in self.columns_.items() if columns)
        return [
            f"Created from {size}",
            f"Pre-processing:{actions}" if actions else "No pre-processing",
            *filter(None, notes),
        ]

    def _note(self, name: str) -> str:
        if name in FILTERS:
            return f"Removed by {name}: {quoted(self.columns_[name])}"
        if name in POWERS:
            lambdas = self.statistics_[name].dropna()
            shown = [f"{label} {format_number(value, 2)}" for label, value in lambdas.items()]
            if (rest := len(shown) - LAMBDAS_SHOWN) > 0:
                shown[LAMBDAS_SHOWN:] = [f"and {rest} more in statistics_"]
            return f"Lambda estimates for {OPERATIONS[name].label}:\n{', '.join(shown)}"
        if name in COMPONENT_PREFIXES:
            percent = format_number(100 * self._states[name]["share"], 3)
            kept = counted(self.n_components_, "component")
            return f"{name.upper()} kept {kept}, with {percent} percent of the variance"
        return ""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "sources_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        with suppress(ValueError):  # fit reports a bad name
            names = set(resolve_names(self.method))
            tags.input_tags.sparse = names.issubset(KEEP_SPARSE)
            tags.input_tags.allow_nan = names.isdisjoint(
                COMPONENT_PREFIXES
            ) or not names.isdisjoint(IMPUTERS)
        return tags


def _check_sparse(table: Table, names: list[str]) -> None:
    if sparse.issparse(table) and (refused := [name for name in names if name not in KEEP_SPARSE]):
        raise ValueError(
            f"Sparse input cannot go through {quoted(refused)}. Pass X.toarray(), or keep to the "
            f"steps that leave it sparse: {quoted(KEEP_SPARSE)}."
        )
