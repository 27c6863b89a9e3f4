"""The learners that this package writes itself, as ordinary scikit-learn estimators."""

from ._boosting.ada import AdaBoostM1Classifier
from ._boosting.gbm import GBMClassifier, GBMRegressor
from ._boosting.xgb import XGBTreeClassifier, XGBTreeRegressor
from ._components import PCRRegressor, PLSClassifier, PLSRegressor
from ._discriminant import LDAClassifier, NaiveBayesClassifier, QDAClassifier
from ._elastic_net.estimators import GLMNetClassifier, GLMNetRegressor
from ._glm import GLMClassifier, GLMRegressor
from ._glm_summary import GLMSummary
from ._kernels.gaussian_process import GaussianProcessClassifier, GaussianProcessRegressor
from ._kernels.svm import SVMClassifier, SVMRegressor
from ._neighbours import KNNClassifier, KNNRegressor
from ._networks import MultinomClassifier, NetworkClassifier, NetworkRegressor
from ._random_glm import RandomGLMClassifier, RandomGLMRegressor
from ._stepwise import StepwiseClassifier, StepwiseRegressor, StepwiseSummary
from ._trees.forest import ForestClassifier, ForestRegressor
from ._trees.node_table import TreeSummary
from ._trees.tree import TreeClassifier, TreeRegressor

__all__ = [
    "AdaBoostM1Classifier",
    "ForestClassifier",
    "ForestRegressor",
    "GBMClassifier",
    "GBMRegressor",
    "GLMClassifier",
    "GLMNetClassifier",
    "GLMNetRegressor",
    "GLMRegressor",
    "GLMSummary",
    "GaussianProcessClassifier",
    "GaussianProcessRegressor",
    "KNNClassifier",
    "KNNRegressor",
    "LDAClassifier",
    "MultinomClassifier",
    "NaiveBayesClassifier",
    "NetworkClassifier",
    "NetworkRegressor",
    "PCRRegressor",
    "PLSClassifier",
    "PLSRegressor",
    "QDAClassifier",
    "RandomGLMClassifier",
    "RandomGLMRegressor",
    "SVMClassifier",
    "SVMRegressor",
    "StepwiseClassifier",
    "StepwiseRegressor",
    "StepwiseSummary",
    "TreeClassifier",
    "TreeRegressor",
    "TreeSummary",
    "XGBTreeClassifier",
    "XGBTreeRegressor",
]
