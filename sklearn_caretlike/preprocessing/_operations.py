"""The steps that ``PreProcess`` knows by name, in the order in which they run."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

from .._messages import check_choice, quoted
from .._seeds import as_seed
from . import _components as components
from . import _imputation as imputation
from . import _power as power
from . import _scaling as scaling


class Settings(NamedTuple):
    """What a step may need besides the values."""

    labels: list[Hashable]
    thresh: float
    n_components: int | None
    k: int
    random_state: Any


class Operation(NamedTuple):
    """A step on a float matrix. ``learn`` returns plain state, and ``apply`` may work in place."""

    label: str
    learn: Callable[[Any, Settings], Any]
    apply: Callable[[Any, Any], Any]


def _learn_pca(values: Any, given: Settings) -> dict[str, Any]:
    return components.learn_pca(values, given.labels, given.thresh, given.n_components)


def _learn_ica(values: Any, given: Settings) -> dict[str, Any]:
    return components.learn_ica(values, _learn_pca(values, given), as_seed(given.random_state))


FILTERS = ("zv", "nzv", "corr")
OPERATIONS = {
    "BoxCox": Operation(
        "Box-Cox transformation",
        lambda values, given: power.learn_box_cox(values, given.labels),
        power.apply_box_cox,
    ),
    "YeoJohnson": Operation(
        "Yeo-Johnson transformation",
        lambda values, _: power.learn_yeo_johnson(values),
        power.apply_yeo_johnson,
    ),
    "center": Operation("centered", lambda values, _: scaling.means(values), scaling.subtract),
    "scale": Operation("scaled", lambda values, _: scaling.deviations(values), scaling.divide),
    "range": Operation(
        "re-scaling to [0, 1]", lambda values, _: scaling.learn_range(values), scaling.apply_range
    ),
    "medianImpute": Operation(
        "median imputation", lambda values, _: imputation.medians(values), imputation.fill
    ),
    "knnImpute": Operation(
        "nearest neighbor imputation",
        lambda values, given: imputation.learn_neighbours(values, given.k),
        imputation.fill_by_model,
    ),
    "bagImpute": Operation(
        "bagged tree imputation",
        lambda values, given: imputation.learn_trees(values, as_seed(given.random_state)),
        imputation.fill_by_model,
    ),
    "pca": Operation("principal component signal extraction", _learn_pca, components.project),
    "ica": Operation("independent component signal extraction", _learn_ica, components.project),
    "spatialSign": Operation(
        "spatial sign transformation",
        lambda values, _: None,
        lambda values, _: scaling.spatial_sign(values),
    ),
}
NAMES = (*FILTERS, *OPERATIONS)
POWERS = ("BoxCox", "YeoJohnson")
IMPUTERS = ("medianImpute", "knnImpute", "bagImpute")
COMPONENT_PREFIXES = {"pca": "PC", "ica": "ICA"}
CHANGE_UNITS_ONLY = frozenset({"center", "scale", "range"})
KEEP_SPARSE = (*FILTERS, "scale", "medianImpute")


def resolve_names(method: Any, parameter: str = "method") -> list[str]:
    """Check one name or several, add those that they imply, and put them in running order."""
    several = isinstance(method, Iterable) and not isinstance(method, str)
    names = {check_choice(parameter, name, NAMES) for name in (method if several else [method])}
    if len(imputers := [name for name in IMPUTERS if name in names]) > 1:
        raise ValueError(f"{parameter} names several ways to impute: {quoted(imputers)}. Pick one.")
    if "range" in names and names & {"center", "scale"}:
        raise ValueError(
            f"{parameter} names 'range', which would undo 'center' and 'scale'. Pick one or the "
            "other."
        )
    if "range" not in names and names & {"pca", "ica", "spatialSign"}:
        names |= {"center", "scale"}
    if "ica" in names:  # it starts from the same principal components
        names.discard("pca")
    return [name for name in NAMES if name in names]
