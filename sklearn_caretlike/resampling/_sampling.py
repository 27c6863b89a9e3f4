"""Balance the classes of training rows: by drawing rows, or with imbalanced-learn's samplers."""

from dataclasses import dataclass, replace
from typing import Any
from zlib import crc32

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._data.sample import Sample
from .._data.tables import as_table, float_matrix, numeric_mask
from .._seeds import seeded


@dataclass(frozen=True)
class Sampling:
    """What ``sampling=`` asks for. With neither a direction nor a sampler, it changes nothing."""

    direction: str | None = None
    """``"up"`` or ``"down"``: `draw` picks rows, before the preprocessing."""
    sampler: Any = None
    """An object with ``fit_resample``: `resample` runs it, after the preprocessing."""
    seed: int = 0

    @property
    def description(self) -> str:
        """Its name in a print-out; empty if there is no sampling."""
        if self.sampler is not None:
            return type(self.sampler).__name__
        return f"{self.direction}-sampling" if self.direction else ""

    def draw(self, sample: Sample, rows: np.ndarray) -> np.ndarray:
        """Repeat or drop some of ``rows``, so that the classes among them are equally large."""
        if self.direction is None:
            return rows
        # Seeded by the rows themselves, so it is the same whichever task or worker asks.
        rng = np.random.default_rng([self.seed, crc32(rows.astype(np.int64).tobytes())])
        y = sample.y[rows]
        counts = np.ones(len(rows), bool) if sample.weights is None else sample.weights[rows] > 0
        classes = [np.flatnonzero(counts & (y == code)) for code in np.unique(y[counts])]
        sizes, kept = [len(members) for members in classes], [np.flatnonzero(~counts)]
        for members in classes:
            if self.direction == "up":
                kept += [members, rng.choice(members, max(sizes) - len(members))]
            else:
                kept.append(rng.choice(members, min(sizes), replace=False))
        return rows[np.sort(np.concatenate(kept))]

    def resample(self, sample: Sample) -> Sample:
        """Return what the sampler makes of these rows. Rows that it makes up have no groups."""
        if self.sampler is None or len(np.unique(sample.y)) < 2:
            return sample
        assert sample.classes is not None
        table = as_table(sample.X, accept_sparse=True)
        if not numeric_mask(table).all():
            raise ValueError(
                f"{self.description} needs numbers, but this model codes its own text columns. "
                "Pass the encoder as preprocess=, or use sampling='up' or 'down'."
            )
        sampler = clone(self.sampler, safe=False)
        X, labels = sampler.fit_resample(float_matrix(table).copy(), sample.decode(sample.y))
        if isinstance(table, pd.DataFrame):
            X = pd.DataFrame(X, columns=table.columns)
        y = sample.classes.encode(np.asarray(labels))
        if len(np.unique(y)) < len(np.unique(sample.y)):
            raise ValueError(f"{self.description} removed a whole class. Use a milder sampler.")
        if hasattr(sampler, "sample_indices_"):
            return replace(sample.with_X(None).take(sampler.sample_indices_), X=X, y=y)
        if sample.weights is not None:
            raise self.cannot_carry("case weights")
        return Sample(X, y, sample.classes)

    def cannot_carry(self, what: str) -> ValueError:
        """Explain that the sampler's rows cannot be traced to the user's."""
        return ValueError(
            f"{self.description} does not say which rows its output comes from, so the {what} "
            "cannot reach the model. Leave them out, or use sampling='up' or 'down'."
        )


def make_sampling(sampling: Any, seed: int) -> Sampling:
    """Check ``sampling=``. ``seed`` also serves a sampler that has none of its own."""
    if sampling is None or (isinstance(sampling, str) and sampling in ("up", "down")):
        return Sampling(sampling, seed=seed)
    if isinstance(sampling, type) or not hasattr(sampling, "fit_resample"):
        raise ValueError(
            "sampling must be 'up', 'down' or a sampler instance with fit_resample, such as "
            f"imbalanced-learn's SMOTE(); got {sampling!r}."
        )
    return Sampling(
        sampler=seeded(clone(sampling), seed) if hasattr(sampling, "get_params") else sampling
    )
