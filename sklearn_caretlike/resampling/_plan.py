"""Resolve everything that ``cv=`` accepts into named splits."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneOut

from .._data.sample import Sample, Split
from .._messages import check_count, counted
from .._seeds import seeded_splitter
from ._control import TrainControl
from ._given import check_pairs, splits_of


@dataclass(frozen=True)
class Plan:
    """The splits of one fit, and how their scores are to be combined."""

    method: str
    """A `TrainControl` method, or ``"given"``."""
    splits: Sequence[Split]
    names: list[str]
    description: str

    def fingerprint(self) -> str:
        """Identify the splits, so that only scores from the same ones are ever paired."""
        checksum = 0
        for train, test in self.splits:
            marks = np.append(test, [len(train), train.sum()]).astype("<i8")
            checksum = crc32(marks.data, checksum)
        return f"{len(self.splits)}-{checksum:08x}"

    def held_out_ratio(self) -> float:
        """Return the mean number of test rows for each distinct training row."""
        some = self.splits[:: max(len(self.splits) // 10, 1)]
        return float(
            np.mean([len(test) / np.count_nonzero(np.bincount(train)) for train, test in some])
        )


def make_plan(cv: Any, sample: Sample, seed: int) -> Plan:
    """Draw or check the splits. ``seed`` serves a splitter that has none of its own."""
    if isinstance(cv, str):
        cv = TrainControl(cv)
    elif isinstance(cv, Integral) or cv is None:
        cv = TrainControl("cv", 5 if cv is None else check_count("cv", cv, 2))
    elif isinstance(cv, LeaveOneOut):
        cv = TrainControl("LOOCV")
    if isinstance(cv, TrainControl):
        return _plan_of(cv, sample, seed)
    if isinstance(cv, type):
        raise ValueError(f"cv must be an instance, not a class. Write {cv.__name__}().")
    if hasattr(cv, "split"):
        splits, source = splits_of(seeded_splitter(cv, seed), sample), type(cv).__name__
    elif isinstance(cv, Iterable):
        splits, source = check_pairs(cv, len(sample), sample.groups), "Given"
    else:
        raise ValueError(
            "cv must be a TrainControl, its method's name, a number of folds, a splitter or a "
            f"list of (train, test) pairs; got {cv!r}."
        )
    description = f"{source} ({counted(len(splits), 'split')})"
    return Plan("given", splits, _numbered("Resample", len(splits)), description)


def _numbered(prefix: str, count: int) -> list[str]:
    width = len(str(count))
    return [f"{prefix}{number:0{width}}" for number in range(1, count + 1)]


def _plan_of(control: TrainControl, sample: Sample, seed: int) -> Plan:
    method = control.method
    if method == "none":
        return Plan(method, [], [], "None")
    if method == "oob":
        if sample.groups is not None:
            raise ValueError(
                "cv='oob' cannot keep groups, or copies of a row, together. Use 'cv' or 'boot'."
            )
        rows = np.arange(len(sample))
        return Plan(method, [Split(rows, rows)], ["OOB"], "Out-of-Bag")
    y: Any = sample.y
    if sample.classes is not None:  # known to be classes, however many or few rows they have
        y = pd.Categorical.from_codes(y, sample.classes.labels, validate=False)
    state = seeded_splitter(control, seed).random_state
    splits = control._draw(sample.y, y, sample.groups, state, is_regression=sample.classes is None)
    count = len(splits)
    names = _numbered("Fold" if method in ("cv", "LOOCV") else "Resample", count)
    if method == "repeatedcv" and control.index is None:
        folds = _numbered("Fold", control.number)
        names = [f"{fold}.{rep}" for rep in _numbered("Rep", control.repeats) for fold in folds]
    window = "a fixed" if control.fixed_window else "no fixed"
    description = {
        "boot": f"Bootstrapped ({count} reps)",
        "boot632": f"Bootstrapped ({count} reps, .632 rule)",
        "cv": f"Cross-Validated ({count} fold)",
        "repeatedcv": f"Cross-Validated ({control.number} fold, repeated {control.repeats} times)",
        "LGOCV": f"Repeated Train/Test Splits ({count} reps, {control.p:.0%})",
        "LOOCV": f"Leave-One-{'' if sample.groups is None else 'Group-'}Out Cross-Validation",
        "timeslice": f"Rolling Forecasting Origin ({control.horizon} held out, {window} window)",
    }[method]
    return Plan(method, splits, names, description)
