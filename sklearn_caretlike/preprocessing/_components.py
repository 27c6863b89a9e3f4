"""Replace the columns of a float matrix by principal or independent components."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from sklearn.decomposition import PCA, FastICA
from sklearn.exceptions import ConvergenceWarning

from .._data.tables import columns_where
from .._messages import quoted, warn
from ._scaling import extremes, subtract

MAX_ITERATIONS = 1000
NEGLIGIBLE_SHARE = 1e-12
"""A component with less of the variance than this is rounding error."""


def learn_pca(
    values: np.ndarray, labels: Sequence[Hashable], thresh: float, n_components: int | None
) -> dict[str, Any]:
    """Keep ``n_components``, or else enough to pass ``thresh`` and, as in caret, at least two."""
    _check_complete(values, labels)
    if not extremes(values)[2].any():
        raise ValueError(
            f"'pca' and 'ica' need a column that varies, but {quoted(labels)} never do in these "
            f"{len(values)} sample(s). Leave that step out."
        )
    pca = PCA().fit(values)
    shares = pca.explained_variance_ratio_
    wanted = n_components or max(int((shares.cumsum() <= thresh).sum()) + 1, 2)
    kept = min(wanted, int((shares > NEGLIGIBLE_SHARE).sum()))
    return {
        "labels": labels,
        "means": pca.mean_,
        "rotation": pca.components_[:kept].T.copy(),
        "sds": np.sqrt(pca.explained_variance_[:kept]),
        "share": float(shares[:kept].sum()),
    }


def learn_ica(values: np.ndarray, principal: dict[str, Any], seed: int) -> dict[str, Any]:
    """Whiten the principal components, and turn them until they are most independent."""
    whitened = principal | {"rotation": principal["rotation"] / principal["sds"]}
    # One at a time: found in parallel, the components of dummy columns can swing for ever.
    ica = FastICA(algorithm="deflation", whiten=False, max_iter=MAX_ITERATIONS, random_state=seed)
    if ica.fit(project(values, whitened)).n_iter_ >= MAX_ITERATIONS:
        warn(
            "'ica' did not converge, so its components are uncorrelated but may not be "
            "independent. Try fewer components, or 'pca'.",
            ConvergenceWarning,
        )
    return whitened | {"rotation": whitened["rotation"] @ ica.components_.T}


def project(values: np.ndarray, state: dict[str, Any]) -> np.ndarray:
    """Return the rows' scores on the components."""
    _check_complete(values, state["labels"])
    scores = values @ state["rotation"]  # earlier steps have left the means small
    return subtract(scores, state["means"] @ state["rotation"])


def _check_complete(values: np.ndarray, labels: Sequence[Hashable]) -> None:
    if len(incomplete := columns_where(np.isnan, values)):
        raise ValueError(
            f"Found missing values (NaN) in {quoted(labels[i] for i in incomplete)}, which 'pca' "
            "and 'ica' cannot use. Add 'medianImpute', 'knnImpute' or 'bagImpute' to the steps."
        )
