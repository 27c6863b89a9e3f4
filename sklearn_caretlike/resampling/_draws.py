"""Stratified random draws: a share, folds, a bootstrap."""

import heapq
from collections.abc import Iterator

import numpy as np

from .._data.sample import Split
from .._messages import quoted, warn
from ._strata import Units


def _shuffled_by_stratum(strata: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def _splittable_strata(units: Units) -> np.ndarray:
    """Return strata from which something can be held out, and name any class that never is."""
    if len(units) < 2:
        raise ValueError(f"Cannot hold anything out of {units.describe()}.")
    sizes = np.bincount(units.strata)
    if sizes.max() == 1:
        return np.zeros_like(units.strata)
    if units.classes is not None and units.of_row is None and (sizes == 1).any():
        lone = [units.classes[code] for code in np.flatnonzero(sizes == 1)]
        warn(f"Only one row has the class {quoted(lone)}, so it always goes to training.")
    return units.strata


def _training_counts(sizes: np.ndarray, p: float, keep_classes: bool) -> np.ndarray:
    """Share round(p n) training places among the strata, by largest remainder."""
    low, high = np.zeros_like(sizes), sizes
    if keep_classes:
        low, high = np.minimum(sizes, 1), np.where(sizes > 1, sizes - 1, sizes)
    total = np.clip(round(p * sizes.sum()), max(low.sum(), 1), min(high.sum(), sizes.sum() - 1))
    counts = np.clip(np.floor(p * sizes).astype(int), low, high)
    while short := total - counts.sum():
        step = np.sign(short)
        has_room = counts < high if short > 0 else counts > low
        counts[np.argmax(np.where(has_room, step * (p * sizes - counts), -np.inf))] += step
    return counts


def draw_shares(units: Units, p: float, number: int, rng: np.random.Generator) -> Iterator[Split]:
    """Train on the share ``p`` of the units, with every class of two or more on both sides."""
    strata = _splittable_strata(units)
    sizes = np.bincount(strata)
    counts = _training_counts(sizes, p, keep_classes=units.classes is not None)
    place_in_stratum = np.arange(len(units)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    trains = place_in_stratum < np.repeat(counts, sizes)
    for _ in range(number):
        in_training = np.empty(len(units), dtype=bool)
        in_training[_shuffled_by_stratum(strata, rng)] = trains
        yield units.split(in_training)


def draw_bootstraps(units: Units, number: int, rng: np.random.Generator) -> Iterator[Split]:
    """Draw each stratum's units with replacement, and test on those left out."""
    strata = _splittable_strata(units)
    sizes = np.bincount(strata)
    by_stratum = np.argsort(strata, kind="stable")
    first, size = np.repeat(np.cumsum(sizes) - sizes, sizes), np.repeat(sizes, sizes)
    while number:
        drawn = first + (rng.random(len(units)) * size).astype(np.intp)
        split = units.split(np.bincount(by_stratum[drawn], minlength=len(units)))
        if len(split.test):  # in a tiny sample, every unit may be drawn
            number -= 1
            yield split


def draw_folds(units: Units, number: int, rng: np.random.Generator) -> Iterator[Split]:
    """Deal the units into exactly ``number`` folds, as even in size and strata as can be."""
    if len(units) < number:
        raise ValueError(f"Cannot make {number} folds from {units.describe()}. Ask for fewer.")
    order = _shuffled_by_stratum(units.strata, rng)
    fold = np.empty(len(units), dtype=np.intp)
    if units.of_row is None:
        fold[order] = np.arange(len(units)) % number
    else:
        fold[order] = _deal_groups(units.strata[order], np.bincount(units.of_row)[order], number)
    for held_out in range(number):
        yield units.split(fold != held_out)


def _deal_groups(strata: np.ndarray, sizes: np.ndarray, n_folds: int) -> np.ndarray:
    """Give each group to the fold with the least of its stratum, large groups first."""
    fold = np.empty(len(sizes), dtype=np.intp)
    loads = [(0, 0, position) for position in range(n_folds)]
    for stratum in np.unique(strata):
        loads = sorted((0, total, position) for _, total, position in loads)
        members = np.flatnonzero(strata == stratum)
        # Sizes count by their doubling only, so that the shuffle still mixes similar groups.
        members = members[np.argsort(-np.log2(sizes[members]).astype(int), kind="stable")]
        for group, size in zip(members.tolist(), sizes[members].tolist(), strict=True):
            in_stratum, total, fold[group] = emptiest = loads[0]
            heapq.heapreplace(loads, (in_stratum + size, total + size, emptiest[2]))
    return fold
