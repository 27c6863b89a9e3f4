"""Compiled rounds of boosting, with best-first least-squares trees on binned columns."""

from typing import NamedTuple, Self

import numpy as np

from .._jit import add_pair, kernel, uniform
from .bins import MISSING, Bins

Array = np.ndarray

PLAN_WIDTH = 4
GAIN, COLUMN, THRESHOLD, MISSING_LEFT = range(PLAN_WIDTH)
"""The columns of the plans: the best split of each node."""

TIE = 1e-10
"""Gains and weights that differ by less than this share are equal but for rounding."""
LARGEST_STEP = 20.0
"""In log odds. Where probabilities are near 0 or 1, an unbounded Newton step can diverge."""


class Scratch(NamedTuple):
    """The working memory of one tree."""

    terms: Array
    sums: Array
    spare: Array
    spans: Array
    plans: Array
    leaves: Array
    """Where every row, in the bag or not, ends."""
    rows: Array
    """The bag, arranged by node."""

    @classmethod
    def of(cls, n_rows: int, n_drawn: int, n_nodes: int) -> Self:
        """Make room for a tree of this many nodes."""
        return cls(
            np.empty(n_rows, np.complex128),
            np.zeros(MISSING + 1, np.complex128),
            np.empty(n_rows, np.uint32),
            np.empty((n_nodes, 2), np.int64),
            np.empty((n_nodes, PLAN_WIDTH)),
            np.empty(n_rows, np.uint32),
            np.empty(n_drawn, np.uint32),
        )


class Training(NamedTuple):
    """One fit's rows and settings, and what its rounds change."""

    bins: Bins
    columns: Array
    weights: Array
    outcomes: Array
    """(outcome columns, rows), as are the scores, the residuals and the curvatures."""
    has_classes: bool
    min_leaf: float
    shrinkage: float
    n_drawn: int
    random: Array
    bag: Array
    scores: Array
    residuals: Array
    curvatures: Array
    influence: Array


@kernel
def _plan_split(
    bins: Bins, rows: Array, terms: Array, total: float, least: float, sums: Array, plan: Array
) -> None:
    """Find the split that gains more than the plan does and leaves ``least`` weight on each side.

    ``terms`` holds the weight of each of these rows and, as the imaginary part, its weighted and
    centred residual. ``sums`` is all zero before and after.
    """
    best = plan[GAIN]
    for column in range(len(bins.codes)):
        codes = bins.codes[column]
        for i in range(len(rows)):
            add_pair(sums, codes[rows[i]], terms, i)
        missing, below, last = sums[MISSING], 0j, -1
        sums[MISSING], n_bins = 0, bins.counts[column]
        # The turn after the last bin tries the missing values against all the others.
        for code in range(n_bins + 1):
            here = sums[np.uint32(code)]
            if here.real == 0 and code < n_bins:
                continue
            for missing_left in range(1 + (missing.real > 0) if last >= 0 else 0):
                left = below + missing if missing_left else below
                on_right = total - left.real
                spread, product = left.imag * left.imag * total, left.real * on_right
                if spread > best * product and min(left.real, on_right) >= least:
                    plan[GAIN], plan[COLUMN], plan[THRESHOLD] = spread / product, column, np.inf
                    best = plan[GAIN] * (1 + TIE)
                    if code < n_bins:
                        low, high = bins.highs[column, last], bins.lows[column, code]
                        # As in R, the midpoint itself goes right.
                        plan[THRESHOLD] = max(np.nextafter(low / 2 + high / 2, -np.inf), low)
                    # Where training met no missing value, one follows the majority.
                    is_larger = left.real >= on_right * (1 - TIE)
                    plan[MISSING_LEFT] = missing_left if missing.real > 0 else is_larger
            sums[np.uint32(code)], below, last = 0, below + here, code


@kernel
def _send_down(
    values: Array, threshold: float, missing_left: bool, parent: int, left: int, leaves: Array
) -> None:
    """Move the parent's rows to its children, in one pass that vector registers can make."""
    for row in range(len(leaves)):
        value = values[row]
        goes_right = (value > threshold) | ((value != value) & (not missing_left))
        leaves[row] = left + goes_right if leaves[row] == parent else leaves[row]


