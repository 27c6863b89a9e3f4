"""Statistics of confusion tables, which have predictions in rows and the truth in columns."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, betaincinv, chdtrc

CONFIDENCE = 0.95


def count_pairs(
    truth: np.ndarray, predicted: np.ndarray, n_classes: int, weights: np.ndarray | None
) -> np.ndarray:
    """Return one table of floats for each row of ``predicted``."""
    n_tables = len(predicted)
    cells = (np.arange(n_tables)[:, None] * n_classes + predicted) * n_classes + truth
    repeated = None if weights is None else np.tile(weights, n_tables)
    counts = np.bincount(cells.ravel(), repeated, n_tables * n_classes**2)
    return counts.reshape(n_tables, n_classes, n_classes).astype(np.float64)


@dataclass(frozen=True)
class ClassCounts:
    """Each class against the rest. The last axis runs over the classes."""

    hits: np.ndarray
    false_alarms: np.ndarray
    misses: np.ndarray
    rejections: np.ndarray

    @property
    def sensitivity(self) -> np.ndarray:
        """The share of the class that is found."""
        return self.hits / (self.hits + self.misses)

    @property
    def specificity(self) -> np.ndarray:
        """The share of the other classes that is not mistaken for it."""
        return self.rejections / (self.rejections + self.false_alarms)

    @property
    def precision(self) -> np.ndarray:
        """The share of its predictions that is right."""
        return self.hits / (self.hits + self.false_alarms)

    @property
    def f1(self) -> np.ndarray:
        """The harmonic mean of precision and sensitivity; 0 where nothing is found."""
        return 2 * self.hits / (2 * self.hits + self.false_alarms + self.misses)


def class_counts(table: np.ndarray) -> ClassCounts:
    """Split one table, or a stack of them, into each class against the rest."""
    hits = np.diagonal(table, axis1=-2, axis2=-1)
    predicted, true = table.sum(axis=-1), table.sum(axis=-2)
    others = true.sum(axis=-1, keepdims=True) - true
    false_alarms = predicted - hits
    return ClassCounts(hits, false_alarms, true - hits, np.maximum(others - false_alarms, 0))


def kappa(table: np.ndarray) -> np.ndarray:
    """Return Cohen's kappa of one table, or of each in a stack."""
    predicted, true = table.sum(axis=-1), table.sum(axis=-2)
    total = true.sum(axis=-1)
    by_chance = (predicted * true).sum(axis=-1)
    return (np.trace(table, axis1=-2, axis2=-1) * total - by_chance) / (total**2 - by_chance)


def exact_interval(
    successes: float, trials: float, level: float = CONFIDENCE
) -> tuple[float, float]:
    """Return the Clopper-Pearson interval of a proportion."""
    tail, failures = (1 - level) / 2, trials - successes
    if not trials > 0:
        return np.nan, np.nan
    return (
        float(betaincinv(successes, failures + 1, tail)) if successes > 0 else 0.0,
        float(betaincinv(successes + 1, failures, 1 - tail)) if failures > 0 else 1.0,
    )


def _symmetry_p_value(table: np.ndarray) -> float:
    """McNemar's test for two classes; for more, Bowker's over the pairs that are ever confused."""
    upper = np.triu_indices(len(table), 1)
    confused, gap = (table + table.T)[upper], np.abs(table - table.T)[upper]
    confused, gap = confused[confused > 0], gap[confused > 0]
    if not len(confused):
        return np.nan
    if len(table) == 2:
        gap = np.maximum(gap - 1, 0)  # the continuity correction
    return float(chdtrc(len(confused), (gap**2 / confused).sum()))


def overall_statistics(table: np.ndarray, n_independent: float) -> dict[str, float]:
    """Return caret's overall statistics, with tests based on this many independent rows."""
    accuracy, null = np.trace(table) / table.sum(), table.sum(axis=0).max() / table.sum()
    counts = table * (n_independent / table.sum())
    right = np.trace(counts)
    wrong = counts[~np.eye(len(table), dtype=bool)].sum()
    lower, upper = exact_interval(right, right + wrong)
    with np.errstate(invalid="ignore"):
        agreement = float(kappa(table))
    return {
        "Accuracy": accuracy,
        "Kappa": agreement,
        "AccuracyLower": lower,
        "AccuracyUpper": upper,
        "AccuracyNull": null,
        "AccuracyPValue": float(betainc(right, wrong + 1, null)) if right else 1.0,
        "McnemarPValue": _symmetry_p_value(counts),
    }


def _predictive_values(
    sensitivity: np.ndarray, specificity: np.ndarray, prevalence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Apply Bayes' rule."""
    found, cleared = sensitivity * prevalence, specificity * (1 - prevalence)
    return (
        found / (found + (1 - specificity) * (1 - prevalence)),
        cleared / (cleared + (1 - sensitivity) * prevalence),
    )


def class_intervals(
    table: np.ndarray, squares: np.ndarray, prevalence: np.ndarray | None
) -> dict[str, np.ndarray]:
    """Return the exact intervals of four rates, each of shape (classes, 2).

    ``squares`` holds each cell's sum of squared weights, which gives each rate its own effective
    number of rows. For plain counts it is the table itself.
    """
    counts, squared = vars(class_counts(table)), vars(class_counts(squares))

    def interval(right: str, wrong: str, level: float = CONFIDENCE) -> np.ndarray:
        total = counts[right] + counts[wrong]
        scale = total / (squared[right] + squared[wrong])
        pairs = zip(counts[right] * scale, total * scale, strict=True)
        return np.array([exact_interval(successes, trials, level) for successes, trials in pairs])

    found, cleared = ("hits", "misses"), ("rejections", "false_alarms")
    with np.errstate(divide="ignore", invalid="ignore"):
        if prevalence is None:
            positive, negative = interval("hits", "false_alarms"), interval("rejections", "misses")
        else:
            # Both values rise with sensitivity and with specificity. Those two are independent,
            # so at this level both lie in their intervals with the stated confidence.
            level = CONFIDENCE**0.5
            positive, negative = _predictive_values(
                interval(*found, level), interval(*cleared, level), prevalence[:, None]
            )
        return {
            "Sensitivity": interval(*found),
            "Specificity": interval(*cleared),
            "Pos Pred Value": positive,
            "Neg Pred Value": negative,
        }


def class_statistics(table: np.ndarray, prevalence: np.ndarray | None) -> dict[str, np.ndarray]:
    """Return caret's statistics of each class. A prevalence replaces the table's own."""
    counts, total = class_counts(table), table.sum()
    with np.errstate(divide="ignore", invalid="ignore"):
        sensitivity, specificity = counts.sensitivity, counts.specificity
        if prevalence is None:
            prevalence = table.sum(axis=0) / total
            positive_value = counts.precision
            negative_value = counts.rejections / (counts.rejections + counts.misses)
        else:
            positive_value, negative_value = _predictive_values(
                sensitivity, specificity, prevalence
            )
        return {
            "Sensitivity": sensitivity,
            "Specificity": specificity,
            "Pos Pred Value": positive_value,
            "Neg Pred Value": negative_value,
            "Precision": counts.precision,
            "Recall": sensitivity,
            "F1": counts.f1,
            "Prevalence": prevalence,
            "Detection Rate": counts.hits / total,
            "Detection Prevalence": table.sum(axis=1) / total,
            "Balanced Accuracy": (sensitivity + specificity) / 2,
        }
