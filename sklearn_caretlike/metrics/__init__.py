"""The metric table, confusion statistics and the scorer."""

from ._functions import available_metrics, metric_value, post_resample
from ._scorer import PostResampleScorer

__all__ = ["PostResampleScorer", "available_metrics", "metric_value", "post_resample"]
