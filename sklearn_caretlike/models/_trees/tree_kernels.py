"""Compiled growth of one tree, and the walk of rows down trees."""

import numpy as np

from .._jit import kernel, uniform
from .layout import GAIN, RISK, WEIGHT, Coded, Draw, Grown, Rules, Scratch
from .split_kernels import NEGLIGIBLE, search_column

Array = np.ndarray
u32 = np.uint32


@kernel
def _draw_bag(draw: Draw, bag: Array, random: Array) -> None:
    """Draw some of the training rows, and put the weight drawn of every row in ``bag``."""
    train, row_weights, size, replace = draw
    for row in range(len(bag)):
        bag[row] = 0
    if replace:
        for _ in range(size):
            row = train[u32(uniform(random) * len(train))]
            bag[row] += row_weights[row]
        return
    for seen in range(len(train)):  # take each with the chance that fills the places left
        if uniform(random) * (len(train) - seen) < size:
            bag[train[seen]] += row_weights[train[seen]]
            size -= 1


@kernel
def _summarise(
    data: Coded, work: Scratch, rows: Array, weights: Array, value: Array
) -> tuple[float, float]:
    """Gather a node's rows, and fill ``value`` with their mean or the weight of each class.

    Return the node's weight, and its risk: the squared error, or the misclassified weight.
    """
    total = shift = risk = 0.0
    origin = data.y[rows[0]]  # measured from it, a constant outcome has exactly no error
    for i in range(len(rows)):
        work.outcomes[i] = data.y[rows[i]]
        total += weights[rows[i]]
        shift += weights[rows[i]] * (work.outcomes[i] - origin)
    mean = origin + shift / total
    for i in range(len(rows)):
        weight, deviation = weights[rows[i]], work.outcomes[i] - origin - shift / total
        work.terms[i] = complex(weight, weight * deviation)
        risk += weight * deviation * deviation
    if not data.n_classes:
        value[0] = mean
        return total, risk
    if data.n_classes == 2:  # each addition to one of two cells would wait for the last one
        first = second = 0.0
        for i in range(len(rows)):
            first += work.terms[i].real * (1 - work.outcomes[i])
            second += work.terms[i].real * work.outcomes[i]
        value[0], value[1] = first, second
        return total, min(first, second)
    for code in range(len(value)):
        value[code] = 0
    for i in range(len(rows)):
        value[u32(work.outcomes[i])] += work.terms[i].real
    risk = largest = 0.0
    for weight in value:
        risk, largest = risk + min(weight, largest), max(weight, largest)
    return total, risk


@kernel
def _draw_columns(
    data: Coded, work: Scratch, rules: Rules, first: int, stop: int, flags: int
) -> int:
    """Draw columns for some turns. Put those that may vary in ``work.drawn``, and count them."""
    columns, n_drawn = work.columns, 0
    for turn in range(u32(first), u32(stop)):
        if rules.shuffle:
            pick = u32(turn + int(uniform(work.random) * (len(columns) - turn)))
            columns[turn], columns[pick] = columns[pick], columns[turn]
        work.drawn[u32(n_drawn)] = columns[turn]  # each is written, to spare a branch
        n_drawn += flags & data.column_flags[columns[turn]] != 0
    return n_drawn


@kernel
def _best_split(
    data: Coded, work: Scratch, rules: Rules, rows: Array, counts: Array, total: float, risk: float
) -> tuple[int, float, int, int, bool, float]:
    """Try ``mtry`` columns, and leave the winner's slots in ``work.best_slots``.

    Return the column (-1 if none gains), what `search_column` found in it, and any random cut.
    """
    chosen, cut, found = -1, np.nan, (NEGLIGIBLE * risk, -1, -1, False)
    # Random cuts are drawn for a constant column too, so that the flags cannot change a result.
    flags = ~np.uint64(0) if rules.n_cuts else np.uint64(0)
    for row in rows:
        flags |= data.row_flags[row]
    first, stop = 0, rules.mtry
    while chosen < 0 and stop <= len(work.columns):
        for column in work.drawn[: _draw_columns(data, work, rules, first, stop, flags)]:
            split = search_column(data, work, rules, int(column), rows, counts, total, found[0])
            if split[1] >= 0:
                found, chosen = split, int(column)
                cut = work.cuts[split[1]] if split[1] < len(work.cuts) else np.nan
                for i in range(len(rows)):
                    work.best_slots[i] = work.slots[i]
        first, stop = stop, stop + 1
    return chosen, found[0], found[1], found[2], found[3], cut


