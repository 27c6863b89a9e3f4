"""The only place for private scikit-learn names and differences between its versions."""

from typing import Any

from sklearn.metrics._scorer import _BaseScorer
from sklearn.utils import _safe_indexing as safe_indexing
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import _check_feature_names_in as input_feature_names

__all__ = ["input_feature_names", "safe_indexing"]


def requested_output(transformer: Any) -> str:
    """Return the container that ``set_output`` or the global configuration asks for."""
    return _get_output_config("transform", transformer)["dense"]


def response_methods(scorer: Any) -> tuple[str, ...]:
    """Return the prediction methods that a ``make_scorer`` scorer may call; none for others."""
    if not isinstance(scorer, _BaseScorer):
        return ()
    methods = scorer._response_method
    return (methods,) if isinstance(methods, str) else tuple(methods)


def scorer_name(scorer: Any) -> str:
    """Name a scorer after its function, with ``neg_`` where it turns a loss into a gain."""
    if isinstance(scorer, _BaseScorer):
        return ("neg_" if scorer._sign < 0 else "") + scorer_name(scorer._score_func)
    name = getattr(scorer, "__name__", "")
    return name if name.isidentifier() else "score"
