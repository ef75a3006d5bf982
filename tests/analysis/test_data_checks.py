"""Warnings about a table's outcome, and the summaries of its columns."""

import numpy as np
import pandas as pd
import pytest

from coat_core import data_warnings, describe_columns, load_dataset, read_table
from coat_core.analysis.data_checks import distribution

RNG = np.random.default_rng(0)
CLASSES = np.repeat(["no", "yes"], [140, 60])
PRICES = RNG.lognormal(size=200)


def table(**columns):
    return read_table(pd.DataFrame(columns).to_csv(index=False).encode())


def found(table, target, kind):
    return [warning for warning in data_warnings(table, target) if warning.kind == kind]


@pytest.mark.parametrize(
    ("outcome", "leak"),
    [
        (CLASSES, np.where(CLASSES == "yes", "gone", "here")),
        (CLASSES, (CLASSES == "yes") + RNG.random(200)),
        (CLASSES, np.where(CLASSES == "yes", RNG.random(200), np.nan)),
        (CLASSES, np.where(CLASSES == "yes", RNG.choice(["price", "moved"], 200), "")),
        (PRICES, np.log(PRICES)),
    ],
    ids=["renamed", "threshold", "filled for one class", "reason for one class", "transformed"],
)
def test_a_giveaway_is_named_and_noise_is_not(outcome, leak):
    noise = {"noise": RNG.random(200), "tied": RNG.integers(0, 2, 200), "group": RNG.choice(list("abc"), 200)}
    (warning,) = found(table(**noise, leak=leak, y=outcome), "y", "giveaway")
    assert warning.columns == ["leak"]


@pytest.mark.parametrize("name", ["iris", "wine", "penguins", "diabetes"])
def test_good_features_are_no_giveaways(name):
    from coat_core.cases.selection import guess_target

    data = load_dataset(name)
    assert not found(data, guess_target(data), "giveaway")


def test_equal_rows_with_different_outcomes():
    data = table(x=[1, 2, 1, 3, 3, None, None, 2], y=["a", "b", "b", "a", "a", "a", "b", None])
    (warning,) = found(data, "y", "conflicts")
    assert warning.rows == [0, 2, 5, 6] and "rows 1, 3." in warning.message


def test_rare_classes():
    (warning,) = found(table(x=range(9), y=list("aaabbbcdd")), "y", "rare classes")
    assert warning.rows == [6, 7, 8] and "'c', 'd'" in warning.message
    assert not found(table(x=range(200), y=PRICES), "y", "rare classes")


def test_describe_columns():
    rows = describe_columns(table(x=[1.5, None, 3], y=["a", "b", "b"])).to_numpy().tolist()
    assert rows == [["x", "numeric", 1, 2, "1.5 to 3, median 2.25"], ["y", "categorical", 0, 2, "b, a"]]


@pytest.mark.parametrize(
    "values", [PRICES, np.arange(45), pd.date_range("2024", periods=50), [*range(30), -1e308, 1e308], CLASSES]
)
def test_a_distribution_counts_every_row(values):
    counts = distribution(pd.Series(values))
    assert counts.sum() == len(values) and len(counts) <= 20


def test_a_frame_with_vectors_and_named_rows_is_checked():
    vectors = [[0.5, 1, 2], [0.5, 1, 2], [1, 1, 1], [2, 2, 2], [3, 3, 3], None]
    frame = pd.DataFrame({"e": vectors, "tags": [["a"]] * 6, "y": list("abaabb")}, index=list("pqrstu"))
    assert describe_columns(frame).iloc[0].tolist() == ["e", "vector", 1, 4, "3 numbers each"]
    (warning,) = data_warnings(frame, "y")
    assert warning.rows == ["p", "q"] and "rows 'p', 'q'" in warning.message


@pytest.mark.parametrize("values", [[3, 1, 2, 2], [0.5, np.nan, -1, 7, 7], [1e308, 1.5e308]])
def test_the_quick_summary_of_numbers_agrees_with_pandas(values):
    column = pd.Series(values)
    _, _, missing, distinct, words = describe_columns(column.to_frame("x")).iloc[0]
    assert (missing, distinct) == (column.isna().sum(), column.nunique())
    assert words == f"{column.min():.7g} to {column.max():.7g}, median {2 * (column / 2).median():.7g}"
