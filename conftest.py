"""Fixtures that the doctests need as well as the tests."""

import pytest


@pytest.fixture(autouse=True)
def _forget_registered_methods(monkeypatch):
    # Imported late, because tests/conftest.py must set SciPy's environment first.
    from sklearn_caretlike.methods import _catalogue

    monkeypatch.setattr(_catalogue, "_CATALOGUE", dict(_catalogue._CATALOGUE))
