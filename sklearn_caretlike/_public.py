"""Stable import paths for pickles."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def public(subpackage: str | None = None) -> Callable[[T], T]:
    """Name a class or function after its public import path.

    A pickle stores that path, so private modules can move while saved models still load.
    """

    def rename(definition: T) -> T:
        definition.__module__ = ".".join(filter(None, ["sklearn_caretlike", subpackage]))
        return definition

    return rename
