"""The learners that this package writes itself, as ordinary scikit-learn estimators."""

from ._glm import GLMClassifier, GLMRegressor
from ._glm_summary import GLMSummary
from ._trees.forest import ForestClassifier, ForestRegressor
from ._trees.node_table import TreeSummary
from ._trees.tree import TreeClassifier, TreeRegressor

__all__ = [
    "ForestClassifier",
    "ForestRegressor",
    "GLMClassifier",
    "GLMRegressor",
    "GLMSummary",
    "TreeClassifier",
    "TreeRegressor",
    "TreeSummary",
]
