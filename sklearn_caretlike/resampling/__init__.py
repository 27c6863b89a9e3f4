"""Ways to split rows."""

from ._control import TrainControl
from ._partition import StratifiedPartition

__all__ = ["StratifiedPartition", "TrainControl"]
