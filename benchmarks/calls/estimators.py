"""Each public class and family of methods, paired with the scikit-learn code that it replaces."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from feature_engine.selection import DropCorrelatedFeatures
from scipy.linalg import qr
from sklearn import ensemble, linear_model
from sklearn.base import BaseEstimator, is_classifier
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.feature_selection import (
    RFECV,
    SelectKBest,
    SelectorMixin,
    VarianceThreshold,
    mutual_info_classif,
    mutual_info_regression,
)
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from sklearn.utils.validation import validate_data
from xgboost import XGBClassifier, XGBRegressor

import sklearn_caretlike as caret
from sklearn_caretlike import models

FOLDS = 3
SIGMA = 0.02
LAMBDAS = [0.1, 0.01, 0.001]


class Pair(NamedTuple):
    """Two estimators that do the same work."""

    ours: Any
    peer: Any


Subject = dict[str, Pair]
"""A pair for each task that it can do."""


def search(estimator: Any, **grid: list) -> GridSearchCV:
    scoring = "accuracy" if is_classifier(estimator) else "neg_root_mean_squared_error"
    return GridSearchCV(estimator, grid, cv=FOLDS, scoring=scoring, error_score="raise")


def scaled(estimator: Any) -> Any:
    """Standardise once, outside any search, where our method does so in every fit."""
    return make_pipeline(StandardScaler(), estimator)


def tuned(
    method: Any, grid: dict | None, regression: Any = None, classification: Any = None, **fixed: Any
) -> Subject:
    settings = {"cv": FOLDS, "tune_grid": grid, "method_params": fixed, "random_state": 0}
    pairs = {
        "regression": Pair(caret.TrainRegressor(method, **settings), regression),
        "classification": Pair(caret.TrainClassifier(method, **settings), classification),
    }
    return {task: pair for task, pair in pairs.items() if pair.peer is not None}


def searches(regressor: type, classifier: type, fixed: dict, **grid: list) -> list[GridSearchCV]:
    return [search(build(**fixed), **grid) for build in (regressor, classifier)]


def wrapped(task: str, estimator: Any, **grid: list) -> Subject:
    return tuned(estimator, grid, **{task: search(estimator, **grid)})


class PivotedQR(SelectorMixin, BaseEstimator):
    """What a user would write to drop linear combinations, since no library has the step."""

    def fit(self, X: Any, y: Any = None) -> "PivotedQR":
        """Keep the columns whose pivots are more than rounding error."""
        triangle, order = qr(validate_data(self, X), mode="raw", pivoting=True)[1:]
        pivots = np.abs(triangle.diagonal())
        self.support_ = np.isin(np.arange(len(order)), order[pivots > 1e-7 * pivots[0]])
        return self

    def _get_support_mask(self) -> np.ndarray:
        return self.support_


def unsupervised(ours: Any, peer: Any) -> Subject:
    return {"regression": Pair(ours, peer)}


def by_task(build: Callable[..., Pair], regression: Any, classification: Any) -> Subject:
    return {"regression": build(regression), "classification": build(classification)}


LOGISTIC = linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky")
BOOSTED = {"max_leaf_nodes": 3, "min_samples_leaf": 10, "early_stopping": False}
NETWORK = {"hidden_layer_sizes": 3, "activation": "logistic", "solver": "lbfgs", "max_iter": 100}

PREDICTORS: dict[str, Subject] = {
    "any-estimator": wrapped("regression", linear_model.Ridge(), alpha=[1, 10])
    | wrapped("classification", DecisionTreeClassifier(random_state=0), max_depth=[2, 4]),
    "glm": tuned("glm", None, search(linear_model.LinearRegression()), search(LOGISTIC)),
    "glmnet": tuned(
        "glmnet",
        {"alpha": 0.5, "lambda": LAMBDAS},
        scaled(linear_model.ElasticNetCV(alphas=LAMBDAS, cv=FOLDS)),
        scaled(search(linear_model.LogisticRegression(l1_ratio=0.5, solver="saga"), C=[0.1, 1])),
    ),
    "lmStepAIC": tuned("lmStepAIC", None, search(models.StepwiseRegressor())),
    "randomGLM": tuned(
        "randomGLM",
        {"maxInteractionOrder": [1, 2]},
        *searches(
            models.RandomGLMRegressor,
            models.RandomGLMClassifier,
            {"n_bags": 10, "random_state": 0},
            max_interaction_order=[1, 2],
        ),
        nBags=10,
    ),
    "rpart": tuned(
        "rpart",
        {"cp": [0.01, 0.1]},
        *searches(
            DecisionTreeRegressor, DecisionTreeClassifier, {"min_samples_leaf": 7}, max_depth=[2, 5]
        ),
    ),
    "rf": tuned(
        "rf",
        {"mtry": [2, 4]},
        search(ensemble.RandomForestRegressor(10, min_samples_split=6), max_features=[2, 4]),
        search(ensemble.RandomForestClassifier(10), max_features=[2, 4]),
        ntree=10,
    ),
    "gbm": tuned(
        "gbm",
        {"interaction.depth": 2, "n.trees": [25, 50]},
        *searches(
            ensemble.HistGradientBoostingRegressor,
            ensemble.HistGradientBoostingClassifier,
            BOOSTED,
            max_iter=[25, 50],
        ),
    ),
    "adaboost": tuned(
        "adaboost",
        {"nIter": [3, 6]},
        classification=search(
            ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3)), n_estimators=[3, 6]
        ),
    ),
    "xgbTree": tuned(
        "xgbTree",
        {"nrounds": [10, 20], "max_depth": 3},
        *searches(
            XGBRegressor, XGBClassifier, {"max_depth": 3, "n_jobs": 1}, n_estimators=[10, 20]
        ),
    ),
    "svmRadial": tuned(
        "svmRadial",
        {"sigma": SIGMA, "C": [0.5, 1]},
        *map(scaled, searches(SVR, SVC, {"gamma": SIGMA}, C=[0.5, 1])),
    ),
    "gaussprRadial": tuned(
        "gaussprRadial",
        {"sigma": SIGMA},
        scaled(
            search(
                GaussianProcessRegressor(
                    RBF((2 * SIGMA) ** -0.5), alpha=1, optimizer=None, normalize_y=True
                )
            )
        ),
    ),
    "knn": tuned(
        "knn",
        {"k": [5, 9]},
        *searches(KNeighborsRegressor, KNeighborsClassifier, {}, n_neighbors=[5, 9]),
    ),
    "pls": tuned("pls", {"ncomp": [1, 3]}, search(PLSRegression(scale=False), n_components=[1, 3])),
    "pcr": tuned(
        "pcr",
        {"ncomp": [1, 3]},
        search(make_pipeline(PCA(), linear_model.LinearRegression()), pca__n_components=[1, 3]),
    ),
    "lda": tuned("lda", None, classification=search(LinearDiscriminantAnalysis())),
    "qda": tuned(
        "qda",
        None,
        classification=search(QuadraticDiscriminantAnalysis(reg_param=0.01)),
        singular="shrink",
    ),
    "naive_bayes": tuned("naive_bayes", {"usekernel": False}, classification=search(GaussianNB())),
    "multinom": tuned(
        "multinom", {"decay": [0.05, 0.5]}, classification=search(LOGISTIC, C=[10, 1])
    ),
    "nnet": tuned(
        "nnet",
        {"size": 3, "decay": [0.1, 1]},
        *map(scaled, searches(MLPRegressor, MLPClassifier, NETWORK, alpha=[0.1, 1])),
    ),
}

TRANSFORMERS: dict[str, Subject] = {
    "NearZeroVarDropper": unsupervised(caret.NearZeroVarDropper(), VarianceThreshold()),
    "CorrelationFilter": unsupervised(
        caret.CorrelationFilter(), DropCorrelatedFeatures(threshold=0.9)
    ),
    "LinearComboFilter": unsupervised(caret.LinearComboFilter(), PivotedQR()),
    "PreProcess": unsupervised(caret.PreProcess(), StandardScaler()),
    "PreProcess-median": unsupervised(
        caret.PreProcess("medianImpute"), SimpleImputer(strategy="median")
    ),
    "PreProcess-knn": unsupervised(caret.PreProcess("knnImpute"), scaled(KNNImputer())),
    "PreProcess-power": unsupervised(
        caret.PreProcess("YeoJohnson"), PowerTransformer(standardize=False)
    ),
    "PreProcess-pca": unsupervised(caret.PreProcess("pca"), scaled(PCA(0.95))),
    "VarImp": by_task(
        lambda score: Pair(caret.VarImp(max_features=5), SelectKBest(score, k=5)),
        mutual_info_regression,
        mutual_info_classif,
    ),
    "RecursiveFeatureSelector": by_task(
        lambda model: Pair(
            caret.RecursiveFeatureSelector("glm", sizes=[3, 6], cv=FOLDS, random_state=0),
            RFECV(model, step=0.34, cv=FOLDS),
        ),
        linear_model.LinearRegression(),
        LOGISTIC,
    ),
}
