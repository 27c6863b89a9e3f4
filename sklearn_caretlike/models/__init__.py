"""The learners that this package writes itself, as ordinary scikit-learn estimators."""

from ._glm import GLMClassifier, GLMRegressor
from ._glm_summary import GLMSummary

__all__ = ["GLMClassifier", "GLMRegressor", "GLMSummary"]
