"""The resampling engine, the selection rules and the ``Train*`` estimators."""

from ._estimators import TrainClassifier, TrainRegressor
from ._train import train

__all__ = ["TrainClassifier", "TrainRegressor", "train"]
