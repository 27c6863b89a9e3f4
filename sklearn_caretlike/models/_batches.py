"""Work through a tall matrix a few rows at a time."""

CELLS_PER_BATCH = 2**16
"""A copy of this size stays in the processor's cache, and needs no new pages of memory."""


def row_batches(shape: tuple[int, ...]) -> list[slice]:
    """Cover the rows. A batch is never smaller than its Gram matrix, which would cost more."""
    step = max(CELLS_PER_BATCH // max(shape[1], 1), shape[1])
    return [slice(first, first + step) for first in range(0, shape[0], step)]
