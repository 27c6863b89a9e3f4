"""Compile kernels with numba. Only modules of kernels import this, and only when first used."""

from collections.abc import Callable
from typing import Any

from numba import njit, types
from numba.extending import intrinsic


def kernel(function: Callable | None = None, **options: Any) -> Any:
    """Compile a function on its first call, and cache it if anywhere is writable.

    A kernel runs without the GIL. It allocates nothing, since its caller passes every array, and
    so it does without numba's reference counts, which would cost more than a small node's work.
    """

    def compile_lazily(function: Callable) -> Any:
        settings = {
            "nogil": True,
            "error_model": "numpy",
            "_nrt": False,
            "forceinline": True,
            **options,
        }
        try:
            return njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the install nor the home folder can be written to
            return njit(**settings)(function)

    return compile_lazily if function is None else compile_lazily(function)


@intrinsic
def count_ones(context: Any, word: Any) -> Any:
    """Count the bits that are set in a word, in one instruction."""
    return word(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_one(context: Any, word: Any) -> Any:
    """Return the position of the lowest bit that is set in a word, in one instruction."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, False))

    return word(word), emit
