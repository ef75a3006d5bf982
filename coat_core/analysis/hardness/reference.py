"""The profiles of the reference tables. `python -m benchmarks.hardness_reference` writes them."""

from functools import cache
from pathlib import Path

import pandas as pd

REFERENCE_FILE = Path(__file__).with_name("reference.csv")
DIGITS = 5


def reference_values(classes: bool) -> pd.DataFrame:
    """Tables × measures under Gower's distance, for the tables with classes or for those with a numeric outcome."""
    stored = _stored()
    return stored[(stored["outcome"] == "classes") == classes].drop(columns="outcome").dropna(axis="columns", how="all")


@cache
def _stored() -> pd.DataFrame:
    return pd.read_csv(REFERENCE_FILE, index_col="table")
