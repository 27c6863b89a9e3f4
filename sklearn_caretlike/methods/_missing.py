"""Say what to use in place of a method that the catalogue lacks."""

from collections.abc import Collection

from .._messages import suggestion

_STANDS_IN_FOR = {
    "adaboost": "ada AdaBoost.M1 AdaBag",
    "gaussprRadial": "gaussprLinear gaussprPoly krlsRadial rvmRadial gam gamLoess gamSpline bam",
    "gbm": "C5.0 earth gcvEarth bagEarth cubist LogitBoost blackboost bstTree gamboost gbm_h2o",
    "glm": "bayesglm polr LMT",
    "glmnet": "glmboost xgbLinear BstLm plr penalized regLogistic relaxo glmnet_h2o",
    "knn": "kknn ownn snn",
    "lasso": "lars lars2 blasso rqlasso",
    "lda": "lda2 fda mda pda sda sparseLDA stepLDA Linda",
    "lm": "rlm nnls",
    "lmStepAIC": "leapBackward leapForward leapSeq",
    "nnet": "mlp mlpML mlpWeightDecay neuralnet brnn dnn monmlp pcaNNet",
    "pls": "kernelpls simpls widekernelpls spls plsRglm",
    "qda": "rda stepQDA QdaCov",
    "rf": "cforest parRF Rborist RRF wsrf qrf",
    "rpart": "ctree ctree2 rpart1SE C5.0Tree J48 evtree M5 PART JRip",
    "svmLinear": "svmLinear2 svmLinear3 svmLinearWeights lssvmLinear",
    "svmRadial": "svmRadialCost svmRadialSigma svmRadialWeights lssvmRadial",
    "xgbTree": "xgbDART",
}
NEAREST = {name: ours for ours, names in _STANDS_IN_FOR.items() for name in names.split()}
"""For names in caret, our nearest method in kind."""


def explain_missing(name: str, known: Collection[str]) -> str:
    """Point to the nearest method in kind if caret has this name, and else in spelling."""
    in_kind = {theirs.lower(): ours for theirs, ours in NEAREST.items()}.get(name.lower())
    hint = f" The nearest in kind is {in_kind!r}." if in_kind else suggestion(name, known)
    return (
        f"There is no method {name!r}.{hint} available_methods() lists them all. Any "
        "scikit-learn estimator works too, as in method=HuberRegressor()."
    )