@kernel
def _partition(
    work: Scratch, rows: Array, last_left: int, also_left: int
) -> tuple[int, float, int, int]:
    """Move the rows of the left slots to the front, keeping their order.

    Return their number, their weight, and the two rows between which the cut falls.
    """
    n_left = n_right = 0
    weight, below, above = 0.0, np.int64(0), np.int64(2**62)
    for i in range(len(rows)):
        row, slot = rows[i], np.int64(work.best_slots[i])
        tagged = (slot << 32) | row
        below = max(below, tagged if slot <= last_left else 0)
        above = min(above, tagged if slot > last_left else above)
        goes_left = (slot <= last_left) | (slot == also_left)
        rows[u32(n_left)] = work.order[u32(n_right)] = row  # both, to spare a branch
        n_left, n_right = n_left + goes_left, n_right + 1 - goes_left
        weight += work.terms[i].real * goes_left
    for i in range(n_right):
        rows[u32(n_left + i)] = work.order[i]
    return n_left, weight, int(u32(below)), int(u32(above))


@kernel
def _threshold(low: float, high: float, cut: float) -> float:
    """Return the random cut if there is one, and else the midpoint of two neighbouring values."""
    if high != high:  # only the missing values go right
        return np.inf
    middle = cut if cut == cut else low / 2 + high / 2
    return middle if middle < high else low


@kernel
def _grow(data: Coded, work: Scratch, rules: Rules, weights: Array, tree: Grown) -> int:
    """Grow a tree, depth first, on the rows that have weight. Return its number of nodes."""
    n_rows = 0
    for row in range(len(weights)):
        work.rows[u32(n_rows)] = row
        n_rows += weights[row] > 0
    for column in range(len(work.columns)):
        work.columns[column] = column
    n_nodes, n_pending, pending, facts = 1, 1, work.pending, tree.facts
    pending[0, 0], pending[0, 1], pending[0, 2], tree.nodes[0].depth = 0, 0, n_rows, 0
    while n_pending:
        n_pending -= 1
        number, start, stop = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
        node, rows, value = tree.nodes[number], work.rows[start:stop], tree.values[number]
        total, risk = _summarise(data, work, rows, weights, value)
        facts[number, WEIGHT], facts[number, RISK], facts[number, GAIN] = total, risk, 0
        node.threshold, node.column, node.left, node.missing = np.inf, 0, 0, 0
        # No split removes more than the node's risk, so below cp it would only be pruned again.
        if (
            total >= rules.min_split
            and node.depth < rules.max_depth
            and risk > rules.cp * facts[0, RISK]
        ):
            column, gain, last, missing, missing_left, cut = _best_split(
                data, work, rules, rows, value, total, risk
            )
            if column >= 0:
                n_left, on_left, below, above = _partition(
                    work, rows, last, missing if missing_left else -1
                )
                if missing < 0:  # training met none here, so a missing value follows the majority
                    missing_left = 2 * on_left >= total
                node.threshold = _threshold(data.X[below, column], data.X[above, column], cut)
                node.column, node.left, node.missing = column, n_nodes, n_nodes + 1 - missing_left
                facts[number, GAIN] = gain * (2 if data.n_classes == 2 and not rules.entropy else 1)
                pending[n_pending, 0], pending[n_pending, 1] = n_nodes + 1, start + n_left
                pending[n_pending + 1, 0], pending[n_pending + 1, 1] = n_nodes, start
                pending[n_pending + 1, 2] = start + n_left
                tree.nodes[n_nodes].depth = tree.nodes[n_nodes + 1].depth = node.depth + 1
                n_nodes, n_pending = n_nodes + 2, n_pending + 2
        for code in range(data.n_classes):
            value[code] /= total
    return n_nodes


