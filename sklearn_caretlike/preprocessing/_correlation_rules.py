"""Choose the columns to drop, so that no two that stay are correlated above a cutoff."""

from typing import NamedTuple

import numpy as np

from ._correlation_tiles import TILE, Correlations, KnownCorrelations, in_tiles

CARET_FAST_FROM = 100
"""The number of columns at which caret changes to its simpler rule."""
TIE_DECIMALS = 12
"""Means that agree this far are tied, so that rounding error does not choose a column."""
ROUGH_MEAN_ERROR = 1e-7
"""Means from the float32 screen that are closer than this are taken again in float64."""


class Drops(NamedTuple):
    """The positions of the dropped columns, each one's partner, and their correlation."""

    dropped: np.ndarray
    partner: np.ndarray
    r: np.ndarray


class _Conflicts(NamedTuple):
    """Which of some columns conflict, at one bit for each pair."""

    bits: np.ndarray
    counts: np.ndarray
    mean_r: np.ndarray

    def of(self, columns: int | np.ndarray) -> np.ndarray:
        return np.unpackbits(self.bits[columns], axis=-1, count=len(self.bits)).view(bool)


def choose_drops(source: Correlations, cutoff: float, rule: str) -> Drops:
    """Apply a rule to the columns that can be judged."""
    judged = source.judged
    if not 0 < len(judged) <= TILE:
        return _choose(source, cutoff, rule)
    everyone = np.arange(len(judged))
    dropped, partner, r = _choose(
        KnownCorrelations(source.between(judged, judged), everyone), cutoff, rule
    )
    return Drops(judged[dropped], judged[partner], r)


def _choose(source: Correlations, cutoff: float, rule: str) -> Drops:
    if rule == "caret" and len(source.judged) < CARET_FAST_FROM:
        suspects = source.judged
        drop = _caret_stepwise(source, cutoff)
    else:
        suspects, rough_sums = source.screen(cutoff) or (source.judged, None)
        conflicts = _find_conflicts(source, suspects, cutoff, rough_sums)
        drop = _caret_at_once(conflicts) if rule == "caret" else _fewest_conflicts_first(conflicts)
    dropped = suspects[drop]
    partner, r = _strongest(source, dropped, suspects[~drop])
    if rule == "caret":  # it can drop a column for a partner that it drops too
        orphan = np.abs(r) <= cutoff
        partner[orphan], r[orphan] = _strongest(source, dropped[orphan], suspects)
    return Drops(dropped, partner, r)


def _find_conflicts(
    source: Correlations, suspects: np.ndarray, cutoff: float, rough_sums: np.ndarray | None
) -> _Conflicts:
    n = len(suspects)
    bits = np.zeros((n, -(-n // 8)), dtype=np.uint8)
    counts, sums = np.zeros(n, dtype=np.intp), np.zeros(n)

    def record(row: int, column: int, strength: np.ndarray, conflict: np.ndarray) -> None:
        rows, packed = slice(row, row + len(conflict)), np.packbits(conflict, axis=1)
        bits[rows, column // 8 : column // 8 + packed.shape[1]] = packed
        counts[rows] += conflict.sum(axis=1)
        sums[rows] += strength.sum(axis=1)

    tiles = list(zip(range(0, n, TILE), in_tiles(suspects), strict=True))
    for number, (row, a) in enumerate(tiles):
        for column, b in tiles[number:]:
            strength = np.abs(source.between(a, b))
            if a is b:  # one triangle decides, since rounding may differ in the other
                strength = np.triu(strength, 1)
            conflict = strength > cutoff
            if a is b:
                record(row, column, strength + strength.T, conflict | conflict.T)
            else:
                record(row, column, strength, conflict)
                record(column, row, strength.T, conflict.T)
    if rough_sums is not None:
        order = np.argsort(rough_sums)
        close = np.diff(rough_sums[order]) < ROUGH_MEAN_ERROR * len(source.judged)
        tied = np.union1d(order[:-1][close], order[1:][close])
        sums = np.where(np.isin(np.arange(n), tied), sums, rough_sums)
        cleared = np.setdiff1d(source.judged, suspects, assume_unique=True)
        for rows in in_tiles(tied):
            for b in in_tiles(cleared):
                sums[rows] += np.abs(source.between(suspects[rows], b)).sum(axis=1)
    return _Conflicts(bits, counts, (sums / max(len(source.judged), 1)).round(TIE_DECIMALS))


def _fewest_conflicts_first(conflicts: _Conflicts) -> np.ndarray:
    """Keep the column with the fewest open conflicts, drop its partners, and repeat."""
    counts = conflicts.counts.copy()
    drop, undecided = np.zeros(len(counts), dtype=bool), counts > 0
    waiting = np.argsort(conflicts.mean_r, kind="stable")
    while (waiting := waiting[undecided[waiting]]).size:
        keep = waiting[counts[waiting].argmin()]
        partners = np.flatnonzero(conflicts.of(keep) & undecided)
        drop[partners] = True
        undecided[partners] = undecided[keep] = False
        for some in in_tiles(partners):
            counts -= conflicts.of(some).sum(axis=0)
        undecided &= counts > 0
    return drop


def _caret_at_once(conflicts: _Conflicts) -> np.ndarray:
    """Of every conflicting pair, drop the one with the larger mean |r|, or else the earlier."""
    n = len(conflicts.counts)
    place = np.argsort(np.argsort(-conflicts.mean_r, kind="stable"))
    drop = np.zeros(n, dtype=bool)
    for some in in_tiles(np.flatnonzero(conflicts.counts)):
        drop[some] = (conflicts.of(some) & (place > place[some, None])).any(axis=1)
    return drop


def _caret_stepwise(source: Correlations, cutoff: float) -> np.ndarray:
    """Visit the pairs from the most correlated column down, with means over the survivors."""
    drop = np.zeros(len(source.judged), dtype=bool)
    if not drop.size:
        return drop
    strength = np.abs(source.between(source.judged, source.judged))
    np.fill_diagonal(strength, 0)
    order = np.argsort(-strength.mean(axis=1).round(TIE_DECIMALS), kind="stable")
    for i, j in order[np.argwhere(np.triu(strength[order][:, order] > cutoff))]:
        if not (drop[i] or drop[j]):
            n_others = (~drop).sum() - 1
            means = (strength @ ~drop) / n_others
            without_j = (means[~drop].sum() - means[j]) / n_others
            drop[i if round(means[i] - without_j, TIE_DECIMALS) > 0 else j] = True
    return drop


def _strongest(
    source: Correlations, columns: np.ndarray, candidates: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the other candidate that each column is most correlated with, and their r."""
    partner, r = np.zeros(len(columns), dtype=np.intp), np.zeros(len(columns))
    for rows in in_tiles(np.arange(len(columns))):
        for some in in_tiles(candidates):
            tile = source.between(columns[rows], some)
            tile[columns[rows, None] == some] = 0
            best = np.abs(tile).argmax(axis=1)
            found = tile[np.arange(len(rows)), best]
            better = np.abs(found) > np.abs(r[rows])
            partner[rows[better]], r[rows[better]] = some[best[better]], found[better]
    return partner, r
