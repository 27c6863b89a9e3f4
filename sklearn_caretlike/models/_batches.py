"""Work through a tall matrix a few rows at a time."""

import numpy as np

CELLS_PER_BATCH = 2**16
"""A copy of this size stays in the processor's cache, and needs no new pages of memory."""


def row_batches(X: np.ndarray) -> list[slice]:
    """Cover the rows. A batch is never smaller than its Gram matrix, which would cost more."""
    step = max(CELLS_PER_BATCH // max(X.shape[1], 1), X.shape[1])
    return [slice(first, first + step) for first in range(0, X.shape[0], step)]
