"""Case weights as numbers of rows, for models that set them against a size or a penalty."""

import numpy as np

from .._data.sample import Sample


def size_weights(weights: np.ndarray | None, train: np.ndarray, n_rows: int) -> np.ndarray:
    """Return case weights on the scale of rows, as judged from the rows in ``train``.

    Whole numbers from 1 up are counts of rows already. Any others are scaled to a mean of 1.
    """
    if weights is None:
        return np.ones(n_rows)
    used = weights[train][weights[train] > 0]
    if not len(used):
        raise ValueError("sample_weight is zero in every training row.")
    are_counts = used.min() == 1 and (used == np.floor(used)).all()
    return weights / (1 if are_counts else used.mean())


def row_sizes(sample: Sample) -> np.ndarray:
    """Return the number of rows that each row of a training sample stands for."""
    return size_weights(sample.weights, np.arange(len(sample)), len(sample))


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows in a fixed order, and the position of every row among them."""
    table = np.ascontiguousarray(table + 0.0)  # -0.0 becomes 0.0
    as_bytes = table.view(f"V{table[0].nbytes}").ravel()
    _, first, copy_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return table[first], copy_of


def merge_copies(table: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows in a fixed order, and the total weight of each."""
    distinct, copy_of = distinct_rows(table)
    return distinct, np.bincount(copy_of, weights)
