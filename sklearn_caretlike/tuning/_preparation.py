"""Take all the rows from the raw table to what the final model is fitted to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._data.sample import Sample
from ..resampling._sampling import Sampling
from ._steps import Step, apply_steps, check_complete, count_shared, fit_steps


@dataclass(frozen=True)
class Preparation:
    """The rows at each stage on their way to the model."""

    shared: Sample
    """All the rows, after the steps that the resamples share."""
    unshared_steps: list[Step]
    """The steps that each resample fits for itself."""
    sampling: Sampling
    fitted_steps: list[tuple[str, Any]]
    ready: Sample
    """The user's rows, each once, after all the steps."""
    training: Sample
    """What the final model learns from: ``ready``, after any sampling."""


def prepare(
    sample: Sample, steps: list[Step], sampling: Sampling, *, needs_complete_rows: bool
) -> Preparation:
    """Fit the steps and sample the rows, in the order that each resample follows too."""
    n_shared = count_shared(steps)
    shared_steps, shared = fit_steps(steps[:n_shared], sample)
    if sampling.direction is None:
        learned_steps, ready = fit_steps(steps[n_shared:], shared)
        drawn = ready
    else:
        rows = sampling.draw(shared, np.arange(len(shared)))
        learned_steps, drawn = fit_steps(steps[n_shared:], shared.take(rows))
        ready = shared.with_X(apply_steps(learned_steps, shared.X))
    fitted = shared_steps + learned_steps
    if needs_complete_rows:
        check_complete(ready.X, fitted)
    return Preparation(shared, steps[n_shared:], sampling, fitted, ready, sampling.resample(drawn))
