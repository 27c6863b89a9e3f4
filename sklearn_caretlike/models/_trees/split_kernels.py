"""Compiled search for the best split of one column at one node.

The ranks of the node's rows are squeezed into slots 0, 1, ... through a bitmap, the rows are added
up by slot, and one pass over the slots finds the best exact split. Nothing is ever sorted.

Indices are unsigned where it matters, which spares numba's check for negative ones.
"""

import numpy as np

from .._jit import LANES, add_pair, count_ones, count_smaller, kernel, lowest_one, uniform
from .layout import Coded, Rules, Scratch

Array = np.ndarray
u32, u64 = np.uint32, np.uint64
ONE, SIX, LOW_SIX = u64(1), u64(6), u64(63)

CLEARLY_BETTER = 1 + 1e-10
"""A split must beat the best by more than rounding error, so that the first of equals wins."""
NEGLIGIBLE = 1e-12


@kernel
def _slots_by_bitmap(
    keys: Array, m: int, slots: Array, bits: Array, words: Array, before: Array
) -> int:
    """Give each row the number of smaller distinct keys as its slot.

    ``bits`` marks the keys present, and ``words`` its parts in use. Both are left clear.
    """
    for i in range(m):
        bits[u64(keys[i]) >> SIX] |= ONE << (u64(keys[i]) & LOW_SIX)
    total, is_dense = u64(0), len(bits) <= 2 * m
    if is_dense:
        for word in range(len(bits)):
            before[word] = total
            total += count_ones(bits[word])
    else:
        for i in range(m):
            words[u64(keys[i]) >> u64(12)] |= ONE << ((u64(keys[i]) >> SIX) & LOW_SIX)
        for group in range(len(words)):
            while words[group]:
                used = (u64(group) << SIX) + lowest_one(words[group])
                before[used] = total
                total += count_ones(bits[used])
                words[group] &= words[group] - ONE
    for i in range(m):
        part, below = u64(keys[i]) >> SIX, (ONE << (u64(keys[i]) & LOW_SIX)) - ONE
        slots[i] = before[part] + count_ones(bits[part] & below)
    if is_dense:
        for word in range(len(bits)):
            bits[word] = 0
    else:
        for i in range(m):
            bits[u64(keys[i]) >> SIX] = 0
    return int(np.int64(total))


@kernel
def _slots_by_random_cuts(
    X: Array, column: int, rows: Array, cuts: Array, slots: Array, random: Array
) -> None:
    """Draw sorted cuts within the rows' range. A row's slot is the number of cuts below it."""
    low, high = np.inf, -np.inf
    for row in rows:
        value = X[row, column]
        low, high = value if value < low else low, value if value > high else high
    for drawn in range(len(cuts)):
        cut, at = low + (high - low) * uniform(random), drawn
        while at and cuts[at - 1] > cut:
            cuts[at], at = cuts[at - 1], at - 1
        cuts[at] = cut
    for i in range(len(rows)):
        value, slot = X[rows[i], column], 0
        for cut in cuts:
            slot += cut < value
        slots[i] = slot if value == value else len(cuts) + 1


@kernel(inline="always")
def _assign_slots(data: Coded, work: Scratch, column: int, rows: Array) -> tuple[int, int]:
    """Fill ``work.slots``. Return the number of slots, and that of the missing values or -1.

    A column of few values that is constant in these rows has no slots.
    """
    m, keys, slots = len(rows), work.keys, work.slots
    ranks, missing_key = data.ranks[u32(column)], int(data.n_ranks[column])
    if len(work.cuts):
        _slots_by_random_cuts(data.X, column, rows, work.cuts, slots, work.random)
        keys, n_slots, missing_key = slots, len(work.cuts) + 2, len(work.cuts) + 1
    elif missing_key < m:  # with so few values, a rank will do as a slot
        keys, n_slots, differ = slots, missing_key + data.has_missing[column], u32(0)
        for i in range(m):
            slots[i] = ranks[rows[i]]
        for i in range(m):
            differ = u32(differ | (slots[i] ^ slots[0]))
        if not differ:
            return 0, -1
    else:
        for i in range(m):
            keys[i] = ranks[rows[i]]
        if m <= LANES:  # comparing all pairs beats the bitmap, though ties leave slots empty
            count_smaller(keys, m, slots)
            n_slots = m
        else:
            n_slots = _slots_by_bitmap(keys, m, slots, work.bits, work.words, work.before)
    if data.has_missing[column]:
        for i in range(m):
            if keys[i] == missing_key:
                return n_slots, int(slots[i])
    return n_slots, -1


@kernel(fastmath={"reassoc"})
def _add_up(terms: Array, slots: Array, m: int, n_slots: int, total: float, sums: Array) -> None:
    """Sum the rows' terms by slot. In all, they come to the weight ``total`` and no moment."""
    if n_slots == 2:  # each addition to one of a dummy's slots would wait for the last one
        weight = moment = 0.0
        for i in range(m):
            weight += terms[i].real * np.int32(slots[i])
            moment += terms[i].imag * np.int32(slots[i])
        sums[0], sums[1] = complex(total - weight, -moment), complex(weight, moment)
        return
    for slot in range(n_slots):
        sums[slot] = 0
    for i in range(m):
        add_pair(sums, slots[i], terms, i)


