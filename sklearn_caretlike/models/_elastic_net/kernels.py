"""Compiled minimisation of a quadratic plus the elastic net's penalty.

Coordinate descent finds which coefficients are not zero. Where correlated columns slow it down,
conjugate gradients finish the job on those. Both work through two operations on a ``state``, which
holds the change since the start: in the negative gradient itself if there is a Hessian matrix, and
else in the weighted residuals. Several classes are tied through one more value for each row, which
ends the state, so that a step costs the same however many they are.
"""

import numpy as np

from .._jit import kernel
from .layout import Curvature, Penalty, Scratch

Array = np.ndarray
u64 = np.uint64

MAX_SWEEPS = 1000
MAX_CONJUGATE_STEPS = 200
SLOW_PROGRESS = 0.4
"""A sweep that leaves more than this share of the last one's change calls for help."""
REORDER_SUMS = {"reassoc", "contract", "nsz"}


@kernel
def _locate(curvature: Curvature, at: int) -> tuple[int, Array, Array]:
    """Return a coefficient's equation, its column's entries and, if it is sparse, their rows."""
    values, rows, starts = curvature.columns
    equation, column = divmod(u64(at), u64(len(starts) - 1))
    first, last = starts[column], starts[column + u64(1)]
    return np.int64(equation), values[first:last], rows[first:last]


@kernel(fastmath=REORDER_SUMS)
def _add(target: Array, step: float, factors: Array, entries: Array, rows: Array) -> None:
    """Add a multiple of a column, with a factor for each row."""
    if len(rows):
        for i in range(len(rows)):
            target[rows[i]] += step * factors[rows[i]] * entries[i]
    else:
        for i in range(len(entries)):
            target[i] += step * factors[i] * entries[i]


@kernel(fastmath=REORDER_SUMS)
def _slope(curvature: Curvature, state: Array, at: int) -> float:
    """Return the change in the quadratic's negative gradient in one coefficient."""
    if len(curvature.hessian):
        return state[at]
    if len(curvature.root):
        single = np.float32(0)
        for i in range(len(state)):
            single += curvature.root[at, i] * state[i]
        return float(single)
    (equation, entries, rows), (n_layers, _, n) = _locate(curvature, at), curvature.by_row.shape
    own, shared, total = state[equation * n :], state[len(state) - n :], 0.0
    factors, is_tied = curvature.by_row[n_layers - 1, equation], n_layers > 1
    if len(rows):
        for i in range(len(rows)):
            row = rows[i]
            total += entries[i] * (own[row] + (factors[row] * shared[row] if is_tied else 0.0))
    else:
        for i in range(len(entries)):
            total += entries[i] * (own[i] + (factors[i] * shared[i] if is_tied else 0.0))
    return total


@kernel(fastmath=REORDER_SUMS)
def _move(curvature: Curvature, state: Array, at: int, step: float) -> None:
    """Update the state for a step in one coefficient."""
    if len(curvature.hessian):
        row = curvature.hessian[at]
        for i in range(len(row)):
            state[i] -= step * row[i]
        return
    if len(curvature.root):
        for i in range(len(state)):
            state[i] -= np.float32(step) * curvature.root[at, i]
        return
    (equation, entries, rows), (n_layers, _, n) = _locate(curvature, at), curvature.by_row.shape
    _add(state[equation * n :], -step, curvature.by_row[n_layers - 1, equation], entries, rows)
    if n_layers > 1:
        _add(state[len(state) - n :], step, curvature.by_row[1, equation], entries, rows)


@kernel(fastmath=REORDER_SUMS)
def _bend(curvature: Curvature, at: int) -> float:
    """Return one element of the Hessian's diagonal."""
    if len(curvature.hessian):
        return curvature.hessian[at, at]
    if len(curvature.root):
        return _slope(curvature, curvature.root[at], at)
    equation, entries, rows = _locate(curvature, at)
    bend, total = curvature.by_row[0, equation], 0.0
    if len(rows):
        for i in range(len(rows)):
            total += bend[rows[i]] * entries[i] * entries[i]
    else:
        for i in range(len(entries)):
            total += bend[i] * entries[i] * entries[i]
    return total


@kernel
def _sweep(
    curvature: Curvature,
    state: Array,
    gradient: Array,
    beta: Array,
    penalty: Penalty,
    work: Scratch,
    size: int,
) -> float:
    """Minimise in each working coefficient in turn. Return the largest change, in slacks."""
    largest = 0.0
    for at in work.working[:size]:
        stiffness = work.diagonal[at] + penalty.l2[at]
        pull = gradient[at] + _slope(curvature, state, at) + work.diagonal[at] * beta[at]
        new = np.copysign(max(abs(pull) - penalty.l1[at], 0.0), pull) / stiffness
        if new != beta[at]:
            _move(curvature, state, at, new - beta[at])
            largest = max(largest, abs(new - beta[at]) * stiffness / penalty.slack[at])
            beta[at] = new
    return largest


