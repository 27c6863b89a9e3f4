"""Rules that pick a winner from resampled scores."""

from collections.abc import Sequence

import numpy as np

RULES = ("best", "oneSE", "tolerance")
TOLERANCE = 0.015
ROUNDING_ERROR = 1e-12


def select(
    rule: str,
    scores: np.ndarray,
    standard_errors: np.ndarray,
    greater_is_better: bool,
    order: Sequence[int],
) -> int:
    """Return the simplest candidate that the rule counts as good as the best.

    ``order`` lists the candidates simplest first. A NaN score never wins.
    """
    simplest_first = np.asarray(order)
    gains = np.asarray(scores, dtype=np.float64)[simplest_first] * (1 if greater_is_better else -1)
    best = np.nanargmax(gains)
    allowance = {
        "best": 0,
        "oneSE": np.asarray(standard_errors)[simplest_first[best]],
        "tolerance": TOLERANCE * abs(gains[best]),
    }[rule]
    if np.isnan(allowance) and len(gains) > 1:
        raise ValueError(
            "selection='oneSE' needs the spread of the score over two or more resamples, which "
            "this resampling does not give. Use selection='tolerance', or cv='cv'."
        )
    good_enough = gains >= gains[best] - allowance - ROUNDING_ERROR * abs(gains[best])
    return int(simplest_first[np.argmax(good_enough) if good_enough.any() else best])
