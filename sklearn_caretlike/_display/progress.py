"""A progress bar for long work."""

import sys
from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")

SECONDS_BEFORE_A_BAR = 2.0


def with_progress(items: Iterable[T], total: int, verbose: int | None) -> Iterable[T]:
    """Show a bar: never if ``verbose`` is 0, always if more, and by default if someone waits."""
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if verbose is None else verbose):
        return items
    from tqdm import tqdm

    delay = 0 if verbose else SECONDS_BEFORE_A_BAR
    return tqdm(items, "Resampling", total, leave=bool(verbose), delay=delay, unit="task")
