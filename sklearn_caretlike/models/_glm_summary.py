"""Inference for generalised linear models: tests of coefficients and measures of fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtr, stdtr

from .._display.numbers import format_number, format_p_value, format_table
from .._display.report import Block, Fields, Grid, Printable
from .._messages import quoted
from .._public import public
from ._families import Family
from ._newton import Solution

_TITLES = {
    "gaussian": "Linear regression",
    "binomial": "Logistic regression",
    "poisson": "Poisson regression",
    "multinomial": "Multinomial logistic regression",
}
_STARS = {0.001: "***", 0.01: "** ", 0.05: "*  ", 0.1: ".  "}


def fit_statistics(
    solution: Solution, family: Family, y: np.ndarray, weights: np.ndarray, intercept: bool
) -> dict[str, float]:
    """Return the measures of fit that R reports."""
    n, n_coefficients = len(weights), solution.coefficients.size
    is_linear = family.name == "gaussian"
    n_parameters = n_coefficients + is_linear  # least squares also estimates the variance
    deviance, null = np.float64(solution.deviance), np.float64(solution.null_deviance)
    df_residual = n * len(y) - n_coefficients
    with np.errstate(divide="ignore", invalid="ignore"):
        log_likelihood = family.log_likelihood(y, weights, deviance)
        statistics = {
            "n": n,
            "df_residual": df_residual,
            "deviance": deviance,
            "null_deviance": null,
            "log_likelihood": log_likelihood,
            "AIC": 2 * n_parameters - 2 * log_likelihood,
            "BIC": np.log(n) * n_parameters - 2 * log_likelihood,
        }
        if is_linear:
            df_model, variance = n_coefficients - intercept, deviance / (df_residual or np.nan)
            f_value = (null - deviance) / (df_model or np.nan) / variance
            statistics |= {
                "sigma": np.sqrt(variance),
                "R2": 1 - deviance / null,
                "adjusted_R2": 1 - variance / (null / (n - intercept)),
                "F": f_value,
                "F_p_value": fdtrc(df_model, df_residual, f_value),
                "SST": null,
                "SSR": null - deviance,
                "SSE": deviance,
            }
    return {name: float(value) for name, value in statistics.items()}


def coefficient_table(
    index: pd.Index,
    estimates: np.ndarray,
    errors: np.ndarray,
    family: str,
    statistics: dict[str, float],
) -> pd.DataFrame:
    """Add Wald tests and, on the log-odds scale, odds ratios to the estimates."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio = estimates / errors
        lower = -np.abs(ratio)
        tail = stdtr(statistics["df_residual"], lower) if family == "gaussian" else ndtr(lower)
        columns = {
            "estimate": estimates,
            "std_error": errors,
            "statistic": ratio,
            "p_value": 2 * tail,
        }
        if family in ("binomial", "multinomial"):
            columns["odds_ratio"] = np.exp(estimates)
    return pd.DataFrame(columns, index=index)


@public("models")
@dataclass(frozen=True, repr=False, eq=False)
class GLMSummary(Printable):
    """What ``summary()`` of a linear model returns. It prints as R's does.

    Attributes
    ----------
    coefficients : pandas.DataFrame
        The coefficient table.
    statistics : pandas.Series
        ``n``, ``df_residual``, ``deviance``, ``null_deviance``, ``log_likelihood``, ``AIC`` and
        ``BIC``. For least squares also ``sigma``, ``R2``, ``adjusted_R2``, ``F``, ``F_p_value``
        and the total, regression and error sums of squares, ``SST``, ``SSR`` and ``SSE``.
    family : str
        The family that was fitted.
    classes : list
        The classes, the reference first; empty for a regression.
    separated : bool
        Whether some coefficients have no finite estimate.

    Examples
    --------
    >>> from sklearn_caretlike import train
    >>> from sklearn_caretlike.datasets import load_sacramento
    >>> summary = train("price ~ sqft", load_sacramento(), method="lm", cv="none").summary()
    >>> print(summary.statistics["R2"].round(3))
    0.589
    """

    coefficients: pd.DataFrame
    statistics: pd.Series
    family: str
    classes: list[Any]
    separated: bool

    def _report(self) -> list[Block]:
        title = _TITLES[self.family]
        if self.classes:
            title += f": the log-odds of {quoted(self.classes[1:])} against {self.classes[0]!r}"
        notes = "Significance: *** 0.001, ** 0.01, * 0.05, . 0.1"
        estimates = self.coefficients["estimate"]
        if len(aliased := estimates.index[estimates.isna()].get_level_values("term").unique()):
            notes += f"\nAliased with earlier terms, and left out: {quoted(aliased, 12)}."
        if self.separated:
            notes += "\nThe outcome is perfectly separated, so some estimates are not finite."
        return [title, Grid(self._cells(), shorten=False), notes, Fields(self._measures())]

    def _cells(self) -> pd.DataFrame:
        letter = "t" if self.family == "gaussian" else "z"
        cells = format_table(self.coefficients).rename_axis(
            [None] * self.coefficients.index.nlevels
        )
        cells["statistic"] = [
            f"{value:.2f}".replace("nan", "NaN") for value in self.coefficients["statistic"]
        ]
        cells["p_value"] = [
            f"{format_p_value(p)} {next((s for level, s in _STARS.items() if p < level), '   ')}"
            for p in self.coefficients["p_value"]
        ]
        headers = [
            "Estimate",
            "Std. Error",
            f"{letter} value",
            f"Pr(>|{letter}|)    ",
            "Odds ratio",
        ]
        return cells.set_axis(headers[: cells.shape[1]], axis=1)

    def _measures(self) -> list[tuple[str, str]]:
        shown = {name: format_number(value, 5) for name, value in self.statistics.items()}
        shown |= {n: f"{v:.5g}" for n, v in self.statistics.items() if abs(v) >= 1e9}
        freedom = f"on {shown['df_residual']} degrees of freedom"
        if self.family == "gaussian":
            p_value = format_p_value(self.statistics["F_p_value"])
            measures = [
                ("Residual standard error", f"{shown['sigma']} {freedom}"),
                ("R-squared", f"{shown['R2']} (adjusted {shown['adjusted_R2']})"),
                ("F statistic", f"{shown['F']} (p-value {p_value})"),
                ("Total sum of squares", shown["SST"]),
                ("Regression sum of squares", shown["SSR"]),
                ("Error sum of squares (deviance)", shown["SSE"]),
            ]
        else:
            measures = [
                ("Null deviance", shown["null_deviance"]),
                ("Residual deviance", f"{shown['deviance']} {freedom}"),
            ]
        return [*measures, ("AIC", shown["AIC"]), ("BIC", shown["BIC"])]
