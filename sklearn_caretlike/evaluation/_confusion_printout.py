"""The print-out of a confusion report, laid out as caret's."""

from typing import Any

import pandas as pd

from .._display.numbers import format_number, format_p_value, format_share
from .._display.report import Block, Fields, Grid

_SHOWN = [
    "Sensitivity",
    "Specificity",
    "Pos Pred Value",
    "Neg Pred Value",
    "Precision",
    "F1",
    "Prevalence",
    "Detection Rate",
    "Detection Prevalence",
    "Balanced Accuracy",
]
_GAP = ("", "")


def confusion_report(
    table: pd.DataFrame,
    overall: pd.Series,
    by_class: pd.DataFrame,
    intervals: pd.DataFrame,
    pos_label: Any,
    source: str,
) -> list[Block]:
    """Assemble the print-out. ``source`` says where the predictions came from, if that is known."""
    blocks: list[Block] = ["Confusion Matrix and Statistics", *[source] * bool(source)]
    blocks.append(Grid(table.map(format_number)))
    interval = ", ".join(format_share(overall[end]) for end in ("AccuracyLower", "AccuracyUpper"))
    pairs = [
        ("Accuracy", format_share(overall["Accuracy"])),
        ("95% CI", f"({interval})"),
        ("No Information Rate", format_share(overall["AccuracyNull"])),
        ("P-Value [Acc > NIR]", format_p_value(overall["AccuracyPValue"])),
        _GAP,
        ("Kappa", format_share(overall["Kappa"]) if overall["Kappa"] else "0"),
        _GAP,
        ("Mcnemar's Test P-Value", format_p_value(overall["McnemarPValue"])),
    ]
    rates = by_class[_SHOWN].map(format_share)
    ends = intervals[["Lower", "Upper"]].map(format_share)
    ranges = "(" + ends["Lower"] + ", " + ends["Upper"] + ")"
    if len(rates) == 1:
        pairs += [_GAP, *rates.iloc[0].items(), _GAP, ("'Positive' Class", str(pos_label))]
        return [*blocks, Fields(pairs), "95% CI:", Fields(list(ranges.droplevel(0).items()))]
    rates.index = [f"Class: {label}" for label in rates.index]
    blocks += ["Overall Statistics", Fields(pairs), "Statistics by Class:", Grid(rates.T)]
    names = ranges.index.unique("Statistic").tolist()
    cells = pd.DataFrame(ranges.to_numpy().reshape(len(rates), -1), rates.index, names)
    return [*blocks, "95% CI by Class:", Grid(cells)]