@kernel
def _scan_means(
    sums: Array, n_slots: int, left: complex, total: float, min_leaf: float, best: float
) -> tuple[float, int]:
    """Find the slot after which a split removes the most squared error, if more than ``best``.

    The left side starts out with ``left``. For two classes coded 0 and 1, the squared error is
    half the Gini impurity.
    """
    last_left, bar = -1, best * CLEARLY_BETTER / total
    for slot in range(n_slots):
        left += sums[slot]
        weight, square = left.real, left.imag * left.imag
        balance = weight * (total - weight)
        if square > bar * balance and min(weight, total - weight) >= min_leaf:
            bar, last_left = square / balance * CLEARLY_BETTER, slot
    return bar * total / CLEARLY_BETTER, last_left


@kernel
def _purity(weight: float, entropy: bool) -> float:
    """Return one class's term of a side's purity, which both criteria sum over the classes."""
    if entropy:
        return weight * np.log(weight) if weight > 0 else 0.0
    return weight * weight


@kernel
def _scan_classes(
    work: Scratch, m: int, first: int, counts: Array, entropy: bool, min_leaf: float, best: float
) -> tuple[float, int]:
    """Do as `_scan_means`, by Gini or entropy, in constant time a row however many the classes.

    Rows move left in ``work.order``, round from its place ``first``.
    """
    total = left_purity = right_purity = weight = 0.0
    for code in range(len(counts)):
        work.on_left[code] = 0
        total += counts[code]
        right_purity += _purity(counts[code], entropy)
    parent = right_purity - _purity(total, entropy) if entropy else right_purity / total
    last_left, row = -1, work.order[first]
    for step in range(first + 1, first + m):
        code, following = u32(work.outcomes[row]), work.order[u32(step if step < m else step - m)]
        had = work.on_left[code]
        has = work.on_left[code] = had + work.terms[row].real
        weight += work.terms[row].real
        left_purity += _purity(has, entropy) - _purity(had, entropy)
        right_purity += _purity(counts[code] - has, entropy) - _purity(counts[code] - had, entropy)
        rest = total - weight
        if entropy:
            gain = (
                left_purity
                + right_purity
                - _purity(weight, entropy)
                - _purity(rest, entropy)
                - parent
            )
        else:
            gain = (left_purity * rest + right_purity * weight) / (weight * rest) - parent
        is_better = gain > best * CLEARLY_BETTER + NEGLIGIBLE * total
        is_cut = work.slots[row] != work.slots[following]
        if is_better and is_cut and weight >= min_leaf and rest >= min_leaf:
            best, last_left = gain, int(work.slots[row])
        row = following
    return best, last_left


@kernel
def _order_by_slot(slots: Array, m: int, n_slots: int, starts: Array, order: Array) -> None:
    """Arrange the rows by slot, by counting. ``starts`` is left with the end of each slot."""
    for slot in range(n_slots + 1):
        starts[slot] = 0
    for i in range(m):
        starts[slots[i] + u32(1)] += u32(1)
    for slot in range(n_slots):
        starts[slot + 1] += starts[slot]
    for i in range(m):
        order[starts[slots[i]]] = i
        starts[slots[i]] += u32(1)


@kernel(inline="always")
def search_column(
    data: Coded,
    work: Scratch,
    rules: Rules,
    column: int,
    rows: Array,
    counts: Array,
    total: float,
    best: float,
) -> tuple[float, int, int, bool]:
    """Look for a split of this column that gains more than ``best``.

    Return its gain, its last slot on the left (-1 if there is no such split), the slot of the
    missing values, and whether they go left. They are tried on both sides.
    """
    m, min_leaf = len(rows), max(rules.min_leaf, NEGLIGIBLE * total)
    n_slots, missing = _assign_slots(data, work, column, rows)
    if not n_slots:
        return best, -1, -1, False
    by_means = data.n_classes <= 2 and not rules.entropy
    if by_means:
        _add_up(work.terms, work.slots, m, n_slots, total, work.sums)
    else:
        _order_by_slot(work.slots, m, n_slots, work.starts, work.order)
    last_left, missing_left = -1, False
    for to_left in range(2 if missing > 0 else 1):
        if by_means:
            start, end = (
                work.sums[missing] if to_left else 0j,
                n_slots - 1 if missing < 0 else missing,
            )
            gain, last = _scan_means(work.sums, end, start, total, min_leaf, best)
        else:
            first = int(work.starts[missing - 1]) if to_left else 0
            gain, last = _scan_classes(work, m, first, counts, rules.entropy, min_leaf, best)
        if last >= 0 and last != missing:
            best, last_left, missing_left = gain, last, to_left == 1
    return best, last_left, missing, missing_left
