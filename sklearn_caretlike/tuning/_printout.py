"""The print-out of a fitted ``Train*``, laid out as caret's."""

from typing import Any

import pandas as pd

from .._data.sample import Sample
from .._display.numbers import format_table
from .._display.report import Block, Grid
from .._messages import counted, quoted
from ..methods import Method
from ..preprocessing import PreProcess
from ..resampling._plan import Plan
from ._candidates import Candidates
from ._coefficients import flat_steps
from ._judge import Judge
from ._preparation import Preparation

SIZES_SHOWN = 6


def describe_setup(
    method: Method, sample: Sample, rows: Preparation, plan: Plan, judge: Judge
) -> dict[str, Any]:
    """Put into words, while they are at hand, the facts that the print-out starts with."""
    named = dict(rows.fitted_steps)
    n_predictors = sample.X.shape[1]
    if "formula" in named:
        n_predictors = len({source for column in named["formula"].sources_ for source in column})
    counts = [counted(len(sample), "sample"), counted(n_predictors, "predictor")]
    if sample.classes is not None:
        shown = quoted(sample.labels[sample.classes.order], 10)
        counts.append(f"{counted(len(sample.classes), 'class')}: {shown}")
    width = max(line.index(" ") for line in counts)
    lines = ["No pre-processing", f"Resampling: {plan.description}"]
    if "preprocess" in named:
        parts = [words for part in flat_steps(named["preprocess"]) for words in _actions(part)]
        lines[0] = f"Pre-processing: {', '.join(parts)}"
    if plan.splits and plan.method != "oob":
        sizes = [str(len(split.train)) for split in plan.splits[:SIZES_SHOWN]]
        more = ["..."] * (len(plan.splits) > SIZES_SHOWN)
        lines.append(f"Summary of sample sizes: {', '.join(sizes + more)}")
    if sampling := rows.sampling.description:
        when = "prior to" if rows.sampling.direction else "after"
        order = f" {when} pre-processing" if "preprocess" in named else ""
        lines.append(f"Additional sampling using {sampling}{order}")
    if judge.positive is not None and any(metric.one_sided for metric in judge.metrics):
        lines.append(f"Positive class: {quoted([sample.labels[judge.positive]])}")
    return {
        "name": method.name,
        "label": method.label,
        "n_rows": len(sample),
        "plan": plan.description,
        "counts": "\n".join(" " * (width - line.index(" ")) + line for line in counts),
        "resampling": "\n".join(lines),
        "metrics": list(judge.names) if plan.splits else [],
        "greater_is_better": judge.greater_is_better,
    }


def _actions(step: Any) -> list[str]:
    return step._actions() if isinstance(step, PreProcess) else [type(step).__name__]


def describe_rule(selection: Any, judge: Judge) -> str:
    """Say how the winner was picked."""
    if callable(selection):
        return "A custom rule was used to select the optimal model."
    rule = {
        "best": f"the {'largest' if judge.greater_is_better else 'smallest'} value",
        "oneSE": "the one SE rule",
        "tolerance": "a tolerance of 1.5%",
    }[selection]
    return f"{judge.chooser} was used to select the optimal model using {rule}."


def describe_choice(candidates: Candidates, winner: int, selection: Any, judge: Judge) -> list[str]:
    """Say which candidate won and why, and what should make the reader look again."""
    if len(candidates) == 1:
        return []
    notes = [describe_rule(selection, judge)]
    if selection in ("oneSE", "tolerance") and not candidates.has_known_order():
        notes.append(
            "Which candidate is simpler is not known, so the grid's own order was used, with the "
            "first as the simplest."
        )
    were = (
        "value used for the model was"
        if len(candidates.names) == 1
        else "values used for the model were"
    )
    notes.append(f"The final {were} {candidates.labels()[winner]}.")
    if edges := candidates.edges(winner):
        notes.append(
            f"That is on the edge of the grid ({' and '.join(edges)}), so try a wider one."
        )
    return notes


def train_report(
    setup: dict[str, Any], results: pd.DataFrame, winner: int, notes: list[str], aliased: list[str]
) -> list[Block]:
    """Assemble the print-out."""
    blocks: list[Block] = [setup["label"], setup["counts"], setup["resampling"]]
    metrics = setup["metrics"]
    n_parameters = results.columns.get_loc(metrics[0]) if metrics else results.shape[1]
    if metrics:
        across = " across tuning parameters" if len(results) > 1 else ""
        blocks[-1] = f"{blocks[-1]}\nResampling results{across}:"
    if results.shape[1]:
        cells = format_table(results.iloc[:, : n_parameters + len(metrics)])
        blocks.append(Grid(cells, index=False, keep=winner))
    if aliased:
        notes = [*notes, f"Aliased with earlier terms, and left out: {quoted(aliased)}."]
    return blocks + ["\n".join(notes)] * bool(notes)
