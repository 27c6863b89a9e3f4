"""Turn ``random_state`` into a seed, and hand it to whatever has none."""

from copy import copy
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


def seeded_splitter(splitter: Any, seed: int) -> Any:
    """Return a splitter as it is or, if it has no seed, a seeded copy."""
    if getattr(splitter, "random_state", seed) is None:
        splitter = copy(splitter)
        splitter.random_state = seed
    return splitter


def seeded(estimator: Any, seed: int) -> Any:
    """Seed, in place, every part and splitter of an estimator that has no seed."""
    seeds: dict[str, Any] = {}
    for name, value in estimator.get_params().items():
        own_name = name.split("__")[-1]
        if own_name == "random_state" and value is None:
            seeds[name] = seed
        elif own_name == "cv":
            seeds[name] = seeded_splitter(value, seed)
    return estimator.set_params(**seeds) if seeds else estimator
