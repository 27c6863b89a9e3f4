"""Fixtures that the doctests need as well as the tests."""

import numpy as np
import pytest


@pytest.fixture(autouse=True)
def _forget_registered_methods(monkeypatch):
    # Imported late, because tests/conftest.py must set SciPy's environment first.
    from sklearn_caretlike.methods import _catalogue

    monkeypatch.setattr(_catalogue, "_CATALOGUE", dict(_catalogue._CATALOGUE))


@pytest.fixture(autouse=True)
def _seed_numpy():
    # An estimator with no random_state draws its seed from here, as in scikit-learn's own checks.
    np.random.seed(0)  # noqa: NPY002
