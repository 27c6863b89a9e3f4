"""Linear models that choose their own terms."""

from dataclasses import replace

from ..models import RandomGLMClassifier, RandomGLMRegressor, StepwiseClassifier, StepwiseRegressor
from ._method import Method, at_least

HIGHEST_USUAL_ORDER = 3

_LM_STEP = Method(
    "lmStepAIC",
    "Linear Regression with Stepwise Selection",
    regressor=StepwiseRegressor,
    parameters={"k": "k", "direction": "direction"},
    simplest_first={"k": -1},
    ignores_scale=True,
    refused={"trace": "The search prints nothing. Its steps are in final_model_.steps_."},
)
METHODS = [
    _LM_STEP,
    replace(
        _LM_STEP,
        name="glmStepAIC",
        label="Generalized Linear Model with Stepwise Selection",
        classifier=StepwiseClassifier,
        parameters={**_LM_STEP.parameters, "family": "family"},
    ),
    Method(
        "randomGLM",
        "Ensembles of Generalized Linear Models",
        regressor=RandomGLMRegressor,
        classifier=RandomGLMClassifier,
        parameters={
            "maxInteractionOrder": "max_interaction_order",
            "nBags": "n_bags",
            "nFeaturesInBag": "n_features_in_bag",
            "nCandidateCovariates": "n_candidates",
        },
        grid=lambda given: {
            "maxInteractionOrder": range(1, min(given.length, HIGHEST_USUAL_ORDER) + 1)
        },
        random=lambda given: {
            "maxInteractionOrder": given.rng.integers(1, HIGHEST_USUAL_ORDER + 1, given.length)
        },
        bounds=at_least(maxInteractionOrder=1),
        simplest_first={
            "maxInteractionOrder": 1,
            "nCandidateCovariates": 1,
            "nFeaturesInBag": 1,
            "nBags": 1,
        },
    ),
]