@kernel
def _grow(fit: Training, column: int, work: Scratch, nodes: Array, steps: Array) -> int:
    """Split the leaf that gains most until ``nodes`` is full, and return the number of nodes.

    Each node gets its Newton step in ``steps``, and each gain is added to the influence.
    """
    terms, sums, spare, spans, plans, leaves, rows = work
    weights, residuals, curvatures = fit.weights, fit.residuals[column], fit.curvatures[column]
    for i in range(len(rows)):
        rows[i] = fit.bag[i]
    for row in range(len(leaves)):
        leaves[row] = 0
    n_nodes, n_seen = 1, 0
    spans[0, 0], spans[0, 1], nodes[0].depth = 0, len(rows), 0
    while True:
        for number in range(n_seen, n_nodes):
            node, own = nodes[number], rows[spans[number, 0] : spans[number, 1]]
            node.threshold, node.column, node.left, node.missing = np.inf, 0, 0, 0
            total = slope = curvature = squares = 0.0
            for row in own:
                total += weights[row]
                slope += weights[row] * residuals[row]
                squares += weights[row] * residuals[row] * residuals[row]
                curvature += weights[row] * curvatures[row]
            steps[number] = slope / curvature if curvature > 0 else 0.0
            plans[number, GAIN], plans[number, COLUMN] = TIE * squares, -1
            least = fit.min_leaf * (1 - TIE)
            if n_nodes < len(nodes) and total >= 2 * least:
                for i in range(len(own)):
                    weight = weights[own[i]]
                    terms[i] = complex(weight, weight * (residuals[own[i]] - slope / total))
                _plan_split(fit.bins, own, terms, total, least, sums, plans[number])
        n_seen, chosen, gain = n_nodes, -1, 0.0
        for number in range(n_nodes):
            is_open = nodes[number].left == 0 and plans[number, COLUMN] >= 0
            if is_open and plans[number, GAIN] > gain * (1 + TIE):
                chosen, gain = number, plans[number, GAIN]
        if chosen < 0 or n_nodes == len(nodes):
            return n_nodes

        node, missing_left = nodes[chosen], plans[chosen, MISSING_LEFT] > 0
        node.threshold, node.column = plans[chosen, THRESHOLD], int(plans[chosen, COLUMN])
        node.left, node.missing = n_nodes, n_nodes + 1 - missing_left
        fit.influence[node.column] += gain
        _send_down(fit.columns[node.column], node.threshold, missing_left, chosen, n_nodes, leaves)
        start, stop = spans[chosen, 0], spans[chosen, 1]
        middle, n_right = start, 0
        for row in rows[start:stop]:
            goes_left = leaves[row] == n_nodes
            rows[middle] = spare[n_right] = row  # both, to spare a branch
            middle, n_right = middle + goes_left, n_right + 1 - goes_left
        for i in range(n_right):
            rows[middle + i] = spare[i]
        spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
        spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, stop
        nodes[n_nodes].depth = nodes[n_nodes + 1].depth = node.depth + 1
        n_nodes += 2


@kernel
def _draw_bag(fit: Training) -> None:
    """Take each row with the chance that fills the places left, so that they stay in order."""
    n_rows, n_taken = len(fit.weights), 0
    for row in range(n_rows):
        fit.bag[np.uint32(n_taken)] = row  # each is written, to spare a branch
        n_taken += uniform(fit.random) * (n_rows - row) < fit.n_drawn - n_taken


@kernel
def _find_residuals(fit: Training) -> None:
    """Put the loss's slope and curvature in place for the rows in the bag."""
    scores, means, rows = fit.scores, fit.residuals, fit.bag[: fit.n_drawn]
    if len(scores) == 1:
        for row in rows:
            means[0, row] = 1 / (1 + np.exp(-scores[0, row])) if fit.has_classes else scores[0, row]
    else:
        for row in rows:
            top, total = -np.inf, 0.0
            for column in range(len(scores)):
                top = max(top, scores[column, row])
            for column in range(len(scores)):
                means[column, row] = np.exp(scores[column, row] - top)
                total += means[column, row]
            for column in range(len(scores)):
                means[column, row] /= total
    for column in range(len(scores)):
        for row in rows:
            mean = means[column, row]
            fit.residuals[column, row] = fit.outcomes[column, row] - mean
            fit.curvatures[column, row] = mean * (1 - mean) if fit.has_classes else 1


@kernel
def boost(fit: Training, work: Scratch, nodes: Array, values: Array, sizes: Array) -> None:
    """Fill (outcome columns, rounds, nodes) with trees, and ``sizes`` with their node counts."""
    limit = LARGEST_STEP if fit.has_classes else np.inf
    for turn in range(sizes.shape[1]):
        _draw_bag(fit)
        _find_residuals(fit)
        for column in range(len(sizes)):
            steps, scores = values[column, turn], fit.scores[column]
            size = sizes[column, turn] = _grow(fit, column, work, nodes[column, turn], steps)
            for node in range(size):
                steps[node] = fit.shrinkage * min(max(steps[node], -limit), limit)
            for row in range(len(scores)):
                scores[row] += steps[work.leaves[row]]
