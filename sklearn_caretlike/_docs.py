"""Write once the parts of a docstring that a regressor and its classifier share."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def with_shared_docs(**parts: str) -> Callable[[T], T]:
    """Replace each ``{name}`` in a class's docstring. The parts are indented as in a class body."""

    def fill(cls: T) -> T:
        doc = cls.__doc__ or ""
        indent = "\n    " if "\n    Parameters" in doc else "\n"  # Python 3.13 dedents docstrings
        for name, text in parts.items():
            doc = doc.replace(f"{{{name}}}", text.replace("\n    ", indent))
        cls.__doc__ = doc
        return cls

    return fill
