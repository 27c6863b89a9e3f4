"""One way to turn ``random_state`` into a seed."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

SEED_LIMIT = 2**31 - 1


def as_seed(random_state: Any) -> int:
    """Return an int as it is, and draw one from a generator or, for None, from NumPy's own."""
    if isinstance(random_state, Integral) and int(random_state) >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(SEED_LIMIT))
    return int(check_random_state(random_state).randint(SEED_LIMIT))
