"""Settings and fixtures for the tests and the doctests."""

import os

# SciPy and matplotlib read these when they are first imported. scikit-learn skips its array API
# check without the first one.
os.environ["SCIPY_ARRAY_API"] = "1"
os.environ["MPLBACKEND"] = "Agg"

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from sklearn_caretlike.datasets import load_credit, load_penguins, load_sacramento
from sklearn_caretlike.methods import _catalogue

# What Sphinx generates includes copies of the examples.
collect_ignore = ["docs/_build", "docs/gallery", "docs/generated"]

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _forget_registered_methods(monkeypatch):
    monkeypatch.setattr(_catalogue, "_CATALOGUE", dict(_catalogue._CATALOGUE))


@pytest.fixture(autouse=True)
def _seed_numpy():
    # An estimator with no random_state draws its seed from here, as in scikit-learn's own checks.
    np.random.seed(0)  # noqa: NPY002


@pytest.fixture
def penguins():
    """The 333 complete rows."""
    return load_penguins(dropna=True)


@pytest.fixture
def sacramento():
    """All 932 rows, which are complete."""
    return load_sacramento()


@pytest.fixture
def credit():
    """The 4,039 complete rows."""
    return load_credit(dropna=True)
