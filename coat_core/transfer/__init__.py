"""Predict an outcome from the inversions that a new case would add."""

from coat_core.transfer.estimators import CoATClassifier, CoATRegressor

__all__ = ["CoATClassifier", "CoATRegressor"]
