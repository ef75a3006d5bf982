"""The measures of complexity by name: the family of each, what it means, and its values on the reference tables."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

REFERENCE_FILE = Path(__file__).with_name("reference.csv")  # `python -m benchmarks.hardness_reference` writes it.
DIGITS = 5


class Entry(NamedTuple):
    """`by_distance`: it changes with the measure of distance. `by_size`: it drifts as rows are added."""

    family: str
    meaning: str
    by_distance: bool = False
    by_size: bool = False


RATE = "rate"
_RATE = {RATE: Entry("Inversions", "How often the nearer of two rows has the less similar outcome", True)}
_DIMENSIONALITY = {
    "T2": Entry("Dimensionality", "Columns per row", by_size=True),
    "T3": Entry("Dimensionality", "Principal components (95% of the variance) per row", by_size=True),
    "T4": Entry("Dimensionality", "Principal components (95% of the variance) per column"),
}

FOR_CLASSES = {
    **_RATE,
    "F1": Entry("Features", "The share of the best column's variance that lies within the classes"),
    "F1v": Entry("Features", "How much two classes overlap along the best direction"),
    "F2": Entry("Features", "The volume that the ranges of two classes share", by_size=True),
    "F3": Entry("Features", "The share of rows that the best column's ranges cannot place", by_size=True),
    "F4": Entry("Features", "The share of rows that all columns' ranges, in turn, cannot place", by_size=True),
    "L1": Entry("Linearity", "How far rows lie on the wrong side of a straight boundary"),
    "L2": Entry("Linearity", "The share of rows on the wrong side of a straight boundary"),
    "L3": Entry("Linearity", "A straight boundary's error on points between classmates"),
    "N1": Entry("Neighbourhood", "The share of rows on a border between classes", True, True),
    "N2": Entry("Neighbourhood", "The distance to a classmate, against that to another class", True, True),
    "N3": Entry("Neighbourhood", "How often a row's nearest neighbour has another class", True, True),
    "N4": Entry("Neighbourhood", "The nearest neighbour's error on points between classmates", True, True),
    "T1": Entry("Neighbourhood", "The balls of one class needed to cover the rows, per row", True, True),
    "LSC": Entry("Neighbourhood", "How few rows are nearer than the nearest row of another class", True, True),
    "Density": Entry("Network", "The share of pairs of rows that are not close classmates", True, True),
    "ClsCoef": Entry("Network", "How seldom a row's close classmates are close to each other", True, True),
    "Hubs": Entry("Network", "How few rows lie in the densest group of close classmates", True, True),
    **_DIMENSIONALITY,
    "C1": Entry("Balance", "How far the class sizes are from equal, by entropy"),
    "C2": Entry("Balance", "How far the class sizes are from equal, by their ratios"),
}

FOR_NUMBERS = {
    **_RATE,
    "rC1": Entry("Correlation", "How far the best column is from a perfect rank correlation"),
    "rC2": Entry("Correlation", "How far the average column is from a perfect rank correlation"),
    "rC3": Entry("Correlation", "The share of rows to remove before some column correlates above 0.9"),
    "rC4": Entry("Correlation", "The share of rows that no column's straight line predicts closely"),
    "rL1": Entry("Linearity", "A linear fit's mean error, as a share of the outcome's range", by_size=True),
    "rL2": Entry("Linearity", "A linear fit's mean squared error", by_size=True),
    "rL3": Entry("Linearity", "A linear fit's squared error on points between rows of like outcome", by_size=True),
    "S1": Entry("Smoothness", "The mean gap in outcome between rows joined in the spanning tree", True, True),
    "S2": Entry("Smoothness", "How far apart rows of like outcome are, against the farthest pair", True, True),
    "S3": Entry("Smoothness", "The nearest neighbour's squared error", True, True),
    "S4": Entry("Smoothness", "The nearest neighbour's squared error between rows of like outcome", True, True),
    **_DIMENSIONALITY,
}

ALL = FOR_CLASSES | FOR_NUMBERS


def label(name: str) -> str:
    """A measure's name for a sentence or a chart."""
    return "Γ's rate" if name == RATE else name


@cache
def reference_values(classes: bool) -> pd.DataFrame:
    """Tables × measures under Gower's distance, for the tables with classes or for those with a numeric outcome."""
    stored = pd.read_csv(REFERENCE_FILE, index_col="table")
    return stored[(stored["outcome"] == "classes") == classes].drop(columns="outcome").dropna(axis="columns", how="all")
