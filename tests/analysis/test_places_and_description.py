import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import haversine_distances

import coat_core as cc
from coat_core.cli import main
from coat_core.measures.naming import column_words


@pytest.fixture(scope="module")
def town():
    """The price rises to the north, and in the evening."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"lat": rng.normal(42, 0.02, 300), "lon": rng.normal(-93, 0.02, 300)}).round(5)
    X = X.assign(
        hour=rng.integers(0, 24, 300), noise=rng.normal(size=300), risk=rng.choice(["low", "mid", "high"], 300)
    )
    return X, (50 * (X.lat - 42) + np.cos((X.hour - 20) * np.pi / 12) + rng.normal(0, 0.1, 300)).rename("price")


def test_kilometres_follow_the_surface():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"lat": rng.uniform(-90, 90, 50), "lon": rng.uniform(-180, 180, 50)})
    expected = 6371.0088 * haversine_distances(np.radians(X))
    np.testing.assert_allclose(cc.kilometres(X[:1], X), expected[0], atol=1e-3)
    np.testing.assert_allclose(cc.kilometres(X[::-1], X), np.fliplr(expected).diagonal(), atol=1e-3)


def test_cases_lie_east_and_north_of_a_row_across_the_date_line():
    cases = pd.DataFrame({"lat": [0, 1, None], "lon": [-179.5, 179.5, 3]}, ["east", "north", "lost"])
    around = cc.cases_around({"lat": 0, "lon": 179.5}, cases)
    np.testing.assert_allclose(around.frame[["east", "north"]][:2], 111.195 * np.eye(2), atol=0.01)
    assert "1 other is unknown" in around.headline
    assert {trace.type for trace in around.plot().data} == {"scatter"}
    with pytest.raises(cc.InputError, match="place is unknown"):
        cc.cases_around(cases[2:], cases)


def test_the_learner_finds_the_place_and_the_cycle(town):
    X, y = town
    measure = cc.MeasureLearner(kind="weights", meanings={"hour": cc.Cycle(24)}).fit(X, y).measure_
    described = cc.describe_measure(measure, X)
    assert set(described.shares.index[:2]) == {"location", "hour"} and "noise" not in described.headline
    assert "21 to 0" in set(described.frame["change"]) and " km counts as " in described.findings["location"]
    assert len(described.plot().data) == len(described.findings)


def test_ranks_count_most_where_the_numbers_are_dense():
    X = pd.DataFrame({"income": np.geomspace(1, 1000, 500)})
    even, ranked = (cc.describe_measure(name, X) for name in ("manhattan", "manhattan:rank"))
    assert np.ptp(even.frame["distance"]) < 1e-9 and "no change counts much more" in even.findings["income"]
    assert ranked.frame["distance"].is_monotonic_decreasing and ranked.frame["change"][0] in ranked.findings["income"]


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ([1, 0, 0], "by '0'"),
        ([0.35, 0.35, 0.3], "by '0', '1' and '2'"),
        ([0.1, 0.5, 0.3, 0.1], "mostly by '1' and '2'"),
        ([0.1] * 10 + [0], "by 10 columns about equally"),
        ([0.1] * 4 + [0.02] * 30, "by many columns, led by '0', '1', '2' and '3'"),
    ],
)
def test_words_name_only_columns_that_count(shares, words):
    assert column_words(pd.Series(shares)) == words


def test_the_other_calls_take_meanings(town):
    X, y = town
    told = {"meanings": {"hour": cc.Cycle(24), "risk": None}}
    gamma = cc.complexity(X, y, "gower", **told).gamma
    assert gamma == cc.rank_measures(X, y, ["gower"], **told).frame["gamma"][0] != cc.complexity(X, y, "gower").gamma
    assert cc.column_effects(X, y, measure="cosine:zscore", **told).frame["column"][0] == "location"
    finder = cc.CaseFinder(meanings={"risk": cc.Order(["low", "mid", "high"])}).fit(X.drop(columns="risk"), X.risk)
    assert finder.retrieve(rows=[0]).shares.columns.tolist() == ["location", "hour", "noise"]


def test_flags_give_and_undo_meanings_and_a_saved_measure_keeps_them(town, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = town
    X.rename(columns={"lat": "y", "lon": "x"}).assign(price=y, sold=pd.date_range("2024", periods=300)).to_csv(
        "t.csv", index=False
    )
    learn = ["learn", "t.csv", "--target", "price", "--stock", "gower", "--output", "m.json"]
    assert not main(
        [*learn, "--place", "y", "x", "--cycle", "hour", "24", "--time-of", "week", "sold", "--plain", "risk"]
    )
    assert cc.load_measure("m.json").meanings == {
        "location": cc.Place("y", "x"),
        "hour": cc.Cycle(24),
        "sold (time of week)": cc.Cycle("week", of="sold"),
    }
    assert not main(["similar", "t.csv", "--measure", "m.json", "--row", "1"])
    assert "read as an order" not in capsys.readouterr().err
    assert main([*learn, "--ordered", "risk", "low,high"]) == 2
    assert "leaves out 'mid'" in capsys.readouterr().err