@kernel
def grow_trees(
    data: Coded,
    work: Scratch,
    rules: Rules,
    draw: Draw,
    randoms: Array,
    bags: Array,
    room: Grown,
    starts: Array,
) -> None:
    """Grow a tree for each random state, end to end in ``room``, and leave the states moved on."""
    for tree in range(len(randoms)):
        work.random[0], at = randoms[tree], starts[tree]
        _draw_bag(draw, bags[tree], work.random)
        rest = Grown(room.nodes[at:], room.values[at:], room.facts[at:])
        starts[tree + 1] = at + _grow(data, work, rules, bags[tree], rest)
        randoms[tree] = work.random[0]


@kernel(inline="always")
def _child(node: np.record, value: float) -> int:
    return u32(node.left + (value > node.threshold)) if value == value else node.missing


@kernel
def find_leaves(nodes: Array, X: Array, rows: Array, leaves: Array, scratch: Array) -> None:
    """Put the leaf of each of these rows in ``leaves``.

    The rows step in turn, so that their memory loads overlap and no branch is guessed wrong.
    """
    moving, has_moved, n_moving = scratch[0], scratch[1], len(rows)
    for i in range(len(rows)):
        leaves[i], moving[i] = 0, i
    while n_moving:
        for turn in range(n_moving):
            i = moving[turn]
            node = nodes[leaves[i]]
            child, has_moved[turn] = _child(node, X[rows[i], node.column]), node.left != 0
            leaves[i] += u32(child - leaves[i]) * (node.left != 0)
        n_before, n_moving = n_moving, 0
        for turn in range(n_before):
            moving[u32(n_moving)] = moving[turn]
            n_moving += has_moved[turn]


@kernel
def add_predictions(
    nodes: Array, values: Array, starts: Array, X: Array, rows: Array, totals: Array, scratch: Array
) -> None:
    """Add to ``totals`` what the trees that begin at ``starts`` predict for these rows."""
    leaves, block = scratch[2], scratch.shape[1]
    for tree in range(len(starts) - 1):
        own_nodes, own_values = nodes[starts[tree] :], values[starts[tree] :]
        for first in range(0, len(rows), block):
            some, their_totals = rows[first : first + block], totals[first : first + block]
            find_leaves(own_nodes, X, some, leaves, scratch)
            for i in range(len(some)):
                for code in range(values.shape[1]):
                    their_totals[i, code] += own_values[leaves[i], code]


@kernel
def _loss(value: Array, outcome: float) -> float:
    """Return a leaf's squared error or, for classes, 1 if its likeliest class is wrong."""
    if len(value) == 1:
        return (value[0] - outcome) ** 2
    likeliest = 0
    for code in range(1, len(value)):
        likeliest = code if value[code] > value[likeliest] else likeliest
    return 1.0 if likeliest != outcome else 0.0


@kernel
def add_permutation_losses(
    tree: Grown, data: Coded, work: Scratch, rows: Array, weights: Array, losses: Array
) -> None:
    """Add, for each column, the rise in these rows' loss when its values come from other rows.

    Only the columns on a row's own path can change its leaf, so only those are tried.
    """
    nodes, path, last_tried_for = tree.nodes, work.order, work.columns
    for column in range(len(last_tried_for)):
        last_tried_for[column] = len(data.y)
    for row in rows:
        at, depth = u32(0), 0
        while nodes[at].left:
            path[depth], depth = at, depth + 1
            at = _child(nodes[at], data.X[row, nodes[at].column])
        own_loss = _loss(tree.values[at], data.y[row])
        for at in path[:depth]:
            column = nodes[at].column
            if last_tried_for[column] == row:
                continue
            last_tried_for[column], donor = row, rows[u32(uniform(work.random) * len(rows))]
            while nodes[at].left:
                asked = nodes[at].column
                at = _child(nodes[at], data.X[donor if asked == column else row, asked])
            losses[column] += weights[row] * (_loss(tree.values[at], data.y[row]) - own_loss)
