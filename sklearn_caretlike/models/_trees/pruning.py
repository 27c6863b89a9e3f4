"""Cost-complexity pruning, with rpart's ``cp``."""

import heapq

import numpy as np

from .layout import GAIN, RISK, Grown

AT_THE_LIMIT = 1 + 1e-9
"""A split whose complexity equals ``cp``, up to rounding, is pruned."""


def complexities(tree: Grown, max_depth: int) -> np.ndarray:
    """Return for each node the ``cp`` from which on it is not split; 0 for a leaf.

    The best tree for a ``cp`` minimises risk / the root's risk + cp x splits. From the leaves up,
    a split is pooled with those below it that gain more than it does, since they fall with it.
    """
    lefts = np.where(tree.nodes["depth"] < max_depth, tree.nodes["left"], 0)
    split, left_of = np.flatnonzero(lefts).tolist(), lefts.tolist()
    risk, limit = tree.facts[:, RISK].tolist(), [0.0] * len(lefts)
    pools: dict[int, list[tuple[float, float, int]]] = {}
    for node in reversed(split):
        left = left_of[node]
        fewer, heap = sorted([pools.pop(left, []), pools.pop(left + 1, [])], key=len)
        for pool in fewer:
            heapq.heappush(heap, pool)
        gain, n_splits = risk[node] - risk[left] - risk[left + 1], 1
        while heap and -heap[0][0] > gain / n_splits:
            _, more_gain, more_splits = heapq.heappop(heap)
            gain, n_splits = gain + more_gain, n_splits + more_splits
        heapq.heappush(heap, (-gain / n_splits, gain, n_splits))
        pools[node], limit[node] = heap, gain / n_splits / risk[0]
    for node in split:
        for child in (left_of[node], left_of[node] + 1):
            limit[child] = min(limit[child], limit[node])
    limits = np.array(limit)
    return np.where(limits > 1e-12, limits, 0)


def cut_back(nodes: np.ndarray, limits: np.ndarray, cp: float) -> np.ndarray:
    """Return the nodes with those that ``cp`` prunes made leaves. What lay below is unreachable."""
    nodes = nodes.copy()
    nodes["left"][limits <= cp * AT_THE_LIMIT] = 0
    return nodes


def prune(tree: Grown, limits: np.ndarray, cp: float) -> tuple[Grown, np.ndarray]:
    """Return the pruned tree without its unreachable nodes, and the complexities of those left."""
    nodes = cut_back(tree.nodes, limits, cp)
    is_split, kept = nodes["left"] > 0, np.arange(len(nodes)) == 0
    kept[nodes["left"][is_split]] = kept[nodes["left"][is_split] + 1] = True
    number = np.cumsum(kept) - 1
    for field in ("left", "missing"):
        nodes[field] = np.where(is_split, number[nodes[field]], 0)
    facts = tree.facts.copy()
    facts[~is_split, GAIN] = 0
    return Grown(nodes[kept], tree.values[kept], facts[kept]), np.where(is_split, limits, 0)[kept]


def complexity_table(tree: Grown, limits: np.ndarray, cp: float) -> dict[str, np.ndarray]:
    """List the nested subtrees of a pruned tree: the least ``cp``, splits and error of each."""
    split = np.flatnonzero(limits)
    split = split[np.argsort(-limits[split], kind="stable")]
    left, risk = tree.nodes["left"][split], tree.facts[:, RISK]
    errors = risk[0] - np.cumsum(np.append(0, risk[split] - risk[left] - risk[left + 1]))
    levels = np.append(limits[split], cp)
    sizes = np.flatnonzero(np.append(True, levels[:-1] > levels[1:] * AT_THE_LIMIT))
    relative = np.maximum(errors[sizes], 0) / risk[0] if risk[0] else np.ones(1)
    return {"CP": levels[sizes], "nsplit": sizes, "rel_error": relative}