@kernel
def _conjugate_gradients(
    curvature: Curvature,
    state: Array,
    gradient: Array,
    beta: Array,
    penalty: Penalty,
    work: Scratch,
    size: int,
    enough: float,
) -> None:
    """Minimise over the coefficients that are not zero, until one of them would change sign."""
    l1, l2, residual, direction, image = (
        penalty.l1,
        penalty.l2,
        work.residual,
        work.direction,
        work.image,
    )
    n_support = 0
    for at in work.working[:size]:
        if beta[at] != 0 or l1[at] == 0:
            work.support[n_support], n_support, direction[at] = at, n_support + 1, 0
            pull = gradient[at] + _slope(curvature, state, at)
            residual[at] = pull - l2[at] * beta[at] - np.copysign(l1[at], beta[at])
    support, previous = work.support[:n_support], np.inf
    for _ in range(MAX_CONJUGATE_STEPS):
        length = worst = along = 0.0
        for at in support:
            length += residual[at] ** 2 / (work.diagonal[at] + l2[at])
            worst = max(worst, abs(residual[at]) / penalty.slack[at])
        if worst < enough / 2:
            return
        for i in range(len(state)):
            image[i] = 0
        for at in support:
            direction[at] = (
                residual[at] / (work.diagonal[at] + l2[at]) + length / previous * direction[at]
            )
            _move(curvature, image, at, -direction[at])
        room = np.inf
        for at in support:
            work.product[at] = _slope(curvature, image, at) + l2[at] * direction[at]
            along += work.product[at] * direction[at]
            if l1[at] > 0 and beta[at] * direction[at] < 0:
                room = min(room, -beta[at] / direction[at])
        step, previous = min(length / along if along > 0 else np.inf, room), length
        if step == np.inf:
            return
        for i in range(len(state)):
            state[i] -= step * image[i]
        for at in support:
            beta[at] += step * direction[at]
            residual[at] -= step * work.product[at]
        if step == room:
            return


@kernel
def choose_working(gradient: Array, beta: Array, penalty: Penalty, working: Array) -> int:
    """List the coefficients that are in the model or close to entering it. Return how many."""
    size = 0
    for at in range(len(beta)):
        if penalty.slack[at] > 0 and (beta[at] != 0 or abs(gradient[at]) >= 0.95 * penalty.l1[at]):
            working[size], size = at, size + 1
    return size


@kernel
def pack(by_column: Array, working: Array, rows: Array, factors: Array, root: Array) -> None:
    """Copy these rows of the working columns into ``root``, each row times its factor."""
    for place in range(len(working)):
        column = by_column[working[place]]
        for i in range(len(rows)):
            root[place, i] = column[rows[i]] * factors[i]


@kernel
def descend(
    curvature: Curvature,
    state: Array,
    gradient: Array,
    beta: Array,
    penalty: Penalty,
    work: Scratch,
    enough: float,
) -> None:
    """Minimise in place, over the working coefficients."""
    size = choose_working(gradient, beta, penalty, work.working)
    for at in work.working[:size]:
        work.diagonal[at] = max(_bend(curvature, at), 1e-300)
    for i in range(len(state)):
        state[i] = 0
    previous = np.inf
    for _ in range(MAX_SWEEPS):
        change = _sweep(curvature, state, gradient, beta, penalty, work, size)
        if not change >= enough:
            return
        if change > SLOW_PROGRESS * previous:
            _conjugate_gradients(curvature, state, gradient, beta, penalty, work, size, enough)
        previous = change


@kernel
def descend_each(
    hessians: Array,
    shape: Curvature,
    which: Array,
    of: Array,
    gradient: Array,
    beta: Array,
    penalty: Penalty,
    work: Scratch,
    enough: Array,
    state: Array,
) -> None:
    """Call `descend` for the problems ``which``, each with the Hessian matrix that it is ``of``."""
    for b in which:
        curvature = Curvature(hessians[of[b]], shape.columns, shape.by_row, shape.root)
        own = Penalty(penalty.l1[b], penalty.l2[b], penalty.slack[b])
        descend(curvature, state, gradient[b], beta[b], own, work, enough[b])


@kernel
def measure_violations(
    gradient: Array, beta: Array, penalty: Penalty, which: Array, worst: Array
) -> None:
    """Record how far, in slacks, these problems are from the conditions for a minimum."""
    for b in which:
        worst[b] = 0
        for at in range(beta.shape[1]):
            pull, l1 = gradient[b, at] - penalty.l2[b, at] * beta[b, at], penalty.l1[b, at]
            off = abs(pull) - l1 if beta[b, at] == 0 else abs(pull - np.copysign(l1, beta[b, at]))
            if penalty.slack[b, at] > 0 and not off <= worst[b] * penalty.slack[b, at]:
                worst[b] = off / penalty.slack[b, at]
