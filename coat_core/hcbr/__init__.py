"""Hypergraph case-based reasoning (Alexandre Quemy, 2018): classification of sets, with no distance at all."""

from coat_core.hcbr.classifier import HCBRClassifier
from coat_core.hcbr.explanation import HCBRExplanation

__all__ = ["HCBRClassifier", "HCBRExplanation"]
