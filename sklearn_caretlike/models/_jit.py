"""Compile kernels with numba. Only modules of kernels import this, and only when first used."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 32
u64 = np.uint64


@cache
def _checksum(folder: Path) -> str:
    """Sum up all the source that the kernels in a folder can call."""
    files = [Path(__file__), *sorted(folder.glob("*.py"))]
    return f"_{crc32(b''.join(file.read_bytes() for file in files)):08x}"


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
        # numba's cache watches a kernel's own file alone, so an upgrade could leave it stale.
        function.__qualname__ += _checksum(Path(function.__code__.co_filename).parent)
        try:
            return njit(cache=True, **settings)(function)
        except RuntimeError:  # neither the install nor the home folder can be written to
            return njit(**settings)(function)

    return compile_lazily if function is None else compile_lazily(function)


@kernel
def uniform(state: np.ndarray) -> float:
    """Draw from [0, 1) by SplitMix64. The caller owns the state, so threads do not matter."""
    state[0] += u64(0x9E3779B97F4A7C15)
    z = state[0]
    z = (z ^ (z >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> u64(27))) * u64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> u64(31))) >> u64(11))) / 2.0**53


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


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Any) -> Any:
    """Return the address of a cell of an array, as that of a vector that starts there."""
    start = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [index]), vector.as_pointer())


@intrinsic
def add_pair(context: Any, sums: Any, to: Any, terms: Any, at: Any) -> Any:
    """Do ``sums[to] += terms[at]`` on complex arrays in one vector addition, not numba's two."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        pair = ir.VectorType(ir.DoubleType(), 2)
        target = _vector_at(context, builder, sums, args[0], args[1], pair)
        term = builder.load(_vector_at(context, builder, terms, args[2], args[3], pair), align=8)
        builder.store(builder.fadd(builder.load(target, align=8), term), target, align=8)

    return types.void(sums, types.intp, terms, types.intp), emit


@intrinsic
def count_smaller(context: Any, keys: Any, m: Any, counts: Any) -> Any:
    """For each of the first ``m`` 32-bit keys, count the smaller ones among them.

    All are compared at once, so ``m`` is at most `LANES`, and both arrays are at least that long.
    """

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        lanes, zero = ir.VectorType(ir.IntType(32), LANES), args[1].type(0)
        first = _vector_at(context, builder, keys, args[0], zero, lanes)
        every, each = (
            builder.load(first, align=4),
            builder.bitcast(first, lanes.element.as_pointer()),
        )
        total = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range(builder, args[1]) as loop:
            key = builder.load(builder.gep(each, [loop.index]))
            alone = builder.insert_element(lanes(None), key, lanes.element(0))
            spread = builder.shuffle_vector(alone, alone, lanes(None))
            is_larger = builder.zext(builder.icmp_signed(">", every, spread), lanes)
            builder.store(builder.add(builder.load(total), is_larger), total)
        target = _vector_at(context, builder, counts, args[2], zero, lanes)
        builder.store(builder.load(total), target, align=4)

    return types.void(keys, types.intp, counts), emit
