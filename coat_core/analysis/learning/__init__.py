"""Learn a measure by descending a smooth count of inversions (ours), and judge it on rows that it did not see."""

from coat_core.analysis.learning.learner import MeasureLearner
from coat_core.analysis.learning.trial import Trial, learn_measure

__all__ = ["MeasureLearner", "Trial", "learn_measure"]
